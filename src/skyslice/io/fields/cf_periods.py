"""The periods of a NetCDF variable's steps, from its cell methods and its time's bounds."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache

import xarray as xr

from skyslice.base.times import as_time, later, seconds_between
from skyslice.fields.cf_words import PERIOD_ENDS, PROCESS, UNKNOWN_PROCESS
from skyslice.fields.periods import Period
from skyslice.io.fields.cf_axes import Axis, attribute, dates_of, own_coordinates
from skyslice.io.fields.pieces import Unusable

# As in "area: time: mean where land" or "time: maximum within days"
_METHOD = re.compile(r"((?:\w+:\s*)+)(\w+)")
_COMMENT = re.compile(r"\([^)]*\)")


def periods_of(
    variable: xr.DataArray, dataset: xr.Dataset, time: Axis, reading: AbstractContextManager[object]
) -> Callable[[int], Period | None] | None:
    """Return a function from a moment's index to its period, which reads the bounds on need."""
    methods, stated = attribute(variable, "cell_methods"), attribute(variable, PROCESS)
    if not (methods or stated):
        return None
    other = stated.removeprefix(UNKNOWN_PROCESS)
    for coordinate in own_coordinates(variable):
        name = attribute(coordinate, "bounds") or attribute(coordinate, "climatology")
        if name not in dataset.variables or not set(coordinate.dims) <= set(time.dims):
            continue
        bounds, process = dataset[name], _process(methods, coordinate)
        if (process or stated) and bounds.shape == (*coordinate.shape, 2):
            return _reader(process or other, coordinate, bounds, time, reading)
    has_ends = all(n in variable.coords and variable[n].dtype.kind == "f" for n in PERIOD_ENDS)
    if has_ends and ((process := process_along(methods, {"time"})) or stated):
        ends = [variable[name].variable.compute() for name in PERIOD_ENDS]
        return _by_offsets(process or other, ends, time)
    return None


def _by_offsets(
    process: str, ends: list[xr.Variable], time: Axis
) -> Callable[[int], Period | None]:
    """Read the periods of an array that `Field.to_xarray` gave."""

    def period_of(moment: int) -> Period | None:
        if (valid := time.values[moment].time) is None:
            return None
        seconds = (float(each.isel(time.indexers(moment), missing_dims="ignore")) for each in ends)
        return Period(process, *(later(valid, each) for each in seconds))

    return period_of


def _process(methods: str, coordinate: xr.DataArray) -> str:
    """Name what was done along a coordinate. Empty if it is no time."""
    is_time = coordinate.dtype.kind in "MO" or " since " in attribute(coordinate, "units")
    if not is_time or attribute(coordinate, "standard_name") == "forecast_reference_time":
        return ""
    return process_along(methods, {"time", str(coordinate.name)})


def process_along(methods: str, names: set[str]) -> str:
    """Name what `cell_methods` say was done along any of some axes, the last method first."""
    done = [
        method.replace("_", " ")
        for axes, method in _METHOD.findall(_COMMENT.sub("", methods))
        if names & set(re.findall(r"\w+", axes)) and method != "point"
    ]
    return " of each ".join(dict.fromkeys(reversed(done)))


def _reader(
    process: str,
    coordinate: xr.DataArray,
    bounds: xr.DataArray,
    time: Axis,
    reading: AbstractContextManager[object],
) -> Callable[[int], Period | None]:
    @cache
    def dates() -> xr.Variable | None:
        inherited = {key: attribute(coordinate, key) for key in ("units", "calendar")}
        try:
            with reading:
                return dates_of(bounds.assign_attrs(inherited))
        except Unusable:
            return None

    def period_of(moment: int) -> Period | None:
        if (known := dates()) is None:
            return None
        place = time.indexers(moment)
        ends = known.values[tuple(place[dim] for dim in coordinate.dims)]
        if any(end != end for end in ends):
            return None
        start, end = map(as_time, ends)
        return Period(process, *((start, end) if seconds_between(start, end) > 0 else (end, start)))

    return period_of
