"""Levels as people write them: 500, 320K, 2PVU, 3km, FL340 or surface."""

import math
import re
from typing import NamedTuple

import numpy as np

from skyslice.base import standard_atmosphere, units
from skyslice.base.errors import ArgumentError

HEIGHT, THETA, PV, SURFACE = "m", "K", "PVU", "surface"

_FORMS = "a pressure in hPa, or a level like 320K, 2PVU, 3km, FL340 or surface"
_UNITS = {
    **dict.fromkeys(["", "hpa", "mb", "mbar"], (1, "")),
    "pa": (0.01, ""),
    "k": (1, THETA),
    "pvu": (1, PV),
    "m": (1, HEIGHT),
    "km": (1000, HEIGHT),
    "ft": (0.3048, HEIGHT),
}


class OtherLevel(NamedTuple):
    """A level that is no pressure: so many of `HEIGHT`, `THETA` or `PV`; or the `SURFACE`."""

    number: float
    unit: str


Level = float | OtherLevel  # a bare number is in hPa


def level_named(text: str, option: str) -> Level:
    """Return the level that a text names. `option` is what an error calls it."""
    if text.strip().lower() in (SURFACE, "sfc"):
        return OtherLevel(0.0, SURFACE)
    plain = "".join(text.lower().replace("−", "-").split())
    match = re.fullmatch(r"(fl)?(.*?)([a-z]*)", plain)
    is_flight_level, number, unit = match.groups() if match else (None, "", "")
    try:
        value = float(number)
    except ValueError:
        value = math.nan
    if unit not in _UNITS or (is_flight_level and unit) or not math.isfinite(value):
        raise ArgumentError(f"{option} takes {_FORMS}; not {text!r:.80}.")
    if is_flight_level:
        return math.exp(standard_atmosphere.log_pressure_at(value * units.FLIGHT_LEVEL))
    factor, kind = _UNITS[unit]
    return OtherLevel(factor * value, kind) if kind else factor * value


def _flight_levels() -> dict[str, str]:
    numbers = np.arange(1, 1000)
    pressures = np.exp(standard_atmosphere.log_pressure_at(numbers * units.FLIGHT_LEVEL))
    pairs = zip(numbers.tolist(), pressures.tolist(), strict=True)
    return {f"{hpa:.12g}": f"FL{number:03} ({hpa:.0f} hPa)" for number, hpa in pairs}


# The names of whole flight levels, by their hPa to 12 digits, which no drag hits by chance.
FLIGHT_LEVELS = _flight_levels()
