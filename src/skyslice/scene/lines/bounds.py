"""Boxes, lengths and error bounds of a chain's blocks, kept up where points are written.

At stride 2^k a block is drawn from every 2^k-th point and its last. Each such segment has a bound
on how far the points that it skips lie from it: the larger of its two halves' bounds, plus its
middle point's distance from it, since both halves lie within that distance. The bound is
infinite across a gap, so a gap is never bridged. Where the points stand for a curve, boxes and
bounds hold that too; see curved.py.
"""

import math
from typing import Any

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import inlined_kernel, kernel, lean_kernel

LEVELS = 12
BLOCK = 2**LEVELS
CHUNK_LEVELS = 16  # a whole chunk can take strides that span blocks

# The columns of a row of bounds. ERROR + k - 1 is the worst bound at stride 2^k.
LOW, HIGH, EARLIEST, LATEST, LONGEST, LENGTH, SAG, MISS, ERROR = 0, 3, 6, 7, 8, 9, 10, 11, 12

_EMPTY = np.array([np.inf] * 3 + [-np.inf] * 3 + [np.inf, -np.inf] + [0.0] * (4 + CHUNK_LEVELS))
_ROUND_UP = 1 + 2.0**-22  # stored as float32, a bound must not shrink


def empty_rows(count: int) -> Floats:
    return np.tile(_EMPTY, (count, 1))


@inlined_kernel
def _point(points: Floats, index: int) -> tuple[float, float, float]:
    at = np.uint64(index)  # spares numba's test for a negative index
    return points[at, 0], points[at, 1], points[at, 2]


@inlined_kernel
def is_gap(points: Floats, index: int) -> bool:
    x, y, z = _point(points, index)
    return math.isnan(x + y + z)


@inlined_kernel
def _from(points: Floats, index: int, point: Any) -> tuple[float, float, float]:
    x, y, z = _point(points, index)
    return point[0] - x, point[1] - y, point[2] - z


@lean_kernel
def step_length(points: Floats, index: int) -> float:
    """Return the length from the point before `index`, or 0 beside a gap."""
    x, y, z = _from(points, index - 1, _point(points, index))
    square = x * x + y * y + z * z
    return math.sqrt(square) if square > 0 else 0.0


@inlined_kernel
def distance_to_segment(points: Floats, point: Any, start: int, end: int) -> float:
    x, y, z = _from(points, start, point)
    dx, dy, dz = _from(points, start, _point(points, end))
    square = dx * dx + dy * dy + dz * dz
    fraction = min(max((x * dx + y * dy + z * dz) / square, 0.0), 1.0) if square > 0 else 0.0
    miss = (x - fraction * dx) ** 2 + (y - fraction * dy) ** 2 + (z - fraction * dz) ** 2
    return math.inf if math.isnan(miss) else math.sqrt(miss)


@lean_kernel
def _update_errors(
    points: Floats, sags: Floats, errors: Floats, room: int, first: int, last: int, row: Floats
) -> None:
    """Redo the segments that hold points `first` to `last` of a block with `room` steps."""
    steps, halves = len(points) - 1, errors
    for level in range(1, LEVELS + 1):
        stride = 1 << level
        own = errors[: max((steps + stride - 1) >> level, 0)]
        begin, stop = max(first - 1, 0) >> level, (last >> level) + 1
        start = begin * stride
        _update_level(points[start:], sags[start:], halves[2 * begin :], own[begin:stop], level)
        worst = np.float32(0)
        for segment in range(len(own)):
            worst = max(worst, own[segment])
        row[ERROR + level - 1] = worst
        halves, errors = errors, errors[(room + stride - 1) >> level :]


@lean_kernel
def _update_level(points: Floats, sags: Floats, halves: Floats, own: Floats, level: int) -> None:
    for segment in range(len(own)):
        start = segment << level
        middle, end = start + (1 << level - 1), min(start + (1 << level), len(points) - 1)
        bound = np.float64(halves[2 * segment]) if level > 1 else 0.0
        if level == 1 and len(sags):
            bound = max(sags[middle, 0], sags[end, 0])
        if middle < end:
            if level > 1:
                bound = max(bound, halves[2 * segment + 1])
            bound += distance_to_segment(points, _point(points, middle), start, end)
            bound *= _ROUND_UP
        own[segment] = bound


