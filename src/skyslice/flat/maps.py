"""A horizontal section as a map. The axes count degrees, metres or cartopy's units."""

import math
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from skyslice.annotation import basemap
from skyslice.annotation.notices import Paper
from skyslice.base.arrays import Floats
from skyslice.base.geodesy import METRES_PER_DEGREE
from skyslice.fields.field import Field
from skyslice.fields.grid import stencil_at
from skyslice.fields.paths import Columns
from skyslice.fields.volume import on_level
from skyslice.flat import geoaxes, styles, waypoint_labels
from skyslice.flat.material import Material
from skyslice.flat.styles import PAPER, POINTS
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.trajectories.drawing import TrackDrawing
from skyslice.scene import streambarbs
from skyslice.scene.contour_parts import as_text
from skyslice.scene.extremes import peaks
from skyslice.scene.layouts import FlatLayout, MapLayout, place_on, shift_into
from skyslice.scene.sheets import level_sheet, wall_foot
from skyslice.scene.worlds import Map

_LONGITUDE_INCHES = 0.48  # that a label needs
_MOST_EDGED = 12  # tracks; the edges of more would hide their colours
_FIRST = np.zeros(1, int)


def draw(ax: Any, material: Material, level: HorizontalSection) -> Paper:
    """Draw a level, and the scene's tracks and paths over it."""
    if geoaxes.is_geographic(ax):
        layout: FlatLayout = geoaxes.layout_on(ax, level.footprint())
    else:
        crs = getattr(material.model.world, "crs", None)
        layout = Map(crs).fit([level.footprint()], False, None)
        _ticks(ax, layout)
    frame(ax, layout, material.model.basemap)
    mesh = cache(partial(_mesh, material, level, layout))
    styles.fill_and_contours(ax, material, level, mesh)
    for style in (
        each
        for each in level.contours
        if each.extremes and np.isfinite(material.values.get(each.field, np.nan)).any()
    ):
        x, y, values = mesh(style.field)
        _extremes(
            ax,
            x,
            y,
            style.display.shown(values),
            style.color if isinstance(style.color, tuple) else "black",
        )
    _glyphs(ax, material, level, layout)
    if level.streambarbs and all(field in material.values for field in level.streambarbs.wind):
        _streams(ax, material, level, layout)
    paper = _tracks(ax, material, layout, over_fill=bool(level.fill))
    seen = [each for each in paper.drawings if each.layer not in paper.off_map]
    styles.color_bars(ax, material, level, seen)
    for wall, names in material.letters.items():
        path_of(ax, layout, wall.columns, names, 9)
    return paper


def _tracks(ax: Any, material: Material, layout: FlatLayout, over_fill: bool) -> Paper:
    drawings, off_map = [], set()
    box = Bbox(on_page(layout, layout.bounds.corners[[0, -1]]))
    for layer in material.tracks:
        drawings.append(drawing := TrackDrawing(layer))
        drawing.update(layout, PAPER, material.model.now)
        chain = drawing.path.chain
        points = on_page(layout, chain[:])
        if drawing.path.has_point and _meets(points, box):
            if over_fill and drawing.scale and layer.growing.count <= _MOST_EDGED:
                styles.track_edge(ax, drawing, points)
            styles.track(ax, drawing, points, chain.arrays().get("values"))
        else:
            off_map.add(layer)
    return Paper(material.top, drawings, off_map)


def _meets(points: Floats, box: Bbox) -> bool:
    """Tell whether a line has a point in a box, or passes through it."""
    return bool(box.count_contains(points) or Path(points).intersects_bbox(box, filled=False))


def frame(ax: Any, layout: FlatLayout, coasts: bool = True) -> None:
    (left, bottom), (right, top) = on_page(layout, layout.bounds.corners[[0, -1]])
    ax.set(
        xlim=(left, right),
        ylim=(bottom, top),
        aspect=1 / layout.squeeze if isinstance(layout, MapLayout) else 1,
    )
    lines = basemap.ground_lines(layout, PAPER) if coasts else []
    for line in lines[:-1] if geoaxes.is_geographic(ax) else lines:  # they have their own edge
        shown = line.coarse if line.coarse and _pixel(ax, layout) > line.coarse_from else line
        styles.polyline(ax, shown, on_page(layout, shown.points), 2)


def path_of(
    ax: Any, layout: FlatLayout, columns: Columns, names: tuple[str, ...], size: float
) -> None:
    points = on_page(layout, wall_foot(columns, layout))
    ax.plot(*points.T, color="#c21807", linewidth=1.4, zorder=7)
    chosen = columns.waypoints[slice(None) if len(names) == len(columns.waypoints) else [0, -1]]
    ax.plot(*points[chosen].T, "o", color="#c21807", markersize=3, zorder=7)
    waypoint_labels.label(ax, names, points[chosen], size)


def on_page(layout: FlatLayout, points: Floats) -> Floats:
    if not isinstance(layout, MapLayout):
        is_cartopys = isinstance(layout.projection, geoaxes.AxesProjection)
        return points[..., :2] / (layout.projection.metres if is_cartopys else 1)
    return points[..., :2] / METRES_PER_DEGREE / (layout.squeeze, 1) + (layout.centre, 0)


