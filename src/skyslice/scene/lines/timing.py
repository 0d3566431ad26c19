"""Finds times on a strip by its *stretches*, in each of which time only rises or only falls.

The strip through many tracks has all times in every block, so the blocks' bounds are no help.
"""

import math

import numpy as np

from skyslice.base.arrays import Booleans, Floats
from skyslice.base.compiled import inlined_kernel, kernel, lean_kernel

FIRST, LAST, START, END = range(4)  # the columns of a stretch: two points, and their times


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
        stretches[row, FIRST], stretches[row, LAST] = start, last
        stretches[row, START], stretches[row, END] = times[start], times[last]
    return stretches


@lean_kernel
def place_in(times: Floats, stretches: Floats, row: int, time: float) -> float:
    """Return the place in a stretch that is nearest a time."""
    low, high = int(stretches[row, FIRST]), int(stretches[row, LAST])
    duration = stretches[row, END] - stretches[row, START]
    share = (time - stretches[row, START]) / duration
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


@inlined_kernel
def meets(stretches: Floats, row: int, earliest: float, latest: float) -> bool:
    start, end = stretches[row, START], stretches[row, END]
    return min(start, end) <= latest and max(start, end) >= earliest


@kernel
def places_at(times: Floats, stretches: Floats, time: float) -> Floats:
    """Return the place at a time in each stretch that holds it."""
    places, count = np.empty(len(stretches)), 0
    for row in range(len(stretches)):
        if meets(stretches, row, time, time):
            places[count] = place_in(times, stretches, row, time)
            count += 1
    return places[:count]


def meeting(stretches: Floats, earliest: float, latest: float) -> Booleans:
    """Tell which stretches have times within a span."""
    starts, ends = stretches[:, START], stretches[:, END]
    return (np.minimum(starts, ends) <= latest) & (np.maximum(starts, ends) >= earliest)


@inlined_kernel
def time_rounding(ahead: float, duration: float) -> float:
    """Return the seconds by which the GPU may be out, `ahead` of now on a segment so long."""
    return 1e-5 + 2.4e-7 * (abs(ahead) + abs(duration))
