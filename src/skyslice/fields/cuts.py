"""A cut says where a field is sampled: at which places, and on which surface or on every level."""

from typing import NamedTuple

from skyslice.fields.field import Field
from skyslice.fields.grid import Window
from skyslice.fields.paths import Columns
from skyslice.fields.source import Step


class Crossing(NamedTuple):
    """The surface on which one step of a field has a value. `step` is None outside its times."""

    field: Field
    step: Step | None
    value: float  # in the field's own units
    lowest: bool = False  # whether a column's lowest crossing is taken, or else its highest
    top: float = 0.0  # hPa; none above this counts


class Cut(NamedTuple):
    """Places, times a vertical choice.

    A map is a window of the field's grid at one pressure, or `on` a surface that is found in each
    of its columns. A wall or a curtain is the columns of a path on every level, and a sounding is
    one such column.

    A field on heights has no pressure: its `pressure` is in metres above sea level.
    """

    places: Window | Columns
    pressure: float | None = None  # hPa; None takes every level, of which a 2-D field has one
    on: Crossing | None = None  # in place of a pressure

    def at_any_time(self) -> "Cut":
        """Return what stays the same of it while the time or the member changes."""
        return self._replace(on=self.on._replace(step=None)) if self.on else self


class Sampling(NamedTuple):
    """One field, at one time and for one member, on one cut.

    `step` is None outside the field's times. A curtain has its own times, so there it tells the
    member alone. A wind along or across a path is made from its `parts`, which are u and v.
    """

    field: Field
    cut: Cut
    step: Step | None
    parts: tuple["Sampling", ...] = ()
