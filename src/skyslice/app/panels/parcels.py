"""Starting air parcels, and keeping some of a layer's tracks."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from imgui_bundle import imgui

from skyslice.app import new_layers
from skyslice.app.jobs import Job, Steps, in_background
from skyslice.app.panels import routes
from skyslice.app.session import Session
from skyslice.app.widgets import Widgets, remark, setter
from skyslice.base.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.layers.sections.layer import Section
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.presets.request import Request
from skyslice.presets.selecting import selected
from skyslice.scene.settings import settings_of
from skyslice.tracks.tracks import Tracks


def options(session: Session, widgets: Widgets) -> None:
    """How all parcels that the viewer starts are computed, and starting them from the selection."""
    chosen, layer = session.parcels, session.selected
    widgets.number("Hours (− back)", chosen.hours, setter(chosen, "hours"))
    widgets.number("Spacing (km)", chosen.spacing, setter(chosen, "spacing"), "automatic")
    for label, name in (
        ("Isobaric", "isobaric"),
        ("Steady", "steady"),
        ("All members", "all_members"),
    ):
        widgets.flag(label, getattr(chosen, name), setter(chosen, name))
        imgui.same_line()
    imgui.new_line()
    usable = isinstance(layer, Section | Trajectories)
    if widgets.button(
        "Start on the selected layer",
        partial(new_layers.add, session, new_layers.parcels_on_selection),
        enabled=usable,
    ):
        imgui.close_current_popup()
    remark("Or right-click a section, to start one there. They start at the time shown.")


def filters(session: Session, widgets: Widgets, layer: Trajectories) -> None:
    chosen = session.filters
    if session.computed.awaits(layer.request):
        imgui.progress_bar(getattr(layer, "share", 0), (-60, 0))
        imgui.same_line()
        widgets.button("Stop", getattr(layer, "stop"), width=-1)  # noqa: B009
        return
    if layer.first.geographic and session.data:
        offers = {name: field for data in session.data for name, field in data.items()}
        widgets.choice("Sample", "a field …", offers, partial(_sample, session, layer))
        widgets.button("Hang a curtain", partial(new_layers.add, session, new_layers.curtain_along))
        imgui.same_line()
        widgets.flag("Mark crossings", layer.crossings, setter(layer, "crossings"))
    if layer.growing.count > 1:
        imgui.separator_text("Keep the tracks that")
        widgets.number("Rise (hPa)", chosen.rise, setter(chosen, "rise"), "any; below 0 is sinking")
        widgets.number("Within (h)", chosen.hours, setter(chosen, "hours"), "any time")
        widgets.text("Pass", chosen.through, setter(chosen, "through"), "west, east, south, north")
        widgets.text("Somewhere", chosen.where, setter(chosen, "where"), "pressure < 400")
        widgets.button("Keep those", partial(_filter, session, layer))
        imgui.same_line()
    write = partial(routes.save, session, layer.tracks)
    widgets.button(
        "Save the tracks",
        lambda: session.ask_for_file("Save the tracks", Path("tracks.nc"), [".nc", ".csv"], write),
    )


def _filter(session: Session, layer: Trajectories) -> None:
    chosen = session.filters
    try:
        box: Any = tuple(map(float, chosen.through.replace("−", "-").replace(",", " ").split()))
    except ValueError:
        raise ArgumentError("Pass takes four numbers: west, east, south, north.") from None
    ascent = None if chosen.rise is None else (chosen.rise, chosen.hours)
    request = Request(
        ascent=ascent, through=box or None, where=[chosen.where] if chosen.where.strip() else []
    )
    session.start(
        Job("Filtering", _replacing(session, layer, partial(selected, layer.tracks, request), {}))
    )


def _sample(session: Session, layer: Trajectories, field: Field) -> None:
    member = (
        session.scene.member if field.members and "member" not in layer.first.variables else None
    )
    name = f"{field.name}_model" if field.name in layer.first.variables else field.name
    work = partial(layer.tracks.sample, field.sel(member=member).renamed(name))
    session.start(
        Job(
            f"Sampling {field.name}",
            _replacing(session, layer, work, {"color": name, "limits": None, "cmap": None}),
        )
    )


def _replacing(session: Session, layer: Trajectories, make: Any, changes: dict[str, Any]) -> Steps:
    """A new layer takes the old one's place, so that it can be undone."""
    tracks: Tracks = yield from in_background(make)
    scene, settings = session.scene, settings_of(layer) | changes
    if "color" in changes and np.isnan(tracks[changes["color"]]).all():
        raise ArgumentError(
            f"No point of {tracks.origin} lies within that field's domain, levels and times."
        )
    visible, index = settings.pop("visible"), scene.layers.index(layer)
    session.selected = new = scene.add(Trajectories(tracks, **settings))
    new.visible = visible
    scene.remove(layer)
    scene.move(new, index)