def _pixel(ax: Any, layout: FlatLayout) -> float:
    """Return the metres that a logical pixel spans."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return float(np.max(np.divide(layout.bounds.size, box.size / ax.figure.dpi * 72 / POINTS)))


def _ticks(ax: Any, layout: FlatLayout) -> None:
    south, _, west, _ = basemap.graticule_labels(layout)
    inches = layout.bounds.size[0] / _pixel(ax, layout) * POINTS / 72
    every = max(math.ceil(len(south.texts) * _LONGITUDE_INCHES / inches), 1)
    ax.set_xticks(on_page(layout, south.anchors)[::every, 0], south.texts[::every])
    ax.set_yticks(on_page(layout, west.anchors)[:, 1], west.texts)


def _mesh(
    material: Material, level: HorizontalSection, layout: FlatLayout, field: Field
) -> tuple[Floats, Floats, Floats]:
    window, values = level.cut(field).window, material.values[field]
    sheet = level_sheet(field.grid, window, layout)
    across, along = (np.arange(cells + 1) for cells in sheet.cells)
    if sheet.warp:
        corners = on_page(layout, sheet.nodes[[0, 1], [0, 1]])
        x, y = np.meshgrid(
            *(
                np.linspace(corners[0, k], corners[1, k], len(axis))
                for k, axis in enumerate((across, along))
            )
        )
        return x, y, on_level(values[None], _FIRST, sheet.warp).reshape(x.shape)
    across += sheet.first_column
    lon, lat = field.grid.lonlat(
        window.first_column + 1.0 * across, window.first_row + 1.0 * along[:, None]
    )
    points = on_page(layout, layout.position(lon + shift_into(layout, lon.min(), lon.max()), lat))
    return points[..., 0], points[..., 1], values.take(across, axis=1, mode="wrap")


def _extremes(ax: Any, x: Floats, y: Floats, values: Floats, color: Any) -> None:
    radius, rise = (
        max(max(values.shape) // 16, 2),
        0.01 * float(np.nanmax(values) - np.nanmin(values)),
    )
    for letter, sign in (("H", 1), ("L", -1)):
        for at in zip(*peaks(sign * values, radius, rise, False), strict=True):
            ax.text(
                x[at],
                y[at],
                letter,
                ha="center",
                va="center",
                fontsize=14,
                fontweight="bold",
                color=color,
                zorder=5,
            )
            ax.annotate(
                as_text(values[at], 4),
                (x[at], y[at]),
                (0, -15),
                textcoords="offset points",
                ha="center",
                fontsize=7,
                color=color,
                zorder=5,
            )


def _glyphs(ax: Any, material: Material, level: HorizontalSection, layout: FlatLayout) -> None:
    """A glyph's angle from the local north is the wind's, however the map is stretched."""
    for style in (level.barbs, level.arrows):
        if not style or not all(field in material.values for field in style.wind):
            continue
        left, right, bottom, top = layout.bounds
        step = max(
            style.distance or 0.8 * (style.spacing or 0) * _pixel(ax, layout), (right - left) / 300
        )
        x, y = (
            each.ravel()
            for each in np.meshgrid(
                np.arange(left + step / 2, right, step), np.arange(bottom + step / 2, top, step)
            )
        )
        lon, lat = layout.lonlat(x, y)

        def sample(field: Field, lon: Floats = lon, lat: Floats = lat) -> Floats:
            window = level.cut(field).window
            stencil = (
                stencil_at(field.grid, lon, lat)
                .limited_to(window, field.grid)
                .within(window, field.grid)
            )
            return (
                on_level(material.values[field][None], _FIRST, stencil)
                if field in material.values
                else lon * np.nan
            )

        here, south = (place_on(layout, lon, lat - shift, 0.0) for shift in (0, 1e-4))
        north = np.angle((here - south) @ [1, 1j, 0])
        wind = (sample(style.wind.u) + 1j * sample(style.wind.v)) * np.exp(1j * (north - np.pi / 2))
        places, colors = (
            on_page(layout, np.stack([x, y], axis=1)),
            styles.glyph_colors(material, style, sample),
        )
        if style is level.barbs:
            styles.barbs(ax, (places[:, 0], places[:, 1]), wind, lat < 0, colors, style)
        else:
            styles.arrows(
                ax,
                (places[:, 0], places[:, 1]),
                wind,
                colors,
                style.size,
                material.scales.references[level],
            )


def _streams(ax: Any, material: Material, level: HorizontalSection, layout: FlatLayout) -> None:
    style: Any = level.streambarbs
    steps: Any = tuple(material.model.steps_of(level)[field] for field in style.wind)
    chart = streambarbs.Chart(layout, layout.bounds, 0.8 * _pixel(ax, layout), None)
    streams = streambarbs.trace(style, steps, level.cut(style.wind.u), chart)
    ax.plot(
        *on_page(layout, streams.points).T,
        color=style.color,
        linewidth=style.width * POINTS * 0.8,
        zorder=4,
    )
    (x, y), way = on_page(layout, streams.marks).T, streams.headings @ [1, 1j, 0]
    if style.feathers:
        styles.barbs(
            ax, (x, y), way * streams.speeds, streams.latitudes < 0, [style.color], style, "middle"
        )
    else:
        ax.quiver(
            x,
            y,
            way.real,
            way.imag,
            color=style.color,
            units="inches",
            scale_units="inches",
            scale=14,
            width=0.012,
            headwidth=5,
            headlength=6,
            headaxislength=5.5,
            pivot="middle",
            zorder=4,
        )
