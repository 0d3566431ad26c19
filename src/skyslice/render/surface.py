"""Connects a rendercanvas canvas to the graphics device."""

from typing import Any

from skyslice.render import gpu


def configure(canvas: Any) -> Any:
    """Return the canvas' context. Colours are already encoded, so the format is not sRGB."""
    device, context = gpu.get().device, canvas.get_wgpu_context()
    format = context.get_preferred_format(device.adapter).removesuffix("-srgb")
    context.configure(device=device, format=format)
    return context
