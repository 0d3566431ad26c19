"""How a section shows a field, and the levels and colours that are chosen when it is not said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from skyslice.arrays import as_floats, as_number
from skyslice.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.scene.colors import ColorScale, as_color, as_colormap, multiples, round_step, widened
from skyslice.scene.settings import instance_of

Range: TypeAlias = tuple[float, float]

MOST_LEVELS = 8000

_BANDS, _MOST_BANDS, _LINES = 22, 50, 16


@dataclass(frozen=True)
class Fill:
    """Filled contours.

    Parameters
    ----------
    cmap
        A matplotlib colour map's name. By default, one that suits the quantity.
    levels
        The bands' edges, in the field's units. By default round numbers, which all sections of a
        scene share when they fill the same quantity.

    Examples
    --------
    >>> fill = ss.Fill(ss.demo_fields()["t"], cmap="viridis", levels=range(200, 300, 5))
    """

    field: Field
    cmap: str | None = None
    levels: Any = None

    def __post_init__(self) -> None:
        instance_of(Field)("field", self.field)
        if self.cmap is not None:
            as_colormap("cmap", self.cmap)
        object.__setattr__(self, "levels", _as_levels(self.levels, least=2))

    @property
    def legend_key(self) -> tuple[Any, ...]:
        """Fills with equal keys share a scale and a colour bar."""
        return self.field.name, self.field.units, self.cmap, self.levels


@dataclass(frozen=True)
class Contours:
    """Line contours.

    Parameters
    ----------
    levels, interval
        The values to draw, or the step between them. By default round numbers, which lie on band
        edges where the same quantity is filled.

    Examples
    --------
    >>> lines = ss.Contours(ss.demo_fields()["u"], interval=10, color="navy", width=1.5)
    """

    field: Field
    levels: Any = None
    interval: float | None = None
    color: Any = (0.06, 0.06, 0.08)
    width: float = 1.1

    def __post_init__(self) -> None:
        instance_of(Field)("field", self.field)
        object.__setattr__(self, "levels", _as_levels(self.levels, least=1))
        object.__setattr__(self, "color", as_color("color", self.color))
        object.__setattr__(self, "width", as_number("width", self.width, 0.01, 200))
        if self.interval is not None:
            object.__setattr__(self, "interval", as_number("interval", self.interval, 1e-30))
            if self.levels is not None:
                raise ArgumentError("Contours take levels or an interval, not both.")


def scale_for(fill: Fill, ranges: Sequence[Range]) -> ColorScale:
    """Choose a scale that covers the sections' `ranges`, and resolves the narrowest of them."""
    edges = fill.levels
    if edges is None:
        ranges = [widened(*each) for each in ranges] or [(0, 1)]
        low, high = min(r[0] for r in ranges), max(r[1] for r in ranges)
        narrowest = min(r[1] - r[0] for r in ranges)
        step = round_step(max(narrowest / _BANDS, (high - low) / _MOST_BANDS))
        edges = tuple(multiples(step, low, high, cover=True).tolist())
    if fill.cmap:
        return ColorScale(edges, fill.cmap)
    described = f"{fill.field.standard_name} {fill.field.long_name}".lower()
    if "temperature" in described or fill.field.units == "K":
        return ColorScale(edges, "Spectral_r", (0.03, 0.95))
    if re.search("humid|cloud|water|mixing", described):
        return ColorScale(edges, "YlGnBu", (0, 0.85))
    signed = (
        re.search("wind|veloc|vortic|diverg|tendency|omega", described) and "speed" not in described
    )
    if signed or (edges[0] < 0 < edges[-1] and "geopot" not in described):
        # Zero takes the map's neutral middle, however lopsided the range.
        ends = np.array([edges[0] + edges[1], edges[-2] + edges[-1]])
        first, last = 0.5 + 0.44 * ends / (np.abs(ends).max() or 1)
        return ColorScale(edges, "RdBu_r", (float(first), float(last)))
    return ColorScale(edges, "viridis", (0.15, 1))


def levels_for(
    contours: Contours, values: Range | None, bands: ColorScale | None
) -> tuple[float, ...]:
    """Choose the levels within `values`; `bands` is the fill, if it is of the same quantity."""
    if contours.levels is not None:
        return contours.levels
    if values is None:
        return ()
    low, high = widened(*values)
    if contours.interval:
        if (high - low) / contours.interval > MOST_LEVELS:
            raise ArgumentError(
                f"interval={contours.interval:g} makes over {MOST_LEVELS} contours of "
                f"{contours.field.name}, which runs from {low:g} to {high:g}. Widen it."
            )
        return tuple(multiples(contours.interval, low, high).tolist())
    step = round_step((high - low) / _LINES)
    if bands is None:
        return tuple(multiples(step, low, high).tolist())
    edges = np.array([edge for edge in bands.edges if low <= edge <= high])
    band = bands.edges[1] - bands.edges[0]
    while abs(step / band - round(step / band)) > 1e-6 and step < 10 * max(band, high - low):
        step = round_step(step * 1.01)
    on_step = edges[np.abs(edges / step - np.round(edges / step)) < 1e-6]
    return tuple((on_step if len(edges) > _LINES and len(on_step) > 2 else edges).tolist())


def _as_levels(value: Any, least: int) -> tuple[float, ...] | None:
    if value is None:
        return None
    levels = as_floats("levels", value)
    usable = levels.ndim == 1 and levels.size <= MOST_LEVELS and np.all(np.abs(levels) < 1e37)
    if not usable or len(np.unique(levels.astype(np.float32))) < max(least, levels.size):
        raise ArgumentError(
            f"levels must be a list of {least} to {MOST_LEVELS} different finite values, "
            f"not {value!r:.60}."
        )
    return tuple(np.sort(levels).tolist())
