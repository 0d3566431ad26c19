"""Smooth functions of time that are slow to sum, evaluated at evenly spaced knots.

Between two knots a function is the quintic through the six nearest. Its rate is that polynomial's
derivative, so a velocity is the true rate of its position. The knots do not depend on the times
that are asked for, and so neither does any result.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from skyslice.base.arrays import Floats

_NODES = np.arange(-2, 4)  # in steps from the knot before a time
_COEFFICIENTS_FROM_VALUES = np.linalg.inv(np.vander(_NODES, increasing=True))


class Knots:
    """Interpolates a `function` that gives (n, 3) values for n times, from knots a `step` apart."""

    def __init__(self, function: Callable[[Floats], Floats], step: float) -> None:
        self._function, self._step = function, step
        self._polynomial_after = lru_cache(maxsize=8)(self._one_polynomial)

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """Return the values and their rates, each as (n, 3). A NaN time gives NaN."""
        knots, fractions = np.divmod(times, self._step)
        fractions = fractions[:, None] / self._step
        if len(times) and (knots == knots[0]).all():  # as round a scene's time, in every frame
            terms, which = self._polynomial_after(float(knots[0])), np.zeros(len(times), np.intp)
        else:
            known = np.isfinite(knots)
            if not known.any():
                return np.full((len(times), 3), np.nan), np.full((len(times), 3), np.nan)
            knots, which = np.unique(np.where(known, knots, knots[known][0]), return_inverse=True)
            terms = self._polynomials(knots)
        values, rates = terms[-1].take(which, axis=0), np.zeros((len(times), 3))
        for term in terms[-2::-1]:
            rates *= fractions
            rates += values
            values *= fractions
            values += term.take(which, axis=0)
        return values, rates / self._step

    def _one_polynomial(self, knot: float) -> Floats:
        return self._polynomials(np.array([knot]))

    def _polynomials(self, knots: Floats) -> Floats:
        """Return the coefficients of the steps after some knots, as (powers, knots, 3)."""
        needed, which = np.unique(knots + _NODES[:, None], return_inverse=True)
        values = self._function(needed * self._step)[which.reshape(len(_NODES), -1)]
        start = values[2]  # taken off first, so that the sums do not cancel
        terms = np.einsum("pn,nki->pki", _COEFFICIENTS_FROM_VALUES, values - start)
        terms[0] = start
        return terms
