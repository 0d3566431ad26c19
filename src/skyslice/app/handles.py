"""The points by which sections are dragged. All is in the logical pixels of the scene's picture."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from skyslice.app import waypoints
from skyslice.arrays import Floats
from skyslice.errors import ArgumentError
from skyslice.scene.camera import View
from skyslice.scene.layouts import GlobeLayout, Layout, place_on, raised
from skyslice.scene.model import SceneModel
from skyslice.scene.occlusion import behind_earth, hidden
from skyslice.scene.probing import at_height
from skyslice.scene.sections import HorizontalSection, VerticalSection
from skyslice.scene.sheets import wall_foot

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
        pressures = np.geomspace(min(low, self.start), max(high, self.start), 1500)
        axis = view.project(raised(layout, self.ground[None], layout.height_of_pressure(pressures)))
        if abs(view.axes[2] @ (raised(layout, self.ground, 1.0) - self.ground)) > 0.94:
            pressure = self.start * math.exp(np.clip(shift[1] / _PIXELS_AN_E_FOLD, -20, 20))
        else:
            misses = np.linalg.norm(axis - self.pixel - shift, axis=1)
            pressure = pressures[np.nan_to_num(misses, nan=np.inf).argmin()]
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


def handles_of(model: SceneModel, view: View) -> list[Handle]:
    if (layout := model.layout()) is None:
        return []
    found: list[Handle] = []
    for wall in model.shown(VerticalSection):
        columns = wall.columns.waypoints
        for height in (
            _heights(layout) if 0 < len(waypoints.points_of(wall)) <= waypoints.MOST_ROWS else ()
        ):
            points = wall_foot(wall.columns, layout, height)[columns]
            pixels = _pixels(points, layout, view)
            pixels[hidden(points, view, model) & (height == 0)] = np.nan
            found += [
                PathHandle(wall, pixel, (index,), (wall.waypoints[index],), height, columns[index])
                for index, pixel in enumerate(pixels)
                if not np.isnan(pixel[0])
            ]
    levels = (_level_handle(level, layout, view) for level in model.shown(HorizontalSection))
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
            steps = np.diff(edge, axis=0)
            share = np.clip(
                np.sum((pixel - edge[:-1]) * steps, 1) / (np.sum(steps**2, 1) + 1e-12), 0, 1
            )
            misses = np.nan_to_num(
                np.linalg.norm(edge[:-1] + share[:, None] * steps - pixel, axis=1), nan=np.inf
            )
            step = int(misses.argmin())
            if misses[step] <= _EDGE_REACH and (
                height or not hidden(points[[step]], view, model)[0]
            ):
                leg = int(np.searchsorted(wall.columns.waypoints, step, "right")) - 1
                column = step + round(share[step])
                return PathHandle(
                    wall, pixel, (leg, leg + 1), wall.waypoints[leg : leg + 2], height, column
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


def _heights(layout: Layout) -> tuple[float, float]:
    return float(layout.height_of_pressure(layout.top)), 0.0


def _pixels(points: Floats, layout: Layout, view: View, margin: float = -4) -> Floats:
    """NaN where a point is out of sight."""
    pixels = view.project(points)
    seen = np.all((pixels >= -margin) & (pixels <= np.add(view.size, margin)), axis=1)
    if isinstance(layout, GlobeLayout):
        seen &= ~behind_earth(points * (1 + 1e-6), view)
    return np.where(seen[:, None], pixels, np.nan)


def _level_handle(level: HorizontalSection, layout: Layout, view: View) -> LevelHandle | None:
    """At the corner that is nearest the eye; or with none in sight, toward the picture's left."""
    if level.level is None:
        return None
    height, (lon, lat) = level.height_in(layout), level.footprint().points()
    side, region = math.isqrt(len(lon)), level.footprint().region
    corners = [0, side - 1, -side, -1] if region.east - region.west < 360 else []
    grounds = place_on(layout, lon[corners], lat[corners], 0.0)
    if not corners and not isinstance(layout, GlobeLayout):
        grounds = layout.bounds.corners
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
