"""The settings of trajectories and chains."""

import math
from functools import partial

from imgui_bundle import imgui

from skyslice.app.panels import parcels
from skyslice.app.panels.sections import COLORMAPS, DASHES
from skyslice.app.session import Session
from skyslice.app.widgets import Widgets, setter
from skyslice.layers.chains.layer import LineChain
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.scene.bars import typeset_units
from skyslice.scene.colors import ColorScale, as_color
from skyslice.scene.lines.styled import LineStyled
from skyslice.scene.lines.styles import Highlight, Trail, TrailPart
from skyslice.scene.styles import display_of_variable

_TRAILS = {
    "whole": None,
    "up to now": Trail(),
    **{f"last {hours} h": Trail(TrailPart(3600 * hours, fade=True)) for hours in (1, 6, 12, 24)},
}


def show(session: Session, widgets: Widgets, layer: LineStyled) -> None:
    if isinstance(layer, Trajectories):
        _coloring(session, widgets, layer)
    elif isinstance(layer, LineChain) and not layer.paint:
        widgets.color(
            "Colour",
            layer.color if isinstance(layer.color, tuple) else session.scene.theme.track,
            setter(layer, "color"),
        )
    widgets.slider("Width", layer.width, (0.5, 10), setter(layer, "width"), "%.1f px")
    widgets.slider("Opacity", layer.opacity, (0, 1), setter(layer, "opacity"))
    widgets.pick("Dashes", layer.dashes.pattern, DASHES, setter(layer, "dashes"))
    timed = math.isfinite(getattr(layer, "latest", math.inf))
    if timed:
        widgets.pick("Trail", layer.trail, _TRAILS, setter(layer, "trail"))
    widgets.flag(
        "Flowing arrows",
        bool(layer.highlight),
        lambda on: setattr(layer, "highlight", Highlight(pulse=False) if on else None),
    )
    imgui.same_line()
    widgets.flag("Seen through", layer.xray, setter(layer, "xray"))
    if isinstance(layer, Trajectories):
        _extras(widgets, layer, timed)
        parcels.filters(session, widgets, layer)


def _coloring(session: Session, widgets: Widgets, layer: Trajectories) -> None:
    def color_by(name: str | None) -> None:
        layer.color, layer.limits = name, None
        layer.cmap = None if isinstance(layer.cmap, ColorScale) else layer.cmap

    def limit(end: int, shown: float | None) -> None:
        if shown is None:
            layer.limits = None
            return
        scale = next((d.scale for d in session.scene.drawings() if d.layer == layer), None)
        low, high = layer.limits or ((scale.edges[0], scale.edges[-1]) if scale else (0, 1))
        value, span = display.stored(shown), high - low
        if end:
            layer.limits = (low if low < value else value - span), value
        else:
            layer.limits = value, (high if value < high else value + span)

    widgets.pick(
        "Colour by",
        layer.variable,
        {"one colour": None} | {n: n for n in layer.first.variables},
        color_by,
    )
    if not layer.variable:
        return widgets.color(
            "Colour",
            as_color("color", layer.color or session.scene.theme.track),
            setter(layer, "color"),
        )
    widgets.pick("Colours", layer.cmap, COLORMAPS, setter(layer, "cmap"))
    display = display_of_variable(layer.first, layer.variable)
    hint = f"automatic ({typeset_units(display.units)})" if display.units else "automatic"
    for end, label in enumerate(("From", "To")):
        shown = display.shown(layer.limits[end]) if layer.limits else None
        widgets.number(label, shown, partial(limit, end), hint)


def _extras(widgets: Widgets, layer: Trajectories, timed: bool) -> None:
    def mark(place: str, on: bool) -> None:
        others = {name: marker for name, marker in layer.markers.items() if name != place}
        layer.markers = [place] * on
        layer.markers = others | layer.markers

    for label, name, value in (
        ("Shadow", "shadow", True),
        ("Curtain", "ribbon", "ground"),
        ("Names", "labels", True),
    ):
        widgets.flag(label, bool(getattr(layer, name)), partial(_switch, layer, name, value))
        imgui.same_line()
    imgui.new_line()
    imgui.align_text_to_frame_padding()
    imgui.text("Mark")
    for place in ("start", "end", "points", *["now"] * timed):
        imgui.same_line()
        widgets.flag(place, place in layer.markers, partial(mark, place))


def _switch(layer: Trajectories, name: str, value: object, on: bool) -> None:
    setattr(layer, name, value if on else False if value is True else None)
