"""skyslice's styles in matplotlib's terms."""

import itertools
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.offsetbox import AnchoredOffsetbox, DrawingArea, HPacker, TextArea
from matplotlib.patches import FancyArrow
from matplotlib.ticker import FuncFormatter, MaxNLocator

from skyslice.base.arrays import Floats
from skyslice.fields.field import Field
from skyslice.flat.material import Material
from skyslice.layers.sections.layer import Section
from skyslice.layers.trajectories.drawing import TrackDrawing
from skyslice.scene.bars import Bar, merged
from skyslice.scene.colors import ColorScale, Theme, theme_for
from skyslice.scene.contour_parts import as_text, parts_of
from skyslice.scene.lines.styles import SOLID
from skyslice.scene.primitives import Polyline
from skyslice.scene.styles import Fill
from skyslice.scene.wind_styles import Glyphs
from skyslice.tracks.routes import KNOT

PAPER: Theme = theme_for((1, 1, 1, 1))
POINTS = 0.7  # to a logical pixel

Mesh = Callable[[Field], tuple[Floats, Floats, Floats]]

_NO_VALUE = "0.6"  # the grey of a track where its variable is missing
_MOST_VECTORS = 200_000  # segments of tracks; more are one picture within the figure


def fill_and_contours(ax: Any, material: Material, section: Section, mesh: Mesh) -> None:
    """`mesh` gives a field's x, y and values."""

    def drawable(field: Field) -> bool:
        return (
            field in material.values
            and min(mesh(field)[2].shape) > 1
            and bool(np.isfinite(mesh(field)[2]).any())
        )

    if (fill := section.fill) and drawable(fill.field):
        (x, y, values), scale = mesh(fill.field), material.scales.fills[fill]
        table = scale.table / 255 * (1, 1, 1, section.opacity)
        ax.contourf(
            x, y, fill.display.shown(values), scale.edges, colors=table, extend="both", zorder=1
        )
    for style in (each for each in section.contours if drawable(each.field)):
        x, y, values = mesh(style.field)
        for part in parts_of(style, material.scales.levels[section, style]):
            levels = [style.display.shown(level) for level in part.levels]
            lines = ax.contour(
                x, y, style.display.shown(values), levels, colors=part.colors, zorder=3,
                linewidths=part.width * POINTS, linestyles=[dashes(part.pattern)],
            )  # fmt: skip
            if style.labels:
                for label in ax.clabel(lines, fmt=as_text, fontsize=7, inline_spacing=3):
                    label.set(clip_on=True, in_layout=False)


def color_bars(ax: Any, material: Material, section: Section, tracks: list[TrackDrawing]) -> None:
    """Add the bars of a section and of the tracks drawn on it, one for each scale."""
    bars = []
    for fill in section.fills:
        if material.scales.ranges[section, fill.field] and (
            bar := material.scales.bar_of(section, fill)
        ):
            title = fill.field.long_name
            bars.append(bar._replace(name=title[:1].upper() + title[1:]))
    for bar in merged(bars + [drawing.bar for drawing in tracks if drawing.bar]):
        _color_bar(ax, bar)


def dashes(pattern: int) -> Any:
    if pattern == SOLID:
        return "solid"
    bits = f"{pattern:016b}"[::-1]
    start = ("0" + bits).find("01") if "1" in bits else 0
    runs = [0.45 * len(list(run)) for _, run in itertools.groupby(bits[start:] + bits[:start])]
    return 0, (runs + [0] * (len(runs) % 2) if pattern else [0, 1])


def mappable(scale: ColorScale) -> dict[str, Any]:
    table = scale.table / 255
    colors = ListedColormap(table[1:-1]).with_extremes(
        under=table[0], over=table[-1], bad=_NO_VALUE
    )
    return {"cmap": colors, "norm": BoundaryNorm(scale.edges, len(table) - 2)}


