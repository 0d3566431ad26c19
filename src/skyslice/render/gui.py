"""Draws Dear ImGui's lists, with the scene as a picture in them: on a canvas, or into an array."""

from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray
from wgpu.utils.imgui import ImguiWgpuBackend

from skyslice.render import gpu
from skyslice.render.phases import COLOR_FORMAT
from skyslice.tasks.memo import Memo


def configure(canvas: Any) -> tuple[Any, str]:
    """Return a rendercanvas' context and format. Colours are already encoded, so not sRGB."""
    device, context = gpu.get().device, canvas.get_wgpu_context()
    format = context.get_preferred_format(device.adapter).removesuffix("-srgb")
    context.configure(device=device, format=format)
    return context, format


class GuiRenderer:
    """It belongs to the ImGui context that is current when it is made."""

    def __init__(self, format: str = COLOR_FORMAT) -> None:
        self._backend = ImguiWgpuBackend(gpu.get().device, format)
        self._offscreen: Memo[wgpu.GPUTextureView] = Memo("made the viewer's target")
        self._picture: tuple[wgpu.GPUTextureView, Any] | None = None

    def reference(self, picture: wgpu.GPUTextureView) -> Any:
        """Return what ImGui knows a texture by. Only the latest stays known."""
        if not self._picture or self._picture[0] is not picture:
            if self._picture:
                self._backend._texture_views.pop(self._picture[1].get_tex_id())
            self._picture = picture, self._backend.register_texture(picture)
        return self._picture[1]

    def draw(self, lists: Any, target: Any) -> None:
        device = gpu.get()
        encoder = device.device.create_command_encoder()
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
        for (
            picture
        ) in self._backend._texture_views.values():  # it stores these under a mangled name
            if group := vars(picture).get("_ImguiWgpuBackend__imgui_bind_group"):
                vars(picture)["__imgui_bind_group"] = group
        device.submit()
        device.device.queue.submit([encoder.finish()])

    def offscreen(self, size: tuple[int, int]) -> wgpu.GPUTextureView:
        return self._offscreen.get(
            lambda: gpu.get().texture(size, COLOR_FORMAT, "RENDER_ATTACHMENT|COPY_SRC"), size=size
        )

    def read(self, target: wgpu.GPUTextureView) -> NDArray[np.uint8]:
        return gpu.get().read_texture(target, np.uint32)[..., None].view(np.uint8)
