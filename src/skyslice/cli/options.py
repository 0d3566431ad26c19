"""The options that commands share."""

import inspect
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from skyslice.base.errors import ArgumentError, RouteWarning
from skyslice.cli.values import (
    ascent_of,
    climb_rate_of,
    flight_levels_of,
    level_of,
    lift_of,
    list_of,
    numbers_of,
    sensor_of,
    shadows_of,
    speeds_of,
    statistic_of,
    time_section_of,
    tubes_of,
)

if TYPE_CHECKING:
    from skyslice.io.files import InputFile
    from skyslice.presets.request import Request


Command = Callable[..., None]

_FLIGHTS, _ENSEMBLES, _TRACKS = "Flights", "Ensembles", "Tracks"
_BODIES = "Bodies and craft"
_CAMERA = "Camera"


class WorldName(StrEnum):
    MAP = "map"
    GLOBE = "globe"
    SPACE = "space"


class VerticalAxis(StrEnum):
    PRESSURE = "pressure"
    HEIGHT = "height"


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
Hours = Annotated[
    float | None, typer.Option(help="How long orbital elements are followed; by default 24.")
]
Winds = Annotated[
    WindAxes | None,
    typer.Option(case_sensitive=False, help="Which way u and v point on a projected grid."),
]
FullRate = Annotated[
    bool, typer.Option("--full-rate", help="Every sample of aircraft data, not each second's mean.")
]
Size = Annotated[str, typer.Option(metavar="WxH", help="In pixels. Text and lines grow with it.")]


