"""What the user says about a source that the source leaves open."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from skyslice.base import units
from skyslice.base.arrays import as_number
from skyslice.base.errors import ArgumentError
from skyslice.base.times import as_dates

_height_units: ContextVar[set[float]] = ContextVar("height units")


@contextmanager
def height_units_noted() -> Iterator[set[float]]:
    """Gather the units, as metres in each, of the columns of heights that this block reads."""
    token = _height_units.set(scales := set[float]())
    try:
        yield scales
    finally:
        _height_units.reset(token)


def note_height_unit(metres: float) -> None:
    _height_units.get(set()).add(metres)


@dataclass(frozen=True)
class Options:
    """The keywords of `open_tracks`, checked."""

    altitude_units: str | None = None
    day_first: bool | None = None
    frame: str | None = None
    start: Any = None
    hours: float = 24.0
    full_rate: bool = False

    def __post_init__(self) -> None:
        if self.altitude_units is not None and not units.metres_in(str(self.altitude_units)):
            raise ArgumentError(
                "altitude_units= (--altitude-units) must be 'm', 'km' or 'ft', "
                f"not {self.altitude_units!r:.40}."
            )
        if self.day_first not in (None, True, False):
            raise ArgumentError(f"day_first must be True or False, not {self.day_first!r:.40}.")
        if self.full_rate not in (True, False):
            raise ArgumentError(f"full_rate must be True or False, not {self.full_rate!r:.40}.")
        if not isinstance(self.frame, str | None):
            raise ArgumentError(f"frame must be a name like 'EME2000', not {self.frame!r:.40}.")
        if self.start is not None:
            start = as_dates("start", self.start)
            if start.ndim or np.isnat(start):
                raise ArgumentError("start must be one time, like '2018-11-15T12:00'.")
            object.__setattr__(self, "start", start[()])
        object.__setattr__(self, "hours", as_number("hours", self.hours, -1e5, 1e5, "hour"))
