"""The points by which sections are dragged. All is in the logical pixels of the scene's picture."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from skyslice.app import waypoints
from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.bounds import Footprint
from skyslice.scene.camera import View
from skyslice.scene.layer import Layer
from skyslice.scene.layouts import GlobeLayout, Layout, place_on, raised, up_at
from skyslice.scene.model import SceneModel
from skyslice.scene.occlusion import behind_earth, hidden
from skyslice.scene.probing import at_height
from skyslice.scene.sheets import wall_foot
from skyslice.tasks.remembering import remembered

STANDARD_LEVELS = np.array(
    [1000, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100, 70, 50, 30, 20, 10, 5, 2, 1]
)

_REACH, _EDGE_REACH = 11, 6
_PIXELS_AN_E_FOLD = 220  # of pressure, for a level that is seen from above


@dataclass(frozen=True, eq=False)
class LevelHandle:
    layer: HorizontalSection
    pixel: Floats
    ground: Floats
    start: float  # hPa

    def drag(self, layout: Layout, view: View, shift: Floats, snap: bool) -> None:
        low, high = pressure_limits(self.layer)
        if abs(view.axes[2] @ up_at(layout, self.ground)) > 0.94:
            pressure = self.start * math.exp(np.clip(shift[1] / _PIXELS_AN_E_FOLD, -20, 20))
        else:
            logs = np.linspace(math.log(min(low, self.start)), math.log(max(high, self.start)), 64)
            axis = view.project(
                raised(layout, self.ground[None], layout.height_of_pressure(np.exp(logs)))
            )
            pressure = math.exp(
                np.interp(_nearest_on(axis, self.pixel + shift)[0], range(64), logs)
            )
        self.layer.pressure = settled(self.layer, pressure, snap)


@dataclass(frozen=True, eq=False)
class PathHandle:
    """A waypoint, or with two `indices` a leg, held at `column`."""

    layer: VerticalSection
    pixel: Floats
    indices: tuple[int, ...]
    start: tuple[waypoints.Point, ...]
    height: float
    column: int

    def drag(self, layout: Layout, view: View, shift: Floats, snap: bool) -> None:
        """Where the path would be refused, as outside the domain, it stays behind."""
        first, now = (
            at_height(layout, view, pixel[0], pixel[1], self.height)
            for pixel in (self.pixel, self.pixel + shift)
        )
        if first and now:
            degrees = np.linalg.norm(now.position - view.eye) if view.perspective else 1
            digits = 0 if snap else max(2, math.ceil(-math.log10(degrees / view.focal / 2e5)))
            east, north = now.lon - first.lon, now.lat - first.lat
            moved = (waypoints.rounded(lon + east, lat + north, digits) for lon, lat in self.start)
            with suppress(ArgumentError):
                waypoints.move(self.layer, dict(zip(self.indices, moved, strict=True)))

    def insert(self) -> None:
        columns = self.layer.columns
        place = waypoints.rounded(columns.lon[self.column], columns.lat[self.column], 4)
        waypoints.insert(self.layer, self.indices[1], place)


Handle = LevelHandle | PathHandle


def pressure_limits(level: HorizontalSection) -> tuple[float, float]:
    ranges = [field.levels for field in level.fields if not field.levels.flat]
    low = max(levels.pressure_range[0] for levels in ranges)
    high = min(
        levels.pressure_range[1] * (1 if levels.isobaric_levels else 1.03) for levels in ranges
    )
    return min(low, high), max(low, high)


def settled(level: HorizontalSection, pressure: float, snap: bool) -> float:
    """Round a pressure, within the fields' range."""
    low, high = pressure_limits(level)
    standard = STANDARD_LEVELS[(low <= STANDARD_LEVELS) & (high >= STANDARD_LEVELS)]
    if snap and len(standard):
        return float(standard[np.abs(np.log(standard / pressure)).argmin()])
    return float(
        np.clip(round(pressure) if pressure >= 100 else float(f"{pressure:.3g}"), low, high)
    )


def handles_of(model: SceneModel, view: View, layers: Sequence[Layer]) -> list[Handle]:
    if (layout := model.layout()) is None:
        return []
    found: list[Handle] = []
    for wall in (each for each in model.shown(VerticalSection) if each in layers):
        columns = wall.columns.waypoints
        for height in (
            _heights(layout) if 0 < len(waypoints.points_of(wall)) <= waypoints.MOST_ROWS else ()
        ):
            points = wall_foot(wall.columns, layout, height)[columns]
            pixels = _pixels(points, layout, view)
            pixels[False if height else hidden(points, view, model)] = np.nan
            found += [
                PathHandle(wall, pixel, (index,), (wall.waypoints[index],), height, columns[index])
                for index, pixel in enumerate(pixels)
                if not np.isnan(pixel[0])
            ]
    levels = (
        _level_handle(level, layout, view)
        for level in model.shown(HorizontalSection)
        if level in layers
    )
    return found + [handle for handle in levels if handle]


