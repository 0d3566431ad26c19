"""Measures along lines that come as loose segments, which is what dashes need."""

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import kernel


def distances(starts: Floats, ends: Floats, drawn: np.ndarray) -> Floats:
    """Return how far along its line each segment starts and ends, on (segment, 2).

    Segments that meet share their point to the bit.
    """
    keys = [
        np.ascontiguousarray(points).view(np.uint32).astype(np.uint64) for points in (starts, ends)
    ]
    first, last = (
        (k[:, 0] << 32 | k[:, 1]) ^ (k[:, 2] * np.uint64(0x9E3779B97F4A7C15)) for k in keys
    )
    usable = np.flatnonzero(drawn & (first != last))
    order = usable[np.argsort(first[usable])]
    following = np.full(len(starts), -1)
    if len(order):
        found = order[np.minimum(np.searchsorted(first[order], last[usable]), len(order) - 1)]
        following[usable] = np.where(first[found] == last[usable], found, -1)
    lengths = np.linalg.norm(ends.astype(np.float64) - starts, axis=1)
    begins = _walk(following, lengths)
    return np.stack([begins, begins + lengths], axis=1)


@kernel
def _walk(following: Integers, lengths: Floats) -> Floats:
    """Follow the lines that have a beginning, and then the loops."""
    begins, is_first = np.full(len(lengths), -1.0), np.ones(len(lengths), np.bool_)
    is_first[following[following >= 0]] = False
    for loops in (False, True):
        for segment in range(len(lengths)):
            distance, at = 0.0, segment if loops or is_first[segment] else -1
            while at >= 0 and begins[at] < 0:
                begins[at], distance, at = distance, distance + lengths[at], following[at]
    return begins
