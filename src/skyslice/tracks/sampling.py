"""Fields' values at tracks' points: in space, in ln p and in time."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from skyslice.base import standard_atmosphere, times
from skyslice.base.arrays import Floats, Integers
from skyslice.base.errors import ArgumentError, SkysliceError
from skyslice.base.recipes import ingredients
from skyslice.fields import between_times
from skyslice.fields.collection import Fields
from skyslice.fields.ensembles import Statistic
from skyslice.fields.field import Field
from skyslice.fields.grid import Weights, whole
from skyslice.fields.model_heights import geopotential_height, pinned_like
from skyslice.fields.source import Step
from skyslice.fields.vertical import ON_LEVEL, PRESSURE
from skyslice.fields.volume import coordinate_where, floor_of
from skyslice.tasks import requests
from skyslice.tracks.points import GROUND, PRESSURE_ALTITUDE, TrackPoints

_AT_ONCE = 1_000_000  # points


def check_fields(fields: tuple[Field, ...], positions: Collection[str]) -> None:
    """Raise unless these are fields, none of which is named like one of the `positions`."""
    if not fields or not all(isinstance(field, Field) for field in fields):
        raise ArgumentError("sample takes one or more fields, such as fields['t'].")
    for field in fields:
        if field.name in positions:
            raise ArgumentError(f"{field.name} would replace the tracks' own. Use field.renamed().")


def sampled(tracks: TrackPoints, fields: tuple[Field, ...]) -> dict[str, Floats]:
    """Return each field's values at the points, by the name that it has in outputs."""
    aloft = next((field for field in fields if not field.levels.flat), None)
    data = next((part for part in ingredients(aloft) if isinstance(part, Fields)), None)
    pressure = pressure_of(tracks, data, aloft) if aloft else np.full(tracks.offsets[-1], np.nan)
    return {field.output_name: _values(tracks, field, pressure) for field in fields}


def pressure_of(
    tracks: TrackPoints, fields: Fields | None = None, like: Field | None = None
) -> Floats:
    """Return hPa. Geometric heights need the model's, at the time and member of `like`."""
    if "pressure" in tracks.variables:
        return tracks["pressure"]
    if "height" not in tracks.variables:
        raise ArgumentError(
            f"{tracks.origin} has neither pressure nor height, so it lies on no level."
        )
    if tracks.height_reference == PRESSURE_ALTITUDE:
        return np.exp(standard_atmosphere.log_pressure_at(tracks["height"]))
    try:
        if fields is None:
            raise ArgumentError("No data set with one is at hand.")
        heights = pinned_like(fields.beside(like, "geopotential_height").to("m"), like)
        ground = fields.orography_beside(heights) if tracks.height_reference == GROUND else None
    except SkysliceError as error:
        raise ArgumentError(
            f"{tracks.origin} has geometric heights, which need the model's geopotential to become "
            f"pressures. {error}"
        ) from None
    return through_geopotential(tracks, heights, ground)


def through_geopotential(
    tracks: TrackPoints, heights: Field, ground: Field | None = None
) -> Floats:
    """Return the hPa of heights above sea level, or above `ground`; NaN outside the model."""
    heights.levels.check_kind(PRESSURE)
    geometric = tracks["height"] + (ground.sample(tracks["lon"], tracks["lat"]) if ground else 0)
    wanted = geopotential_height(geometric)

    def log_pressure(step: Step, at: Weights, points: Integers) -> Floats:
        window = at.window(heights.grid) if heights.is_large else whole(heights.grid)
        volume, within = heights.read(step, window), at.within(window, heights.grid)
        return np.log(coordinate_where(volume, heights.levels, within, wanted[points]))

    return np.exp(_blended(tracks, heights, log_pressure)) / 100


def _values(tracks: TrackPoints, field: Field, pressure: Floats) -> Floats:
    if isinstance(field, Statistic):
        return field.rule.combine(_values(tracks, each, pressure) for each in field.of_members())
    if field.levels.flat or field.is_large:
        return _blended(
            tracks, field, lambda s, at, points: field.sample_step(s, at, pressure[points])
        )

    # The ground moves between steps. A point just above it may be under it at one of the two,
    # and takes the lowest value there, as parcels do. The imaginary part blends the floors.
    def value_and_floor(step: Step, at: Weights, points: Integers) -> Any:
        floor = floor_of(_held := field.read(step), field.levels, at) / 100
        return field.sample_step(step, at, np.minimum(pressure[points], floor)) + 1j * floor

    both = _blended(tracks, field, value_and_floor, complex)
    return np.where(pressure <= both.imag * (1 + ON_LEVEL), both.real, np.nan)


def _blended(
    tracks: TrackPoints,
    field: Field,
    sample: Callable[[Step, Weights, Integers], Floats],
    dtype: type = float,
) -> Floats:
    """Go through the steps that are needed, holding one at a time."""
    if not between_times.varies(field) or (tracks.time is None and len(field.times) == 1):
        places = np.full(tracks.offsets[-1], float(field.pinned_time or 0))
    elif tracks.time is None:
        raise ArgumentError(
            f"{tracks.origin} has no times. Pin {field.name} to one with sel(time=...)."
        )
    else:
        places = between_times.places_in_time(field, times.as_seconds("time", tracks.time))
    places[~tracks.valid] = np.nan
    result: Floats = (0 * places).astype(dtype)
    members = _members(tracks, field)
    for member in np.unique(members):
        for index, points, weights in between_times.weights_by_step(
            np.where(members == member, places, np.nan)
        ):
            (step := Step(field.source, index, int(member))).check()
            with requests.cache.passing(
                len(field.times) * field.nbytes(whole(field.grid)) > requests.cache.budget
            ):
                _held = len(points) > _AT_ONCE and not field.is_large and field.read(step)
                for part in (slice(k, k + _AT_ONCE) for k in range(0, len(points), _AT_ONCE)):
                    at = field.grid.weights_at(
                        tracks["lon"][points[part]], tracks["lat"][points[part]]
                    )
                    result[points[part]] += weights[part] * sample(step, at, points[part])
    return result


def _members(tracks: TrackPoints, field: Field) -> Integers:
    """Parcels that were computed for several members are each sampled in their own."""
    if field.pinned_member is not None or not field.members or "member" not in tracks.variables:
        return np.array([field.pinned_member or 0])
    numbers, which = np.unique(tracks["member"], return_inverse=True)
    return np.array([field.sel(member=n).pinned_member for n in numbers.tolist()], int)[which]
