"""Draws `Ground`: land and sea, and their coasts, borders and graticule."""

from dataclasses import replace

import numpy as np

from skyslice.annotation import basemap
from skyslice.flat import geoaxes
from skyslice.flat.chart import Chart, Depth
from skyslice.flat.lines import draw_polyline
from skyslice.flat.panels import THEME
from skyslice.io import natural_earth
from skyslice.scene import projected
from skyslice.scene.layouts import FlatLayout
from skyslice.scene.primitives import Ground

_FINER = 3  # cells of the land's mask to a logical pixel's area


def draw_ground(chart: Chart, ground: Ground) -> None:
    """Draw it under all else, but for its lines."""
    if isinstance(ground.layout, FlatLayout) and not chart.is_upright:
        _draw_land(chart, ground, ground.layout)
        draw_coasts(chart, ground)


def draw_coasts(chart: Chart, ground: Ground) -> None:
    """Draw its lines alone, which lie over fills."""
    lines = basemap.ground_lines(ground.layout.ground, THEME) if ground.geography else []
    has_own_edge = geoaxes.is_geographic(chart.ax)
    for line in lines[:-1] if has_own_edge else lines:
        draw_polyline(chart, replace(line, transform=ground.transform), Depth.COASTS)


def _draw_land(chart: Chart, ground: Ground, layout: FlatLayout) -> None:
    width, depth = layout.bounds.size
    shape = projected.shape_for(layout.bounds, _FINER * width * depth / chart.pixel**2)
    x, y = np.meshgrid(
        np.linspace(*layout.bounds[:2], shape[1]), np.linspace(*layout.bounds[2:], shape[0])
    )
    lon, lat = layout.lonlat(x, y)
    land = natural_earth.land_at(lon, lat) / 255 if ground.geography else np.zeros(shape)
    xy = chart.xy(np.stack([x, y, 0 * x], axis=-1), ground.transform)
    chart.ax.contourf(
        xy[..., 0],
        xy[..., 1],
        np.where(np.isnan(lon), np.nan, land),
        (-1, 0.5, 2),
        colors=[THEME.sea, THEME.land],
        zorder=Depth.LAND,
    )
