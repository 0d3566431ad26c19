"""The numbers, dates and text in a NetCDF variable, by the CF conventions."""

import re
import warnings
from typing import Any

import cftime
import numpy as np
import xarray as xr

from skyslice import units
from skyslice.arrays import Floats
from skyslice.io.tracks import dates
from skyslice.io.tracks.faults import Fault, quoted

_LARGEST = 9e36  # below the library's default fill value for floats
_ORDINARY_CALENDARS = ("standard", "gregorian", "proleptic_gregorian", "julian")


def attribute(variable: Any, name: str) -> str:
    return str(variable.attrs.get(name, "")).strip()


def is_numeric(variable: xr.Variable) -> bool:
    return variable.dtype.kind in "biuf"


def holds_dates(variable: xr.Variable) -> bool:
    if variable.dtype.kind == "O":
        try:
            return isinstance(variable[(0,) * variable.ndim].values.item(), cftime.datetime)
        except (ValueError, LookupError):  # it is empty, or text that cannot be decoded
            return False
    counted = is_numeric(variable) and " since " in attribute(variable, "units").lower()
    return counted or variable.dtype.kind == "M"


def numbers_in(variable: xr.Variable) -> Floats:
    """Return a float64 copy, with NaN for fill values and for what is outside the valid range."""
    try:
        with warnings.catch_warnings(action="ignore"):
            stored = variable.values
        values = np.array(stored, dtype=np.float64, order="C")
    except (ValueError, TypeError, IndexError) as error:
        raise Fault(f"a variable cannot be decoded: {str(error)[:80]}") from None
    missing = np.abs(values) > _LARGEST
    if stored.dtype == np.int32:
        missing |= stored == -2_147_483_647
    for name in ("_FillValue", "missing_value"):
        for fill in _numbers(variable.attrs.get(name, variable.encoding.get(name))):
            missing |= (values == fill) | (values == np.float32(fill))
    low, high = _valid_range(variable)
    values[missing | (values < low) | (values > high)] = np.nan
    return values


def dates_in(name: str, variable: xr.Variable) -> dates.Dates | None:
    """Return None for a variable that holds no dates."""
    if not holds_dates(variable):
        return None
    if variable.dtype.kind == "M":
        return variable.values.astype("datetime64[us]")
    stated, calendar = attribute(variable, "units"), attribute(variable, "calendar") or "standard"
    try:
        with warnings.catch_warnings(action="ignore"):
            if variable.dtype.kind == "O":
                return _as_ordinary(variable.values)
            return _counted(variable, stated, calendar.lower())
    except (ValueError, OverflowError, TypeError, AttributeError, KeyError) as error:
        raise Fault(
            f"{name} in {quoted(stated)} gives no dates of the ordinary calendar: {str(error)[:80]}"
        ) from None


def texts_in(variable: xr.Variable) -> np.ndarray:
    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode(errors="replace").rstrip("\0 ")
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:.15g}"
        return "" if value is None else str(value)

    try:
        values = variable.values
    except (ValueError, LookupError, TypeError) as error:
        raise Fault(f"a variable's text cannot be decoded: {str(error)[:80]}") from None
    return np.array([text(v) for v in values.ravel().tolist()], dtype=object).reshape(values.shape)


def _numbers(value: Any) -> Floats:
    """Some writers put an attribute's numbers in text."""
    try:
        words = value.replace(",", " ").split() if isinstance(value, str) else value
        return np.array([] if value is None else words, dtype=np.float64).ravel()
    except (TypeError, ValueError):
        return np.empty(0)


def _valid_range(variable: xr.Variable) -> tuple[float, float]:
    """Limits in whole numbers are those of the packed values."""
    attributes, encoding = variable.attrs, variable.encoding
    limits = _numbers(attributes.get("valid_range"))
    if len(limits) != 2:
        low, high = (_numbers(attributes.get(name)) for name in ("valid_min", "valid_max"))
        limits = np.array([np.append(low, -np.inf)[0], np.append(high, np.inf)[0]])
    given = [attributes.get(name) for name in ("valid_range", "valid_min", "valid_max")]
    if any(np.asarray(each).dtype.kind in "iu" for each in given):
        scale = np.append(_numbers(encoding.get("scale_factor")), 1)[0]
        limits = np.sort(limits * scale + np.append(_numbers(encoding.get("add_offset")), 0)[0])
    low, high = limits + np.abs(limits) * [-1e-6, 1e-6]  # a limit may be rounded to 32 bits
    return (float(low), float(high)) if low < high else (-np.inf, np.inf)


def _counted(variable: xr.Variable, stated: str, calendar: str) -> dates.Dates:
    values, unit = numbers_in(variable), units.seconds_in(stated)
    if not unit:
        raise ValueError("its unit is none from nanoseconds to days")
    known = ~np.isnan(values)
    since = "seconds since " + re.split(" since ", stated, flags=re.IGNORECASE)[1].strip()
    since = re.sub(r"(:\d\d(?:\.\d+)?) ([-+]?)(\d):(\d\d)$", _padded_zone, since)
    if calendar not in _ORDINARY_CALENDARS:
        distinct, index = np.unique(values[known] * unit, return_inverse=True)
        result = np.full(values.shape, np.datetime64("NaT", "us"))
        result[known] = _as_ordinary(cftime.num2date(distinct, since, calendar))[index]
        return result
    # Counting from the first value keeps an origin before 1582 from costing days or precision.
    first = np.floor(values[known][0] * unit) if known.any() else 0.0
    anchor = cftime.num2date(first, since, calendar).change_calendar("proleptic_gregorian")
    if variable.dtype.kind in "iu" and known.all():
        values = (variable.values.astype(np.int64) - round(first / unit)).astype(np.float64)
        seconds = values * unit + (round(first / unit) - first / unit) * unit
    else:
        seconds = (values - first / unit) * unit
    start = np.datetime64(anchor.isoformat(), "us")
    return dates.after(start, seconds.ravel()).reshape(seconds.shape)


def _padded_zone(match: re.Match[str]) -> str:
    """cftime ignores a zone whose hour has one digit."""
    return f"{match[1]} {match[2] or '+'}0{match[3]}:{match[4]}"


def _as_ordinary(model_dates: np.ndarray) -> dates.Dates:
    texts = [date.isoformat() for date in model_dates.ravel()]
    return np.array(texts, dtype="datetime64[us]").reshape(model_dates.shape)
