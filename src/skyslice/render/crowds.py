"""Draws crowds, very many thin and opaque lines, with compute passes in place of triangles.

A rasteriser spends its time on triangles and not on pixels when each covers a few. Threads that
write the pixels themselves use all of a GPU's cores instead. They also keep the fullest coverage
at each pixel, where blending thousands of fringes would fatten the lines.
"""

import math

import wgpu

from skyslice.render import gpu
from skyslice.render.phases import Phase
from skyslice.render.programs import Commands, Flags, Resources

FEWEST_SEGMENTS, FEWEST_ON_GPU = 150_000, 50_000
WIDEST = 6  # pixels

_PLAIN_FLAGS = frozenset(["COLORS", "VALUES", "PAIRS", "THIN"])


def is_crowd(segments: int, width: float, flags: Flags) -> bool:
    fewest = FEWEST_SEGMENTS if gpu.get().is_software else min(FEWEST_SEGMENTS, FEWEST_ON_GPU)
    return segments >= fewest and width <= WIDEST and flags <= _PLAIN_FLAGS


class CrowdCanvas:
    """What is noted for each pixel of a tile. Crowds use it in turn."""

    def __init__(self, color: wgpu.GPUTextureView, depth: wgpu.GPUTextureView) -> None:
        self._targets = color, depth
        self._size = width, height = depth.texture.size[:2]
        self._pixels = Resources(
            nearest=gpu.get().buffer(4 * width * height),
            entries=gpu.get().buffer(8 * width * height),
            fullest=gpu.get().buffer(4 * width * height),
            opaque_depth=depth,
        )

    def draw(
        self, commands: Commands, frame: Resources, lines: Resources, flags: Flags, segments: int
    ) -> None:
        groups = frame, lines, self._pixels
        with commands.compute() as compute:
            compute.dispatch(
                "crowd_scatter",
                flags & {"THIN"} | {"RESET"},
                groups,
                math.ceil(self._size[0] / 64),
                self._size[1],
            )
            for step in ("NEAREST", "ENTRIES"):
                compute.for_each("crowd_scatter", flags & {"THIN"} | {step}, groups, segments)
        with commands.render(frame, *self._targets, None) as render:
            render.phase, render.pixels = Phase.SURFACE, self._pixels
            render.strips("crowd_resolve", flags | {"OWN_DEPTH"}, lines, 3)
