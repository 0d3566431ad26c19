"""The phases of a frame, and the blending and depth state of each.

Smooth edges are blended, so a line that wrote depth all over would cut a halo into whatever is
drawn behind it later. Opaque lines are therefore drawn twice: their cores with depth, and then
their fringes without. Translucent things are peeled, and volumes are drawn between the layers
of those; see render/translucency.py.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

COLOR_FORMAT, DEPTH_FORMAT, LAYER_FORMAT = "rgba8unorm", "depth32float", "rgba16float"
SHADE_FORMAT = "r8unorm"

_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}
_UNDER = {"src_factor": "one-minus-dst-alpha", "dst_factor": "one", "operation": "add"}
_ADD = {"src_factor": "one", "dst_factor": "one", "operation": "add"}


@dataclass(frozen=True, eq=False)
class Phase:
    """One way to draw. Shaders are told it by the words of its `name`, as flags."""

    name: str
    writes_depth: bool = False
    compare: str | None = "greater-equal"  # None draws with no depth buffer
    format: str | None = COLOR_FORMAT  # None draws no colour
    blend: dict[str, str] | None = None

    @property
    def flags(self) -> frozenset[str]:
        return frozenset(self.name.split())

    def color_targets(self) -> list[dict[str, Any]]:
        blend = {"blend": {"color": self.blend, "alpha": self.blend}} if self.blend else {}
        return [{"format": self.format, **blend}] if self.format else []

    def depth_state(self) -> dict[str, Any] | None:
        if self.compare is None:
            return None
        return {
            "format": DEPTH_FORMAT,
            "depth_write_enabled": self.writes_depth,
            "depth_compare": self.compare,
        }


SURFACE = Phase("SURFACE", writes_depth=True, blend=_OVER)  # whole
DECAL = Phase("DECAL", blend=_OVER)  # whole, on a surface
CORE = Phase("CORE", writes_depth=True, blend=_OVER)  # where a pixel is covered
FRINGE = Phase("FRINGE", blend=_OVER)  # where it is partly covered
HIDDEN = Phase("HIDDEN", compare="less", blend=_OVER)  # faintly, where a surface is in front
ERASE = Phase("ERASE", writes_depth=True, blend=_OVER)  # labels, which break the lines under them
DEPTH = Phase("DEPTH", writes_depth=True, format=None)  # depth alone
FIRST_PEEL = Phase("FIRST PEEL", writes_depth=True, format=LAYER_FORMAT)
PEEL = Phase("PEEL", writes_depth=True, format=LAYER_FORMAT)  # the next translucent layer
TAIL = Phase("TAIL", compare="always", format=LAYER_FORMAT, blend=_ADD)  # the sum of the rest
FIRST_VOLUME = Phase("FIRST VOLUME", compare="always", format=LAYER_FORMAT, blend=_ADD)
VOLUME = Phase("VOLUME", compare="always", format=LAYER_FORMAT, blend=_ADD)  # between two layers
UNDER = Phase("UNDER", compare="always", format=LAYER_FORMAT, blend=_UNDER)  # behind nearer layers
OVERLAY = Phase("OVERLAY", compare="always", blend=_OVER)  # over everything
REPLACE = Phase("REPLACE", writes_depth=True, compare="always")  # in place of everything
BLUR = Phase("BLUR", compare=None, format=SHADE_FORMAT)  # of a shadow map


@cache
def casting(ground: frozenset[str]) -> Phase:
    """Return the phase that draws shadows, on a ground that has these flags."""
    name = " ".join(["CAST", "FIRST", "VOLUME", *sorted(ground)])
    return Phase(name, compare=None, format=SHADE_FORMAT, blend=_OVER)
