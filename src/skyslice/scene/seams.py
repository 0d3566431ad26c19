"""The lines in which sheets meet. They are drawn, and labels keep clear of them.

A label stands out from its sheet toward the eye. Near a seam it would show through the other
sheet, and seem to belong to that.
"""

from collections.abc import Sequence

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.paths import Columns
from skyslice.scene.colors import Theme
from skyslice.scene.layouts import Layout, height_of_level, raised
from skyslice.scene.occlusion import crossings
from skyslice.scene.primitives import Polyline, Sheet
from skyslice.scene.shared_legs import shared_legs
from skyslice.scene.sheets import foot_and_up
from skyslice.scene.survey import Survey

_GAP = np.full((1, 3), np.nan)


def seam_lines(
    walls: Sequence[Columns], pressures: Sequence[float], layout: Layout, theme: Theme
) -> Polyline:
    """Return a line along each wall at each pressure."""
    placed = [foot_and_up(columns, layout) for columns in walls]
    feet = np.concatenate([part for foot, _ in placed for part in (foot, _GAP)])
    ups = np.concatenate([part for _, up in placed for part in (up, _GAP)])
    heights = np.array([height_of_level(layout, p) for p in pressures])[:, None, None]
    return Polyline((feet + ups * heights).reshape(-1, 3), theme.ink, 1.2)


def seams_of(sheet: Sheet, survey: Survey, layout: Layout) -> Floats:
    """Return the segments in which other sheets meet this one, on (segment, end, axis)."""
    walls = [wall.columns for wall in survey.walls if wall.columns is not sheet.columns]
    if sheet.transform:
        parts = []
    elif own := sheet.columns:
        heights = layout.height_of_pressure([p for p in set(survey.levels) if p])
        on_ground = [0.0] if None in survey.levels else []
        parts = [_along(own, np.array([*heights, *on_ground]), layout)]
        parts += [_across(own, wall, layout) for wall in walls]
    else:
        parts = [_along(wall, np.array([sheet.height_in(layout)]), layout) for wall in walls]
    segments = np.concatenate([np.empty((0, 2, 3)), *parts])
    return segments[~np.isnan(segments[:, 0, 0] + segments[:, 1, 0])]


def _along(wall: Columns, heights: Floats, layout: Layout) -> Floats:
    foot, up = foot_and_up(wall, layout)
    ends = np.array([wall.corners[:-1], wall.corners[1:]]).T
    return (foot[ends] + up[ends] * heights[:, None, None, None]).reshape(-1, 2, 3)


def _across(own: Columns, other: Columns, layout: Layout) -> Floats:
    """Return the uprights where another path crosses this one."""
    ours, theirs = (np.array([w.lon, w.lat]).T[w.corners] for w in (own, other))
    theirs[:, 0] += 360 * round((sum(own.extent[:2]) - sum(other.extent[:2])) / 720)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = crossings(ours[:-1], ours[1:] - ours[:-1], theirs)
    crosses = (shares >= 0) & (shares <= 1)
    for shared, _ in shared_legs(own, other):  # two lines through one path cross all along it
        crosses[(own.corners[:-1] >= shared[0]) & (own.corners[1:] <= shared[-1])] = False
    leg, step = crosses.nonzero()
    corners = foot_and_up(own, layout)[0][own.corners]
    foot = corners[leg] + shares[leg, step, None] * (corners[leg + 1] - corners[leg])
    top = raised(layout, foot, height_of_level(layout, layout.top))
    return np.array([foot, top]).swapaxes(0, 1)
