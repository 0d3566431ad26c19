"""Reads a latitude or a longitude as it is typed: in degrees, or as pilots write it."""

import re

from skyslice.base.errors import ArgumentError

_NUMBER = r"(\d+(?:[.,]\d*)?|[.,]\d+)"
_ANGLE = re.compile(
    rf"([NSEW+−-]?)\s*{_NUMBER}(?:[°\s]+{_NUMBER}(?:['′\s]+{_NUMBER})?)?[°'′\"″\s]*([NSEW]?)"
)


def as_degrees(label: str, text: str, sides: str) -> float:
    """Take "48.08", "48 04.9 N" or "N48°04'54". `sides` is "NS" or "EW", the positive one first."""
    found = _ANGLE.fullmatch(text.strip().upper())
    before, *numbers, after = found.groups("") if found else ("", "")
    parts = [float(each.replace(",", ".")) for each in numbers if each]
    side = before + after
    is_signed = side in ("", "+", "-", "−", *sides)
    is_whole = all([each % 1 == 0 for each in parts[:-1]]) and max(parts[1:], default=0) < 60
    if not (parts and is_signed and is_whole):
        raise ArgumentError(
            f"{label} takes a number such as 48.08, or degrees and minutes such as "
            f"48 04.9 {sides[0]}; and not {text!r:.40}."
        )
    degrees = sum([part / 60**power for power, part in enumerate(parts)])
    degrees = round(degrees, 7) if parts[1:] else degrees
    return float(-degrees if side in ("-", "−", sides[1]) else degrees)
