"""Boxes, lengths and error bounds of a chain's blocks, kept up where points are written.

At stride 2^k a block is drawn from every 2^k-th point and its last. Each such segment has a bound
on how far the points that it skips lie from it: the larger of its two halves' bounds, plus its
middle point's distance from it, since both halves lie within that distance. The bound is
infinite across a gap, so a gap is never bridged.
"""

import math
from typing import Any

import numpy as np

from skyslice.arrays import Floats, Integers
from skyslice.compiled import kernel, lean_kernel

LEVELS = 12
BLOCK = 2**LEVELS
CHUNK_LEVELS = 16  # a whole chunk can take strides that span blocks

# The columns of a row of bounds. ERROR + k - 1 is the worst bound at stride 2^k.
LOW, HIGH, EARLIEST, LATEST, LONGEST, LENGTH, ERROR = 0, 3, 6, 7, 8, 9, 10

_EMPTY = np.array([np.inf] * 3 + [-np.inf] * 3 + [np.inf, -np.inf] + [0.0] * (2 + CHUNK_LEVELS))
_ROUND_UP = 1 + 2.0**-22  # stored as float32, a bound must not shrink


def empty_rows(count: int) -> Floats:
    return np.tile(_EMPTY, (count, 1))


@lean_kernel
def is_gap(points: Floats, index: int) -> bool:
    return math.isnan(points[index, 0] + points[index, 1] + points[index, 2])


@lean_kernel
def step_length(points: Floats, index: int) -> float:
    """Return the length from the point before `index`, or 0 beside a gap."""
    square = 0.0
    for axis in range(3):
        square += (points[index, axis] - points[index - 1, axis]) ** 2
    return math.sqrt(square) if square > 0 else 0.0


@lean_kernel
def distance_to_segment(points: Floats, point: Any, start: int, end: int) -> float:
    along = square = 0.0
    for axis in range(3):
        span = points[end, axis] - points[start, axis]
        along += span * (point[axis] - points[start, axis])
        square += span * span
    fraction = min(max(along / square, 0.0), 1.0) if square > 0 else 0.0
    miss = 0.0
    for axis in range(3):
        span = points[end, axis] - points[start, axis]
        miss += (point[axis] - points[start, axis] - fraction * span) ** 2
    return math.inf if math.isnan(miss) else math.sqrt(miss)


@lean_kernel
def _update_errors(
    points: Floats, errors: Floats, room: int, first: int, last: int, row: Floats
) -> None:
    """Redo the segments that hold points `first` to `last` of a block with `room` steps."""
    steps = len(points) - 1
    below = place = 0
    for level in range(1, LEVELS + 1):
        stride = 1 << level
        segments = (steps + stride - 1) >> level
        for segment in range(max(first - 1, 0) >> level, min((last >> level) + 1, segments)):
            start = segment * stride
            middle, end = start + stride // 2, min(start + stride, steps)
            bound = np.float64(errors[below + 2 * segment]) if level > 1 else 0.0
            if middle < end:
                if level > 1:
                    bound = max(bound, errors[below + 2 * segment + 1])
                point = points[middle, 0], points[middle, 1], points[middle, 2]
                bound = (bound + distance_to_segment(points, point, start, end)) * _ROUND_UP
            errors[place + segment] = bound
        worst = 0.0
        for segment in range(segments):
            worst = max(worst, errors[place + segment])
        row[ERROR + level - 1] = worst
        below = place
        place += (room + stride - 1) >> level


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
    for index in range(len(points)):
        if is_gap(points, index):
            continue
        for axis in range(3):
            row[LOW + axis] = min(row[LOW + axis], points[index, axis])
            row[HIGH + axis] = max(row[HIGH + axis], points[index, axis])
        if index:
            length = step_length(points, index)
            row[LENGTH] += length
            row[LONGEST] = max(row[LONGEST], length)
        if len(times) and not math.isnan(times[index]):
            row[EARLIEST] = min(row[EARLIEST], times[index])
            row[LATEST] = max(row[LATEST], times[index])


@lean_kernel
def update_chunk(
    points: Floats,
    times: Floats,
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
            if is_strip:
                _update_errors(
                    held, errors[blocks[block, 2] :], stop - start, first - start, last - start, own
                )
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
        for part in range(4):
            value = points[index, part] if part < 3 else distance
            high = np.float32(value)
            pairs[index, 0, part] = high
            pairs[index, 1, part] = value - high
        if is_gap(points, index):
            pairs[index, 0, 0] = np.nan
    return pairs
