"""Gathers a view's labels and pressure axis, and the colour scales that sections share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skyslice.fields.field import Field
from skyslice.scene import axes, basemap, captions, framing
from skyslice.scene.camera import View
from skyslice.scene.colors import ColorScale
from skyslice.scene.labels import Label
from skyslice.scene.legend import Bar
from skyslice.scene.model import SceneModel
from skyslice.scene.polylines import Polyline
from skyslice.scene.section_styles import Contours, Fill, Range, levels_for, scale_for
from skyslice.scene.sections import Section
from skyslice.scene.text import typeset_units
from skyslice.scene.worlds import Layout


class Scales(NamedTuple):
    fills: dict[Section, ColorScale]
    levels: dict[tuple[Section, Contours], tuple[float, ...]]
    bars: list[Bar]


class Annotations(NamedTuple):
    """What one view shows, out of all that any view may."""

    labels: list[Label]
    pole: Polyline | None
    all_labels: list[Label]
    all_poles: list[Polyline]


def scales_of(
    sections: list[Section], range_of: Callable[[Section, Field], Range | None]
) -> Scales:
    """Choose bands and contour levels. A range is asked for only where levels are not given."""
    sharing: dict[Any, dict[Section, Fill]] = {}
    for section in sections:
        if section.fill:
            sharing.setdefault(section.fill.legend_key, {})[section] = section.fill
    result = Scales({}, {}, [])
    by_quantity: dict[tuple[str, str], ColorScale] = {}
    for fills in sharing.values():
        fill = next(iter(fills.values()))
        ranges = [] if fill.levels else [r for s, f in fills.items() if (r := range_of(s, f.field))]
        scale = scale_for(fill, ranges)
        result.fills.update(dict.fromkeys(fills, scale))
        if ranges or fill.levels:
            result.bars.append(Bar(scale, fill.field.name, typeset_units(fill.field.units)))
            by_quantity.setdefault((fill.field.name, fill.field.units), scale)
    for section in sections:
        for style in section.contours:
            quantity = style.field.name, style.field.units
            own = section.fill and section.fill.legend_key[:2] == quantity
            bands = result.fills[section] if own else by_quantity.get(quantity)
            values = None if style.levels else range_of(section, style.field)
            result.levels[section, style] = levels_for(style, values, bands)
    return result


def annotations_of(model: SceneModel, layout: Layout | None, view: View) -> Annotations:
    always = [label for drawing in model.drawings() for label in drawing.labels]
    if layout is None or not model.annotations:
        return Annotations(always, None, always, [])
    for wall, letters in captions.waypoint_letters(model).items():
        always += axes.waypoint_labels(wall.columns, layout, letters)
    poles = [
        axes.pole_at(layout, lon, lat, model.theme)
        for lon, lat in framing.pole_places(model, layout)
    ]
    pole = axes.choose_pole(poles, view, layout) if poles else None
    south, north, west, east = sides = basemap.graticule_labels(layout)
    along, across = _nearer(south, north, view), _nearer(east, west, view)
    return Annotations(
        [*(pole.labels if pole else []), *always, *along, *across],
        pole.line if pole else None,
        [*always, *(label for group in [*sides, *(p.labels for p in poles)] for label in group)],
        [p.line for p in poles],
    )


def _nearer(first: list[Label], second: list[Label], view: View) -> list[Label]:
    """Label the side that faces the eye, where the content cannot stand in front of it."""
    if not first:
        return first
    toward_second = second[0].anchor - first[0].anchor
    return second if toward_second @ view.axes[2] < -1e-3 * np.linalg.norm(toward_second) else first
