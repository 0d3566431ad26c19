"""Units as files spell them, converted by MetPy's registry, which is imported only on need."""

import re
from functools import cache

from skyslice.errors import ArgumentError

_SPELLINGS = {
    "gpm": "m",
    "gpdam": "dam",
    "kt": "knot",
    "kts": "knot",
    "knots": "knot",
    "pvu": "1e-6 K m2 kg-1 s-1",
    "kg/kg": "kg kg-1",
    "g/kg": "g kg-1",
    "(0 - 1)": "1",
    "fraction": "1",
    "percent": "%",
}
_DEGREES, _A_SECOND = r"(deg(rees?)?[ _]?|°)?", r"( ?/ ?| per )s(ec|econd)?|[ .*]?s(ec)?-1"
_PATTERNS = {  # for the whole of the units, in lower case
    rf"{_DEGREES}k(elvins?)?": "K",
    rf"{_DEGREES}c(elsius)?": "degC",
    rf"{_DEGREES}f(ahrenheit)?": "degF",
    rf"(m|met(er|re)s?)({_A_SECOND})": "m s-1",
    rf"pa(scals?)?({_A_SECOND})": "Pa s-1",
    r"m2(/s2|[ .*]?s-2)": "m2 s-2",
    r"(geopotential )?met(er|re)s?": "m",
}
_SIGNS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789", "^{}+")
_GRAVITY = 9.80665
_COMMON = {  # which save the second that MetPy takes to import
    ("K", "degC"): (1.0, -273.15),
    ("Pa", "hPa"): (0.01, 0.0),
    ("m", "dam"): (0.1, 0.0),
    ("m", "mm"): (1000.0, 0.0),
    ("m s-1", "knot"): (3600 / 1852, 0.0),
    ("kg kg-1", "g kg-1"): (1000.0, 0.0),
    ("K m2 kg-1 s-1", _SPELLINGS["pvu"]): (1e6, 0.0),
}


@cache
def tidy(units: str) -> str:
    """Return one spelling for the common ones: ``m s-1`` for ``m/s`` and ``m s**-1``."""
    plain = units.strip().replace("**", "").translate(_SIGNS)
    plain = re.sub(r"^10-(\d+)\b", r"1e-\1", re.sub(r"\bmb\b", "hPa", plain))
    matching = (to for pattern, to in _PATTERNS.items() if re.fullmatch(pattern, plain.lower()))
    return next(matching, _SPELLINGS.get(plain.lower(), plain))


@cache
def conversion(source: str, target: str, difference: bool = False) -> tuple[float, float]:
    """Return the factor and then the offset that turn `source` units into `target` units.

    Geopotential counts as the height that standard gravity gives it.
    """
    if tidy(source) == tidy(target):
        return 1.0, 0.0
    if common := _COMMON.get((tidy(source), tidy(target))):
        return common[0], 0.0 if difference else common[1]
    if tidy(source) == "m2 s-2" and tidy(target) in ("m", "dam", "km", "ft"):
        return conversion("m", target)[0] / _GRAVITY, 0.0
    from metpy.units import units

    try:
        (scale, first), (other_scale, second) = (_split(tidy(each)) for each in (source, target))
        zero, one = (units.Quantity(value, first).m_as(second) for value in (0.0, scale))
    except Exception:  # pint's parser raises errors of half a dozen kinds
        raise ArgumentError(
            f"The units {source or 'none'!r} cannot be converted to {target!r}."
        ) from None
    return float(f"{(one - zero) / other_scale:.12g}"), 0.0 if difference else zero / other_scale


def _split(units: str) -> tuple[float, str]:
    match = re.fullmatch(r"(?:([\d.]+(?:e-?\d+)?)(?: |$))?([\w %/.*-]{1,40})?", units)
    if not match or not units:
        raise ValueError(units)
    return float(match[1] or 1), match[2] or "dimensionless"