@lean_kernel
def _update_wide_errors(points: Floats, row: Floats) -> None:
    """Go on from a chunk's worst bound within blocks."""
    for level in range(LEVELS + 1, CHUNK_LEVELS + 1):
        stride, worst = 1 << level, 0.0
        for middle in range(stride // 2, len(points) - 1, stride):
            start, end = middle - stride // 2, min(middle + stride // 2, len(points) - 1)
            worst = max(worst, distance_to_segment(points, points[middle], start, end))
        row[ERROR + level - 1] = (row[ERROR + level - 2] + worst) * _ROUND_UP


@lean_kernel
def _clear(row: Floats) -> None:
    for column in range(len(row)):
        row[column] = _EMPTY[column]


@lean_kernel
def _update_box(points: Floats, times: Floats, row: Floats) -> None:
    _clear(row)
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    total = longest = 0.0
    for index in range(len(points)):
        if is_gap(points, index):
            continue
        x, y, z = _point(points, index)
        low = min(low[0], x), min(low[1], y), min(low[2], z)
        high = max(high[0], x), max(high[1], y), max(high[2], z)
        length = step_length(points, index) if index else 0.0
        total, longest = total + length, max(longest, length)
    for axis in range(3):
        row[LOW + axis], row[HIGH + axis] = low[axis], high[axis]
    row[LENGTH], row[LONGEST] = total, longest
    for index in range(min(len(points), len(times))):
        if not (is_gap(points, index) or math.isnan(times[index])):
            row[EARLIEST] = min(row[EARLIEST], times[index])
            row[LATEST] = max(row[LATEST], times[index])


@lean_kernel
def _widen_box(sags: Floats, row: Floats) -> None:
    sag = miss = 0.0
    for index in range(len(sags)):
        sag, miss = max(sag, sags[index, 0]), max(miss, sags[index, 1])
    row[SAG], row[MISS] = sag, miss
    for axis in range(3):
        row[LOW + axis] -= sag
        row[HIGH + axis] += sag


@lean_kernel
def update_chunk(
    points: Floats,
    times: Floats,
    sags: Floats,
    blocks: Integers,
    errors: Floats,
    block_bounds: Floats,
    chunk: Integers,
    row: Floats,
    first: int,
    last: int,
    is_strip: bool,
) -> None:
    """Redo the blocks that hold points `first` to `last`, and gather all into the chunk's `row`."""
    _clear(row)
    for block in range(chunk[2], chunk[3]):
        start, stop, own = blocks[block, 0], blocks[block, 1], block_bounds[block]
        if start <= last and stop >= first:
            held = points[start : stop + 1]
            _update_box(held, times[start : stop + 1], own)
            own_sags, own_errors = sags[start : start + len(held)], errors[blocks[block, 2] :]
            _widen_box(own_sags, own)
            if is_strip:
                written = first - start, last - start
                _update_errors(held, own_sags, own_errors, stop - start, *written, own)
        for column in range(len(row)):
            if column == LENGTH:
                row[column] += own[column]
            elif column < HIGH or column == EARLIEST:
                row[column] = min(row[column], own[column])
            else:
                row[column] = max(row[column], own[column])
    if is_strip:
        _update_wide_errors(points[chunk[0] : chunk[1] + 1], row)


@lean_kernel
def distance_in_chunk(
    points: Floats, blocks: Integers, block_bounds: Floats, chunk: Integers, index: int
) -> float:
    distance, block = 0.0, chunk[2]
    while blocks[block, 1] < index:
        distance += block_bounds[block, LENGTH]
        block += 1
    for point in range(blocks[block, 0] + 1, index + 1):
        distance += step_length(points, point)
    return distance


@kernel
def split_points(points: Floats, distance: float) -> Floats:
    """Return (x, y, z, distance) as float32 pairs: the nearest float, then what it leaves."""
    pairs = np.empty((len(points), 2, 4), dtype=np.float32)
    for index in range(len(points)):
        if index:
            distance += step_length(points, index)
        values = (*_point(points, index), distance)
        for part in range(4):
            high = np.float32(values[part])
            pairs[index, 0, part], pairs[index, 1, part] = high, values[part] - high
        if is_gap(points, index):
            pairs[index, 0, 0] = np.nan
    return pairs
