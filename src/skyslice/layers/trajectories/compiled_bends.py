"""The loops of bending.py, which run over millions of segments."""

import math

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.compiled import lean_kernel

# t² (1 − t)² is within _QUARTIC_MISS of _QUARTIC_SHARE × t (1 − t).
_QUARTIC_SHARE, _QUARTIC_MISS = 0.207, 0.0108
_LEAST_MISS = 3e-4  # of a sag: for float32, and for terms that were not measured


@lean_kernel
def add_sags(bends: Floats, sags: Floats) -> None:
    """An eighth of the second derivative bounds a sag, and a cubic's is greatest at an end."""
    for end in range(len(bends)):
        first = last = 0.0
        for axis in range(3):
            leaving, arriving = np.float64(bends[end, axis]), np.float64(bends[end, 3 + axis])
            first += (4 * leaving + 2 * arriving) ** 2
            last += (2 * leaving + 4 * arriving) ** 2
        sag = math.sqrt(max(first, last)) / 8
        sags[end, 1] += _LEAST_MISS * sag
        sags[end, 0] = sag + sags[end, 1]


@lean_kernel
def _jerk(points: Floats, velocities: Floats, seconds: Floats, end: int, axis: int) -> float:
    """Return the third derivative of the cubic that ends at a point; NaN if there is none."""
    if not 0 < end < len(points):
        return math.nan
    duration, chord = seconds[end] - seconds[end - 1], points[end, axis] - points[end - 1, axis]
    speeds = velocities[end - 1, axis] + velocities[end, axis]
    return 6 * (speeds * duration - 2 * chord) / duration**3


@lean_kernel
def _jump(points: Floats, velocities: Floats, seconds: Floats, at: int, axis: int) -> float:
    """Return how the acceleration jumps between the cubics at a point, or 0 if it has not two."""
    if not 0 < at < len(points) - 1:
        return 0.0
    jump = 0.0
    for other in (at - 1, at + 1):
        duration, chord = seconds[other] - seconds[at], points[other, axis] - points[at, axis]
        own = 6 * chord / duration - 4 * velocities[at, axis] - 2 * velocities[other, axis]
        jump += own / abs(duration)
    return abs(jump) if math.isfinite(jump) else 0.0


@lean_kernel
def lay_cubics(
    points: Floats, velocities: Floats, seconds: Floats, bends: Floats, sags: Floats
) -> None:
    """The curve is the fourth derivative / 24 × t² (1 − t)² from Hermite's cubic.

    Each neighbour gives that derivative, and how they disagree says how well it is known.
    Velocities that are not the curve's own, as SGP4's are not quite, make the acceleration jump.
    """
    for end in range(1, len(points)):
        duration, size, doubt = seconds[end] - seconds[end - 1], 0.0, 0.0
        before = seconds[end] - seconds[max(end - 2, 0)]
        after = seconds[min(end + 1, len(points) - 1)] - seconds[end - 1]
        for axis in range(3):
            own = _jerk(points, velocities, seconds, end, axis)
            if not math.isfinite(own):
                continue
            chord, scale = points[end, axis] - points[end - 1, axis], duration**4 / 12
            leaving = velocities[end - 1, axis] * duration - chord
            arriving = velocities[end, axis] * duration - chord
            early = scale * (own - _jerk(points, velocities, seconds, end - 1, axis)) / before
            late = scale * (_jerk(points, velocities, seconds, end + 1, axis) - own) / after
            if math.isfinite(early + late):
                term, unsure = (early + late) / 2, (late - early) / 3
            elif math.isfinite(early) or math.isfinite(late):
                term = early if math.isfinite(early) else late
                unsure = 0.7 * term
            else:
                term, unsure = 0.0, (leaving - arriving) / 4
            bends[end, axis] = leaving + _QUARTIC_SHARE * term
            bends[end, 3 + axis] = arriving - _QUARTIC_SHARE * term
            jumps = (
                _jump(points, velocities, seconds, end - 1, axis),
                _jump(points, velocities, seconds, end, axis),
            )
            unsure = abs(unsure) / 16 + max(jumps) * duration**2 / 100
            size, doubt = size + term * term, doubt + unsure * unsure
        sags[end, 1] = _QUARTIC_MISS * math.sqrt(size) + math.sqrt(doubt)
