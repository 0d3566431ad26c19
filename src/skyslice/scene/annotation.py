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
from skyslice.scene.occlusion import hidden
from skyslice.scene.polylines import Polyline
from skyslice.scene.section_styles import Contours, Fill, Range, levels_for, scale_for
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection
from skyslice.scene.text import typeset_units
from skyslice.scene.trajectories.layer import Trajectories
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
    for fills in sharing.values():
        fill = next(iter(fills.values()))
        ranges = [] if fill.levels else [r for s, f in fills.items() if (r := range_of(s, f.field))]
        scale = scale_for(fill, ranges)
        result.fills.update(dict.fromkeys(fills, scale))
        if ranges or fill.levels:
            result.bars.append(Bar(scale, fill.field.name, typeset_units(fill.field.units)))
    for section in sections:
        for style in section.contours:
            quantity = style.field.name, style.field.units
            own = section.fill and section.fill.legend_key[:2] == quantity
            bands = result.fills[section] if own else None
            values = None if style.levels else range_of(section, style.field)
            result.levels[section, style] = levels_for(style, values, bands)
    return result


def annotations_of(model: SceneModel, layout: Layout | None, view: View) -> Annotations:
    always = [label for drawing in model.drawings() for label in drawing.labels]
    if layout is None or not model.annotations:
        return Annotations(_in_sight(always, view, model), None, always, [])
    for wall, letters in captions.waypoint_letters(model).items():
        always += axes.waypoint_labels(wall.columns, layout, letters)
    poles = [
        axes.pole_at(layout, lon, lat, model.theme)
        for lon, lat in framing.pole_places(model, layout)
    ]
    pole = (
        axes.choose_pole(poles, view, lambda points: hidden(points, view, model)) if poles else None
    )
    upright = [*model.shown(VerticalSection), *model.shown(Trajectories)]
    roofs = [layout.height_of_pressure(level.pressure) for level in model.shown(HorizontalSection)]
    height = float(max(roofs, default=0)) if model.round_earth or not upright else 0.0
    south, north, west, east = sides = basemap.graticule_labels(layout, height)
    along, across = _nearer(south, north, view), _nearer(west, east, view)
    return Annotations(
        [*(pole.labels if pole else []), *_in_sight([*always, *along, *across], view, model)],
        pole.line if pole else None,
        [*always, *(label for group in [*sides, *(p.labels for p in poles)] for label in group)],
        [p.line for p in poles],
    )


def _in_sight(labels: list[Label], view: View, model: SceneModel) -> list[Label]:
    anchors = np.array([label.anchor for label in labels]).reshape(-1, 3)
    return [
        label for label, gone in zip(labels, hidden(anchors, view, model), strict=True) if not gone
    ]


def _nearer(first: list[Label], second: list[Label], view: View) -> list[Label]:
    """Label the side that faces the eye, where the content cannot stand in front of it."""
    if not first:
        return first
    toward_second = second[0].anchor - first[0].anchor
    return second if toward_second @ view.axes[2] < -1e-3 * np.linalg.norm(toward_second) else first
