"""Horizontal derivatives on a mesh. Importing this module imports numba, which is slow."""

from functools import partial

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.compiled_gradients import Fits, fit_cells, gradients, to_cartesian
from skyslice.fields.grid import Cells, Window
from skyslice.fields.meshes.mesh_grid import MeshGrid
from skyslice.fields.meshes.scattered import ScatteredGrid
from skyslice.tasks import cores, requests
from skyslice.tasks.cache import Owner
from skyslice.tasks.remembering import remembered

_AT_ONCE = 2**15  # cells that one core takes
_SOUGHT_AT_ONCE = 2**19


class MeshMetrics:
    """Does for a window of a mesh what `Metrics` does for rows and columns.

    A cell is fitted to those of its neighbours that are in the window, and have a value.
    """

    def __init__(self, mesh: MeshGrid, window: Window) -> None:
        cells = window.indices(mesh)[1]
        self.lat, self._starts = mesh.centres(cells)[1][None], range(0, len(cells), _AT_ONCE)
        # A file's cells may come in any order. In the tree's, neighbours are near in memory too.
        self._order = self._ranks = None
        if isinstance(mesh, ScatteredGrid) and not isinstance(window, Cells):
            self._order, self._ranks = mesh.tree.cells, np.empty(len(cells), np.int32)
            self._ranks[self._order], cells = cells, cells[self._order]
        lon, lat = np.radians(mesh.centres(cells))
        angles = np.stack([np.cos(lon), np.sin(lon), np.cos(lat), np.sin(lat)], axis=1)
        near = np.empty((len(cells), len(mesh.neighbours(cells[:1]))), np.int32)
        self._fits = Fits(angles, near, np.empty((*near.shape, 2), np.float32))
        for first in range(0, len(cells), _SOUGHT_AT_ONCE):
            found = mesh.neighbours(cells[first : first + _SOUGHT_AT_ONCE])
            found = window.positions_of(found) if isinstance(window, Cells) else found
            own = first + np.arange(found.shape[1])
            others = found if self._ranks is None else self._ranks[found]
            near[first : first + _SOUGHT_AT_ONCE] = np.where(found < 0, own, others).T
        cores.each(lambda first: fit_cells(self._fits, first, self._end(first)), self._starts)

    @property
    def nbytes(self) -> int:
        return self.lat.nbytes + sum(array.nbytes for array in self._fits)

    def curl(self, east: Floats, north: Floats) -> Floats:
        vectors = np.empty((self.lat.size, 3), np.float32)
        u, v = (self._in_order(part, np.float32) for part in (east, north))
        to_cartesian(self._fits.angles, u, v, vectors)
        v_by_x, u_by_y = self._gradients(vectors)
        return v_by_x - u_by_y

    def gradient(self, scalar: Floats) -> tuple[Floats, Floats]:
        by_x, by_y = self._gradients(self._in_order(scalar, np.float64)[:, None])
        return by_x, by_y

    def cross_gradient(self, east: Floats, north: Floats, scalar: Floats) -> Floats:
        """Return ``east × ∂scalar/∂y − north × ∂scalar/∂x``."""
        by_x, by_y = self.gradient(scalar)
        return east * by_y - north * by_x

    def _gradients(self, values: Floats) -> Floats:
        found = np.empty((2, len(values)))
        cores.each(
            lambda first: gradients(self._fits, values, first, self._end(first), found),
            self._starts,
        )
        return (found if self._ranks is None else found.take(self._ranks, axis=1))[:, None]

    def _in_order(self, values: Floats, dtype: type[np.floating]) -> Floats:
        """Return a copy in the order of the fits."""
        values = values.ravel() if self._order is None else values.take(self._order)
        return values.astype(dtype)

    def _end(self, first: int) -> int:
        return min(first + _AT_ONCE, self.lat.size)


def metrics_on(mesh: MeshGrid, window: Window) -> MeshMetrics:
    """Return them from the host's cache, since all levels, steps and fields share them."""
    key, make = (_owner_of(mesh), window), partial(MeshMetrics, mesh, window)
    metrics = requests.request(key, "Fitting a mesh's gradients", make).result()
    requests.cache.keep(key, metrics)
    return metrics


@remembered(1)
def _owner_of(mesh: MeshGrid) -> Owner:
    return Owner()
