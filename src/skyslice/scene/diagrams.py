"""Diagrams: plots with axes of their own, described once for paper and for the viewer.

Coordinates are those of a plot's axes, such as °C and hPa. Widths and sizes are in points.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.times import Time
from skyslice.scene.bars import Bar, bar_for
from skyslice.scene.colors import Color, ColorScale, Range
from skyslice.scene.contour_parts import ContourPart
from skyslice.scene.lines.styles import SOLID
from skyslice.scene.styles import Fill
from skyslice.tasks.requests import Request

GRID_COLOR = (0.55, 0.58, 0.62, 0.4)


class Axis(NamedTuple):
    """One side of a plot. It runs from `start`, at the left or the bottom, to `end`."""

    label: str
    start: float
    end: float
    ticks: tuple[float, ...]
    texts: tuple[str, ...]
    log: bool = False

    def share_of(self, values: Floats) -> Floats:
        if self.log:
            return np.log(values / self.start) / np.log(self.end / self.start)
        return (values - self.start) / (self.end - self.start)

    def value_at(self, share: Floats) -> Floats:
        if self.log:
            return self.start * (self.end / self.start) ** share
        return self.start + share * (self.end - self.start)


@dataclass(frozen=True, eq=False)
class Curves:
    """Lines of (n, 2) points, which NaN breaks. With a `label` they are in the key."""

    lines: Sequence[Floats]
    color: Color
    width: float = 1.0
    pattern: int = SOLID
    label: str = ""
    dots: bool = False  # whether each point is marked


@dataclass(frozen=True, eq=False)
class Band:
    """The area between two lines of as many points, which do not cross. NaN breaks it."""

    first: Floats
    second: Floats
    color: Color
    label: str = ""


@dataclass(frozen=True, eq=False)
class Words:
    """Texts at points. With a `column`, all stand at that share of the plot's width."""

    points: Floats
    texts: Sequence[str]
    color: Color
    align: Literal["left", "center", "right"] = "center"
    column: float | None = None


@dataclass(frozen=True, eq=False)
class WindBarbs:
    """Barbs with north up. With a `column`, all stand at that share of the plot's width."""

    points: Floats
    knots: Floats  # (n, 2), toward east and north
    color: Color
    is_southern: bool  # there the feathers are on the other side
    column: float | None = None


class Table(NamedTuple):
    """Values on (row, column). Each column stands at one `x`, which ascends; `y` is by value."""

    x: Floats
    y: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Shading:
    """Filled contours of values in their fill's display units."""

    table: Table
    fill: Fill
    scale: ColorScale
    extremes: Range


@dataclass(frozen=True, eq=False)
class Isopleths:
    """Line contours. `labels` are texts by level."""

    table: Table
    parts: Sequence[ContourPart]
    labels: Mapping[float, str]


Mark: TypeAlias = Curves | Band | Words | WindBarbs | Shading | Isopleths


@dataclass(frozen=True, eq=False)
class Plot:
    """A pair of axes, and marks from back to front. A skew-T and a hodograph are square."""

    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    kind: Literal["plain", "skew-T", "hodograph"] = "plain"
    skew: float = 0.0  # widths by which a line of one x leans right, from the bottom to the top
    readout: Callable[[float, float], str] | None = None  # what is said of a point
    time_at: Callable[[float, float], Time] | None = None  # what a click there sets the clock to

    @property
    def keyed(self) -> list[Curves | Band]:
        """The marks that its key explains."""
        named = [each for each in self.marks if isinstance(each, Curves | Band) and each.label]
        return [m for m in named if isinstance(m, Band) or np.isfinite(m.lines[0].sum(1)).any()]

    def shares_of(self, points: Floats, column: float | None = None) -> Floats:
        """Return where points lie, as shares of its width and its height from the lower left."""
        up = self.y.share_of(points[:, 1])
        if column is not None:
            return np.column_stack([np.full_like(up, column), up])
        return np.column_stack([self.x.share_of(points[:, 0]) + self.skew * up, up])

    def point_at(self, across: float, up: float) -> tuple[float, float]:
        """Invert `shares_of` for one point."""
        x = self.x.value_at(np.array(across - self.skew * up))
        return float(x), float(self.y.value_at(np.array(up)))


@dataclass(frozen=True, eq=False)
class Diagram:
    """Plots under one another and a caption. Beside them stand a small plot and rows of texts."""

    title: str
    lines: tuple[str, ...]
    plots: tuple[Plot, ...]
    notices: tuple[str, ...] = ()
    aside: Plot | None = None
    rows: tuple[tuple[str, ...], ...] = ()
    is_blank: bool = False  # whether it has no values, which a notice then explains

    @property
    def shadings(self) -> list[Shading]:
        return [mark for plot in self.plots for mark in plot.marks if isinstance(mark, Shading)]

    @property
    def ranges(self) -> dict[Fill, Range]:
        """The extremes of what is filled, in display units."""
        return {each.fill: each.extremes for each in self.shadings}

    @property
    def bars(self) -> list[Bar]:
        return [bar_of(each) for each in self.shadings]

    def with_scales(self, scales: Mapping[Hashable, ColorScale]) -> "Diagram":
        """Return it in other colours, which are given by the fills' `legend_key`."""

        def recolored(mark: Mark) -> Mark:
            if isinstance(mark, Shading):
                return replace(mark, scale=scales.get(mark.fill.legend_key, mark.scale))
            return mark

        plots = [replace(plot, marks=tuple(map(recolored, plot.marks))) for plot in self.plots]
        return replace(self, plots=tuple(plots))


class Reads(NamedTuple):
    """What a diagram waits for, and what would let it follow a drag without waiting again."""

    needed: Sequence[Request[Any]] = ()
    for_drags: Sequence[Request[Any]] = ()


def bar_of(shading: Shading) -> Bar:
    fill = shading.fill
    return bar_for(shading.scale, [fill.convention.title], fill.display.units, [shading.extremes])


def unbroken(points: Floats) -> list[slice]:
    """Return the runs of rows that have no NaN."""
    known = np.isfinite(points).all(axis=1)
    if known.all():
        return [slice(0, len(points))]
    edges = np.flatnonzero(np.diff(known, prepend=False, append=False)).tolist()
    return [slice(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