def handle_at(handles: list[Handle], model: SceneModel, view: View, pixel: Floats) -> Handle | None:
    """Return the nearest of `handles`, or else a leg whose top or foot passes the pixel."""
    nearest = min(handles, key=lambda each: math.dist(each.pixel, pixel), default=None)
    if nearest and math.dist(nearest.pixel, pixel) <= _REACH:
        return nearest
    if (layout := model.layout()) is None:
        return None
    for wall in model.shown(VerticalSection):
        for height in _heights(layout) if waypoints.points_of(wall) else ():
            points = wall_foot(wall.columns, layout, height)
            edge = _pixels(points, layout, view, margin=math.inf)
            place, miss = _nearest_on(edge, pixel)
            if miss <= _EDGE_REACH and (
                height or not hidden(points[[round(place)]], view, model)[0]
            ):
                leg = int(np.searchsorted(wall.columns.waypoints[:-1], place, "right")) - 1
                return PathHandle(
                    wall, pixel, (leg, leg + 1), wall.waypoints[leg : leg + 2], height, round(place)
                )
    return None


def outline(handle: Handle, layout: Layout, view: View) -> Floats:
    """Return the pixels of the line that shows what a handle moves."""
    if isinstance(handle, LevelHandle):
        heights = np.array([0, max(_heights(layout)[0], handle.layer.height_in(layout))])
        return view.project(raised(layout, handle.ground[None], heights))
    columns = handle.layer.columns
    first, last = columns.waypoints[[handle.indices[0], handle.indices[-1]]]
    top, foot = (
        wall_foot(columns, layout, height)[first : last + 1] for height in _heights(layout)
    )
    return view.project(np.concatenate([top, foot[::-1], top[:1]]))


def _nearest_on(line: Floats, pixel: Floats) -> tuple[float, float]:
    """Return the fractional index of the line's place that is nearest a pixel, and its distance."""
    steps, way = np.diff(line @ [1, 1j]), (pixel - line[:-1]) @ [1, 1j]
    share = np.clip((way * steps.conj()).real / (abs(steps) ** 2 + 1e-12), 0, 1)
    misses = np.fmin(abs(share * steps - way), np.inf)
    step = int(misses.argmin())
    return step + float(np.fmax(share[step], 0)), float(misses[step])


def _heights(layout: Layout) -> tuple[float, float]:
    return float(layout.height_of_pressure(layout.top)), 0.0


def _pixels(points: Floats, layout: Layout, view: View, margin: float = -4) -> Floats:
    """NaN where a point is out of sight."""
    pixels = view.project(points)
    seen = np.all((pixels >= -margin) & (pixels <= np.add(view.size, margin)), axis=1)
    if isinstance(layout, GlobeLayout):
        seen &= ~behind_earth(points * (1 + 1e-6), view)
    return np.where(seen[:, None], pixels, np.nan)


@remembered(8, Footprint.basis)
def _corners(footprint: Footprint, layout: Layout) -> Floats:
    if footprint.region.east - footprint.region.west >= 360:
        return np.empty((0, 3)) if isinstance(layout, GlobeLayout) else layout.bounds.corners
    lon, lat = footprint.points()
    side = math.isqrt(len(lon))
    return place_on(layout, lon[[0, side - 1, -side, -1]], lat[[0, side - 1, -side, -1]], 0.0)


def _level_handle(level: HorizontalSection, layout: Layout, view: View) -> LevelHandle | None:
    """At the corner that is nearest the eye; or with none in sight, toward the picture's left."""
    if level.level is None:
        return None
    height, grounds = level.height_in(layout), _corners(replace(level.footprint(), top=0), layout)
    grounds = grounds[np.argsort((grounds - view.eye) @ (view.axes[2] + 0.01 * view.axes[0]))]
    pixels = _pixels(raised(layout, grounds, height), layout, view)
    for ground, pixel in zip(grounds, pixels, strict=True):
        if not np.isnan(pixel[0]):
            return LevelHandle(level, pixel, ground, level.level)
    for across in np.arange(0.06, 0.6, 0.06):
        pixel = np.multiply(view.size, (across, 0.55))
        if place := at_height(layout, view, pixel[0], pixel[1], height):
            return LevelHandle(
                level,
                pixel,
                place_on(layout, np.array(place.lon), np.array(place.lat), 0.0),
                level.level,
            )
    return None
