"""Finds where the ray through a pixel meets lines."""

from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Booleans, Floats
from skyslice.scene.camera import View
from skyslice.scene.lines.curved import CurvedChain, points_at
from skyslice.scene.occlusion import behind_earth
from skyslice.scene.primitives import Lines, Primitive
from skyslice.scene.transforms import in_scene, view_within


class Hit(NamedTuple):
    """Where a ray meets a primitive. The one that misses least is picked, and then the nearest."""

    miss: float  # pixels between the ray and what is drawn
    depth: float
    position: Floats
    primitive: Primitive
    place: float  # on a chain: a point's index, plus the fraction of the way to the next
    point: int
    seconds: float = np.nan
    track: int | None = None


class Aim(NamedTuple):
    """A pixel of a view, and how many pixels from it a line may lie."""

    view: View
    x: float
    y: float
    radius: float
    round_earth: bool  # whether the Earth hides what lies behind the origin

    def meets(self, primitive: Primitive) -> Hit | None:
        """Return the frontmost place that covers the pixel, or else the closest within reach."""
        if not (isinstance(primitive, Lines) and primitive.principal):
            return None
        storage = primitive.chain.storage
        with primitive.chain.lock:
            places, misses = self._places_on(primitive)
            positions = in_scene(points_at(primitive.chain, places), primitive.transform)
            timed = storage.has("times")
            seconds = storage.interpolate("times", places) if timed else places * np.nan
            radii = primitive.radii_at(places)
        earliest, latest = primitive.time_window
        shown = ~((seconds < earliest) | (seconds > latest))
        if self.round_earth:
            shown &= ~behind_earth(positions, self.view)
        depths = (positions - self.view.eye) @ self.view.axes[2]
        if primitive.tubes:
            pixels = radii * self.view.focal / (depths if self.view.perspective else 1)
            beside, depths = np.maximum(misses - pixels, 0), depths - radii
            shown &= beside <= self.radius
        else:
            beside = np.maximum(misses - primitive.thickness / 2 * self.view.pixel_ratio, 0)
        if not shown.any():
            return None
        outside = np.where(shown, beside, np.inf)
        front = np.lexsort((depths, outside))[0]
        # The segments next to the frontmost cover the pixel too, and one of them may be nearer it.
        stretch = np.flatnonzero(_same_stretch(places, front) & shown)
        best = stretch[misses[stretch].argmin()]
        place = float(places[best])
        rank = float(outside[front]), float(depths[front])
        return Hit(*rank, positions[best], primitive, place, round(place), float(seconds[best]))

    def _places_on(self, lines: Lines) -> tuple[Floats, Floats]:
        from skyslice.scene.lines import search  # numba is slow to import
        from skyslice.scene.lines.refinement import Refiner
        from skyslice.scene.lines.selection import Sight

        view, kind = view_within(self.view, lines.transform), lines.chain.kind
        reach = self.radius + lines.thickness * view.pixel_ratio / 2
        radius = lines.tubes.radius or 0.0 if lines.tubes else 0.0
        sight = Sight.of(view, self.x, self.y, (reach, reach), lines.time_window, radius)
        found = [search.Hits(np.empty(0), np.empty(0))]
        for page in lines.chain.storage.measured_pages():
            if kind == "ribbon":
                found.append(search.ribbon_under_pixel(page, sight))
            else:
                step = 2 if kind == "segments" else 1
                found.append(search.under_pixel(page, sight, view.near, step, kind != "markers"))
        places, misses = (np.concatenate(column) for column in zip(*found, strict=True))
        if isinstance(lines.chain, CurvedChain) and kind == "strip":
            curved, hits = Refiner(lines.chain, False).under_pixel(sight, view.near)
            straight = ~np.isin(np.floor(places), curved)
            places = np.append(places[straight], hits.places)
            order = np.argsort(places, kind="stable")
            places, misses = places[order], np.append(misses[straight], hits.misses)[order]
        drawn = (places >= lines.drawn.start) & (places <= lines.drawn.stop - 1)
        return places[drawn], misses[drawn]


def _same_stretch(places: Floats, index: int) -> Booleans:
    """Tell which hits follow on from hit `index`, segment by segment."""
    stretch = np.cumsum(np.diff(places, prepend=0) >= 2)
    return stretch == stretch[index]
