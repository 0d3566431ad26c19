"""Interpolation in a column: the search for two levels, and the weight between them.

This is the rule's one statement for the CPU. It runs in two ways. NumPy runs it on arrays, with an
entry for each place, so that a few places do not wait for numba to be imported. `compiled_columns`
has numba compile it for single numbers. So the functions choose by `choose` wherever places can
differ, and the first four have compiled twins.

A search gives a `Position`, and any field on the same levels can be read there. A column's
coordinate need not be the model's own: any field can serve as `aloft`.

A *stack* has levels on its first axis, the highest first, and the grid's cells on the others.
"""

from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Booleans, Floats, Integers
from skyslice.fields.vertical import ON_LEVEL

Reals = Floats | float
Indices = Integers | int
Truths = Booleans | bool


class Coordinate(NamedTuple):
    """What places a volume's levels: the stack `aloft`, or if that is empty ``a + b × ground``."""

    a: Floats
    b: Floats
    aloft: Floats
    follows_terrain: bool
    sense: float  # 1 if it grows downward, and −1 if upward
    logarithmic: bool  # whether interpolation is linear in its logarithm


class Column(NamedTuple):
    """The air over a place, as a blend of the grid's cells round it."""

    coordinate: Coordinate
    cells: Integers | tuple[int, ...]  # by corner
    weights: Floats | tuple[float, ...]
    ground: Reals  # the coordinate's value there; NaN if unknown


class Position(NamedTuple):
    """A point between two levels. One on a level names it twice, so no neighbour can spoil it."""

    upper: Indices
    lower: Indices
    share: Reals  # the weight of the lower level; NaN outside the column


def choose(condition: Truths, if_so: Reals | Indices, if_not: Reals | Indices) -> np.ndarray:
    return np.where(condition, if_so, if_not)


def anywhere(condition: Truths) -> bool:
    return bool(np.count_nonzero(condition))


def log_ratio(first: Reals, second: Reals) -> Reals:
    return np.log(first / second)


def blend(
    stack: Floats,
    level: Indices,
    cells: Integers | tuple[int, ...],
    weights: Floats | tuple[float, ...],
) -> Floats:
    """Interpolate along a level, in float64. It is NaN outside the grid and next to missing data.

    Differences from the first corner are weighted, so that a constant comes out exactly.
    """
    flat = stack.reshape(-1) if stack.flags.c_contiguous else stack.flat
    starts = np.atleast_1d(level * stack[0].size)[..., None, :]
    corners = flat[starts + cells]
    first = corners[..., 0, :].astype(np.float64)
    with np.errstate(invalid="ignore"):
        changes = corners[..., 1:, :] - first[..., None, :]
        first += np.einsum("...cp,cp->...p", changes, weights[1:])
    first[np.isinf(first) | (cells[0] < 0)] = np.nan
    return first


def column_at(
    coordinate: Coordinate,
    surface: Floats,
    cells: Integers | tuple[int, ...],
    weights: Floats | tuple[float, ...],
) -> Column:
    """Return the column at a place. `surface` is a stack of the ground alone, or empty."""
    ground = blend(surface, 0, cells, weights) if len(surface) else np.nan
    return Column(coordinate, cells, weights, ground)


def coordinate_on(column: Column, level: Indices) -> Reals:
    """Return the pressure, or whatever else the coordinate is, of one level."""
    coordinate = column.coordinate
    if len(coordinate.aloft):
        return blend(coordinate.aloft, level, column.cells, column.weights)
    if not coordinate.follows_terrain:
        return coordinate.a[level]
    b = coordinate.b[level]
    return coordinate.a[level] + choose(b != 0, b * column.ground, 0.0)


def is_above(column: Column, level: Indices, wanted: Reals) -> Truths:
    """Tell whether a level is at or above `wanted`. A missing one is not: it is under ground."""
    sense = column.coordinate.sense
    return sense * coordinate_on(column, level) <= sense * wanted


def position_of(column: Column, wanted: Reals) -> Position:
    """Find where a column's coordinate, which must be monotonic, has a value."""
    return bisect(column, wanted, 0, len(column.coordinate.a) - 1)


def position_near(column: Column, wanted: Reals, guess: int) -> Position:
    """Do as `position_of` for one place, and sooner if `guess` is the upper level."""
    last = len(column.coordinate.a) - 1
    lower = min(guess + 1, last)
    upper = max(lower - 1, 0)
    if not is_above(column, upper, wanted):
        upper, lower = 0, max(upper, min(1, last))
    elif is_above(column, lower, wanted):
        upper, lower = min(lower, max(last - 1, 0)), last
    else:
        return position_between(column, wanted, upper, lower)
    return bisect(column, wanted, upper, lower)


def bisect(column: Column, wanted: Reals, upper: Indices, lower: Indices) -> Position:
    """Narrow a span of levels down to the two round `wanted`."""
    while anywhere(lower - upper > 1):
        middle = (upper + lower + 1) >> 1
        above = is_above(column, middle, wanted)
        upper, lower = choose(above, middle, upper), choose(above, lower, middle)
    return position_between(column, wanted, upper, lower)


def position_between(column: Column, wanted: Reals, upper: Indices, lower: Indices) -> Position:
    """Weigh two neighbouring levels, whichever way the coordinate runs between them."""
    top, bottom = coordinate_on(column, upper), coordinate_on(column, lower)
    if column.coordinate.logarithmic:
        share = log_ratio(wanted, top) / log_ratio(bottom, top)
    else:
        share = (wanted - top) / (bottom - top)
    between = np.greater((wanted - top) * (bottom - wanted), 0)
    on_upper = np.abs(wanted - top) <= ON_LEVEL * np.abs(top)
    on_lower = np.abs(wanted - bottom) <= ON_LEVEL * np.abs(bottom)
    if not anywhere(on_upper | on_lower | ~between):  # the usual case need not wait for choices
        return Position(upper, lower, share)
    return Position(
        choose(on_lower & ~on_upper, lower, upper),
        choose(on_upper, upper, lower),
        choose(on_upper | on_lower, 0.0, choose(between, share, np.nan)),
    )


def value_at(values: Floats, column: Column, position: Position) -> Reals:
    """Interpolate a stack to a position in a column."""
    above = blend(values, position.upper, column.cells, column.weights)
    below = blend(values, position.lower, column.cells, column.weights)
    return choose(is_unplaced(column), np.nan, above + (below - above) * position.share)


def coordinate_at(column: Column, position: Position) -> Reals:
    """Return a column's coordinate at a position: the inverse of `position_of`."""
    top, bottom = coordinate_on(column, position.upper), coordinate_on(column, position.lower)
    found: Reals
    if column.coordinate.logarithmic:
        found = top * np.exp(position.share * log_ratio(bottom, top))
    else:
        found = top + (bottom - top) * position.share
    return choose(is_unplaced(column), np.nan, found)


def is_unplaced(column: Column) -> Truths:
    """Tell whether the levels follow a ground that is missing."""
    return np.isnan(column.ground) & column.coordinate.follows_terrain


def is_under(wanted: Reals, ground: Reals, sense: float) -> Truths:
    """Tell whether a value of the coordinate lies under the ground, by more than rounding."""
    return sense * (wanted - ground) > ON_LEVEL * np.abs(ground)


def value_above_ground(values: Floats, column: Column, position: Position, wanted: Reals) -> Reals:
    """Interpolate a stack to the position that was found for `wanted`; NaN under ground."""
    buried = is_under(wanted, column.ground, column.coordinate.sense)
    return choose(buried, np.nan, value_at(values, column, position))
