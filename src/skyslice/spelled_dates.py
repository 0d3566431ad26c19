"""Dates and times of day as people spell them."""

import re
from datetime import date, timedelta

_CLOCK = re.compile(
    r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt|ut)?"
    r"\s*(?:([-+])(\d\d?):?(\d\d)?)?",
    re.ASCII,
)
_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {name[:n]: i for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_IDLE_WORDS = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|t|z|utc|gmt|at|of|st|nd|rd|th")


def is_clock(text: str) -> bool:
    """Whether the text is a time of day with no date."""
    return bool(_CLOCK.fullmatch(text.strip().lower()[:80]))


def split(text: str) -> tuple[str, int]:
    """Return the date's text, and the microseconds from its midnight UTC. Raises ValueError."""
    if len(lower := text.lower()) > 80:
        raise ValueError(text)
    if not (clock := _CLOCK.search(lower)):
        return lower.strip(), 0
    hour, minute, second = int(clock[1]), int(clock[2]), float((clock[3] or "0").replace(",", "."))
    if hour > (12 if clock[4] else 24) or minute > 59 or second >= 61:
        raise ValueError(text)
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] == "p")
    if clock[5]:
        minute -= int(clock[5] + "1") * (60 * int(clock[6]) + int(clock[7] or 0))
    day = f"{lower[: clock.start()]} {lower[clock.end() :]}".strip()
    return day, (hour * 60 + minute) * 60_000_000 + round(second * 1e6)


def day_of(text: str, day_first: bool) -> int | None:
    """Return the days since 1970."""
    numbers = re.findall(r"[0-9]+", text)
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _IDLE_WORDS.fullmatch(word)]
    shape = tuple(len(number) for number in numbers)
    try:
        if words:
            (month,) = (str(_MONTH_OF[word]) for word in words)
            day, year = numbers[::-1] if shape[0] == 4 else numbers
        elif shape == (4, 3):
            return days_from_1970(int(numbers[0]), 1, 1, int(numbers[1]))
        elif shape == (8,):
            year, month, day = numbers[0][:4], numbers[0][4:6], numbers[0][6:]
        elif shape[0] == 4:
            year, month, day = numbers
        else:
            day, month, year = numbers
            day, month = (day, month) if day_first else (month, day)
        whole_year = {4: int(year), 2: 1950 + (int(year) - 1950) % 100}[len(year)]
        return days_from_1970(whole_year, int(month), int(day))
    except (ValueError, LookupError, OverflowError):
        return None


def days_from_1970(year: int, month: int, day: int, day_of_year: int = 1) -> int:
    calendar_day = date(year, month, day) + timedelta(day_of_year - 1)
    if calendar_day.year != year:
        raise ValueError(f"{year} has no day {day_of_year}")
    return (calendar_day - date(1970, 1, 1)).days
