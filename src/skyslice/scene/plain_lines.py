"""`PlainLines`: a route's line and the marks on it, which are made anew in each frame of a drag."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from skyslice.base.arrays import Floats
from skyslice.scene.lines.chain import Chain
from skyslice.scene.lines.styles import LineStyle
from skyslice.scene.primitives import Lines, Primitive


@dataclass(frozen=True, eq=False)
class PlainLines(Primitive):
    """A "strip" or "markers" on a map, a globe or a curtain, in one opaque colour.

    The GPU draws the points as it does a polyline's, in float32 and from the buffers of the last
    ones. That costs a fifth of what a new chain does, so `lines` is only for clicks and for paper.
    Of the style, only the colour, the width, the marker's shape and size, and the lift count.
    """

    points: Floats
    style: LineStyle
    kind: str = "strip"
    seconds: Floats | None = None  # since 1970, of each point
    principal: bool = False

    @cached_property
    def lines(self) -> Lines:
        chain = Chain(self.kind)
        chain.append(self.points, times=self.seconds)
        return Lines(chain, self.style, principal=self.principal)

    def hull(self, tight: bool) -> Floats:
        return self.points


def cheapest(plain: PlainLines) -> Lines | PlainLines:
    """Return it in the form that its colour allows: a translucent one needs a chain."""
    color = plain.style.color
    return plain if isinstance(color, tuple) and color[3] == 1 else plain.lines


def as_lines(primitives: Iterable[Primitive]) -> list[Primitive]:
    """Return them with all `PlainLines` as the `Lines` that they stand for."""
    return [each.lines if isinstance(each, PlainLines) else each for each in primitives]
