"""Recognises the time and member axes of an xarray variable."""

import datetime
import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from skyslice.errors import ArgumentError
from skyslice.io.fields.pieces import Moment, Unusable
from skyslice.times import as_time

_MEMBER_NAMES = (
    "number",
    "member",
    "member_id",
    "realization",
    "ensemble_member",
    "ensemble",
    "ens",
)
_STEP_NAMES = ("step", "leadtime", "lead_time", "prediction_timedelta")
_NO_DATE = "0000-00-00"  # as WRF writes it
UNWRITTEN = 1e30  # netCDF fills what was never written with 9.97e36, and need not say so
# FV3's weather forecasts call their calendar Julian. Its leap years are the same from 1901 to 2099.
_FORECAST_HOURS = r"hours since (19[1-9]|20[0-8])\d"
_FORECAST_MONTH = "forecastMonth"  # of ECMWF's seasonal means; 1 is the month of the start
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


@dataclass(frozen=True)
class Axis:
    """Values along none, one or several dimensions, such as valid time along run and step."""

    values: tuple[Any, ...] = ()
    dims: tuple[Any, ...] = ()
    places: tuple[tuple[int, ...], ...] = ((),)

    def indexers(self, index: int) -> dict[Any, int]:
        return dict(zip(self.dims, self.places[index], strict=True))


def attribute(variable: xr.DataArray | xr.Variable, name: str) -> str:
    """Return an attribute as text, also where xarray has moved it to the encoding."""
    return str(variable.attrs.get(name, variable.encoding.get(name, ""))).strip()


def own_coordinates(variable: xr.DataArray) -> list[xr.DataArray]:
    """xarray hands every variable all of a file's coordinates. Those that it names come first."""
    named = [*variable.dims, *attribute(variable, "coordinates").split()]
    return sorted(variable.coords.values(), key=lambda coordinate: coordinate.name not in named)


def time_axis(variable: xr.DataArray, dataset: xr.Dataset) -> Axis:
    """Return the moments: each valid time, with its run where the file gives one."""
    given = own_coordinates(variable)
    given += [
        v for v in dataset.data_vars.values() if _is_run(v) and set(v.dims) <= set(variable.dims)
    ]
    dated = sorted(
        filter(_holds_dates, given), key=lambda c: (c.name != "valid_time", _is_run(c), -c.ndim)
    )
    step = next(filter(_is_step, given), None)
    if stamps := _stamps(variable, dataset):
        valid, run = stamps
    elif not dated:
        return Axis((Moment(),))
    else:
        valid = _dates(dated[0])
        runs = [c for c in dated[1:] if _is_run(c) or (step is not None and c.name == "time")]
        run = _dates(runs[0]) if runs else None
        apart = step is not None and not set(step.dims) <= set(valid.dims)
        if dated[0].name != "valid_time" and (
            _is_run(dated[0]) or apart or _is_step_of(step, dated)
        ):
            run, valid = valid, _later(valid, variable, step)
    if run is None:
        run = xr.Variable((), np.datetime64("NaT", "us"))
    valid, run = (array.variable for array in xr.broadcast(xr.DataArray(valid), xr.DataArray(run)))
    places = {
        Moment(as_time(time), as_time(start) if start == start else None): place
        for (place, time), start in zip(np.ndenumerate(valid.values), run.values.flat, strict=True)
        if time == time
    }
    if not places:
        raise Unusable("it has no valid time")
    return Axis(tuple(places), valid.dims, tuple(places.values()))


def member_axis(variable: xr.DataArray) -> Axis:
    """Return the members' numbers; a dimension with no numbers counts from 0."""
    for name in (*variable.dims, *variable.coords):
        coordinate = variable[name]
        if coordinate.ndim <= 1 and (
            attribute(coordinate, "standard_name") == "realization"
            or attribute(coordinate, "_CoordinateAxisType") == "Ensemble"
            or str(name).lower() in _MEMBER_NAMES
        ):
            numbers = coordinate.values
            whole = numbers.dtype.kind in "iuf" and np.all(numbers % 1 == 0)
            if not whole or len(np.unique(numbers)) < numbers.size:
                numbers = np.arange(numbers.size).reshape(numbers.shape)
            if numbers.ndim == 0 and numbers == 0:  # ECMWF's mark of a single run
                break
            places = {int(number): place for place, number in np.ndenumerate(numbers)}
            return Axis(tuple(places), coordinate.dims, tuple(places.values()))
    return Axis()


def _holds_dates(coordinate: xr.DataArray) -> bool:
    if coordinate.dtype.kind == "O" and coordinate.size:
        return hasattr(coordinate.values.flat[0], "calendar")
    counted = re.search(r" since \d", str(coordinate.attrs.get("units")).lower())
    return coordinate.dtype.kind == "M" or bool(counted) or _is_absolute(coordinate)


def _is_absolute(coordinate: xr.DataArray) -> bool:
    """CDO and ICON write times like 20200102.25, and the Climate Data Store its monthly means."""
    units = attribute(coordinate, "units").lower()
    by_name = coordinate.name == "date" and "date" in coordinate.dims and units == "1"
    return coordinate.dtype.kind in "iuf" and (by_name or " as %y%m%d" in units)


def _is_run(coordinate: xr.DataArray) -> bool:
    words = attribute(coordinate, "standard_name") or attribute(coordinate, "long_name").lower()
    named = coordinate.name in ("reftime", "init_time")
    return named or words in ("forecast_reference_time", "initial time", "initial time of forecast")


def _is_step(coordinate: xr.DataArray) -> bool:
    described = attribute(coordinate, "standard_name") or attribute(coordinate, "long_name")
    named = coordinate.name in _STEP_NAMES and "units" in coordinate.attrs
    return (
        named
        or coordinate.name == _FORECAST_MONTH
        or coordinate.dtype.kind == "m"
        or described.lower().startswith(("forecast_period", "forecast offset"))
    ) and not _holds_dates(coordinate)


