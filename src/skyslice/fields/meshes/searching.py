"""Spreads the search for many places' triangles over the cores."""

from collections.abc import Callable

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import Weights
from skyslice.tasks import cores

_AT_ONCE = 2**14  # places that one core takes


def found_in_parts(
    find: Callable[[Floats, Floats, Integers, Floats], None], lon: Floats, lat: Floats
) -> Weights:
    """`find` takes radians, and fills in cells and their weights on (place, corner)."""
    cells, weights = np.empty((3, len(lon)), np.int64), np.empty((3, len(lon)))

    def find_part(first: int) -> None:
        part = slice(first, first + _AT_ONCE)
        x, y = (np.radians(each[part], dtype=np.float64) for each in (lon, lat))
        own = np.empty((len(x), 3), np.int64), np.empty((len(x), 3))
        find(x, y, *own)
        cells[:, part], weights[:, part] = own[0].T, own[1].T

    cores.each(find_part, range(0, len(lon), _AT_ONCE))
    return Weights(cells, weights)
