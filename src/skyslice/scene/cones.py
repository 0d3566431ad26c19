"""The conic map that a box of longitudes and latitudes fills, at the cost of its corners.

On a cone a box is a fan. The rectangle within that is the smaller, the faster the meridians
converge: a polar stereographic map of Europe would keep half of it. So they converge only as far
as leaves most of the box. Frames are worked out for the northern hemisphere, and then mirrored.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.base.projection import Projection
from skyslice.fields.grid import Region
from skyslice.scene.bounds import Footprint
from skyslice.scene.layouts import Rectangle

_LEAST_KEPT = 0.7  # of the box's area on Earth
_TOLERATED_STRETCH = 2  # of Mercator's scale from edge to edge, which keeps all of a box
_SHORTEST_PARALLEL = 0.3  # as a share of the longest. The ones beyond it would narrow the frame
_FARTHEST_BOTTOM = 55  # degrees of latitude: a box beyond that is all near the pole
_LEAST_TANGENT = 15  # degrees of latitude, under which a cone is hardly other than Mercator's
_WIDEST_HALF_FAN = math.radians(45)
_INSET = 0.02  # degrees by which the frame stays within the box, so that rounding leaves no gap


class Crop(NamedTuple):
    """A rectangle of a projection."""

    projection: Projection
    bounds: Rectangle

    def holds(self, footprint: Footprint) -> bool:
        return bool(self.bounds.holds(*self.projection.forward(*footprint.points())).all())


class _Frame(NamedTuple):
    """A rectangle within a fan, by its distances from the apex and from the middle meridian."""

    top: float
    bottom: float
    half_width: float


@lru_cache(maxsize=16)
def crop_of(box: Region) -> Crop | None:
    """Return the conic map for a box, or None if that would gain little or lose much."""
    west, east, south, north = box
    nearest, farthest = sorted([abs(south), abs(north)])
    if south * north < 0 or nearest > _FARTHEST_BOTTOM or east - west < 1:
        return None
    longest = math.cos(math.radians(nearest))
    if longest < _TOLERATED_STRETCH * math.cos(math.radians(farthest)):
        return None
    highest = min(farthest, math.degrees(math.acos(_SHORTEST_PARALLEL * longest)))
    half, bottom, top = (east - west) / 2 - _INSET, nearest + _INSET, highest - _INSET
    for tangent in range(round((bottom + top) / 2), _LEAST_TANGENT - 1, -1):
        constant = math.sin(math.radians(tangent))
        frame = _frame_within(constant, half, bottom, top)
        if frame and _share_kept(constant, frame, half, nearest, farthest) >= _LEAST_KEPT:
            return _placed(box, tangent, frame, (bottom + top) / 2)
    return None


def _radius(constant: float, lat: ArrayLike) -> Floats:
    """Return a parallel's distance from the apex, on Lambert's conformal cone."""
    return np.asarray(np.tan(np.radians(45 - np.divide(lat, 2))) ** constant)


def _frame_within(constant: float, half: float, bottom: float, top: float) -> _Frame | None:
    """Return the rectangle that touches a box's top, with its corners on the other three sides."""
    if (angle := constant * math.radians(half)) > _WIDEST_HALF_FAN:
        return None
    inner, outer = _radius(constant, [top, bottom]).tolist()
    half_width = inner * math.tan(angle)
    if math.hypot(inner, half_width) >= outer:
        return None
    return _Frame(inner, math.sqrt(outer**2 - half_width**2), half_width)


def _share_kept(constant: float, frame: _Frame, half: float, bottom: float, top: float) -> float:
    shares = (np.arange(60) + 0.5) / 60
    lat, angle = bottom + shares * (top - bottom), constant * np.radians(shares * half)
    radius = _radius(constant, lat)[:, None]
    across, down = radius * np.sin(angle), radius * np.cos(angle)
    is_kept = (across <= frame.half_width) & (down >= frame.top) & (down <= frame.bottom)
    return float(np.average(is_kept.mean(axis=1), weights=np.cos(np.radians(lat))))


def _placed(box: Region, tangent: int, frame: _Frame, true_at: float) -> Crop:
    """Return a frame in metres, on the box's own side of the equator."""
    constant, sign = math.sin(math.radians(tangent)), 1 if box.north > 0 else -1
    touching, middle = _radius(constant, [tangent, true_at]).tolist()
    metres = geodesy.EARTH_RADIUS * math.cos(math.radians(true_at)) / (constant * middle)
    factor = metres * touching * math.tan(math.radians(tangent)) / geodesy.EARTH_RADIUS
    lon = float(geodesy.wrap_longitude((box.west + box.east) / 2))
    projection = Projection(
        f"+proj=lcc +lat_1={sign * tangent} +lat_0={sign * tangent} +lon_0={lon:.3f} "
        f"+k_0={factor:.6f} +R={geodesy.EARTH_RADIUS:.0f}"
    )
    ends = sorted(sign * metres * (touching - each) for each in (frame.top, frame.bottom))
    return Crop(projection, Rectangle(-metres * frame.half_width, metres * frame.half_width, *ends))