def _is_step_of(step: xr.DataArray | None, dated: list[xr.DataArray]) -> bool:
    """ECMWF's "time" beside a "step" is the run, whether or not it says so."""
    unnamed = not attribute(dated[0], "standard_name")
    return step is not None and step.name == "step" and unnamed and len(dated) == 1


def _stamps(variable: xr.DataArray, dataset: xr.Dataset) -> tuple[xr.Variable, Any] | None:
    """Return times that are written as text: WRF's, and NCL's for a single run."""
    text = attribute(variable, "initial_time")
    if start := re.fullmatch(r"(\d\d)/(\d\d)/(\d{4}) \((\d\d:\d\d)\)", text):
        run = xr.Variable((), _date(f"{start[3]}-{start[1]}-{start[2]}T{start[4]}"))
        return _later(run, variable, next(filter(_is_step, variable.coords.values()), None)), run
    if "Times" not in dataset.variables or dataset["Times"].dtype.kind not in "SUO":
        return None
    stamps = dataset["Times"].variable
    if not set(stamps.dims) <= set(variable.dims):
        return None
    dates = np.array([_date(stamp) for stamp in stamps.values.astype(str).flat])
    begun = str(dataset.attrs.get("SIMULATION_START_DATE", _NO_DATE))
    first = None if begun.startswith(_NO_DATE) else xr.Variable((), _date(begun))
    return xr.Variable(stamps.dims, dates.reshape(stamps.shape)), first


def _date(text: str) -> Any:
    try:
        return as_time(text.replace("_", "T"))
    except ArgumentError:
        raise Unusable(f"its time {str(text)[:30]!r} is no date") from None


def _later(run: xr.Variable, variable: xr.DataArray, step: xr.DataArray | None) -> xr.Variable:
    if step is None:  # NCL keeps a single step in attributes
        units = attribute(variable, "forecast_time_units") or "h"
        step = xr.DataArray(
            np.squeeze(variable.attrs.get("forecast_time", 0)), attrs={"units": units}
        )
    if step.name == _FORECAST_MONTH and run.dtype.kind == "M":
        starts, counts = xr.broadcast(xr.DataArray(run), step)
        months = starts.values.astype("datetime64[M]") + (counts.values.astype(int) - 1)
        return xr.Variable(starts.dims, months.astype("datetime64[us]"))
    spans = step.values
    if spans.dtype.kind != "m":
        if not (seconds := _SECONDS.get(attribute(step, "units")[:1].lower())):
            raise Unusable(f"the units of its forecast step {step.name!r} are unknown")
        spans = np.round(spans * float(seconds)).astype("timedelta64[s]")
    spans = spans.astype("timedelta64[us]")
    run_array, step_array = xr.broadcast(xr.DataArray(run), xr.DataArray(spans, dims=step.dims))
    spans = step_array.values.astype("timedelta64[us]")
    dates = run_array.values + (
        spans.astype(datetime.timedelta) if run.dtype.kind == "O" else spans
    )
    return xr.Variable(run_array.dims, dates)


def _dates(coordinate: xr.DataArray) -> xr.Variable:
    units, stored = attribute(coordinate, "units"), coordinate.variable.to_base_variable()
    if stored.dtype.kind == "f":  # a model that is still running has times to come
        stored = stored.copy(
            data=np.where(np.abs(stored.values) < UNWRITTEN, stored.values, np.nan)
        )
    if attribute(stored, "calendar").lower() == "julian" and re.match(_FORECAST_HOURS, units):
        stored = stored.copy()
        stored.attrs["calendar"] = "standard"
    try:
        if _is_absolute(coordinate):
            days, fractions = np.divmod(stored.values.astype(np.float64), 1)
            whole = [_date(f"{day:08.0f}") for day in np.ravel(days)]
            clock = np.round(fractions * 86_400).astype("timedelta64[s]")
            return xr.Variable(stored.dims, np.reshape(whole, stored.shape) + clock)
        if stored.dtype.kind in "iuf" and units.lower().startswith("months since"):
            return _months_since(stored, units)
        with warnings.catch_warnings(action="ignore"):  # xarray announces each use of cftime
            dates = xr.decode_cf(xr.Dataset({"dates": stored})).load()["dates"].variable
    except (ValueError, OverflowError, TypeError):
        raise Unusable(f"its times, in {units!r}, cannot be decoded") from None
    if dates.dtype.kind != "M":  # xarray makes a missing time the first day of a model's calendar
        return dates.copy(data=np.where(stored.isnull(), np.nan, dates.values))
    # Fractions of days in floating point miss their second by microseconds.
    rounded = (dates.values + np.timedelta64(500, "ms")).astype("datetime64[s]")
    return xr.Variable(dates.dims, rounded.astype("datetime64[us]"))


def _months_since(stored: xr.Variable, units: str) -> xr.Variable:
    """Months are the calendar's, as everyone who writes them means; xarray refuses them."""
    zero = xr.DataArray(0, attrs=stored.attrs | {"units": "days" + units[len("months") :]})
    start: Any = _dates(zero).values[()]
    start = start.astype("datetime64[us]").item() if isinstance(start, np.datetime64) else start
    dates: list[Any] = []
    for whole, fraction in zip(*np.divmod(stored.values.ravel(), 1), strict=True):
        years, month = divmod(start.month - 1 + int(whole), 12)
        date = start.replace(year=start.year + years, month=month + 1)
        dates.append(as_time(date + datetime.timedelta(days=30 * float(fraction))))
    return xr.Variable(stored.dims, np.reshape(dates, stored.shape))
