"""Profiles: a field's columns at a few places, read without the rest of its step."""

from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields import poles
from skyslice.fields.blocks import Block
from skyslice.fields.columns import is_under
from skyslice.fields.field import Field
from skyslice.fields.grid import Weights, whole
from skyslice.fields.source import Step
from skyslice.fields.vertical import ON_LEVEL, Kind, Levels
from skyslice.fields.volume import Volume, on_every_level
from skyslice.tasks import requests


class Profiles(NamedTuple):
    """Values and their coordinate on (level, place), the highest first, in float64.

    The coordinate and the `ground` are in Pa, or for data on heights in metres. The ground is NaN
    where it is unknown. Levels under it keep their values.
    """

    values: Floats
    coordinate: Floats
    ground: Floats
    kind: Kind

    def above_ground(self) -> Floats:
        """Return the values, with NaN for those under ground."""
        buried = is_under(self.coordinate, self.ground, self.kind.sense)
        return np.where(buried, np.nan, self.values)

    def at(self, wanted: Floats) -> Floats:
        """Interpolate to a coordinate on (row, place). It is NaN outside, and next to a gap."""
        if wanted.shape == self.coordinate.shape and np.array_equal(wanted, self.coordinate):
            return self.values
        own, asked = self._ascending(self.coordinate), self._ascending(wanted)
        found = np.full(wanted.shape, np.nan)
        slack = ON_LEVEL * (1 if self.kind.logarithmic else 1e4)
        for place in np.flatnonzero(np.isfinite(own).all(axis=0)).tolist():
            levels, targets = own[:, place], asked[:, place]
            nearest = levels[np.abs(levels[:, None] - targets).argmin(axis=0)]
            targets = np.where(np.abs(nearest - targets) <= slack, nearest, targets)
            found[:, place] = np.interp(targets, levels, self.values[:, place], np.nan, np.nan)
        return found

    def _ascending(self, coordinate: Floats) -> Floats:
        if self.kind.logarithmic:
            return np.log(np.maximum(coordinate, 1e-30))
        return self.kind.sense * coordinate


def is_in_memory(field: Field, step: Step) -> bool:
    """Tell whether a whole step is at hand, so that no part of it need be read."""
    return requests.cache.find((step, whole(field.grid))) is not None


def profiles_in(block: Block, places: Weights) -> Profiles:
    """Interpolate along each level of a block, as a vertical section does."""
    field = block.field
    volume = field.read(block.step, block.window)
    within = places.within(block.window, field.grid)
    return profiles_of(volume, volume.levels or field.levels, within)


def profiles_of(volume: Volume, levels: Levels, within: Weights) -> Profiles:
    values, ground = on_every_level(volume.values, within), np.full(len(within), np.nan)
    if volume.surface_pressure is not None:
        ground = on_every_level(volume.surface_pressure[None], within)[0]
    if volume.pressure is not None:
        coordinate = on_every_level(volume.pressure, within)
    else:
        surface = ground if levels.follows_terrain else np.zeros(len(within))
        coordinate = levels.a[:, None] + levels.b[:, None] * surface
    if not levels.flat:
        values[np.isnan(coordinate)] = np.nan
    return Profiles(values, coordinate, ground, levels.kind)


def wind_in(
    u: Block, v: Block, places: Weights, lon: Floats, lat: Floats
) -> tuple[Profiles, Profiles]:
    """Return a wind's profiles. Near a pole, each cell's is first turned to the place's east."""
    east, north, grid = profiles_in(u, places), profiles_in(v, places), u.field.grid
    if not poles.near_pole(grid, lat, poles.TURNING).any() or u.field.levels != v.field.levels:
        return east, north
    corners = Weights.of_cells(places.cells.ravel())
    vectors = profiles_in(u, corners).values + 1j * profiles_in(v, corners).values
    turns = np.exp(1j * poles.turns_to(grid, places, lon, lat))
    turns[:, ~poles.near_pole(grid, lat, poles.TURNING)] = 1
    turned = np.sum(places.weights * turns * vectors.reshape(-1, *places.cells.shape), axis=1)
    return east._replace(values=turned.real), north._replace(values=turned.imag)
