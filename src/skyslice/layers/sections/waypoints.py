"""Edits of a wall's waypoints, which keep what belongs to each with it."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Integers
from skyslice.base.errors import ArgumentError
from skyslice.fields.paths import Columns
from skyslice.layers.sections.paths import as_waypoints
from skyslice.tracks import curves
from skyslice.tracks.routes import KNOT, Route
from skyslice.tracks.tracks import Tracks

Point = tuple[float, float]

MOST_ROWS = 200


class Wall(Protocol):
    path: tuple[Point, ...] | Route | Tracks
    names: tuple[str, ...] | None

    @property
    def columns(self) -> Columns: ...
    @property
    def waypoints(self) -> tuple[Point, ...]: ...
    @property
    def waypoint_names(self) -> tuple[str, ...] | None: ...
    @property
    def track(self) -> Tracks | None: ...


def points_of(wall: Wall) -> tuple[Point, ...]:
    """Return those that can be edited: none of a track."""
    return () if isinstance(wall.path, Tracks) else wall.waypoints


def move(wall: Wall, places: dict[int, Point]) -> None:
    _set(wall, [(places.get(index, point), index) for index, point in enumerate(wall.waypoints)])


def insert(wall: Wall, index: int, place: Point) -> None:
    entries: list[tuple[Point, int | None]] = [(point, k) for k, point in enumerate(wall.waypoints)]
    _set(wall, [*entries[:index], (place, None), *entries[index:]])


def extend(wall: Wall, lon: float, lat: float) -> None:
    insert(wall, len(wall.waypoints), rounded(lon, lat))


def delete(wall: Wall, index: int) -> None:
    if len(wall.waypoints) <= 2:
        raise ArgumentError("A section needs two waypoints. Remove the layer instead.")
    _set(wall, [(point, k) for k, point in enumerate(wall.waypoints) if k != index])


def rename(wall: Wall, names: tuple[str, ...], index: int, name: str) -> None:
    names = (*names[:index], name.strip(), *names[index + 1 :])
    if isinstance(route := wall.path, Route):
        wall.path, wall.names = replace(route, names=[names[k] for k in _owners(route)]), None
    else:
        wall.names = names


def named(route: Route, names: tuple[str, ...]) -> Route:
    """Return a route whose waypoints have the names that its wall shows."""
    if len(names) != route.moves.sum():  # it has been edited since they were chosen
        return route
    own = route.names or [""] * len(route.waypoints)
    return replace(
        route,
        names=[
            names[owner] if moves or not name else name  # a repeated one may have its own
            for owner, moves, name in zip(_owners(route), route.moves, own, strict=True)
        ],
    )


def fly(wall: Wall, departure: Any) -> None:
    """Make a route of a path or a plan, at a usual speed, and a usual level if it has none."""
    levels = None if wall.track is not None and wall.track.vertical else 350
    departure = np.datetime64("now") if departure is None else departure
    names = None if wall.track is not None else wall.waypoint_names
    wall.path, wall.names = (
        Route(wall.path, levels, departure=departure, speed=450 * KNOT, names=names),
        None,
    )


def flight_level(route: Route, index: int) -> float:
    return route.flight_levels[int(np.flatnonzero(_owners(route) == index)[-1])]


def set_flight_level(wall: Wall, index: int, level: float) -> None:
    assert isinstance(wall.path, Route)
    levels = list(wall.path.flight_levels)
    levels[np.flatnonzero(_owners(wall.path) == index)[-1]] = level
    wall.path = replace(wall.path, flight_levels=levels)


def set_speed(wall: Wall, leg: int, speed: float) -> None:
    """Change one of a route's legs, in the kind of speed that it has."""
    route = wall.path
    assert isinstance(route, Route)
    speeds = [*route.speeds[:leg], speed, *route.speeds[leg + 1 :]]
    wall.path = route.with_speeds(route.speed_kind, speeds)


def set_hold(wall: Wall, index: int, minutes: float) -> None:
    """Change the hold at one of a route's own waypoints, among which a spiral has two."""
    route = wall.path
    assert isinstance(route, Route)
    holds = route.holds or (0.0,) * len(route.waypoints)
    wall.path = replace(route, holds=[*holds[:index], minutes, *holds[index + 1 :]])


def middle_of(wall: Wall, leg: int) -> Point:
    columns = wall.columns
    middle = (columns.waypoints[leg] + columns.waypoints[leg + 1]) // 2
    return rounded(columns.lon[middle], columns.lat[middle])


def rounded(lon: float, lat: float, digits: int = 2) -> Point:
    lon, lat = float(geodesy.wrap_longitude(lon)), min(max(float(lat), -90.0), 90.0)
    return round(lon, digits), round(lat, digits)


def _owners(route: Route) -> Integers:
    """Return the wall's waypoint for each of the route's: a plan may name a place twice."""
    return np.cumsum(route.moves) - 1


def _set(wall: Wall, entries: Sequence[tuple[Point, int | None]]) -> None:
    """Each entry is a place, and the index that it had, or None for a new one."""
    if len(as_waypoints("path", [point for point, _ in entries])) < len(entries):
        raise ArgumentError("Neighbouring waypoints cannot be in one place.")
    route = wall.path if isinstance(wall.path, Route) else None
    if route:
        owners = _owners(route)
        entries = [
            (point, k)
            for point, old in entries
            for k in ([None] if old is None else np.flatnonzero(owners == old).tolist())
        ]
    points, sources = zip(*entries, strict=True)
    names = route.names if route else wall.waypoint_names
    fresh = next(name for n in itertools.count(1) if (name := f"P{n}") not in (names or ()))

    def carried(values: Sequence[Any] | None, new: Any) -> Any:
        return values and tuple([new if k is None else values[k] for k in sources])

    if not route:
        wall.path = points
        if (names := carried(names, fresh)) != wall.names:
            wall.names = names
        return
    known = [index for index, source in enumerate(sources) if source is not None]
    way = curves.distance_along(*np.transpose(points))
    between = np.interp(way, way[known], [route.flight_levels[sources[k]] for k in known])
    levels = [
        round(b) if s is None else route.flight_levels[s]
        for b, s in zip(between, sources, strict=True)
    ]
    wall.path = replace(
        route,
        waypoints=points,
        flight_levels=levels,
        names=carried(names, fresh),
        comments=carried(route.comments, ""),
        holds=carried(route.holds, 0.0),
        **{route.speed_kind: _speeds_after(route, sources)},
    )


def _speeds_after(route: Route, sources: Sequence[int | None]) -> Any:
    """Each leg keeps the speed of the one that started where it does, or of the one it splits."""
    speeds = getattr(route, route.speed_kind)
    if type(speeds) is not tuple:
        return speeds
    kept, leg = [], 0
    for source in sources[:-1]:
        leg = leg if source is None else min(source, len(speeds) - 1)
        kept.append(speeds[leg])
    return kept
