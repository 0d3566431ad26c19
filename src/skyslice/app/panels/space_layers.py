"""The buttons that add a body or a craft."""

from functools import partial

from imgui_bundle import imgui

from skyslice.controls.session import Session
from skyslice.controls.track_choice import single_tracks
from skyslice.controls.widgets import Widgets, remark
from skyslice.layers.bodies.layer import Body
from skyslice.layers.craft.layer import Craft
from skyslice.tracks.solar_system import BODIES
from skyslice.tracks.tracks import Tracks


def show(session: Session, widgets: Widgets) -> None:
    widgets.button("Add a body", lambda: imgui.open_popup("bodies"))
    imgui.same_line()
    widgets.button("Add a craft", lambda: imgui.open_popup("craft"))
    with widgets.popup("bodies") as opened:
        for facts in BODIES.values() if opened else ():
            widgets.item(facts.title, partial(_add_body, session, facts.title))
    with widgets.popup("craft") as opened:
        tracks = single_tracks(session.scene) if opened else {}
        for title, track in tracks.items():
            widgets.item(f"On {title}", partial(_add_craft, session, track))
        if opened and not tracks:
            remark("Open a track with times first.")


def _add_body(session: Session, name: str) -> None:
    session.add(lambda _: Body(name))


def _add_craft(session: Session, track: Tracks) -> None:
    session.add(lambda _: Craft(track, axes=True))
