"""A course as it is flown: the wind triangle on each stretch, and the times that follow.

The aircraft keeps to the great circles, so the places are known beforehand. The air is sampled
there at each step of the forecast, and a march along the stretches finds the times. Where the
heights depend on those times, as in a climb at a given rate, the two are repeated until they agree.
"""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from skyslice.base import standard_atmosphere
from skyslice.base.arrays import Booleans, Floats, Integers
from skyslice.fields.field import Field
from skyslice.fields.wind import Wind
from skyslice.tasks.patience import UnreadError
from skyslice.tracks.flying.course import LONGEST_IN_PLACE, Course, Timing
from skyslice.tracks.flying.rows import OFF_LEVELS, SOUND, U, V

SpeedKind = Literal["speed", "airspeed", "mach"]

_MOST_ROUNDS = 8
_MOST_IN_PLACE = 200  # points of one hold or spiral
_SAME_TIME = 1e-3  # s

_has_flown = threading.Event()  # and so the kernels are loaded


class Profile(NamedTuple):
    """The points of a flight, in the order in which they are passed."""

    leg: Integers
    places: Floats
    seconds: Floats
    heights: Floats


@dataclass(frozen=True, eq=False)
class Flight:
    """Each array has a value for each stretch of the course. Speeds are m/s."""

    course: Course
    timing: Timing
    ground_speeds: Floats
    airspeeds: Floats  # NaN where a speed over the ground is given, and no wind
    met: Floats  # the air as it is passed, on (row, stretch); NaN where the forecast has none
    inside: Booleans  # whether the forecast's domain holds it
    stopped: int | None = None  # the stretch whose wind cannot be beaten; what follows is unknown

    @cached_property
    def profile(self) -> Profile:
        """The stretches' ends, the points of holds and spirals, and where level flight ends."""
        course, timing = self.course, self.timing
        last = len(course.lengths) - 1
        leg, places = np.append(course.leg, last), course.places
        seconds = np.append(timing.starts, timing.arrivals[-1])
        if course.climb_rate or course.holds.any():
            more = [(leg, places, seconds), *self._pauses(), self._corners(seconds)]
            leg, places, seconds = map(np.concatenate, zip(*more, strict=True))
            order = np.lexsort((places, seconds, leg))
            leg, places, seconds = leg[order], places[order], seconds[order]
        return Profile(leg, places, seconds, course.heights_at(leg, places, seconds, timing))

    @cached_property
    def spirals(self) -> Floats:
        """The seconds at the end of each leg that it takes to finish its climb or descent."""
        rest = self.course.climb_times - self.course.by_leg(self.timing.durations)
        return np.where(rest > _SAME_TIME, rest, 0)

    @property
    def winds(self) -> tuple[Floats, Floats]:
        """The eastward and northward wind."""
        return self.met[U], self.met[V]

    def seconds_at(self, distances: Floats) -> Floats:
        """Return when the aircraft first comes so many metres along."""
        course, timing = self.course, self.timing
        ends = course.metres.cumsum()
        stretch = np.minimum(ends.searchsorted(distances - 0.01), len(ends) - 1)
        to_go = (ends[stretch] - distances) / self.ground_speeds[stretch]
        seconds = timing.starts[stretch] + timing.durations[stretch] - to_go
        return np.where(distances > 0, seconds, 0)

    def _pauses(self) -> list[tuple[Integers, Floats, Floats]]:
        arrivals, leavings = self.timing.arrivals, self.timing.leavings
        last, found = len(self.spirals) - 1, []
        for waypoint in np.flatnonzero(self.course.holds).tolist():
            seconds = _in_place(arrivals[waypoint], leavings[waypoint])
            own = seconds[1:] if waypoint > last else seconds[:-1]
            found.append((min(waypoint, last), waypoint, own))
        for leg in np.flatnonzero(self.spirals).tolist():
            seconds = _in_place(arrivals[leg + 1] - self.spirals[leg], arrivals[leg + 1])
            found.append((leg, leg + 1, seconds[:-1]))
        return [(np.full(len(s), leg), np.full(len(s), float(at)), s) for leg, at, s in found]

    def _corners(self, known: Floats) -> tuple[Integers, Floats, Floats]:
        """Return the tops of climbs and descents that lie between the `known` times."""
        course, timing = self.course, self.timing
        seconds = course.climb_starts(timing) + np.where(course.rises > 0, course.climb_times, 0)
        leg = np.flatnonzero((course.climb_times > 0) & (self.spirals + course.in_place == 0))
        stretch = np.maximum(known[:-1].searchsorted(seconds[leg], "right") - 1, 0)
        since, taken = seconds[leg] - known[stretch], timing.durations[stretch]
        new = (since > _SAME_TIME) & (since < taken - _SAME_TIME)
        leg, stretch = leg[new], stretch[new]
        places = course.places[stretch] + course.shares[stretch] * since[new] / taken[new]
        return leg, places, seconds[leg]


