"""UTC's leap seconds, for which datetime64 has no room.

A day that ends with one has its last 1.001 s squeezed into its last millisecond: 23:59:60.5 is
kept as 23:59:59.9995. So every other time reads as the clock did, times stay in order, and the time
that has really passed between two of them can be worked out again, to a millisecond.

*Elapsed* time is UTC since 1970, plus the leap seconds that had been added by then.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from skyslice.base.arrays import Booleans, Floats, Integers

Dates = NDArray[np.datetime64]

TAI_AHEAD_OF_ELAPSED = 10  # s: as of UTC on 1 January 1972, when it began to leap whole seconds

_SECOND, _SQUEEZED = 1_000_000, 1000  # µs
_MANY = 1000  # times, from which it pays to look whether a leap second lies among them


def elapsed(dates: Dates) -> Dates:
    """Return the elapsed times of UTC `dates`."""
    return _translated(dates, *_edges())


def utc(elapsed: Dates) -> Dates:
    """Invert `elapsed`."""
    on_clock, passed = _edges()
    return _translated(elapsed, passed, on_clock)


def elapsed_on_clock(readings: Dates, in_sixtieth_second: Booleans) -> Dates:
    """Return the elapsed times of UTC as it was written, where 23:59:60 has run on to 00:00:00."""
    midnights = _edges()[0][1::2].astype("datetime64[us]")
    within_day = readings - in_sixtieth_second * np.timedelta64(1, "s")
    return readings + np.searchsorted(midnights, within_day, side="right") * np.timedelta64(1, "s")


def elapsed_seconds(dates: Dates) -> Floats:
    """Return the elapsed times of UTC `dates`, in seconds."""
    return (elapsed(dates) - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def elapsed_of_seconds(utc: Floats) -> Floats:
    """Return the elapsed seconds of UTC seconds since 1970."""
    on_clock, passed = _edges()
    return utc + np.interp(utc, on_clock / _SECOND, (passed - on_clock) / _SECOND)


def utc_seconds(elapsed: Floats) -> Floats:
    """Return the UTC seconds since 1970 of elapsed seconds."""
    on_clock, passed = _edges()
    return elapsed + np.interp(elapsed, passed / _SECOND, (on_clock - passed) / _SECOND)


def edges_in_seconds() -> Floats:
    """Return the elapsed seconds at which each squeeze begins and ends."""
    return _edges()[1] / _SECOND


@cache
def _edges() -> tuple[Integers, Integers]:
    """Return the µs at which each squeeze begins and ends: in UTC, and elapsed."""
    import erfa  # here, since all tracks import this module and few need the table

    table = erfa.leap_seconds.get()
    table = table[table["tai_utc"] > TAI_AHEAD_OF_ELAPSED]
    months = ((table["year"] - 1970) * 12 + table["month"] - 1).astype("datetime64[M]")
    midnights = months.astype("datetime64[us]").view(np.int64)
    on_clock = midnights[:, None] + [-_SQUEEZED, 0]
    added = np.arange(len(table))[:, None] + [0, 1]
    return on_clock.ravel(), (on_clock + added * _SECOND).ravel()


def _translated(dates: Dates, edges: Integers, new_edges: Integers) -> Dates:
    """Shift by an amount that changes only within the squeezes. NaT stays."""
    dates = dates.astype("datetime64[us]", copy=False)
    counts, shifts = dates.view(np.int64), new_edges - edges
    if counts.size > _MANY:
        extremes = counts.min(), counts.max()
        least, most = np.interp(extremes, edges, shifts)
        if least == most and extremes[0] > edges[0]:  # all alike, and none NaT
            return (counts + round(least)).view(dates.dtype)
    shift = np.interp(counts, edges, shifts)
    return dates + np.round(shift).astype("timedelta64[us]")
