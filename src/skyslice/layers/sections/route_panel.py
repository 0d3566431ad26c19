"""A route's departure, speed and legs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import imgui

from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.base.errors import SkysliceError
from skyslice.controls import track_files
from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets, plain, remark
from skyslice.fields.wind import Wind
from skyslice.layers.sections import waypoints
from skyslice.layers.sections.open_wind import wind_for
from skyslice.layers.sections.walls import VerticalSection
from skyslice.tracks.routes import KNOT, Route

_TITLES = ("leg", "km", "min", "arrive", "FL", "tail, kt")


def show(session: Session, widgets: Widgets, wall: VerticalSection, names: tuple[str, ...]) -> None:
    route = wall.path
    assert isinstance(route, Route)
    named = waypoints.named(route, names)

    def change(name: str, value: Any) -> None:
        wall.path = replace(route, **{name: value})

    widgets.text("Departure", times.caption(route.departure), partial(change, "departure"))
    widgets.number(
        "Speed (kt)",
        round(route.speeds[0] / KNOT, 1),
        lambda knots: change(route.speed_kind, knots * KNOT),
    )
    if imgui.begin_table("legs", len(_TITLES), imgui.TableFlags_.sizing_stretch_prop):
        for title in _TITLES:
            imgui.table_setup_column(title)
        imgui.table_headers_row()
        session.legs = _rows(named, _tail_winds(session, wall, route))
        for cell in (cell for row in session.legs for cell in row):
            imgui.table_next_column()
            imgui.text(plain(cell))
        imgui.end_table()
    minutes = round(route.distances[-1] / route.speeds[0] / 60)
    remark(f"{route.distances[-1] / 1000:,.0f} km in {minutes // 60} h {minutes % 60:02} min")
    imgui.same_line(190)
    track_files.save_button(
        widgets, "Save the plan", "plan", [".ftml", ".csv", ".nc"], lambda: named
    )


def _rows(route: Route, winds: Floats | None) -> list[tuple[str, ...]]:
    names = route.labels
    rows: list[tuple[str, ...]] = []
    for leg, length in enumerate(np.diff(route.distances)[: waypoints.MOST_ROWS]):
        levels = dict.fromkeys(f"{level:.0f}" for level in route.flight_levels[leg : leg + 2])
        wind = (
            "…"
            if winds is None or len(winds) != len(names) - 1
            else "–"
            if np.isnan(winds[leg])
            else f"{winds[leg] / KNOT:+.0f}"
        )
        arrival = times.caption(route.plan["time"][leg + 1] + np.timedelta64(30, "s"))[11:16]
        rows.append(
            (
                f"{names[leg][:4]}–{names[leg + 1][:4]}",
                f"{length / 1000:,.0f}",
                f"{length / route.speeds[0] / 60:.0f}",
                arrival,
                "→".join(levels),
                wind,
            )
        )
    return rows


def _tail_winds(session: Session, wall: VerticalSection, route: Route) -> Floats | None:
    scene, missing = session.scene, np.full(len(route.waypoints) - 1, np.nan)
    try:
        wind = wind_for(session, wall)
        member = scene.member if wind.u.pinned_member is None and wind.u.members else None
        step = wind.u.step_at(scene.time, member) if wall.frozen is True else None
        key = route, wind, member, step and step.time
    except SkysliceError:
        return missing
    return session.computed.get(wall, key, partial(_winds_along, *key), missing)


def _winds_along(route: Route, wind: Wind, member: int | None, time: Any) -> Floats:
    return route.tail_winds(wind.sel(time, member))
