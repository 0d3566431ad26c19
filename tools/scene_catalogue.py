"""Small scenes that show every layer and style between them, for compare_scenes.py.

They use the public names of 0.1.0 alone, so that any version can draw them. The data are synthetic,
except for the real files of `shared/data`, where that folder lies beside the checkout.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import xarray as xr

import skyslice as ss

SIZE = (640, 400)
CORPUS = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL_FILES = [
    "fields/ifs_ml137_europe.grib",
    "fields/era5_pl37_greatlakes.nc",
    "fields/era5_pl37_alps_utm.nc",
    "fields/era5_pl_ensemble_global.grib",
    "fields/gfs_pl_dateline.grib2",
    "fields/nam_lambert.grib2",
    "fields/wrfout_mexico.nc",
    "fields/um_pressure3d_rotated.nc",
    "tracks/hysplit/forward_3heights_1995.tdump",
    "tracks/lagranto/hres_dateline.txt",
    "tracks/mss/example.ftml",
    "tracks/oem/artemis2_20260404.oem",
]
NOON, EVENING = "2024-01-16T12:00", "2024-01-16T18:00"
PATH = [(-45, 62), (-20, 52), (10, 46)]


@dataclass(frozen=True)
class Entry:
    """How a scene or a viewpoint is made, and whether its flat figures are kept too."""

    build: Callable[[], ss.Scene | ss.Viewpoint]
    flat: bool = False
    size: tuple[int, int] = SIZE
    pixel_ratio: float = 1


CATALOGUE: dict[str, Entry] = {}


def listed(**options):
    def add(build):
        CATALOGUE[build.__name__] = Entry(build, **options)
        return build

    return add


def scene_of(*layers, world=None, time=NOON, **options):
    scene = ss.Scene(world or ss.Map(), time=time, **options)
    for layer in layers:
        scene.add(layer)
    return scene


def faced(*layers, **options):
    scene = scene_of(*layers, **options)
    scene.face(layers[0])
    return scene


def in_space(*layers, time=None):
    return scene_of(*layers, world=ss.Space(), time=time, background="black")


@cache
def atlantic():
    return ss.demo_fields(1.5, 16, region=(-60, 30, 30, 72))


@cache
def planet():
    return ss.demo_fields(4, 10)


@cache
def parcels(count=12):
    return ss.demo_tracks(count).sample(atlantic()["t"], *atlantic().wind)


@cache
def ensemble():
    axes = {"number": range(6), "level": ("level", [700, 500], {"units": "hPa"})}
    axes |= {"lat": np.arange(40, 61), "lon": np.arange(-20, 21)}
    phase = np.random.default_rng(1).uniform(0, 2, (6, 1, 1, 1)) + np.zeros((2, 1, 1))
    kelvin = 285 - axes["lat"][:, None] / 2 + 2 * np.sin(axes["lon"] / 5 + phase)
    array = xr.DataArray(kelvin, axes, list(axes), attrs={"units": "K"})
    return ss.open_fields(array.to_dataset(name="t"))["t"]


def route(departure="2024-01-16T09:00"):
    waypoints, names = [(-42, 66), (-19, 64.5), (-8, 52), (8.7, 45.6)], ["SFJ", "ICE", "JET", "MXP"]
    return ss.Route(waypoints, [120, 300, 390, 200], names=names, departure=departure, speed=220)


def flight():
    share = np.linspace(0, 1, 60)
    return ss.Tracks.from_arrays(
        np.datetime64("2024-01-16T08:00") + (300 * share).astype("timedelta64[m]"),
        lon=-40 + 45 * share,
        lat=58 - 10 * share**2,
        pressure=900 - 620 * np.sin(np.pi * share),
    ).sample(atlantic()["t"].renamed("measured"))


def orbit():
    turns = np.linspace(0, 4, 800)
    ellipse = 1.2e7 / (1 + 0.3 * np.cos(2 * np.pi * turns)) * np.exp(2.05j * np.pi * turns)
    time = np.datetime64("2024-01-16T00:00") + (14_400 * turns).astype("timedelta64[s]")
    return ss.Tracks.from_arrays(time, x=ellipse.real, y=0.8 * ellipse.imag, z=0.6 * ellipse.imag)


def helix(row=0, points=200):
    turn = np.linspace(0, 12, points)
    return np.stack([turn, np.sin(turn) + 3 * row, np.cos(turn)], axis=1)


def chain(points, kind="strip", color="white", width=3, data=None, **style):
    line = ss.LineChain(kind, color, width, **style)
    line.append(points, **(data or {}))
    return line


def chart(fields, pressure=500, **options):
    return ss.HorizontalSection(pressure, fields["t"], fields["z"], fields.wind, **options)


def wall(fields, path=PATH, **options):
    return ss.VerticalSection(path, fields.wind.speed, fields["theta"], fields.wind, **options)


def weather(fields, **options):
    tracks = ss.Trajectories(parcels(), "pressure")
    return scene_of(chart(fields, 850), wall(fields), tracks, **options)


# Worlds


@listed(flat=True)
def world_regional():
    return weather(atlantic())


@listed()
def world_global():
    return weather(planet())


@listed()
def world_globe():
    return weather(planet(), world=ss.Globe())


@listed()
def world_globe_regional_dark():
    return weather(atlantic(), world=ss.Globe(exaggeration=80), background="#05070d")


@listed(flat=True)
def world_polar():
    return weather(planet(), world=ss.Map("EPSG:3995"))


@listed()
def world_robinson():
    return faced(chart(planet()), world=ss.Map("+proj=robin"))


@listed()
def world_lambert_with_top():
    crs = "+proj=lcc +lat_1=40 +lat_2=60 +lat_0=50 +lon_0=-15"
    return weather(atlantic(), world=ss.Map(crs, top=300))


@listed()
def world_south_pole():
    return faced(chart(planet(), 700), world=ss.Map("EPSG:3031"))


@listed()
def world_date_line():
    level = chart(planet(), 700, region=(140, 230, 15, 70))
    return scene_of(level, wall(planet(), [(150, 30), (-140, 60)]))


@listed()
def world_bare():
    return weather(atlantic(), world=ss.Map(basemap=False), annotations=False)


@listed()
def world_dark_with_title():
    return weather(atlantic(), background="black", title="A synthetic cyclone")


# Views


@listed(size=(1280, 600))  # a narrow picture has no room for it
def view_plan():
    return weather(atlantic(), plan=True)


@listed(size=(1280, 800), pixel_ratio=2)
def view_pixel_ratio():
    return weather(atlantic())


@listed()
def view_second_viewpoint():
    scene = weather(atlantic())
    scene.draw(SIZE)
    viewpoint = ss.Viewpoint(scene)
    viewpoint.camera.frame(120, 35)
    return viewpoint


@listed()
def view_close():
    scene = weather(atlantic())
    scene.camera.look_at(scene.position(-25, 38, 200), scene.position(-18, 53, 700))
    return scene


@listed()
def view_after_changes():
    """What a frame keeps of the last must not show."""
    scene = weather(atlantic())
    level, section, tracks = scene.layers
    changes = [
        (level, "pressure", 700),
        (section, "path", [(-50, 45), (0, 65)]),
        (scene, "time", EVENING),
        (tracks, "width", 4),
        (section, "barbs", None),
    ]
    for owner, name, value in changes:
        scene.draw(SIZE)
        scene.camera.hold()
        setattr(owner, name, value)
    return scene


# Fills and contours


@listed(flat=True)
def fill_uneven_with_ends():
    levels = [-12, -10, -5, 0, 2, 8]
    fill = ss.Fill(atlantic()["t"], "coolwarm", levels, units="°C", under="purple", over="gold")
    return faced(ss.HorizontalSection(850, fill))


@listed()
def fill_continuous():
    return faced(ss.HorizontalSection(300, ss.Fill(atlantic().wind.speed, continuous=True)))


@listed(flat=True)
def fill_logarithmic():
    return faced(ss.VerticalSection(PATH, ss.Fill(atlantic()["q"], "Blues", log=True)))


@listed()
def fill_opacity_by_value():
    fill = ss.Fill(atlantic().wind.speed, "magma", opacity={10: 0, 45: 1})
    return scene_of(ss.HorizontalSection(850, atlantic()["t"]), ss.HorizontalSection(300, fill))


@listed()
def fill_translucent():
    levels = [ss.HorizontalSection(p, atlantic()["t"], opacity=0.5) for p in (850, 500)]
    tracks = ss.Trajectories(parcels(), "red", 4, opacity=0.5)
    return scene_of(*levels, wall(atlantic(), opacity=0.6), tracks)


@listed(flat=True)
def fill_orography():
    level = ss.HorizontalSection(900, atlantic()["t"], region=(-10, 25, 38, 55))
    return scene_of(ss.Orography(atlantic().orography), level, wall(atlantic()))


@listed(flat=True)
def contours_bold_with_extremes():
    isobars = ss.Contours(atlantic()["msl"], interval=4, units="hPa", bold=5, extremes=True)
    return faced(ss.HorizontalSection(contours=isobars))


@listed(flat=True)
def contours_dashed_and_coloured():
    scale = ss.ColorScale(range(230, 275, 5), "turbo")
    contours = [
        ss.Contours(atlantic()["v"], interval=10, negative="--"),
        ss.Contours(atlantic()["t"], interval=5, color=scale, width=2),
        ss.Contours(atlantic()["z"], color="green", dashes=":", labels=False),
    ]
    return faced(ss.HorizontalSection(500, contours=contours))


@listed()
def contours_extremes_on_the_globe():
    isobars = ss.Contours(planet()["msl"], interval=4, units="hPa", extremes=True)
    return scene_of(ss.HorizontalSection(fill=planet()["msl"], contours=isobars), world=ss.Globe())


# Wind


@listed(flat=True)
def wind_barbs_coloured():
    wind = planet().wind
    return faced(ss.HorizontalSection(300, barbs=ss.Barbs(wind, wind.speed, size=20)))


@listed()
def wind_barbs_at_a_distance():
    return scene_of(
        ss.HorizontalSection(300, barbs=ss.Barbs(atlantic().wind, "navy", distance=6e5))
    )


@listed(flat=True)
def wind_arrows():
    return faced(ss.HorizontalSection(850, atlantic()["omega"], arrows=atlantic().wind))


@listed(flat=True)
def wind_arrows_on_a_wall():
    wind = atlantic().wind
    return faced(ss.VerticalSection(PATH, wind.along_path, arrows=ss.Arrows(wind, reference=30)))


@listed(flat=True)
def wind_streambarbs():
    return faced(ss.HorizontalSection(700, atlantic().wind.speed, streambarbs=atlantic().wind))


@listed()
def wind_streamlines_on_the_globe():
    lines = ss.Streambarbs(planet().wind, "#203040", spacing=20, feathers=False)
    level = ss.HorizontalSection(250, planet().wind.speed, streambarbs=lines)
    return scene_of(level, world=ss.Globe(), background="black")


# Walls and curtains


@listed(flat=True)
def wall_faced():
    return faced(wall(atlantic(), names=["West", "Low", "Alps"]))


@listed()
def wall_leaving_the_domain():
    path, across = [(-75, 50), (0, 60), (45, 50)], atlantic().wind.across_path
    return scene_of(ss.VerticalSection(path, across, great_circle=False, flight_levels=False))


@listed()
def walls_that_meet():
    t = atlantic()["t"]
    walls = [ss.VerticalSection(path, t, t) for path in (PATH, [(-35, 38), (-5, 68)])]
    return scene_of(ss.HorizontalSection(700, t, t), *walls)


@listed(flat=True)
def curtain_of_a_route():
    return scene_of(wall(atlantic(), route()))


@listed(flat=True)
def curtain_with_a_measurement():
    return faced(ss.VerticalSection(flight(), atlantic()["t"], measurement="measured"))


@listed()
def curtain_frozen_on_the_globe():
    curtain = wall(atlantic(), flight(), frozen=True, track_color="measured")
    return scene_of(curtain, world=ss.Globe())


# Ensembles


@listed(flat=True)
def ensemble_probability_and_spaghetti():
    t = ensemble()
    level = ss.HorizontalSection(600, t.probability(above=260), ss.spaghetti(t, [260]))
    return faced(level, time=None)


@listed()
def ensemble_spread_and_member():
    t = ensemble()
    section = ss.VerticalSection([(-15, 45), (15, 55)], t.spread(), t.mean())
    return scene_of(ss.HorizontalSection(700, t), section, time=None, member=3)


# Tracks


@listed()
def tracks_with_markers():
    markers = {"start": ss.Marker("square"), "end": ss.Marker("star", 12), "now": ss.Marker("ring")}
    return scene_of(ss.Trajectories(parcels(), "t", markers=markers))


@listed()
def tracks_with_ribbons_and_shadows():
    ribbons = ss.Trajectories(parcels(3), "pressure", ribbon="ground")
    return scene_of(ribbons, ss.Trajectories(flight(), "green", shadow=True))


@listed()
def tracks_with_trails():
    trail = ss.Trail(ss.TrailPart(12 * 3600, fade=True), ss.TrailPart(6 * 3600, "grey", "--"))
    return scene_of(ss.Trajectories(parcels(), "red", 3, trail=trail, markers=["now"]))


@listed()
def tracks_with_vectors_and_labels():
    labels = ["first", "second", "third"]
    layer = ss.Trajectories(parcels(3), vectors=("u", "v"), vector_scale=2e4, labels=labels)
    return scene_of(layer)


@listed(flat=True)
def tracks_with_crossings():
    section = ss.VerticalSection([(-35, 60), (-5, 42)], contours=atlantic()["theta"])
    level = ss.HorizontalSection(700, atlantic()["t"], opacity=0.4)
    return scene_of(section, level, ss.Trajectories(parcels(), "pressure", crossings=True))


@listed()
def tracks_in_a_crowd():
    return scene_of(ss.Trajectories(ss.demo_tracks(3000), "pressure", 1), world=ss.Globe())


@listed()
def tracks_by_xray():
    tracks = ss.Trajectories(parcels(), "black", 3, xray=True)
    return scene_of(ss.HorizontalSection(600, atlantic()["t"]), tracks)


@listed()
def tracks_highlighted():
    still = ss.Highlight(pulse=False, color="orange", speed=0)
    dashed = ss.Trajectories(route().track, dashes="--", labels=True)
    return scene_of(ss.Trajectories(flight(), "blue", 3, highlight=still), dashed)


@listed()
def tracks_by_height():
    share = np.linspace(0, 1, 40)
    time = np.datetime64(NOON) + (120 * share).astype("timedelta64[m]")
    climb = ss.Tracks.from_arrays(time, lon=-30 + 30 * share, lat=45 + share, height=9e3 * share)
    return scene_of(wall(atlantic()), ss.Trajectories(climb, "red", markers=["points"]))


@listed()
def tracks_computed():
    seeds = {"lon": [-30, -25, -20], "lat": 45, "pressure": 850}
    return scene_of(ss.Parcels(atlantic(), **seeds, start=NOON, hours=12))


# Chains and orbits


@listed()
def chains_of_each_kind():
    ribbon = np.stack([helix(3), helix(3) + np.array([0, 0, 1])], axis=1).reshape(-1, 3)
    return in_space(
        chain(helix(0)),
        chain(helix(1, 40), "segments", "yellow"),
        chain(helix(2, 20), "markers", "cyan"),
        chain(ribbon, "ribbon", "orange", opacity=0.6),
    )


@listed()
def chains_coloured_and_dashed():
    share = np.linspace(0, 1, 200)
    broken = helix(2)
    broken[90:110] = np.nan
    part = chain(helix(3), width=9, opacity=0.5)
    part.draw_range = (50, 150)
    return in_space(
        chain(helix(0), color=ss.ColorScale((0, 1), continuous=True), data={"values": share}),
        chain(helix(1), data={"colors": np.stack([share, 1 - share, 0 * share], axis=1)}),
        chain(broken, dashes="--"),
        part,
        chain(helix(4), dashes=ss.Dashes(":", mode="screen")),
        chain(helix(5), dashes=ss.Dashes("-.", mode="fixed", length=2)),
    )


@listed()
def chains_of_each_marker():
    shapes = ["circle", "ring", "square", "diamond", "triangle", "triangle_down", "plus", "cross"]
    image = np.random.default_rng(0).integers(0, 255, (4, 4, 3), np.uint8)
    markers = [ss.Marker(shape, 16) for shape in [*shapes, "star"]]
    markers.append(ss.Marker(size=20, image=image))
    return in_space(*(chain(helix(n / 2, 4), "markers", marker=m) for n, m in enumerate(markers)))


@listed()
def chain_from_five_metres():
    turn = np.linspace(0, 1e-5, 2000)
    points = 7e6 * np.stack([np.cos(turn), np.sin(turn), 1e-7 * np.sin(4e6 * turn)], axis=1)
    scene = in_space(chain(points))
    scene.camera.look_at(points[1000] + (5, 0, 0), points[1000], up=(0, 0, 1))
    return scene


@listed()
def orbit_in_space():
    return in_space(ss.Earth(), ss.Trajectories(orbit(), "cyan", markers=["now"]), time=NOON)


@listed()
def orbit_on_the_globe():
    layer = ss.Trajectories(orbit(), "red", shadow=True, trail=ss.Trail(4 * 3600), markers=["now"])
    return scene_of(layer, ss.HorizontalSection(500, planet()["t"]), world=ss.Globe())


# Notices


@listed(flat=True)
def notice_of_a_blank_level():
    return scene_of(ss.HorizontalSection(1080, atlantic()["t"]))


@listed()
def notice_of_a_time_outside():
    tracks = ss.Trajectories(parcels(), trail=ss.Trail(3600))
    return scene_of(chart(atlantic()), tracks, time="2024-02-01")


@listed()
def notice_of_a_late_route():
    return scene_of(wall(atlantic(), route("2024-01-17T22:00")))


@listed()
def nothing_at_all():
    return ss.Scene()


# Real files


@cache
def scene_folder():
    """A folder that lasts, since a loaded scene finds its data by way of it."""
    return tempfile.TemporaryDirectory()


def default_scene(path):
    """Return the scene that `skyslice render` makes of a file when it is given no option."""
    saved = Path(scene_folder().name) / f"{path.stem}.json"
    command = [sys.executable, "-m", "skyslice", "render", path, "-o", saved]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return ss.load_scene(saved)


for file in REAL_FILES if CORPUS.is_dir() else ():
    CATALOGUE[f"file_{Path(file).stem}"] = Entry(partial(default_scene, CORPUS / file))
