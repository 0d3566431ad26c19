"""Hands each primitive to the code that draws its kind."""

from collections.abc import Iterable

from skyslice.base.errors import ArgumentError
from skyslice.flat import glyphs, ground, lines
from skyslice.flat.chart import Chart
from skyslice.flat.sheets import SheetPainter, ValuesOf
from skyslice.scene import primitives as kinds
from skyslice.scene.scales import Scales


def paint(
    chart: Chart, primitives: Iterable[kinds.Primitive], scales: Scales, values_of: ValuesOf
) -> None:
    """Draw one layer. A wall on a map is seen edge-on, as is a level in a cross-section."""
    sheets = SheetPainter(chart, values_of)
    for each in sorted(primitives, key=lambda each: isinstance(each, kinds.IsolineLabels)):
        if each.sheets and bool(each.sheets[0].columns) != chart.is_upright:
            continue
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
            case kinds.Lines():
                lines.draw_lines(chart, each, scales.colors.get(each))
            case kinds.Labels():
                lines.draw_labels(chart, each)
            case kinds.Ground():
                ground.draw_ground(chart, each)
            case _:
                raise ArgumentError(
                    f"A flat figure cannot draw a {type(each).__name__}. Have its layer leave it "
                    "out where stage.paper is set."
                )
