"""The list of layers, and the settings of the one that is selected."""

from functools import partial

from imgui_bundle import imgui

from skyslice.app import new_layers
from skyslice.app.panels import lines, parcels, sections
from skyslice.app.session import Session
from skyslice.app.widgets import Widgets, plain, remark, setter
from skyslice.layers.chains.layer import LineChain
from skyslice.layers.sections.layer import Section
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.scene.layer import Layer
from skyslice.scene.lines.styled import LineStyled


def show(session: Session, widgets: Widgets) -> None:
    imgui.separator_text("Layers")
    for index, layer in enumerate(session.scene.layers):
        with widgets.group(f"layer {index}"):
            _row(session, widgets, layer, index)
    if session.data:
        widgets.button("Add a layer", lambda: imgui.open_popup("add"))
        imgui.same_line()
        widgets.button("Air parcels", lambda: imgui.open_popup("parcels"))
        imgui.set_next_window_size((340, 0))
        with widgets.popup("parcels") as opened, session.guarded():
            if opened:
                parcels.options(session, widgets)
        with widgets.popup("add") as opened:
            for label, make in new_layers.KINDS.items() if opened else ():
                widgets.item(label, partial(new_layers.add, session, make))
    elif not session.scene.layers:
        remark("Nothing is shown yet. Open a forecast, trajectories or a saved scene.")
    if layer_chosen := session.selected:
        imgui.separator_text(plain(title_of(layer_chosen))[:40])
        imgui.push_id(layer_chosen.serial)  # so that text being typed cannot land in another layer
        try:
            if isinstance(layer_chosen, Section):
                sections.show(session, widgets, layer_chosen)
            elif isinstance(layer_chosen, LineStyled):
                lines.show(session, widgets, layer_chosen)
        finally:
            imgui.pop_id()


def title_of(layer: Layer) -> str:
    if isinstance(layer, HorizontalSection):
        return (
            f"{layer.fields[0].name} at {layer.level:.4g} hPa"
            if layer.level
            else layer.fields[0].name
        )
    if isinstance(layer, Section):
        return f"{layer.fields[0].name} " + (
            "in section" if getattr(layer, "track", None) is None else "along a flight"
        )
    if isinstance(layer, Trajectories):
        count = layer.growing.count
        return f"{count:,} track{'s' * (count != 1)}: {layer.first.origin}"
    return (
        f"{layer.kind}, {len(layer):,} points"
        if isinstance(layer, LineChain)
        else type(layer).__name__
    )


def _row(session: Session, widgets: Widgets, layer: Layer, index: int) -> None:
    scene = session.scene
    widgets.flag("#Visible", layer.visible, setter(layer, "visible"))
    imgui.same_line()
    imgui.align_text_to_frame_padding()
    room, title = imgui.get_content_region_avail().x - 84, plain(title_of(layer))[:60]
    while imgui.calc_text_size(title).x > room and len(title) > 2:
        title = title[:-2] + "…"
    if imgui.selectable(f"{title}###title", layer == session.selected, size=(room, 0))[0]:
        session.selected = layer
    widgets.note("Select")
    for sign, name, action, enabled in (
        ("▴", "Move up", partial(scene.move, layer, index - 1), index > 0),
        ("▾", "Move down", partial(scene.move, layer, index + 1), index + 1 < len(scene.layers)),
        ("×", "Remove", partial(scene.remove, layer), True),
    ):
        imgui.same_line(spacing=4)
        widgets.button(sign, action, name=name, enabled=enabled, width=23)
