"""Adds and closes views side by side, and links them."""

from functools import partial

from imgui_bundle import imgui

from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets
from skyslice.live import LINKS, MOST_VIEWS, Scene
from skyslice.saving.copies import copy_of


def show(session: Session, widgets: Widgets) -> None:
    first = session.first.scene
    if not isinstance(first, Scene):
        return
    has_room = len(first.beside) + 1 < MOST_VIEWS
    widgets.button("Add a view", partial(_add, session, first), enabled=has_room)
    if first.beside:
        imgui.same_line(spacing=4)
        is_further = session.scene is not first
        widgets.button(
            "Close", partial(_close, session, first), name="Close the view", enabled=is_further
        )
        imgui.same_line()
        imgui.text_disabled("Link")
        for what in LINKS:
            imgui.same_line(spacing=5)
            widgets.flag(what, what in first.linked, partial(_link, first, what))


def _add(session: Session, first: Scene) -> None:
    """Repeat the active view, and turn to the new one."""
    assert isinstance(session.scene, Scene)
    first.beside = (*first.beside, added := copy_of(session.scene))
    session.turn_to(added._viewpoint)


def _close(session: Session, first: Scene) -> None:
    first.beside = tuple([each for each in first.beside if each is not session.scene])
    session.turn_to(session.first)


def _link(first: Scene, what: str, is_on: bool) -> None:
    first.linked = [each for each in LINKS if (is_on if each == what else each in first.linked)]
