"""`Earth`: the globe to scale, for scenes in `Space`."""

import numpy as np

from skyslice.base.errors import ArgumentError
from skyslice.scene.bounds import Axes, Bounds
from skyslice.scene.layer import Layer
from skyslice.scene.layouts import TRUE_GLOBE
from skyslice.scene.primitives import Ground
from skyslice.scene.registry import register_layer
from skyslice.scene.settings import Setting
from skyslice.scene.stage import Stage
from skyslice.scene.transforms import Transform
from skyslice.scene.worlds import Space, World
from skyslice.tracks import named_axes


@register_layer
class Earth(Layer):
    """The Earth at the origin of `Space`, turned as it stands at the scene's time.

    A `frame` that does not turn with the Earth becomes the scene's, and all tracks are brought
    into it. Otherwise the tracks give the frame.

    Examples
    --------
    >>> scene = ss.Scene(ss.Space(), background="black", time="2026-04-06T12:00")
    >>> earth = scene.add(ss.Earth("EME2000"))
    """

    frame = Setting(lambda name, value: named_axes.check_frame(str(value).upper()))

    def __init__(self, frame: str = "ITRF") -> None:
        self._start(frame=frame)

    def bounds(self) -> Bounds:
        return Bounds(cartesian=True, axes=Axes(self.frame, "EARTH", is_earth=True))

    def primitives(self, stage: Stage) -> list[Ground]:
        frame = stage.frame.name if stage.frame else self.frame
        return [Ground(TRUE_GLOBE, transform=_turn_in(frame, stage.moment.now))]

    def check_in(self, world: World, member: int | None) -> None:
        if not isinstance(world, Space):
            raise ArgumentError("Earth is a layer for Space. A Map or a Globe has its own ground.")


def _turn_in(frame: str, seconds: float | None) -> Transform | None:
    """Return how the Earth's axes stand in a frame. With no time, it is not spun."""
    if named_axes.is_earth_fixed(frame):
        return None
    if seconds is not None:
        return Transform(named_axes.to_earth_fixed(frame, np.full(3, seconds), np.eye(3)))
    if named_axes.is_inertial(frame):  # its axis has its tilt at any time
        return Transform(named_axes.rotate(frame, "GCRF", np.empty(0), np.eye(3)))
    return None
