"""Finds a state between those of an ephemeris, by the method that its metadata recommend."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from skyslice.base.arrays import Floats
from skyslice.tracks import curves

_HIGHEST_DEGREE = 25  # beyond which rounding errors grow


class Method(NamedTuple):
    """An OEM's INTERPOLATION and INTERPOLATION_DEGREE."""

    name: str
    degree: int

    @property
    def conditions(self) -> int:
        """How many conditions a state sets: its position, and for Hermite its velocity too."""
        return 1 if self.name == "LAGRANGE" else 2


def state_at_zero(seconds: Floats, states: Floats, method: Method) -> Floats | None:
    """Interpolate among states whose `seconds` rise through 0.

    Return None if the two on either side are more than a revolution apart. A cubic or less is
    replaced by the curve that is drawn, which is also a cubic and follows an orbit better.
    """
    after = int(np.searchsorted(seconds, 0))
    runs = np.append(0, np.cumsum(curves.revolutions_apart(states[:, :3], states[:, 3:], seconds)))
    if runs[after - 1] != runs[after]:
        return None
    near = np.flatnonzero(runs == runs[after])
    wanted = min(method.degree, _HIGHEST_DEGREE) // method.conditions + 1
    nodes = near[np.argsort(np.abs(near - (after - 0.5)), kind="stable")[:wanted]]
    if len(nodes) * method.conditions > 4:
        return _on_polynomial(seconds[nodes], states[nodes], method)
    pair, duration = states[after - 1 : after + 1], seconds[after] - seconds[after - 1]
    fraction = -seconds[after - 1] / duration
    return np.hstack(curves.state_between(pair[:, :3], pair[:, 3:], duration, fraction))


def _on_polynomial(seconds: Floats, states: Floats, method: Method) -> Floats:
    """Time is scaled to ±1 and the basis is Chebyshev's, which keeps the equations well posed."""
    middle, half = (seconds.max() + seconds.min()) / 2, np.ptp(seconds) / 2
    nodes, zero = (seconds - middle) / half, -middle / half
    degree = len(nodes) * method.conditions - 1
    if method.name == "LAGRANGE":
        basis = chebyshev.chebvander(nodes, degree)
        return np.asarray(chebyshev.chebval(zero, np.linalg.lstsq(basis, states, rcond=None)[0]))
    slopes = chebyshev.chebval(nodes, chebyshev.chebder(np.eye(degree + 1))).T
    basis = np.vstack([chebyshev.chebvander(nodes, degree), slopes])
    targets = np.vstack([states[:, :3], states[:, 3:] * half])
    terms = np.linalg.lstsq(basis, targets, rcond=None)[0]
    velocity = chebyshev.chebval(zero, chebyshev.chebder(terms)) / half
    return np.hstack([chebyshev.chebval(zero, terms), velocity])
