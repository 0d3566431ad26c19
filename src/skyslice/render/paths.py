"""The columns of a wall on the GPU. A drag refills these buffers, and allocates nothing."""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.grid import Grid, Stencil, Window, stencil_at
from skyslice.fields.paths import Columns
from skyslice.gpu import wgsl
from skyslice.gpu.context import gpu
from skyslice.gpu.device import LARGEST_TEXTURE, Buffer
from skyslice.scene.layouts import Layout
from skyslice.scene.sheets import foot_and_up

_SPARE = 256  # columns


class PathBuffers:
    """What all fields along one path share. Textures are `width` wide, missing past its end."""

    def __init__(self) -> None:
        self.columns: Columns | None = None
        self.width = 0
        self._stencils: list[tuple[Grid, Window, Buffer]] = []
        self._spare: list[Buffer] = []
        self._nodes: tuple[Layout | None, Buffer | None] = None, None

    def follow(self, columns: Columns) -> None:
        if columns is self.columns:
            return
        count = columns.lon.size
        if not count <= self.width <= 2 * count + _SPARE:
            self.width = min((count * 9 // 8 // _SPARE + 1) * _SPARE, LARGEST_TEXTURE)
        self._spare = [buffer for *_, buffer in self._stencils] or self._spare
        self.columns, self._stencils, self._nodes = columns, [], (None, self._nodes[1])

    def stencils(self, grid: Grid, window: Window) -> Buffer:
        """Return where each column lies in a window of a grid."""
        for own_grid, own_window, buffer in self._stencils:
            if (own_grid, own_window) == (grid, window):
                return buffer
        assert self.columns
        stencil = stencil_at(grid, self.columns.lon, self.columns.lat).within(window, grid)
        spare = self._spare.pop(0) if self._spare else None
        buffer = gpu.device.refill(spare, stencil_table(stencil, self.width))
        self._stencils += [(grid, window, buffer)]
        return buffer

    def nodes(self, layout: Layout) -> Buffer:
        """Return the columns' feet, as sheet.wgsl takes a mesh."""
        placed_in, buffer = self._nodes
        if placed_in is not layout or buffer is None:
            assert self.columns
            buffer = gpu.device.refill(buffer, node_table(foot_and_up(self.columns, layout)[0]))
            self._nodes = layout, buffer
        return buffer

    def padded(self, rows: Floats, filler: float) -> Floats:
        """Return a row for each column as float32, with `filler` up to the textures' width."""
        table = np.full((self.width, *rows.shape[1:]), filler, np.float32)
        table[: len(rows)] = rows
        return table


def stencil_table(stencil: Stencil, rows: int | None = None) -> Floats:
    """Return places as stencil.wgsl takes them. Any further `rows` lie outside the grid."""
    count = stencil.across.size
    table = np.zeros(rows or count, wgsl.struct_dtype("stencil", "Stencil"))
    table["columns"][count:] = -1
    given = table[:count]
    given["columns"], given["rows"] = stencil.columns.T, stencil.rows.T
    given["weights"][:, 0], given["weights"][:, 1] = stencil.across, stencil.upward
    return table


def node_table(nodes: Floats) -> Floats:
    """Return a mesh's nodes. One that is off the map is flagged, and lies on the last that is on."""
    table = np.zeros((len(nodes), 4), np.float32)
    table[:, 3] = off_map = np.isnan(nodes[:, 0])
    if off_map.any():
        shown = np.where(off_map, off_map.argmin(), np.arange(len(nodes)))
        nodes = np.nan_to_num(nodes[np.maximum.accumulate(shown)])
    table[:, :3] = nodes
    return table
