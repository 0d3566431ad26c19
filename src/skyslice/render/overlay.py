"""Draws text and boxes from an atlas of words, rasterised at the size at which they are shown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import wgpu

from skyslice.errors import GraphicsError
from skyslice.render import gpu
from skyslice.render.programs import RenderPass, Resources
from skyslice.scene.colors import Color, to_bytes
from skyslice.scene.labels import Text
from skyslice.scene.legend import Box
from skyslice.scene.text import Font, words_of

_PLAIN_BOX = 0xFFFF


class _Place(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class _AtlasFull(Exception):
    pass


class _Atlas:
    """Words on shelves. When it is full, a fresh one is made."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.texture = gpu.get().texture((side, side), "rg8unorm", "COPY_DST")
        self._places: dict[tuple[str, Font], _Place] = {}
        self._x = self._y = self._shelf_height = 0

    def place_of(self, word: str, font: Font) -> _Place:
        if (word, font) not in self._places:
            picture = font.rasterise(word)[:, : self.side]
            height, width = picture.shape[:2]
            if self._x + width > self.side:
                self._x, self._y, self._shelf_height = 0, self._y + self._shelf_height, 0
            if self._y + height > self.side:
                raise _AtlasFull
            gpu.get().write_texture(self.texture, picture, self._x, self._y)
            self._places[word, font] = _Place(self._x, self._y, width, height)
            self._x, self._shelf_height = self._x + width, max(self._shelf_height, height)
        return self._places[word, font]


class _Sprites:
    def __init__(self) -> None:
        self.count = 0
        self.resources = Resources()
        self._buffer: wgpu.GPUBuffer | None = None
        self._shown: object = None

    def show(self, boxes: Sequence[Box], texts: Sequence[Text], atlas: _Atlas) -> None:
        if (shown := (boxes, texts, atlas)) == self._shown:
            return
        rows = [
            (box.x, box.y, box.width, box.height, _PLAIN_BOX, _PLAIN_BOX, *box.color)
            for box in boxes
        ]
        for text, left, top, font, color in texts:
            for word, advance in font.placed_words(text):
                x, y, width, height = atlas.place_of(word, font)
                corner = round(left) + advance - font.padding, round(top) - font.padding
                rows.append((*corner, width, height, x, y, *color))
        table = np.array(rows).reshape(-1, 10)[: gpu.QUADS_PER_INSTANCE]
        packed = np.hstack(
            [np.maximum(table[:, :6], 0).astype(np.uint16).view(np.uint8), to_bytes(table[:, 6:])]
        )
        self._buffer = gpu.get().grown(self._buffer, packed.nbytes)
        gpu.get().write(self._buffer, packed)
        self.resources.update(sprites=self._buffer, atlas=atlas.texture)
        self.count, self._shown = len(table), shown


class OverlayRenderer:
    """The legend and the labels are kept apart, because only the labels move with the camera."""

    def __init__(self) -> None:
        self._atlas: _Atlas | None = None
        self._legend, self._labels = _Sprites(), _Sprites()
        self._uniform = gpu.Uniform("overlay", "Overlay")

    def prepare(
        self,
        boxes: Sequence[Box],
        captions: Sequence[Text],
        labels: Sequence[Text],
        expected: Iterable[tuple[str, Font]],
        background: Color,
    ) -> None:
        """`expected` is text that another view may show; it is rasterised now, not then."""
        expected = list(expected)
        if not (boxes or captions or expected):
            self._legend.count = self._labels.count = 0
            self._atlas = None
            return
        self._atlas = self._atlas or _Atlas(512)
        for attempt in range(8):
            try:
                for text, font in expected:
                    for word in words_of(text):
                        self._atlas.place_of(word, font)
                self._legend.show(boxes, captions, self._atlas)
                self._labels.show((), labels, self._atlas)
                break
            except _AtlasFull:
                self._atlas = _Atlas(min(self._atlas.side << bool(attempt), gpu.LARGEST_TEXTURE))
        else:
            raise GraphicsError(
                "The picture's text does not fit in a texture. Use fewer labels, or a smaller size."
            )
        for sprites in (self._legend, self._labels):
            sprites.resources.update(overlay=self._uniform.set(halo=(*background[:3], 0.85)))

    def draw(self, render: RenderPass) -> None:
        for sprites in (self._labels, self._legend):
            render.quads("overlay", frozenset(), sprites.resources, sprites.count)
