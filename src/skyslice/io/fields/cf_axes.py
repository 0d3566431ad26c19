"""Recognises the longitude, latitude, time and member axes of an xarray variable."""

import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from skyslice.io.fields.assembly import Unusable
from skyslice.times import as_time

_MEMBER_NAMES = ("number", "member", "realization", "ensemble_member", "ensemble", "ens")


@dataclass(frozen=True)
class Axis:
    """Values along none, one or several dimensions, such as valid time along run and step."""

    values: tuple[Any, ...] = ()
    dims: tuple[Any, ...] = ()
    places: tuple[tuple[int, ...], ...] = ((),)

    def indexers(self, index: int) -> dict[Any, int]:
        return dict(zip(self.dims, self.places[index], strict=True))


def attribute(variable: xr.DataArray, name: str) -> str:
    """Return an attribute as text, also where xarray has moved it to the encoding."""
    return str(variable.attrs.get(name, variable.encoding.get(name, ""))).strip()


def horizontal_axes(variable: xr.DataArray) -> tuple[xr.DataArray, xr.DataArray]:
    """Return the 1-D longitude and latitude coordinates."""
    lon = _geographic(variable, "longitude", r"degrees?_?e(ast)?")
    lat = _geographic(variable, "latitude", r"degrees?_?n(orth)?")
    if lon is None or lat is None or lon.dims == lat.dims:
        raise Unusable("it has no longitude and latitude axes; regular and Gaussian grids are read")
    return lon, lat


def _geographic(variable: xr.DataArray, word: str, units: str) -> xr.DataArray | None:
    for name, coordinate in variable.coords.items():
        standard_name = attribute(coordinate, "standard_name")
        if coordinate.ndim != 1 or standard_name.startswith(("grid_", "projection_")):
            continue
        if (
            standard_name == word
            or re.fullmatch(units, attribute(coordinate, "units").lower())
            or str(name).lower() in (word, word[:3])
        ):
            return coordinate
    return None


def time_axis(variable: xr.DataArray) -> Axis:
    """Return the valid times. Where two runs hold one, the later run's comes first."""
    dated = [c for c in variable.coords.values() if _holds_dates(c)]
    if not dated:
        return Axis()
    coordinate = min(dated, key=lambda c: (c.name != "valid_time", _is_run(c), -c.ndim))
    dates = _decode(coordinate)
    steps = [c for c in variable.coords.values() if c.dtype.kind == "m" or _is_step(c)]
    if steps and coordinate.name != "valid_time":
        separate = not set(steps[0].dims) <= set(dates.dims)
        if (_is_run(coordinate) or separate) and dates.dtype.kind == "M":
            dates = dates + _decode(steps[0])
    places = {as_time(date): place for place, date in np.ndenumerate(dates.values) if date == date}
    return Axis(tuple(places), dates.dims, tuple(places.values()))


def member_axis(variable: xr.DataArray) -> Axis:
    """Return the members' numbers; a dimension with no numbers counts from 0."""
    for name in (*variable.dims, *variable.coords):
        coordinate = variable[name]
        if coordinate.ndim <= 1 and (
            attribute(coordinate, "standard_name") == "realization"
            or str(name).lower() in _MEMBER_NAMES
        ):
            numbers = coordinate.values
            if numbers.dtype.kind not in "iuf":
                numbers = np.arange(numbers.size).reshape(numbers.shape)
            if numbers.ndim == 0 and numbers == 0:  # ECMWF's mark of a single run
                break
            places = {int(number): place for place, number in np.ndenumerate(numbers)}
            return Axis(tuple(places), coordinate.dims, tuple(places.values()))
    return Axis()


def _holds_dates(coordinate: xr.DataArray) -> bool:
    if coordinate.dtype.kind == "O" and coordinate.size:
        return hasattr(coordinate.values.flat[0], "calendar")
    return coordinate.dtype.kind == "M" or " since " in str(coordinate.attrs.get("units"))


def _is_run(coordinate: xr.DataArray) -> bool:
    return attribute(coordinate, "standard_name") == "forecast_reference_time"


def _is_step(coordinate: xr.DataArray) -> bool:
    return attribute(coordinate, "standard_name") == "forecast_period"


def _decode(coordinate: xr.DataArray) -> xr.Variable:
    alone = xr.Dataset({"decoded": coordinate.variable.to_base_variable()})
    try:
        with warnings.catch_warnings(action="ignore"):  # xarray announces each use of cftime
            return xr.decode_cf(alone, decode_timedelta=True).load()["decoded"].variable
    except (ValueError, OverflowError):
        units = attribute(coordinate, "units")
        raise Unusable(f"its times, in {units!r}, cannot be decoded") from None
