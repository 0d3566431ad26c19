"""The command line. It imports the rest late, so that --help is quick."""

import json
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skyslice.errors import ArgumentError, SkysliceError

if TYPE_CHECKING:
    from skyslice.live import Scene

app = typer.Typer(
    help="Weather maps, cross-sections and trajectories in one 3-D scene.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


class WorldName(StrEnum):
    MAP = "map"
    GLOBE = "globe"
    SPACE = "space"


Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Model files and track files.")]
Coefficients = Annotated[
    str | None, typer.Option(metavar="L137", help="For model levels that come with none.")
]
AltitudeUnits = Annotated[
    str | None, typer.Option(metavar="m|ft", help="For a CSV column 'altitude' that names no unit.")
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How a table's 01/02/2024 is read.")
]
Frame = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of a table's x, y and z: GCRF, ITRF.")
]
Hours = Annotated[float, typer.Option(help="How long orbital elements are followed.")]
Size = Annotated[str, typer.Option(metavar="WxH", help="In pixels. Text and lines grow with it.")]


@app.command()
def info(
    files: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    altitude_units: AltitudeUnits = None,
    day_first: DayFirst = None,
    frame: Frame = None,
    hours: Hours = 24,
    coefficients: Coefficients = None,
) -> None:
    """Say what was understood of each file, and which graphics adapter is used."""
    from skyslice.io.files import find_files
    from skyslice.report import files as files_report

    options = _track_options(altitude_units, day_first, frame, hours)
    description = files_report.describe(find_files(files), options, coefficients)
    if as_json:
        print(json.dumps(description, indent=2))
    else:
        files_report.show(description)


@app.command()
def render(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", help="The PNG file to write.")],
    level: Annotated[
        list[float] | None, typer.Option(metavar="HPA", help="A map at this pressure.")
    ] = None,
    path: Annotated[
        list[str] | None,
        typer.Option(metavar="LON,LAT/...", help="A cross-section: --path=-28,74/10,46"),
    ] = None,
    fill: Annotated[
        str | None,
        typer.Option(metavar="NAME[:UNITS]", help="The variable in colours: t, or t:°C."),
    ] = None,
    contours: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:UNITS[:STEP]]", help="A variable in lines: z:dam:4."),
    ] = None,
    barbs: Annotated[bool, typer.Option("--barbs", help="Wind barbs.")] = False,
    arrows: Annotated[bool, typer.Option("--arrows", help="Wind arrows.")] = False,
    streambarbs: Annotated[
        bool, typer.Option("--streambarbs", help="Streamlines with feathers.")
    ] = False,
    orography: Annotated[
        bool, typer.Option("--orography", help="The model's ground, shaded.")
    ] = False,
    region: Annotated[
        str | None, typer.Option(metavar="W,E,S,N", help="The part of the map to show.")
    ] = None,
    color: Annotated[
        str | None, typer.Option(metavar="NAME", help="A colour or variable for tracks.")
    ] = None,
    altitude_units: AltitudeUnits = None,
    day_first: DayFirst = None,
    frame: Frame = None,
    hours: Hours = 24,
    time: Annotated[str | None, typer.Option(metavar="ISO", help="The valid time, in UTC.")] = None,
    member: Annotated[int | None, typer.Option(help="The ensemble member's number.")] = None,
    run: Annotated[
        str | None, typer.Option(metavar="ISO", help="The forecast's start; else the latest.")
    ] = None,
    coefficients: Coefficients = None,
    crs: Annotated[
        str | None, typer.Option(help="The map's projection: EPSG:3413, +proj=robin.")
    ] = None,
    world: Annotated[WorldName | None, typer.Option(case_sensitive=False)] = None,
    view: Annotated[
        str | None,
        typer.Option(metavar="top|side|AZIMUTH,ELEVATION", help="Where it is seen from."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="Replaces the caption's first line.")] = None,
    size: Size = "1600x1000",
) -> None:
    """Draw the files into a picture. --level, --path and --contours can be repeated."""
    from skyslice.io import png
    from skyslice.io.files import find_files
    from skyslice.presets.files import scene_of
    from skyslice.presets.request import Request

    png.check_target(output)
    pixels = _size(size)
    request = Request(
        levels=level or (),
        paths=[
            [_numbers("--path", "LON,LAT/LON,LAT", p, 2) for p in each.strip("/ ").split("/")]
            for each in path or ()
        ],
        fill=fill,
        contours=contours or (),
        region=_numbers("--region", "WEST,EAST,SOUTH,NORTH", region, 4) if region else None,
        color=color,
        track_options=_track_options(altitude_units, day_first, frame, hours),
        time=time,
        member=member,
        world=world,
        title=title,
        view=view
        if view in (None, "top", "side")
        else _numbers("--view", "top, side or AZIMUTH,ELEVATION", view or "", 2),
        barbs=barbs,
        arrows=arrows,
        streambarbs=streambarbs,
        orography=orography,
        run=run,
        coefficients=coefficients,
        crs=crs,
    )
    scene = scene_of(find_files(files), request)
    _save(scene, output, pixels)


@app.command()
def demo(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write this PNG file.")
    ] = None,
    world: Annotated[WorldName, typer.Option(case_sensitive=False)] = WorldName.MAP,
    size: Size = "1600x1000",
) -> None:
    """Show a synthetic cyclone: in a window where there is a display, and else in demo.png."""
    from skyslice.app.window import has_display
    from skyslice.presets.demo import demo_scene

    pixels, scene = _size(size), demo_scene(world)
    if output is None and has_display():
        scene.show()
    else:
        _save(scene, output or Path("demo.png"), pixels)


def main() -> None:
    try:
        app()
    except (SkysliceError, MemoryError) as error:
        message = (
            str(error) if isinstance(error, SkysliceError) else "Out of memory. Show less data."
        )
        print("skyslice:", "".join(c if c.isprintable() else " " for c in message), file=sys.stderr)
        sys.exit(1)


def _track_options(
    altitude_units: str | None, day_first: bool | None, frame: str | None, hours: float
) -> dict[str, Any]:
    return {
        "altitude_units": altitude_units,
        "day_first": day_first,
        "frame": frame,
        "hours": hours,
    }


def _save(scene: "Scene", output: Path, size: tuple[int, int]) -> None:
    scene.save(output, size, pixel_ratio=max(1, min(size[0] / 1600, size[1] / 1000)))
    print(f"Wrote {output}")


def _numbers(option: str, form: str, text: str, count: int) -> Any:
    try:
        numbers = tuple(float(word) for word in text.replace("−", "-").split(","))
    except ValueError:
        numbers = ()
    if len(numbers) != count:
        raise ArgumentError(
            f"{option} takes {form}, and {text!r} is not {count} numbers parted by commas."
        )
    return numbers


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)):
        raise ArgumentError(f"--size takes pixels, like 1600x1000; not {text!r}.")
    return int(match[1]), int(match[2])
