"""A named 3-D quantity, read one time and member at a time."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from skyslice import times
from skyslice.arrays import Floats, as_floats
from skyslice.errors import ArgumentError
from skyslice.fields.grid import Grid, stencil_at
from skyslice.fields.vertical import Levels, as_pressures
from skyslice.fields.volume import Volume, interpolate
from skyslice.pipeline.cache import Cache
from skyslice.times import Time

MOST_VALUES = 2**31  # in one field at one time: 8 GiB of float32

_volumes: Cache[Volume] = Cache(budget=2**30)


class Source(Protocol):
    """Where a field's numbers come from. It is hashed by identity, as part of cache keys."""

    def read(self, time_index: int, member_index: int) -> Volume:
        """Read one volume. An index is 0 where the field has no such axis."""


class Step(NamedTuple):
    """One volume of one field: the key under which it is cached."""

    source: Source
    time_index: int
    member_index: int


@dataclass(frozen=True, repr=False, eq=False)
class Field:
    """A quantity on a grid and levels, at any number of times and ensemble members.

    In a scene it follows the scene's time and member. Elsewhere it stands at its first time and
    member. `sel` pins either.

    Examples
    --------
    >>> t = ss.demo_fields()["t"]
    >>> t.sel(time=t.times[1]).sample([0, 10], 50, 500).shape
    (2,)
    """

    name: str
    long_name: str
    units: str
    grid: Grid
    levels: Levels
    source: Source
    origin: str  # the file's name, for captions and messages
    standard_name: str = ""
    times: tuple[Time, ...] = ()  # valid times, ascending
    members: tuple[int, ...] = ()
    pinned_time: int | None = None  # indices into the two above
    pinned_member: int | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Field) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[Any, ...]:
        return self.source, self.pinned_time, self.pinned_member

    def __repr__(self) -> str:
        return f"<Field {self.name} [{self.units}]: {self.grid}; {self.levels}>"

    def sel(self, time: Any = None, member: int | None = None) -> "Field":
        """Pin the field to one of its valid times, to a member by its number, or to both."""
        field = self
        if time is not None:
            wanted = times.as_time(time)
            index = self._nearest_time(wanted) if self.times else None
            if index is None or abs(times.seconds_between(self.times[index], wanted)) >= 0.5:
                raise ArgumentError(
                    f"{self.name} in {self.origin} has no time {times.caption(wanted)}. "
                    f"It has {times.describe(self.times)}."
                )
            field = replace(field, pinned_time=index)
        if member is not None:
            field = replace(field, pinned_member=self._member_index(member))
        return field

    def sample(self, lon: ArrayLike, lat: ArrayLike, pressure: ArrayLike) -> Floats:
        """Interpolate to places given in degrees and hPa, which broadcast against each other.

        Returns float64 in the file's units: bilinear on each level, then linear in ln p. It is
        NaN outside the grid or the column, under ground, and next to missing data.
        """
        given = as_floats("lon", lon), as_floats("lat", lat), as_pressures("pressure", pressure)
        try:
            places = np.broadcast_arrays(*given)
        except ValueError:
            shapes = ", ".join(str(array.shape) for array in given)
            raise ArgumentError(f"lon, lat and pressure do not broadcast: {shapes}.") from None
        x, y, hectopascals = (np.where(np.isinf(axis), np.nan, axis).ravel() for axis in places)
        volume = self.read(Step(self.source, self.pinned_time or 0, self.pinned_member or 0))
        values = interpolate(volume, self.levels, stencil_at(self.grid, x, y), hectopascals * 100)
        return values.reshape(places[0].shape)

    def step_at(self, time: Time | None, member: int | None) -> Step | None:
        """Return the stored step nearest to a scene's time, or None outside the field's times."""
        time_index, member_index = self.pinned_time, self.pinned_member
        if time_index is None and time is not None and self.times:
            time_index = self._nearest_time(time)
            if time_index is None:
                return None
        if member_index is None and member is not None and self.members:
            member_index = self._member_index(member)
        return Step(self.source, time_index or 0, member_index or 0)

    def read(self, step: Step) -> Volume:
        """Return a step's numbers, from memory if they were read lately."""
        rows, columns = self.grid.shape
        if rows * columns * len(self.levels) > MOST_VALUES:
            raise ArgumentError(
                f"{self.name} in {self.origin} has {columns}×{rows}×{len(self.levels)} values a "
                f"time, and the limit is {MOST_VALUES:,}. Open a subset of it."
            )
        return _volumes.get(step, lambda: self.source.read(step.time_index, step.member_index))

    def _nearest_time(self, time: Time) -> int | None:
        def ahead(index: int) -> float:
            return times.seconds_between(time, self.times[index])

        if ahead(0) >= 0.5 or ahead(-1) <= -0.5:
            return None
        after = bisect_left(range(len(self.times) - 1), 0.0, key=ahead)
        return min(max(after - 1, 0), after, key=lambda index: abs(ahead(index)))

    def _member_index(self, member: int) -> int:
        if member not in self.members:
            present = ", ".join(map(str, self.members)) or "none"
            raise ArgumentError(
                f"{self.name} in {self.origin} has no member {member!r}. Its members: {present}."
            )
        return self.members.index(member)
