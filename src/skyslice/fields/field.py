"""A named quantity, read one time and member at a time."""

import os
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skyslice.base import times
from skyslice.base.arrays import Floats, Integers, as_floats, magnitude
from skyslice.base.errors import ArgumentError
from skyslice.base.recipes import Recorded, recorded
from skyslice.base.times import Time
from skyslice.base.units import is_difference
from skyslice.fields.expressions import Expression
from skyslice.fields.grid import Grid, Stencil, Weights, Window, as_weights, whole
from skyslice.fields.source import Source, Step
from skyslice.fields.vertical import PRESSURE, Kind, Levels, as_pressures
from skyslice.fields.volume import Volume, interpolate
from skyslice.tasks import requests

LARGE = 2**30  # bytes in one volume, past which only the part that is needed is read

_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if os.name == "posix" else 2**35
MOST_BYTES = min(8 * 2**30, _MEMORY // 3)  # read at once


Operator = Callable[["Field", Any], "Field"]


def as_places(lon: Any, lat: Any, pressure: Any) -> tuple[Floats, Floats, Floats]:
    """Check the arguments that name places, and return them in degrees and hPa."""
    degrees = as_floats("lon", lon, "degree"), as_floats("lat", lat, "degree")
    return *degrees, as_pressures("pressure", np.nan if pressure is None else pressure)


def _operators(sign: str) -> tuple[Operator, Operator]:
    def forward(first: Any, second: Any) -> "Field":
        from skyslice.fields.arithmetic import combined

        return combined(sign, first, second)

    return forward, lambda first, second: forward(second, first)


@dataclass(frozen=True, repr=False, eq=False)
class Field(Recorded):
    """A quantity on a grid and levels, at any number of times and ensemble members.

    In a scene it follows the scene's time and member. Elsewhere it stands at its first time and
    member. `sel` pins either. Arithmetic with a number, or a field on the same grid, gives a field.

    Examples
    --------
    >>> t = ss.demo_fields()["t"]
    >>> t.sel(time=t.times[1]).sample([0, 10], 50, 500).shape
    (2,)
    """

    name: str
    long_name: str
    units: str
    source: Source
    origin: str  # the file's name, for captions and messages
    standard_name: str = ""
    pinned_time: int | None = None  # indices into `times` and `members`
    pinned_member: int | None = None
    difference: bool = False  # an anomaly, error or spread: it changes units with no offset
    along_grid: bool = False  # a vector's component along the grid's x or y, not east or north
    asked_as: str = ""  # the short name that it was looked up by, which outputs then use
    expression: Expression | None = None  # where it is a result of arithmetic

    __add__, __radd__ = _operators("+")
    __sub__, __rsub__ = _operators("−")
    __mul__, __rmul__ = _operators("×")
    __truediv__, __rtruediv__ = _operators("/")
    __pow__, __rpow__ = _operators("^")
    __array_ufunc__ = None  # so that NumPy's numbers leave the operation to the field

    @recorded
    def __neg__(self) -> "Field":
        from skyslice.fields.arithmetic import signed

        return signed(self, "−")

    @recorded
    def __abs__(self) -> "Field":
        from skyslice.fields.arithmetic import signed

        return signed(self, "|")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Field) and self._identity == other._identity

    def __hash__(self) -> int:
        return id(self.source) + hash(self.name)

    @property
    def output_name(self) -> str:
        """Its name among sampled values: the one that it was asked for by."""
        return self.asked_as or self.name

    @property
    def formula(self) -> str:
        """For a picture: the arithmetic that made it, such as "(a+b)/2". Empty if none did."""
        wording = self.expression and self.expression.wording
        return wording.name if wording else ""

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        pins = self.pinned_time, self.pinned_member
        return self.source, *pins, self.name, self.units, self.difference, self.along_grid

    def __repr__(self) -> str:
        return f"<Field {self.name} [{self.units}]: {self.grid}; {self.levels}>"

    @property
    def grid(self) -> Grid:
        return self.source.grid

    @property
    def levels(self) -> Levels:
        return self.source.levels

    @property
    def times(self) -> tuple[Time, ...]:
        """The valid times, ascending."""
        return self.source.times

    @property
    def members(self) -> tuple[int, ...]:
        return self.source.members

    @property
    def runs(self) -> tuple[Time, ...]:
        """When its forecasts started. Of those that hold a valid time, the latest is used."""
        return self.source.runs

    @recorded
    def sel(self, time: Any = None, member: int | None = None, run: Any = None) -> "Field":
        """Pin the field to one of its valid times, to a member by its number, or to a run."""
        if run is not None:
            return self._of_run(times.as_time(run)).sel(time, member)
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

    def sample(self, lon: ArrayLike, lat: ArrayLike, pressure: ArrayLike | None = None) -> Floats:
        """Interpolate to places given in degrees and hPa, which broadcast against each other.

        Returns float64 in the file's units: bilinear on each level, then linear in ln p. It is
        NaN outside the grid or the column, under ground, and next to missing data. A 2-D field
        needs no pressure.
        """
        if pressure is None and not self.levels.flat:
            raise ArgumentError(f"{self.name} is a 3-D field. Give a pressure in hPa as well.")
        given = as_places(lon, lat, pressure)
        try:
            places = np.broadcast_arrays(*given)
        except ValueError:
            shapes = ", ".join(str(array.shape) for array in given)
            raise ArgumentError(f"lon, lat and pressure do not broadcast: {shapes}.") from None
        step = Step(self.source, self.pinned_time or 0, self.pinned_member or 0)
        step.check()
        x, y, hectopascals = (np.where(np.isinf(axis), np.nan, axis).ravel() for axis in places)
        values = self.sample_step(step, self.grid.weights_at(x, y), hectopascals)
        return values.reshape(places[0].shape)

    def sample_step(
        self, step: Step, places: Weights | Stencil, at: ArrayLike | None, kind: Kind = PRESSURE
    ) -> Floats:
        """Sample one step, unchecked, at places that are already found on its grid.

        `at` is in hPa, or in metres for the `kind` height. That must be the kind of its levels.
        """
        self.levels.check_kind(kind)
        places = as_weights(places, self.grid.shape[1])
        wanted = kind.factor * np.broadcast_to(np.asarray(at, np.float64), len(places))
        if not self.is_large:
            return interpolate(self.read(step), self.levels, places, wanted)
        values = np.full(len(places), np.nan)
        for chosen in self._clusters(places, np.flatnonzero(places.inside)):
            cluster = places.take(chosen)
            window = cluster.window(self.grid)
            volume, within = self.read(step, window), cluster.within(window, self.grid)
            values[chosen] = interpolate(volume, self.levels, within, wanted[chosen])
        return values

    def _clusters(self, places: Weights, chosen: Integers) -> list[Integers]:
        """Part places that lie far apart, so that what is between them is not read."""

        def size(some: Integers) -> int:
            return self.nbytes(places.take(some).window(self.grid))

        if size(chosen) <= LARGE:
            return [chosen]
        rows, columns = np.divmod(places.cells[0, chosen], self.grid.shape[1])
        along = max(columns, rows, key=np.ptp)
        beyond = along > (along.min() + along.max()) / 2
        halves = chosen[beyond], chosen[~beyond]
        if not beyond.any() or size(chosen) <= min(MOST_BYTES, 4 * sum(map(size, halves))):
            return [chosen]
        return [cluster for half in halves for cluster in self._clusters(places, half)]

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

    @recorded
    def to(self, units: str) -> "Field":
        """Return the field in other units, such as "°C", "kt", "dam", "g/kg" or "PVU"."""
        from skyslice.fields.combining import in_units

        return in_units(self, units)

    @recorded
    def at_level(self, index: int) -> "Field":
        """Return the 2-D field on one of its levels: 0 is the highest, and −1 the lowest."""
        from skyslice.fields.combining import one_level

        return one_level(self, index)

    @recorded
    def renamed(self, name: str, long_name: str | None = None, units: str | None = None) -> "Field":
        """Return the same numbers under other words, as for a result of arithmetic."""
        expression = None
        if units is None and self.expression:
            expression = Expression(self.expression.weights)
        return replace(
            self,
            name=str(name),
            long_name=str(long_name or name),
            units=self.units if units is None else str(units),
            difference=self.difference or is_difference(str(units or "")),
            asked_as="",
            expression=expression,
        )

    def mean(self) -> "Field":
        """Return the mean of an ensemble's members, each first interpolated to where it is wanted.

        Like the other statistics, it is missing wherever any member is.
        """
        return self._statistic("mean")

    def spread(self) -> "Field":
        """Return the members' standard deviation, with n − 1."""
        return self._statistic("spread")

    def minimum(self) -> "Field":
        """Return the least of the members."""
        return self._statistic("minimum")

    def maximum(self) -> "Field":
        """Return the greatest of the members."""
        return self._statistic("maximum")

    def probability(self, *, above: float | None = None, below: float | None = None) -> "Field":
        """Return the per cent of members beyond a threshold, which is in the field's units."""
        if (above is None) == (below is None):
            raise ArgumentError("probability takes one threshold: above= or below=.")
        kind, threshold = ("below", below) if above is None else ("above", above)
        return self._statistic(kind, magnitude(kind, threshold, self.units, self.difference))

    def _statistic(self, kind: str, number: Any = 0.0) -> "Field":
        from skyslice.fields.ensembles import statistic

        return statistic(self, kind, number)

    @property
    def is_large(self) -> bool:
        return self.nbytes(whole(self.grid)) > LARGE

    def nbytes(self, window: Window) -> int:
        """Return the size of a block of one step."""
        return self.source.nbytes(window)

    def request(self, step: Step, window: Window) -> requests.Request[Volume]:
        """Ask for a block of a step's numbers."""
        if (size := self.nbytes(window)) > MOST_BYTES:
            raise ArgumentError(
                f"{self.name} in {self.origin} would take {size / 2**30:,.1f} GiB at one time, and "
                f"the limit here is {MOST_BYTES / 2**30:.1f}. Take a smaller part: region= "
                "(--region) for a map, or a shorter path."
            )
        make = partial(self._read, step, window)
        return requests.request((step, window), f"Reading {self.name} in {self.origin}", make)

    def read(self, step: Step, window: Window | None = None) -> Volume:
        """Return a step's numbers, from memory if they were read lately."""
        return self.request(step, window or whole(self.grid)).result()

    def _read(self, step: Step, window: Window) -> Volume:
        requests.cache.make_room(self.nbytes(window))
        return self.source.read(step.time_index, step.member_index, window)

    def _of_run(self, run: Time) -> "Field":
        matching = [each for each in self.runs if abs(times.seconds_between(each, run)) < 0.5]
        if not matching:
            known = f"Its runs: {times.describe(self.runs)}" if self.runs else "It names no runs"
            raise ArgumentError(
                f"{self.name} in {self.origin} has no run of {times.caption(run)}. {known}."
            )
        unpinned = replace(
            self, source=self.source.of_run(matching[0]), pinned_time=None, pinned_member=None
        )
        return unpinned.sel(
            None if self.pinned_time is None else self.times[self.pinned_time],
            None if self.pinned_member is None else self.members[self.pinned_member],
        )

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
