"""Tells which points the Earth or a section hides, for labels and picking."""

from dataclasses import replace

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Booleans, Floats
from skyslice.base.geodesy import RADII
from skyslice.scene.camera import View
from skyslice.scene.layer import Footprint
from skyslice.scene.layouts import Bounds, FlatLayout, GlobeLayout, place_on
from skyslice.scene.model import SceneModel
from skyslice.scene.sections import HorizontalSection, VerticalSection
from skyslice.scene.sheets import wall_foot
from skyslice.tasks.remembering import remembered

_FAR = 1e10  # m: where an orthographic eye is taken to be
_CLEARANCE = 1e-3  # of a map's width: a point on a section is not behind it


def hidden(points: Floats, view: View, model: SceneModel) -> Booleans:
    return (
        behind_earth(points, view) if model.round_earth else _behind_sections(points, view, model)
    )


def behind_earth(points: Floats, view: View) -> Booleans:
    """Tell which points a globe about the origin hides."""
    start, way = points / RADII, _to_eye(points, view) / RADII
    nearest = np.clip(-np.sum(start * way, axis=1) / np.sum(way * way, axis=1), 0, 1)
    return np.linalg.norm(start + nearest[:, None] * way, axis=1) < 1 - 1e-4


def _behind_sections(points: Floats, view: View, model: SceneModel) -> Booleans:
    """Tell which points a filled, opaque section hides. This is known on a map alone."""
    behind, layout = np.zeros(len(points), dtype=bool), model.layout()
    if layout is None or isinstance(layout, GlobeLayout) or abs(view.axes[2, 2]) > 0.999:
        return behind
    way = _to_eye(points, view)
    least = _CLEARANCE * layout.bounds.size[0] / geodesy.lengths(way)
    with np.errstate(divide="ignore", invalid="ignore"):
        for level in (s for s in model.shown(HorizontalSection) if s.fill and s.opacity == 1):
            share = (level.height_in(layout) - points[:, 2]) / way[:, 2]
            met = points + share[:, None] * way
            covered = _bounds_of(level.footprint(), layout).holds(met[:, 0], met[:, 1])
            behind |= (least < share) & (share < 1) & covered
        for wall in (s for s in model.shown(VerticalSection) if s.fill and s.opacity == 1):
            shares = crossings(points, way, wall_foot(wall.columns, layout))
            under_top = points[:, 2:] + shares * way[:, 2:] < layout.height_of_pressure(layout.top)
            behind |= np.any((least[:, None] < shares) & (shares < 1) & under_top, axis=1)
    return behind


def _bounds_of(footprint: Footprint, layout: FlatLayout) -> Bounds:
    return _covered(replace(footprint, top=0), layout)


@remembered(8, Footprint.basis)
def _covered(footprint: Footprint, layout: FlatLayout) -> Bounds:
    points = place_on(layout, *footprint.points(), 0.0)
    whole = footprint.region.east - footprint.region.west >= 360 or np.isnan(points).all()
    return layout.bounds if whole else Bounds.round(points[:, 0], points[:, 1])


def _to_eye(points: Floats, view: View) -> Floats:
    return (
        view.eye - points if view.perspective else np.tile(-_FAR * view.axes[2], (len(points), 1))
    )


def crossings(points: Floats, way: Floats, foot: Floats) -> Floats:
    """Return the share of each way at which it crosses each step of `foot`, or NaN."""
    foot = foot[np.arange(count := min(len(foot), 64)) * (len(foot) - 1) // (count - 1)]
    ahead, corners = way[:, :1] + 1j * way[:, 1:2], foot[:, 0] + 1j * foot[:, 1]
    seen = (corners - (points[:, :1] + 1j * points[:, 1:2])) / ahead  # along the way, and beside it
    fraction = seen.imag[:, :-1] / -np.diff(seen.imag)
    share = seen.real[:, :-1] + fraction * np.diff(seen.real)
    return np.where((fraction >= 0) & (fraction <= 1), share, np.nan)
