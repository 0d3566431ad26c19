"""The phases of a frame, and the blending and depth state of each.

Smooth edges are blended, so a line that wrote depth all over would cut a halo into whatever is
drawn behind it later. Opaque lines are therefore drawn twice: their cores with depth, and then
their fringes without. Translucent things are peeled; see translucency.py.
"""

from enum import Enum
from typing import Any

COLOR_FORMAT, DEPTH_FORMAT, LAYER_FORMAT = "rgba8unorm", "depth32float", "rgba16float"

_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}
_ADD = {"src_factor": "one", "dst_factor": "one", "operation": "add"}
_COMPARISONS = {"TAIL": "always", "OVERLAY": "always", "HIDDEN": "less"}


class Phase(Enum):
    SURFACE = "whole, with depth"
    DECAL = "whole, without depth"
    CORE = "where covered, with depth"
    FRINGE = "where partly covered, without depth"
    HIDDEN = "faintly, where a surface is in front"
    FIRST_PEEL = "the nearest translucent layer"
    PEEL = "the next translucent layer"
    TAIL = "the sum of the remaining layers"
    OVERLAY = "over everything"

    @property
    def flags(self) -> frozenset[str]:
        return frozenset(self.name.split("_"))

    def color_target(self) -> dict[str, Any]:
        if "PEEL" in self.flags:
            return {"format": LAYER_FORMAT}
        if self is Phase.TAIL:
            return {"format": LAYER_FORMAT, "blend": {"color": _ADD, "alpha": _ADD}}
        return {"format": COLOR_FORMAT, "blend": {"color": _OVER, "alpha": _OVER}}

    def depth_state(self) -> dict[str, Any]:
        return {
            "format": DEPTH_FORMAT,
            "depth_write_enabled": self
            in (Phase.SURFACE, Phase.CORE, Phase.FIRST_PEEL, Phase.PEEL),
            "depth_compare": _COMPARISONS.get(self.name, "greater-equal"),
        }
