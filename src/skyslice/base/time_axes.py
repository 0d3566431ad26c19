"""Ascending times, as a tuple that stays quick with a hundred thousand of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.base.times import Time

AnyDates: TypeAlias = NDArray[np.datetime64] | NDArray[np.object_]  # the objects are cftime's


class TimeAxis(tuple[Time, ...]):
    """A tuple of times that also holds them as an array, and is hashed only once."""

    dates: AnyDates

    def __new__(cls, dates: AnyDates) -> Self:
        axis = super().__new__(cls, dates)
        axis.dates = dates
        return axis

    def __reduce__(self) -> tuple[type[Self], tuple[AnyDates]]:
        return type(self), (self.dates,)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> AnyDates:
        return np.array(self.dates, dtype)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if other is self:
            return True
        if isinstance(other, TimeAxis) and self.dates.dtype.kind == other.dates.dtype.kind == "M":
            return np.array_equal(self.dates, other.dates)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    @cached_property
    def seconds(self) -> Floats:
        """The seconds since its first time."""
        spans = (self.dates - self.dates[:1]).astype("timedelta64[us]")
        return spans / np.timedelta64(1, "s")

    def seconds_after(self, time: Time) -> Floats:
        """Return how long after a time each of its own is."""
        return self.seconds - times.seconds_between(self[0], time)

    @cached_property
    def iso(self) -> list[str]:
        """Its times as `times.iso` writes them."""
        if self.dates.dtype.kind != "M":
            return list(map(times.iso, self))
        texts = self.dates.astype("datetime64[us]").astype(str).tolist()
        return [text.removesuffix(".000000") for text in texts]


def as_axis(ascending: Sequence[Time]) -> TimeAxis:
    return ascending if isinstance(ascending, TimeAxis) else TimeAxis(as_array(ascending))


def as_array(each: Sequence[Time | None]) -> AnyDates:
    """Return times as datetime64 with NaT for None, or else as objects with NaN for it."""
    if all(time is None or isinstance(time, np.datetime64) for time in each):
        return np.array(each, "datetime64[us]")
    return np.array([np.nan if time is None else time for time in each], object)


def end_to_end(arrays: Sequence[AnyDates]) -> AnyDates:
    return cast(AnyDates, np.concatenate(arrays))


def distinct(dates: AnyDates) -> TimeAxis:
    """Return the axis of some dates, without repeats or missing ones.

    Dates of different calendars raise TypeError.
    """
    dates = np.sort(dates[dates == dates], kind="stable")  # which is quick if they are in order
    return TimeAxis(dates[np.append(True, dates[1:] != dates[:-1])[: len(dates)]])
