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

FEWEST_SEGMENTS = 50_000
WIDEST = 6  # pixels

_PAINTED = frozenset(["COLORS", "VALUES"])
_PLAIN_FLAGS = _PAINTED | {"PAIRS", "THIN"}


def is_crowd(segments: int, width: float, flags: Flags) -> bool:
    # Colours take two passes, which a processor is slower at.
    fewest = FEWEST_SEGMENTS * (3 if flags & _PAINTED and gpu.get().is_software else 1)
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
        self,
        commands: Commands,
        frame: Resources,
        lines: Resources,
        flags: Flags,
        segments: int,
        spared: Flags,
    ) -> None:
        """`spared` are the flags of crowd_scatter.wgsl that leave out work with depth."""
        groups, one_color = (frame, lines, self._pixels), not flags & _PAINTED
        kind = frozenset(["ONE_COLOR"]) if one_color else flags & {"THIN"}
        steps = [{"COVER", *spared}] if one_color else [{"NEAREST"}, {"ENTRIES"}]
        with commands.compute() as compute:
            columns, rows = math.ceil(self._size[0] / 64), self._size[1]
            compute.dispatch("crowd_scatter", kind | {"RESET"}, groups, columns, rows)
            for step in steps:
                compute.for_each("crowd_scatter", kind | step, groups, segments)
        with commands.render(frame, *self._targets, None) as render:
            render.phase, render.pixels = Phase.SURFACE, self._pixels
            render.strips("crowd_resolve", flags | kind | {"OWN_DEPTH"}, lines, 3)
