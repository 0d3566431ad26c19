"""The command line. It imports the rest late, so that --help is quick."""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skyslice.cli import tracks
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
    WorldName,
    inputs_of,
    size_of,
    track_options,
    with_request,
)
from skyslice.errors import SkysliceError

if TYPE_CHECKING:
    from skyslice.api import Scene
    from skyslice.io.files import InputFile
    from skyslice.presets.request import Request

app = typer.Typer(
    help="Weather maps, cross-sections and trajectories in one 3-D scene.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


@app.command()
def info(
    files: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    altitude_units: AltitudeUnits = None,
    day_first: DayFirst = None,
    frame: Frame = None,
    hours: Hours = 24,
    full_rate: FullRate = False,
    coefficients: Coefficients = None,
) -> None:
    """Say what was understood of each file, and which graphics adapter is used."""
    from skyslice.io.files import find_files
    from skyslice.report import files as files_report

    options = track_options(altitude_units, day_first, frame, hours, full_rate)
    description = files_report.describe(find_files(files), options, coefficients)
    if as_json:
        print(json.dumps(description, indent=2))
    else:
        files_report.show(description)


@app.command()
@with_request()
def render(
    request: "Request",
    files: Files,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A .png, .mp4, .gif, .pdf, .svg or .json; a-{time}.png for each time.",
        ),
    ],
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="In pixels: 1600x1000; a film, 1280x800.")
    ] = None,
    orbit: Annotated[
        bool, typer.Option("--orbit", help="A film goes once round, at one time.")
    ] = False,
    flat: Annotated[
        bool, typer.Option("--flat", help="Each section as a figure with axes.")
    ] = False,
    frames: Annotated[int | None, typer.Option(help="How many a film has.")] = None,
    fps: Annotated[float | None, typer.Option(help="A film's frames a second.")] = None,
) -> None:
    """Draw the files into a picture or a film. --level, --path and --contours can be repeated."""
    found = _found(files)
    _warm_up(found)
    from skyslice.saving.outputs import check_target
    from skyslice.saving.scene_files import is_scene

    inputs = inputs_of(files, request)
    check_target(output, [file.path for file in inputs if not is_scene(file)])  # one is re-saved
    pixels, film = (
        size_of(size) if size else None,
        {"camera": orbit and "orbit", "frames": frames, "fps": fps, "flat": flat},
    )
    given = {
        name: value for name, value in film.items() if value is not None and value is not False
    }
    _save(_scene_of(found, request)[0], output, pixels, **given)


@app.command()
@with_request()
def view(request: "Request", files: SomeFiles = None, size: Size = "1280x800") -> None:
    """Open the viewer in a window."""
    from skyslice.app.hosts.window import Window, check_display
    from skyslice.app.viewer import Viewer

    check_display()
    pixels, (scene, saved) = size_of(size), _scene_of(_found(files), request)
    Window(Viewer(scene._viewpoint, file=saved), pixels).run()


@app.command()
@with_request()
def serve(
    request: "Request",
    files: SomeFiles = None,
    port: Annotated[int, typer.Option(help="0 takes any that is free.")] = 0,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    folder: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="One that the browser may use, beside the files' own.",
        ),
    ] = None,
) -> None:
    """Serve the viewer to a browser, and print its address."""
    from skyslice.app.folders import Folders
    from skyslice.app.hosts import server
    from skyslice.app.viewer import Viewer

    found = _found(files)
    scene, saved = _scene_of(found, request)
    roots = [*(folder or ()), *(file.path.parent for file in found)]
    server.serve(
        Viewer(scene._viewpoint, folders=Folders(roots or [Path.cwd()]), file=saved), host, port
    )


@app.command()
def demo(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="As for render; .nc writes the forecast.")
    ] = None,
    world: Annotated[WorldName, typer.Option(case_sensitive=False)] = WorldName.MAP,
    size: Size = "1600x1000",
) -> None:
    """Show a synthetic cyclone: in a window where there is a display, and else in demo.png."""
    if output:
        _warm_up([])
    from skyslice.api import demo_scene
    from skyslice.app.hosts.display import has_display

    if output and output.suffix.lower() == ".nc":
        from skyslice.io.writing import check_writable
        from skyslice.presets.demo_file import write_forecast

        check_writable(output)
        write_forecast(output)
        return print(f"Wrote {output}")
    pixels, scene = size_of(size), demo_scene(world)
    if output is None and has_display():
        scene.show()
    else:
        _save(scene, output or Path("demo.png"), pixels)


for command in (tracks.sample, tracks.parcels, tracks.legs):
    app.command()(command)


def main() -> None:
    try:
        app()
    except (SkysliceError, MemoryError) as error:
        message = (
            str(error) if isinstance(error, SkysliceError) else "Out of memory. Show less data."
        )
        print("skyslice:", "".join(c if c.isprintable() else " " for c in message), file=sys.stderr)
        sys.exit(1)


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


def _scene_of(files: list["InputFile"], request: "Request") -> tuple["Scene", Path | None]:
    """Also return the file that the scene is saved in, if it is."""
    from skyslice.api import Scene
    from skyslice.saving.scene_files import fill

    scene = Scene()
    return scene, fill(scene, files, request) if files else None


def _save(scene: "Scene", output: Path, size: tuple[int, int] | None, **film: Any) -> None:
    from skyslice.saving.outputs import ratio_for

    scene.save(output, size, ratio_for(size) if size else 1, **film)
    print(f"Wrote {output}")
