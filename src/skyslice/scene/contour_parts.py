"""Splits a set of contours by how each line is drawn, and words its labels."""

from typing import NamedTuple

import numpy as np

from skyslice.scene.colors import Color, ColorScale
from skyslice.scene.section_styles import Contours
from skyslice.tasks.remembering import remembered


class Part(NamedTuple):
    """Levels, in the field's own units, that have one width and pattern."""

    levels: tuple[float, ...]
    colors: tuple[Color, ...]  # one for all, or one for each
    width: float
    pattern: int


@remembered(8)
def parts_of(style: Contours, levels: tuple[float, ...]) -> list[Part]:
    """`levels` are in the style's display units."""
    shown, steps = np.array(levels), np.diff(levels)
    count = np.arange(len(shown))
    step = style.interval or (steps[0] if len(steps) else 0)
    if step and np.allclose(
        shown / step, np.round(shown / step)
    ):  # counted from zero, bold stays put
        count = np.round(shown / step).astype(int)
    looks: dict[tuple[float, int], list[float]] = {}
    for level, number in zip(levels, count.tolist(), strict=True):
        bold = style.bold and number % style.bold == 0
        look = style.width * (2 if bold else 1), style.negative if level < 0 else style.dashes
        looks.setdefault(look, []).append(level)
    return [
        Part(tuple(map(style.display.stored, chosen)), colors_of(style, chosen), *look)
        for look, chosen in looks.items()
    ]


def colors_of(style: Contours, levels: list[float] | tuple[float, ...]) -> tuple[Color, ...]:
    if isinstance(style.color, ColorScale):
        return tuple(map(tuple, (style.color.color_of(np.array(levels)) / 255).tolist()))
    return (style.color,)


def as_text(value: float, digits: int = 6) -> str:
    plain = f"{float(f'{value + 0:.{digits}g}'):.12g}"
    return (
        plain if len(plain) <= 7 else f"{value:.3g}".replace("e-0", "e-").replace("e+0", "e")
    ).replace("-", "−")
