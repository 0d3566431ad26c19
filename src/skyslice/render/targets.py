"""The textures that a frame is drawn into, and the uniforms that place it in a picture."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from skyslice.base.geodesy import RADII
from skyslice.render import gpu
from skyslice.render.crowds import CrowdCanvas
from skyslice.render.phases import COLOR_FORMAT, DEPTH_FORMAT
from skyslice.render.programs import Resources
from skyslice.render.translucency import Peeler
from skyslice.scene.camera import View
from skyslice.scene.layouts import Layout

LARGEST_TILE = 4096


class Tile(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def tiles_of(size: tuple[int, int]) -> list[Tile]:
    """Cover a picture with tiles of one size. The last may reach past its edge."""
    width, height = (-(-side // -(-side // LARGEST_TILE)) for side in size)
    return [
        Tile(x, y, width, height)
        for y in range(0, size[1], height)
        for x in range(0, size[0], width)
    ]


class Targets:
    def __init__(self, size: tuple[int, int]) -> None:
        self.color = gpu.get().texture(size, COLOR_FORMAT, "RENDER_ATTACHMENT|COPY_SRC")
        self.depth = gpu.get().texture(size, DEPTH_FORMAT, "RENDER_ATTACHMENT")
        self.picture = Resources(picture=self.color)

    @cached_property
    def crowd_canvas(self) -> CrowdCanvas:
        return CrowdCanvas(self.color, self.depth)

    @cached_property
    def peeler(self) -> Peeler:
        return Peeler(self.depth)


class FrameUniform:
    """Bind group 0 of all that is drawn from one view."""

    def __init__(self) -> None:
        self._uniform = gpu.Uniform("frame", "Frame")
        self.resources = Resources(frame=self._uniform.buffer)

    def set_world(self, layout: Layout) -> None:
        self._uniform.set(up_scale=layout.up_scale, up_offset=layout.up_offset)

    def set_seconds(self, seconds: float) -> None:
        """Set the clock of the highlights."""
        self._uniform.set(seconds=seconds)

    def set_view(self, view: View, tile: Tile, depth_range: float, now: float = 0.0) -> None:
        eye_high, eye_low = gpu.high_and_low(view.eye)
        earth_eye, half = view.eye / RADII, np.divide(view.size, 2)
        self._uniform.set(
            eye_high=eye_high,
            eye_low=eye_low,
            right=view.axes[0],
            down=view.axes[1],
            forward=view.axes[2],
            focal=view.focal,
            perspective=view.perspective,
            near=view.near,
            depth_range=depth_range,
            earth_eye=earth_eye,
            earth_clearance=earth_eye @ earth_eye - 1,
            axis=half - tile[:2],
            tile=tile[2:],
            half_picture=half,
            now=gpu.high_and_low(now),
        )
