"""Blends translucent things by their depth at each pixel, whatever their order.

Sorting objects fails where they pass through each other, and weighted blending only guesses
which is in front. Here the three nearest layers are peeled off exactly, a pass each, and all
behind them are averaged into a fourth.
"""

from collections.abc import Sequence

from skyslice.gpu import commands, phases
from skyslice.gpu.commands import Attachments, Recording
from skyslice.gpu.context import gpu
from skyslice.gpu.device import Texture
from skyslice.gpu.programs import PLAIN, Resources
from skyslice.render.renderer import Renderer, recordings_of

_LAYERS = {
    "first": phases.FIRST_PEEL,
    "second": phases.PEEL,
    "third": phases.PEEL,
    "tail": phases.TAIL,
}


class Peeler:
    def __init__(self, color: Texture, opaque_depth: Texture) -> None:
        size, device = opaque_depth.texture.size[:2], gpu.device
        colors = {
            name: device.texture(size, phases.LAYER_FORMAT, "RENDER_ATTACHMENT") for name in _LAYERS
        }
        depths = [device.texture(size, phases.DEPTH_FORMAT, "RENDER_ATTACHMENT") for _ in range(2)]
        peeling = [Resources(opaque_depth=opaque_depth, peeled_depth=depth) for depth in depths]
        self._rounds = [
            (
                Attachments(colors[name], depths[n % 2], (0, 0, 0, 0), True),
                phase,
                peeling[1 - n % 2],
            )
            for n, (name, phase) in enumerate(_LAYERS.items())
        ]
        self._layers = Resources(**colors)
        self._picture = Attachments(color, opaque_depth, None, False)

    def draw(self, frame: Resources, renderers: Sequence[Renderer]) -> None:
        for attachments, phase, pixels in self._rounds:
            commands.replay(attachments, recordings_of(renderers, phase, pixels))
        composite = Recording(phases.OVERLAY, frame)
        composite.strips("composite", PLAIN, self._layers, 3)
        commands.replay(self._picture, [composite])
