"""Draws tinted areas, with their outlines and dots."""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.gpu.commands import Recording
from skyslice.gpu.context import gpu
from skyslice.gpu.device import Buffer
from skyslice.gpu.programs import PLAIN, Resources
from skyslice.gpu.uniforms import Uniform
from skyslice.render.layer_graphics import LayerGraphics
from skyslice.render.polylines import PolylineDrawer
from skyslice.render.renderer import Outlook, Renderer
from skyslice.scene.layouts import Rectangle
from skyslice.scene.patches import DOT_WIDTH, Patches
from skyslice.scene.primitives import Polyline

_EVERYWHERE = Rectangle(-1e30, 1e30, -1e30, 1e30)
_DOT = np.array([[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [np.nan] * 3])  # m: only its round ends show
_CASING = 2.5  # logical pixels by which a dot's rim is wider than it


class PatchRenderer(Renderer[Patches]):
    keeps_recordings = True

    def __init__(self) -> None:
        super().__init__()
        self._tinting = Uniform("patches", "Tinting")
        self._resources = Resources(tinting=self._tinting.buffer)
        self._buffers: dict[str, Buffer] = {}
        self._held: Patches | None = None  # which keeps its arrays' ids from being used again
        self._count = 0  # of the triangles that are drawn
        self._dots: Floats = np.empty((0, 3))  # as short lines
        self._drawers: list[PolylineDrawer] = []

    def state_of(self, patches: Patches, graphics: LayerGraphics, outlook: Outlook) -> object:
        return patches, outlook.theme

    def update(self, patches: Patches, graphics: LayerGraphics, outlook: Outlook) -> None:
        held, self._held = self._held, None
        if not held or held.vertices is not patches.vertices:
            self._upload(patches)
        if not held or held.dots is not patches.dots:
            self._dots = (patches.dots[:, None] + _DOT).reshape(-1, 3)
        left, right, bottom, top = patches.frame or _EVERYWHERE
        self._tinting.set(
            tint=patches.tint,
            bounds=(left, bottom, right, top),
            height=patches.height,
            sag=patches.sag,
        )
        self._count = len(patches.triangles) if patches.tint[3] else 0
        lines = [patches.outlines] if len(patches.outlines.points) else []
        if len(self._dots):
            lines += [Polyline(self._dots, outlook.theme.sea, DOT_WIDTH + _CASING)]
            lines += [Polyline(self._dots, patches.outlines.color, DOT_WIDTH)]
        self._drawers += [PolylineDrawer() for _ in lines[len(self._drawers) :]]
        del self._drawers[len(lines) :]
        for drawer, line in zip(self._drawers, lines, strict=True):
            drawer.hold(line.raised(patches.height))
        self._held = patches
        self.note_draw(self._count, len(lines), *self._buffers.values())

    def follow(self, outlook: Outlook) -> None:
        if True in [drawer.follow(outlook, 0) for drawer in self._drawers]:
            self.recordings = {}
        self.segments = self._count + sum([drawer.segments for drawer in self._drawers])

    def draw(self, recording: Recording) -> None:
        if self._count:
            recording.triangles("patches", PLAIN, self._resources, self._count)
        for drawer in self._drawers:
            drawer.draw(recording)

    def _upload(self, patches: Patches) -> None:
        if not len(patches.triangles):
            return
        arrays = {
            "coordinates": np.ascontiguousarray(patches.vertices, np.float32),
            "corners": np.ascontiguousarray(patches.triangles, np.uint32),
        }
        for name, array in arrays.items():
            self._buffers[name] = gpu.device.refill(self._buffers.get(name), array)
        self._resources.update(**self._buffers)
