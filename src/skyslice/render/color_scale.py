"""A colour scale on the GPU."""

from functools import lru_cache
from typing import Any

import numpy as np

from skyslice.render import gpu
from skyslice.scene.colors import ColorScale
from skyslice.scene.section_styles import Display


@lru_cache(maxsize=32)
def scale_resources(scale: ColorScale, display: Display | None = None) -> dict[str, Any]:
    """Return what color_scale.wgsl binds, for values that `display` turns into the scale's."""
    device, edges = gpu.get(), (display or Display("")).stored(np.array(scale.edges))
    bands, steps = len(edges) - 1, np.diff(edges)
    texture = device.texture((bands + 2, 1), "rgba8unorm", "COPY_DST")
    device.write_texture(texture, scale.table[None])
    even = np.allclose(steps, steps[0], rtol=1e-6, atol=0)
    uniform = gpu.Uniform("color_scale", "Scale")
    return {
        "scale": uniform.set(low=edges[0], bands_per_unit=even / steps[0], bands=bands),
        "band_colors": texture,
        "band_edges": device.buffer_of(edges.astype(np.float32)),
    }
