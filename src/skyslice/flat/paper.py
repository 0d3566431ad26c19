"""The sizes of pages."""

from typing import NamedTuple

from skyslice.base.arrays import as_floats
from skyslice.base.errors import ArgumentError, unknown_name

Size = str | float | tuple[float, float]

MILLIMETRES = 25.4  # in an inch

_COLUMNS = {"one column": 89, "two columns": 183}
_SHEETS = {
    "page": (210, 297),
    "a4": (210, 297),
    "a4 landscape": (297, 210),
    "a3": (297, 420),
    "a3 landscape": (420, 297),
    "letter": (215.9, 279.4),
    "letter landscape": (279.4, 215.9),
}
_SHEET_MARGIN, _FIGURE_MARGIN = 12, 1.5  # mm
_TALLEST = 247  # mm that a journal prints
_SHORTEST_SIDE, _LONGEST_SIDE = 40, 1200  # mm


class Paper(NamedTuple):
    """A page's size in inches. Unless it `is_fixed`, it ends under its content."""

    width: float
    height: float
    margin: float
    is_fixed: bool


def paper_of(size: Size) -> Paper:
    """Return the paper of a name, a width in mm, or a width and a height in mm."""
    margin = _FIGURE_MARGIN
    if isinstance(size, str):
        name = " ".join(size.lower().replace("-", " ").split())
        if name in _SHEETS:
            size, margin = _SHEETS[name], _SHEET_MARGIN
        elif name in _COLUMNS:
            size = _COLUMNS[name]
        else:
            raise unknown_name("size", size, [*_COLUMNS, *_SHEETS], "a page")
    sides = as_floats("size", size, "mm")
    is_in_range = ((sides >= _SHORTEST_SIDE) & (sides <= _LONGEST_SIDE)).all()
    if sides.shape not in ((), (2,)) or not is_in_range:
        raise ArgumentError(
            f"A page's size is a name such as 'two columns', a width, or (width, height), from "
            f"{_SHORTEST_SIDE} to {_LONGEST_SIDE} mm; not {size!r:.40}."
        )
    if sides.shape:
        width, height = sides.tolist()
    else:
        width, height = float(sides), max(_TALLEST, 1.35 * float(sides))
    return Paper(width / MILLIMETRES, height / MILLIMETRES, margin / MILLIMETRES, bool(sides.shape))