def _in_place(start: float, end: float) -> Floats:
    count = min(int(np.ceil((end - start) / LONGEST_IN_PLACE)), _MOST_IN_PLACE)
    return np.linspace(start, end, max(count, 1) + 1)


def in_still_air(course: Course, kind: SpeedKind, speeds: Floats) -> Flight:
    """Fly a course with no forecast. `speeds` has one for each leg."""
    given = speeds[course.leg]
    flown = given * SOUND * np.sqrt(250.0) if kind == "mach" else given
    timing = course.timed(flown)
    for _ in range(_MOST_ROUNDS if kind == "mach" else 0):
        kelvins = standard_atmosphere.temperature_at(course.middle_heights(timing))
        before, flown = flown, given * SOUND * np.sqrt(kelvins)
        timing = course.timed(flown)
        if np.abs(flown - before).max() < 1e-3:
            break
    unknown = np.full((OFF_LEVELS + 1, len(flown)), np.nan)
    airspeeds = unknown[0] if kind == "speed" else flown
    return Flight(course, timing, flown, airspeeds, unknown, np.ones(len(flown), bool))


def through_forecast(
    course: Course,
    kind: SpeedKind,
    speeds: Floats,
    departure: float,
    wind: Wind | None,
    temperature: Field | None,
    wait: bool = True,
) -> Flight:
    """Fly a course from `departure`, in seconds since 1970, through a wind or a temperature.

    Unless it may `wait`, it raises `UnreadError` where it would read a file or load its kernels.
    """
    if not (wait or _has_flown.is_set()):
        raise UnreadError
    from skyslice.tracks.flying import kernels  # numba is slow to import
    from skyslice.tracks.flying.air import Air

    way, timing = course.way, in_still_air(course, kind, speeds).timing
    air = Air(wind, temperature, way, departure, wait)
    inside = air.places_on(air.lead.grid).inside
    spirals = course.shares * course.in_place[course.leg]
    met = np.full((OFF_LEVELS + 1, len(spirals)), np.nan)
    ground_speeds, airspeeds = np.full((2, len(spirals)), np.nan)
    for _ in range(_MOST_ROUNDS if course.climb_rate else 1):
        heights = course.middle_heights(timing)
        if not air.move_to(100 * standard_atmosphere.pressure_at(heights)):
            break
        standard = standard_atmosphere.temperature_at(heights)
        if not len(air.table):
            air.add_step()
        while (outcome := kernels.march(
            air.table, air.steps - departure, air.bridged, air.has_more, course.leg, course.metres,
            spirals, way.east, way.north, course.holds, course.climb_times, speeds, kind == "mach",
            kind == "speed", standard, met, ground_speeds, airspeeds,
        )) == kernels.NEEDS_STEP:  # fmt: skip
            air.add_step()
        _has_flown.set()
        if outcome != kernels.ARRIVED:
            return Flight(course, timing, ground_speeds, airspeeds, met, inside, outcome)
        timing = course.timed(ground_speeds)
    if kind == "speed":
        airspeeds[np.isnan(met[U] + met[V])] = np.nan
    return Flight(course, timing, ground_speeds, airspeeds, met, inside)
