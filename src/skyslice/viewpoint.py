"""A camera on a scene, with the renderer that draws what it sees."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skyslice.base.arrays import Floats, as_floats, as_number
from skyslice.base.errors import ArgumentError
from skyslice.base.interrupts import uninterrupted
from skyslice.render import gpu
from skyslice.render.frame import Renderer
from skyslice.scene import framing
from skyslice.scene.camera import Camera, View
from skyslice.scene.model import SceneModel
from skyslice.scene.sections import Section, VerticalSection
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tasks.memo import Memo

if TYPE_CHECKING:
    from skyslice.scene.picking import Pick

DEFAULT_SIZE = (1600, 1000)
LONGEST_SIDE, MOST_PIXELS = 32_768, 400_000_000


class Viewpoint:
    """Viewpoints of one scene share its fields, samples and points on the GPU."""

    def __init__(self, scene: SceneModel, camera: Camera | None = None) -> None:
        self.scene, self._camera = scene, camera or Camera()
        self._framed: Memo[None] = Memo("framed the content")
        self._last_picture: tuple[tuple[int, int], float] = (DEFAULT_SIZE, 1.0)

    @property
    def camera(self) -> Camera:
        """The camera. Until it is moved, it frames the content."""
        if self._camera.framing is not None:
            self.view_at(*self._last_picture)
        return self._camera

    @property
    def state(self) -> tuple[int, ...]:
        """A value that changes whenever the picture would."""
        return (self._camera.revision, *self.scene.state)

    @cached_property
    @uninterrupted
    def renderer(self) -> Renderer:
        return Renderer(self.scene)

    def draw(
        self, size: tuple[int, int] = DEFAULT_SIZE, pixel_ratio: float = 1, *, wait: bool = True
    ) -> gpu.Stats:
        self.wait_for_parcels(wait)
        with gpu.lock:
            return self.renderer.draw(self.view_at(size, pixel_ratio), wait)

    def snapshot(
        self, size: tuple[int, int] = DEFAULT_SIZE, pixel_ratio: float = 1, *, wait: bool = True
    ) -> NDArray[np.uint8]:
        self.wait_for_parcels(wait)
        with gpu.lock:
            for section in self.scene.shown(Section) if wait else ():
                for step in filter(None, self.scene.steps_of(section).values()):
                    step.check()
            return self.renderer.snapshot(self.view_at(size, pixel_ratio), wait)

    @uninterrupted
    def face(self, section: Section) -> None:
        if section not in self.scene.layers or (layout := self.scene.layout()) is None:
            raise ArgumentError("face() takes a section that is in this scene.")
        self._camera.orthographic = True
        if isinstance(section, VerticalSection):
            self._camera.frame(framing.facing(section, layout), 0)
        else:
            self._camera.frame(0, 90)

    @uninterrupted
    def reset(self) -> None:
        self._camera.orthographic = False
        self._camera.frame()

    def take_camera(self, other: Camera) -> None:
        vars(self._camera).update(vars(other), revision=self._camera.revision + 1)

    def pick(self, x: float, y: float, radius: float = 4) -> "Pick | None":
        from skyslice.scene.picking import pick

        place = as_number("x", x), as_number("y", y), as_number("radius", radius, 0)
        with gpu.lock:
            return pick(self.scene, self.view_at(*self._last_picture), *place)

    def project(self, points: ArrayLike, size: tuple[int, int] | None = None) -> Floats:
        last_size, ratio = self._last_picture
        return self.view_at(size or last_size, ratio).project(as_floats("points", points))

    def wait_for_parcels(self, wait: bool = True) -> None:
        for layer in self.scene.shown(Trajectories) if wait else ():
            if layer.request:
                layer.request.result()

    def view_at(self, size: Any, pixel_ratio: float) -> View:
        size, pixel_ratio = as_size(size), as_number("pixel_ratio", pixel_ratio, 0.1, 32)
        with gpu.lock:
            if self._camera.framing is not None:
                self._framed.get(
                    lambda: framing.frame_content(self.scene, self._camera, size, pixel_ratio),
                    scene=self.state,
                    picture=(size, pixel_ratio),
                )
            self._last_picture = size, pixel_ratio
            return self._camera.view(size, pixel_ratio)


def as_size(size: Any) -> tuple[int, int]:
    sides = as_floats("size", size)
    whole = sides.shape == (2,) and all(
        1 <= s <= LONGEST_SIDE and s % 1 == 0 for s in sides.tolist()
    )
    if not whole or math.prod(sides.tolist()) > MOST_PIXELS:
        raise ArgumentError(
            f"size must be (width, height) in whole pixels, up to {LONGEST_SIDE:,} a side and "
            f"{MOST_PIXELS:,} in all; not {size!r:.40}."
        )
    return int(sides[0]), int(sides[1])
