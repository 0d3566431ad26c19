"""Dates as files spell or count them, into datetime64[us] in UTC."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skyslice import spelled_dates
from skyslice.arrays import Floats
from skyslice.io.tracks.faults import Fault, quoted, require

Dates = NDArray[np.datetime64]

EPOCH = np.datetime64(0, "us")

_MOST_SECONDS = 4e11  # 12,000 years
_EPOCH_TEXT = re.compile(
    r"(\d{4})-(?:(\d\d)-(\d\d)|(\d{3}))[T ]([01]\d|2[0-3]):([0-5]\d):((?:[0-5]\d|60)(?:\.\d*)?)Z?",
    re.IGNORECASE | re.ASCII,
)
_YEAR_LAST = re.compile(r"(\d\d?)\s*([-/. ])\s*(\d\d?)\s*\2\s*(?:\d\d|\d{4})(?!\d)", re.ASCII)


def after(start: np.datetime64, seconds: Floats) -> Dates:
    """NaN gives NaT."""
    require(~(np.abs(seconds) > _MOST_SECONDS), "the time is out of range")
    whole = np.floor(seconds)
    steps = np.round((seconds - whole) * 1e6).astype("timedelta64[us]")
    return start + whole.astype("timedelta64[s]") + steps


def from_parts(
    year: Floats, month: Floats, day: Floats, hour: Any = 0, minute: Any = 0, second: Any = 0
) -> Dates:
    """A row that lacks a part gives NaT."""
    seconds = hour * 3600 + minute * 60 + second + 0 * (year + month + day)
    missing, cause = np.isnan(seconds), "the date or time does not exist"
    good = np.abs(minute - 30) <= 30
    for part, highest in ((year, 9999), (month, 12), (day, 31)):
        good = good & (part >= 1) & (part <= highest) & (part % 1 == 0)
    require(missing | (good & (seconds >= 0) & (seconds <= 86_401)), cause)
    months = np.where(missing, 0, (year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months + np.where(missing, 0, day - 1).astype("timedelta64[D]")
    require(days < months + np.timedelta64(1, "M"), cause)
    return days + (after(EPOCH, seconds) - EPOCH)


def microseconds_of(epoch: str) -> int:
    """Count a CCSDS time, by month and day or by day of the year, from 1970. Raises ValueError."""
    match = _EPOCH_TEXT.fullmatch(epoch)
    if not match:
        raise ValueError(f"{quoted(epoch)} is no time like 2026-04-02T01:57:37.084")
    year, month, day, day_of_year, hour, minute = (int(part or 1) for part in match.groups()[:6])
    minutes = (
        spelled_dates.days_from_1970(year, month, day, day_of_year) * 1440 + hour * 60 + minute
    )
    return minutes * 60_000_000 + round(float(match[7]) * 1e6)


def from_text(texts: NDArray[np.object_], day_first: bool | None) -> Dates:
    """Read dates in any common spelling. An empty text gives NaT."""
    import pandas as pd

    iso = np.where((texts >= "0") & (texts < ":"), texts, "")  # pandas would take "now"
    read = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce").tz_localize(None)
    dates = np.array(read, dtype="datetime64[us]")
    rows = np.flatnonzero(np.isnat(dates) & (texts != "")).tolist()
    split = [_split(texts[row], row) for row in rows]
    first_rows = {day: row for row, (day, _) in zip(rows[::-1], split[::-1], strict=True)}
    if day_first is None:
        day_first = _day_comes_first(dict(reversed(first_rows.items())), texts)
    days = {day: spelled_dates.day_of(day, day_first) for day in first_rows}
    if bad := [first_rows[day] for day, number in days.items() if number is None]:
        raise _no_date(texts[min(bad)], min(bad))
    counts = [(days[day] or 0) * 86_400_000_000 + clock for day, clock in split]
    dates[rows] = np.array(counts, dtype="datetime64[us]")
    return dates


def _no_date(text: str, row: int) -> Fault:
    return Fault(f"{quoted(text)} is no date. Write it like 2024-02-01 13:05:00, in UTC", row=row)


def _split(text: str, row: int) -> tuple[str, int]:
    try:
        return spelled_dates.split(text)
    except ValueError:
        raise _no_date(text, row) from None


def _day_comes_first(first_rows: dict[str, int], texts: NDArray[np.object_]) -> bool:
    """A number over 12 settles it, and so do full stops, which nobody puts after the month."""
    doubtful = None
    for day, row in first_rows.items():
        if match := _YEAR_LAST.match(day.lstrip("abcdefghijklmnopqrstuvwxyz, ")):
            first, second = int(match[1]), int(match[3])
            if first > 12 or second > 12 or match[2] == ".":
                return second <= 12
            if first != second and (doubtful is None or row < doubtful):
                doubtful = row
    if doubtful is not None:
        raise Fault(
            f"in {quoted(texts[doubtful])} the day or the month may come first. Write the dates "
            "like 2024-02-01, or give day_first=True or False (--day-first, --month-first)",
            row=doubtful,
        )
    return True
