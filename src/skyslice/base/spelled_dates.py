"""Dates as people spell them, read by pandas in ways that leave it nothing to guess.

Left to itself, pandas takes "now", fills in a missing year or day, swaps day and month from one
row to the next, and counts two-digit years from today. So it is given only whole dates with a year
of four digits, and one order for all. The time of day is cut out first, since pandas reads "GMT+1"
as an hour behind, and refuses 23:59:60 and 24:00.
"""

import re
import unicodedata
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Days = NDArray[np.datetime64]

_LONGEST = 80
_FIRST_YEAR = 1950  # for years of two digits
_CLOCK = re.compile(
    r"(?<![\d+])(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt|ut)?"
    r"\s*(?:([-+])(\d\d?):?([0-5]\d)?)?",
    re.ASCII,
)
_FILLERS = re.compile(r"(?<![a-z])(t|z|utc|gmt|at|of|st|nd|rd|th)(?![a-z])|[\W_]")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_SHORT_YEAR = re.compile(rf"((?:\d\d?|{_MONTH}) (?:\d\d?|{_MONTH})) (\d\d)")
_YEAR_LAST = re.compile(r"\d\d? \d\d? \d{4}")
_FORMATS = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d{8}": "%Y%m%d",
    r"\d{4} \d{3}": "%Y %j",
    rf"(\d\d? {_MONTH}|{_MONTH} \d\d?) [1-9]\d{{3}}|[1-9]\d{{3}} {_MONTH} \d\d?": "mixed",
}


class NoDateError(ValueError):
    """The text at `index` is no date."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index


class DayOrMonthError(NoDateError):
    """The text at `index` may have the day or the month first."""


class YearOrDayError(NoDateError):
    """The text at `index` seems to have a year of two digits first."""


def is_clock(text: str) -> bool:
    """Whether the text is a time of day with no date."""
    return bool(_CLOCK.fullmatch(_plain(text).strip()[:_LONGEST]))


def has_zone(text: str) -> bool:
    """Whether the text gives its time of day in UTC, or with an offset."""
    clock = _CLOCK.search(_plain(text)[:_LONGEST])
    return bool(clock and (clock[5] or re.search("z|ut|gmt", clock[0])))


def read(
    texts: Sequence[str], day_first: bool | None = None, short_years: bool = True
) -> tuple[Days, NDArray[np.timedelta64]]:
    """Return each text's day, and the time from that day's midnight UTC. Raises `NoDateError`."""
    distinct: dict[str, int] = {}
    which, clocks = [], []
    for index, text in enumerate(texts):
        try:
            day, clock = _split(text)
        except ValueError:
            raise NoDateError(index) from None
        which.append(distinct.setdefault(day, len(distinct)))
        clocks.append(clock)
    try:
        days = _days(list(distinct), day_first, short_years)
    except NoDateError as error:
        raise type(error)(which.index(error.index)) from None
    return days[which], np.array(clocks, dtype=np.int64).view("timedelta64[us]")


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.lower()


def _split(text: str) -> tuple[str, int]:
    """Return the date's text, and the microseconds from its midnight UTC."""
    if len(text) > _LONGEST:
        raise ValueError(text)
    text = _plain(text)
    if not (clock := _CLOCK.search(text)):
        return text, 0
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = clock.groups()
    hour, minute = int(hours), int(minutes)
    second = float(seconds.replace(",", ".")) if seconds else 0.0
    if hour > (12 if half else 24) or minute > 59 or second >= 61:
        raise ValueError(text)
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    if sign:
        if int(zone_hours) > 14:
            raise ValueError(text)
        minute -= int(sign + "1") * (60 * int(zone_hours) + int(zone_minutes or 0))
    day = f"{text[: clock.start()]} {text[clock.end() :]}"
    return day, (hour * 60 + minute) * 60_000_000 + round(second * 1e6)


def _days(spelled: list[str], day_first: bool | None, short_years: bool) -> Days:
    texts = [_parts_of(text) for text in spelled]
    if short_years:
        if day_first is None:
            _refuse_year_first(texts)
        texts = [_with_century(text) for text in texts]
    days: Days = np.full(len(texts), np.datetime64("NaT", "D"))
    for shape, form in _FORMATS.items():
        days = _filled(days, texts, re.compile(shape), form)
    by_day = _filled(days, texts, _YEAR_LAST, "%d %m %Y")
    by_month = _filled(days, texts, _YEAR_LAST, "%m %d %Y")
    if day_first is None:
        day_first = _count_read(by_day) >= _count_read(by_month)
        if _count_read(by_day) == _count_read(by_month) == len(texts):
            # Nobody puts a full stop after the month, and then the day.
            dotted = np.array([bool(re.search(r"\d\. ?\d\d?\.", text)) for text in spelled])
            if (doubtful := (by_day != by_month) & ~dotted).any():
                raise DayOrMonthError(int(doubtful.argmax()))
    days = by_day if day_first else by_month
    if _count_read(days) < len(texts):
        raise NoDateError(_count_read(days))
    return days


def _parts_of(text: str) -> str:
    """Return a date's numbers and the month's name, with single spaces between."""
    text = _WEEKDAY.sub(" ", _FILLERS.sub(" ", text))
    return " ".join(re.findall(r"\d+|[^\d\s]+", text))


def _with_century(text: str) -> str:
    if short := _SHORT_YEAR.fullmatch(text):
        return f"{short[1]} {_FIRST_YEAR + (int(short[2]) - _FIRST_YEAR) % 100}"
    return text


def _refuse_year_first(texts: list[str]) -> None:
    """24-02-13 and then 24-02-14 are a day apart, far more likely than a year."""
    last_numbers: dict[str, str] = {}
    for index, text in enumerate(texts):
        short = _SHORT_YEAR.fullmatch(text)
        if not short or not 1 <= int(short[2]) <= 31:
            return
        if last_numbers.setdefault(short[1], short[2]) != short[2]:
            if len({each[:2] for each in texts}) <= 2:
                raise YearOrDayError(index)
            return


def _filled(days: Days, texts: list[str], shape: re.Pattern[str], form: str) -> Days:
    """Return `days` with those texts read that have the shape. Impossible ones stay NaT."""
    import pandas as pd

    rows = [row for row, text in enumerate(texts) if shape.fullmatch(text)]
    if not rows:
        return days
    chosen = [texts[row] for row in rows]
    with warnings.catch_warnings(action="ignore"):
        found = pd.to_datetime(chosen, format=form, errors="coerce")
    if form == "%Y %j":  # pandas lets day 366 run over into the next year
        found = found.where(found.year == [int(text[:4]) for text in chosen])
    days = days.copy()
    days[rows] = found.to_numpy()
    return days


def _count_read(days: Days) -> int:
    """Return how many come before the first NaT."""
    return int(np.append(np.isnat(days), True).argmax())
