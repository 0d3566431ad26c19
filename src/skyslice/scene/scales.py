"""Chooses the colours, contour levels and reference speeds that styles leave open."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from skyslice.base.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.scene import curtains
from skyslice.scene.colors import MOST_LEVELS, ColorScale, decades, multiples, round_step, widened
from skyslice.scene.legend import Bar, bar_for, merged
from skyslice.scene.section_styles import Contours, Fill, described
from skyslice.scene.sections import Section
from skyslice.tasks.remembering import remembered

Range: TypeAlias = tuple[float, float]

_BANDS, _MOST_BANDS, _LINES = 22, 50, 20
_LEEWAY = 0.2  # of a scale's span: how far later times may pass its ends before it grows
_RAIN_LEVELS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)  # mm


@dataclass
class Scales:
    """What was chosen for the styles, in their display units, and from which values."""

    fills: dict[Fill, ColorScale] = field(default_factory=dict)
    levels: dict[tuple[Section, Contours], tuple[float, ...]] = field(default_factory=dict)
    references: dict[Section, float] = field(default_factory=dict)  # m/s, of arrows
    bars: list[Bar] = field(default_factory=list)
    ranges: dict[tuple[Section, Field], Range | None] = field(default_factory=dict)  # as stored

    @property
    def blank(self) -> list[tuple[Section, Field]]:
        """The fields that have no value on their sections."""
        return [key for key, found in self.ranges.items() if found is None]

    def shown_range(self, section: Section, style: Fill | Contours) -> Range | None:
        found = self.ranges[section, style.field]
        return found and (style.display.shown(found[0]), style.display.shown(found[1]))

    def bar_of(self, section: Section, fill: Fill) -> Bar | None:
        """Return the bar of a fill on one section, or None if nothing has its colours."""
        found = self.shown_range(section, fill)
        if not (found or fill.fixed):
            return None
        ranges = [found] if found else []
        name = fill.field.formula or fill.field.name
        return bar_for(self.fills[fill], name, fill.display.units, ranges)


class Chooser:
    """Keeps its choices while only the time or member changes, so that steps can be compared."""

    def __init__(self) -> None:
        self._before: dict[object, Any] = {}
        self._now: dict[object, Any] = {}

    def choose(
        self, sections: list[Section], range_of: Callable[[Section, Field], Range | None]
    ) -> Scales:
        """`range_of` gives a field's extremes in its own units, or None if it has no value."""
        self._before, self._now, scales = self._now, {}, Scales()
        scales.ranges = {(s, f): range_of(s, f) for s in sections for f in open_to_choice(s)}
        shown_range = scales.shown_range
        sharing: dict[Any, list[tuple[Section, Fill]]] = {}
        for section in sections:
            for fill in section.fills:
                sharing.setdefault(fill.legend_key, []).append((section, fill))
        for uses in sharing.values():
            fill = uses[0][1]
            ranges = [] if fill.fixed else [r for use in uses if (r := shown_range(*use))]
            if ranges and (measured := [r for use in uses for r in curtains.measured_range(*use)]):
                lows, highs = zip(ranges[0], *measured, strict=True)
                ranges[0] = min(lows), max(highs)
            key: object = tuple((fill, section.cut(fill.field)) for section, fill in uses)
            scale = self._scale(key, fill, ranges)
            scales.fills.update({each: scale for _, each in uses})
            scales.bars += merged([bar for use in uses if (bar := scales.bar_of(*use))])
        for section in sections:
            for style in section.contours:
                own = section.fill and section.fill.legend_key[:2] == (
                    style.field.name,
                    style.display,
                )
                bands = scales.fills[section.fill] if own and section.fill else None
                values = None if style.levels else shown_range(section, style)
                key = (style, section.cut(style.field))
                scales.levels[section, style] = self._levels(key, style, values, bands)
            if arrows := section.arrows:
                extremes = [] if arrows.reference else [range_of(section, f) for f in arrows.wind]
                fastest = max((abs(end) for r in extremes if r for end in r), default=0) or 10
                key = (arrows, section.cut(arrows.wind.u))
                chosen = arrows.reference or round_step(0.45 * fastest)
                scales.references[section] = self._kept(key, chosen, 3)
        return scales

    def _kept(self, key: object, value: float, factor: float) -> float:
        """Return the earlier value, unless this one is `factor` times greater or less."""
        earlier = self._before.get(key, value)
        self._now[key] = earlier if 1 / factor < value / earlier < factor else value
        return self._now[key]

    def _scale(self, key: object, fill: Fill, ranges: Sequence[Range]) -> ColorScale:
        if isinstance(fill.cmap, ColorScale):
            return fill.cmap
        levels = fill.levels or self._before.get(key)
        if ranges and not fill.levels:
            ranges = [widened(*each) for each in ranges]
            low, high = min(r[0] for r in ranges), max(r[1] for r in ranges)
            leeway = _LEEWAY * (levels[-1] - levels[0]) if levels else 0
            if levels and (low < levels[0] - leeway or high > levels[-1] + leeway):
                ranges, levels = [(min(low, levels[0]), max(high, levels[-1]))], None
            levels = levels or _round_levels(fill, ranges)
        self._now[key] = levels
        return _colored(fill, levels or (1, 10))

    def _levels(
        self, key: object, contours: Contours, values: Range | None, bands: ColorScale | None
    ) -> tuple[float, ...]:
        """`bands` is the fill, if it is of the same quantity."""
        if contours.levels or values is None:
            return contours.levels or ()
        low, high = widened(*values)
        step = contours.interval or self._kept(key, round_step((high - low) / _LINES), 3)
        if (high - low) / step > MOST_LEVELS:
            raise ArgumentError(
                f"interval={step:g} makes over {MOST_LEVELS} contours of "
                f"{contours.field.name}, which runs from {low:g} to {high:g}. Widen it."
            )
        if contours.interval or bands is None or bands.continuous:
            return tuple(multiples(step, low, high).tolist())
        widths = np.diff(bands.edges)
        if np.ptp(widths) > 1e-6 * widths[0]:
            return tuple(edge for edge in bands.edges if low <= edge <= high)
        while abs(step / widths[0] - round(step / widths[0])) > 1e-6 and step < 10 * widths[0]:
            step = round_step(step * 1.01)
        on_edges = abs(bands.edges[0] / widths[0] - round(bands.edges[0] / widths[0])) < 1e-6
        if on_edges and abs(step / widths[0] - round(step / widths[0])) < 1e-6:
            return tuple(multiples(step, low, high).tolist())
        return tuple(edge for edge in bands.edges if low <= edge <= high)


