"""Colour bars, as layers give them to a legend."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from skyslice.base.units import tidy
from skyslice.scene.colors import ColorScale, Range

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_BAR_NAME = 16  # a longer one would reach into the picture
_SHORT_NAMES = {
    "potential_temperature": "θ",
    "equivalent_potential_temperature": "θe",
    "potential_vorticity": "PV",
    "pv": "PV",
    "relative_humidity": "RH",
    "geopotential_height": "height",
    "wind_speed": "speed",
    "along_path": "along",
    "across_path": "across",
}


class Bar(NamedTuple):
    """A colour bar. A `falling` one has its largest value at the bottom, as pressure has.

    Examples
    --------
    >>> bar = ss.Bar(ss.ColorScale((0, 10, 20)), "depth", "m", falling=True)
    """

    scale: ColorScale
    name: str
    units: str
    falling: bool = False
    ends: tuple[bool, bool] = (False, False)  # whether values go under and over it


def bar_for(scale: ColorScale, names: Iterable[str], units: str, ranges: Iterable[Range]) -> Bar:
    """Return the bar of some quantities, pointed where a range or a colour passes its end."""
    under, over = bool(scale.under), bool(scale.over)
    for low, high in ranges:
        below, above = scale.passed_by(low, high)
        under, over = under or below, over or above
    name = ", ".join({_shortened(name): None for name in names})
    return Bar(scale, name, typeset_units(units), ends=(under, over))


@lru_cache(maxsize=64)
def _shortened(name: str) -> str:
    name = _SHORT_NAMES.get(name, name)
    return name if len(name) <= _LONGEST_BAR_NAME else name[: _LONGEST_BAR_NAME - 1] + "…"


def merged(bars: Sequence[Bar]) -> list[Bar]:
    """Return one bar for all that share a scale and its units."""
    shared: dict[object, Bar] = {}
    for bar in bars:
        key = bar.scale, tidy(bar.units)
        first = shared.setdefault(key, bar)
        names = ", ".join(dict.fromkeys([*first.name.split(", "), *bar.name.split(", ")]))
        ends = first.ends[0] or bar.ends[0], first.ends[1] or bar.ends[1]
        shared[key] = first._replace(name=names, ends=ends)
    return list(shared.values())


@lru_cache(maxsize=64)
def typeset_units(units: str) -> str:
    """Turn ``m s**-1`` and ``m s-1`` into ``m s⁻¹``."""
    if units == "(0 - 1)":  # GRIB's fractions
        return "0–1"
    return re.sub(
        r"(?<=[A-Za-z])(?:\*\*|\^)?(-?\d)\b", lambda power: power[1].translate(_SUPERSCRIPTS), units
    )
