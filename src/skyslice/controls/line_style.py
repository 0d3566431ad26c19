"""The controls that all layers of lines share, and the colour maps that panels offer."""

from imgui_bundle import imgui

from skyslice.controls.widgets import Widgets, setter
from skyslice.scene.lines.styled import LineStyled
from skyslice.scene.lines.styles import Highlight, Trail, TrailPart

_NAMES = (
    "viridis plasma cividis turbo Spectral_r RdYlBu_r RdBu_r coolwarm BrBG PuOr_r Blues YlGnBu "
    "YlOrRd Greens Greys"
)
COLORMAPS = {"automatic": None} | {name: name for name in _NAMES.split()}

_DASHES = {"solid": 0xFFFF, "dashed": 0x03FF, "dotted": 0x0303, "dash and dot": 0x18FF}
_TRAILS = {
    "whole": None,
    "up to now": Trail(),
    **{f"last {hours} h": Trail(TrailPart(3600 * hours, fade=True)) for hours in (1, 6, 12, 24)},
}


def show(layer: LineStyled, widgets: Widgets, timed: bool) -> None:
    if not layer.tubes:
        widgets.slider("Width", layer.width, (0.5, 10), setter(layer, "width"), "%.1f px")
    widgets.slider("Opacity", layer.opacity, (0, 1), setter(layer, "opacity"))
    if not layer.tubes:
        widgets.pick("Dashes", layer.dashes.pattern, _DASHES, setter(layer, "dashes"))
    if timed:
        widgets.pick("Trail", layer.trail, _TRAILS, setter(layer, "trail"))
    if not layer.tubes:
        widgets.flag(
            "Flowing arrows",
            bool(layer.highlight),
            lambda on: setattr(layer, "highlight", Highlight(pulse=False) if on else None),
        )
        imgui.same_line()
    widgets.flag("Seen through", layer.xray, setter(layer, "xray"))
