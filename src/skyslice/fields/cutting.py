"""Cuts a field on the CPU, by the rules that the GPU's samplers follow."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.fields.between_times import weights_by_step
from skyslice.fields.blocks import Block, blocks_of, places_in_time
from skyslice.fields.cuts import Cut, Sampling
from skyslice.fields.field import Field
from skyslice.fields.grid import Stencil, Window, stencil_at
from skyslice.fields.paths import Columns
from skyslice.fields.vertical import ON_LEVEL, STANDARD_SURFACE, Levels
from skyslice.fields.volume import Volume, at_pressure, interpolate, on_level
from skyslice.fields.wind import PathWind

_NEARLY = 1e-4  # a level within this fraction of a wall's top or of the ground counts as seen


@dataclass(frozen=True, eq=False)
class CutValues:
    """A field's values on a cut, in float32. NaN is missing.

    ========  ===================  ======================
    Places    At one pressure      On every level
    ========  ===================  ======================
    Window    (row, column)        (level, row, column)
    Columns   (1, point)           (level, point)
    ========  ===================  ======================

    The highest level is first. A 2-D field is laid out as if at one pressure. Whatever has an axis
    of levels has `pressures` of the same shape and a `surface_pressure` without that axis, in Pa.
    The surface pressure is NaN where it is unknown, and levels then stand as over standard ground.

    Levels under ground keep their values, so that a wall can be interpolated right down to the
    ground. `above_ground` leaves them out.
    """

    field: Field
    cut: Cut
    values: Floats
    pressures: Floats | None = None
    surface_pressure: Floats | None = None

    def above_ground(self) -> Floats:
        """Return the values, with NaN for those under ground."""
        if not self._has_levels:
            return self.values
        pressures, ground = self._placing()
        return np.where(pressures > ground.astype(np.float64) * (1 + ON_LEVEL), np.nan, self.values)

    def extremes(self, top: float) -> tuple[float, float] | None:
        """Return the least and the greatest value between `top` in hPa and the ground.

        It is None if all are missing. A cut at one pressure takes no account of `top`.
        """
        seen = self._seen_under(100 * top) if self._has_levels else self.values
        seen = seen[np.isfinite(seen)]
        return (float(seen.min()), float(seen.max())) if seen.size else None

    def at_places(
        self, lon: ArrayLike, lat: ArrayLike, pressure: ArrayLike | None = None
    ) -> Floats:
        """Interpolate a window's values to places; NaN outside it. Every level needs hPa too."""
        window, grid = self.cut.places, self.field.grid
        if not isinstance(window, Window):
            raise ArgumentError("A cut along a path is read at its columns, not at lon and lat.")
        x, y, pascals = np.broadcast_arrays(lon, lat, self._pascals(pressure))
        stencil = stencil_at(grid, x.ravel(), y.ravel()).limited_to(window, grid)
        found = self._interpolate(
            (window.rows, window.columns), stencil.within(window, grid), pascals.ravel()
        )
        return found.reshape(x.shape)

    def at_columns(self, column: ArrayLike, pressure: ArrayLike | None = None) -> Floats:
        """Interpolate a path's values to fractional columns, and on every level to hPa."""
        if not isinstance(self.cut.places, Columns):
            raise ArgumentError("A cut of a window is read at lon and lat, not at columns.")
        count = len(self.cut.places.lon)
        place, pascals = np.broadcast_arrays(column, self._pascals(pressure))
        inside = ((place >= 0) & (place <= count - 1)).ravel()
        along = np.where(inside, place.ravel(), 0.0)
        sides = np.stack([np.floor(along), np.ceil(along)]).astype(np.int64)
        stencil = Stencil(np.where(inside, sides, -1), 0 * sides, along % 1, 0 * along)
        return self._interpolate((1, count), stencil, pascals.ravel()).reshape(place.shape)

    @property
    def _has_levels(self) -> bool:
        return self.cut.pressure is None and not self.field.levels.flat

    def _placing(self) -> tuple[Floats, Floats]:
        assert self.pressures is not None and self.surface_pressure is not None
        return self.pressures, self.surface_pressure

    def _pascals(self, pressure: ArrayLike | None) -> Floats:
        if pressure is None and self._has_levels:
            raise ArgumentError(f"This cut has every level of {self.field.name}. Give a pressure.")
        return 100 * np.asarray(np.nan if pressure is None else pressure, np.float64)

    def _interpolate(self, shape: tuple[int, int], stencil: Stencil, pascals: Floats) -> Floats:
        values = self.values.reshape(-1, *shape)
        if not self._has_levels:
            return on_level(values, np.zeros(1, int), stencil)
        pressures, ground = self._placing()
        volume = Volume(values, ground.reshape(shape), pressures.reshape(values.shape))
        return interpolate(volume, self.field.levels, stencil, pascals)

    def _seen_under(self, top: float) -> Floats:
        """Return the values on the levels that are seen, and at the top and the ground."""
        pressures, ground = self._placing()
        hidden = ~(pressures >= top * (1 - _NEARLY)) | (pressures > ground * (1 + _NEARLY))
        count = ground.size
        volume = Volume(
            self.values.reshape(-1, 1, count),
            ground.reshape(1, count),
            pressures.reshape(-1, 1, count),
        )
        ends = np.full(count, top), np.where(ground >= top, ground, np.nan).ravel()
        each = np.tile(np.arange(count), (2, 1))
        stencil = Stencil(each, 0 * each, np.zeros(count), np.zeros(count))
        at_ends = [interpolate(volume, self.field.levels, stencil, end) for end in ends]
        return np.concatenate([self.values[~hidden], *at_ends], dtype=np.float32)


