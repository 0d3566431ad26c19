"""Joins fixed lines, such as coasts and frames, and cuts them to a box or a map."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.fields.grid import Region
from skyslice.scene.primitives import Polyline
from skyslice.tracks import curves

Placer = Callable[[Floats, Floats], Floats]

_GAP = np.full((1, 3), np.nan)


def merged(lines: Sequence[Polyline], width: float) -> Polyline:
    """Make one of several, which saves their draw calls. A thinner one becomes fainter instead."""

    def form(parts: Sequence[Polyline]) -> Polyline:
        palette = tuple(
            (len(part.points) + 1, (*part.color[:3], min(part.color[3] * part.width / width, 1)))
            for part in parts
        )
        return Polyline(join(part.points for part in parts), parts[0].color, width, palette=palette)

    coarse = form([line.coarse or line for line in lines])
    return replace(form(lines), coarse=coarse, coarse_from=max(line.coarse_from for line in lines))


def join(lines: Iterable[Floats], dimensions: int = 3) -> Floats:
    """Put lines end to end, with a gap after each."""
    gap = _GAP[:, :dimensions]
    return np.concatenate([gap[:0], *[part for line in lines for part in (line, gap)]])


def clip(lonlat: Floats, region: Region) -> Floats:
    """Cut lines in −180° to 180° exactly at a region's edges, repeating them as it needs."""
    turns = range(int((region.west + 180) // 360), int(-((180 - region.east) // 360)) + 1)
    points = join((lonlat + np.array([360 * turn, 0]) for turn in turns), dimensions=2)
    return within(points, region)


def within(points: Floats, box: tuple[float, float, float, float]) -> Floats:
    """Cut lines exactly at a box's left, right, bottom and top."""
    for axis, edge, sense in zip((0, 0, 1, 1), box, (1, -1, 1, -1), strict=True):
        points = keep_side(points, axis, edge, sense)
    return points


def places_shown(lon: Floats, lat: Floats, position: Placer, longest: float) -> Floats:
    """Cut lines where `position` turns NaN or leaps, as it does at a map's edges.

    Returns fractional indices into the points, with NaN for each gap. A step that is longer than
    `longest` in the scene is looked at for a leap.
    """
    if len(lon) < 2:
        return np.arange(float(len(lon)))
    points = position(lon, lat)
    shown, given = ~np.isnan(points[:, 0]), ~np.isnan(lon)
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    long = np.flatnonzero(lengths > longest)
    middles = position(*along(lon, lat, long + 0.5))
    aside = np.linalg.norm(middles - (points[long] + points[long + 1]) / 2, axis=1)
    broken = (shown[:-1] != shown[1:]) & given[:-1] & given[1:]
    broken[long] = ~(aside < 0.3 * lengths[long])
    steps = np.flatnonzero(broken)
    near, far = np.append(steps, steps + 1), np.append(steps + 1, steps)
    near, far = near[shown[near]], far[shown[near]]
    home, away, reached, beyond = points[near], points[far], near * 1.0, far * 1.0
    for _ in range(12 if len(near) else 0):
        middle = (reached + beyond) / 2
        there = position(*along(lon, lat, middle))
        leapt = np.linalg.norm(there - home, axis=1) > np.linalg.norm(there - away, axis=1)
        good = ~np.isnan(there[:, 0]) & ~leapt
        reached, beyond = np.where(good, middle, reached), np.where(good, beyond, middle)
    own = np.arange(float(len(lon)))
    gaps = beyond[far > near]  # one for each step that sets out shown
    order = np.argsort(
        np.concatenate([own, reached, (gaps + reached[far > near]) / 2]), kind="stable"
    )
    places = np.concatenate([np.where(shown, own, np.nan), reached, gaps * np.nan])[order]
    known = ~np.isnan(places)
    return places[known | np.append(False, known[:-1])]


def along(lon: Floats, lat: Floats, places: Floats) -> tuple[Floats, Floats]:
    """Interpolate to fractional indices, the short way round."""
    before, after, fraction = curves.neighbours(np.nan_to_num(places))
    east = geodesy.wrap_longitude(lon[after] - lon[before])
    return lon[before] + (fraction + 0 * places) * east, curves.linear(lat, places)


def keep_side(points: Floats, axis: int, edge: float, sense: int) -> Floats:
    """Cut lines at `edge` on an axis. A `sense` of 1 keeps what lies above it, and -1 below."""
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
