"""The commands that write numbers along tracks."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skyslice.cli.options import Files, inputs_of, numbers_of, with_request
from skyslice.errors import ArgumentError

if TYPE_CHECKING:
    from skyslice.fields.collection import Fields
    from skyslice.fields.field import Field
    from skyslice.presets.request import Request
    from skyslice.tracks.tracks import Tracks

Output = Annotated[Path, typer.Option("--output", "-o", help="A .nc or .csv file.")]
Names = Annotated[
    str, typer.Option("--fields", metavar="NAME,...", help="The variables to sample.")
]

_READING = "altitude_units day_first frame full_rate coefficients winds run member "
_FILTERS = "ascent through where "
_ROUTE = "path along departure speed flight_levels "


@with_request(_READING + _FILTERS + _ROUTE + "time")
def sample(request: "Request", files: Files, names: Names, output: Output) -> None:
    """Write tracks with the model's values at each point's place and time."""
    from skyslice.presets.selecting import selected

    fields, given = _open(files, request, output)
    tracks = _with_fields(_flown(given, request), fields, request, names)
    _write(selected(tracks, request, fields), output)


@with_request(_READING + _FILTERS + "level path region scheduler")
def parcels(
    request: "Request",
    files: Files,
    output: Output,
    point: Annotated[
        list[str] | None, typer.Option(metavar="LON,LAT,HPA", help="A parcel starts here.")
    ] = None,
    spacing: Annotated[
        float | None, typer.Option(metavar="KM", help="Between those in --region or on --path.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="ISO", help="By default the first time; going back, the last."),
    ] = None,
    duration: Annotated[float, typer.Option("--hours", help="Negative goes back.")] = 48,
    step: Annotated[float | None, typer.Option(metavar="MINUTES", help="The longest step.")] = None,
    every: Annotated[
        float, typer.Option(metavar="MINUTES", help="Between the points written.")
    ] = 60,
    all_members: Annotated[
        bool, typer.Option("--all-members", help="For each of an ensemble.")
    ] = False,
    isobaric: Annotated[bool, typer.Option("--isobaric", help="Ignore omega.")] = False,
    steady: Annotated[bool, typer.Option("--steady", help="Keep the wind of the start.")] = False,
    names: Names = "",
) -> None:
    """Compute air parcels: from --point, --region or --path with --level, or a track file."""
    import numpy as np

    from skyslice.presets.selecting import selected
    from skyslice.times import iso
    from skyslice.tracks.parcels.computing import compute_parcels

    fields, given = _open(files, request, output)
    for name in _split(names):
        fields[name]
    tracks = compute_parcels(
        fields.wind.sel(run=request.run), start=start, hours=duration, step_minutes=step,
        seeds=_seeds(fields, given, request, point, None if spacing is None else 1000 * spacing),
        member="all" if all_members else request.member, output_minutes=every,
        isobaric=isobaric, steady=steady,
    )  # fmt: skip
    for ending, count in zip(*np.unique(tracks.endings, return_counts=True), strict=True):
        print(f"{count:,} {ending}")
    if steady and (step_used := fields.wind.u.step_at(tracks["time"][0], None)):
        request = replace(request, time=None if step_used.time is None else iso(step_used.time))
    _write(selected(_with_fields(tracks, fields, request, names), request, fields), output)


@with_request(_READING + _ROUTE + "time")
def legs(
    request: "Request",
    files: Files,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The route, as an MSS plan (.ftml).")
    ] = None,
) -> None:
    """Print a route's legs: distance, time, flight level and tail wind."""
    from skyslice.io.fields.opening import open_fields
    from skyslice.io.tracks.saving import save_tracks
    from skyslice.presets.flights import paths_of
    from skyslice.tracks.routes import Route

    if len(routes := [path for path in paths_of(request, None) if isinstance(path, Route)]) != 1:
        raise ArgumentError(
            "Give one route: --path with --flight-levels, or --along PLAN; and --departure and "
            "--speed."
        )
    if output:
        _check_output(output, (".ftml", ".nc", ".csv"), files, request)
    wind = open_fields(files, **request.field_options).wind.sel(
        request.time, request.member, request.run
    )
    table = routes[0].legs(wind).round({"distance_km": 1, "minutes": 1, "tail_wind_kt": 1})
    table = table.assign(arrival=table["arrival"].dt.round("min").dt.strftime("%Y-%m-%d %H:%M"))
    for line in table.to_string(index=False, na_rep="missing").splitlines():
        print("".join(filter(str.isprintable, line)))
    if table["tail_wind_kt"][table["distance_km"] > 0].isna().any():
        print(f"A tail wind is missing where a leg leaves the data: {_extent(wind.u)}.")
    if output:
        save_tracks(routes[0], output)
        print(f"Wrote {output}")


