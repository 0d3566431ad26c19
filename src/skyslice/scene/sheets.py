"""Places a sheet's grid of samples in a world.

A sheet takes its colours from a texture, so its mesh needs only as many nodes as the world's
curvature and an uneven grid call for: four, for a regular grid on a map. Where a map's edge or
seam would cut through the grid's cells, the samples are warped onto a fine lattice of the map.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Booleans, Floats
from skyslice.fields.grid import Grid, LonLatGrid, Weights, Window
from skyslice.fields.paths import Columns
from skyslice.scene import projected
from skyslice.scene.bounds import Footprint
from skyslice.scene.cones import crop_of
from skyslice.scene.layouts import (
    FlatLayout,
    GlobeLayout,
    Layout,
    MapLayout,
    ProjectedLayout,
    Rectangle,
    UnrolledLayout,
    place_on,
    shift_into,
    up_at,
)
from skyslice.tasks.remembering import remembered

LONGEST_CHORD = 1.5 * geodesy.METRES_PER_DEGREE  # on the globe
_TOLERANCE = 0.01  # of a cell
_FEWEST_CURVED = 100  # mesh cells a side, for their two triangles to pass for a patch
_WARP_POINTS = projected.USUAL_POINTS, 4e6  # the fewest and the most
_CROPPED_POINTS_A_CELL = 50


@dataclass(frozen=True, eq=False)
class SheetMesh:
    """Ground positions of a mesh. Node k of an axis lies at sample ``min(k × step, cells)``."""

    nodes: Floats  # (rows, columns, 3), NaN off the map; a vertical section has one row
    step: tuple[float, float]
    cells: tuple[int, int]
    locate: Callable[[Floats, Floats], tuple[Floats, Floats]] | None = None  # in samples
    first_column: int = 0  # the sample at the mesh's west edge; a closed sheet goes round
    warp: Weights | None = None  # for each of its points, among the section's own
    closed: bool = False

    @cached_property
    def spacing(self) -> tuple[float, float]:
        """The typical length in the scene of a step along each axis; on a wall, y is a height."""
        lengths = []
        for axis, step, cells in zip((1, 0), self.step, self.cells, strict=True):
            sizes = np.linalg.norm(np.diff(self.nodes, axis=axis), axis=-1)
            sizes = sizes[sizes > 0] / min(step, max(cells, 1))
            lengths.append(float(np.median(sizes)) if sizes.size else 1.0)
        return lengths[0], lengths[1]


def level_mesh(grid: Grid, window: Window, layout: Layout) -> SheetMesh:
    closed = grid.periodic and window.columns == grid.shape[1]
    if isinstance(layout, FlatLayout) and _is_torn(grid, window, layout):
        return _warped(grid, window, layout)
    first = window.first_column
    if closed:
        on_grid = grid.lonlat(np.zeros(1), np.zeros(1))[1]
        west = float(grid.locate(np.array([layout.extent.west]), on_grid)[0][0])
        is_global = layout.extent.east - layout.extent.west > 359
        first = round(west) if is_global else math.floor(west)  # a region is covered to its edge
    cells = window.columns - 1 + closed, window.rows - 1
    middle = grid.lonlat(np.array(first + cells[0] / 2), np.array(window.first_row * 1.0))[0]
    shift = shift_into(layout, float(middle), float(middle))

    def position(across: Floats, along: Floats) -> Floats:
        lon, lat = grid.lonlat(first + across, window.first_row + along)
        return layout.position(lon + shift, lat)

    lines = (
        position(np.arange(cells[0] + 1.0), np.array(cells[1] / 2)),
        position(np.array(cells[0] / 2), np.arange(cells[1] + 1.0)),
    )
    straight = isinstance(grid, LonLatGrid) and not isinstance(layout, ProjectedLayout)
    straight |= isinstance(layout, ProjectedLayout) and grid.crs == layout.projection.crs
    across, along = (_step(line, layout, straight) for line in lines)
    nodes = position(_nodes(cells[0], across)[None], _nodes(cells[1], along)[:, None])
    return SheetMesh(
        nodes,
        (across, along),
        cells,
        partial(_locate, grid, first, window.first_row),
        (first - window.first_column) % window.columns,
        closed=closed,
    )


def lookup_mesh(grid: Grid, window: Window) -> SheetMesh:
    """Return one for a level that is only read at places, as for glyphs, and is never drawn."""
    closed = grid.periodic and window.columns == grid.shape[1]
    cells = window.columns - 1 + closed, window.rows - 1
    locate = partial(_locate, grid, window.first_column, window.first_row)
    return SheetMesh(
        np.zeros((2, 2, 3)), (max(cells[0], 1), max(cells[1], 1)), cells, locate, closed=closed
    )


def _locate(
    grid: Grid, first_column: int, first_row: int, lon: Floats, lat: Floats
) -> tuple[Floats, Floats]:
    column, row = grid.locate(lon, lat)
    column = column - first_column
    return column % grid.shape[1] if grid.periodic else column, row - first_row


@remembered(4)
def wall_mesh(columns: Columns, levels: int, layout: Layout) -> SheetMesh:
    feet = foot_and_up(columns, layout)[0]
    return SheetMesh(feet[None], (1, 1), (columns.lon.size - 1, levels - 1))


def covers(grid: Grid, window: Window, lon: Floats, lat: Floats) -> Booleans:
    """Tell which places lie within a window of a grid."""
    return grid.weights_at(lon, lat).within(window, grid).inside


def wall_foot(columns: Columns, layout: Layout, height: Floats | float = 0.0) -> Floats:
    """Return the columns' positions at a height: NaN off a projected map, and at its seam."""
    foot, up = foot_and_up(columns, layout)
    return foot + up * np.asarray(height)[..., None]


