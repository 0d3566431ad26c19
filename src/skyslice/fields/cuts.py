"""A cut says where a field is sampled: at which places, and on which surface or on every level."""

from typing import NamedTuple

from skyslice.fields.field import Field
from skyslice.fields.grid import Window
from skyslice.fields.paths import Columns
from skyslice.fields.source import Step


class Cut(NamedTuple):
    """Places, times a vertical choice.

    A map is a window of the field's grid at one pressure. A wall or a curtain is the columns of a
    path on every level, and a sounding is one such column.
    """

    places: Window | Columns
    pressure: float | None = None  # hPa; None takes every level, of which a 2-D field has one


class Sampling(NamedTuple):
    """One field, at one time and for one member, on one cut.

    `step` is None outside the field's times. A curtain has its own times, so there it tells the
    member alone. A wind along or across a path is made from its `parts`, which are u and v.
    """

    field: Field
    cut: Cut
    step: Step | None
    parts: tuple["Sampling", ...] = ()
