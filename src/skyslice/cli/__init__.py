"""The command line. It imports the rest late, so that --help is quick."""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skyslice.base.errors import ArgumentError, SkysliceError
from skyslice.cli import events, overpasses, tracks
from skyslice.cli.options import (
    AltitudeUnits,
    Coefficients,
    DayFirst,
    Files,
    Frame,
    FullRate,
    Hours,
    Size,
    SomeFiles,
    StrictCommand,
    Winds,
    WorldName,
    data_files,
    inputs_of,
    printable,
    tell,
    track_options,
    with_request,
)
from skyslice.cli.values import size_of

if TYPE_CHECKING:
    from skyslice.api import Scene
    from skyslice.app.viewer import Viewer
    from skyslice.controls.folders import Folders
    from skyslice.io.files import InputFile
    from skyslice.presets.request import Request

_UsageError: Any = typer.BadParameter.__base__  # click's, or that of typer's own copy of click

_PAGES = "Pages and views side by side"
Each = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KIND[=A,B]",
        help="A panel or a view for each time, level, member or file; or level=300,500, fill=t,r.",
        rich_help_panel=_PAGES,
    ),
]

app = typer.Typer(
    help="Weather maps, cross-sections and trajectories in one 3-D scene.",
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command(cls=StrictCommand)
def info(
    files: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    altitude_units: AltitudeUnits = None,
    day_first: DayFirst = None,
    frame: Frame = None,
    hours: Hours = None,
    full_rate: FullRate = False,
    coefficients: Coefficients = None,
    winds: Winds = None,
) -> None:
    """Say what was understood of each file, and which graphics adapter is used."""
    from skyslice.cli.effects import check_used
    from skyslice.presets.reading import fields_in, tracks_in
    from skyslice.presets.request import Request
    from skyslice.report import files as files_report

    request = Request(
        track_options=track_options(altitude_units, day_first, frame, hours, full_rate),
        coefficients=coefficients,
        winds=winds and winds.value,
    )
    description = files_report.describe(
        data_files(files), partial(fields_in, request=request), partial(tracks_in, request=request)
    )
    check_used(request)
    if as_json:
        print(json.dumps(description, indent=2))
    else:
        files_report.show(description)


@app.command(cls=StrictCommand)
@with_request()
def render(
    request: "Request",
    files: Files,
    outputs: Annotated[
        list[Path],
        typer.Option(
            "--output",
            "-o",
            help="A .png, .mp4, .gif, .html, .pdf, .svg or .json; a-{time}.png for each time.",
        ),
    ],
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="In pixels: 1600x1000; a film, 1280x800.")
    ] = None,
    orbit: Annotated[
        bool, typer.Option("--orbit", help="A film goes once round, at one time.")
    ] = False,
    flat: Annotated[
        bool | None,
        typer.Option("--flat/--3d", help="Each section as a figure with axes; or a PDF in 3-D."),
    ] = None,
    frames: Annotated[int | None, typer.Option(help="How many a film has.")] = None,
    fps: Annotated[float | None, typer.Option(help="A film's frames a second.")] = None,
    each: Each = None,
    columns: Annotated[
        int | None, typer.Option(help="Of a page's panels.", rich_help_panel=_PAGES)
    ] = None,
    rows: Annotated[
        int | None, typer.Option(help="On each page of a PDF.", rich_help_panel=_PAGES)
    ] = None,
    paper: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|W[xH]",
            help="one-column, two-columns, page, a4-landscape, letter; or in mm.",
            rich_help_panel=_PAGES,
        ),
    ] = None,
    own_scales: Annotated[
        bool,
        typer.Option("--own-scales", help="Panels share no colour bar.", rich_help_panel=_PAGES),
    ] = False,
) -> None:
    """Draw the files into a picture or a film. --level, --path and --contours can be repeated."""
    found = _found(files)
    _warm_up(found)
    from skyslice.cli import effects, showing
    from skyslice.saving.outputs import FILMS, PAPER, check_arguments, check_target
    from skyslice.saving.signature import is_scene

    read = [file.path for file in inputs_of(files, request) if not is_scene(file)]
    for output in outputs:
        check_target(output, read)  # a scene may be saved over itself
    if len(outputs) > 1:
        raise ArgumentError("--output is given twice, and a command writes one.")
    pixels = size_of(size) if size else None
    film = {"camera": "orbit" if orbit else None, "frames": frames, "fps": fps, "flat": flat}
    layout = {"columns": columns, "rows": rows, "paper": paper, "own-scales": own_scales or None}
    is_in_3d = output.suffix.lower() == ".json" or (output.suffix.lower() in FILMS and not flat)
    if (each and not is_in_3d) or any(value is not None for value in layout.values()):
        from skyslice.cli import pages

        pages.render(found, request, each or [], output, pixels, layout, film)
        return
    if each and output.suffix.lower() in FILMS and any(text.startswith("time") for text in each):
        raise ArgumentError(f"--each time has no effect here: {output.name} goes through them.")
    is_on_paper = output.suffix.lower() in PAPER
    if flat is False and not is_on_paper:
        raise ArgumentError(
            f"--3d has no effect here: it is for a .pdf or .svg, not {output.name}."
        )
    if flat is not None or not is_on_paper:  # else the scene says which kind it is
        check_arguments(output, pixels, 1, **film)
    request.record.may_be_flat = flat is not False and output.suffix.lower() in (".png", *PAPER)
    scene, _ = _scene_of(found, request, each)
    if flat is None and request.record.may_be_flat and scene.has_diagrams_alone:
        film["flat"] = True
    kind = check_arguments(output, pixels, 1, scene, **film)
    if kind.has_frames and not kind.is_flat:
        request.use("scheduler")
    effects.check_used(request, showing.seen_in(scene, kind), any(map(is_scene, found)))
    if kind.has_frames and not orbit:
        showing.check_time_shows(scene, request, output)
    showing.note_unseen_diagrams(scene, kind, request, pixels)
    tell(*request.record.notes)
    _save(scene, output, pixels, **film)


