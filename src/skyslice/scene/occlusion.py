"""Tells which points the Earth or a sheet hides, for labels, handles and picking."""

from collections.abc import Sequence

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Booleans, Floats
from skyslice.base.geodesy import RADII
from skyslice.fields.grid import Grid, Window
from skyslice.fields.meshes.mesh_grid import as_rows
from skyslice.fields.paths import Columns
from skyslice.scene.bounds import Footprint
from skyslice.scene.camera import View
from skyslice.scene.layouts import (
    FlatLayout,
    GlobeLayout,
    Layout,
    Rectangle,
    height_of_level,
    place_on,
)
from skyslice.scene.primitives import Sheet
from skyslice.scene.sheets import foot_and_up
from skyslice.scene.transforms import Transform, in_own_axes, view_within
from skyslice.tasks.remembering import remembered

_FAR = 1e10  # m: where an orthographic eye is taken to be
_CLEARANCE = 1e-3  # of a map's width: a point on a sheet is not behind it
_GAP = np.full((1, 3), np.nan)


class Occluders:
    """What hides points: a round Earth, or on a map the sheets that are filled and opaque."""

    def __init__(self, round_earth: bool = False) -> None:
        self._round_earth = round_earth
        self._earth: Transform | None = None
        self._layout: FlatLayout | None = None
        self._levels: dict[Sheet, list[float]] = {}  # as `_roof` gives them
        self._feet: dict[Sheet, Floats] = {}  # of the walls, each with a gap after it

    def update(
        self,
        layout: Layout | None,
        screens: Sequence[Sheet],
        round_earth: bool,
        earth: Transform | None = None,
    ) -> None:
        """`earth` is the transform by which a round one stands in the scene."""
        self._earth = earth
        flat = layout if isinstance(layout, FlatLayout) else None
        levels, feet = (self._levels, self._feet) if flat is self._layout else ({}, {})
        self._round_earth, self._layout, self._levels, self._feet = round_earth, flat, {}, {}
        if flat is None:
            return
        for sheet in screens:
            if sheet.columns:
                self._feet[sheet] = feet[sheet] if sheet in feet else _foot(sheet.columns, flat)
            else:
                self._levels[sheet] = levels[sheet] if sheet in levels else _roof(sheet, flat)

    def hide(self, points: Floats, view: View) -> Booleans:
        if self._round_earth:
            return behind_earth(points, view, self._earth)
        behind, layout = np.zeros(len(points), dtype=bool), self._layout
        if layout is None or not (self._levels or self._feet) or abs(view.axes[2, 2]) > 0.999:
            return behind
        way = _to_eye(points, view)
        (x, y, z), (east, north, up) = points.T[..., None], way.T[..., None]
        least = _CLEARANCE * layout.bounds.size[0] / geodesy.lengths(way)[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            if self._levels:
                height, reach, left, right, bottom, top = np.array([*self._levels.values()]).T
                share = (height - z) / up
                across, along = x + share * east, y + share * north
                covered = (across >= left) & (across <= right) & (along >= bottom) & (along <= top)
                behind |= ((least < share) & (share < 1) & covered & (z <= reach)).any(axis=1)
            if self._feet:
                share = crossings(points, way, np.concatenate([*self._feet.values()]))
                under_top = z + share * up < height_of_level(layout, layout.top)
                behind |= ((least < share) & (share < 1) & under_top).any(axis=1)
        return behind


BARE_GLOBE = Occluders(round_earth=True)  # which is never updated


def behind_earth(points: Floats, view: View, earth: Transform | None = None) -> Booleans:
    """Tell which points a globe hides. It is about the origin, unless `earth` places it."""
    if earth:
        points, view = in_own_axes(points, earth), view_within(view, earth)
    start, way = points / RADII, _to_eye(points, view) / RADII
    nearest = -(start * way).sum(axis=1) / (way * way).sum(axis=1)
    nearest = np.minimum(np.maximum(nearest, 0), 1)
    return geodesy.lengths(start + nearest[:, None] * way) < 1 - 1e-4


def pixels_in_sight(
    points: Floats, layout: Layout | None, view: View, margin: float = -4
) -> Floats:
    """Return points' pixels: NaN behind a globe, or more than `margin` outside the picture."""
    pixels = view.project(points)
    (x, y), (width, height) = pixels.T, view.size
    seen = (x >= -margin) & (y >= -margin) & (x <= width + margin) & (y <= height + margin)
    if isinstance(layout, GlobeLayout):
        seen &= ~behind_earth(points * (1 + 1e-6), view)
    pixels[~seen] = np.nan
    return pixels


def crossings(points: Floats, way: Floats, line: Floats) -> Floats:
    """Return the share of each way at which it crosses each step of a line in x and y, or NaN."""
    east, north = way[:, :1], way[:, 1:2]
    x, y = line[:, 0] - points[:, :1], line[:, 1] - points[:, 1:2]
    ahead, beside = (x * east + y * north) / (east**2 + north**2), y * east - x * north
    fraction = beside[:, :-1] / (beside[:, :-1] - beside[:, 1:])
    share = ahead[:, :-1] + fraction * (ahead[:, 1:] - ahead[:, :-1])
    share[~((fraction >= 0) & (fraction <= 1))] = np.nan
    return share


def _foot(columns: Columns, layout: FlatLayout) -> Floats:
    return np.concatenate([foot_and_up(columns, layout)[0][columns.corners], _GAP])


def _roof(sheet: Sheet, layout: FlatLayout) -> list[float]:
    """Return a level's height, that up to which it hides points, and its rectangle.

    A wavy one is taken to lie at its usual pressure, and to hide only what is on the ground.
    """
    field, cut, *_ = sheet.sampling
    assert isinstance(cut.places, Window)
    height, reach = height_of_level(layout, sheet.pressure), 0.0 if sheet.pressures else np.inf
    return [height, reach, *_covered(field.grid, cut.places, layout)]


@remembered(8)
def _covered(grid: Grid, window: Window, layout: FlatLayout) -> list[float]:
    """Return the sides of the rectangle round a window, with a little to spare."""
    grid, window = as_rows(grid, window)
    region = grid.extent(window)
    points = place_on(layout, *Footprint(region, 0, grid, window).points(), 0.0)
    whole = region.east - region.west >= 360 or np.isnan(points).all()
    box = layout.bounds if whole else Rectangle.round(points[:, 0], points[:, 1])
    return np.add(box, 1e-4 * max(box.size) * np.array([-1, 1, -1, 1])).tolist()


def _to_eye(points: Floats, view: View) -> Floats:
    return view.eye - points if view.perspective else 0 * points - _FAR * view.axes[2]
