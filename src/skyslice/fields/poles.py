"""East and north turn right round a pole, so a projected grid's cells there cannot blend them."""

import numpy as np

from skyslice.base.arrays import Booleans, Complexes, Floats
from skyslice.base.geodesy import METRES_PER_DEGREE
from skyslice.fields.field import Field
from skyslice.fields.grid import Grid, LonLatGrid

# Cells from the pole. At n of them, blended components are short by 1 / 8n² of the speed.
SPOILT, TURNING = 2.5, 12


def near_pole(grid: Grid, lat: Floats, cells: float) -> Booleans:
    """Tell which latitudes lie within so many cells of a pole."""
    return np.abs(lat) > polar_latitude(grid, cells)


def polar_latitude(grid: Grid, cells: float) -> float:
    """Return the latitude so many cells from a pole. A grid of meridians needs no such cap."""
    if isinstance(grid, LonLatGrid):
        return np.inf
    return 90 - cells * grid.spacing / METRES_PER_DEGREE


def turned_sample(u: Field, v: Field, lon: Floats, lat: Floats, pressure: Floats) -> Complexes:
    """Return u + iv, with each corner's wind turned to the place's own east before the blend."""
    places = u.grid.weights_at(lon, lat)
    rows, columns = np.divmod(places.cells, u.grid.shape[1])
    corners = u.grid.lonlat(1.0 * columns, 1.0 * rows)
    at = *corners, None if u.levels.flat else pressure
    turns = np.exp(1j * np.sign(lat) * np.radians(corners[0] - lon))
    return np.sum(places.weights * turns * (u.sample(*at) + 1j * v.sample(*at)), axis=0)
