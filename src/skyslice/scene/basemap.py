"""Coasts, borders and the graticule: on the ground, and again on each horizontal section."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from skyslice.arrays import Floats
from skyslice.fields.grid import Region
from skyslice.geodesy import METRES_PER_DEGREE, format_latitude, format_longitude
from skyslice.io import natural_earth
from skyslice.scene.colors import Color, Theme, multiples
from skyslice.scene.labels import Labels
from skyslice.scene.polylines import Polyline, clip, join
from skyslice.scene.worlds import WHOLE_EARTH, GlobeLayout, Layout, MapLayout, shift_into

_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 45)  # degrees
_CURVE_STEP = 0.5  # degrees between the points of a line on the globe
_ON_FILL = (0.24, 0.25, 0.33)  # paler than contours, and seen on light and dark colours alike


def ground_region(layout: Layout) -> Region:
    return layout.extent if isinstance(layout, MapLayout) else WHOLE_EARTH


@lru_cache(maxsize=4)
def ground_lines(layout: Layout, theme: Theme) -> list[Polyline]:
    region = ground_region(layout)
    lines = [
        Polyline(_graticule(layout, region), theme.graticule, 0.8),
        _geography("borders", layout, region, (*theme.coast[:3], 0.45), 0.7),
        _geography("coasts", layout, region, theme.coast, 0.8),
    ]
    if isinstance(layout, MapLayout):
        lines.append(Polyline(_outline(layout, region), theme.faint_ink, 1.2))
    return lines


@lru_cache(maxsize=8)
def level_lines(layout: Layout, region: Region, theme: Theme, coasts_too: bool) -> list[Polyline]:
    """Return lines on the ground under a horizontal section, to be lifted to it when drawn."""
    shift = shift_into(layout, region.west, region.east)
    whole = region.east - region.west >= 360
    west, east = layout.extent[:2] if whole else (region.west + shift, region.east + shift)
    region = region._replace(west=west, east=east)
    outline = Polyline(_outline(layout, region), theme.ink, 1.2)
    if not coasts_too:
        return [outline]
    return [
        Polyline(_graticule(layout, region), (0.1, 0.12, 0.16, 0.16), 0.8),
        _geography("borders", layout, region, (*_ON_FILL, 0.35), 0.7),
        _geography("coasts", layout, region, (*_ON_FILL, 0.85), 0.85),
        outline,
    ]


def graticule_labels(layout: Layout, height: float = 0) -> list[Labels]:
    """Return the labels of the south, north, west and east sides.

    Those that a level at `height` would cover are raised to it.
    """
    heights = [height * isinstance(layout, GlobeLayout)] * 2 + [height] * 2
    return [
        Labels(texts, anchors + up * ups, inside + up * ups)
        for (texts, anchors, inside, ups), up in zip(_sides(layout), heights, strict=True)
    ]


@lru_cache(maxsize=4)
def _sides(layout: Layout) -> list[tuple[tuple[str, ...], Floats, Floats, Floats]]:
    """Return each side's texts, their places, places just inside those, and the ways up."""
    west, east, south, north = region = layout.extent
    meridians, parallels = _graticule_values(layout, region)
    if isinstance(layout, GlobeLayout) and east - west >= 360:
        meridians = parallels = np.empty(0)

    def side(texts: tuple[str, ...], lon: Any, lat: Any, inward: tuple[float, float]) -> Any:
        anchors, inside = (
            layout.position(lon, lat),
            layout.position(lon + inward[0], lat + inward[1]),
        )
        return texts, anchors, inside, layout.position(lon, lat, 1.0) - anchors

    lons, lats = tuple(map(format_longitude, meridians)), tuple(map(format_latitude, parallels))
    nudge = 1e-3 * (north - south)
    return [
        side(lons, meridians, south, (0, nudge)),
        side(lons, meridians, north, (0, -nudge)),
        side(lats, west, parallels, (nudge, 0)),
        side(lats, east, parallels, (-nudge, 0)),
    ]


def _geography(
    kind: natural_earth.Kind, layout: Layout, region: Region, color: Color, width: float
) -> Polyline:
    fine, coarse = (
        layout.position(*clip(natural_earth.lines(kind, c), region).T) for c in (False, True)
    )
    pixel = 2 * natural_earth.coarse_tolerance() * METRES_PER_DEGREE
    return Polyline(fine, color, width, Polyline(coarse, color, width), pixel)


def _graticule_values(layout: Layout, region: Region) -> tuple[Floats, Floats]:
    west, east, south, north = layout.extent
    finest = 5 if isinstance(layout, GlobeLayout) else 0
    across, along = (
        next(step for step in _STEPS if step >= finest and span / step <= most)
        for span, most in ((east - west, 12.1 if east - west > 270 else 9.1), (north - south, 7))
    )
    return multiples(across, region.west, region.east), multiples(along, region.south, region.north)


def _graticule(layout: Layout, region: Region) -> Floats:
    meridians, parallels = _graticule_values(layout, region)
    if isinstance(layout, GlobeLayout):
        meridians = meridians[meridians < region.west + 360]
    lines = [_line(layout, (lon, region.south), (lon, region.north)) for lon in meridians]
    lines += [_line(layout, (region.west, lat), (region.east, lat)) for lat in parallels]
    return join(lines)


def _outline(layout: Layout, region: Region) -> Floats:
    west, east, south, north = region
    corners = [(west, south), (east, south), (east, north), (west, north)]
    sides = [_line(layout, corners[side], corners[(side + 1) % 4]) for side in range(4)]
    if isinstance(layout, GlobeLayout) and east - west >= 360:
        return join(
            side for side, lat in zip(sides[::2], (south, north), strict=True) if abs(lat) < 90
        )
    return np.concatenate(sides)


def _line(layout: Layout, start: tuple[float, float], end: tuple[float, float]) -> Floats:
    steps = math.ceil(math.dist(start, end) / _CURVE_STEP) if isinstance(layout, GlobeLayout) else 1
    return layout.position(*np.linspace(start, end, max(steps, 1) + 1).T)