def open_to_choice(section: Section) -> list[Field]:
    """Return the fields whose ranges settle the scales, the bars' ends, and what is blank."""
    fields = [fill.field for fill in section.fills]
    fields += [style.field for style in section.contours if not style.levels]
    # Of an ensemble's many contours, one tells whether there are values.
    fields += {style.field.long_name: style.field for style in section.contours}.values()
    fields += [wind.u for wind in section.winds]
    if section.arrows and not section.arrows.reference:
        fields += section.arrows.wind
    return list(dict.fromkeys(fields))


def _is_rain(fill: Fill) -> bool:
    amount = fill.display.units.replace("*", "") in ("mm", "kg m-2")
    return amount and "precipitation" in described(fill.field) and not _is_difference(fill)


def _is_difference(fill: Fill) -> bool:
    return fill.field.difference


def _round_levels(fill: Fill, ranges: Sequence[Range]) -> tuple[float, ...]:
    """Cover the sections' ranges, and resolve the narrowest of them."""
    low, high = min(r[0] for r in ranges), max(r[1] for r in ranges)
    if _is_rain(fill):
        return _RAIN_LEVELS
    if fill.log:
        high = high if high > 0 else 1
        low = min(max(low, high * 1e-5), high / 3)
        steps = decades(low, high)
        return max(s for s in steps if s <= low), min(s for s in steps if s >= high)
    narrowest = min(r[1] - r[0] for r in ranges)
    step = round_step(max(narrowest / _BANDS, (high - low) / _MOST_BANDS))
    levels = tuple(multiples(step, low, high, cover=True).tolist())
    return (levels[0], levels[-1]) if fill.continuous else levels


@remembered(8)
def _colored(fill: Fill, levels: tuple[float, ...]) -> ColorScale:
    if fill.cmap:
        return ColorScale(levels, fill.cmap, **fill.options)
    words, options = described(fill.field), fill.options
    signed = (
        re.search("wind|veloc|vortic|diverg|tendency|omega|anomal", words) and "speed" not in words
    )
    if _is_rain(fill):
        cmap, span, options = "YlGnBu", (0.15, 1.0), options | {"under": fill.under or "none"}
    elif not _is_difference(fill) and ("temperature" in words or fill.field.units == "K"):
        cmap, span = "Spectral_r", (0.03, 0.95)
    elif not _is_difference(fill) and re.search("humid|cloud|water|mixing|speed", words):
        cmap, span = "YlGnBu", (0.0, 0.75)
    elif not fill.log and (
        signed
        or _is_difference(fill)
        or (levels[0] < 0 < levels[-1] and not re.search("geopot|orog|altitude", words))
    ):
        # Zero takes the map's neutral middle, however lopsided the range.
        inner = 0 if fill.continuous else 1
        ends = np.array([levels[0] + levels[inner], levels[-1 - inner] + levels[-1]])
        cmap, span = "RdBu_r", tuple(0.5 + 0.4 * ends / (np.abs(ends).max() or 1))
    else:
        cmap, span = "viridis", (0.3, 1.0)
    return ColorScale(levels, cmap, span, **options)
