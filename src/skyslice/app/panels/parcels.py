"""Starting air parcels."""

from functools import partial

from imgui_bundle import imgui

from skyslice.app import new_layers
from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets, remark, setter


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
    usable = bool(layer and layer.bounds().footprint)
    if widgets.button(
        "Start on the selected layer",
        partial(session.add, new_layers.parcels_on_selection),
        enabled=usable,
    ):
        imgui.close_current_popup()
    remark("Or right-click a section, to start one there. They start at the time shown.")
