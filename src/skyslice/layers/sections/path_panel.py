"""The table of a wall's waypoints."""

from functools import partial

import numpy as np
from imgui_bundle import imgui

from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets, remark, setter
from skyslice.layers.sections import route_panel, waypoints
from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.bounds import Waypoints
from skyslice.scene.letters import letters_of
from skyslice.tracks.routes import Route
from skyslice.tracks.tracks import Tracks
from skyslice.tracks.waypoints import MOST_WAYPOINTS, letter

_COLUMNS = {"": 52, "lon": 66, "lat": 60, "leg, km": 54, " ": 50}


def show(session: Session, widgets: Widgets, wall: VerticalSection) -> None:
    count = len(wall.waypoints)
    names = _letters(session, wall)
    if len(names) < count:  # figures name only the ends of a long path
        first = next((k for k in range(MOST_WAYPOINTS) if letter(k) == names[0]), 0)
        names = (names[0], *(letter(first + k) for k in range(1, count - 1)), names[-1])
    if waypoints.points_of(wall):
        _table(widgets, wall, names)
    if isinstance(wall.path, Route):
        route_panel.show(session, widgets, wall, names)
    else:
        kilometres = wall.columns.distance[-1] / 1000
        remark(f"{kilometres:,.0f} km, or {kilometres / 1.852:,.0f} NM")
        if wall.columns.seconds is None:
            widgets.button("Fly it", lambda: waypoints.fly(wall, session.scene.time))
            imgui.same_line()
            widgets.flag("Great circles", wall.great_circle, setter(wall, "great_circle"))
    if wall.columns.seconds is not None:
        widgets.flag("Frozen at the time shown", wall.frozen is not False, setter(wall, "frozen"))
    if isinstance(wall.path, Tracks) and wall.fill:
        options = {"none": None} | {name: name for name in wall.path.variables}
        widgets.pick("Measurement", wall.measurement, options, setter(wall, "measurement"))


def _letters(session: Session, wall: VerticalSection) -> tuple[str, ...]:
    """Return those that pictures show, or for a hidden wall those that it would have alone."""
    if letters := session.scene.stage().letters.get(wall.serial):
        return letters
    return letters_of({0: Waypoints(wall.waypoints, wall.waypoint_names)})[0]


def _table(widgets: Widgets, wall: VerticalSection, names: tuple[str, ...]) -> None:
    path, route = wall.waypoints, wall.path if isinstance(wall.path, Route) else None
    legs = np.diff(wall.columns.distance[wall.columns.waypoints]) / 1000
    if not imgui.begin_table("waypoints", len(_COLUMNS), imgui.TableFlags_.no_pad_inner_x):
        return
    for title, width in _COLUMNS.items():
        imgui.table_setup_column(
            "FL" if route and "km" in title else title, imgui.TableColumnFlags_.width_stretch, width
        )
    imgui.table_headers_row()
    for index, point in enumerate(path[: waypoints.MOST_ROWS]):
        with widgets.group(f"waypoint {index}"):
            _cell()
            widgets.text("#Name", names[index], partial(waypoints.rename, wall, names, index))
            for axis, name in enumerate(("#Longitude", "#Latitude")):
                _cell()
                widgets.number(name, point[axis], partial(_set_axis, wall, index, axis))
            _cell()
            if route:
                widgets.number(
                    "#Flight level",
                    waypoints.flight_level(route, index),
                    partial(waypoints.set_flight_level, wall, index),
                )
            else:
                imgui.text(f" {legs[index - 1]:,.0f}" if index else "")
            _cell()
            widgets.button(
                "+",
                partial(_split, wall, index),
                name="Insert after",
                enabled=index + 1 < len(path),
                width=24,
            )
            imgui.same_line(spacing=2)
            widgets.button(
                "×",
                partial(waypoints.delete, wall, index),
                name="Delete",
                enabled=len(path) > 2,
                width=24,
            )
    imgui.end_table()


def _cell() -> None:
    imgui.table_next_column()
    imgui.set_next_item_width(-3)


def _set_axis(wall: VerticalSection, index: int, axis: int, value: float) -> None:
    lon, lat = wall.waypoints[index]
    waypoints.move(wall, {index: (lon, value) if axis else (value, lat)})


def _split(wall: VerticalSection, leg: int) -> None:
    waypoints.insert(wall, leg + 1, waypoints.middle_of(wall, leg))
