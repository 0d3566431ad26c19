"""`compute_parcels`."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from skyslice.base import forks, geodesy, times
from skyslice.base.arrays import Floats, as_number
from skyslice.base.errors import ArgumentError
from skyslice.base.interrupts import check, result_of, uninterrupted
from skyslice.base.progress import progress
from skyslice.fields.between_times import gaps_in
from skyslice.fields.collection import Fields
from skyslice.fields.volume import on_level
from skyslice.fields.wind import Wind, omega_words
from skyslice.tasks import cluster
from skyslice.tracks.parcels import measurements, on_meshes, stepping
from skyslice.tracks.parcels import seeds as seeding
from skyslice.tracks.parcels.flow import Flow
from skyslice.tracks.parcels.stepping import Air, MeshDomain, Parcels
from skyslice.tracks.routes import Route
from skyslice.tracks.sampling import pressure_of
from skyslice.tracks.tracks import ENDING, Tracks, concatenate

MOST_POINTS = 100_000_000

_BATCH = 2048  # parcels for a thread at a time
_MESH_BATCH = 8192  # more, since each search for triangles has a cost of its own
_CELL_SPEED = 40.0  # m/s: by default, air this fast takes a step or more to cross a cell

OnPiece = Callable[[Tracks, float], object]


def compute_parcels(
    fields: Fields | Wind,
    lon: Any = None,
    lat: Any = None,
    pressure: Any = None,
    start: Any = None,
    hours: float = 48,
    *,
    seeds: Any = None,
    member: Any = None,
    step_minutes: float | None = None,
    output_minutes: float = 60,
    isobaric: bool = False,
    steady: bool = False,
    every_minutes: float | None = None,
    keep: Sequence[str] | bool | None = None,
) -> Tracks:
    """Carry air parcels with u, v and omega, by RK4.

    Parameters
    ----------
    lon, lat, pressure
        Where they start, as arrays that broadcast. Or else give
    seeds
        `box_seeds`, a section, or `Tracks` or a `Route`, each of whose points starts a parcel at
        its own time.
    every_minutes
        Parcels start this far apart in time along the seeds' tracks, and not at each point.
    keep
        The seeds' variables that each parcel keeps, with "seed_" before their names: some, True
        for all, or False. By default all, if they take under 200 MB. With any comes "seed_time",
        in hours since the midnight before the first start.
    start
        By default the wind's first time, or going back its last.
    hours
        Negative goes back. The points are in the order in which they were computed.
    member
        A member's number, a list of them, or "all", which adds a variable "member".
    step_minutes, output_minutes
        The longest step, by default 10 or less on a fine grid; and the time between points.
    isobaric, steady
        Ignore omega; keep the wind of the start.

    A parcel that meets the ground, or a lowest level near it, slides along until omega lifts it.
    The result's `endings` say why each ended.

    Examples
    --------
    >>> fields = ss.demo_fields(2.5, 20)
    >>> back = ss.compute_parcels(fields, lon=[0, 5], lat=50, pressure=400, hours=-12)
    >>> back.endings.tolist(), len(back[0]["lon"])
    (['finished', 'finished'], 13)
    """
    run = Run.of(
        fields,
        lon,
        lat,
        pressure,
        start,
        hours,
        seeds,
        member,
        step_minutes,
        output_minutes,
        isobaric,
        steady,
        every_minutes,
        keep,
    )
    with progress("Computing parcels", 1) as advance:
        return run.compute(lambda piece, share: advance(share))


@dataclass(frozen=True, eq=False)
class Run:
    """A checked request for parcels. `step` and `output` are seconds, negative going back."""

    wind: Wind
    seeds: Tracks
    seconds: float
    step: float
    output: float
    members: tuple[int | None, ...]
    isobaric: bool
    steady: bool

    @classmethod
    def of(
        cls, fields: Any, lon: Any = None, lat: Any = None, pressure: Any = None, start: Any = None,
        hours: float = 48, seeds: Any = None, member: Any = None, step_minutes: float | None = None,
        output_minutes: float = 60, isobaric: bool = False, steady: bool = False,
        every_minutes: float | None = None, keep: Sequence[str] | bool | None = None,
    ) -> "Run":  # fmt: skip
        if not isinstance(fields, Fields | Wind):
            raise ArgumentError(
                f"Parcels need what open_fields gives, or a Wind; not {fields!r:.60}."
            )
        wind = fields.wind if isinstance(fields, Fields) else fields
        flow, seconds = (
            Flow(wind, isobaric, steady),
            3600 * as_number("hours", hours, -1e5, 1e5, "hour"),
        )
        usual = float(np.clip(flow.grid.spacing / _CELL_SPEED, 5, 600))
        step = (
            usual
            if step_minutes is None
            else 60 * as_number("step_minutes", step_minutes, 1e-3, 360, "minute")
        )
        output, sense = (
            60 * as_number("output_minutes", output_minutes, 0.01, 1e7, "minute"),
            -1 if seconds < 0 else 1,
        )
        placed = _placed(fields, lon, lat, pressure, seeds, every_minutes, keep)
        placed = _timed(placed, flow, start, sense)
        _check_gaps(flow, times.as_seconds("start", placed.time), seconds)
        members = _members(wind, member)
        points = len(placed) * len(members) * (abs(seconds) / output + 2)
        if points > MOST_POINTS:
            raise ArgumentError(
                f"That makes over {MOST_POINTS:,} points. Take fewer parcels, or raise "
                "output_minutes."
            )
        return cls(
            wind,
            measurements.settled(placed, points, was_asked=keep is not None),
            seconds,
            sense * step,
            sense * output,
            members,
            bool(isobaric),
            bool(steady),
        )

    def compute(self, on_piece: OnPiece) -> Tracks:
        """`on_piece` gets the share that is done, and of one member each parcel's next point.

        Only the result is `measured`.
        """
        if len(self.members) == 1:
            return self.measured(self.of_member(self.members[0], on_piece))
        parts = []
        for part in cluster.each(partial(Run.of_member, self), self.members):
            parts.append(part)
            on_piece(part, len(parts) / len(self.members))
        return self.measured(concatenate(parts, parts[0].origin))

    def measured(self, parcels: Tracks) -> Tracks:
        """Return parcels, or a piece of them, with what they keep of their seeds."""
        return measurements.carried(parcels, self.seeds)

    @uninterrupted
    def of_member(
        self, member: int | None, on_piece: OnPiece = lambda piece, share: None
    ) -> Tracks:
        flow = Flow(self.wind, self.isobaric, self.steady)
        parcels, pieces = self._parcels(flow), [self.first_points(member)]
        for moved, share in _spans(flow, parcels, self, member):
            places = (
                geodesy.wrap_longitude(parcels.lon[moved]),
                parcels.lat[moved],
                parcels.pressure[moved] / 100,
            )
            pieces.append(
                self._piece(
                    np.append(0, np.cumsum(moved)),
                    places,
                    times.dates_of(parcels.seconds[moved]),
                    member,
                )
            )
            on_piece(pieces[-1], share)
        tracks = _joined(pieces)
        tracks[ENDING][tracks.offsets[1:] - 1] = np.where(
            parcels.ending, parcels.ending, stepping.LEFT_TIMES
        )
        return tracks

    def first_points(self, member: int | None) -> Tracks:
        places = (
            geodesy.wrap_longitude(self.seeds["lon"]),
            self.seeds["lat"],
            self.seeds["pressure"],
        )
        return self._piece(self.seeds.offsets, places, self.seeds.time, member)

    def _piece(
        self, offsets: Any, places: tuple[Floats, ...], time: Any, member: int | None
    ) -> Tracks:
        variables = dict(zip(("lon", "lat", "pressure"), places, strict=True))
        variables[ENDING] = np.broadcast_to(0.0, offsets[-1])
        if member is not None:
            variables["member"] = np.broadcast_to(float(member), offsets[-1])
        kind = "steady " * self.steady + "isobaric " * self.isobaric
        origin = f"{kind}parcels in {self.wind.u.origin}"
        if not self.isobaric and (words := omega_words(self.wind)) != "omega":
            origin += f" ({words})"
        if member is None and (members := self.wind.u.members):
            origin += f", member {members[self.wind.u.pinned_member or 0]}"
        return Tracks(offsets, variables, time, origin=origin)

    def _parcels(self, flow: Flow) -> Parcels:
        lon, lat, pascals = (
            self.seeds["lon"].copy(),
            self.seeds["lat"].copy(),
            100 * self.seeds["pressure"],
        )
        seconds, (column, row) = (
            times.as_seconds("start", self.seeds.time),
            flow.grid.locate(lon, lat),
        )
        ending = np.full(len(lon), stepping.MOVING if self.seconds else stepping.FINISHED)
        if len(flow.domain.points):
            ending[np.isnan(column)] = stepping.LEFT_DOMAIN
        if not flow.steady:
            ending[(seconds < flow.stored[0]) | (seconds > flow.stored[-1])] = stepping.LEFT_TIMES
        ceiling = pascals + (0 if self.isobaric else np.nan)
        return Parcels(
            lon, lat, pascals, ceiling, column, row, seconds, seconds + self.seconds, ending
        )


def _spans(
    flow: Flow, parcels: Parcels, run: Run, member: int | None
) -> Iterator[tuple[Any, float]]:
    """Advance from stop to stop. At each output time, yield which parcels have a new point."""
    sense, waiting = int(np.sign(run.step)), parcels.ending == stepping.MOVING
    if not waiting.any():
        return
    first, last = (
        sense * end(sense * each[waiting])
        for end, each in ((np.min, parcels.seconds), (np.max, parcels.last))
    )
    stored = np.array([first]) if flow.steady else flow.stored[::sense]
    last = last if flow.steady else sense * min(sense * last, sense * stored[-1])
    outputs = {*np.arange(first, last, run.output)[1:].tolist(), last}
    stops = sorted(
        {*outputs, *stored[(stored - first) * (last - stored) > 0]} - {first}, reverse=sense < 0
    )
    read_air = uninterrupted(flow.air)  # for a fork to wait for
    written, begun, now = parcels.seconds.copy(), ~waiting, first
    with _threads() as pool:
        airs: dict[float, Future[Air]] = {}
        for stop in stops:
            check()
            forks.give_way()
            index = int(np.searchsorted(sense * stored, sense * now, "right")) - 1
            wanted = [
                t
                for k, t in enumerate(stored[index : index + 3])
                if k < 2 or sense * stored[index + 1] < sense * last
            ]
            starting = ~begun & (sense * parcels.seconds < sense * stop)
            begun |= starting
            if (begun & (parcels.ending == stepping.MOVING)).any():
                airs = {t: airs[t] for t in wanted if t in airs}
                airs = {t: airs.get(t) or pool.submit(read_air, t, member) for t in wanted}
                _advance(
                    pool,
                    flow,
                    parcels,
                    [result_of(airs[t]) for t in wanted[:2]],
                    starting,
                    stop,
                    run.step,
                )
            now = stop
            if stop in outputs:
                yield parcels.seconds != written, float((stop - first) / (last - first))
                written = parcels.seconds.copy()
                if parcels.ending.all():
                    return


@contextmanager
def _threads() -> Iterator[ThreadPoolExecutor]:
    """Yield a pool whose work is given up, and not waited for, after an error or an interrupt."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _advance(
    pool: ThreadPoolExecutor,
    flow: Flow,
    parcels: Parcels,
    airs: list[Air],
    starting: Any,
    stop: float,
    step: float,
) -> None:
    before, after = airs[0], airs[-1]
    if starting.any() and len(before.surface):
        places = flow.grid.weights_at(parcels.lon[starting], parcels.lat[starting])
        first, second = (
            on_level(flow.on_grid(air.surface)[None], np.zeros(1, int), places)
            for air in (before, after)
        )
        share = (parcels.seconds[starting] - before.seconds) / (after.seconds - before.seconds or 1)
        buried = parcels.pressure[starting] > (first + share * (second - first)) * (1 + 1e-6)
        parcels.ending[np.flatnonzero(starting)[buried]] = stepping.UNDER_GROUND

    domain, size = flow.domain, _MESH_BATCH if flow.grid.is_mesh else _BATCH

    def work(start: int) -> None:
        part = Parcels._make(array[start : start + size] for array in parcels)
        if isinstance(domain, MeshDomain):
            on_meshes.advance(part, flow.grid, domain, before, after, float(stop), step)
        else:
            stepping.advance(part, domain, before, after, float(stop), step)

    for batch in [pool.submit(work, start) for start in range(0, len(parcels.lon), size)]:
        result_of(batch)


