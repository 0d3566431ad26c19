"""Means, extremes, sums and spreads over time or longitude, and their one rule for gaps.

A gap is never a zero. It is left out, and a result is missing where no value is left, or less than
the `coverage` that was asked for. In a sum that would make it a zero, so a sum needs all.
"""

from dataclasses import dataclass, replace

import numpy as np

from skyslice.base.arrays import Floats, Integers, as_number
from skyslice.base.errors import ArgumentError
from skyslice.fields.base_field import AnyField

KINDS = ("mean", "minimum", "maximum", "sum", "spread")
EXTREMES = {"minimum": np.fmin, "maximum": np.fmax}


@dataclass(frozen=True)
class Summary:
    """A kind of statistic, and the least share of its values that must be present."""

    kind: str
    coverage: float = 0.0

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ArgumentError(f"The statistic must be one of {', '.join(KINDS)}.")
        as_number("coverage", self.coverage, 0, 1)

    @property
    def noun(self) -> str:
        return "standard deviation" if self.kind == "spread" else self.kind

    def masked(self, values: Floats, present: Integers | int, possible: Integers | int) -> Floats:
        """Apply the rule for gaps to a statistic of so many of the possible values."""
        share = 1 if self.kind == "sum" else self.coverage
        fewest = np.maximum(share * possible - 1e-9, 2 if self.kind == "spread" else 1)
        return np.where(present >= fewest, values, np.nan)

    def settled(self, field: AnyField) -> AnyField:
        """Drop what a result has taken over from its field, and is not true of this statistic."""
        if self.kind == "spread":
            return replace(field, standard_name="", difference=True)
        return replace(field, standard_name="") if self.kind == "sum" else field


class Running:
    """A statistic of arrays that are given a few at a time."""

    def __init__(self, summary: Summary) -> None:
        self._summary, self.steps = summary, 0
        self._gaps: Integers | int = 0  # how many steps each value has been missing in
        self._total: Floats = np.zeros(0)
        self._squares: Floats = np.zeros(0)

    def add(self, steps: Floats) -> None:
        """Add arrays, which lie along the first axis."""
        kind, shape = self._summary.kind, steps.shape[1:]
        if not self.steps:
            self._total = np.full(shape, np.nan if kind in EXTREMES else 0.0)
            self._squares = np.zeros(shape if kind == "spread" else 0)
        if kind in ("mean", "sum"):
            total = steps[0] if len(steps) == 1 else steps.sum(axis=0, dtype=np.float64)
            if not np.isnan(total.min()):
                self._total += total
                self.steps += len(steps)
                return
        for values in steps:
            self.steps += 1
            self._add_with_gaps(values)

    def _add_with_gaps(self, values: Floats) -> None:
        kind, gaps = self._summary.kind, np.isnan(values)
        if has_gaps := gaps.any():
            self._gaps = np.add(self._gaps, gaps, dtype=np.int32)
        if kind in EXTREMES:
            EXTREMES[kind](self._total, values, out=self._total)
        elif kind == "spread":  # Welford's way, in which the total is the mean
            change = np.where(gaps, 0, values - self._total)
            count = np.maximum(self.steps - self._gaps, 1)
            self._total += change / count
            self._squares += change * change * ((count - 1) / count)
        else:
            self._total += np.where(gaps, 0, values) if has_gaps else values

    def result(self) -> Floats:
        present, values = self.steps - self._gaps, self._total
        if self._summary.kind == "mean":
            values = values / np.maximum(present, 1)
        elif self._summary.kind == "spread":
            values = np.sqrt(self._squares / np.maximum(present - 1, 1))
        return self._summary.masked(values, present, self.steps)


def along_rows(summary: Summary, values: Floats, starts: Integers) -> Floats:
    """Return a statistic of each of the runs of a 1-D array that begin at `starts`."""
    known, lengths = ~np.isnan(values), np.diff(starts, append=len(values))
    present = np.add.reduceat(known, starts, dtype=np.int64)
    if summary.kind in EXTREMES:
        return summary.masked(EXTREMES[summary.kind].reduceat(values, starts), present, lengths)
    found = np.add.reduceat(np.where(known, values, 0), starts, dtype=np.float64)
    if summary.kind != "sum":
        found /= np.maximum(present, 1)
    if summary.kind == "spread":
        squares = np.where(known, values - np.repeat(found, lengths), 0) ** 2
        found = np.sqrt(np.add.reduceat(squares, starts) / np.maximum(present - 1, 1))
    return summary.masked(found, present, lengths)
