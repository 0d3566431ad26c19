"""One field at one time in memory, and its interpolation on the CPU in float64."""

from dataclasses import dataclass

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import Stencil, Window
from skyslice.fields.vertical import ON_LEVEL, Levels

_FEW = 20_000  # places


@dataclass(frozen=True, eq=False)
class Volume:
    """Values on (level, row, column), ordered like the field's levels and grid; NaN is missing.

    `surface_pressure` is in Pa on (row, column). Terrain-following levels need it.
    Free levels have `pressure`, in Pa like the values: never missing, and rising with the level.
    """

    values: Floats
    surface_pressure: Floats | None = None
    pressure: Floats | None = None
    levels: Levels | None = None  # where they are only some of the field's

    @property
    def nbytes(self) -> int:
        arrays = self.values, self.surface_pressure, self.pressure
        return sum(array.nbytes for array in arrays if array is not None)

    def pressure_on(self, levels: Levels, level: int) -> Floats:
        """Return the pressure on one level in Pa, as an array that broadcasts against it."""
        if self.pressure is not None:
            return self.pressure[level]
        if not levels.b[level] or self.surface_pressure is None:
            return np.asarray(levels.a[level])
        return levels.a[level] + levels.b[level] * self.surface_pressure


def interpolate(volume: Volume, levels: Levels, stencil: Stencil, pascals: Floats) -> Floats:
    """Interpolate bilinearly on each level, then linearly in ln p, as a vertical section does."""
    if levels.flat:
        return on_level(volume.values, np.zeros(1, int), stencil)
    if len(pascals) > _FEW:
        from skyslice.fields.many_places import values_at  # numba is slow to import

        return values_at(volume, levels, stencil, pascals)
    ground = np.full(len(pascals), np.nan)
    if volume.surface_pressure is not None:
        ground = on_level(volume.surface_pressure[None], np.zeros(1, int), stencil)
    surface = ground if levels.follows_terrain else 0.0

    def pressure_of(level: Integers) -> Floats:
        if volume.pressure is not None:
            return on_level(volume.pressure, level, stencil)
        return levels.a[level] + levels.b[level] * surface

    upper, lower = np.zeros(len(pascals), int), np.full(len(pascals), len(levels) - 1)
    for _ in range(len(levels).bit_length()):
        middle = (upper + lower) // 2
        below = (pressure_of(middle) > pascals) & (lower - upper > 1)
        upper, lower = np.where(below, upper, middle), np.where(below, middle, lower)

    from_upper, from_lower = (np.log(pascals / pressure_of(level)) for level in (upper, lower))
    upper_value, lower_value = (on_level(volume.values, level, stencil) for level in (upper, lower))
    with np.errstate(divide="ignore", invalid="ignore"):
        between = upper_value + (lower_value - upper_value) * from_upper / (from_upper - from_lower)
    return np.select(
        [
            pascals > ground * (1 + ON_LEVEL),
            np.abs(from_upper) <= ON_LEVEL,
            np.abs(from_lower) <= ON_LEVEL,
            (from_upper > 0) & (from_lower < 0),
        ],
        [np.nan, upper_value, lower_value, between],
        np.nan,
    )


def at_pressure(volume: Volume, levels: Levels, window: Window, pascals: float) -> Floats:
    """Return a window of a volume at one pressure, found in each column, in float32."""
    rows, columns = (
        np.tile(axis.ravel(), (2, 1)) for axis in np.indices((window.rows, window.columns))
    )
    columns = (window.first_column + columns) % volume.values.shape[2]
    stencil = Stencil(columns, window.first_row + rows, *np.zeros((2, rows.shape[1])))
    values = interpolate(volume, levels, stencil, np.full(rows.shape[1], pascals))
    return values.reshape(window.rows, -1).astype(np.float32)


def floor_of(volume: Volume, levels: Levels, stencil: Stencil) -> Floats:
    """Return the highest pressure in Pa that has a value: the lowest level's, or the ground's."""
    first, ground = np.zeros(1, int), np.full(len(stencil.across), np.nan)
    if volume.surface_pressure is not None:
        ground = on_level(volume.surface_pressure[None], first, stencil)
    if volume.pressure is not None:
        return np.fmin(on_level(volume.pressure[-1:], first, stencil), ground)
    return np.fmin(levels.a[-1] + (levels.b[-1] * ground if levels.b[-1] else 0), ground)


def on_level(values: Floats, level: Integers, stencil: Stencil) -> Floats:
    """Interpolate bilinearly, each place on its own level or all on one."""
    _, rows, columns = values.shape
    places = (level * rows + stencil.rows[:, None]) * columns + np.maximum(stencil.columns, 0)[None]
    flat = values.reshape(-1) if values.flags.c_contiguous else values.flat
    corners = flat[places].astype(np.float64)
    corners[np.isinf(corners)] = np.nan
    south, north = corners[:, 0] + (corners[:, 1] - corners[:, 0]) * stencil.across
    return np.where(stencil.columns[0] < 0, np.nan, south + (north - south) * stencil.upward)
