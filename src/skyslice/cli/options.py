"""The options that commands share."""

import inspect
import re
from collections.abc import Callable
from contextlib import nullcontext
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skyslice.errors import ArgumentError

if TYPE_CHECKING:
    from skyslice.io.files import InputFile
    from skyslice.presets.request import Request


Command = Callable[..., None]

_FLIGHTS, _ENSEMBLES, _TRACKS = "Flights", "Ensembles", "Tracks"
_SPEEDS = {"m/s": 1, "kt": 1852 / 3600, "knot": 1852 / 3600, "km/h": 1 / 3.6}


class WorldName(StrEnum):
    MAP = "map"
    GLOBE = "globe"
    SPACE = "space"


class WindAxes(StrEnum):
    GRID = "grid"
    TRUE = "true"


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
FullRate = Annotated[
    bool, typer.Option("--full-rate", help="Every sample of aircraft data, not each second's mean.")
]
Size = Annotated[str, typer.Option(metavar="WxH", help="In pixels. Text and lines grow with it.")]


def with_request(names: str = "") -> Callable[[Command], Command]:
    """Give a command some shared options, or else all; it gets them as `request`."""
    every = inspect.signature(_request).parameters
    shared = [name for name in every if name in names.split() or not names]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            chosen = {name: given.pop(name) for name in shared}
            with _cluster(chosen.get("scheduler")):
                command(request=_request(**chosen), **given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "request"]
        parameters = [
            p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *map(every.__getitem__, shared))
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def _cluster(address: str | None) -> Any:
    if not address:
        return nullcontext()
    from skyslice.saving.workers import use_cluster

    return use_cluster(address)


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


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
    full_rate: FullRate = False,
    time: Annotated[str | None, typer.Option(metavar="ISO", help="The valid time, in UTC.")] = None,
    member: Annotated[int | None, typer.Option(help="The ensemble member's number.")] = None,
    run: Annotated[
        str | None, typer.Option(metavar="ISO", help="The forecast's start; else the latest.")
    ] = None,
    coefficients: Coefficients = None,
    winds: Annotated[
        WindAxes | None,
        typer.Option(case_sensitive=False, help="Which way u and v point, if the file is silent."),
    ] = None,
    crs: Annotated[
        str | None, typer.Option(help="The map's projection: EPSG:3413, +proj=robin.")
    ] = None,
    top: Annotated[
        float | None, typer.Option(metavar="HPA", help="How high sections and the axis reach.")
    ] = None,
    world: Annotated[WorldName | None, typer.Option(case_sensitive=False)] = None,
    view: Annotated[
        str | None,
        typer.Option(metavar="top|side|AZIMUTH,ELEVATION", help="Where it is seen from."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="Replaces the caption's first line.")] = None,
    along: Annotated[
        str | None, _option(_FLIGHTS, "FILE", "A curtain along this track or plan.")
    ] = None,
    departure: Annotated[
        str | None, _option(_FLIGHTS, "ISO", "When --path or the plan is flown.")
    ] = None,
    speed: Annotated[
        str | None, _option(_FLIGHTS, "450kt", "Over the ground: m/s, kt or km/h.")
    ] = None,
    flight_levels: Annotated[
        str | None, _option(_FLIGHTS, "FL,...", "One, or one for each waypoint.")
    ] = None,
    freeze: Annotated[
        bool, _option(_FLIGHTS, None, "The whole curtain at --time.", "--freeze")
    ] = False,
    measurement: Annotated[
        str | None, _option(_FLIGHTS, "NAME", "Of the track, on the fill's scale.")
    ] = None,
    statistic: Annotated[
        str | None,
        _option(_ENSEMBLES, "KIND", "Of the fill: mean, spread, min, max, above:X, below:X."),
    ] = None,
    spaghetti: Annotated[
        str | None, _option(_ENSEMBLES, "NAME:UNITS:VALUE", "That contour of each member.")
    ] = None,
    scheduler: Annotated[
        str | None, _option(_ENSEMBLES, "ADDRESS", "A dask cluster for members and frames.")
    ] = None,
    ascent: Annotated[
        str | None, _option(_TRACKS, "HPA[/HOURS]", "Keep those that rise so; below 0, sink.")
    ] = None,
    through: Annotated[
        str | None, _option(_TRACKS, "W,E,S,N", "Keep those that pass this box.")
    ] = None,
    where: Annotated[
        list[str] | None, _option(_TRACKS, "NAME<X", "Keep those for which it holds somewhere.")
    ] = None,
    crossings: Annotated[
        bool, _option(_TRACKS, None, "Mark where they cross sections.", "--crossings")
    ] = False,
    trail: Annotated[
        float | None, _option(_TRACKS, "HOURS", "Show this much before the time.")
    ] = None,
) -> "Request":
    from skyslice.presets.request import Request

    return Request(
        levels=level or (),
        paths=[
            [numbers_of("--path", "LON,LAT/LON,LAT", p, 2) for p in each.strip("/ ").split("/")]
            for each in path or ()
        ],
        fill=fill,
        contours=contours or (),
        region=numbers_of("--region", "WEST,EAST,SOUTH,NORTH", region, 4) if region else None,
        color=color,
        track_options=track_options(altitude_units, day_first, frame, hours, full_rate),
        time=time,
        member=member,
        world=world,
        title=title,
        view=view
        if view in (None, "top", "side")
        else numbers_of("--view", "top, side or AZIMUTH,ELEVATION", view or "", 2),
        barbs=barbs,
        arrows=arrows,
        streambarbs=streambarbs,
        orography=orography,
        run=run,
        coefficients=coefficients,
        winds=winds and winds.value,
        crs=crs,
        top=top,
        along=along,
        departure=departure,
        speed=_speed(speed) if speed else None,
        flight_levels=_flight_levels(flight_levels) if flight_levels else None,
        freeze=freeze,
        measurement=measurement,
        statistic=_statistic(statistic) if statistic else None,
        spaghetti=spaghetti,
        ascent=_ascent(ascent) if ascent else None,
        through=numbers_of("--through", "WEST,EAST,SOUTH,NORTH", through, 4) if through else None,
        where=where or (),
        crossings=crossings,
        trail=trail,
    )


