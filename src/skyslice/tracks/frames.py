"""Reference frames and time scales, by IAU 2006/2000A.

UT1 is taken as UTC, and polar motion as zero, because both are measured and would need a
download. That turns the Earth by at most 0.9 s: 420 m on the equator.
"""

import warnings

import erfa
import numpy as np
from numpy.typing import NDArray

from skyslice.arrays import Floats
from skyslice.errors import ArgumentError

_JULIAN_1970, _DAY = 2440587.5, 86_400.0
_KNOT_SECONDS = 6 * 3600.0  # precession and nutation are linear over this to 0.001″
_CELESTIAL = (
    "GCRF",
    "ICRF",
    "EME2000",
    "J2000",
)  # they differ by 0.02″, under a metre in low orbit
_SECONDS_AHEAD_OF_TAI = {"TAI": 0.0, "GPS": -19.0, "TT": 32.184, "TDB": 32.184}

TIME_SCALES = ("UTC", "UT1", *_SECONDS_AHEAD_OF_TAI)


def is_earth_fixed(frame: str) -> bool:
    return frame.startswith("ITRF")


def check_frame(frame: str) -> str:
    if not (is_earth_fixed(frame) or frame in (*_CELESTIAL, "TEME")):
        known = ", ".join((*_CELESTIAL, "TEME", "ITRF"))
        raise ArgumentError(f"The frame {frame!r} cannot be related to the Earth. Known: {known}.")
    return frame


def to_earth_fixed(frame: str, seconds: Floats, vectors: Floats) -> Floats:
    """Rotate (n, 3) vectors at UTC `seconds` since 1970 into the Earth-fixed frame."""
    if is_earth_fixed(check_frame(frame)):
        return vectors
    known = ~np.isnan(seconds)
    days = np.where(known, seconds, 0) / _DAY
    if frame == "TEME":
        angle = erfa.gmst82(_JULIAN_1970, days)
    else:
        angle = erfa.era00(_JULIAN_1970, days)
        vectors = _to_intermediate(days * _DAY, vectors)
    x, y, z = np.where(known[:, None], vectors, np.nan).T
    return np.stack(
        [x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle), z], axis=1
    )


def to_utc(scale: str, dates: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """Convert clock readings in one of `TIME_SCALES`."""
    if scale not in _SECONDS_AHEAD_OF_TAI:
        return dates
    days = (dates - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    ahead = np.full(len(dates), _SECONDS_AHEAD_OF_TAI[scale])
    if scale == "TDB":
        ahead += erfa.dtdb(_JULIAN_1970, days, 0, 0, 0, 0)
    leaps = np.zeros(len(dates))
    with warnings.catch_warnings(action="ignore", category=erfa.ErfaWarning):  # years to come
        for _ in range(2):  # the table is looked up by UTC
            leaps = erfa.dat(*erfa.jd2cal(_JULIAN_1970, days - (ahead + leaps) / _DAY))
    return dates - np.round((ahead + leaps) * 1e6).astype("timedelta64[us]")


def _to_intermediate(seconds: Floats, vectors: Floats) -> Floats:
    whole, fraction = np.divmod(seconds / _KNOT_SECONDS, 1)
    knots, index = np.unique(whole, return_inverse=True)
    terrestrial_time = (knots[:, None] + [0, 1]) * _KNOT_SECONDS + 69.184  # a minute off is 0.0001″
    matrices = erfa.c2i06a(_JULIAN_1970, terrestrial_time / _DAY)
    before, after = (np.einsum("nij,nj->ni", matrices[index, side], vectors) for side in (0, 1))
    return before + fraction[:, None] * (after - before)
