"""Hands each primitive to the code that draws its kind."""

from collections.abc import Iterable

from skyslice.flat import glyphs, ground, lines
from skyslice.flat.chart import Chart
from skyslice.flat.panels import Panel
from skyslice.flat.patches import draw_patches
from skyslice.flat.sheets import SheetPainter, ValuesOf
from skyslice.scene import primitives as kinds
from skyslice.scene.patches import Patches
from skyslice.scene.plain_lines import PlainLines, as_lines
from skyslice.scene.scales import Scales

_FLAT_KINDS = (
    kinds.Filled, kinds.Terrain, kinds.Skyline, kinds.Isolines, kinds.IsolineLabels, kinds.Glyphs,
    kinds.Streamlines, kinds.Polyline, kinds.Lines, kinds.Labels, kinds.Ground, Patches,
    PlainLines,
)  # fmt: skip


def left_out(panel: Panel) -> list[str]:
    """Name those of a panel's primitives that have no flat form."""
    return [
        f"the {type(each).__name__} of {layer.called}"
        for layer, depiction in panel.depictions.items()
        for each in depiction.primitives
        if not isinstance(each, _FLAT_KINDS)
    ]


def paint(
    chart: Chart, primitives: Iterable[kinds.Primitive], scales: Scales, values_of: ValuesOf
) -> None:
    """Draw one layer."""
    sheets, primitives = SheetPainter(chart, values_of), as_lines(primitives)
    # Labels come last, since they are set into contours that have been drawn.
    for each in sorted(primitives, key=lambda each: isinstance(each, kinds.IsolineLabels)):
        if each.sheets and bool(each.sheets[0].columns) != chart.is_upright:
            continue  # it is seen edge-on
        match each:
            case kinds.Filled():
                sheets.fill(each, scales.colors[each])
            case kinds.Terrain():
                sheets.terrain(each)
            case kinds.Skyline():
                sheets.skyline(each)
            case kinds.Isolines():
                sheets.isolines(each, scales.levels[each])
            case kinds.IsolineLabels():
                for isolines in each.isolines:
                    sheets.label(isolines, scales.levels[isolines])
            case kinds.Glyphs():
                glyphs.draw_glyphs(chart, each, scales, values_of)
            case kinds.Streamlines():
                glyphs.draw_streamlines(chart, each)
            case kinds.Polyline():
                lines.draw_polyline(chart, each)
            case Patches():
                draw_patches(chart, each)
            case kinds.Lines():
                lines.draw_lines(chart, each, scales.colors.get(each))
            case kinds.Labels():
                lines.draw_labels(chart, each, chart.font(8))
            case kinds.Ground():
                ground.draw_ground(chart, each)