class StrictCommand(TyperCommand):
    """Refuses an empty value, and a second one that would take the first's place in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, order = self.make_parser(ctx).parse_args(list(args))
        option: Any
        for option in order:
            given = values.get(option.name)
            if isinstance(given, str) and order.count(option) > 1:
                raise typer.BadParameter("it is given twice, and takes one value.", ctx, option)
            several = given if isinstance(given, list | tuple) else [given]
            texts = [each for each in several if isinstance(each, str)]
            if option.name != "title" and not all(map(str.strip, texts)):
                raise typer.BadParameter("it is empty.", ctx, option)
        return super().parse_args(ctx, args)


def with_request(names: str = "") -> Callable[[Command], Command]:
    """Give a command some shared options, or else all; it gets them as `request`."""
    every = inspect.signature(_request).parameters
    shared = [name for name in every if name in names.split() or not names]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            chosen = {name: given.pop(name) for name in shared}
            request = _request(**chosen)
            told = warnings.catch_warnings(action="ignore", category=RouteWarning)  # in its words
            with _cluster(request.scheduler), told:
                command(request=request, **given)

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
        list[str] | None,
        typer.Option(
            "--level",
            metavar="LEVEL",
            help="A map at 500 (hPa), 320K, 2PVU, 3km, FL340 or surface.",
        ),
    ] = None,
    path: Annotated[
        list[str] | None,
        typer.Option(metavar="LON,LAT/...", help="A cross-section: --path=-28,74/10,46"),
    ] = None,
    fill: Annotated[
        str | None,
        typer.Option(metavar="NAME[:UNITS]", help="The variable in colours: t, or t:°C."),
    ] = None,
    minus: Annotated[
        str | None,
        typer.Option(metavar="FILE|NAME", help="Take another model's from the fill, on any grid."),
    ] = None,
    over: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AXIS[:KIND]",
            help="The fill's mean over time, lon, column or 850/500. Also :min, :max, :sum, "
            ":spread; for layers :integral, :difference.",
        ),
    ] = None,
    amount: Annotated[
        str | None,
        typer.Option(
            metavar="HOURS[:SUMS]",
            help="What a summed fill comes to in these hours. SUMS: running or steps.",
        ),
    ] = None,
    contours: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:UNITS[:STEP]]", help="A variable in lines: z:dam:4."),
    ] = None,
    isosurface: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME:UNITS:VALUE",
            help="A surface in 3-D: wind_speed:m/s:40,60, or pv:PVU:2:color=theta. Also :opacity=, "
            ":top=, :bottom= and :cut=left.",
        ),
    ] = None,
    volume: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[:UNITS]",
            help="A variable as a cloud in 3-D: clwc, or dbz:colors=turbo:opacity=20,0,45,0.9. "
            "Also :thickness=, :top= and :bottom=.",
        ),
    ] = None,
    smooth: Annotated[
        float | None,
        typer.Option(metavar="STEPS", help="Smooth the lines over so many grid steps."),
    ] = None,
    barbs: Annotated[bool, typer.Option("--barbs", help="Wind barbs.")] = False,
    arrows: Annotated[bool, typer.Option("--arrows", help="Wind arrows.")] = False,
    streambarbs: Annotated[
        bool, typer.Option("--streambarbs", help="Streamlines with feathers.")
    ] = False,
    orography: Annotated[
        bool, typer.Option("--orography", help="The model's ground, shaded.")
    ] = False,
    relief: Annotated[
        bool, typer.Option("--relief", help="The ground at its true height, with 2-D fields on it.")
    ] = False,
    overlay: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE[:SETTING=VALUE]",
            help="Places or airspaces: GeoJSON, KML, GPX or a table. As a.kml:color=red.",
        ),
    ] = None,
    pole: Annotated[
        list[str] | None, typer.Option(metavar="LON,LAT", help="The vertical axis, at a place.")
    ] = None,
    sounding: Annotated[
        list[str] | None, typer.Option(metavar="LON,LAT", help="A skew-T and a hodograph there.")
    ] = None,
    sonde: Annotated[
        str | None, typer.Option(metavar="FILE", help="An observed sonde, over the sounding.")
    ] = None,
    lift: Annotated[
        str | None,
        typer.Option(metavar="PARCEL", help="For CAPE: surface, mixed, most-unstable or none."),
    ] = None,
    time_section: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHERE[@LEVEL]",
            help="--fill through time: at LON,LAT, along LON,LAT/LON,LAT or over W,E,S,N. With "
            "@850 or @3km, on one level.",
        ),
    ] = None,
    box: Annotated[
        bool | None, typer.Option("--box/--no-box", help="A box round the scene, with the axis.")
    ] = None,
    editor: Annotated[
        bool | None,
        typer.Option(
            "--editor/--no-editor", help="Edit a cross-section in flat views. Usual for a route."
        ),
    ] = None,
    region: Annotated[
        str | None, typer.Option(metavar="W,E,S,N", help="The part of the map to show.")
    ] = None,
    color: Annotated[
        str | None, typer.Option(metavar="NAME", help="A colour or variable for tracks.")
    ] = None,
    altitude_units: AltitudeUnits = None,
    day_first: DayFirst = None,
    frame: Frame = None,
    hours: Hours = None,
    full_rate: FullRate = False,
    time: Annotated[str | None, typer.Option(metavar="ISO", help="The valid time, in UTC.")] = None,
    member: Annotated[int | None, typer.Option(help="The ensemble member's number.")] = None,
    run: Annotated[
        str | None, typer.Option(metavar="ISO", help="The forecast's start; else the latest.")
    ] = None,
    coefficients: Coefficients = None,
    winds: Winds = None,
    crs: Annotated[
        str | None, typer.Option(help="The map's projection: EPSG:3413, +proj=robin, lonlat.")
    ] = None,
    top: Annotated[
        str | None,
        typer.Option(metavar="HPA|KM", help="How high sections and the axis reach: 200, or 12km."),
    ] = None,
    vertical: Annotated[
        VerticalAxis | None, typer.Option(case_sensitive=False, help="What the axis measures.")
    ] = None,
    world: Annotated[WorldName | None, typer.Option(case_sensitive=False)] = None,
    in_frame: Annotated[
        str | None,
        typer.Option(
            metavar="KIND:BODY",
            help="The frame of space: inertial:Moon, fixed:Earth, rotating:Earth,Moon, "
            "following:TRACK.",
        ),
    ] = None,
    view: Annotated[
        str | None,
        typer.Option(metavar="top|side|AZIMUTH,ELEVATION", help="Where it is seen from."),
    ] = None,
    exaggeration: Annotated[
        float | None, typer.Option(min=1e-3, help="How much the air's heights are stretched.")
    ] = None,
    ride: Annotated[
        str | None, _option(_CAMERA, "NAME", "Move with a track: its name, file or number.")
    ] = None,
    look_at: Annotated[
        str | None, _option(_CAMERA, "NAME", "Keep facing a track, or a body such as Moon.")
    ] = None,
    distance: Annotated[
        float | None, _option(_CAMERA, "METRES", "How far behind the track the camera rides.")
    ] = None,
    fov: Annotated[
        float | None, _option(_CAMERA, "DEGREES", "How much the picture spans, from top to bottom.")
    ] = None,
    shadows: Annotated[
        str | None,
        typer.Option(metavar="none|AZIMUTH,ELEVATION", help="Their light; else from above."),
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
    airspeed: Annotated[
        str | None, _option(_FLIGHTS, "450kt,...", "Through the model's wind: one, or one a leg.")
    ] = None,
    mach: Annotated[str | None, _option(_FLIGHTS, "0.8,...", "In place of an airspeed.")] = None,
    climb_rate: Annotated[
        str | None, _option(_FLIGHTS, "1500ft/min", "Up and down: ft/min or m/s.")
    ] = None,
    holds: Annotated[str | None, _option(_FLIGHTS, "0,10,0", "Minutes at each waypoint.")] = None,
    drops: Annotated[
        str | None, _option(_FLIGHTS, "10min", "Drop points so far apart: min, km or NM.")
    ] = None,
    flight_levels: Annotated[
        str | None, _option(_FLIGHTS, "FL,...", "One, or one for each waypoint.")
    ] = None,
    sun: Annotated[
        bool,
        _option(_FLIGHTS, None, "Its elevation along the flight; sunrise and sunset.", "--sun"),
    ] = False,
    night: Annotated[
        bool, _option(_FLIGHTS, None, "Where it is dark at --time.", "--night")
    ] = False,
    satellite: Annotated[
        list[str] | None,
        _option(
            _FLIGHTS,
            "FILE[:name=ISS]",
            "Its ground track and overpasses. Also :swath=600km, :offset=, :half-angle=, :tilt=, "
            ":window=ISO/ISO, :ticks=, :within= and :color=.",
        ),
    ] = None,
    compare: Annotated[
        list[str] | None,
        _option(_FLIGHTS, "NAME=FIELD[:UNITS]", "A measurement against the model: bias and RMS."),
    ] = None,
    freeze: Annotated[
        bool,
        _option(
            _FLIGHTS, None, "The whole curtain at --time; one step under an orbit.", "--freeze"
        ),
    ] = False,
    move_times: Annotated[
        bool | None,
        _option(_FLIGHTS, None, "A saved scene's, on new data.", "--move-times/--keep-times"),
    ] = None,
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
        list[str] | None, _option(_TRACKS, "NAME<X[UNIT]", "Keep those where it holds: 'pv>2PVU'.")
    ] = None,
    density: Annotated[
        str | None, _option(_TRACKS, "time|length|share", "Map that instead, on a model's grid.")
    ] = None,
    evolution: Annotated[
        list[str] | None,
        _option(_TRACKS, "NAME[@date]", "Plot its mean and spread against time. Can be repeated."),
    ] = None,
    crossings: Annotated[
        bool, _option(_TRACKS, None, "Mark where they cross sections.", "--crossings")
    ] = False,
    mark: Annotated[
        list[str] | None,
        _option(_TRACKS, "EVENTS", "apsides, closest:Moon, eclipses or passes:LON,LAT."),
    ] = None,
    distance_to: Annotated[
        str | None,
        _option(_TRACKS, "BODY|TRACK", "Add 'distance', for --color, --where and --evolution."),
    ] = None,
    ground_track: Annotated[
        bool, _option(_TRACKS, None, "Show the places beneath orbits.", "--ground-track")
    ] = False,
    trail: Annotated[
        float | None, _option(_TRACKS, "HOURS", "Show this much before the time.")
    ] = None,
    tubes: Annotated[bool, _option(_TRACKS, None, "Draw them as lit tubes.", "--tubes")] = False,
    radius: Annotated[
        str | None, _option(_TRACKS, "20km|NAME[:20km]", "Of tubes; or the variable that sets it.")
    ] = None,
    body: Annotated[
        list[str] | None, _option(_BODIES, "NAME[:FILE]|none", "The Sun, the Moon or a planet.")
    ] = None,
    craft: Annotated[bool, _option(_BODIES, None, "A craft on each track.", "--craft")] = False,
    mesh: Annotated[
        str | None, _option(_BODIES, "FILE[:SCALE]", "Its shape: OBJ, STL, PLY or glTF.")
    ] = None,
    attitude: Annotated[
        str | None, _option(_BODIES, "WORD|FILE", "nadir, velocity, inertial, a body; quaternions.")
    ] = None,
    axes: Annotated[bool, _option(_BODIES, None, "Draw its x, y and z.", "--axes")] = False,
    sensor: Annotated[
        str | None, _option(_BODIES, "DEGREES[:X,Y,Z]", "A cone's half angle, and its direction.")
    ] = None,
) -> "Request":
    from skyslice.presets.request import Request
    from skyslice.scene.worlds import top_of_text

    return Request(
        levels=[level_of(text) for text in level or ()],
        paths=[
            [numbers_of("--path", "LON,LAT/LON,LAT", p, 2) for p in each.strip("/ ").split("/")]
            for each in path or ()
        ],
        fill=fill,
        minus=minus,
        over=over or (),
        amount=amount,
        density=density,
        evolution=evolution or (),
        contours=contours or (),
        smooth=smooth,
        isosurfaces=isosurface or (),
        volumes=volume or (),
        region=numbers_of("--region", "WEST,EAST,SOUTH,NORTH", region, 4) if region else None,
        color=color,
        track_options=track_options(altitude_units, day_first, frame, hours, full_rate),
        time=time,
        member=member,
        world=world,
        in_frame=in_frame,
        title=title,
        view=view
        if view in (None, "top", "side")
        else numbers_of("--view", "top, side or AZIMUTH,ELEVATION", view or "", 2),
        exaggeration=exaggeration,
        ride=ride,
        look_at=look_at,
        distance=distance,
        fov=fov,
        barbs=barbs,
        arrows=arrows,
        streambarbs=streambarbs,
        orography=orography,
        relief=relief,
        overlays=overlay or (),
        poles=[numbers_of("--pole", "LON,LAT", each, 2) for each in pole or ()],
        soundings=[numbers_of("--sounding", "LON,LAT", each, 2) for each in sounding or ()],
        sonde=sonde,
        lift=lift and lift_of(lift),
        time_sections=[time_section_of(each) for each in time_section or ()],
        box=box,
        editor=editor,
        run=run,
        coefficients=coefficients,
        winds=winds and winds.value,
        crs=crs,
        top=top_of_text(top) if top else None,
        vertical=vertical and vertical.value,
        along=along,
        departure=departure,
        speed=speeds_of("--speed", speed) if speed else None,
        airspeed=speeds_of("--airspeed", airspeed) if airspeed else None,
        mach=list_of("--mach", "numbers like 0.8", mach) if mach else None,
        climb_rate=climb_rate_of(climb_rate) if climb_rate else None,
        holds=list_of("--holds", "minutes like 0,10,0", holds) if holds else None,
        drops=drops,
        flight_levels=flight_levels_of(flight_levels) if flight_levels else None,
        sun=sun,
        night=night,
        satellites=satellite or (),
        comparisons=compare or (),
        freeze=freeze,
        measurement=measurement,
        statistic=statistic_of(statistic) if statistic else None,
        spaghetti=spaghetti,
        ascent=ascent_of(ascent) if ascent else None,
        through=numbers_of("--through", "WEST,EAST,SOUTH,NORTH", through, 4) if through else None,
        where=where or (),
        crossings=crossings,
        marks=mark or (),
        distance_to=distance_to,
        ground_track=ground_track,
        trail=trail,
        bodies=body or (),
        craft=craft,
        mesh=mesh,
        attitude=attitude,
        axes=axes,
        sensor=None if sensor is None else sensor_of(sensor),
        tubes=tubes,
        radius=tubes_of(radius) if radius else None,
        shadows=shadows_of(shadows) if shadows else None,
        move_times=move_times,
        scheduler=scheduler,
    )


def track_options(
    altitude_units: str | None,
    day_first: bool | None,
    frame: str | None,
    hours: float | None,
    full_rate: bool,
) -> dict[str, Any]:
    """Return those that were given."""
    options = {
        "altitude_units": altitude_units,
        "day_first": day_first,
        "frame": frame,
        "hours": hours,
        "full_rate": full_rate or None,
    }
    return {name: value for name, value in options.items() if value is not None}


def inputs_of(files: list[str], request: "Request") -> list["InputFile"]:
    """Return all the files that a command reads: its arguments, and those that options name."""
    from skyslice.io.files import find_files
    from skyslice.presets.sky import file_of

    files = [*files, *map(file_of, request.satellites)]
    return find_files([*files, *filter(None, [request.along, request.sonde])])


def data_files(files: list[str]) -> list["InputFile"]:
    """Return the files of a command that reads no saved scene."""
    from skyslice.io.files import find_files
    from skyslice.saving.signature import is_scene

    found = find_files(files)
    for file in filter(is_scene, found):
        raise ArgumentError(
            f"{file} is a saved scene, which render, view and serve take. Name its data files."
        )
    return found


def tell(*lines: str) -> None:
    """Print lines that may hold names from files, without their control characters."""
    for line in lines:
        print(printable(line))


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
