"""The command that answers questions about tracks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skyslice.base.errors import ArgumentError
from skyslice.cli.options import Files, data_files, tell, with_request
from skyslice.cli.tracks import check_output

if TYPE_CHECKING:
    import pandas as pd

    from skyslice.presets.request import Request
    from skyslice.tracks.questions.asking import Question
    from skyslice.tracks.tracks import Tracks

_EVENTS, _POINTS = "Events", "Points"
_DECIMALS = {"lon": 5, "lat": 5, "seconds": 1, "elevation": 2, "rise_azimuth": 1, "set_azimuth": 1}


def _option(panel: str, name: str, metavar: str | None, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel)


@with_request("altitude_units day_first frame hours full_rate in_frame")
def events(
    request: "Request",
    files: Files,
    closest: Annotated[
        list[str] | None,
        _option(_EVENTS, "--closest", "BODY|TRACK", "The closest approach to it."),
    ] = None,
    apsides: Annotated[bool, _option(_EVENTS, "--apsides", None, "Perigees and apogees.")] = False,
    about: Annotated[
        str | None, _option(_EVENTS, "--about", "BODY|TRACK", "For --apsides; else the centre.")
    ] = None,
    eclipses: Annotated[bool, _option(_EVENTS, "--eclipses", None, "Umbra and penumbra.")] = False,
    passes: Annotated[
        list[str] | None,
        _option(_EVENTS, "--passes", "LON,LAT[,DEG]", "Over a place, above an elevation."),
    ] = None,
    at: Annotated[
        list[str] | None, _option(_POINTS, "--at", "ISO", "Where the tracks are then.")
    ] = None,
    scale: Annotated[
        str | None, _option(_POINTS, "--scale", "UTC|TAI|TT|TDB|GPS", "The time scale of --at.")
    ] = None,
    distance: Annotated[
        str | None, _option(_POINTS, "--distance-to", "BODY|TRACK", "Add the distance to it.")
    ] = None,
    ground: Annotated[
        bool, _option(_POINTS, "--ground-track", None, "The places beneath, in lon and lat.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv file of the table, or a .nc file of tracks."),
    ] = None,
) -> None:
    """Print or save tracks' events, or their places at given times."""
    from skyslice.cli.effects import check_used
    from skyslice.io.tracks.opening import belonging_together
    from skyslice.presets.reading import tracks_in
    from skyslice.tracks.frames import frame_in_words
    from skyslice.tracks.questions.asking import Question, split_off

    questions = [Question("closest", each) for each in closest or ()]
    questions += [Question("apsides", about or "")] * apsides + [Question("eclipses")] * eclipses
    questions += [Question("passes", each) for each in passes or ()]
    if about and not apsides:
        raise ArgumentError("--about has no effect here: it needs --apsides.")
    if scale and not at:
        raise ArgumentError("--scale has no effect here: it needs --at.")
    if bool(questions) == bool(at or distance or ground):
        raise ArgumentError(
            "Ask either for events, with --closest, --apsides, --eclipses or --passes; or for "
            "points, with --at, --distance-to or --ground-track."
        )
    if output:
        check_output(output, (".csv", ".nc"), files, request)
    groups = belonging_together(data_files(files), **request.track_options)
    every = [tracks_in([file.path for file in group], request) for group in groups]
    frame = request.in_frame and frame_in_words(
        "--in-frame", request.in_frame, lambda word: split_off(word, every)[0]
    )
    if frame and (ground or (questions and not (output and output.suffix.lower() == ".nc"))):
        raise ArgumentError("--in-frame has no effect here: the table holds no x, y and z.")
    request.use("in_frame")
    check_used(request)

    def framed(found: list["Tracks"]) -> list["Tracks"]:
        return [each.in_frame(frame) for each in found] if frame else found

    if questions:
        _give_events({each: framed(each.answers(every)) for each in questions}, output)
    else:
        _give_points(framed(_points(every, at, scale or "UTC", distance, ground)), output)


def _give_events(answers: dict["Question", list["Tracks"]], output: Path | None) -> None:
    """A screen has a table for each question, and a file one for all."""
    import pandas as pd

    from skyslice.io.tracks.saving import save_table

    if output and output.suffix.lower() == ".nc":
        _save([events for some in answers.values() for events in some], output)
        return
    tables = []
    for question, some in answers.items():
        found = [events.to_table() for events in some if len(events)]
        tables += found
        if not found:
            tell(f"Found no {question}.")
        elif not output:
            _print(pd.concat(found))
    if output:
        table = pd.concat(tables) if tables else some[0].to_table()
        save_table(table.sort_values("time", kind="stable"), output)
        tell(f"Wrote {len(table):,} event{'s' * (len(table) != 1)} to {output}")
    elif tables:
        tell("Times are UTC.")


def _points(
    every: list["Tracks"], at: list[str] | None, scale: str, distance: str | None, ground: bool
) -> list["Tracks"]:
    from skyslice.tracks.questions.asking import split_off

    other, every = split_off(distance, every) if distance else (None, every)
    if at:
        every = [each.at(at, scale) for each in every]
    if other is not None:
        every = [each.distance_to(other) for each in every]
    return [each.ground_track(fill=not at) for each in every] if ground else every


def _give_points(every: list["Tracks"], output: Path | None) -> None:
    if output:
        _save(every, output)
        return
    for tracks in every:
        table = tracks.to_xarray().to_dataframe()
        if tracks.names is not None and "track" in table:
            table.insert(0, "object", tracks.names[table.pop("track")])
        tell(tracks.origin + f": {tracks.frame} about {tracks.centre}" * bool(tracks.frame))
        _print(table, {name: tracks.units_of(name) for name in tracks.variables})
    tell("Times are UTC. A place is missing outside a track's times, and in its gaps.")


def _save(every: list["Tracks"], output: Path) -> None:
    from skyslice.io.tracks.saving import save_tracks
    from skyslice.tracks.joining import concatenate

    tracks = concatenate(every, "these files")
    save_tracks(tracks, output)
    tell(f"Wrote {len(tracks):,} track{'s' * (len(tracks) != 1)} to {output}")


def _print(table: "pd.DataFrame", units: dict[str, str] | None = None) -> None:
    table = table.reset_index(drop=True)
    for name in table.select_dtypes("datetime"):
        table[name] = table[name].dt.round("ms").dt.strftime("%Y-%m-%d %H:%M:%S.%f").str[:-3]
    headings = {name: f"{name} [{unit}]" for name, unit in (units or {}).items() if unit}
    formats = {
        headings.get(name, name): f"{{:.{_DECIMALS.get(name, 3)}f}}".format
        for name in table.select_dtypes("float")
    }
    text = table.rename(columns=headings).to_string(
        index=False, na_rep="missing", formatters=formats
    )
    tell(*text.splitlines())
