"""The table of a wall's waypoints."""

from functools import partial

import numpy as np
from imgui_bundle import imgui

from skyslice.app import waypoints
from skyslice.app.session import Session
from skyslice.app.widgets import Widgets, remark, setter
from skyslice.scene.axes import waypoint_names
from skyslice.scene.captions import waypoint_letters
from skyslice.scene.sections import VerticalSection

_MOST_ROWS = 200
_COLUMNS = {"": 52, "lon": 66, "lat": 60, "leg, km": 54, " ": 50}


def show(session: Session, widgets: Widgets, wall: VerticalSection) -> None:
    columns, path = wall.columns, wall.path
    names = waypoint_letters(session.scene).get(wall) or waypoint_names(len(path), 0)
    legs = np.diff(columns.distance[columns.waypoints]) / 1000
    if imgui.begin_table("waypoints", len(_COLUMNS), imgui.TableFlags_.no_pad_inner_x):
        for title, width in _COLUMNS.items():
            imgui.table_setup_column(title, imgui.TableColumnFlags_.width_stretch, width)
        imgui.table_headers_row()
        for index, point in enumerate(path[:_MOST_ROWS]):
            with widgets.group(f"waypoint {index}"):
                _cell()
                widgets.text("#Name", names[index], partial(waypoints.rename, wall, names, index))
                for axis, name in enumerate(("#Longitude", "#Latitude")):
                    _cell()
                    widgets.number(name, point[axis], partial(_set_axis, wall, index, axis))
                _cell()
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
    remark(f"{legs.sum():,.0f} km, or {legs.sum() / 1.852:,.0f} NM")
    imgui.same_line(190)
    widgets.flag("Great circles", wall.great_circle, setter(wall, "great_circle"))


def _cell() -> None:
    imgui.table_next_column()
    imgui.set_next_item_width(-3)


def _set_axis(wall: VerticalSection, index: int, axis: int, value: float) -> None:
    lon, lat = wall.path[index]
    waypoints.move(wall, {index: (lon, value) if axis else (value, lat)})


def _split(wall: VerticalSection, leg: int) -> None:
    waypoints.insert(wall, leg + 1, waypoints.middle_of(wall, leg))
