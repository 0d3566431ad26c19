"""`Chords`: parts of a chain's segments, which are divided until they are close to its curve."""

import math
from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import lean_kernel
from skyslice.scene.lines.bounds import is_gap, step_length
from skyslice.scene.lines.selection import CURVE_TOLERANCE, ROUNDING, Sight, pixel_along

_MOST_PARTS = 16  # in one round


class Chords(NamedTuple):
    starts: Integers  # of their segments
    spans: Floats  # (n, 2) fractions of those
    ends: Floats  # (2 n, 3)
    sags: Floats

    def parts_needed(self, sight: Sight) -> Integers:
        """Return into how many to divide each: a power of two, so that points keep their places."""
        counts = np.ones(len(self.sags), np.int64)
        _count(self, sight, counts)
        return counts

    def cuts(self, counts: Integers) -> tuple[Integers, Floats]:
        """Return the segments' starts, and the fractions, of the points that so divide them."""
        starts = np.repeat(self.starts, counts - 1)
        fractions = np.empty(len(starts))
        _cut(self, counts, fractions)
        return starts, fractions

    def divided(self, counts: Integers, points: Floats) -> "Chords":
        """Return the parts of those that are divided, given the curve's points at the cuts."""
        starts = np.repeat(self.starts, counts * (counts > 1))
        count = len(starts)
        parts = Chords(starts, np.empty((count, 2)), np.empty((2 * count, 3)), np.empty(count))
        _divide(self, counts, points, parts)
        return parts


@lean_kernel
def _count(chords: Chords, sight: Sight, counts: Integers) -> None:
    for chord in range(len(counts)):
        ends, start, sag = chords.ends, 2 * chord, chords.sags[chord]
        if is_gap(ends, start) or is_gap(ends, start + 1):
            continue
        pixel = pixel_along(ends, start, start + 1, sag, sight)
        for_curve = math.sqrt(sag / (CURVE_TOLERANCE * pixel))
        for_float32 = step_length(ends, start + 1) * ROUNDING / pixel
        while counts[chord] < min(max(for_curve, for_float32), _MOST_PARTS):
            counts[chord] *= 2


@lean_kernel
def _fraction(chords: Chords, chord: int, part: int, count: int) -> float:
    low, high = chords.spans[chord, 0], chords.spans[chord, 1]
    return low + (high - low) * part / count


@lean_kernel
def _cut(chords: Chords, counts: Integers, fractions: Floats) -> None:
    at = 0
    for chord in range(len(counts)):
        for part in range(1, counts[chord]):
            fractions[at] = _fraction(chords, chord, part, counts[chord])
            at += 1


@lean_kernel
def _divide(chords: Chords, counts: Integers, points: Floats, parts: Chords) -> None:
    """A part's sag is its share of the chord's, unless the points show a sharper bend beside it."""
    at, taken, ends = 0, 0, parts.ends
    for chord in range(len(counts)):
        count = counts[chord]
        for part in range(count if count > 1 else 0):
            is_last, square = part == count - 1, 0.0
            for axis in range(3):
                start = ends[2 * at - 1, axis] if part else chords.ends[2 * chord, axis]
                end = chords.ends[2 * chord + 1, axis] if is_last else points[taken, axis]
                ends[2 * at, axis], ends[2 * at + 1, axis] = start, end
                square += (ends[2 * at - 2, axis] - 2 * start + end) ** 2 if part else 0.0
            parts.spans[at, 0] = _fraction(chords, chord, part, count)
            parts.spans[at, 1] = _fraction(chords, chord, part + 1, count)
            parts.sags[at] = chords.sags[chord] / count**2
            if square > 0:
                for own in (at - 1, at):
                    parts.sags[own] = max(parts.sags[own], math.sqrt(square) / 8)
            at, taken = at + 1, taken + (not is_last)
