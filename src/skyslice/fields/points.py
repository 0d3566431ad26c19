"""A field's values at points that each have their own time: those of tracks, or of `sample`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.errors import ArgumentError
from skyslice.base.geodesy import geopotential_height
from skyslice.fields import between_times
from skyslice.fields.base_field import BaseField
from skyslice.fields.ensembles import Statistic
from skyslice.fields.grid import Weights, whole
from skyslice.fields.source import Step
from skyslice.fields.vertical import ON_LEVEL, PRESSURE
from skyslice.fields.volume import coordinate_where, floor_of
from skyslice.tasks import requests

_AT_ONCE = 1_000_000  # points


class Points(NamedTuple):
    """Places in degrees; NaN is none. With no `dates`, a field stands at its own time."""

    lon: Floats
    lat: Floats
    dates: np.ndarray | None = None
    members: Floats | None = None  # their numbers, where each point lies in a member of its own


def values_at(field: BaseField, points: Points, wanted: Floats) -> Floats:
    """Interpolate in space and time. `wanted` is in hPa, or for a field on heights in metres."""
    if isinstance(field, Statistic):
        return field.rule.combine(values_at(each, points, wanted) for each in field.of_members())
    kind = field.levels.kind
    if field.levels.flat or field.is_large or field.levels.by_height:
        return _blended(
            field,
            points,
            lambda step, at, some: field.sample_step(step, at, wanted[some], kind)[None],
        )[0]

    # The ground's pressure moves between steps. A point just above the ground may be under it at
    # one of the two, and takes the lowest value there, as parcels do.
    def value_and_floor(step: Step, at: Weights, some: Integers) -> Floats:
        floor = floor_of(_held := field.read(step), field.levels, at) / 100
        return np.array([field.sample_step(step, at, np.minimum(wanted[some], floor)), floor])

    values, floor = _blended(field, points, value_and_floor, 2)
    return np.where(wanted <= floor * (1 + ON_LEVEL), values, np.nan)


def pressures_at(heights: BaseField, points: Points, altitude: Floats) -> Floats:
    """Return the hPa of metres above sea level, by a model's geopotential `heights` in metres."""
    heights.levels.check_kind(PRESSURE)
    wanted = geopotential_height(altitude)

    def log_pressure(step: Step, at: Weights, some: Integers) -> Floats:
        found = np.full(len(at), np.nan)
        for chosen, volume, within in heights.volumes_under(step, at):
            found[chosen] = coordinate_where(volume, heights.levels, within, wanted[some[chosen]])
        return np.log(found)[None]

    return np.exp(_blended(heights, points, log_pressure)[0]) / 100


def _blended(
    field: BaseField,
    points: Points,
    sample: Callable[[Step, Weights, Integers], Floats],
    rows: int = 1,
) -> Floats:
    """Go through the steps that are needed, holding one at a time. `sample` gives so many rows."""
    places = np.full(len(points.lon), float(field.pinned_time or 0))
    if points.dates is not None and between_times.varies(field):
        places = between_times.places_of_dates(field, points.dates)
    places[np.isnan(points.lon + points.lat)] = np.nan
    result, members = np.tile(0 * places, (rows, 1)), _members(field, points)
    is_too_much = len(field.times) * field.nbytes(whole(field.grid)) > requests.cache.budget
    for member in np.unique(members):
        own = np.where(members == member, places, np.nan)
        for index, some, weights in between_times.weights_by_step(own):
            (step := Step(field.source, index, int(member))).check()
            with requests.cache.passing(is_too_much):
                _held = len(some) > _AT_ONCE and not field.is_large and field.read(step)
                for part in (slice(k, k + _AT_ONCE) for k in range(0, len(some), _AT_ONCE)):
                    chosen = some[part]
                    at = field.grid.weights_at(points.lon[chosen], points.lat[chosen])
                    result[:, chosen] += weights[part] * sample(step, at, chosen)
    return result


def _members(field: BaseField, points: Points) -> Integers:
    """Parcels that were computed for several members are each sampled in their own."""
    if field.pinned_member is not None or not field.members or points.members is None:
        return np.array([field.pinned_member or 0])
    numbers, which = np.unique(points.members, return_inverse=True)
    return np.array([field.sel(member=n).pinned_member for n in numbers.tolist()], int)[which]


def check_placed(field: BaseField) -> None:
    """Refuse levels above a ground that is unknown."""
    levels = field.levels
    if levels.by_height and levels.follows_terrain and not field.source.has_surface_pressure:
        raise ArgumentError(
            f"{field.name} has {levels}, and {field.origin} does not say how high the ground is. "
            "Open the model's orography with it, or take one level with at_level()."
        )
