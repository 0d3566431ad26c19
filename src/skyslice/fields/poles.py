"""East and north turn right round a pole, so the cells there cannot simply blend them."""

import numpy as np

from skyslice.base.arrays import Booleans, Floats
from skyslice.base.geodesy import METRES_PER_DEGREE
from skyslice.fields.grid import Grid, LonLatGrid, Weights
from skyslice.fields.meshes.reduced import ReducedGrid

# Cells from the pole. At n of them, blended components are short by 1 / 8n² of the speed.
SPOILT, TURNING = 2.5, 12
_WIDEST_CAP = 30  # degrees, which a coarse grid's would exceed


def near_pole(grid: Grid, lat: Floats, cells: float) -> Booleans:
    """Tell which latitudes lie within so many cells of a pole."""
    return np.abs(lat) > polar_latitude(grid, cells)


def polar_latitude(grid: Grid, cells: float) -> float:
    """Return the latitude so many cells from a pole. A grid of meridians needs no such cap."""
    if isinstance(grid, LonLatGrid):
        return np.inf
    if isinstance(grid, ReducedGrid) and cells <= SPOILT:  # its rows are blended along parallels
        return float(np.abs(grid.rings.lat).max())
    return 90 - min(cells * grid.spacing / METRES_PER_DEGREE, _WIDEST_CAP)


def corners_of(grid: Grid, places: Weights) -> tuple[Floats, Floats]:
    """Return the longitudes and latitudes of the cells round places, on (corner, place)."""
    rows, columns = np.divmod(places.cells, grid.shape[1])
    return grid.lonlat(1.0 * columns, 1.0 * rows)


def turns_to(grid: Grid, places: Weights, lon: Floats, lat: Floats) -> Floats:
    """Return the radians, anticlockwise, from each place's own east to that of its corners."""
    return np.sign(lat) * np.radians(corners_of(grid, places)[0] - lon)