def cut_values(sampling: Sampling) -> CutValues | None:
    """Return a field's values on a cut, or None outside its times. This waits for it to be read.

    A window's level is found in each column of the grid. A path is interpolated along each of the
    model's levels first, then in time if it is a curtain, and last to its pressure if it has one.
    """
    field, cut = sampling.field, sampling.cut
    if isinstance(field, PathWind):
        return _path_wind(field, sampling)
    blocks = blocks_of(sampling)
    if not blocks:
        return None
    if isinstance(cut.places, Window):
        return _over_window(field, cut, cut.places, blocks[0])
    columns, places = cut.places, places_in_time(field, cut)
    wall = _wall(blocks[0], columns) if places is None else _curtain(blocks, columns, places)
    if cut.pressure is None or field.levels.flat:
        return replace(wall, field=field, cut=cut)
    values = wall.at_columns(np.arange(len(columns.lon)), cut.pressure)[None].astype(np.float32)
    pressures = np.full_like(values, 100 * cut.pressure)
    return CutValues(field, cut, values, pressures, wall.surface_pressure)


def _over_window(field: Field, cut: Cut, window: Window, block: Block) -> CutValues:
    volume = block.field.read(block.step, block.window)
    levels = volume.levels or block.field.levels
    within = window._replace(
        first_column=(window.first_column - block.window.first_column) % field.grid.shape[1],
        first_row=window.first_row - block.window.first_row,
    )
    if levels.flat:
        return CutValues(field, cut, _finite(within.take(volume.values[0])))
    if cut.pressure is not None:
        return CutValues(field, cut, at_pressure(volume, levels, within, 100 * cut.pressure))
    ground = np.full((window.rows, window.columns), np.nan)
    if volume.surface_pressure is not None:
        ground = within.take(volume.surface_pressure)
    aloft = None if volume.pressure is None else within.take(volume.pressure)
    return _on_every_level(field, cut, levels, within.take(volume.values), ground, aloft)


def _wall(block: Block, columns: Columns) -> CutValues:
    """Return every level of a block along a path."""
    field = block.field
    volume = field.read(block.step, block.window)
    stencil = stencil_at(field.grid, columns.lon, columns.lat).within(block.window, field.grid)

    def along(stack: Floats) -> Floats:
        return np.array([on_level(stack, np.array([k]), stencil) for k in range(len(stack))])

    ground, aloft = np.full(len(columns.lon), np.nan), None
    if volume.surface_pressure is not None:
        ground = along(volume.surface_pressure[None])[0]
    if volume.pressure is not None:
        outside = stencil.columns[0] < 0
        aloft = np.where(outside, _by_formula(field.levels, ground), along(volume.pressure))
    return _on_every_level(field, Cut(columns), field.levels, along(volume.values), ground, aloft)


def _on_every_level(
    field: Field, cut: Cut, levels: Levels, values: Floats, ground: Floats, aloft: Floats | None
) -> CutValues:
    values, ground = _finite(values), _finite(ground)
    if levels.follows_terrain:
        values[:, np.isnan(ground)] = np.nan
    pressures = _by_formula(levels, ground) if aloft is None else aloft.astype(np.float32)
    return CutValues(field, cut, values, pressures, ground)


def _by_formula(levels: Levels, ground: Floats) -> Floats:
    """Return the pressure on each level, over standard ground where the real one is unknown."""
    surface = np.where(np.isnan(ground), STANDARD_SURFACE, ground).astype(np.float64)
    pressures = np.empty((len(levels), *ground.shape), np.float32)
    for level, (a, b) in enumerate(zip(levels.a, levels.b, strict=True)):
        pressures[level] = a + b * surface
    return pressures


def _curtain(blocks: list[Block], columns: Columns, places: Floats) -> CutValues:
    """Give each column a blend of the two steps between which it is passed."""
    shape = len(blocks[0].field.levels), len(places)
    values, pressures, ground = np.zeros(shape), np.zeros(shape), np.zeros(len(places))
    for block, (_, passed, weights) in zip(blocks, weights_by_step(places), strict=True):
        wall = _wall(block, columns)
        for total, part in zip(
            (values, pressures, ground), (wall.values, *wall._placing()), strict=True
        ):
            total[..., passed] += weights * part[..., passed]
    never = np.isnan(places)
    values[:, never], ground[never] = np.nan, np.nan
    pressures[:, never] = wall._placing()[0][:, never]
    return CutValues(wall.field, wall.cut, _finite(values), _finite(pressures), _finite(ground))


def _path_wind(field: PathWind, sampling: Sampling) -> CutValues | None:
    columns = sampling.cut.places
    if not isinstance(columns, Columns) or len(columns.lon) < 2:
        raise ArgumentError(f"{field.name} needs a path. Show it on a VerticalSection.")
    u, v = (cut_values(part) for part in sampling.parts)
    if u is None or v is None:
        return None
    of_east, of_north = field.weights(columns).T
    return replace(u, field=field, values=of_east * u.values + of_north * v.values)


def _finite(values: Floats) -> Floats:
    """Return a float32 copy, in which infinities are missing."""
    copy = values.astype(np.float32)
    copy[np.isinf(copy)] = np.nan
    return copy
