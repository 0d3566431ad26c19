"""Reduced Gaussian, octahedral and thinned grids: rows that have fewer points toward a pole."""

from functools import cached_property

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import EDGE_TOLERANCE, Cells, LonLatGrid, Region, Weights, Window
from skyslice.fields.meshes.mesh_grid import MeshGrid
from skyslice.fields.meshes.rings import Rings
from skyslice.fields.meshes.scattered import ScatteredGrid

_ON_POINT = 1e-6  # of a step


class ReducedGrid(MeshGrid):
    """Rows in the file's order, with their numbers of points and their first and last longitudes.

    Values are linear along each row, and then between two rows, as their producers take them.
    """

    kind = "reduced"

    def __init__(self, lat: Floats, counts: Integers, ends: Floats) -> None:
        counts = np.asarray(counts, np.int64)
        self.shape = 1, int(counts.sum())
        rows = np.flatnonzero(counts)
        rows = rows[np.argsort(lat[rows])]
        starts, counts = (np.cumsum(counts) - counts)[rows], counts[rows]
        first, last = np.asarray(ends, np.float64)[rows].T
        span = np.where(last < first, (last - first) % 360, last - first)
        step = np.where(span > 0, span / np.maximum(counts - 1, 1), 360.0)
        closed = bool(np.all(np.abs(step * counts - 360) < 0.1 * step))
        step = 360 / counts if closed else step
        self.rings = Rings(np.asarray(lat, np.float64)[rows], counts, starts, first, step, closed)

    @property
    def spacing(self) -> float:
        return self.full.spacing

    @cached_property
    def full(self) -> LonLatGrid:
        """The grid in which every row is as long as the longest."""
        rings, longest = self.rings, self.rings.counts.argmax()
        lon = rings.first[longest] + rings.step[longest] * np.arange(rings.counts[longest])
        return LonLatGrid(lon - 360 * (lon[0] >= 180 and lon[-1] > 360), rings.lat)

    def centres(self, cells: Integers) -> tuple[Floats, Floats]:
        return self.rings.centres(cells)

    def neighbours(self, cells: Integers) -> Integers:
        return self.rings.neighbours(cells)

    def as_rows(self, window: Window) -> tuple[LonLatGrid, Window]:
        return self.full, self.full.window(window.region if isinstance(window, Cells) else None)

    def triangulated(self) -> MeshGrid:
        return ScatteredGrid(*self.centres(np.arange(self.shape[1])))

    def weights_at(self, lon: Floats, lat: Floats) -> Weights:
        """A pole that the rows go round is one more row, with the mean of two opposite points."""
        rows, (_, _, south, north) = len(self.rings.lat), self.box
        lats = np.concatenate([[south], self.rings.lat, [north]])
        inside = (
            (lat >= south - EDGE_TOLERANCE) & (lat <= north + EDGE_TOLERANCE) & np.isfinite(lon)
        )
        lon = np.where(inside, lon, 0)
        place = _snapped(np.interp(np.where(inside, lat, 0), lats, np.arange(-1.0, rows + 1)))
        place = np.clip(place, -float(south < lats[1]), rows - float(north == lats[-2]))
        lower = np.floor(place).astype(np.int64)
        upward = np.where(inside, place - lower, np.nan)
        cells, weights = [], []
        for row, share in ((lower, 1 - upward), (lower + 1, upward)):
            pair, eastward = self._along(row, lon)
            eastward = np.where(share == 0, 0, eastward)
            cells += pair
            weights += [share * (1 - eastward), share * eastward]
        return Weights.of(np.array(cells), np.array(weights))

    def _along(self, row: Integers, lon: Floats) -> tuple[list[Integers], Floats]:
        """Return the two points of a row round longitudes, and the second's weight."""
        rings = self.rings
        ring = np.clip(row, 0, len(rings.lat) - 1)
        place, count = _snapped(rings.along(ring, lon)), rings.counts[ring]
        place = np.maximum(place, 0)
        if not rings.closed:
            past = (place - (count - 1)) * rings.step[ring]
            place = np.minimum(place, count - 1)
        west = np.floor(place).astype(np.int64)
        east, eastward = west + 1, place - west
        if rings.closed:
            is_pole = ring != row
            west, east = np.where(is_pole, 0, west), np.where(is_pole, count // 2, east)
            eastward[is_pole] = 0.5
        else:
            eastward[(past > 2 * EDGE_TOLERANCE) & (np.abs(rings.lat[ring]) < 90)] = np.nan
        return [rings.starts[ring] + west % count, rings.starts[ring] + east % count], eastward

    def _find_box(self) -> Region:
        west, east, south, north = self.full.box
        if not self.rings.closed:
            return Region(west, east, south, north)
        step = np.diff(self.rings.lat).max(initial=0)
        south, north = -90 if south - step <= -90 else south, 90 if north + step >= 90 else north
        return Region(-180, 180, south, north)

    def _cells_in(self, region: Region) -> Integers:
        return self.rings.cells_in(region)


def _snapped(index: Floats) -> Floats:
    nearest = np.rint(index)
    return np.where(np.abs(index - nearest) < _ON_POINT, nearest, index)