def _joined(pieces: list[Tracks]) -> Tracks:
    """Each piece has one point of a track, or none."""
    offsets: Any = sum(piece.offsets for piece in pieces)
    variables = {name: np.empty(offsets[-1]) for name in pieces[0].variables}
    whole = replace(
        pieces[0],
        offsets=offsets,
        variables=variables,
        time=np.empty(offsets[-1], "datetime64[us]"),
    )
    free = offsets[:-1].copy()
    while pieces:
        piece = pieces.pop(0)
        having = np.diff(piece.offsets) > 0
        for name in (*variables, "time"):
            whole[name][free[having]] = piece[name]
        free += having
    return whole


def _placed(
    fields: Any, lon: Any, lat: Any, pressure: Any, seeds: Any, minutes: float | None, keep: object
) -> Tracks:
    if [each is None for each in (lon, lat, pressure)] != [seeds is not None] * 3:
        raise ArgumentError("Give lon, lat and pressure, or else seeds.")
    if seeds is None:
        if minutes is not None or keep:
            raise ArgumentError("every_minutes and keep go with seeds=, such as a flight.")
        placed = seeding.points(lon, lat, pressure)
        if not placed.valid.all():
            raise ArgumentError("lon, lat and pressure must not hold NaN.")
    else:
        given = seeds.track if isinstance(seeds, Route) else seeds
        if minutes is not None:  # a curtain has its seeds along its flight
            given = getattr(given, "track", None) or given
        given = given.seeds() if hasattr(given, "seeds") else given
        if not (isinstance(given, Tracks) and given.geographic):
            raise ArgumentError(
                f"seeds must be a section, or tracks in lon and lat; not {seeds!r:.60}."
            )
        names = measurements.names_to_keep(given, keep, is_timed=minutes is not None)
        if minutes is not None:
            minutes = as_number("every_minutes", minutes, 1e-3, 1e7, "minute")
            given = measurements.at_intervals(given, minutes)
        pressure = pressure_of(given, fields if isinstance(fields, Fields) else None)
        known = given.valid & ~np.isnan(pressure) & (given.time is None or ~np.isnat(given.time))
        time = None if given.time is None else given.time[known]
        placed = seeding.points(given["lon"][known], given["lat"][known], pressure[known], time)
        placed = measurements.measured(placed, given, known, names)
    if not placed.offsets[-1]:
        raise ArgumentError("There is no point for a parcel to start from.")
    return placed


