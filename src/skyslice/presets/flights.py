"""Curtains and routes from the command line's options, and the time of the map beside them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.base.times import Time
from skyslice.fields.between_times import varies
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.layers.sections.layer import Section
from skyslice.layers.sections.walls import VerticalSection
from skyslice.presets.reading import tracks_in
from skyslice.presets.request import Request
from skyslice.tracks.routes import Route
from skyslice.tracks.tracks import PRESSURE_ALTITUDE, Tracks

WallPath: TypeAlias = Sequence[tuple[float, float]] | Route | Tracks
Span: TypeAlias = tuple[np.datetime64, np.datetime64]


def paths_of(
    request: Request, fields: Fields | None, given: WallPath | None = None
) -> list[WallPath]:
    """Return each wall's waypoints, route or track."""
    paths: list[WallPath] = [*request.paths]
    if given is not None:
        paths.append(given)
    if request.along:
        paths.append(tracks_in(request.along, request))
    request.use("paths", "along", "departure", "speed", "flight_levels")
    if not request.plans_a_flight:
        return paths
    if not paths or request.departure is None or request.speed is None:
        raise ArgumentError(
            "A route needs --departure and --speed, with --along PLAN or with --path and "
            "--flight-levels."
        )
    return [
        route_along(path, request.flight_levels, request.departure, request.speed, fields)
        for path in paths
    ]


def route_along(
    path: WallPath,
    flight_levels: Sequence[float] | None,
    departure: Time | str,
    speed: float,
    fields: Fields | None,
) -> Route:
    """A track's geometric heights become flight levels through the model, as it is flown."""
    if isinstance(path, Tracks) and flight_levels is None and path.vertical == ("height",):
        passed = Route(path, 0, departure=departure, speed=speed).plan.time
        if path.height_reference != PRESSURE_ALTITUDE and fields is not None:
            try:
                path = replace(path, time=passed).with_pressure(fields)
            except ArgumentError as error:
                raise ArgumentError(
                    f"{error} So it gives no flight levels: name them with --flight-levels."
                ) from None
    return Route(path, flight_levels, departure=departure, speed=speed)


def span_of(path: WallPath) -> Span | None:
    """Return the first and last time of a route or a track, if it has any."""
    track = path.plan if isinstance(path, Route) else path
    if not isinstance(track, Tracks) or track.time is None:
        return None
    known = track.time[~np.isnat(track.time)]
    return (known.min(), known.max()) if known.size else None


def flights_in(sections: Iterable[Section]) -> list[Span]:
    """Return when each of the walls that hang along a flight is flown."""
    spans = (span_of(each.path) for each in sections if isinstance(each, VerticalSection))
    return [span for span in spans if span]


def timed_by_scene(sections: Iterable[Section]) -> list[Field]:
    """Return the fields that are shown at the scene's time. A curtain has times of its own."""
    return [
        field
        for section in sections
        if not (isinstance(section, VerticalSection) and section.columns.sampled_at is not None)
        for field in section.inputs
        if varies(field)
    ]


def step_near(fields: Sequence[Field], span: Span) -> Time | None:
    """Return the first field's step that is nearest a span's start, if its times reach the span."""
    axis = fields[0].times if fields else ()
    if not (axis and isinstance(axis[0], np.datetime64)):
        return None
    if span[1] < axis[0] or axis[-1] < span[0]:
        return None
    return min(axis, key=lambda step: abs(times.seconds_between(step, span[0])))
