"""Blends translucent things by their depth at each pixel, whatever their order.

Sorting objects fails where they pass through each other, and weighted blending only guesses
which is in front. Here the three nearest layers are peeled off exactly, a pass each, and all
behind them are averaged into a fourth.
"""

from collections.abc import Sequence

import wgpu

from skyslice.render import gpu
from skyslice.render.phases import DEPTH_FORMAT, LAYER_FORMAT, Phase
from skyslice.render.programs import Commands, Drawable, Resources

_LAYERS = {"first": Phase.FIRST_PEEL, "second": Phase.PEEL, "third": Phase.PEEL, "tail": Phase.TAIL}


class Peeler:
    def __init__(self, opaque_depth: wgpu.GPUTextureView) -> None:
        size, device = opaque_depth.texture.size[:2], gpu.get()
        self._colors = {
            name: device.texture(size, LAYER_FORMAT, "RENDER_ATTACHMENT") for name in _LAYERS
        }
        self._depths = [device.texture(size, DEPTH_FORMAT, "RENDER_ATTACHMENT") for _ in range(2)]
        self._peeling = [
            Resources(opaque_depth=opaque_depth, peeled_depth=depth) for depth in self._depths
        ]
        self._layers = Resources(**self._colors)

    def draw(
        self,
        commands: Commands,
        frame: Resources,
        target: wgpu.GPUTextureView,
        drawables: Sequence[Drawable],
    ) -> None:
        for index, (name, phase) in enumerate(_LAYERS.items()):
            with commands.render(
                frame, self._colors[name], self._depths[index % 2], (0, 0, 0, 0)
            ) as render:
                render.phase, render.pixels = phase, self._peeling[1 - index % 2]
                for drawable in drawables:
                    drawable.draw(render)
        with commands.render(frame, target, self._depths[0], None) as render:
            render.phase = Phase.OVERLAY
            render.strips("composite", frozenset(), self._layers, 3)
