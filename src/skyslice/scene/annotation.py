"""Gathers a view's labels and pressure axis."""

import math
from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Booleans
from skyslice.scene import axes, basemap, captions, framing
from skyslice.scene.camera import View
from skyslice.scene.labels import Labels
from skyslice.scene.layouts import Layout
from skyslice.scene.model import SceneModel
from skyslice.scene.occlusion import hidden
from skyslice.scene.polylines import Polyline
from skyslice.scene.sections import HorizontalSection, VerticalSection
from skyslice.scene.trajectories.layer import Trajectories


class Annotations(NamedTuple):
    """What one view shows, out of all that any view may."""

    labels: list[Labels]
    hidden: Booleans  # for each of those
    pole: Polyline | None
    all_labels: list[Labels]
    all_poles: list[Polyline]


def annotations_of(model: SceneModel, layout: Layout | None, view: View) -> Annotations:
    shown = [drawing.labels for drawing in model.drawings()]
    others: list[Labels] = []
    poles: list[axes.Pole] = []
    if layout and model.annotations:
        side_on = not model.round_earth and abs(view.axes[2, 2]) < 0.05
        for wall, letters in captions.waypoint_letters(model).items():
            shown.append(axes.waypoint_labels(wall.columns, layout, letters))
            shown += axes.foot_labels(wall.columns, layout) if side_on else []
            if wall.flight_levels:
                others += (ends := axes.flight_levels(wall.columns, layout))
                shown += _rightmost(ends, view)
        south, north, west, east = sides = basemap.graticule_labels(
            layout, _label_height(model, layout)
        )
        others += sides
        shown += [] if side_on else [_nearer(south, north, view), _nearer(west, east, view)]
        places = framing.pole_places(model, layout, side_on)
        poles = [axes.pole_at(layout, place, model.theme) for place in places]
    points = np.concatenate(
        [np.empty((0, 3)), *(g.anchors for g in shown), *(p.samples for p in poles)]
    )
    covered = hidden(points, view, model) if len(points) else np.empty(0, dtype=bool)
    count = sum(len(group.texts) for group in shown)
    of_labels, of_poles = covered[:count], covered[count:]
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
    return max((level.height_in(layout) for level in model.shown(HorizontalSection)), default=0)


def _rightmost(ends: tuple[Labels, Labels], view: View) -> list[Labels]:
    """A scale needs the wall's right-hand end, and a view that is not too steep."""
    if len(ends[0].texts) < 2:
        return []
    (first, above), (last, _) = view.project(np.array([end.anchors[:2] for end in ends]))
    upright = abs(first[1] - above[1]) > 14 * view.pixel_ratio
    return [ends[int(last[0] > first[0])]] if upright else []


def _nearer(first: Labels, second: Labels, view: View) -> Labels:
    """Label the side that faces the eye, where the content cannot stand in front of it."""
    if not (first.texts and second.texts):
        return first if first.texts else second
    toward_second = second.middle - first.middle
    return second if toward_second @ view.axes[2] < -0.2 * math.hypot(*toward_second) else first
