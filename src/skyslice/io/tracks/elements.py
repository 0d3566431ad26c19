"""Turns mean orbital elements into tracks with SGP4, in the TEME frame."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sgp4.api import WGS72, Satrec

from skyslice.io.tracks import faults
from skyslice.io.tracks.faults import Fault
from skyslice.io.tracks.options import Options
from skyslice.progress import progress
from skyslice.tracks.tracks import Tracks, as_names

_DAY = 86_400_000_000  # µs
_DAYS_BEFORE_1970 = 7306  # SGP4 counts from 31 December 1949
_STEP_MINUTES = (1, 2, 5, 10)
_USUAL_POINTS = 2_000_000  # above this, steps are made longer
_FARTHEST_DAYS = 36_525  # from the epoch; deep-space orbits are integrated all the way


class ElementSet(NamedTuple):
    """Angles in degrees, and the mean motion in revolutions a day."""

    name: str
    place: str  # in the file
    epoch: int  # µs since 1970
    mean_motion: float
    eccentricity: float
    inclination: float
    node: float
    perigee: float
    anomaly: float
    drag: float  # B*, per Earth radius


def propagate(sets: Sequence[ElementSet], options: Options) -> Tracks:
    """Follow each set for `hours`, from `start` or else from its own epoch."""
    if not sets:
        raise Fault("it holds no element set")
    minutes = abs(options.hours) * 60
    step = next((s for s in _STEP_MINUTES if len(sets) * minutes / s <= _USUAL_POINTS), 10)
    count = math.ceil(minutes / step) + 1
    faults.check_size(len(sets) * count, 7)
    elapsed = np.round(np.linspace(0, options.hours * 3600e6, count)).astype(np.int64)
    time, states = np.empty((len(sets), count), np.int64), np.empty((6, len(sets), count))
    with progress("Propagating orbits", len(sets)) as advance:
        for index, each in enumerate(sets):
            start = each.epoch if options.start is None else options.start.astype(np.int64)
            time[index] = start + elapsed
            states[:, index] = _states(each, (time[index] - each.epoch) / _DAY)
            advance(index)
    return Tracks(
        np.arange(len(sets) + 1) * count,
        dict(zip(("x", "y", "z", "vx", "vy", "vz"), states.reshape(6, -1), strict=True)),
        time.ravel().view("datetime64[us]"),
        names=as_names(each.name for each in sets),
        frame="TEME",
        centre="EARTH",
    )


def _states(each: ElementSet, days: np.ndarray) -> np.ndarray:
    """Past a decay SGP4 can give numbers again, which mean nothing."""
    if np.abs(days).max() > _FARTHEST_DAYS:
        raise Fault("start= lies more than a century from these elements' epoch", each.place)
    satellite, outward = _satellite(each), np.argsort(np.abs(days), kind="stable")
    errors, position, velocity = satellite.sgp4_array(
        np.full(len(days), satellite.jdsatepoch), satellite.jdsatepochF + days[outward]
    )
    states = np.empty((len(days), 6))
    states[outward] = np.hstack([position, velocity]) * 1000
    states[outward[np.logical_or.accumulate(errors != 0)]] = np.nan
    return states.T


def _satellite(each: ElementSet) -> Satrec:
    limits = {
        "mean motion": 1e-3 < each.mean_motion < 20,
        "eccentricity": 0 <= each.eccentricity < 1,
        "inclination": 0 <= each.inclination <= 180,
        "node, perigee or anomaly": all(
            abs(a) <= 720 for a in (each.node, each.perigee, each.anomaly)
        ),
        "drag term": abs(each.drag) < 1e3,
    }
    for name, possible in limits.items():
        if not possible:
            raise Fault(f"the {name} is impossible for a satellite of the Earth", each.place)
    satellite = Satrec()
    satellite.sgp4init(
        WGS72, "i", 0, each.epoch / _DAY + _DAYS_BEFORE_1970, each.drag, 0.0, 0.0,
        each.eccentricity, *map(math.radians, (each.perigee, each.inclination, each.anomaly)),
        each.mean_motion * math.tau / 1440, math.radians(each.node),
    )  # fmt: skip
    return satellite
