"""Draws Dear ImGui's lists, with the scene as a picture in them: on a canvas, or into an array."""

from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray
from wgpu.utils.imgui import ImguiWgpuBackend

from skyslice.gpu.context import gpu
from skyslice.gpu.phases import COLOR_FORMAT
from skyslice.tasks.memo import Memo


def configure(canvas: Any) -> tuple[Any, str]:
    """Return a rendercanvas' context and format. Colours are already encoded, so not sRGB."""
    device, context = gpu.device.wgpu, canvas.get_wgpu_context()
    format = context.get_preferred_format(device.adapter).removesuffix("-srgb")
    context.configure(device=device, format=format)
    return context, format


class GuiRenderer:
    """It belongs to the ImGui context that is current when it is made."""

    def __init__(self, format: str = COLOR_FORMAT) -> None:
        self._backend = ImguiWgpuBackend(gpu.device.wgpu, format)
        self._offscreen: Memo[wgpu.GPUTextureView] = Memo("made the viewer's target")
        self._references: dict[wgpu.GPUTextureView, Any] = {}  # the latest last

    def reference(self, picture: wgpu.GPUTextureView) -> Any:
        """Return what ImGui knows a texture by. Only the latest is still known when it draws."""
        known = self._references.pop(picture, None)
        if known is None:
            known = self._backend.register_texture(picture)
        self._references[picture] = known
        return known

    def draw(self, lists: Any, target: Any) -> None:
        for picture in list(self._references)[:-1]:
            self._backend.unregister_texture(self._references.pop(picture))
        device = gpu.device
        encoder = device.wgpu.create_command_encoder()
        view = target.create_view() if isinstance(target, wgpu.GPUTexture) else target
        colors: Any = [
            {
                "view": view,
                "load_op": "clear",
                "store_op": "store",
                "clear_value": (0.1, 0.11, 0.13, 1),
            }
        ]
        render = encoder.begin_render_pass(color_attachments=colors)
        self._backend.render(lists, render)
        render.end()
        device.submit()
        device.wgpu.queue.submit([encoder.finish()])

    def offscreen(self, size: tuple[int, int]) -> wgpu.GPUTextureView:
        return self._offscreen.get(
            lambda: gpu.device.texture(size, COLOR_FORMAT, "RENDER_ATTACHMENT|COPY_SRC"), size=size
        )

    def read(self, target: wgpu.GPUTextureView) -> NDArray[np.uint8]:
        return gpu.device.read_texture(target, np.uint32)[..., None].view(np.uint8)
