"""Colours, and the scales that turn values into them."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from skyslice.arrays import Floats
from skyslice.errors import ArgumentError, unknown_name

Color: TypeAlias = tuple[float, float, float, float]

CONTINUOUS_BANDS = 256


def as_color(name: str, value: Any) -> Color:
    """Convert whatever matplotlib takes for a colour."""
    from matplotlib.colors import to_rgba

    try:
        red, green, blue, alpha = map(float, to_rgba(value))
    except (ValueError, TypeError):
        raise ArgumentError(
            f"{name}={value!r:.60} is no colour. Give a name, '#rrggbb', or 3 or 4 numbers from 0 "
            "to 1."
        ) from None
    return red, green, blue, alpha


def as_colormap(name: str, value: Any) -> str:
    """Check the name of a matplotlib colour map."""
    from matplotlib import colormaps

    if not isinstance(value, str) or value not in colormaps:
        raise unknown_name("colour map", value, colormaps, "matplotlib")
    return value


def to_bytes(colors: Any) -> NDArray[np.uint8]:
    return np.round(np.multiply(colors, 255)).astype(np.uint8)


@dataclass(frozen=True)
class ColorScale:
    """A transfer function: one colour for each band between ascending `edges`.

    A value on an edge belongs to the band above. Values past the ends take the end colours.

    Examples
    --------
    >>> ss.ColorScale((0, 10, 20), "gray").color_of([5, 15])[:, 0].tolist()
    [0, 255]
    """

    edges: tuple[float, ...]
    cmap: str
    span: tuple[float, float] = (0.0, 1.0)  # the part of the colour map that is used
    continuous: bool = False

    @cached_property
    def colors(self) -> NDArray[np.uint8]:
        """The bands' RGBA."""
        return _sample(self.cmap, self.span, len(self.edges) - 1)

    def color_of(self, values: Any) -> NDArray[np.uint8]:
        return self.colors[np.searchsorted(self.edges[1:-1], values, side="right")]


def continuous_scale(low: float, high: float, cmap: str) -> ColorScale:
    return ColorScale(
        tuple(np.linspace(low, high, CONTINUOUS_BANDS + 1).tolist()), cmap, continuous=True
    )


@lru_cache(maxsize=64)
def _sample(cmap: str, span: tuple[float, float], bands: int) -> NDArray[np.uint8]:
    from matplotlib import colormaps

    return to_bytes(colormaps[cmap](np.linspace(*span, bands)))


def round_step(least: float) -> float:
    """Return the smallest of 1, 2, 4 and 5 times a power of ten that is at least `least`."""
    power = math.floor(math.log10(least))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 4, 5, 10))
    return next(step for step in steps if step >= least * (1 - 1e-9))


def multiples(step: float, low: float, high: float, cover: bool = False) -> Floats:
    """Return the multiples of `step` within a range, or the fewest that `cover` it."""
    first, last = round(low / step, 9), round(high / step, 9)
    first, last = (
        (math.floor(first), math.ceil(last)) if cover else (math.ceil(first), math.floor(last))
    )
    return np.array([float(f"{index * step:.12g}") for index in range(first, last + 1)])


def widened(low: float, high: float) -> tuple[float, float]:
    """Give a constant field, or one that varies by rounding alone, a range to be shown in."""
    least = 1e-4 * max(abs(low), abs(high))
    if high - low > max(least, 1e-30):
        return low, high
    room = max(30 * least, 1e-30) if low or high else 1.0
    return low - room, high + room


@dataclass(frozen=True)
class Theme:
    """The colours of everything that is not data."""

    ink: Color
    faint_ink: Color
    sea: Color
    land: Color
    coast: Color
    graticule: Color
    terrain: Color
    track: Color


_LIGHT = Theme(
    ink=(0.1, 0.11, 0.13, 1),
    faint_ink=(0.33, 0.35, 0.39, 1),
    sea=(0.87, 0.915, 0.95, 1),
    land=(0.93, 0.915, 0.87, 1),
    coast=(0.36, 0.4, 0.44, 1),
    graticule=(0.35, 0.42, 0.5, 0.3),
    terrain=(0.3, 0.26, 0.23, 1),
    track=(0.0, 0.15, 0.85, 1),
)
_DARK = Theme(
    ink=(0.93, 0.94, 0.96, 1),
    faint_ink=(0.7, 0.73, 0.78, 1),
    sea=(0.1, 0.25, 0.46, 1),
    land=(0.36, 0.44, 0.34, 1),
    coast=(0.6, 0.68, 0.7, 1),
    graticule=(0.7, 0.8, 0.9, 0.22),
    terrain=(0.5, 0.45, 0.4, 1),
    track=(1.0, 0.72, 0.2, 1),
)


def theme_for(background: Color) -> Theme:
    return _LIGHT if np.dot(background[:3], (0.3, 0.6, 0.1)) > 0.45 else _DARK