@app.command(cls=StrictCommand)
@with_request()
def view(
    request: "Request", files: SomeFiles = None, size: Size = "1280x800", each: Each = None
) -> None:
    """Open the viewer in a window."""
    from skyslice.app.hosts.window import Window, check_display

    pixels = size_of(size)
    check_display()
    Window(_viewer_of(_found(files), request, each=each), pixels).run()


@app.command(cls=StrictCommand)
@with_request()
def serve(
    request: "Request",
    files: SomeFiles = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 0,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    folder: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="One that the browser may use, beside the files' own.",
        ),
    ] = None,
    each: Each = None,
) -> None:
    """Serve the viewer to a browser, and print its address."""
    from skyslice.app.hosts import server
    from skyslice.controls.folders import Folders

    found = _found(files)
    roots = [*(folder or ()), *(file.path.parent for file in found)]
    server.serve(_viewer_of(found, request, Folders(roots or [Path.cwd()]), each), host, port)


@app.command(cls=StrictCommand)
def demo(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="As for render; .nc writes its data.")
    ] = None,
    world: Annotated[WorldName | None, typer.Option(case_sensitive=False)] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="In pixels.")] = None,
    mission: Annotated[
        bool, typer.Option("--mission", help="A flight round the Moon, in the cyclone's place.")
    ] = False,
) -> None:
    """Show a synthetic cyclone: in a window where there is a display, and else in demo.png."""
    if output:
        _warm_up([])
    from skyslice.api import VIEWER_SIZE, Scene, demo_scene
    from skyslice.app.hosts.display import has_display
    from skyslice.presets.demo import add_mission
    from skyslice.saving.outputs import check_arguments, check_target

    def made() -> Scene:
        if not mission:
            return demo_scene(world or "map", bodies=True)
        add_mission(scene := Scene())
        return scene

    if mission and world:
        raise ArgumentError("--world has no effect here: the mission is shown in space.")
    pixels = size_of(size) if size else None
    if output is None and has_display():
        made().show(pixels or VIEWER_SIZE)
    elif output and output.suffix.lower() == ".nc":
        from skyslice.io.tracks.saving import save_tracks
        from skyslice.io.writing import check_writable
        from skyslice.presets.demo_file import write_forecast
        from skyslice.tracks.lunar_flight import demo_mission

        if world or size:
            option = "--world" if world else "--size"
            raise ArgumentError(f"{option} has no effect here: {output} is data, and no picture.")
        check_writable(output)
        if mission:
            save_tracks(demo_mission(), output)
        else:
            write_forecast(output)
        tell(f"Wrote {output}")
    else:
        check_target(output := output or Path("demo.png"))
        check_arguments(output, pixels)
        _save(made(), output, pixels)


