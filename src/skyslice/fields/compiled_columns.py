"""The rule of `columns`, compiled, and the loops that apply it to many places.

Here a stack is on (level, cell). Importing this module imports numba, which is slow.
"""

import hashlib
import inspect
import math
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Any

import numpy as np
from numba.extending import overload

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import Function, lean_kernel
from skyslice.fields import columns
from skyslice.fields.columns import Column, Coordinate

Cells = tuple[Integers, ...]  # `Weights`, as an array for each corner
Shares = tuple[Floats, ...]

# Without reference counts, which would cost more than the arithmetic. numba's type lacks that key.
_INLINED: Any = {"forceinline": True, "error_model": "numpy", "_nrt": False}

_RULE = hashlib.sha256(
    b"".join(Path(name).read_bytes() for name in (columns.__file__, __file__))
    + repr(columns.ON_LEVEL).encode()
).hexdigest()[:12]


def column_kernel(function: Function) -> Function:
    """Make a kernel that allocates nothing, and may call the functions of `columns`.

    numba renews its files only when a kernel's own module changes. It names them after the
    function, so a digest of the rule in that name keeps it from running an older rule.
    """
    function.__qualname__ += f"_{_RULE}"
    return lean_kernel(function)


def _choose(condition: bool, if_so: float, if_not: float) -> float:
    return if_so if condition else if_not


def _anywhere(condition: bool) -> bool:
    return condition


def _log_ratio(first: float, second: float) -> float:
    """Neighbouring levels are close, and there a series is quicker, and right to 1e-9."""
    s = (first - second) / (first + second)
    q = s * s
    if q < 0.01:
        return 2 * s * (1 + q * (1 / 3) + q * q * (1 / 5 + q * (1 / 7)))
    return math.log(first / second)


def _blend(stack: Floats, level: int, cells: Integers, weights: Floats) -> float:
    plane = np.uint64(level)  # spares numba's test for a negative index
    first = np.float64(stack[plane, np.uint64(cells[0])])
    value = first
    for corner in range(1, len(cells)):
        value += weights[corner] * (stack[plane, np.uint64(cells[corner])] - first)
    return value if abs(value) < np.inf else np.nan


def _compile_as(function: Callable[..., object], twin: Callable[..., object]) -> None:
    overload(function, jit_options=_INLINED, strict=False)(lambda *types: twin)


_TWINS: dict[Callable[..., object], Callable[..., object]] = {
    columns.choose: _choose,
    columns.anywhere: _anywhere,
    columns.log_ratio: _log_ratio,
    columns.blend: _blend,
}
for _, _function in inspect.getmembers(columns, inspect.isfunction):
    if _function.__module__ == columns.__name__:
        _compile_as(_function, _TWINS.get(_function, _function))


def of_place(corners: tuple[np.ndarray, ...], place: int) -> tuple:
    """Return one place's entry for each corner. Loops over a tuple are unrolled."""
    return tuple(corner[place] for corner in corners)


@overload(of_place, jit_options=_INLINED, strict=False)
def _compiled_of_place(corners: Sized, place: object) -> Callable[..., object]:
    if len(corners) == 1:
        return lambda corners, place: (corners[0][place],)
    return lambda corners, place: (corners[0][place],) + of_place(corners[1:], place)  # noqa: RUF005


@column_kernel
def sample_places(
    values: Floats, surface: Floats, coordinate: Coordinate, cells: Cells, weights: Shares,
    wanted: Floats, into: Floats,
) -> None:  # fmt: skip
    """Interpolate to places, each at its own value of the coordinate."""
    for place in range(len(wanted)):
        into[place] = np.nan
        if cells[0][place] >= 0:
            around, shares = of_place(cells, place), of_place(weights, place)
            column = columns.column_at(coordinate, surface, around, shares)
            position = columns.position_of(column, wanted[place])
            into[place] = columns.value_above_ground(values, column, position, wanted[place])


@column_kernel
def sample_cells(
    values: Floats, surface: Floats, coordinate: Coordinate, cells: Integers, wanted: Floats,
    into: Floats,
) -> None:  # fmt: skip
    """Interpolate in the grid's own columns. Each search sets out from its neighbour's result."""
    guess = 0
    for place in range(len(cells)):
        column = columns.column_at(coordinate, surface, (cells[place],), (1.0,))
        position = columns.position_near(column, wanted[place], guess)
        into[place] = columns.value_above_ground(values, column, position, wanted[place])
        guess = int(position.upper)


@column_kernel
def invert_places(
    searched: Coordinate, surface: Floats, coordinate: Coordinate, cells: Cells,
    weights: Shares, wanted: Floats, into: Floats,
) -> None:  # fmt: skip
    """Find the `coordinate` at which another has a value, over each place."""
    for place in range(len(wanted)):
        into[place] = np.nan
        if cells[0][place] >= 0:
            around, shares = of_place(cells, place), of_place(weights, place)
            column = columns.column_at(coordinate, surface, around, shares)
            other = Column(searched, around, shares, np.nan)
            into[place] = columns.coordinate_at(column, columns.position_of(other, wanted[place]))