def _timed(seeds: Tracks, flow: Flow, start: Any, sense: int) -> Tracks:
    u = flow.fields[0]
    if start is None and seeds.time is None:
        if not u.times:
            raise ArgumentError(f"{u.origin} names no time. Give start=.")
        start = (
            times.from_seconds(flow.stored[::sense][0])
            if len(flow.stored)
            else u.times[u.pinned_time or 0]
        )
    try:
        time = np.broadcast_to(
            times.as_dates("start", seeds.time if start is None else start).ravel(), len(seeds)
        )
    except ValueError as error:
        raise ArgumentError(f"start must be one time, or one for each parcel. {error}") from None
    seconds = times.as_seconds("start", time)
    if np.isnan(seconds).any() or (
        len(flow.stored) > 1
        and not np.any((seconds >= flow.stored[0]) & (seconds <= flow.stored[-1]))
    ):
        raise ArgumentError(
            f"The parcels start at {times.caption(time[0])}, and the wind in {u.origin} has "
            f"{times.describe(u.times)}."
        )
    return replace(seeds, time=time.copy())


def _check_gaps(flow: Flow, starts: Floats, seconds: float) -> None:
    for gap in () if flow.steady else gaps_in(flow.stored):
        if np.any((starts + max(seconds, 0) > gap[0]) & (starts + min(seconds, 0) < gap[1])):
            first, last = (times.caption(times.from_seconds(each)) for each in gap)
            raise ArgumentError(
                f"The wind in {flow.fields[0].origin} has nothing between {first} and {last}. Open "
                "the files that are missing, or take fewer hours."
            )


def _members(wind: Wind, member: Any) -> tuple[int | None, ...]:
    if member is None:
        return (None,)
    numbers = (
        wind.u.members if isinstance(member, str) and member == "all" else np.ravel(member).tolist()
    )
    for number in numbers or [member]:
        wind.u.sel(member=number)  # raises, and lists the members
    return tuple(numbers)
