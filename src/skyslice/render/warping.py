"""Carries a level's samples over to a lattice of the map, where the map would tear its grid."""

from typing import NamedTuple

from skyslice.fields.grid import Weights
from skyslice.gpu.commands import dispatch, divide_up
from skyslice.gpu.context import gpu
from skyslice.gpu.device import LARGEST_BINDING, Buffer, Texture
from skyslice.gpu.programs import NOTHING, PLAIN, Resources
from skyslice.gpu.uniforms import Uniform
from skyslice.render.paths import weight_table
from skyslice.render.sampling import sample_texture

_ROW = 2**16  # the cells that warp.wgsl counts to a row


class _Band(NamedTuple):
    rows: int
    weights: Buffer
    uniform: Buffer


class WarpBands:
    """The weights of a lattice of `size`, in bands of rows that each fit a binding.

    They count the cells of a texture that is `columns` wide.
    """

    def __init__(self, places: Weights, columns: int, size: tuple[int, int]) -> None:
        self.size = width, height = size
        self.bands: list[_Band] = []
        most_rows = max((LARGEST_BINDING // 8 - 1) // (len(places.cells) * width), 1)
        for first in range(0, height, most_rows):
            part = slice(first * width, (first + most_rows) * width)
            cells = places.cells[:, part].astype("i4")
            cells += cells // columns * (_ROW - columns)  # which leaves those outside negative
            table = gpu.device.buffer_of(weight_table(cells, places.weights[:, part]))
            uniform = Uniform("warp", "Band").set(first_row=first)
            self.bands += [_Band(cells.shape[1] // width, table, uniform)]


class Warp:
    """One texture, carried over."""

    def __init__(self) -> None:
        self._made_for: object = None
        self._target: Texture | None = None
        self._jobs: list[tuple[Resources, int]] = []

    def apply(self, lattice: WarpBands, original: Texture) -> Texture:
        if not self._target or (lattice, original) != self._made_for:
            self._made_for, self._target = None, sample_texture(lattice.size)
            textures = {"original": original, "samples": self._target}
            self._jobs = [
                (Resources(weights=band.weights, band=band.uniform, **textures), band.rows)
                for band in lattice.bands
            ]
            self._made_for = lattice, original
        for resources, rows in self._jobs:
            dispatch("warp", PLAIN, (NOTHING, resources), divide_up(lattice.size[0], 64), rows)
        return self._target
