"""The columns of a wall on the GPU. A drag refills these buffers, and allocates nothing."""

import numpy as np
from numpy.typing import NDArray

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import Grid, Window
from skyslice.fields.paths import Columns
from skyslice.gpu import wgsl
from skyslice.gpu.context import gpu
from skyslice.gpu.device import LARGEST_TEXTURE, Buffer
from skyslice.scene.layouts import Layout
from skyslice.scene.sheets import foot_and_up

_SPARE = 256  # columns
_CORNER = wgsl.struct_dtype("weights", "Corner")


class PathBuffers:
    """What all fields along one path share. Textures are `width` wide, missing past its end."""

    def __init__(self) -> None:
        self.columns: Columns | None = None
        self.width = 0
        self._weights: list[tuple[Grid, Window, Buffer]] = []
        self._spare: list[Buffer] = []
        self._in_time: tuple[Floats, Floats] | None = None
        # By the kind of layout: a curtain is drawn unrolled as well as in its scene.
        self._nodes: dict[type, Buffer] = {}
        self._placed_in: dict[type, Layout] = {}

    def follow(self, columns: Columns) -> None:
        if columns is self.columns:
            return
        count = columns.lon.size
        if not count <= self.width <= 2 * count + _SPARE:
            self.width = min((count * 9 // 8 // _SPARE + 1) * _SPARE, LARGEST_TEXTURE)
        self._spare = [buffer for *_, buffer in self._weights] or self._spare
        self.columns, self._weights, self._placed_in = columns, [], {}
        self._in_time = None

    def weights(self, grid: Grid, window: Window) -> Buffer:
        """Return the cells round each column, counted in a window of a grid, and their weights."""
        for own_grid, own_window, buffer in self._weights:
            if (own_grid, own_window) == (grid, window):
                return buffer
        assert self.columns
        places = grid.weights_at(self.columns.lon, self.columns.lat).within(window, grid)
        spare, self._spare = self._spare[0] if self._spare else None, self._spare[1:]
        buffer = gpu.device.refill(spare, weight_table(places.cells, places.weights))
        self._weights += [(grid, window, buffer)]
        return buffer

    def nodes(self, layout: Layout) -> Buffer:
        """Return the columns' feet, as sheet.wgsl takes a mesh."""
        kind, nodes = type(layout), self._nodes
        if kind not in self._placed_in or self._placed_in[kind] is not layout:
            assert self.columns
            table = node_table(foot_and_up(self.columns, layout)[0])
            nodes[kind] = gpu.device.refill(nodes[kind] if kind in nodes else None, table)  # noqa: SIM401
            self._placed_in[kind] = layout
        return nodes[kind]

    def in_time(self, places: Floats) -> Floats:
        """Return each column's step and its share of the next, as blend_times.wgsl takes them."""
        if not self._in_time or self._in_time[0] is not places:
            split = np.array([np.fmax(np.floor(places), -1), np.fmax(places % 1, 0)]).T
            self._in_time = places, self.padded(split, -1)
        return self._in_time[1]

    def padded(self, rows: Floats, filler: float) -> Floats:
        """Return a row for each column as float32, with `filler` up to the textures' width."""
        table = np.full((self.width, *rows.shape[1:]), filler, np.float32)
        table[: len(rows)] = rows
        return table


def weight_table(cells: Integers, weights: Floats) -> NDArray[np.void]:
    """Return cells and their weights, both on (corner, place), as weights.wgsl takes them."""
    table = np.ndarray(1 + cells.size, _CORNER)
    head = np.ndarray(2, np.uint32, table.data)
    corners = np.ndarray(cells.shape, _CORNER, table.data, head.nbytes)
    head[:], corners["cell"], corners["weight"] = cells.shape, cells, weights
    return table


def node_table(nodes: Floats) -> Floats:
    """Return a mesh's nodes. One off the map is flagged, and lies on the last that is on it."""
    table = np.zeros((len(nodes), 4), np.float32)
    table[:, 3] = off_map = np.isnan(nodes[:, 0])
    if off_map.any():
        shown = np.where(off_map, off_map.argmin(), np.arange(len(nodes)))
        nodes = np.nan_to_num(nodes[np.maximum.accumulate(shown)])
    table[:, :3] = nodes
    return table
