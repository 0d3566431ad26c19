"""Moves vertices along their edges, on a mesh that does not interpolate on those very edges.

A reduced grid blends four cells, and where four centres lie on one circle a mesh may take either
diagonal. Each edge still has its two ends on opposite sides of the value, so halving finds it.
"""

from dataclasses import replace

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.fields import columns
from skyslice.fields.blocks import Block
from skyslice.fields.grid import Weights
from skyslice.fields.isosurfaces.extraction import Extracted
from skyslice.fields.isosurfaces.tilings import Tiling, places_between
from skyslice.fields.volume import Volume, columns_of, on_level

_HALVINGS = 22
_NEAR = 1e-6  # of the value


def refined(
    surface: Extracted, tiling: Tiling, block: Block, volume: Volume, value: float
) -> Extracted:
    """Return a surface whose vertices lie where the grid's own weights give the value."""
    grid, levels = block.field.grid, volume.levels or block.field.levels

    def weights_at(some: Integers, shares: Floats) -> Weights:
        places = places_between(tiling, grid, surface.nodes[some], shares)
        return grid.weights_at(*places).within(block.window, grid)

    def excess_at(some: Integers, shares: Floats) -> Floats:
        return on_level(volume.values, surface.levels[some], weights_at(some, shares)) - value

    level = np.flatnonzero(surface.nodes[:, 0] != surface.nodes[:, 1])
    off = level[np.abs(excess_at(level, surface.shares[level])) > _NEAR * abs(value)]
    if not off.size:
        return surface
    found = np.full(len(off), 0.5)
    starts_above = excess_at(off, 0 * found) >= 0
    for halving in range(2, _HALVINGS):
        found += np.where((excess_at(off, found) >= 0) == starts_above, 1, -1) * 0.5**halving
    is_better = np.abs(excess_at(off, found)) < np.abs(excess_at(off, surface.shares[off]))
    off, found = off[is_better], found[is_better]
    column = columns_of(volume, levels, weights_at(off, found))
    shares, coordinates, grounds = np.array([surface.shares, surface.coordinates, surface.grounds])
    shares[off], grounds[off] = found, column.ground
    coordinates[off] = columns.coordinate_on(column, surface.levels[off])
    return replace(surface, shares=shares, coordinates=coordinates, grounds=grounds)
