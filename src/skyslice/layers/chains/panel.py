"""A chain's settings, in the viewer."""

import math
from dataclasses import replace

from skyslice.controls import line_style
from skyslice.controls.frame_choice import pick_frame
from skyslice.controls.widgets import Widgets, setter
from skyslice.layers.chains.layer import LineChain
from skyslice.scene.colors import ColorScale
from skyslice.scene.lines.chain import JOINED
from skyslice.scene.lines.styles import Tubes
from skyslice.scene.registry import register_panel


@register_panel(LineChain)
def show(chain: LineChain, widgets: Widgets) -> None:
    def widen(radius: float | None) -> None:
        chain.tubes = None if radius is None else replace(chain.tubes or Tubes(), radius=radius)

    is_scaled = chain.carries == "values" and isinstance(chain.color, ColorScale)
    if not (is_scaled or chain.carries == "colors"):
        color = chain.color if isinstance(chain.color, tuple) else widgets.session.scene.theme.track
        widgets.color("Colour", color, setter(chain, "color"))
    line_style.show(chain, widgets, timed=math.isfinite(chain.latest))
    if (scene := widgets.session.scene).space_frame():
        pick_frame(scene, widgets, chain.frame, setter(chain, "frame"), "the scene's")
    if chain.kind in JOINED:
        widgets.number("Tube (m)", chain.tubes.radius if chain.tubes else None, widen, "none")
        widgets.flag("Shadow", chain.has_shadow, setter(chain, "shadow"))
