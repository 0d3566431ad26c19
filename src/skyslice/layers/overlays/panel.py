"""An overlay's settings, in the viewer."""

from skyslice.controls.widgets import Widgets, remark, setter
from skyslice.io.features.limits import UNITS
from skyslice.layers.overlays.layer import Overlay
from skyslice.layers.overlays.selecting import text_for
from skyslice.scene.registry import register_panel


@register_panel(Overlay)
def show(overlay: Overlay, widgets: Widgets) -> None:
    def select(text: str) -> None:
        overlay.where = text.strip() or None

    features, content = overlay.features, overlay.content
    properties = {name: name for name in features.property_names if name.strip()}
    remark(f"{content.selection.chosen.sum():,} of {len(features):,} features")
    for note in features.notes:
        remark(f"{note[0].upper()}{note[1:]}.")
    widgets.color("Colour", overlay.color, setter(overlay, "color"))
    widgets.slider("Width", overlay.width, (0.5, 6), setter(overlay, "width"), "%.1f")
    widgets.slider("Tint", overlay.opacity, (0, 1), setter(overlay, "opacity"))
    labels = {"usual": True, "none": False, **properties}
    widgets.pick("Label", overlay.label, labels, setter(overlay, "label"))
    widgets.text("Where", text_for(overlay.where), select, "class=R,D; name=ED-*")
    widgets.flag("On the ground", overlay.on_ground, setter(overlay, "on_ground"))
    if not len(content.selection.rings[0]):
        return
    limits = {"usual": None, **properties}
    widgets.pick("Floor", overlay.floor, limits, setter(overlay, "floor"))
    widgets.pick("Ceiling", overlay.ceiling, limits, setter(overlay, "ceiling"))
    if overlay.has_bare_limits or overlay.altitude_units:
        units = {"unknown": None} | {unit: unit for unit in UNITS}
        widgets.pick(
            "Altitudes in", overlay.altitude_units, units, setter(overlay, "altitude_units")
        )
    if content.doubt:
        remark(content.doubt)
