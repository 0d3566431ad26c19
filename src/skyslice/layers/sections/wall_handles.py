"""The handles of a wall's waypoints and legs, along its top and its foot."""

import math
import textwrap
from functools import lru_cache, partial

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.layers.sections import waypoints
from skyslice.layers.sections.waypoints import Point, Wall
from skyslice.scene.handles import Drag, Edge, Handle
from skyslice.scene.layouts import Layout, height_of_level
from skyslice.scene.place_words import place_text
from skyslice.scene.rays import at_height
from skyslice.scene.sheets import wall_foot

_held_at = lru_cache(maxsize=1)(at_height)  # which stays the same through a drag


def handles_of(wall: Wall, layout: Layout) -> list[Handle | Edge]:
    if not (places := waypoints.points_of(wall)):
        return []
    found: list[Handle | Edge] = []
    columns = wall.columns
    for height in (height_of_level(layout, layout.top), 0.0):
        line = wall_foot(columns, layout, height)
        found += [Edge(line, partial(_leg, wall, layout, height, line))]
        if len(places) <= waypoints.MOST_ROWS:
            found += [
                _waypoint(wall, layout, height, position, index, places[index])
                for index, position in enumerate(line[columns.waypoints])
            ]
    return found


def _waypoint(
    wall: Wall, layout: Layout, height: float, position: Floats, index: int, place: Point
) -> Handle:
    delete, refusal = partial(waypoints.delete, wall, index), list[str]()
    return Handle(
        position,
        partial(_drag, wall, {index: place}, height, refusal),
        readout=lambda: refusal[0] if refusal else place_text(*wall.waypoints[index]),
        hint="Drag to move; double-click to delete",
        outline=partial(_outline, wall, layout, index, index),
        menu={"Delete this waypoint": delete},
        double_click=delete,
        delete=delete,
        parts=(index,),
        can_hide=not height,
    )


def _leg(wall: Wall, layout: Layout, height: float, line: Floats, along: float) -> Handle:
    columns, places, column = wall.columns, wall.waypoints, round(along)
    leg = int(np.searchsorted(columns.waypoints[:-1], along, "right")) - 1
    place = waypoints.rounded(columns.lon[column], columns.lat[column], 4)
    insert, refusal = partial(waypoints.insert, wall, leg + 1, place), list[str]()
    return Handle(
        line[column],
        partial(_drag, wall, {leg: places[leg], leg + 1: places[leg + 1]}, height, refusal),
        readout=lambda: refusal[0] if refusal else _length_of(wall, leg),
        hint="Drag the leg; double-click for a new waypoint",
        outline=partial(_outline, wall, layout, leg, leg + 1),
        menu={"Insert a waypoint": insert},
        double_click=insert,
        parts=(leg, leg + 1),
        can_hide=not height,
    )


def _drag(
    wall: Wall, starts: dict[int, Point], height: float, refusal: list[str], drag: Drag
) -> None:
    """Where the path would be refused, as outside the domain, it stays behind, and says why."""
    layout, view = drag.layout, drag.view
    assert layout
    first = _held_at(layout, view, drag.start[0], drag.start[1], height)
    now = at_height(layout, view, drag.pixel[0], drag.pixel[1], height)
    if not (first and now):
        return
    depth = math.dist(now.position, view.eye) if view.perspective else 1
    digits = 0 if drag.snap else max(2, math.ceil(-math.log10(depth / view.focal / 2e5)))
    east, north = now.lon - first.lon, now.lat - first.lat
    moved = {
        index: waypoints.rounded(lon + east, lat + north, digits)
        for index, (lon, lat) in starts.items()
    }
    try:
        waypoints.move(wall, moved)
        del refusal[:]
    except ArgumentError as error:
        refusal[:] = [textwrap.fill(str(error), 60)]


def _length_of(wall: Wall, leg: int) -> str:
    start, end = wall.columns.distance[wall.columns.waypoints[leg : leg + 2]]
    return f"{(end - start) / 1000:,.0f} km"


def _outline(wall: Wall, layout: Layout, first: int, last: int) -> Floats:
    columns = wall.columns
    stretch = slice(columns.waypoints[first], columns.waypoints[last] + 1)
    top = wall_foot(columns, layout, height_of_level(layout, layout.top))[stretch]
    return np.concatenate([top, wall_foot(columns, layout)[stretch][::-1], top[:1]])
