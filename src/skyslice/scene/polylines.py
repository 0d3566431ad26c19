"""Fixed lines, such as coasts and frames, and their cutting to a box."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from skyslice.arrays import Floats
from skyslice.fields.grid import Region
from skyslice.scene.colors import Color


@dataclass(frozen=True, eq=False)
class Polyline:
    """Lines in scene coordinates, parted by rows of NaN, that lie on or round a surface."""

    points: Floats
    color: Color
    width: float
    coarse: "Polyline | None" = None  # stands in for this one where a pixel spans `coarse_from`
    coarse_from: float = 0.0


def join(lines: Iterable[Floats], dimensions: int = 3) -> Floats:
    """Put lines end to end, with a gap after each."""
    gap = np.full((1, dimensions), np.nan)
    return np.concatenate([gap[:0], *(part for line in lines for part in (line, gap))])


def clip(lonlat: Floats, region: Region) -> Floats:
    """Cut lines in −180° to 180° exactly at a region's edges, repeating them as it needs."""
    turns = range(int((region.west + 180) // 360), int(-((180 - region.east) // 360)) + 1)
    points = join((lonlat + np.array([360 * turn, 0]) for turn in turns), dimensions=2)
    for axis, edge, sense in zip((0, 0, 1, 1), region, (1, -1, 1, -1), strict=True):
        points = _keep_side(points, axis, edge, sense)
    return points


def _keep_side(points: Floats, axis: int, edge: float, sense: int) -> Floats:
    inside = sense * (points[:, axis] - edge)
    crossing = np.flatnonzero(inside[:-1] * inside[1:] < 0)
    fraction = inside[crossing] / (inside[crossing] - inside[crossing + 1])
    on_edge = points[crossing] + fraction[:, None] * (points[crossing + 1] - points[crossing])
    on_edge[:, axis] = edge
    points = np.insert(
        np.where(inside[:, None] >= 0, points, np.nan), crossing + 1, on_edge, axis=0
    )
    known = ~np.isnan(points[:, 0])
    return points[known | np.roll(known, 1)]
