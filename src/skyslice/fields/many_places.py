"""Compiled interpolation in a volume, for more places than NumPy is quick at."""

from typing import Any

import numba
import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import kernel
from skyslice.fields.grid import Stencil
from skyslice.fields.vertical import ON_LEVEL, Levels
from skyslice.fields.volume import Volume

_Corners = tuple[int, int, int, int, float, float]


def values_at(volume: Volume, levels: Levels, stencil: Stencil, pascals: Floats) -> Floats:
    """The same as `volume.interpolate`, for a field with levels."""
    return _solve(*_arrays(volume, levels, stencil), np.array(pascals, np.float64), False)


def pressures_at(heights: Volume, levels: Levels, stencil: Stencil, wanted: Floats) -> Floats:
    """Invert `values_at` for a field that rises upward. Returns Pa."""
    return _solve(*_arrays(heights, levels, stencil), np.array(wanted, np.float64), True)


def _arrays(
    volume: Volume, levels: Levels, stencil: Stencil
) -> tuple[Any, Any, Any, Any, Any, Any]:
    surface = None if volume.surface_pressure is None else volume.surface_pressure[None]
    stacks = (
        np.empty((0, 0, 0)) if a is None else a for a in (volume.values, surface, volume.pressure)
    )
    values, ground, aloft = (np.require(stack, np.float32, ["C", "W"]) for stack in stacks)
    return (
        values,
        ground,
        aloft,
        np.array([levels.a, levels.b], np.float64),
        np.concatenate([stencil.rows, stencil.columns]).astype(np.int64),
        np.array([stencil.across, stencil.upward], np.float64),
    )


@numba.njit(inline="always")
def _on(values: Floats, level: int, at: _Corners) -> float:
    south, north, west, east, across, upward = at
    a, b = np.float64(values[level, south, west]), np.float64(values[level, north, west])
    a += (values[level, south, east] - a) * across
    b += (values[level, north, east] - b) * across
    value = a + (b - a) * upward
    return value if abs(value) < np.inf else np.nan


@numba.njit(inline="always")
def _pressure(aloft: Floats, table: Floats, ground: float, level: int, at: _Corners) -> float:
    if len(aloft):
        return _on(aloft, level, at)
    return table[0, level] + (table[1, level] * ground if table[1, level] else 0.0)


@kernel
def _solve(
    values: Floats, surface: Floats, aloft: Floats, table: Floats, points: Integers,
    weights: Floats, wanted: Floats, inverse: bool,
) -> Floats:  # fmt: skip
    result, follows_terrain = np.full(len(wanted), np.nan), table[1].any()
    for n in range(len(wanted)):
        if points[2, n] < 0:
            continue
        at = points[0, n], points[1, n], points[2, n], points[3, n], weights[0, n], weights[1, n]
        ground, upper, lower = _on(surface, 0, at) if len(surface) else np.nan, 0, len(values) - 1
        if follows_terrain and np.isnan(ground):
            continue
        while lower - upper > 1:
            middle = (upper + lower) // 2
            if inverse:
                below = not _on(values, middle, at) > wanted[n]
            else:
                below = _pressure(aloft, table, ground, middle, at) > wanted[n]
            upper, lower = (upper, middle) if below else (middle, lower)
        top, bottom = (
            _pressure(aloft, table, ground, upper, at),
            _pressure(aloft, table, ground, lower, at),
        )
        above, beneath = _on(values, upper, at), _on(values, lower, at)
        if inverse:
            if beneath <= wanted[n] <= above:
                result[n] = top * (bottom / top) ** ((above - wanted[n]) / (above - beneath))
        elif not wanted[n] > ground * (1 + ON_LEVEL):
            from_top, from_bottom = np.log(wanted[n] / top), np.log(wanted[n] / bottom)
            if abs(from_top) <= ON_LEVEL:
                result[n] = above
            elif abs(from_bottom) <= ON_LEVEL:
                result[n] = beneath
            elif from_top > 0 > from_bottom:
                result[n] = above + (beneath - above) * from_top / (from_top - from_bottom)
    return result
