"""What lies under a pixel."""

from dataclasses import dataclass

import numpy as np

from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.base.geodesy import RADII
from skyslice.scene.camera import View
from skyslice.scene.layer import Layer
from skyslice.scene.lines import search
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.lines.selection import Sight
from skyslice.scene.model import SceneModel
from skyslice.scene.occlusion import behind_earth
from skyslice.scene.worlds import Map


@dataclass(frozen=True, eq=False)
class Pick:
    """A place on a line.

    `point` is the nearest given point: its index in the chain, or in track number `track`.
    `position`, in scene coordinates, and `time` are interpolated to the place itself.
    """

    layer: Layer
    track: int | None
    point: int
    time: np.datetime64 | None
    position: Floats


def pick(model: SceneModel, view: View, x: float, y: float, radius: float) -> Pick | None:
    """Take the frontmost line that covers the pixel, or else the closest within `radius`."""
    paths = {drawing.path.chain: drawing for drawing in model.drawings()}
    best, best_rank = None, (np.inf, np.inf)
    for chain in [*model.shown(LineChain), *paths]:
        with chain.lock:
            places, misses = _hits(chain, view, x, y, radius, model.now)
            positions = chain.storage.interpolate("points", places)
            seconds = (
                chain.storage.interpolate("times", places)
                if chain.storage.has("times")
                else places * np.nan
            )
        earliest, latest = chain.time_window(model.now)
        shown = ~((seconds < earliest) | (seconds > latest))
        if model.round_earth:
            shown &= ~behind_earth(positions, view)
        if not shown.any():
            continue
        depths = (positions - view.eye) @ view.axes[2]
        outside = np.where(shown, np.maximum(misses - _half_width(chain, view), 0), np.inf)
        front = np.lexsort((depths, outside))[0]
        # The segments next to the frontmost cover the pixel too, and one of them may be nearer it.
        index = min(
            np.flatnonzero(_same_stretch(places, front) & shown), key=lambda hit: misses[hit]
        )
        if (rank := (outside[front], depths[front])) < best_rank:
            layer, track, point = chain, None, round(places[index])
            if chain in paths:
                track, point = paths[chain].path.track_and_point(places[index])
            time = None if np.isnan(seconds[index]) else times.from_seconds(seconds[index])
            owner: Layer = paths[layer].layer if layer in paths else layer
            best, best_rank = Pick(owner, track, point, time, positions[index]), rank
    return best


def point_at(model: SceneModel, view: View, x: float, y: float) -> Floats | None:
    """Return the place on a line near a pixel, or else on the ground there."""
    if hit := pick(model, view, x, y, radius=12 * view.pixel_ratio):
        return hit.position
    origin, direction = view.ray(x, y)
    if model.round_earth:
        start, ray = origin / RADII, direction / RADII
        ways = np.roots([ray @ ray, 2 * start @ ray, start @ start - 1])
        way = ways.min() if np.isrealobj(ways) else -1
    elif isinstance(model.world, Map) and direction[2] < -0.05:
        way = -origin[2] / direction[2]
    else:
        return None
    return origin + way * direction if way > 0 else None


def _half_width(chain: LineChain, view: View) -> float:
    return (chain.marker.size if chain.kind == "markers" else chain.width) * view.pixel_ratio / 2


def _hits(
    chain: LineChain, view: View, x: float, y: float, radius: float, now: float | None
) -> search.Hits:
    reach = radius + _half_width(chain, view)
    sight = Sight.of(view, x, y, (reach, reach), chain.time_window(now))
    found = [search.Hits(np.empty(0), np.empty(0))]
    for page in chain.storage.measured_pages():
        if chain.kind == "ribbon":
            found.append(search.ribbon_under_pixel(page, sight))
        else:
            step = 2 if chain.kind == "segments" else 1
            found.append(
                search.under_pixel(page, sight, view.near, step, joined=chain.kind != "markers")
            )
    places, misses = (np.concatenate(column) for column in zip(*found, strict=True))
    drawn = (places >= chain.drawn.start) & (places <= chain.drawn.stop - 1)
    return search.Hits(places[drawn], misses[drawn])


def _same_stretch(places: Floats, index: int) -> np.ndarray:
    """Tell which hits follow on from hit `index`, segment by segment."""
    stretch = np.cumsum(np.diff(places, prepend=0) >= 2)
    return stretch == stretch[index]
