"""Splits a set of contours by how each line is drawn, and words its labels."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from skyslice.scene.colors import Color, ColorScale
from skyslice.scene.styles import Contours
from skyslice.tasks.remembering import remembered

MOST_LABELLED = 64  # levels of one set

Word: TypeAlias = tuple[str, Color, str]  # the text, its colour, and any H or L above it
Worded: TypeAlias = tuple[tuple[float, ...], tuple[Word, ...]]


class ContourPart(NamedTuple):
    """Levels, in the field's own units, that have one width and pattern."""

    levels: tuple[float, ...]
    colors: tuple[Color, ...]  # one for all, or one for each
    width: float
    pattern: int


@remembered(8)
def parts_of(
    style: Contours, color: Color | ColorScale, levels: tuple[float, ...]
) -> list[ContourPart]:
    """Split levels, in the style's display units, by how their lines look."""
    shown = np.array(levels)
    bold = np.zeros(len(levels), bool)
    if style.bold and levels:
        step, count = (
            style.interval or (levels[1] - levels[0] if levels[1:] else 0),
            np.arange(len(levels)),
        )
        if step and np.allclose(shown / step, np.round(shown / step)):
            count = np.round(shown / step).astype(int)  # counted from zero, bold stays put
        bold = count % style.bold == 0
    looks: dict[tuple[float, int], list[float]] = {}
    for level, is_bold in zip(levels, bold.tolist(), strict=True):
        look = style.width * (2 if is_bold else 1), style.negative if level < 0 else style.dashes
        if look not in looks:
            looks[look] = []
        looks[look] += [level]
    return [
        ContourPart(
            tuple(style.display.stored(np.array(own)).tolist()), colors_of(color, own), *look
        )
        for look, own in sorted(looks.items())  # in one order, whichever level comes first
    ]


def labelled_levels(
    style: Contours, color: Color | ColorScale, levels: tuple[float, ...]
) -> Worded:
    """Return the levels that get labels, with those."""
    return worded(style, color, levels[:: math.ceil(len(levels) / MOST_LABELLED)])


@remembered(8)
def worded(style: Contours, color: Color | ColorScale, levels: tuple[float, ...]) -> Worded:
    """Return levels in the field's own units, and each one's text and colour."""
    colors = colors_of(color, levels)
    colors = colors if colors[1:] else colors * len(levels)
    words = [(as_text(level), own, "") for level, own in zip(levels, colors, strict=True)]
    return tuple(style.display.stored(np.array(levels)).tolist()), tuple(words)


def colors_of(color: Color | ColorScale, levels: Sequence[float]) -> tuple[Color, ...]:
    """Return one colour for all levels, or one for each."""
    if isinstance(color, ColorScale):
        return tuple(map(tuple, (color.color_of(np.array(levels)) / 255).tolist()))
    return (color,)


@lru_cache(maxsize=1024)
def as_text(value: float, digits: int = 6) -> str:
    plain = f"{float(f'{value + 0:.{digits}g}'):.12g}"
    return (
        plain if len(plain) <= 7 else f"{value:.3g}".replace("e-0", "e-").replace("e+0", "e")
    ).replace("-", "−")
