"""The states of one segment of an ephemeris, with the interpolation that its file names."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.tracks import curves

HIGHEST_DEGREE = 25  # beyond which rounding errors grow


class Method(NamedTuple):
    """An OEM's INTERPOLATION and INTERPOLATION_DEGREE."""

    name: str
    degree: int

    @property
    def states(self) -> int:
        """How many states a polynomial goes through. It is 0 for a method that says too little."""
        degree = min(self.degree, HIGHEST_DEGREE)
        if self.name == "LINEAR":
            return 2
        if self.name == "LAGRANGE" and degree:
            return degree + 1
        return degree // 2 + 1 if self.name == "HERMITE" and degree > 1 else 0


@dataclass(frozen=True, eq=False)
class Ephemeris:
    """States (n, 6) at ascending times, with those that are given only to interpolate by."""

    method: Method
    clock: Integers  # elapsed µs
    states: Floats

    def states_at(self, clock: Integers) -> Floats:
        """Return (6, n) states. No polynomial reaches across a step of more than a revolution."""
        found = np.empty((6, len(clock)))
        if len(self._edges) == 2:
            self._fill(slice(None), clock, found)
            return found
        self._fill_cubic(clock, found)
        for first, end in pairwise(self._edges):
            inside = np.flatnonzero((clock >= self.clock[first]) & (clock <= self.clock[end - 1]))
            if len(inside) and end - first > 1:
                part = np.empty((6, len(inside)))
                self._fill(slice(first, end), clock[inside], part)
                found[:, inside] = part
        return found

    def reaches(self, clock: int) -> bool:
        """Tell whether the states on either side of a time are within a revolution."""
        return np.searchsorted(self.clock, clock) not in self._edges

    @cached_property
    def _seconds(self) -> Floats:
        return (self.clock - self.clock[0]) / 1e6

    @cached_property
    def _edges(self) -> list[int]:
        apart = curves.revolutions_apart(self.states[:, :3], self.states[:, 3:], self._seconds)
        return [0, *(np.flatnonzero(apart) + 1), len(self.clock)]

    def _fill(self, nodes: slice, clock: Integers, found: Floats) -> None:
        from skyslice.tracks import curve_kernels  # numba is slow to import

        own, seconds = self.clock[nodes], self._seconds[nodes]
        count, with_slopes = min(self.method.states, len(own)), self.method.name == "HERMITE"
        too_few = count < self.method.states and count * (1 + with_slopes) <= 4
        if too_few or not count:
            self._fill_cubic(clock, found)
        else:
            seconds = seconds - seconds[0] if nodes.start else seconds
            states = self.states[nodes]
            curve_kernels.polynomial(own, seconds, states, count, with_slopes, clock, found)

    def _fill_cubic(self, clock: Integers, found: Floats) -> None:
        from skyslice.tracks import curve_kernels

        steps = np.clip(np.searchsorted(self.clock, clock, "right") - 1, 0, len(self.clock) - 2)
        fractions = (clock - self.clock[steps]) / (self.clock[steps + 1] - self.clock[steps])
        columns = curves.frozen_columns(self.states.T)
        curve_kernels.hermite(self.clock, columns, steps, fractions, found)
