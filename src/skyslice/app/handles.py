"""The layers' handles as they lie in the viewer's picture, in its logical pixels."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.scene.camera import View
from skyslice.scene.handles import Edge, Handle, nearest_on
from skyslice.scene.layer import Layer, handles_of
from skyslice.scene.occlusion import BARE_GLOBE, Occluders, pixels_in_sight
from skyslice.scene.stage import Stage
from skyslice.scene.transforms import view_within

_REACH, _EDGE_REACH = 11, 6


class Grip(NamedTuple):
    """A handle, and the pixel at which it is held."""

    layer: Layer
    handle: Handle
    pixel: Floats
    among: int  # so many handles of the layer. While that stays, this one is taken to be there.
    number: int  # its own place among those

    def moves_with(self, held: "Grip") -> bool:
        """Tell whether it belongs to what another handle moves."""
        if self.layer is not held.layer:
            return False
        if parts := self.handle.parts:
            return set(parts).issubset(held.handle.parts)
        return self.number == held.number


class _Key(NamedTuple):
    revision: int
    stage: Stage
    view: View
    with_low: bool


class _Placed(NamedTuple):
    key: _Key
    total: int
    knobs: list[Grip]  # those in sight
    edges: list[Edge]


class Handles:
    """A layer is asked for its handles again only when it, the view or the scene has changed."""

    def __init__(self, occluders: Occluders) -> None:
        self.knobs: list[Grip] = []
        self._occluders = occluders
        self._placed: dict[Layer, _Placed] = {}

    def place(self, layers: Iterable[Layer], stage: Stage, view: View, with_low: bool) -> None:
        """`with_low` includes the knobs that sections can hide, which take time to test."""
        known, self._placed, self.knobs = self._placed, {}, []
        for layer in layers:
            key = _Key(layer.revision, stage, view, with_low)
            is_known = layer in known and known[layer].key == key
            self._placed[layer] = known[layer] if is_known else self._ask(layer, key)
            self.knobs += self._placed[layer].knobs

    def forget(self) -> None:
        self._placed, self.knobs = {}, []

    def count_of(self, layer: Layer) -> int:
        return self._placed[layer].total if layer in self._placed else 0

    def at(self, pixel: Floats, scene_stage: Stage, scene_view: View) -> Grip | None:
        """Return the nearest knob within reach, or else an edge that passes the pixel."""
        nearest = min(self.knobs, key=lambda each: math.dist(each.pixel, pixel), default=None)
        if nearest and math.dist(nearest.pixel, pixel) <= _REACH:
            return nearest
        for layer, placed in self._placed.items():
            stage, view = as_known_to(layer, scene_stage, scene_view)
            occluders = self._occluders if stage is scene_stage else BARE_GLOBE
            for edge in placed.edges:
                line = pixels_in_sight(edge.points, stage.layout, view, margin=math.inf)
                along, miss = nearest_on(line, pixel)
                if miss <= _EDGE_REACH:
                    handle = edge.grasp(along)
                    if not (handle.can_hide and occluders.hide(handle.position[None], view)):
                        return Grip(layer, handle, pixel, placed.total, -1)
        return None

    def _ask(self, layer: Layer, key: _Key) -> _Placed:
        stage, view = as_known_to(layer, key.stage, key.view)
        if stage.layout is None and layer.bounds().footprint:  # the Earth has no place just now
            return _Placed(key, 0, [], [])
        occluders = self._occluders if stage is key.stage else BARE_GLOBE
        given = handles_of(layer, stage, view)
        count, edges = len(given), [each for each in given if type(each) is Edge]
        if not (handles := [each for each in given if isinstance(each, Handle)]):
            return _Placed(key, count, [], edges)
        points = np.array([each.position for each in handles])
        pixels = pixels_in_sight(points, stage.layout, view)
        hidden = np.array([each.can_hide for each in handles])
        if key.with_low and hidden.any():
            hidden &= occluders.hide(points, view)
        pixels[hidden] = np.nan
        knobs = [
            Grip(layer, handles[number], pixel, count, number)
            for number, pixel in enumerate(pixels)
            if not math.isnan(pixel[0])
        ]
        return _Placed(key, count, knobs, edges)


def as_known_to(layer: Layer, stage: Stage, view: View) -> tuple[Stage, View]:
    """Return a scene's stage and view; or the Earth's, for a layer that lies on it in `Space`."""
    if stage.earth and layer.bounds().footprint:
        return stage.earth, view_within(view, stage.earth.transform)
    return stage, view
