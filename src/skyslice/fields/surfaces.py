"""Finds the surface on which a field has a value, in each of the grid's columns."""

from itertools import pairwise

import numpy as np

from skyslice.base.arrays import Booleans, Floats, Integers
from skyslice.fields import columns
from skyslice.fields.columns import Column
from skyslice.fields.grid import Weights, Window
from skyslice.fields.vertical import ON_LEVEL, Levels
from skyslice.fields.volume import Volume, columns_of


def pressure_where(
    volume: Volume, levels: Levels, window: Window, value: float, lowest: bool, top: float
) -> Floats:
    """Return the Pa of the highest or the `lowest` crossing in each column of a window.

    The field is linear in ln p between two levels. A crossing counts if it lies above the ground,
    and at or under `top` Pa. A column with none is NaN. For levels that are heights, the result
    and `top` are in metres, and the field is linear in those.
    """
    width, wanted = volume.values.shape[2], np.float32(value)
    rows = window.first_row + np.arange(window.rows)[:, None]
    cells = (rows * width + (window.first_column + np.arange(window.columns)) % width).ravel()
    found, is_open = np.full(cells.size, np.nan, np.float32), np.ones(cells.size, bool)

    def sides_on(level: int) -> tuple[Booleans, Booleans]:
        values = window.take(volume.values[level]).ravel()
        return values <= wanted, values >= wanted

    order = range(len(levels))[:: -1 if lowest else 1]
    was_under, was_over = sides_on(order[0])
    for before, level in pairwise(order):
        under, over = sides_on(level)
        crossed = np.flatnonzero(is_open & ((was_under & over) | (was_over & under)))
        if crossed.size:
            upper = min(before, level)
            found[crossed] = _between(volume, levels, cells[crossed], upper, float(wanted), top)
            is_open[crossed] = np.isnan(found[crossed])
        was_under, was_over = under, over
    return found.reshape(window.rows, window.columns)


def _between(
    volume: Volume, levels: Levels, cells: Integers, upper: int, value: float, top: float
) -> Floats:
    """Return the Pa of a crossing between the level `upper` and the next, if it counts."""
    column = columns_of(volume, levels, Weights.of_cells(cells))
    searched = column.coordinate._replace(aloft=volume.values, logarithmic=False)
    by_value = Column(searched, column.cells, column.weights, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        position = columns.position_between(by_value, value, upper, upper + 1)
        pascals = columns.coordinate_at(column, position)
    sense = levels.kind.sense
    is_buried = columns.is_under(pascals, column.ground, sense)
    is_under_top = sense * pascals >= sense * top * (1 - sense * ON_LEVEL)
    return np.where(~is_buried & is_under_top, pascals, np.nan)