for command in (events.events, tracks.sample, tracks.parcels, tracks.legs, overpasses.overpasses):
    app.command(cls=StrictCommand)(command)


def main() -> None:
    """Run a command, and exit. A mistake is one line: status 2 for a wrong option, and else 1."""
    try:
        status = app(sys.argv[1:] or ["--help"], "skyslice", standalone_mode=False)
    except _UsageError as error:
        status = _fail(" ".join(error.format_message().split()), 2)
    except SkysliceError as error:
        status = _fail(str(error), 1)
    except MemoryError:
        status = _fail("Out of memory. Show less data.", 1)
    sys.exit(status or 0)


def _fail(message: str, status: int) -> int:
    print("skyslice:", printable(message), file=sys.stderr)
    return status


def run() -> None:
    """`main` as a process of its own, which need not collect often or tidy up its memory.

    That saves a second, and lets Ctrl-C end it while a worker is still reading.
    """
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a batch system sends
    try:
        main()
    except SystemExit as stop:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(int(stop.code or 0))


def _found(patterns: list[str] | None) -> list["InputFile"]:
    from skyslice.io.files import find_files

    return find_files(patterns) if patterns else []


def _warm_up(files: list["InputFile"]) -> None:
    """Set compiled libraries going on another core, while Python imports the rest."""
    from skyslice.io.files import Format

    if files and files[0].format is Format.GRIB:
        from skyslice.io.fields import grib

        grib.warm_up(files[0])
    from skyslice.render.warming import warm_up

    warm_up()


def _scene_of(
    files: list["InputFile"], request: "Request", each: list[str] | None
) -> tuple["Scene", Path | None]:
    """Also return the file that the scene is saved in, if it is."""
    from skyslice.cli.series import series_of, side_by_side

    if each and not files:
        raise ArgumentError("--each has no effect here: it needs files.")
    series = series_of(files, request, each or [])
    return side_by_side(series, request), series.saved


def _viewer_of(
    files: list["InputFile"],
    request: "Request",
    folders: "Folders | None" = None,
    each: list[str] | None = None,
) -> "Viewer":
    from skyslice.app.viewer import Viewer
    from skyslice.cli.effects import check_used
    from skyslice.saving.signature import is_scene

    scene, saved = _scene_of(files, request, each)
    request.use("scheduler")  # for what is asked of the viewer later
    check_used(request, saved=any(map(is_scene, files)))
    viewer = Viewer(scene._viewpoint, folders=folders, file=saved)
    tell(*request.record.notes)
    if request.record.notes:
        viewer.session.say(" ".join(request.record.notes))
    return viewer


def _save(scene: "Scene", output: Path, size: tuple[int, int] | None, **film: Any) -> None:
    from skyslice.saving.outputs import kind_of, ratio_for

    flat = kind_of(output, film.get("flat"), scene).is_flat
    scene.save(output, size, ratio_for(size) if size and not flat else 1, **film)
    tell(f"Wrote {output}")