def _color_bar(ax: Any, bar: Bar) -> None:
    extend = ["neither", "min", "max", "both"][int(bar.ends[0]) + 2 * int(bar.ends[1])]
    edges, many = bar.scale.edges, bar.scale.continuous and not bar.scale.log
    drawn = ax.figure.colorbar(
        ScalarMappable(**mappable(bar.scale)), ax=ax, extend=extend, aspect=32,
        pad=0.015 if ax.figure.get_layout_engine() else 0.11, shrink=0.85, panchor=False,
        fraction=0.04, ticks=MaxNLocator(7) if many else edges[:: len(edges) // 13 + 1],
        format=FuncFormatter(lambda value, _: as_text(value, 4)),
    )  # fmt: skip
    drawn.set_label(textwrap.fill(f"{bar.name} ({bar.units})" if bar.units else bar.name, 70))
    drawn.minorticks_off()
    if bar.falling:
        drawn.ax.invert_yaxis()


def glyph_colors(material: Material, style: Glyphs, sample: Callable[[Field], Floats]) -> Any:
    if not isinstance(fill := style.color, Fill):
        return [style.color]
    return material.scales.fills[fill].color_of(fill.display.shown(sample(fill.field))) / 255


def barbs(
    ax: Any,
    places: tuple[Floats, Floats],
    wind: Any,
    southern: Any,
    colors: Any,
    style: Any,
    pivot: str = "tip",
) -> None:
    """`wind` is in m/s, as complex numbers on the page."""
    if (known := np.isfinite(wind)).any():
        colors = colors[known] if len(colors) > 1 else colors
        ax.barbs(
            places[0][known], places[1][known], wind.real[known] / KNOT, wind.imag[known] / KNOT,
            length=5.4 * (style.size / 26) ** 0.5, linewidth=style.width * POINTS * 0.8,
            color=colors,
            flip_barb=southern[known], pivot=pivot, zorder=4, sizes={"emptybarb": 0.12},
        )  # fmt: skip


def arrows(
    ax: Any, places: tuple[Floats, Floats], flow: Any, colors: Any, size: float, reference: float
) -> None:
    ax.quiver(
        *places, flow.real, flow.imag, color=colors, scale_units="inches", units="inches",
        width=0.011,
        scale=reference * 72 / (size * POINTS), pivot="middle", zorder=4, headwidth=4,
    )  # fmt: skip
    ax.add_artist(_arrow_key(size * POINTS, f"{reference:g} m s⁻¹"))


def _arrow_key(length: float, text: str) -> AnchoredOffsetbox:
    """Return a box with the reference arrow, for a corner. Above the axes, the caption stands."""
    arrow = DrawingArea(length, 6)
    shape = FancyArrow(
        0,
        3,
        length,
        0,
        width=0.8,
        length_includes_head=True,
        head_width=3.2,
        head_length=4,
        color="black",
        lw=0,
    )
    arrow.add_artist(shape)
    row = HPacker(children=[TextArea(text), arrow], align="center", sep=4)
    key = AnchoredOffsetbox("lower right", child=row, pad=0.25, borderpad=0.3, zorder=10)
    key.patch.set(linewidth=0.5, alpha=0.9)
    return key


def polyline(ax: Any, line: Polyline, xy: Floats, zorder: float) -> None:
    start = 0
    for count, color in line.palette or ((len(xy), line.color),):
        ax.plot(
            *xy[start : start + count].T,
            color=color,
            linewidth=line.width * POINTS * 0.8,
            zorder=zorder,
        )
        start += count


def track_edge(ax: Axes, drawing: TrackDrawing, xy: Floats) -> None:
    """Draw a dark line under a coloured track, which is else lost in a fill of its colour."""
    layer = drawing.layer
    ax.plot(
        *xy.T,
        color="0.1",
        linewidth=layer.width * POINTS * 0.8 + 1,
        alpha=layer.opacity,
        solid_capstyle="round",
        zorder=5.9,
        rasterized=len(xy) > _MOST_VECTORS,
    )


def track(ax: Any, drawing: TrackDrawing, xy: Floats, values: Floats | None) -> None:
    layer, zorder = drawing.layer, 6
    look: dict[str, Any] = {
        "linewidth": layer.width * POINTS * 0.8,
        "alpha": layer.opacity,
        "zorder": zorder,
        "rasterized": len(xy) > _MOST_VECTORS,
    }
    known = np.pad(np.isfinite(xy).all(axis=1), 1)
    lone = known[1:-1] & ~known[:-2] & ~known[2:]  # points that no line would show
    if values is None or not drawing.scale:
        color = layer.color or PAPER.track
        if lone.any():
            ax.scatter(*xy[lone].T, 9, color=color, **look)
        ax.plot(*xy.T, color=color, linestyle=dashes(layer.dashes.pattern), **look)
        return
    if lone.any():
        colors = mappable(drawing.scale)
        ax.scatter(*xy[lone].T, 9, values[lone], plotnonfinite=True, **colors, **look)
    segments: Any = np.stack([xy[:-1], xy[1:]], axis=1)
    joined = np.isfinite(segments).all(axis=(1, 2))
    middles = (values[:-1] + values[1:])[joined] / 2
    ax.add_collection(
        LineCollection(
            segments[joined], array=middles, capstyle="round", **mappable(drawing.scale), **look
        ),
        autolim=False,
    )
