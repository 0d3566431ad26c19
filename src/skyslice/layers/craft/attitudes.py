"""How a craft is turned. An attitude's matrix has the craft's x, y and z as its columns."""

from typing import TypeAlias

import numpy as np

from skyslice.base import ellipsoids, geodesy
from skyslice.base.arrays import Floats, as_floats
from skyslice.base.errors import ArgumentError, unknown_name
from skyslice.base.times import as_dates
from skyslice.tracks import leap_seconds, solar_system
from skyslice.tracks.leap_seconds import Dates
from skyslice.tracks.solar_system import BODIES

Quaternions: TypeAlias = tuple[Dates, Floats]  # n times, and (n, 4) of x, y, z and w
Attitude: TypeAlias = str | Quaternions

RULES = ("nadir", "velocity", "inertial")
WORDS = (*RULES, *[facts.title for facts in BODIES.values()])

_UNIT = 1e-2  # how far from 1 a quaternion's length may be


def as_attitude(name: str, value: object) -> Attitude:
    """Convert one of `RULES`, a body's name, or a pair of times and quaternions."""
    if isinstance(value, str):
        if (rule := value.strip().lower()) in RULES:
            return rule
        if (body := solar_system.usual_body_name(value)) not in BODIES:
            raise unknown_name(name, value, WORDS, "a craft")
        return BODIES[body].title
    if not (isinstance(value, tuple | list) and len(value) == 2):
        raise ArgumentError(
            f"{name} must be {', '.join(RULES)}, a body's name or (times, quaternions); not "
            f"{value!r:.60}."
        )
    times, quaternions = np.ravel(as_dates("times", value[0])), as_floats("quaternions", value[1])
    if len(times) < 2 or quaternions.shape != (len(times), 4):
        raise ArgumentError(f"{name} needs two times or more, and (x, y, z, w) for each.")
    if not (np.diff(times) > np.timedelta64(0, "us")).all():
        raise ArgumentError(f"The times of the {name} must increase.")
    if not (abs(geodesy.lengths(quaternions) - 1) < _UNIT).all():
        raise ArgumentError(f"Each quaternion of the {name} must have the length 1.")
    return times.copy(), quaternions.copy()


def aligned(first: Floats, second: Floats) -> Floats:
    """Return unit vectors along `first`, and across it toward `second`, each as (n, 3).

    Where a vector gives no direction, any will do.
    """
    sizes = geodesy.lengths(first)[:, None]
    along = np.where(sizes == 0, (1.0, 0, 0), first / np.where(sizes == 0, 1, sizes))
    across = second - along * np.sum(second * along, axis=1, keepdims=True)
    for row in np.flatnonzero(geodesy.lengths(across) <= 1e-12 * geodesy.lengths(second)):
        across[row] = ellipsoids.across(along[row])[0]
    return np.array([along, across / geodesy.lengths(across)[:, None]])


def pointing(sight: Floats, velocity: Floats) -> Floats:
    """Return the attitudes with z along `sight`, and x as near the velocity as it can be."""
    z, x = aligned(sight, velocity)
    return np.stack([x, geodesy.cross(z, x), z], axis=2)


def heading(velocity: Floats, down: Floats) -> Floats:
    """Return the attitudes with x along the velocity, and z as near `down` as it can be."""
    x, z = aligned(velocity, down)
    return np.stack([x, geodesy.cross(z, x), z], axis=2)


class Slerped:
    """Attitudes between quaternions: a steady turn, the short way, from each to the next."""

    def __init__(self, given: Quaternions) -> None:
        from scipy.spatial.transform import Rotation, Slerp  # slow to import

        self._elapsed = leap_seconds.elapsed_seconds(given[0])
        self._slerp = Slerp(self._elapsed, Rotation.from_quat(given[1]))

    def at(self, elapsed: Floats) -> Floats:
        """Return (n, 3, 3) matrices, with NaN outside the quaternions' times."""
        within = np.clip(np.nan_to_num(elapsed), self._elapsed[0], self._elapsed[-1])
        is_known = abs(within - elapsed) < 1e-6
        return np.where(is_known[:, None, None], self._slerp(within).as_matrix(), np.nan)
