"""Evenly spaced streamlines, by Jobard and Lefer's seeding and the classical Runge–Kutta step.

Positions count the cells of a raster of velocities, on (row, column); NaN is missing.
The points of all lines are kept on one stack, and linked into square buckets for the search.
"""

import numpy as np

from skyslice.base.arrays import Complexes, Integers
from skyslice.base.compiled import kernel

STEP = 0.5  # cells

_CLOSEST = 0.55  # of the spacing: a line ends when it comes this near to another
_CLOSED = 0.12  # of the spacing: a line that comes back this near to its seed is a loop
_SHORTEST = 1.5  # spacings


@kernel
def _heading(velocity: Complexes, at: complex, calm: float) -> complex:
    """Return a unit vector; or 0 outside the raster, next to missing data, and in a calm."""
    if not (0 <= at.real < velocity.shape[1] - 1 and 0 <= at.imag < len(velocity) - 1):
        return 0j
    i, j = int(at.real), int(at.imag)
    s, t = at.real - i, at.imag - j
    below = velocity[j, i] + s * (velocity[j, i + 1] - velocity[j, i])
    above = velocity[j + 1, i] + s * (velocity[j + 1, i + 1] - velocity[j + 1, i])
    value = below + t * (above - below)
    speed = np.sqrt(value.real**2 + value.imag**2)
    return value / speed if speed > calm else 0j


@kernel
def _advance(velocity: Complexes, at: complex, step: float, calm: float) -> complex:
    """Return the way to the next point, or 0 where the line ends."""
    first = _heading(velocity, at, calm)
    second = _heading(velocity, at + step / 2 * first, calm)
    third = _heading(velocity, at + step / 2 * second, calm)
    fourth = _heading(velocity, at + step * third, calm)
    if second == 0 or third == 0 or (first.conjugate() * fourth).real < 0.3:  # at a sink it turns
        return 0j
    way = step / 6 * (first + 2 * second + 2 * third + fourth)
    return way if _heading(velocity, at + way, calm) != 0 else 0j


@kernel
def _is_free(at: complex, reach: float, stack: tuple, own_from: int, along: int, lag: int) -> bool:
    """Look for a point within `reach`, but for those of its own line within `lag` steps."""
    points, steps, earlier, buckets, side = stack
    i, j = int(at.real / side) + 1, int(at.imag / side) + 1
    for row in range(j - 1, j + 2):
        for column in range(i - 1, i + 2):
            index = buckets[row, column]
            while index >= 0:
                offset = points[index] - at
                own = index >= own_from
                excused = own and (
                    abs(steps[index] - along) < lag or 0 <= steps[index] < lag < along
                )
                if not excused and offset.real**2 + offset.imag**2 < reach**2:
                    return False
                index = earlier[index]
    return True


@kernel
def _push(stack: tuple, count: int, at: complex, along: int) -> int:
    points, steps, earlier, buckets, side = stack
    bucket = int(at.imag / side) + 1, int(at.real / side) + 1
    points[count], steps[count], earlier[count] = at, along, buckets[bucket]
    buckets[bucket] = count
    return count + 1


@kernel
def _pop_to(stack: tuple, count: int, kept: int) -> int:
    points, _, earlier, buckets, side = stack
    for index in range(count - 1, kept - 1, -1):
        at = points[index]
        buckets[int(at.imag / side) + 1, int(at.real / side) + 1] = earlier[index]
    return kept


@kernel
def _trace(
    velocity: Complexes, seed: complex, spacing: float, calm: float, stack: tuple, count: int
) -> int:
    """Push the line through `seed`, downwind and then upwind, unless it is too short."""
    inside = 0 <= seed.real < velocity.shape[1] and 0 <= seed.imag < len(velocity)
    if not inside or _heading(velocity, seed, calm) == 0 or count + 2 >= len(stack[0]):
        return count
    if not _is_free(seed, 0.98 * spacing, stack, count, 0, 0):
        return count
    first, lag, closest = count, int(spacing / STEP) + 2, _CLOSEST * spacing
    count = _push(stack, count, seed, 0)
    for sense in (1, -1):
        at, along, returning = seed, 0, -1
        while count + 2 < len(stack[0]):
            way = _advance(velocity, at, sense * STEP, calm)
            at, along = at + way, along + sense
            if way == 0 or not _is_free(at, closest, stack, first, along, lag):
                break
            if along > lag and abs(at - seed) < max(_CLOSED * spacing, 0.6 * STEP):
                return _push(stack, count, seed, along)
            if along > lag and returning < 0 and abs(at - seed) < closest:
                returning = count
            elif returning >= 0 and abs(at - seed) > closest:  # a spiral, not a loop
                break
            count = _push(stack, count, at, along)
        if returning >= 0:
            count = _pop_to(stack, count, returning)
    return count if (count - first) * STEP > _SHORTEST * spacing else _pop_to(stack, count, first)


@kernel
def _fill(velocity: Complexes, spacing: float, calm: float) -> tuple[Complexes, Integers]:
    rows, columns = velocity.shape
    room = int(3 * rows * columns / (STEP * _CLOSEST * spacing)) + 1000
    points, steps = np.empty(room, np.complex128), np.empty(room, np.int64)
    buckets = np.full((int(rows / spacing) + 3, int(columns / spacing) + 3), -1)
    stack = points, steps, np.empty(room, np.int64), buckets, spacing
    count = _trace(velocity, complex(columns / 2, rows / 2), spacing, calm, stack, 0)
    done = 0
    for y in np.arange(0.25, rows, spacing / 2):  # these reach what missing data cuts off
        for x in np.arange(0.25, columns, spacing / 2):
            while done < count:
                aside = 1j * spacing * _heading(velocity, points[done], calm)
                for seed in (points[done] + aside, points[done] - aside):
                    count = _trace(velocity, seed, spacing, calm, stack, count)
                done += 2
            count = _trace(velocity, complex(x, y), spacing, calm, stack, count)
    return points[:count], steps[:count]


def streamlines(velocity: Complexes, spacing: float, calm: float) -> tuple[Complexes, Integers]:
    """Return the lines' points, each line downwind, and the offsets at which lines start and end.

    Points and `velocity` are complex: x + iy. A line ends where the speed falls to `calm`.
    """
    points, steps = _fill(
        np.ascontiguousarray(velocity, np.complex128), float(spacing), float(calm)
    )
    seeds = steps == 0
    order = np.lexsort((steps, np.cumsum(seeds)))
    return points[order], np.append(np.flatnonzero(seeds), len(points))
