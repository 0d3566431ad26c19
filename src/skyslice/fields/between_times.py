"""Linear interpolation between a field's times."""

from collections.abc import Iterator

import numpy as np

from skyslice.base import times
from skyslice.base.arrays import Floats, Integers
from skyslice.base.errors import ArgumentError
from skyslice.base.time_axes import as_axis
from skyslice.base.times import Time
from skyslice.fields.base_field import BaseField

_SAME, _DAY = 1e-3, 86_400  # seconds


def varies(field: BaseField) -> bool:
    """A field that is pinned to a time, or has none, holds at all times."""
    return bool(field.times) and field.pinned_time is None


def check_calendar(field: BaseField) -> None:
    if not isinstance(field.times[0], np.datetime64):
        raise ArgumentError(
            f"{field.name} in {field.origin} counts time in a model's calendar, and tracks in the "
            "ordinary one. Pin it to a time with sel(), or use xarray's convert_calendar."
        )


def seconds_of(field: BaseField) -> Floats:
    check_calendar(field)
    return times.as_seconds("time", np.array(field.times))


def gaps_in(axis: Floats) -> Floats:
    """Return the (start, end) of each hole, as missing files leave, that is too long to bridge."""
    steps = np.diff(axis)
    usual = np.sort(steps)[len(steps) // 4] if len(steps) else 0
    return np.stack([axis[:-1], axis[1:]], axis=1)[steps > max(_DAY, 3 * usual)]


def places_in_time(field: BaseField, seconds: Floats) -> Floats:
    """Return fractional indices of its times; NaN outside them, and in a gap."""
    check_calendar(field)
    return places_among(field.times, seconds)


def places_among(dates: tuple[Time, ...], seconds: Floats) -> Floats:
    """Do as `places_in_time` for a field's times, which are of the ordinary calendar."""
    return _places_on(times.as_seconds("time", np.array(dates)), seconds)


def places_of_dates(field: BaseField, dates: np.ndarray) -> Floats:
    """Do as `places_in_time` for datetime64, or for dates of a model's own calendar."""
    first = field.times[0]
    if dates.dtype.kind == "M" and isinstance(first, np.datetime64):
        return places_in_time(field, times.as_seconds("time", dates))

    since_first = [times.seconds_between(first, t) if t == t else np.nan for t in dates]
    return _places_on(as_axis(field.times).seconds, np.array(since_first))


def _places_on(axis: Floats, seconds: Floats) -> Floats:
    places = np.interp(seconds, axis, np.arange(len(axis)))
    nearest = np.rint(np.fmax(places, 0)).astype(int)
    inside = (seconds >= axis[0]) & (seconds <= axis[-1])
    if len(gaps := gaps_in(axis)):
        start, end = gaps[np.maximum(gaps[:, 0].searchsorted(seconds) - 1, 0)].T
        inside &= (seconds <= start) | (seconds >= end)
    return np.where(
        np.abs(axis[nearest] - seconds) < _SAME, nearest, np.where(inside, places, np.nan)
    )


def runs_at(field: BaseField, seconds: Floats, member_index: int) -> list[Time]:
    """Return the starts of the forecasts that give a field's values at these times, ascending."""
    steps = steps_round(places_in_time(field, seconds)).tolist() if field.runs else []
    runs = (field.source.run_at(index, member_index) for index in steps)
    return sorted({run for run in runs if run is not None})


def steps_round(places: Floats) -> Integers:
    """Return the steps that are needed for some fractional indices, ascending."""
    known = places[~np.isnan(places)]
    is_needed = np.zeros(int(known.max(initial=0)) + 2, bool)
    is_needed[known.astype(int)] = is_needed[np.ceil(known).astype(int)] = True
    return np.flatnonzero(is_needed)


def weights_by_step(places: Floats) -> Iterator[tuple[int, Integers, Floats]]:
    """Yield each step that is needed, the indices of the places that need it, and its weights."""
    order = np.argsort(places, kind="stable")[: np.count_nonzero(~np.isnan(places))]
    ranked, steps = places[order], steps_round(places)
    starts, ends = ranked.searchsorted(steps - 1, "right"), ranked.searchsorted(steps + 1)
    for step, start, end in zip(steps.tolist(), starts.tolist(), ends.tolist(), strict=True):
        yield step, order[start:end], 1 - np.abs(ranked[start:end] - step)
