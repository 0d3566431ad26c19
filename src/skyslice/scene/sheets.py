"""Places a section's grid of samples in a world.

A section takes its colours from a texture, so its mesh needs only as many nodes as the world's
curvature and an uneven grid call for: four, for a regular grid on a map.
"""

import math
from dataclasses import dataclass

import numpy as np

from skyslice.arrays import Floats
from skyslice.fields.grid import Grid, Window
from skyslice.scene.paths import Columns
from skyslice.scene.worlds import GlobeLayout, Layout, shift_into

_LONGEST_CHORD = 1.5  # degrees on the globe
_TOLERANCE = 0.01  # of a cell


@dataclass(frozen=True, eq=False)
class Sheet:
    """Ground positions of a mesh. Node k of an axis lies at sample ``min(k × step, cells)``."""

    nodes: Floats  # (rows, columns, 3); a vertical section has one row
    step: tuple[float, float]
    cells: tuple[int, int]
    first_column: int = 0  # the sample at the mesh's west edge; a closed sheet goes round


def level_sheet(grid: Grid, window: Window, layout: Layout) -> Sheet:
    closed = grid.periodic and window.columns == grid.shape[1]
    first = window.first_column
    if closed:
        on_grid = grid.lonlat(np.zeros(1), np.zeros(1))[1]
        first = round(float(grid.locate(np.array([layout.extent.west]), on_grid)[0][0]))
    cells = window.columns - 1 + closed, window.rows - 1

    def lonlat(across: Floats, along: Floats) -> tuple[Floats, Floats]:
        return grid.lonlat(first + across, window.first_row + along)

    along_axes = (
        np.stack(lonlat(np.arange(cells[0] + 1.0), np.array(cells[1] / 2))),
        np.stack(lonlat(np.array(cells[0] / 2), np.arange(cells[1] + 1.0))),
    )
    across, along = (_step(line, isinstance(layout, GlobeLayout)) for line in along_axes)
    lon, lat = lonlat(_nodes(cells[0], across)[None], _nodes(cells[1], along)[:, None])
    lon = lon + shift_into(layout, lon.min(), lon.max())
    shift = (first - window.first_column) % window.columns
    return Sheet(layout.position(lon, lat), (across, along), cells, shift)


def wall_sheet(columns: Columns, levels: int, layout: Layout) -> Sheet:
    return Sheet(wall_foot(columns, layout)[None], (1, 1), (len(columns.lon) - 1, levels - 1))


def wall_foot(columns: Columns, layout: Layout, height: Floats | float = 0.0) -> Floats:
    """Return the columns' positions at a height."""
    shift = shift_into(layout, columns.lon.min(), columns.lon.max())
    return layout.position(columns.lon + shift, columns.lat, height)


def _nodes(cells: int, step: float) -> Floats:
    return np.minimum(np.arange(math.ceil(cells / step) + 1.0) * step, cells)


def _step(lonlat: Floats, curved: bool) -> float:
    """Return the largest power of two at which nodes give a grid line's points by interpolation."""
    cells = lonlat.shape[1] - 1
    if not cells:
        return 1
    sizes = np.hypot(*np.diff(lonlat))
    step = 2.0 ** math.ceil(math.log2(cells))
    while curved and step * sizes.max() > _LONGEST_CHORD:
        step /= 2
    while step > 1:
        kept = _nodes(cells, step).astype(int)
        errors = [np.interp(np.arange(cells + 1), kept, axis[kept]) - axis for axis in lonlat]
        if np.hypot(*errors).max() <= _TOLERANCE * sizes.min():
            break
        step /= 2
    return step
