"""Brings a file's longitude and latitude axes into ascending order."""

from dataclasses import dataclass

import numpy as np

from skyslice.arrays import Floats, Integers
from skyslice.fields.grid import LonLatGrid
from skyslice.io.fields.assembly import Unusable


@dataclass(frozen=True, eq=False)
class Orientation:
    """A grid, and the file's row and column for each of its own."""

    grid: LonLatGrid
    rows: Integers
    columns: Integers

    def apply(self, values: Floats) -> Floats:
        """Reorder the last two axes of the file's values."""
        return values[..., _as_index(self.rows), :][..., _as_index(self.columns)]


def orient(lon: Floats, lat: Floats) -> Orientation:
    """Sort the axes. A regional grid starts after its widest gap, wherever the file has it."""
    lon, lat = np.asarray(lon, np.float64), np.asarray(lat, np.float64)
    if not (lon.size and lat.size and np.isfinite(lon).all() and np.all(np.abs(lat) <= 90.001)):
        raise Unusable("its longitudes or latitudes are missing or out of range")
    rows = np.argsort(lat)
    if np.any(np.diff(lat[rows]) == 0):
        raise Unusable("its latitudes repeat")

    # Files often repeat the first column at +360°, for plotting.
    eastward, columns = np.unique(np.round(lon - lon.min(), 4) % 360, return_index=True)
    gaps = np.diff(eastward, prepend=eastward[-1] - 360)
    if gaps.max() > 1.01 * gaps[0]:
        columns = np.roll(columns, -gaps.argmax())
    ascending = lon[columns] - 360 * np.floor((lon[columns] - lon[columns[0]]) / 360)
    if ascending[0] >= 180 and ascending[-1] > 360:
        ascending -= 360
    return Orientation(LonLatGrid(ascending, np.clip(lat[rows], -90, 90)), rows, columns)


def _as_index(order: Integers) -> slice | Integers:
    """Slices make views, where index arrays would copy the field."""
    if np.array_equal(order, np.arange(len(order))):
        return slice(len(order))
    if np.array_equal(order[::-1], np.arange(len(order))):
        return slice(len(order) - 1, None, -1)
    return order
