"""Draws text and boxes from an atlas of words, rasterised at the size at which they are shown."""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import wgpu

from skyslice.base.errors import GraphicsError
from skyslice.render import gpu
from skyslice.render.phases import Phase
from skyslice.render.programs import Commands, Resources
from skyslice.render.targets import Targets
from skyslice.scene.colors import Color, to_bytes
from skyslice.scene.labels import Text
from skyslice.scene.legend import Box
from skyslice.scene.text import Font

_PLAIN_BOX = (0xFFFF, 0xFFFF)
_SPRITE = struct.Struct("8H")
_MOST_LINES = 4096
_SMALLEST_ATLAS = 512

_Word = tuple[
    int, int, int, int, int
]  # its distance along the line; width, height; x, y in the atlas


class _AtlasFull(Exception):
    pass


class _Atlas:
    """Words on shelves. When it is full, a fresh one is made."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.texture = gpu.get().texture((side, side), "rg8unorm", "COPY_DST")
        self._words: dict[tuple[str, Font], tuple[int, int, int, int]] = {}
        self._lines: dict[tuple[str, Font], list[_Word]] = {}
        self._expected: object = None
        self._x = self._y = self._shelf_height = 0

    def expect(self, groups: Sequence[tuple[Iterable[str], Font]]) -> None:
        if groups != self._expected:
            for texts, font in groups:
                for text in texts:
                    self.words_of(text, font)
            self._expected = groups

    def rows_of(self, text: Text) -> bytes:
        """Return a sprite for each word, as overlay.wgsl takes them."""
        left, top = round(text.x) - text.font.padding, max(round(text.y) - text.font.padding, 0)
        halves = _halves_of(text.color)
        rows = b""
        for advance, width, height, x, y in self.words_of(text.text, text.font):
            rows += _SPRITE.pack(
                min(max(left + advance, 0), 0xFFFF), top, width, height, x, y, *halves
            )
        return rows

    def words_of(self, line: str, font: Font) -> list[_Word]:
        if (line, font) not in self._lines:
            if len(self._lines) > _MOST_LINES:
                self._lines.clear()
            self._lines[line, font] = [
                (x, *self._place(word, font)) for word, x in font.placed_words(line)
            ]
        return self._lines[line, font]

    def _place(self, word: str, font: Font) -> tuple[int, int, int, int]:
        if (word, font) not in self._words:
            picture = font.rasterise(word)[:, : self.side]
            height, width = picture.shape[:2]
            if self._x + width > self.side:
                self._x, self._y, self._shelf_height = 0, self._y + self._shelf_height, 0
            if self._y + height > self.side or (width == self.side < gpu.LARGEST_TEXTURE):
                raise _AtlasFull
            gpu.get().write_texture(self.texture, picture, self._x, self._y)
            self._words[word, font] = width, height, self._x, self._y
            self._x, self._shelf_height = self._x + width, max(self._shelf_height, height)
        return self._words[word, font]


class _Sprites:
    def __init__(self) -> None:
        self.count = 0
        self.resources = Resources()
        self._buffer: wgpu.GPUBuffer | None = None
        self._shown: Any = None
        self._rows: dict[Text, bytes] = {}
        self._boxes = b""

    def show(self, boxes: Sequence[Box], texts: Sequence[Text], atlas: _Atlas) -> None:
        if (shown := (boxes, texts, atlas)) == self._shown:
            return
        known = self._rows if self._shown and self._shown[2] is atlas else {}
        self._rows = {text: known.get(text) or atlas.rows_of(text) for text in texts}
        if not self._shown or boxes != self._shown[0]:
            self._boxes = b"".join(map(_row_of, boxes))
        rows = [self._boxes, *self._rows.values()]
        packed = np.frombuffer(b"".join(rows)[: 16 * gpu.QUADS_PER_INSTANCE], np.uint16)
        self._buffer = gpu.get().grown(self._buffer, packed.nbytes)
        gpu.get().write(self._buffer, packed)
        self.resources.update(sprites=self._buffer, atlas=atlas.texture)
        self.count, self._shown = len(packed) // 8, shown


@lru_cache(maxsize=4096)
def _row_of(box: Box) -> bytes:
    return _SPRITE.pack(
        *(max(number, 0) for number in box[:4]), *_PLAIN_BOX, *_halves_of(box.color)
    )


@lru_cache(maxsize=4096)
def _halves_of(color: Color) -> list[int]:
    return to_bytes(color).view(np.uint16).tolist()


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
        expected: Sequence[tuple[Iterable[str], Font]],
        background: Color,
    ) -> None:
        """`expected` is text that another view may show; it is rasterised now, and not then."""
        if not (boxes or captions or expected):
            self._legend.count = self._labels.count = 0
            self._atlas = None
            return
        atlas, fresh = self._atlas or _Atlas(_SMALLEST_ATLAS), self._atlas is None
        while True:
            try:
                atlas.expect(expected)
                self._legend.show(boxes, captions, atlas)
                self._labels.show((), labels, atlas)
                break
            except _AtlasFull:
                if fresh and atlas.side == gpu.LARGEST_TEXTURE:
                    raise GraphicsError(
                        "The text does not fit in a texture. Use fewer labels."
                    ) from None
                atlas, fresh = _Atlas(atlas.side * (1 + fresh)), True
        self._atlas, halo = atlas, self._uniform.set(halo=(*background[:3], 0.85))
        for sprites in (self._legend, self._labels):
            sprites.resources.update(overlay=halo)

    def draw(self, frame: Resources, targets: Targets) -> None:
        if self._labels.count or self._legend.count:
            commands = Commands()
            with commands.render(frame, targets.color, targets.depth, None) as render:
                render.phase = Phase.OVERLAY
                for sprites in (self._labels, self._legend):
                    render.quads("overlay", frozenset(), sprites.resources, sprites.count)
            commands.submit()
