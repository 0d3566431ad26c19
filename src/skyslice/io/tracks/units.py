"""The spellings of the units in which positions and times come. Each gives None for any other."""

import re


def _table(spellings: dict[str, float]) -> dict[str, float]:
    return {word: size for words, size in spellings.items() for word in words.split()}


FLIGHT_LEVEL = 30.48  # m
ASTRONOMICAL_UNIT = 149_597_870_700.0

_METRES = _table(
    {
        "m meter meters metre metres gpm masl magl mamsl": 1,
        "km kilometer kilometers kilometre kilometres": 1000,
        "ft feet foot": 0.3048,
        "kft": 304.8,
        "fl hft": FLIGHT_LEVEL,
        "au": ASTRONOMICAL_UNIT,
    }
)
_HECTOPASCALS = _table(
    {
        "hpa hectopascal hectopascals mb mbar mbars millibar millibars": 1,
        "pa pascal pascals": 0.01,
        "kpa": 10,
        "torr": 1013.25 / 760,
    }
)
_SECONDS = _table(
    {
        "ns nanosecond nanoseconds": 1e-9,
        "us microsecond microseconds": 1e-6,
        "ms msec millisecond milliseconds": 1e-3,
        "s sec secs second seconds": 1,
        "min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": 86_400,
    }
)
_RATE = re.compile(r"\s*([a-z]+)(?:\s*/\s*([a-z]+)|[\s.*]+([a-z]+)(?:\^|\*\*)?-1)\s*")


def metres_in(units: str) -> float | None:
    """A length may go on to say what it is measured from, as in "m above sea level"."""
    return None if re.search(r"/|-1|\bper\b", units) else _METRES.get(_first_word(units))


def hectopascals_in(units: str) -> float | None:
    return _HECTOPASCALS.get(units.strip().lower())


def seconds_in(units: str) -> float | None:
    return _SECONDS.get(_first_word(units))


def metres_a_second_in(units: str) -> float | None:
    rate = _RATE.fullmatch(units.lower())
    length, time = (metres_in(rate[1]), seconds_in(rate[2] or rate[3])) if rate else (None, None)
    return length / time if length and time else None


def _first_word(units: str) -> str:
    return re.split(r"[\s_,;(.]|-(?=[a-z]{3})", units.strip().lower(), maxsplit=1)[0]
