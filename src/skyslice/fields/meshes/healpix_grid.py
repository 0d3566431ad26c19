"""HEALPix: cells of equal area on rings, whose places follow from their numbers."""

import math
from functools import cached_property

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import Region, Weights
from skyslice.fields.meshes.mesh_grid import MeshGrid
from skyslice.fields.meshes.rings import Rings
from skyslice.fields.meshes.searching import found_in_parts


class HealpixGrid(MeshGrid):
    """The 12 × nside² pixels, or those that `cells` lists, in ring or `nested` order.

    `first_lon` is that of the first pixel of the first ring.
    """

    def __init__(
        self,
        nside: int,
        nested: bool,
        cells: Integers | None = None,
        first_lon: float | None = None,
    ) -> None:
        self.nside, self.nested = int(nside), nested
        self._turn = 0.0 if first_lon is None else first_lon - 45
        count = 12 * self.nside**2
        if cells is not None and len(cells) == count and np.all(np.diff(cells) == 1):
            cells = None
        self.pixels = None if cells is None else np.asarray(cells, np.int64)
        self.shape = 1, count if cells is None else len(cells)
        self.kind = f"HEALPix of nside {nside}"

    @property
    def is_standard(self) -> bool:
        """Whether its first ring starts at 45°, as NetCDF's conventions take it to."""
        return not self._turn

    @property
    def spacing(self) -> float:
        return geodesy.EARTH_RADIUS * math.sqrt(math.pi / 3) / self.nside

    @cached_property
    def rings(self) -> Rings:
        """By Górski et al. (2005), equations 2 to 9."""
        nside, number = self.nside, np.arange(1, 4 * self.nside)
        from_pole = np.minimum(number, 4 * nside - number)
        in_cap = from_pole < nside
        counts = 4 * np.minimum(from_pole, nside)
        in_belt = np.arcsin(np.minimum((2 * nside - from_pole) / (1.5 * nside), 1))
        angle = np.pi / 2 - 2 * np.arcsin(from_pole / (math.sqrt(6) * nside))
        lat = np.sign(2 * nside - number) * np.degrees(np.where(in_cap, angle, in_belt))
        first = self._turn + (in_cap | ((from_pole - nside) % 2 == 0)) * 180 / counts
        columns = lat, counts, np.cumsum(counts) - counts, first, 360 / counts
        lat, counts, starts, first, step = (each[::-1].copy() for each in columns)
        return Rings(lat, counts, starts, first, step, True)

    def centres(self, cells: Integers) -> tuple[Floats, Floats]:
        return self.rings.centres(self._in_ring_order(cells))

    def neighbours(self, cells: Integers) -> Integers:
        return self._in_file_order(self.rings.neighbours(self._in_ring_order(cells)))

    def weights_at(self, lon: Floats, lat: Floats) -> Weights:
        from skyslice.fields.meshes.compiled_triangles import on_rings  # numba is slow to import

        rings, spacing = self.rings, self.spacing / geodesy.EARTH_RADIUS
        table = np.array([np.radians(each) for each in (rings.lat, rings.first, rings.step)])

        def find(lon: Floats, lat: Floats, cells: Integers, weights: Floats) -> None:
            on_rings(table, rings.counts, rings.starts, spacing, lon, lat, cells, weights)
            cells[:] = self._in_file_order(cells)
            if self.pixels is not None:
                _keep_to_listed(cells, weights)

        return found_in_parts(find, lon, lat)

    @cached_property
    def _ascending(self) -> tuple[Integers, Integers]:
        """The listed pixels, and where each stands in the list."""
        assert self.pixels is not None
        order = np.argsort(self.pixels)
        return self.pixels[order], order

    def _in_ring_order(self, cells: Integers) -> Integers:
        pixels = cells if self.pixels is None else self.pixels[cells]
        if not (self.nested and pixels.size):
            return pixels
        import healpix

        return np.asarray(healpix.nest2ring(self.nside, pixels))

    def _in_file_order(self, in_rings: Integers) -> Integers:
        """−1 stays −1, and stands for a pixel that is not listed."""
        pixels = np.maximum(in_rings, 0)
        if self.nested and pixels.size:
            import healpix

            pixels = healpix.ring2nest(self.nside, pixels)
        if self.pixels is None:
            return np.where(in_rings < 0, -1, pixels)
        listed, order = self._ascending
        index = np.minimum(listed.searchsorted(pixels), len(listed) - 1)
        return np.where((in_rings >= 0) & (listed[index] == pixels), order[index], -1)

    def _find_box(self) -> Region:
        return Region(-180, 180, -90, 90) if self.pixels is None else super()._find_box()

    def _cells_in(self, region: Region) -> Integers:
        if self.pixels is not None:
            return super()._cells_in(region)
        return self._in_file_order(self.rings.cells_in(region))


def _keep_to_listed(cells: Integers, weights: Floats) -> None:
    """Put outside the places that need an absent pixel by more than rounding accounts for."""
    lacking = np.flatnonzero((cells < 0).any(axis=1))
    own, shares = cells[lacking], np.where(cells[lacking] < 0, 0, weights[lacking])
    total = shares.sum(axis=1, keepdims=True)
    shares /= np.where(total > 1 - 1e-4, total, np.nan)
    kept = Weights.of(own.T, shares.T)
    cells[lacking], weights[lacking] = kept.cells.T, kept.weights.T
