"""The colour bar of a flat view's own section, which a small scene has no room for."""

from functools import lru_cache

from imgui_bundle import imgui

from skyslice.annotation import legend
from skyslice.controls import look
from skyslice.render.scene_graphics import SceneGraphics
from skyslice.scene.bars import Bar
from skyslice.scene.colors import Theme
from skyslice.scene.layer import Layer

WIDTH = 76  # logical pixels

_EM = 11
_Point = tuple[int, int]
_Drawing = tuple[list[tuple[_Point, _Point, int]], list[tuple[_Point, int, str]]]


def bar_of(graphics: SceneGraphics, layer: Layer) -> Bar | None:
    """Return that of a layer's fill, if it has one."""
    colors = graphics.layers[layer].scales.colors
    scales = [colors[each] for each in graphics.shown[layer].fills[:1] if each in colors]
    bars = [bar for bar in graphics.bars if bar.scale in scales]
    return bars[0] if bars else None


def draw(bar: Bar, right: float, top: float, height: int, theme: Theme) -> None:
    pen, font = imgui.get_background_draw_list(), imgui.get_font()
    boxes, texts = _laid_out(bar, round(right), round(top), height, theme)
    for box in boxes:
        pen.add_rect_filled(*box)
    for text in texts:
        pen.add_text(font, 1.17 * _EM, *text)


@lru_cache(maxsize=4)
def _laid_out(bar: Bar, right: int, top: int, height: int, theme: Theme) -> _Drawing:
    laid = legend.lay_out([bar], [], 0, (right, height), _EM, theme)
    boxes = [
        ((x, top + y), (x + width, top + y + tall), look.packed(tuple(color)))
        for x, y, width, tall, color in laid.boxes
    ]
    ink = look.packed(theme.ink)
    return boxes, [((round(each.x), round(top + each.y)), ink, each.text) for each in laid.texts]