def track_options(
    altitude_units: str | None,
    day_first: bool | None,
    frame: str | None,
    hours: float,
    full_rate: bool,
) -> dict[str, Any]:
    return {
        "altitude_units": altitude_units,
        "day_first": day_first,
        "frame": frame,
        "hours": hours,
        "full_rate": full_rate,
    }


def numbers_of(option: str, form: str, text: str, count: int) -> Any:
    try:
        numbers = tuple(float(word) for word in text.replace("−", "-").split(","))
    except ValueError:
        numbers = ()
    if len(numbers) != count:
        raise ArgumentError(
            f"{option} takes {form}, and {text!r} is not {count} numbers parted by commas."
        )
    return numbers


def _speed(text: str) -> float:
    number, unit = re.split(r"(?=[a-z]|$)", text.lower().strip(), maxsplit=1)
    if unit.rstrip("s") not in (known := {name.rstrip("s"): v for name, v in _SPEEDS.items()}):
        raise ArgumentError(
            f"--speed needs its unit, as in 450kt, 800km/h or 230m/s; not {text!r}."
        )
    return numbers_of("--speed", "a speed like 450kt", number, 1)[0] * known[unit.rstrip("s")]


def _flight_levels(text: str) -> Any:
    plain = text.upper().replace("FL", "").replace("/", ",")
    return numbers_of("--flight-levels", "FL,FL,...", plain, plain.count(",") + 1)


def _statistic(text: str) -> tuple[str, float]:
    kind, _, number = text.lower().strip().partition(":")
    kind = {"min": "minimum", "max": "maximum", "std": "spread"}.get(kind, kind)
    if kind in ("above", "below"):
        return kind, numbers_of("--statistic", f"{kind}:THRESHOLD", number, 1)[0]
    if kind not in ("mean", "spread", "minimum", "maximum") or number:
        raise ArgumentError(
            f"--statistic takes mean, spread, min, max, above:X or below:X; not {text!r}."
        )
    return kind, 0


def _ascent(text: str) -> tuple[float, float | None]:
    plain = re.sub("hpa|h", "", text.lower()).replace("/", ",")
    change, *hours = numbers_of("--ascent", "HPA/HOURS", plain, 1 + ("," in plain))
    return change, hours[0] if hours else None


def inputs_of(files: list[str], request: "Request") -> list["InputFile"]:
    """Return all the files that a command reads: its arguments, and those that options name."""
    from skyslice.io.files import find_files

    return find_files([*files, *filter(None, [request.along])])


def size_of(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)):
        raise ArgumentError(f"--size takes pixels, like 1600x1000; not {text!r}.")
    return int(match[1]), int(match[2])
