"""The command that says how a flight meets satellites."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skyslice.base.errors import ArgumentError
from skyslice.cli.options import SomeFiles, data_files, tell, with_request
from skyslice.cli.tracks import READING, ROUTE, check_output

if TYPE_CHECKING:
    from skyslice.presets.request import Request

_DECIMALS = {"lon": 3, "lat": 3, "minutes_late": 1, "swath_minutes": 1}
_DECIMALS |= {"off_track_km": 1, "apart_km": 1}


@with_request(READING + ROUTE + "satellite")
def overpasses(
    request: "Request",
    files: SomeFiles = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv file.")] = None,
) -> None:
    """Print by how many minutes and kilometres a route or a flown track misses satellites."""
    import pandas as pd

    from skyslice.cli.effects import check_used
    from skyslice.io.tracks.opening import holds_tracks
    from skyslice.io.tracks.saved_csv import as_plain_text
    from skyslice.io.writing import whole_file
    from skyslice.layers.flight_followers import as_flight
    from skyslice.presets.flights import paths_of
    from skyslice.presets.reading import fields_in, tracks_in
    from skyslice.presets.sky import satellite_of

    if output:
        check_output(output, (".csv",), files or [], request)
    found = data_files(files) if files else []
    flown = [file.path for file in found if holds_tracks(file)]
    models = [file.path for file in found if file.path not in flown]
    fields = fields_in(models, request) if models else None
    paths = paths_of(request, fields, tracks_in(flown, request) if flown else None)
    if len(paths) != 1 or not request.satellites or isinstance(paths[0], list):
        raise ArgumentError(
            "Give --satellite FILE, and one flight: a track file, or a route with --departure."
        )
    flight, tables, doubts = as_flight("The flight", paths[0]), [], []
    for text in request.satellites:
        satellite = satellite_of(text, request)
        tables.append(table := satellite.overpasses(flight).round(_DECIMALS))
        table.insert(0, "satellite", satellite.called)
        doubts += satellite.doubts(flight)
        if table.empty:
            reach = f"{satellite.within / 1000:,.0f} km"
            doubts.append(f"{satellite.called} does not pass within {reach} of the flight.")
    request.use("satellites")
    check_used(request)
    table = pd.concat([each for each in tables if len(each)] or tables[:1])
    for name in ("satellite_time", "aircraft_time"):
        table[name] = table[name].dt.round("s")
    if len(table):
        tell(*table.to_string(index=False, na_rep="–").splitlines())
        tell("Times are UTC. minutes_late is the aircraft's time there, minus the satellite's.")
    tell(*doubts)
    if output:
        with whole_file(output) as partial:
            table.assign(satellite=table["satellite"].map(as_plain_text)).to_csv(
                partial, index=False
            )
        tell(f"Wrote {output}")
