"""Turns a chain's style into shader flags and uniform values."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import wgpu
from PIL import Image

from skyslice.render import gpu
from skyslice.render.color_scale import scale_resources
from skyslice.render.polylines import anchored_dashes
from skyslice.render.programs import Flags
from skyslice.scene.camera import View
from skyslice.scene.colors import ColorScale, Theme
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.lines.styles import SHAPES, SOLID, Marker

_OWN_COLOR = (0, 0, 0, -1)


class Style(NamedTuple):
    """Flags choose shader variants, so that a plain line pays nothing for what others have."""

    flags: Flags
    values: dict[str, Any]  # members of the struct Stroke
    resources: dict[str, Any]

    @property
    def reach(self) -> float:
        """Pixels from a point to the edge of what is drawn for it."""
        return max(self.values["width"], self.values["band"]) / 2 + 2


def style_of(chain: LineChain, view: View, theme: Theme, timed: bool, first_pixel: float) -> Style:
    """`first_pixel` is the length that a pixel spanned when the chain's dashes were first seen."""
    width = (chain.marker.size if chain.kind == "markers" else chain.width) * view.pixel_ratio
    values: dict[str, Any] = {
        "color": chain.color if isinstance(chain.color, tuple) else theme.ink,
        "opacity": chain.opacity,
        "width": width,
        # Equal chains in one plane must not merge.
        "lift": width + chain.lift * view.pixel_ratio + 1 + 1e-3 * (chain.serial % 8),
        "band": 0,
    }
    flags = {chain.paint.upper()} if chain.paint else set()
    resources: dict[str, Any] = {}
    if chain.paint == "values" and isinstance(chain.color, ColorScale):
        resources |= scale_resources(chain.color)
    patterns = [chain.dashes.pattern] * 2
    if chain.trail and timed:
        parts = chain.trail.parts
        flags.add("TRAIL")
        values["past_color"], values["future_color"] = (part.color or _OWN_COLOR for part in parts)
        values["durations"] = [min(part.duration, 1e30) for part in parts]
        values["fades"] = [part.fade for part in parts]
        patterns = [chain.dashes.pattern if part.dashes is None else part.dashes for part in parts]
    if chain.kind == "markers":
        values |= {"shape": SHAPES.index(chain.marker.shape), "radius": chain.marker.radius}
        if chain.marker.image:
            flags.add("IMAGE")
            resources |= {
                "image": _image_texture(chain.marker),
                "smooth_sampler": gpu.get().smooth_sampler,
            }
    elif chain.kind != "ribbon":
        flags |= {"THIN"} if width < 1.5 else set()
        if patterns != [SOLID, SOLID]:
            flags |= (
                {"DASHES", "SCREEN_DASHES", "ON_SCREEN"}
                if chain.dashes.mode == "screen"
                else {"DASHES"}
            )
            values |= {"patterns": patterns, **_dash_values(chain, view, first_pixel)}
        if highlight := chain.highlight:
            flags |= {"PULSE"} if highlight.pulse else set()
            flags |= {"ARROWS", "ON_SCREEN"} if highlight.arrows else set()
            values |= {
                "highlight_color": highlight.color,
                "pulse_rate": 2 * math.pi / highlight.period,
                "arrow_spacing": highlight.spacing * view.pixel_ratio,
                "arrow_speed": highlight.speed * view.pixel_ratio,
                "band": highlight.arrows * highlight.band * view.pixel_ratio,
            }
    return Style(
        frozenset(flags | ({"PAIRS"} if chain.kind == "segments" else set())), values, resources
    )


def _dash_values(chain: LineChain, view: View, first_pixel: float) -> dict[str, float]:
    dashes, logical = chain.dashes, chain.dashes.pixels(chain.width)
    pixels = logical * view.pixel_ratio
    if dashes.mode == "screen":
        return {"patterns_per_unit": 1 / pixels, "dash_depth": 0}
    if dashes.mode == "fixed":
        return {"patterns_per_unit": 1 / (dashes.length or logical * first_pixel), "dash_depth": 0}
    return anchored_dashes(pixels, view)


def twelve_bit_parts(value: float) -> list[float]:
    """Split a float64 into four parts, so that a product of two such parts is exact in float32."""
    parts = []
    for _ in range(4):
        mantissa, exponent = math.frexp(value)
        parts.append(math.ldexp(math.trunc(mantissa * 4096), exponent - 12))
        value -= parts[-1]
    return parts


@lru_cache(maxsize=16)
def _image_texture(marker: Marker) -> wgpu.GPUTextureView:
    image = marker.image.convert("RGBa")
    mipmaps = max(image.size).bit_length()
    texture = gpu.get().texture(image.size, "rgba8unorm", "COPY_DST", mipmaps)
    for level in range(mipmaps):
        size = max(image.width >> level, 1), max(image.height >> level, 1)
        gpu.get().write_texture(
            texture, np.asarray(image.resize(size, Image.Resampling.BOX)), mipmap=level
        )
    return texture
