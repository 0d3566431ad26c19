"""Draws lines of float32 points that lie on or round surfaces: contours, coasts and frames."""

import math
from collections.abc import Sequence

import numpy as np
import wgpu

from skyslice.base.arrays import Floats
from skyslice.render import gpu
from skyslice.render.programs import ComputePass, RenderPass, Resources, quads_per_instance
from skyslice.scene.camera import View
from skyslice.scene.colors import Color, to_bytes
from skyslice.scene.polylines import Polyline

POINT_BYTES = 16

_PLAIN: frozenset[str] = frozenset()


class LineSet:
    """Points in a buffer, `step` to a segment: 1 along strips, 4 for segments with neighbours."""

    def __init__(self, step: int) -> None:
        self._step, self._count = step, 0
        self.points: wgpu.GPUBuffer | None = None
        self._projected: wgpu.GPUBuffer | None = None
        self._styled: object = None
        self._flags = _PLAIN
        self._placing = gpu.Uniform("project_polyline", "Placing")
        self._stroke = gpu.Uniform("stroke", "Stroke")
        self._resources = Resources(placing=self._placing.buffer, stroke=self._stroke.buffer)

    def hold(self, line: Polyline) -> "LineSet":
        known = ~np.isnan(line.points[:, 0])
        counts, colors = zip(*line.palette or [(len(known), line.color)], strict=True)
        stored = np.empty((len(known), 4), np.float32)
        stored[:, :3], stored[:, 3] = line.points, -np.arange(1, len(counts) + 1).repeat(counts)
        stored[:-1, 3] *= 1 - 2 * known[1:]  # positive where the line leads on
        stored = stored.compress(known, axis=0)
        self.paint(colors if line.palette else None)
        gpu.get().write(self.resize(len(stored)), stored)
        return self

    @property
    def segments(self) -> int:
        return self._count // 4 if self._step == 4 else max(self._count - 1, 0)

    def resize(self, count: int) -> wgpu.GPUBuffer:
        """Return the buffer for `count` points."""
        self.points = gpu.get().grown(self.points, count * POINT_BYTES)
        self._projected = gpu.get().grown(self._projected, count * POINT_BYTES)
        self._resources.update(points=self.points, projected=self._projected)
        self._count = count
        return self.points

    def style(
        self, color: Color, width: float, height: float, pixel_ratio: float, opacity: float = 1
    ) -> "LineSet":
        """Set how the lines are drawn, `height` above where their points are."""
        self._placing.set(count=self._count, height=height)
        if (state := (color, width, pixel_ratio, opacity, self._count)) == self._styled:
            return self
        self._styled = state
        self._stroke.set(
            color=color,
            opacity=opacity,
            width=width * pixel_ratio,
            lift=(4 + 2 * width) * pixel_ratio,
            quads=self.segments,
            quads_per_instance=quads_per_instance(self.segments),
            step=self._step,
            points=self._count,
        )
        return self

    def paint(self, colors: Sequence[Color] | None) -> None:
        """Colour each point by its number, or with None all alike."""
        self._flags = self._flags - {"COLORS"} | ({"COLORS"} if colors else set())
        if colors:
            self._resources.update(palette=gpu.get().buffer_of(to_bytes(colors)))

    def measure(self, distances: Floats | None) -> None:
        """Give each point's distance along its line, for dashes; or None for solid lines."""
        self._flags = self._flags - {"DASHES"} | (set() if distances is None else {"DASHES"})
        if distances is not None:
            self._resources.update(
                distances=gpu.get().buffer_of(distances.astype(np.float32)),
                marks=gpu.get().buffer(POINT_BYTES * self._count),
            )

    def dash(self, pattern: int, pixels: float, view: View) -> None:
        """Repeat the pattern about every so many pixels."""
        values = anchored_dashes(pixels, view)
        self._placing.set(patterns_per_unit=values["patterns_per_unit"])
        self._stroke.set(patterns=pattern, **values)

    def project(self, compute: ComputePass, frame: Resources) -> None:
        compute.for_each("project_polyline", self._flags, (frame, self._resources), self._count)

    def draw(self, render: RenderPass) -> None:
        render.quads("line", self._flags, self._resources, self.segments)


def anchored_dashes(pixels: float, view: View) -> dict[str, float]:
    """A pattern's length is a power of two, so that zooming splits dashes and never slides them."""
    length = 2.0 ** round(math.log2(pixels * view.pixel_at_target))
    return {
        "patterns_per_unit": 1 / length,
        "dash_depth": view.perspective * length * view.focal / pixels,
    }


class PolylineCache:
    """Keeps each polyline on the GPU for as long as it is asked for in every frame."""

    def __init__(self) -> None:
        self._before: dict[Polyline, LineSet] = {}
        self._now: dict[Polyline, LineSet] = {}
        self._spare: list[LineSet] = []  # whose buffers the next frame of a drag can use

    def next_frame(self) -> None:
        self._spare = [lines for line, lines in self._before.items() if line not in self._now]
        self._before, self._now = self._now, {}

    def get(
        self,
        line: Polyline,
        pixel_ratio: float,
        height: float = 0,
        opacity: float = 1,
        pixel: float = 0,
    ) -> LineSet:
        """`pixel` is the least length that a pixel spans there. Both forms of a line are kept."""
        for form in filter(None, (line, line.coarse)):
            held = self._now.get(form) or self._before.get(form)
            self._now[form] = held or (self._spare.pop(0) if self._spare else LineSet(step=1)).hold(
                form
            )
        form = line.coarse if line.coarse and pixel >= line.coarse_from else line
        return self._now[form].style(line.color, line.width, height, pixel_ratio, opacity)
