"""Finds times on a strip by its *stretches*, in each of which time only rises or only falls.

The strip through many tracks has all times in every block, so the blocks' bounds are no help.
"""

import math

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import kernel, lean_kernel

_FIRST, _LAST, _START, _END = range(4)  # the columns of a stretch: two points, and their times


@kernel
def stretches_of(times: Floats, first: int) -> Floats:
    """Return the stretches from point `first` on. Where time turns back, two share a point."""
    ends, start = [0][:0], first
    while start < len(times):
        if math.isnan(times[start]):
            start += 1
            continue
        last = start
        sense = times[start + 1] - times[start] if start + 1 < len(times) else 0.0
        while last + 1 < len(times) and (times[last + 1] - times[last]) * sense > 0:
            last += 1
        ends.append(start)
        ends.append(last)
        turns = last + 1 < len(times) and (times[last + 1] - times[last]) * sense < 0
        start = last if turns else last + 1
    stretches = np.empty((len(ends) // 2, 4))
    for row in range(len(stretches)):
        start, last = ends[2 * row], ends[2 * row + 1]
        stretches[row, _FIRST], stretches[row, _LAST] = start, last
        stretches[row, _START], stretches[row, _END] = times[start], times[last]
    return stretches


@lean_kernel
def _place_in(times: Floats, stretches: Floats, row: int, time: float) -> float:
    """Return the place in a stretch that is nearest a time."""
    low, high = int(stretches[row, _FIRST]), int(stretches[row, _LAST])
    duration = stretches[row, _END] - stretches[row, _START]
    share = (time - stretches[row, _START]) / duration
    if not 0 < share < 1:
        return float(high if share >= 1 else low)
    guess = min(low + int(share * (high - low)), high - 1)  # right, if the steps are even
    if (times[guess] - time) * duration <= 0 < (times[guess + 1] - time) * duration:
        low, high = guess, guess + 1
    while high - low > 1:
        middle = (low + high) // 2
        if (times[middle] - time) * duration <= 0:
            low = middle
        else:
            high = middle
    return low + (time - times[low]) / (times[high] - times[low])


@lean_kernel
def _meets(stretches: Floats, row: int, earliest: float, latest: float) -> bool:
    start, end = stretches[row, _START], stretches[row, _END]
    return min(start, end) <= latest and max(start, end) >= earliest


@kernel
def places_at(times: Floats, stretches: Floats, time: float) -> Floats:
    """Return the place at a time in each stretch that holds it."""
    places, count = np.empty(len(stretches)), 0
    for row in range(len(stretches)):
        if _meets(stretches, row, time, time):
            places[count] = _place_in(times, stretches, row, time)
            count += 1
    return places[:count]


@kernel
def spans_during(times: Floats, stretches: Floats, earliest: float, latest: float) -> Integers:
    """Return the first and last points of those parts of the stretches that cover a time span."""
    spans, count = np.empty((len(stretches), 2), np.int64), 0
    for row in range(len(stretches)):
        if _meets(stretches, row, earliest, latest):
            one = _place_in(times, stretches, row, earliest)
            other = _place_in(times, stretches, row, latest)
            spans[count, 0] = math.floor(min(one, other))
            spans[count, 1] = math.ceil(max(one, other))
            count += 1
    return spans[:count]
