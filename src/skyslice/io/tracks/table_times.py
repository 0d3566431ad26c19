"""Finds a table's times: in one column, in a date and a time of day, or in year, month and day."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from skyslice import units
from skyslice.arrays import Floats
from skyslice.io.tracks import cells, dates
from skyslice.io.tracks.columns import Column, best
from skyslice.io.tracks.dates import Dates
from skyslice.io.tracks.faults import Fault, quoted
from skyslice.io.tracks.options import Options
from skyslice.spelled_dates import is_clock
from skyslice.tracks import frames

_KEYS = (
    *("time", "timestamp", "datetime", "utc", "epoch", "now", "t", "date", "snapshotid"),
    *("jd", "mjd"),
)
_IDLE_WORDS = {"utc", "gmt", "iso", "unix", "posix", "valid", "obs", "gps", "and", "position"}
_PARTS = {
    "year": ("year", "yr", "yyyy"),
    "month": ("month", "mon", "mo"),
    "day": ("day", "dd", "dy"),
    "hour": ("hour", "hr", "hh"),
    "minute": ("minute", "min"),
    "second": ("second", "sec", "ss"),
}
_OTHER_ZONE = re.compile(r"local( time)?|[A-Z]{1,3}T|MES?Z|(UTC|GMT) ?[-+].*", re.IGNORECASE)
_SHEET_1970 = 25_569  # a spreadsheet counts days from the end of 1899
_DAY_COUNTS = {"jd": 2_440_587.5, "mjd": 40_587, "date": _SHEET_1970, "datetime": _SHEET_1970}
_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def key_of(column: Column) -> str | None:
    """Return which of the names for a time the column has, if any."""
    key = "".join(word for word in column.words if word not in _IDLE_WORDS)
    key = key or "utc" * any(word in ("utc", "gmt") for word in column.words)
    return key if key in _KEYS else None


def split_off(columns: list[Column], options: Options) -> tuple[Dates | None, list[Column]]:
    """Return the times, and the other columns. Times with no date stay among those."""
    candidates = sorted(filter(key_of, columns), key=lambda c: _KEYS.index(key_of(c) or ""))
    day = next((column for column in candidates if key_of(column) == "date"), None)
    for column in candidates:
        used = [column]
        if _holds_clocks(column):
            time = _with_date(column, day, options)
            used += [day] if day else []
        else:
            time = _times_in(column, options)
        if time is not None:
            return _in_utc(time, column), [each for each in columns if each not in used]
    typed = best((0, column) for column in columns if column.values.dtype.kind == "M")
    if typed:
        return typed.values, [column for column in columns if column is not typed]
    return _from_parts(columns)


def _first(column: Column) -> str:
    return next((cell for cell in column.values if cell.strip().lower() not in cells.MISSING), "")


def _holds_clocks(column: Column) -> bool:
    return column.values.dtype == object and is_clock(_first(column))


def _texts(column: Column) -> np.ndarray:
    if column.numeric:
        return np.array(["" if np.isnan(v) else f"{v:.0f}" for v in column.values], dtype=object)
    if column.values.dtype.kind == "M":
        days = np.datetime_as_string(column.values, "D")
        return np.where(np.isnat(column.values), "", days).astype(object)
    missing = [word for each in cells.MISSING for word in (each, each.upper(), each.title())]
    return np.where(pd.Series(column.values).isin([*missing, "NaN", "NaT"]), "", column.values)


def _with_date(clock: Column, day: Column | None, options: Options) -> Dates | None:
    times = _texts(clock)
    if day is not None and day is not clock:
        counted = _times_in(day, options) if cells.number_in(str(day.values[0])) else None
        days = _texts(day if counted is None else replace(day, values=counted))
        texts = np.where((days == "") | (times == ""), "", days + " " + times)
        return dates.from_text(texts, options.day_first)
    if options.start is None:
        return None
    first = str(options.start.astype("datetime64[D]"))
    time = dates.from_text(np.where(times == "", "", first + " " + times), None)
    midnights = np.cumsum(np.diff(time, prepend=time[:1]) < np.timedelta64(-12, "h"))
    return time + midnights.astype("timedelta64[D]")


def _times_in(column: Column, options: Options) -> Dates | None:
    if column.values.dtype.kind == "M":
        return column.values
    if not column.numeric:
        first = _first(column)
        if cells.number_in(first) is None:
            return dates.from_text(_texts(column), options.day_first)
        numbers = pd.to_numeric(pd.Series(_texts(column)).str.replace(",", "."), errors="coerce")
        column = replace(column, values=_complete(column, numbers.to_numpy(np.float64)))
    if not len(column.values):
        return np.empty(0, dtype="datetime64[us]")
    return None if np.isnan(column.values).all() else _counted(column, options)


def _complete(column: Column, numbers: Floats) -> Floats:
    if (bad := np.isnan(numbers) & (_texts(column) != "")).any():
        row = int(bad.argmax())
        raise Fault(f"{quoted(column.values[row])} in column {column.name} is no time", row=row)
    return numbers


def _counted(column: Column, options: Options) -> Dates | None:
    values, key, unit = column.values, key_of(column), units.seconds_in(column.unit)
    if column.name == "T" or (column.unit and not unit and key == "t"):  # a temperature
        return None
    if unit and (origin := re.split(" since ", column.units, flags=re.IGNORECASE)[1:]):
        (start,) = dates.from_text(np.array(origin[:1], dtype=object), options.day_first)
        return dates.after(start, values * unit)
    typical = float(np.nanmedian(values))
    if (compact := _compact(values, typical)) is not None:
        return compact
    if 0 < typical < 1e7 and not unit and (key in _DAY_COUNTS or _in_sheet_days(values, typical)):
        seconds = np.round((values - _DAY_COUNTS.get(key or "", _SHEET_1970)) * 86_400, 3)
        return dates.after(dates.EPOCH, seconds)
    for per_second in (1, 1e3, 1e6, 1e9):  # since 1970, from 1973 to 2286
        if 1e8 < typical / per_second < 1e10 and unit in (None, 1 / per_second):
            return dates.after(dates.EPOCH, values / per_second)
    return None if options.start is None else dates.after(options.start, values * (unit or 1))


def _in_sheet_days(values: Floats, typical: float) -> bool:
    """Seconds after midnight are as large, but would not be whole seconds when read as days."""

    def whole(numbers: Floats, within: float) -> bool:
        return not (np.abs(numbers - np.round(numbers)) > within).any()

    return (
        _SHEET_1970 < typical < 73_050
        and whole(values * 86_400, 0.05)
        and not whole(values * 1000, 1e-3)
    )


def _compact(values: Floats, typical: float) -> Dates | None:
    """Read the likes of 2024020113, if every value is such a date."""
    digits = f"{typical:.0f}"
    if len(digits) not in _COMPACT or not "19" <= digits < "21" or (values % 1 > 0).any():
        return None
    texts = _texts(Column("", values))
    read = pd.to_datetime(texts, format=_COMPACT[len(digits)], errors="coerce")
    time = np.array(read, dtype="datetime64[us]")
    return time if np.array_equal(np.isnat(time), np.isnan(values)) else None


def _in_utc(time: Dates, column: Column) -> Dates:
    scale = column.units.upper()
    if scale in (*frames.TIME_SCALES, "GMT", "UT"):
        return frames.to_utc(scale, time)
    if _OTHER_ZONE.fullmatch(scale):
        raise Fault(
            f"{column.name} is in {quoted(column.units)}. Give UTC, or put each time's offset "
            "after it, like 13:05+01:00, and none in the heading"
        )
    return time


def _from_parts(columns: list[Column]) -> tuple[Dates | None, list[Column]]:
    by_key = {column.key: column for column in columns}
    found = {
        part: next((by_key[key] for key in keys if key in by_key), None)
        for part, keys in _PARTS.items()
    }
    if not all(found[part] for part in ("year", "month", "day")):
        return None, columns
    parts = {part: _numbers(column) for part, column in found.items() if column}
    return dates.from_parts(**parts), [c for c in columns if c not in found.values()]


def _numbers(column: Column) -> Floats:
    if column.numeric:
        return column.values
    numbers = [cells.number_in(cell, True) for cell in _texts(column)]
    return _complete(column, np.array(numbers, dtype=np.float64))
