"""Draws barbs and arrows from a section's cached wind, and the marks on streamlines."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import wgpu

from skyslice.base.arrays import Floats
from skyslice.fields.paths import Columns
from skyslice.render import gpu, wgsl
from skyslice.render.batch import batched
from skyslice.render.programs import ComputePass, RenderPass, Resources
from skyslice.render.surfaces import Surface
from skyslice.scene import lattices
from skyslice.scene.lattices import Lattice
from skyslice.scene.layouts import Layout
from skyslice.scene.streambarbs import Streams
from skyslice.tasks.memo import Memo


class GlyphSet:
    def __init__(self) -> None:
        self.segments = 0  # glyphs
        self._flags: frozenset[str] = frozenset()
        self._style = gpu.Uniform("glyph", "Style")
        self._resources = Resources(style=self._style.buffer)
        self._parts = [(gpu.Uniform("gather", "Gathering"), Resources()) for _ in range(4)]
        self._placed: Memo[None] = Memo("placed glyphs")
        self._room: Memo[wgpu.GPUBuffer] = Memo("made room for glyphs")

    def gather(
        self,
        lattice: Lattice,
        surfaces: list[Surface | None],
        layout: Layout,
        wall: Columns | None,
        frame: Resources,
    ) -> None:
        """`surfaces` hold u, v, omega and what colours the glyphs; the last two may be None."""

        def run() -> None:
            self.segments, room = len(lattice), 2 ** (16 * len(lattice)).bit_length()
            used = tuple(surface is None for surface in surfaces)
            gathered = self._room.get(lambda: gpu.get().buffer(room), room=room, used=used)
            self._resources.update(anchors=_anchors_on(lattice, layout, wall), gathered=gathered)
            for component, surface in enumerate(surfaces if len(lattice) else ()):
                uniform, own = self._parts[component]
                if surface:
                    gathering = uniform.set(count=len(lattice), component=component)
                    own.update(
                        **surface.resources,
                        spots=surface.spots(lattice),
                        gathering=gathering,
                        gathered=gathered,
                    )
                    batched().dispatch(
                        "gather", surface.flags, (frame, own), math.ceil(len(lattice) / 64)
                    )

        self._placed.get(run, lattice=lattice, samples=[s and s.version for s in surfaces])

    def mark(self, streams: Streams) -> None:
        def run() -> None:
            self.segments, speeds = (
                len(streams.marks),
                np.pad(streams.speeds[:, None], ((0, 0), (0, 3))),
            )
            self._resources.update(
                anchors=_anchors(streams.marks, streams.latitudes, east=streams.headings),
                gathered=gpu.get().buffer_of(speeds.astype(np.float32)),
            )

        self._placed.get(run, streams=streams)

    def style(self, flags: set[str], scale: dict[str, Any] | None, **members: Any) -> "GlyphSet":
        self._flags = frozenset(flags | ({"VALUES"} if scale else set()))
        self._resources.update(**scale or {})
        self._style.set(**members)
        return self

    def project(self, compute: ComputePass, frame: Resources) -> None:
        """Glyphs are projected as they are drawn."""

    def draw(self, render: RenderPass) -> None:
        if self.segments:
            render.strips("glyph", self._flags, self._resources, 4, self.segments)


@lru_cache(maxsize=16)
def _anchors_on(lattice: Lattice, layout: Layout, wall: Columns | None) -> wgpu.GPUBuffer:
    if wall is None:
        east, north = lattices.compass(lattice, layout)
        return _anchors(lattice.ground, lattice.lat, east=east, north=north)
    east, north, down = lattices.in_plane(lattice, wall, layout)
    return _anchors(
        lattice.ground, lattice.lat, east=east, north=north, down=down, height=lattice.height
    )


def _anchors(ground: Floats, lat: Floats, **members: Any) -> wgpu.GPUBuffer:
    table = np.zeros(len(ground), wgsl.struct_dtype("glyph", "Anchor"))
    for name, values in (members | {"ground": ground, "hand": np.where(lat < 0, -1, 1)}).items():
        table[name] = values
    return gpu.get().buffer_of(table)
