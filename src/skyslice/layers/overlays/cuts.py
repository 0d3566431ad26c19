"""Where a wall cuts areas: a box for each stretch, from floor to ceiling, bent as the wall is."""

from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.paths import Columns
from skyslice.layers.overlays.altitudes import Altitudes
from skyslice.layers.overlays.placing import Anchors
from skyslice.layers.overlays.stretches import Stretches, ranges
from skyslice.scene.layouts import Layout, height_of_level
from skyslice.scene.sheets import foot_and_up

_HIGHEST, _LOWEST = 80e3, -1e3  # m: beyond any axis, and within the standard atmosphere
_QUAD = np.array([[0, 1, 2], [1, 3, 2]])  # of two posts, each with its foot and its head


class Boxes(NamedTuple):
    vertices: Floats
    triangles: Integers
    owners: Integers  # the feature of each triangle
    outlines: Floats
    middles: Anchors  # the largest first


def boxes_on(columns: Columns, layout: Layout, found: Stretches, altitudes: Altitudes) -> Boxes:
    limits = np.array([altitudes.floors[found.features], altitudes.ceilings[found.features]])
    top = height_of_level(layout, layout.top)
    heights = layout.height_of_altitude(limits.clip(_LOWEST, _HIGHEST)).clip(0, top)
    heights[limits == np.inf] = top
    sizes = (heights[1] - heights[0]) * (found.ends - found.starts)
    order = (-sizes).argsort()[: (sizes > 0).sum()]
    features, starts, ends = found.features[order], found.starts[order], found.ends[order]
    heights = heights[:, order].T

    # Each box has a post at either end, and at each column between them.
    firsts = np.floor(starts).astype(int)
    counts = np.ceil(ends).astype(int) - firsts + 1
    box = np.arange(len(counts)).repeat(counts)
    places = ranges(firsts, counts).clip(starts[box], ends[box])
    vertices = _raised(columns, layout, places, heights[box]).reshape(-1, 3)
    posts = (box[:-1] == box[1:]).nonzero()[0]
    triangles = (2 * posts[:, None, None] + _QUAD).reshape(-1, 3)
    is_shown = ~np.isnan(vertices[triangles, 0].sum(axis=1))  # else it is off a projected map
    owners = features[box[posts]].repeat(2)[is_shown]
    middles = _raised(columns, layout, (starts + ends) / 2, heights.sum(axis=1)[:, None] / 2)[:, 0]
    is_on_map = ~np.isnan(middles[:, 0])
    names = Anchors(features[is_on_map], middles[is_on_map])
    return Boxes(vertices, triangles[is_shown], owners, _outlines(vertices, counts), names)


def _raised(columns: Columns, layout: Layout, places: Floats, heights: Floats) -> Floats:
    """Return points at several heights over each place on a wall, on (place, height, 3)."""
    foot, up = foot_and_up(columns, layout)
    before = np.minimum(places.astype(int), len(foot) - 2)
    share = (places - before)[:, None]
    ground = foot[before] * (1 - share) + foot[before + 1] * share
    upward = up[before] * (1 - share) + up[before + 1] * share
    return np.asarray(ground[:, None] + heights[..., None] * upward[:, None])


def _outlines(vertices: Floats, counts: Integers) -> Floats:
    """Go along each box's floor, back along its ceiling, and down; then leave a gap."""
    lengths = 2 * counts + 2
    step, posts = ranges(0 * counts, lengths), counts.repeat(lengths)
    within = np.where(step < posts, 2 * step, 2 * (2 * posts - 1 - step) + 1)
    points = vertices[2 * (counts.cumsum() - counts).repeat(lengths) + np.maximum(within, 0)]
    points[step > 2 * posts] = np.nan
    return np.asarray(points)
