"""Fills in sparse tracks: along great circles, or by their velocities.

A *place* on tracks is the index of a point, plus the fraction of the way to the next.
"""

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Booleans, Floats, Integers

_ORBIT_STEP = np.radians(0.25)  # of turning between the points of an orbit
_MOST_STEPS = 4096  # between two points
_NUDGE = 1e-4  # of a step, over which a curve's velocity is measured


def places_for(steps: Floats, joined: Booleans) -> Floats:
    """Divide the way from each point to the next into `steps`, where the two are `joined`."""
    counts = np.ones(len(steps) + 1, dtype=np.int64)
    counts[:-1] = np.where(joined, np.clip(np.ceil(np.nan_to_num(steps)), 1, _MOST_STEPS), 1)
    point = np.repeat(np.arange(len(counts)), counts)
    return point + (np.arange(len(point)) - (np.cumsum(counts) - counts)[point]) / counts[point]


def neighbours(places: Floats) -> tuple[Integers, Integers, Floats]:
    """Return the points before and after places, the same one for a place on a point."""
    before = np.floor(places)
    return before.astype(np.int64), np.ceil(places).astype(np.int64), places - before


def linear(values: Floats, places: Floats) -> Floats:
    """Interpolate along the first axis; a NaN place gives NaN."""
    before, after, fraction = neighbours(np.nan_to_num(places))
    fraction = np.where(np.isnan(places), np.nan, fraction).reshape(-1, *[1] * (values.ndim - 1))
    start = values[before]
    return start + fraction * (values[after] - start)


def great_circle_steps(lon: Floats, lat: Floats, longest: Floats) -> Floats:
    """Return how many steps keep each within `longest` degrees, of arc and of longitude."""
    vectors = geodesy.direction(lon, lat)
    arc = np.degrees(geodesy.angle_between(vectors[:-1], vectors[1:]))
    return np.maximum(arc / longest, np.abs(geodesy.wrap_longitude(np.diff(lon))) / 3)


def great_circle(lon: Floats, lat: Floats, places: Floats) -> tuple[Floats, Floats]:
    before, after, fraction = neighbours(places)
    filled_lon, filled_lat = lon[before], lat[before]
    new = np.flatnonzero(fraction)
    ends = (geodesy.direction(lon[end[new]], lat[end[new]]) for end in (before, after))
    start, end = ends
    filled_lon[new], filled_lat[new] = geodesy.lonlat_of(
        geodesy.along_great_circle(start, end, fraction[new])
    )
    return filled_lon, filled_lat


def distance_along(lon: Floats, lat: Floats) -> Floats:
    """Return the metres up to each point, straight across gaps; NaN in those."""
    known, distance = ~np.isnan(lon + lat), np.full(len(lon), np.nan)
    points = geodesy.direction(lon[known], lat[known])
    angles = geodesy.angle_between(points[:-1], points[1:])
    distance[known] = geodesy.EARTH_RADIUS * np.append(0, np.cumsum(angles))[: len(points)]
    return distance


def orbit_steps(xyz: Floats, velocity: Floats, seconds: Floats) -> Floats:
    """Return how many steps keep each from turning by more than a quarter of a degree."""
    chord = np.diff(xyz, axis=0) * np.sign(np.diff(seconds))[:, None]
    turns = (
        np.arctan2(np.linalg.norm(np.cross(chord, end), axis=1), np.sum(chord * end, axis=1))
        for end in (velocity[:-1], velocity[1:])
    )
    return sum(turns) / _ORBIT_STEP


def hermite(xyz: Floats, velocity: Floats, seconds: Floats, places: Floats) -> Floats:
    """Follow the cubic that meets each point with its velocity; where that is missing, the chord.

    Where the motion is mostly a turn about the origin, the cubic is taken in axes that turn
    with it. A circular orbit is then exact, where a plain cubic through three points a
    revolution would dip by 300 km. Points more than a revolution apart get the chord too, since
    their velocities say nothing of the way between.
    """
    start, end = xyz[:-1], xyz[1:]
    leaving, arriving = (v * np.diff(seconds)[:, None] for v in (velocity[:-1], velocity[1:]))
    far_apart = revolutions_apart(xyz, velocity, seconds)
    leaving[far_apart] = arriving[far_apart] = np.nan
    turn = _turn_between(start, end, leaving)
    for position, motion in ((start, leaving), (end, arriving)):
        left_over = np.linalg.norm(motion - np.cross(turn, position), axis=1)
        turn[~(left_over < 0.3 * np.linalg.norm(motion, axis=1))] = 0
    chord = _turned(end, -turn) - start
    leaving = np.nan_to_num(leaving - np.cross(turn, start) - chord)
    arriving = np.nan_to_num(_turned(arriving - np.cross(turn, end), -turn) - chord)

    before, _, fraction = neighbours(places)
    points, new = xyz[before], np.flatnonzero(fraction)
    step, t = before[new], fraction[new, None]
    bulge = t * (1 - t) * ((1 - t) * leaving[step] - t * arriving[step])
    points[new] = _turned(start[step] + t * chord[step] + bulge, t * turn[step])
    return points


def revolutions_apart(xyz: Floats, velocity: Floats, seconds: Floats) -> Booleans:
    """Tell which points, but for the last, are more than a revolution before the next."""
    radius, speed = np.linalg.norm(xyz, axis=1), np.linalg.norm(velocity, axis=1)
    way = np.minimum(speed[:-1], speed[1:]) * np.abs(np.diff(seconds))
    return way > 2 * np.pi * np.maximum(radius[:-1], radius[1:])


def state_between(
    xyz: Floats, velocity: Floats, duration: float, fraction: float
) -> tuple[Floats, Floats]:
    """Return the position and the velocity on the curve that `hermite` lays through two states."""
    places = np.clip(fraction + np.array([-_NUDGE, 0, _NUDGE]), 0, 1)
    before, position, after = hermite(xyz, velocity, np.array([0, duration]), places)
    return position, (after - before) / (duration * (places[2] - places[0]))


def _turn_between(start: Floats, end: Floats, motion: Floats) -> Floats:
    """Return the rotation vector from `start` to `end`, the way round that `motion` sets out."""
    normal = np.cross(start, end)
    sine = np.linalg.norm(normal, axis=1)
    angle = np.arctan2(sine, np.sum(start * end, axis=1))
    angle -= 2 * np.pi * (np.sum(normal * np.cross(start, motion), axis=1) < 0)
    return normal * (angle / np.maximum(sine, 1e-200))[:, None]


def _turned(vectors: Floats, turn: Floats) -> Floats:
    angle, across = np.linalg.norm(turn, axis=1, keepdims=True), np.cross(turn, vectors)
    inward = np.cross(turn, across) * np.sinc(angle / (2 * np.pi)) ** 2 / 2
    return vectors + across * np.sinc(angle / np.pi) + inward
