"""The pressure axis, and the frame and waypoint names of a vertical section."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skyslice.base import standard_atmosphere
from skyslice.base.arrays import Booleans, Floats
from skyslice.base.geodesy import format_latitude, format_longitude
from skyslice.base.units import FLIGHT_LEVEL
from skyslice.fields.paths import Columns
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme, multiples, round_step
from skyslice.scene.labels import Labels
from skyslice.scene.layouts import Layout, raised
from skyslice.scene.polylines import Polyline, join
from skyslice.scene.sheets import wall_foot
from skyslice.tracks.waypoints import letter

MOST_NAMED_WAYPOINTS = 8

# In the order in which they are kept when there is no room for all.
_TICKS = (1000, 500, 300, 200, 100, 700, 850, 10, 1, 0.1, 0.01, 50, 30, 400, 150, 3, 925, 600)
FLIGHT_LEVELS = (100, 200, 300, 400, 500, 600, 50, 150, 250, 350, 450, 10, 20, 30, 40, 60, 80)


@dataclass(frozen=True, eq=False)
class Pole:
    """One place where the pressure axis can stand."""

    line: Polyline
    labels: Labels
    samples: Floats  # points along it


def ticks_of(layout: Layout) -> list[float]:
    shallow = layout.top >= 400
    ticks = [1000, 900, 800, 950, 850, 750] if layout.top >= 700 else _TICKS
    return [tick for tick in ticks if tick >= layout.top and (shallow or tick not in (925, 600))]


@lru_cache(maxsize=16)
def pole_at(layout: Layout, ground: tuple[float, ...], theme: Theme) -> Pole:
    ticks = list(dict.fromkeys([layout.top, *ticks_of(layout)]))
    texts = tuple(f"{tick:g}{' hPa' * (tick == layout.top)} –" for tick in ticks)
    anchors = raised(layout, np.array(ground), layout.height_of_pressure(ticks))
    samples = np.linspace(ground, anchors[0], 6)
    return Pole(
        Polyline(samples[[0, -1]], theme.ink, 1.3),
        Labels(texts, anchors, side=(-1, 0), gap=0.14),
        samples,
    )


@lru_cache(maxsize=8)
def flight_levels(columns: Columns, layout: Layout) -> tuple[Labels, Labels]:
    """Return the scale of pressure altitude at either end of a wall."""
    highest = float(standard_atmosphere.height_at(layout.top)) / FLIGHT_LEVEL
    numbers = np.array([n for n in FLIGHT_LEVELS if n < highest and (n % 50 == 0 or highest < 120)])
    heights = layout.height_of_altitude(numbers * FLIGHT_LEVEL)
    texts = tuple(f"– FL{number:03}" for number in numbers)
    first, last = (
        Labels(texts, raised(layout, foot, heights), side=(1, 0), gap=0.05)
        for foot in wall_foot(columns, layout)[[0, -1]]
    )
    return first, last


@lru_cache(maxsize=8)
def foot_labels(columns: Columns, layout: Layout) -> list[Labels]:
    """Return distances along a wall, and under them the places."""
    total, foot = columns.distance[-1] / 1000, wall_foot(columns, layout)
    kilometres = multiples(round_step(total / 9), 0, total)
    lon, lat, *ground = (
        np.interp(1000 * kilometres, columns.distance, v)
        for v in (columns.lon, columns.lat, *foot.T)
    )
    digits, anchors = 1 if total > 200 else 3, np.stack(ground, axis=1)
    places = zip(lon.round(digits), lat.round(digits), strict=True)
    return [
        Labels(tuple(f"{km:g} km" for km in kilometres), anchors, side=(0, 1), gap=0.6),
        Labels(
            tuple(f"{format_latitude(y)} {format_longitude(x)}" for x, y in places),
            anchors,
            side=(0, 1),
            gap=2,
        ),
    ]


def choose_pole(poles: Sequence[Pole], view: View, hidden: Booleans) -> Pole | None:
    """Take the leftmost of the poles whose samples are least hidden. From above, none will do."""
    pixels = view.project(np.array([pole.line.points for pole in poles])).tolist()
    ranked = []
    for pole, (foot, top), covered in zip(poles, pixels, hidden.sum(axis=1).tolist(), strict=True):
        along = pole.samples[-1] - pole.samples[0]
        steep = abs(along @ view.axes[2]) > 0.94 * math.hypot(*along)
        in_picture = 0 < foot[0] < view.size[0] and 0 < top[0] < view.size[0]
        if in_picture and not steep and abs(foot[1] - top[1]) > 30 and covered < 3:
            ranked.append(((covered > 1, foot[0]), pole))
    return min(ranked, key=lambda entry: entry[0])[1] if ranked else None


@lru_cache(maxsize=8)
def wall_frame(
    columns: Columns, layout: Layout, theme: Theme, levels: tuple[float, ...]
) -> list[Polyline]:
    """Return faint lines at the axis' pressures, and then the outline.

    That has a post at each waypoint, and a line where each of the scene's `levels` meets it.
    """

    def at(pressure: Floats | float) -> Floats:
        return wall_foot(columns, layout, layout.height_of_pressure(pressure))

    foot, top = wall_foot(columns, layout), at(layout.top)
    posts = columns.waypoints
    if len(posts) > MOST_NAMED_WAYPOINTS:
        posts = posts[[0, -1]]
    ticks = np.array([tick for tick in ticks_of(layout) if tick < 1000])
    return [
        Polyline(join(at(ticks[:, None])), (0.1, 0.12, 0.16, 0.18), 0.8),
        Polyline(
            join([foot, top, *map(at, levels), *np.stack([foot[posts], top[posts]], axis=1)]),
            theme.ink,
            1.2,
        ),
    ]


def waypoint_names(count: int, first: int) -> tuple[str, ...]:
    """Name waypoints A, B, C and on from letter `first`; of a long route, only the two ends."""
    named = range(count) if count <= MOST_NAMED_WAYPOINTS else (0, count - 1)
    return tuple(letter(first + index) for index in named)


@lru_cache(maxsize=8)
def waypoint_labels(columns: Columns, layout: Layout, names: tuple[str, ...]) -> Labels:
    chosen = columns.waypoints[slice(None) if len(names) > 2 else [0, -1]]
    tops = wall_foot(columns, layout, layout.height_of_pressure(layout.top))[chosen]
    return Labels(names, tops, gap=0.7, strong=True)
