"""Edits of a wall's waypoints, which keep what belongs to each with it."""

import numpy as np

from skyslice import geodesy
from skyslice.errors import ArgumentError
from skyslice.scene.paths import as_waypoints
from skyslice.scene.sections import VerticalSection

Point = tuple[float, float]


def move(wall: VerticalSection, places: dict[int, Point]) -> None:
    points = [places.get(index, point) for index, point in enumerate(wall.path)]
    _set(wall, points, list(range(len(points))))


def insert(wall: VerticalSection, index: int, place: Point) -> None:
    points, sources = list(wall.path), list[int | None](range(len(wall.path)))
    points.insert(index, place)
    sources.insert(index, None)
    _set(wall, points, sources)


def delete(wall: VerticalSection, index: int) -> None:
    if len(wall.path) <= 2:
        raise ArgumentError("A section needs two waypoints. Remove the layer instead.")
    kept = [each for each in range(len(wall.path)) if each != index]
    _set(wall, [wall.path[each] for each in kept], list(kept))


def rename(wall: VerticalSection, names: tuple[str, ...], index: int, name: str) -> None:
    wall.names = (*names[:index], name.strip(), *names[index + 1 :])


def middle_of(wall: VerticalSection, leg: int) -> Point:
    columns = wall.columns
    middle = (columns.waypoints[leg] + columns.waypoints[leg + 1]) // 2
    return rounded(columns.lon[middle], columns.lat[middle])


def rounded(lon: float, lat: float, digits: int = 2) -> Point:
    return round(float(geodesy.wrap_longitude(lon)), digits), round(
        float(np.clip(lat, -90, 90)), digits
    )


def _set(wall: VerticalSection, points: list[Point], sources: list[int | None]) -> None:
    """`sources` are each point's index before, or None for a new one."""
    if len(as_waypoints("path", points)) < len(points):
        raise ArgumentError("Neighbouring waypoints cannot be in one place.")
    names = wall.names if len(wall.names or ()) == len(wall.path) else None
    wall.path = points
    if names:
        fresh = next(name for n in range(1, len(names) + 2) if (name := f"P{n}") not in names)
        wall.names = [fresh if source is None else names[source] for source in sources]
