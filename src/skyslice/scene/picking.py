"""What lies under a pixel."""

from dataclasses import dataclass, field

import numpy as np

from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.base.geodesy import RADII
from skyslice.scene.aiming import Aim, Hit
from skyslice.scene.bodies import bodies_among
from skyslice.scene.camera import View
from skyslice.scene.composition import composition_of
from skyslice.scene.layer import Layer, checked_list
from skyslice.scene.model import SceneModel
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
    hit: Hit = field(repr=False)


def pick(scene: SceneModel, view: View, x: float, y: float, radius: float) -> Pick | None:
    """Take the frontmost line that covers the pixel, or else the closest within `radius`."""
    aim = Aim(view, x, y, radius, scene.round_earth)
    found: list[tuple[Layer, Hit]] = [
        (layer, hit)
        for layer, each in composition_of(scene).depictions().items()
        for hit in checked_list(layer, "hits", layer.hits(aim, each.stage, each.primitives), Hit)
    ]
    for owner, each in composition_of(scene).depictions().items():
        for body in bodies_among(each.primitives):
            found = [x for x in found if x[0] is owner or not body.hides(x[1].position, view)]
    if not found:
        return None
    layer, hit = min(found, key=lambda each: (each[1].miss, each[1].depth))
    time = None if np.isnan(hit.seconds) else times.from_seconds(hit.seconds)
    return Pick(layer, hit.track, hit.point, time, hit.position, hit)


def point_at(scene: SceneModel, view: View, x: float, y: float) -> Floats | None:
    """Return the place on a line near a pixel, or else on the ground there."""
    if hit := pick(scene, view, x, y, radius=12 * view.pixel_ratio):
        return hit.position
    origin, direction = view.ray(x, y)
    if scene.round_earth:
        start, ray = origin / RADII, direction / RADII
        ways = np.roots([ray @ ray, 2 * start @ ray, start @ start - 1])
        way = ways.min() if np.isrealobj(ways) else -1
    elif isinstance(scene.world, Map) and direction[2] < -0.05:
        way = -origin[2] / direction[2]
    else:
        return None
    return origin + way * direction if way > 0 else None