def _open(files: list[str], request: "Request", output: Path) -> tuple["Fields", "Tracks | None"]:
    from skyslice.io.fields.opening import open_fields
    from skyslice.io.files import find_files
    from skyslice.io.tracks.opening import holds_tracks, open_tracks

    found = find_files(files)
    _check_output(output, (".nc", ".csv"), files, request)
    of_tracks = [file.path for file in found if holds_tracks(file)]
    if not (models := [file.path for file in found if file.path not in of_tracks]):
        raise ArgumentError("These files hold tracks alone. Name a model file too.")
    tracks = open_tracks(of_tracks, **request.track_options) if of_tracks else None
    return open_fields(models, **request.field_options), tracks


def _check_output(
    output: Path, suffixes: tuple[str, ...], files: list[str], request: "Request"
) -> None:
    from skyslice.io.writing import check_writable

    if output.suffix.lower() not in suffixes:
        raise ArgumentError(
            f"{output} cannot be written: the name must end in {' or '.join(suffixes)}."
        )
    check_writable(output, [file.path for file in inputs_of(files, request)])


def _split(names: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in names.split(",") if name.strip()))


def _flown(given: "Tracks | None", request: "Request") -> "Tracks":
    """Return the track file's tracks, or else those of the one route."""
    from skyslice.presets.flights import paths_of
    from skyslice.tracks.routes import Route
    from skyslice.tracks.tracks import Tracks

    paths = [p.track if isinstance(p, Route) else p for p in paths_of(request, None, given)]
    if len(paths) > 1:
        raise ArgumentError("Sample along one thing: track files, --along, or one --path.")
    if not (paths and isinstance(paths[0], Tracks)):
        raise ArgumentError(
            "There is nothing to sample along. Name a track file too, or give a route."
        )
    return paths[0]


def _with_fields(tracks: "Tracks", fields: "Fields", request: "Request", names: str) -> "Tracks":
    """A measurement stays beside the model's value, and a true wind beside a grid's own."""
    for name in _split(names):
        column = f"{name}_model" if name in tracks.variables else name
        tracks = _sampled(tracks, fields[name], request, column)
        if fields[name].along_grid and f"{name}_true" in fields.derived:
            true = fields[f"{name}_true"]
            tracks = _sampled(tracks, true, request, f"{name}_true")
            print(f"{column} is along the model's grid; {name}_true is toward true east or north")
    return tracks


def _extent(field: "Field") -> str:
    from skyslice import times

    return f"{field.grid}; {field.levels}; {times.describe(field.times)}"


def _sampled(tracks: "Tracks", field: "Field", request: "Request", column: str) -> "Tracks":
    import numpy as np

    field = field.sel(request.time, request.member, request.run)
    tracks = tracks.sample(field.renamed(column, field.long_name))
    if (missing := np.isnan(tracks[column])).all() and missing.size:
        raise ArgumentError(
            f"No point of {tracks.origin} lies within {field.name} in {field.origin}, which has "
            f"{_extent(field)}. --time samples one time for all."
        )
    if missing.any():
        print(f"{column} is missing at {missing.sum():,} of {missing.size:,} points")
    return tracks


def _seeds(
    fields: "Fields",
    given: "Tracks | None",
    request: "Request",
    points: list[str] | None,
    spacing: float | None,
) -> Any:
    import numpy as np

    from skyslice.scene.section_tracks import seeds_of
    from skyslice.scene.sections import VerticalSection
    from skyslice.tracks.parcels import seeds

    levels = list(request.levels) or None
    if [bool(each) for each in (points, request.region, request.paths, given is not None)].count(
        True
    ) != 1:
        raise ArgumentError(
            "Start parcels in one way: --point, --region with --level, --path, or a track file."
        )
    if len(request.paths) > 1 or (levels and (points or given is not None)):
        raise ArgumentError(
            "Parcels start on one --path, and --level goes with --region or --path."
        )
    if points:
        return seeds.points(
            *np.transpose([numbers_of("--point", "LON,LAT,HPA", each, 3) for each in points])
        )
    if request.paths:
        return seeds_of(VerticalSection(request.paths[0], fields.wind.u), spacing, levels)
    if given is not None:
        return given.with_pressure(fields)
    if not levels:
        raise ArgumentError("--region needs one --level or more to start parcels at.")
    return seeds.box_seeds(request.region, levels, 100_000 if spacing is None else spacing)


def _write(tracks: "Tracks", output: Path) -> None:
    from skyslice.io.tracks.saving import save_tracks

    save_tracks(tracks, output)
    print(f"Wrote {len(tracks):,} track{'s' * (len(tracks) != 1)} to {output}")
