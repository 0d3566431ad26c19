"""Brings a volume onto another's levels."""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume


def on_levels(volume: Volume, own: Levels, lead: Volume, levels: Levels) -> Floats:
    """Two runs' model levels lie at different pressures, so even those are interpolated."""
    if own.flat:
        return np.broadcast_to(volume.values, (len(levels), *volume.values.shape[1:]))
    if own.isobaric_levels and levels.isobaric_levels and np.isin(levels.a, own.a).all():
        return volume.values if own == levels else volume.values[np.isin(own.a, levels.a)]
    name = "pressure" if own.free else "surface_pressure"
    here, there = getattr(volume, name), getattr(lead, name)
    if own == levels and (here is there or np.array_equal(here, there, equal_nan=True)):
        return volume.values
    from skyslice.fields.columns import relevel

    result = np.empty((len(levels), *volume.values.shape[1:]), np.float32)
    for row in range(result.shape[1]):
        pressures = (_row_of_pressures(*pair, row) for pair in ((volume, own), (lead, levels)))
        result[:, row] = relevel(np.ascontiguousarray(volume.values[:, row]), *pressures)
    return result


def _row_of_pressures(volume: Volume, levels: Levels, row: int) -> Floats:
    if volume.pressure is not None:
        return volume.pressure[:, row].astype(np.float64)
    surface = np.zeros(volume.values.shape[2])
    if levels.follows_terrain and volume.surface_pressure is not None:
        surface = volume.surface_pressure[row]
    return levels.a[:, None] + levels.b[:, None] * surface
