"""Gathers a view's labels and pressure axis, and the colour scales that sections share."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skyslice.arrays import Booleans
from skyslice.fields.field import Field
from skyslice.scene import axes, basemap, captions, framing
from skyslice.scene.camera import View
from skyslice.scene.colors import ColorScale
from skyslice.scene.labels import Labels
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

    labels: list[Labels]
    hidden: Booleans  # for each of those
    pole: Polyline | None
    all_labels: list[Labels]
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
    shown = [drawing.labels for drawing in model.drawings()]
    others: list[Labels] = []
    poles: list[axes.Pole] = []
    if layout and model.annotations:
        for wall, letters in captions.waypoint_letters(model).items():
            shown.append(axes.waypoint_labels(wall.columns, layout, letters))
        south, north, west, east = others = basemap.graticule_labels(
            layout, _label_height(model, layout)
        )
        shown += [_nearer(south, north, view), _nearer(west, east, view)]
        poles = [
            axes.pole_at(layout, *place, model.theme)
            for place in framing.pole_places(model, layout)
        ]
    points = np.concatenate(
        [np.empty((0, 3)), *(g.anchors for g in shown), *(p.samples for p in poles)]
    )
    covered = hidden(points, view, model) if len(points) else np.empty(0, dtype=bool)
    of_labels, of_poles = np.split(covered, [sum(len(group.texts) for group in shown)])
    pole = axes.choose_pole(poles, view, of_poles.reshape(len(poles), -1)) if poles else None
    every = [*shown, *others, *(p.labels for p in poles)]
    if pole:  # its labels come first, and stay where a section is in front
        shown, of_labels = (
            [pole.labels, *shown],
            np.append([False] * len(pole.labels.texts), of_labels),
        )
    return Annotations(
        shown, of_labels, pole.line if pole else None, every, [p.line for p in poles]
    )


def _label_height(model: SceneModel, layout: Layout) -> float:
    """Where one looks down on a level, and not under it, the graticule is labelled on the level."""
    upright = [*model.shown(VerticalSection), *model.shown(Trajectories)]
    if upright and not model.round_earth:
        return 0.0
    return float(
        max(
            (layout.height_of_pressure(s.pressure) for s in model.shown(HorizontalSection)),
            default=0,
        )
    )


def _nearer(first: Labels, second: Labels, view: View) -> Labels:
    """Label the side that faces the eye, where the content cannot stand in front of it."""
    if not first.texts:
        return first
    toward_second = second.anchors[0] - first.anchors[0]
    return second if toward_second @ view.axes[2] < -1e-3 * math.hypot(*toward_second) else first
