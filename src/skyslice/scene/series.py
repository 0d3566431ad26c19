"""Lines and plumes of values against time, as a diagram's plot.

A layer gives `series_plot` an axis of time, which `Clock.axis` or `hours_axis` makes, and a
`Series` for each line. The viewer, flat figures, pages and films then all show it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.scene.bars import typeset_units
from skyslice.scene.colors import Color, widened
from skyslice.scene.contour_parts import as_text
from skyslice.scene.diagram_axes import number_axis
from skyslice.scene.diagrams import Axis, Band, Curves, Mark, Plot
from skyslice.scene.lines.styles import SOLID

DAY = 86_400  # seconds
BLUE, RED = (0.1, 0.3, 0.75, 1.0), (0.82, 0.08, 0.1, 1.0)

_NOW = (0.1, 0.1, 0.12, 0.7)
_MOST_DOTS = 50
_MARGIN = 0.08  # of the values' range


class Spread(NamedTuple):
    """A band round a series."""

    low: Floats
    high: Floats
    label: str


@dataclass(frozen=True, eq=False)
class Series:
    """Values at places `x` on an axis of time, which NaN breaks. With a `label` it is in the key.

    `spreads`, the widest first, and `members` on (member, x) make it a plume.
    """

    x: Floats
    values: Floats
    label: str = ""
    color: Color = BLUE
    pattern: int = SOLID
    spreads: Sequence[Spread] = ()
    members: Floats | None = None
    has_dots: bool = False  # as a short one has anyway

    @property
    def line(self) -> Curves:
        points, has_dots = self._points(self.values), self.has_dots or len(self.x) <= _MOST_DOTS
        return Curves([points], self.color, 1.6, self.pattern, self.label, has_dots)

    @property
    def plume(self) -> list[Mark]:
        marks: list[Mark] = [
            Band(self._points(low), self._points(high), (*BLUE[:3], 0.13 + 0.12 * index), label)
            for index, (low, high, label) in enumerate(self.spreads)
        ]
        if self.members is not None:
            lines = [self._points(each) for each in self.members]
            marks.append(Curves(lines, (*BLUE[:3], 0.5), 0.5, label=f"{len(lines)} members"))
        return marks

    @property
    def shown(self) -> Floats:
        """All the values that are drawn."""
        limits = [limit for each in self.spreads for limit in each[:2]]
        return np.concatenate(
            [self.values, *limits, *(() if self.members is None else self.members)]
        )

    def _points(self, values: Floats) -> Floats:
        return np.column_stack([self.x, values])


def series_plot(
    x: Axis,
    label: str,
    units: str,
    series: Sequence[Series],
    when: Callable[[float], str],
    *,
    runs_down: bool = False,
    room_above: float = _MARGIN,
) -> Plot:
    """Return a plot of series of one quantity, whose axis has the `label`.

    `when` words a place on `x`, for the readout. With `runs_down` the values grow downward, as
    pressures do. `room_above` is a share of their range.
    """
    values = np.concatenate([each.shown for each in series])
    values = values[np.isfinite(values)]
    low, high = widened(float(values.min()), float(values.max())) if values.size else (0, 1)
    y = number_axis(label, low - _MARGIN * (high - low), high + room_above * (high - low))
    if runs_down:
        y = y._replace(start=y.end, end=y.start)
    marks = (*(mark for each in series for mark in each.plume), *(each.line for each in series))
    return Plot(x, y, marks, readout=partial(_readout, series, units, when))


def now_line(plot: Plot, at: float, across: bool = False) -> Curves:
    """Return the line that marks the scene's time: upright, or `across` an upright axis of time."""
    line = [[at, plot.y.start], [at, plot.y.end]]
    if across:
        line = [[plot.x.start, at], [plot.x.end, at]]
    return Curves([np.array(line)], _NOW, 0.9, 0x00FF)


def amount_in_words(value: float, units: str) -> str:
    return f"{as_text(value, 4)} {typeset_units(units)}".strip()


def days_in_words(days: float) -> str:
    """Word a place on the axis of a `Clock`."""
    return times.caption(times.from_seconds(round(days * DAY)))


def _readout(
    series: Sequence[Series], units: str, when: Callable[[float], str], x: float, y: float
) -> str:
    """Say what each series has at the first one's point that is nearest."""
    x = float(series[0].x[np.abs(series[0].x - x).argmin()])
    words = [when(x)]
    for each in series:
        at = int(np.abs(each.x - x).argmin())
        if not (each.x.min() <= x <= each.x.max() and np.isfinite(each.values[at])):
            continue
        name = f"{each.label} " if len(series) > 1 else ""
        words.append(name + amount_in_words(float(each.values[at]), units))
        for low, high, _ in each.spreads[:1]:
            words.append(f"from {as_text(float(low[at]), 4)} to {as_text(float(high[at]), 4)}")
    return ", ".join(words)
