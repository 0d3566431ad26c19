"""Interpolates each level to many places, compiled. Importing this module imports numba."""

from skyslice.base.arrays import Floats, Integers
from skyslice.fields import columns
from skyslice.fields.compiled_columns import column_kernel


@column_kernel
def blend_level(stack: Floats, level: int, cells: Integers, weights: Floats, into: Floats) -> None:
    """`stack` is on (level, cell), and `cells` and `weights` on (corner, place)."""
    for place in range(len(into)):
        if cells[0, place] >= 0:
            into[place] = columns.blend(stack, level, cells[:, place], weights[:, place])
