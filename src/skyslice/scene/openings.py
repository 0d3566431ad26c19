"""How far places lie on the side of a path that is kept, when the other is cut away.

The path is taken as a few great circles, of which the first and the last run on past its ends.
Importing this module imports numba, which is slow.
"""

import math

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.base.compiled import lean_kernel
from skyslice.fields.isosurfaces.extraction import in_runs
from skyslice.scene.shells import Opening

_MOST_LEGS = 48
_STRAIGHT = 2e-4  # of a path's length: how far it may stray from a leg


def room_beside(opening: Opening, directions: Floats) -> Floats:
    """Return about the metres from the path to some unit vectors: negative where it is cut."""
    path = opening.path
    points = geodesy.direction(path.lon, path.lat)
    bends = _bends_of(points, _STRAIGHT * path.distance[-1] / geodesy.EARTH_RADIUS)
    starts, ends = bends[:-1], bends[1:]
    lefts = geodesy.cross(starts, ends)
    lefts /= geodesy.lengths(lefts)[:, None]
    legs = np.stack([starts, lefts, geodesy.cross(lefts, starts), geodesy.cross(ends, lefts)], 1)
    room = np.empty(len(directions))
    in_runs(_to_the_left, len(room), legs, np.ascontiguousarray(directions, np.float64), room)
    return room * geodesy.EARTH_RADIUS * (1 if opening.side == "right" else -1)


def _bends_of(points: Floats, tolerance: float) -> Floats:
    """Return the points between which a path is straight: always the one that strays most."""
    kept = [0, len(points) // 2, len(points) - 1] if len(points) > 2 else [0, 1]
    while len(kept) <= _MOST_LEGS:
        leg = np.clip(np.searchsorted(kept, np.arange(len(points))), 1, len(kept) - 1)
        normals = geodesy.cross(points[kept[:-1]], points[kept[1:]])
        normals /= np.maximum(geodesy.lengths(normals), 1e-30)[:, None]
        strays = np.abs(np.vecdot(points, normals[leg - 1]))
        if strays.max() <= tolerance:
            break
        kept = sorted([*kept, int(strays.argmax())])
    bends = points[kept]
    return bends[np.append(True, geodesy.lengths(np.diff(bends, axis=0)) > 1e-12)]


@lean_kernel
def _dot(a: Floats, b: Floats) -> float:
    return float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


@lean_kernel
def _to_the_left(legs: Floats, places: Floats, room: Floats, start: int, stop: int) -> None:
    """A leg has its start, and the ways to its left, ahead at its start, and back at its end."""
    for index in range(start, stop):
        place, nearest = places[index], np.inf
        for n in range(len(legs)):
            left = _dot(place, legs[n, 1])
            is_before, is_past = _dot(place, legs[n, 2]) < 0, _dot(place, legs[n, 3]) < 0
            if n and is_before:  # so the bend is nearest, unless the leg before is
                distance = math.sqrt(max(2 - 2 * _dot(place, legs[n, 0]), 0))
                left += _dot(place, legs[n - 1, 1])
            elif is_past and n < len(legs) - 1 and not is_before:
                continue
            else:
                distance = math.sqrt(2 - 2 * math.sqrt(max(1 - left * left, 0)))
            if distance < abs(nearest):
                nearest = math.copysign(distance, left)
        room[index] = nearest