@remembered(4)
def foot_and_up(columns: Columns, layout: Layout) -> tuple[Floats, Floats]:
    """Return the columns' positions on the ground, and the way up at each."""
    if type(layout) is UnrolledLayout:  # which so serves a path all through a drag
        points = layout.along(columns.distance)
    else:
        shift = shift_into(layout, *columns.extent[:2])
        points = layout.position(columns.lon + shift, columns.lat, 0.0)
    if isinstance(layout, ProjectedLayout):
        steps = geodesy.lengths(points[1:] - points[:-1])
        points[1:][steps > 30 * (columns.distance[1:] - columns.distance[:-1])] = np.nan
    return points, up_at(layout, points)


def _is_torn(grid: Grid, window: Window, layout: FlatLayout) -> bool:
    if isinstance(layout, MapLayout):
        west, east = grid.extent(window)[:2]
        if east - west >= 360:
            return not isinstance(grid, LonLatGrid)
        shift = shift_into(layout, west, east)
        return west + shift < layout.extent.west - 1e-6 or east + shift > layout.extent.east + 1e-6
    if grid.periodic and window.columns == grid.shape[1]:
        return True
    share = np.linspace(0, 1, 65)
    across, along = share * (window.columns - 1), share[:, None] * (window.rows - 1)
    points = layout.position(*grid.lonlat(window.first_column + across, window.first_row + along))
    longest = max(np.linalg.norm(np.diff(points, axis=axis), axis=-1).max() for axis in (0, 1))
    return bool(np.isnan(points).any() or longest > 0.15 * max(layout.bounds.size))


def is_cropped(grid: Grid, window: Window, layout: Layout) -> bool:
    """Tell whether a map is the conic crop of a window of longitudes and latitudes."""
    if not (isinstance(layout, ProjectedLayout) and isinstance(grid, LonLatGrid)):
        return False
    crop = crop_of(grid.extent(window))
    return bool(crop and crop == (layout.projection, layout.bounds))


def bounds_under(grid: Grid, window: Window, layout: Layout) -> Rectangle:
    """Return the part of a map that holds a window of a grid, with a little to spare."""
    assert not isinstance(layout, GlobeLayout)
    bounds = layout.bounds
    points = place_on(layout, *Footprint(grid.extent(window), 0, grid, window).points(), 0.0)
    if not np.isnan(points).all():
        near = np.add(
            Rectangle.round(*points.T[:2]), 0.03 * max(bounds.size) * np.array([-1, 1, -1, 1])
        )
        bounds = Rectangle(
            *np.clip(near, np.repeat(bounds[::2], 2), np.repeat(bounds[1::2], 2)).tolist()
        )
    return bounds


def _warped(grid: Grid, window: Window, layout: FlatLayout) -> SheetMesh:
    bounds = bounds_under(grid, window, layout)
    (fewest, most), count = _WARP_POINTS, window.columns * window.rows
    if is_cropped(grid, window, layout):  # its outline, for which the lattice is so fine, is unseen
        fewest = min(max(_CROPPED_POINTS_A_CELL * count, fewest / 4), fewest)
    shape = projected.shape_for(bounds, np.clip(2 * count, fewest, most))
    lon, lat = projected.raster(layout, bounds, shape)
    weights = grid.weights_at(lon.ravel(), lat.ravel()).within(window, grid)
    cells = shape[1] - 1, shape[0] - 1

    def locate(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        places = (
            (place_on(layout, lon, lat, 0.0) - bounds.corners[0])[..., :2] / bounds.size * cells
        )
        return places[..., 0], places[..., 1]

    return SheetMesh(
        bounds.corners.reshape(2, 2, 3).swapaxes(0, 1), cells, cells, locate, warp=weights
    )


def _nodes(cells: int, step: float) -> Floats:
    return np.minimum(np.arange(math.ceil(cells / step) + 1.0) * step, cells)


def _step(points: Floats, layout: Layout, straight: bool) -> float:
    """Return the largest power of two at which nodes give a grid line's points by interpolation."""
    cells, sizes = len(points) - 1, np.linalg.norm(np.diff(points, axis=0), axis=1)
    if not cells:
        return 1
    step = 2.0 ** math.ceil(math.log2(cells if straight else max(cells / _FEWEST_CURVED / 2, 1)))
    distances = np.append(0, np.cumsum(sizes))
    while step > 1:
        kept = _nodes(cells, step).astype(int)
        errors = np.interp(np.arange(cells + 1), kept, distances[kept]) - distances
        if np.abs(errors).max() <= _TOLERANCE * sizes.min():
            break
        step /= 2
    while isinstance(layout, GlobeLayout) and step * sizes.max() > LONGEST_CHORD:
        step /= 2
    return step
