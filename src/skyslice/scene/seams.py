"""The lines in which sections meet. Labels keep clear of them.

A label stands out from its section toward the eye. Near a seam it would show through the other
section, and seem to belong to that.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.paths import Columns
from skyslice.scene.layouts import Layout, raised
from skyslice.scene.occlusion import crossings
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection
from skyslice.scene.sheets import wall_foot


@dataclass(frozen=True, eq=False)
class Seams:
    segments: Floats  # (n, 2, 3)


_NONE = Seams(np.empty((0, 2, 3)))


def seams_of(section: Section, others: list[Section], layout: Layout) -> Seams:
    walls = tuple(s.columns for s in others if isinstance(s, VerticalSection))
    if isinstance(section, HorizontalSection):
        return _on_level(walls, section.height_in(layout), layout) if walls else _NONE
    assert isinstance(section, VerticalSection)
    heights = tuple(s.height_in(layout) for s in others if isinstance(s, HorizontalSection))
    return _on_wall(section.columns, walls, heights, layout) if walls or heights else _NONE


@lru_cache(maxsize=16)
def _on_level(walls: tuple[Columns, ...], height: float, layout: Layout) -> Seams:
    return _gathered([_along(wall, height, layout) for wall in walls])


@lru_cache(maxsize=16)
def _on_wall(
    own: Columns, walls: tuple[Columns, ...], heights: tuple[float, ...], layout: Layout
) -> Seams:
    along = [_along(own, height, layout) for height in heights]
    return _gathered(along + [_across(own, wall, layout) for wall in walls])


def _gathered(parts: list[Floats]) -> Seams:
    segments = np.concatenate(parts)
    return Seams(segments[~np.isnan(segments).any(axis=(1, 2))])


def _along(wall: Columns, height: float, layout: Layout) -> Floats:
    points = wall_foot(wall, layout, height)[wall.corners]
    return np.stack([points[:-1], points[1:]], axis=1)


def _across(own: Columns, other: Columns, layout: Layout) -> Floats:
    """Return the uprights where another path crosses this one."""
    ours, theirs = (np.column_stack([w.lon, w.lat])[w.corners] for w in (own, other))
    theirs[:, 0] += 360 * round((ours[:, 0].mean() - theirs[:, 0].mean()) / 360)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = crossings(ours[:-1], np.diff(ours, axis=0), theirs)
    leg, step = np.nonzero((shares >= 0) & (shares <= 1) & (own is not other))
    first, last = _along(own, 0.0, layout)[leg].swapaxes(0, 1)
    foot = first + shares[leg, step, None] * (last - first)
    return np.stack([foot, raised(layout, foot, layout.height_of_pressure(layout.top))], axis=1)
