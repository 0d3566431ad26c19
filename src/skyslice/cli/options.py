"""The options that commands share."""

import inspect
import re
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skyslice.errors import ArgumentError

if TYPE_CHECKING:
    from skyslice.presets.request import Request


class WorldName(StrEnum):
    MAP = "map"
    GLOBE = "globe"
    SPACE = "space"


Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Model files, track files and a saved scene.")
]
SomeFiles = Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="As for render.")]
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


def with_request(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that say what to show, and hand it those as `request`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "request"]
    shared = inspect.signature(_request).parameters

    @wraps(command)
    def run(**given: Any) -> None:
        command(request=_request(**{name: given.pop(name) for name in shared}), **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run


def _request(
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
) -> "Request":
    from skyslice.presets.request import Request

    return Request(
        levels=level or (),
        paths=[
            [_numbers("--path", "LON,LAT/LON,LAT", p, 2) for p in each.strip("/ ").split("/")]
            for each in path or ()
        ],
        fill=fill,
        contours=contours or (),
        region=_numbers("--region", "WEST,EAST,SOUTH,NORTH", region, 4) if region else None,
        color=color,
        track_options=track_options(altitude_units, day_first, frame, hours),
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


def track_options(
    altitude_units: str | None, day_first: bool | None, frame: str | None, hours: float
) -> dict[str, Any]:
    return {
        "altitude_units": altitude_units,
        "day_first": day_first,
        "frame": frame,
        "hours": hours,
    }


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


def size_of(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)):
        raise ArgumentError(f"--size takes pixels, like 1600x1000; not {text!r}.")
    return int(match[1]), int(match[2])
