"""The pressure axis, and the frame and waypoint names of a vertical section."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skyslice.arrays import Booleans, Floats
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme
from skyslice.scene.labels import Label
from skyslice.scene.paths import Columns
from skyslice.scene.polylines import Polyline, join
from skyslice.scene.sheets import wall_foot
from skyslice.scene.worlds import Layout

MOST_NAMED_WAYPOINTS = 8

# In the order in which they are kept when there is no room for all.
_TICKS = (1000, 500, 300, 200, 100, 700, 850, 10, 1, 0.1, 0.01, 50, 30, 400, 150, 3, 925, 600)


@dataclass(frozen=True, eq=False)
class Pole:
    """One place where the pressure axis can stand."""

    line: Polyline
    labels: list[Label]


def ticks_of(layout: Layout) -> list[float]:
    shallow = layout.top >= 400
    return [tick for tick in _TICKS if tick >= layout.top and (shallow or tick not in (925, 600))]


@lru_cache(maxsize=16)
def pole_at(layout: Layout, lon: float, lat: float, theme: Theme) -> Pole:
    def at(pressure: float) -> Floats:
        return layout.position(lon, lat, layout.height_of_pressure(pressure))

    ticks = dict.fromkeys([layout.top, *ticks_of(layout)])
    texts = {tick: f"{tick:g}{' hPa' * (tick == layout.top)} –" for tick in ticks}
    labels = [Label(text, at(tick), side=(-1, 0), gap=0.14) for tick, text in texts.items()]
    return Pole(
        Polyline(np.array([layout.position(lon, lat), at(layout.top)]), theme.ink, 1.3), labels
    )


def choose_pole(
    poles: Sequence[Pole], view: View, hidden: Callable[[Floats], Booleans]
) -> Pole | None:
    """Take the leftmost of the poles that are least hidden. From above, none has any length."""
    ends = np.array([pole.line.points for pole in poles])
    pixels, along = view.project(ends), ends[:, 1] - ends[:, 0]
    steep = np.abs(along @ view.axes[2]) > 0.94 * np.linalg.norm(along, axis=1)
    samples = ends[:, :1] + np.linspace(0, 1, 6)[:, None] * along[:, None]
    covered = hidden(samples.reshape(-1, 3)).reshape(len(poles), -1).sum(axis=1)
    usable = np.all((pixels[:, :, 0] > 0) & (pixels[:, :, 0] < view.size[0]), axis=1)
    usable &= ~steep & (np.abs(pixels[:, 0, 1] - pixels[:, 1, 1]) > 30) & (covered < 3)
    best = np.lexsort((pixels[:, 0, 0], covered > 1, ~usable))[0]
    return poles[best] if usable[best] else None


@lru_cache(maxsize=8)
def wall_frame(
    columns: Columns, layout: Layout, theme: Theme, levels: tuple[float, ...]
) -> list[Polyline]:
    """Return faint lines at the axis' pressures, and then the outline.

    That has a post at each waypoint, and a line where each of the scene's `levels` meets it.
    """

    def at(pressure: float) -> Floats:
        return wall_foot(columns, layout, layout.height_of_pressure(pressure))

    foot, top = wall_foot(columns, layout), at(layout.top)
    posts = columns.waypoints
    if len(posts) > MOST_NAMED_WAYPOINTS:
        posts = posts[[0, -1]]
    return [
        Polyline(
            join(at(tick) for tick in ticks_of(layout) if tick < 1000), (0.1, 0.12, 0.16, 0.18), 0.8
        ),
        Polyline(
            join([foot, top, *map(at, levels), *np.stack([foot[posts], top[posts]], axis=1)]),
            theme.ink,
            1.2,
        ),
    ]


def waypoint_names(count: int, first: int) -> tuple[str, ...]:
    """Name waypoints A, B, C and on from letter `first`; of a long route, only the two ends."""
    named = count if count <= MOST_NAMED_WAYPOINTS else 2
    return tuple(string.ascii_uppercase[(first + index) % 26] for index in range(named))


@lru_cache(maxsize=8)
def waypoint_labels(columns: Columns, layout: Layout, names: tuple[str, ...]) -> list[Label]:
    chosen = columns.waypoints if len(names) > 2 else columns.waypoints[[0, -1]]
    tops = wall_foot(columns, layout, layout.height_of_pressure(layout.top))[chosen]
    return [Label(name, top, strong=True) for name, top in zip(names, tops, strict=True)]
