"""Means of a field over layers of each column. Importing this module imports numba."""

import math

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields import columns
from skyslice.fields.columns import Coordinate
from skyslice.fields.compiled_columns import Cells, Shares, column_kernel, of_place


@column_kernel
def average_places(
    values: Floats, surface: Floats, coordinate: Coordinate, cells: Cells, weights: Shares,
    edges: Floats, means: Floats, shares: Floats,
) -> None:  # fmt: skip
    """Fill (place, layer) with the mean of each layer, and with the share of it that has values.

    `edges` rise downward, and are in what interpolation is linear in: ln p, or minus the height.
    """
    layers = len(edges) - 1
    for place in range(len(means)):
        for layer in range(layers):
            means[place, layer] = shares[place, layer] = 0
        if cells[0][place] < 0:
            continue
        around, weighted = of_place(cells, place), of_place(weights, place)
        column = columns.column_at(coordinate, surface, around, weighted)
        if columns.is_unplaced(column):
            continue
        ground = math.log(column.ground) if coordinate.logarithmic else -column.ground
        layer, top, above = 0, np.nan, np.nan
        for level in range(len(coordinate.a)):
            own = float(columns.coordinate_on(column, level))
            bottom = math.log(own) if coordinate.logarithmic else -own
            below = float(columns.blend(values, level, around, weighted))
            slope = (below - above) / (bottom - top)
            start, last = max(top, edges[0]), ground if ground < bottom else bottom
            while layer < layers and start < last and abs(slope) < np.inf:
                end = min(last, edges[layer + 1])
                if end > start:
                    share = (end - start) / (edges[layer + 1] - edges[layer])
                    means[place, layer] += share * (above + slope * ((start + end) / 2 - top))
                    shares[place, layer] += share
                    start = end
                if end < last:
                    layer += 1
            top, above = bottom, below
        for layer in range(layers):
            means[place, layer] /= shares[place, layer]
