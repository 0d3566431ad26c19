"""The colours and opacities of an isosurface's shells."""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias, TypeVar, cast

from skyslice.base.arrays import as_number
from skyslice.base.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.layers.isosurfaces.arguments import check_on_grid
from skyslice.scene.colors import Color, ColorScale, as_color, multiples, round_step
from skyslice.scene.shells import Limits
from skyslice.scene.styles import Fill

Paint: TypeAlias = Color | tuple[Color, ...] | Fill | str | None
Item = TypeVar("Item")

BY_PRESSURE = "pressure"

_ALONE = 0.27, 0.58, 0.86, 1.0
_NESTED = (0.45, 0.72, 0.92, 1.0), (0.99, 0.80, 0.30, 1.0), (0.86, 0.22, 0.20, 1.0)  # inward
_OUTER_OPACITY = 0.3
_LOWEST_SHOWN = 1000.0  # hPa, on the scale of pressure


def as_paint(name: str, value: Any) -> Paint:
    if isinstance(value, Field):
        value = Fill(value)
    if isinstance(value, Fill):
        check_on_grid(value.field)
        return value
    if value is None or (isinstance(value, str) and value == BY_PRESSURE):
        return value
    if isinstance(value, list | tuple) and value and not isinstance(value[-1], Real):
        return tuple(as_color(name, each) for each in value)
    try:
        return as_color(name, value)
    except ArgumentError as error:
        raise ArgumentError(f"{error} Or give 'pressure', a field or a Fill.") from None


def as_opacity(name: str, value: Any) -> float | tuple[float, ...] | None:
    if isinstance(value, list | tuple) and value:
        return tuple(as_number(name, each, 0, 1) for each in value)
    return None if value is None else as_number(name, value, 0, 1)


def paints_for(
    color: Paint, values: Sequence[float], limits: Limits
) -> Sequence[Color | ColorScale | Fill]:
    """Return what each value's shell is painted with."""
    if isinstance(color, str):
        return [_pressure_scale(limits.top, limits.bottom)] * len(values)
    if color is None:
        return [_usual_color(share) if values[1:] else _ALONE for share in _inwardness(values)]
    if isinstance(color, tuple) and isinstance(color[0], tuple):
        return _one_each(cast(tuple[Color, ...], color), len(values))
    return [cast(Color | Fill, color)] * len(values)


def opacities_for(
    opacity: float | tuple[float, ...] | None, values: Sequence[float]
) -> list[float]:
    if opacity is None:
        return [1.0 if share == 1 else _OUTER_OPACITY for share in _inwardness(values)]
    return _one_each(opacity if isinstance(opacity, tuple) else [opacity], len(values))


def _one_each(given: Sequence[Item], count: int) -> list[Item]:
    """The last serves for all further values, so that values can be added while it is shown."""
    return [given[min(index, len(given) - 1)] for index in range(count)]


def _inwardness(values: Sequence[float]) -> list[float]:
    """Return a rank for each value: 0 for the one nearest to zero, and 1 for the farthest."""
    sizes = sorted({abs(value) for value in values})
    return [sizes.index(abs(value)) / (len(sizes) - 1) if sizes[1:] else 1 for value in values]


def _usual_color(share: float) -> Color:
    index = min(int(2 * share), 1)
    pairs = zip(_NESTED[index], _NESTED[index + 1], strict=True)
    red, green, blue, alpha = (a + (2 * share - index) * (b - a) for a, b in pairs)
    return red, green, blue, alpha


@lru_cache(maxsize=8)
def _pressure_scale(top: float, bottom: float) -> ColorScale:
    """It is known without looking at the surface, and so stays as it is when the value changes."""
    bottom = max(min(bottom, _LOWEST_SHOWN), 1.05 * top)
    levels = multiples(round_step((bottom - top) / 18), top, bottom, cover=True)
    return ColorScale(levels, "Spectral_r", (0.03, 0.97))
