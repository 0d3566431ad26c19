"""A texture of words, each rasterised once, at the size at which it is shown."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from skyslice.annotation.text import DIGITS, Font, advance, words_of
from skyslice.base.errors import GraphicsError
from skyslice.gpu.context import gpu
from skyslice.gpu.device import LARGEST_TEXTURE

Made = TypeVar("Made")
Patch: TypeAlias = tuple[int, int, int, int]  # width and height, and x and y in the atlas

_SMALLEST = 1024  # texels a side
_MOST_KEPT = 4096  # words or lines whose layout is remembered


class _AtlasFull(Exception):
    pass


class _Patches(dict[tuple[str, Font, str], Patch]):
    """Pictures on shelves, by their text, font and heading. Each is made when it is looked up."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.texture = gpu.device.texture((side, side), "rg8unorm", "COPY_DST")
        self._x = self._y = self._shelf_height = 0
        self._unsent: list[tuple[int, NDArray[np.uint8]]] = []  # on this shelf, each with its x

    def __missing__(self, key: tuple[str, Font, str]) -> Patch:
        text, font, heading = key
        is_digit = not text[1:] and text in DIGITS and not heading
        for each in DIGITS if is_digit else [text]:  # a drag soon needs the other digits too
            picture = font.rasterise_under(heading, each) if heading else font.rasterise(each)
            self[each, font, heading] = self._shelve(picture[:, : self.side])
        return self[key]

    def send(self) -> None:
        """Upload the new pictures of the last shelf, all in one."""
        if self._unsent:
            left = self._unsent[0][0]
            strip = np.zeros((self._shelf_height - 1, self._x - 1 - left, 2), np.uint8)
            for x, picture in self._unsent:
                strip[: picture.shape[0], x - left : x - left + picture.shape[1]] = picture
            gpu.device.write_texture(self.texture, strip, left, self._y)
            self._unsent = []

    def _shelve(self, picture: NDArray[np.uint8]) -> Patch:
        height, width = picture.shape[:2]
        if self._x + width > self.side:
            self.send()
            self._x, self._y, self._shelf_height = 0, self._y + self._shelf_height, 0
        if self._y + height > self.side or (width == self.side < LARGEST_TEXTURE):
            raise _AtlasFull
        x, self._unsent = self._x, [*self._unsent, (self._x, picture)]
        # A texel between pictures keeps them apart where they are filtered.
        self._x = x + width + 1
        if height >= self._shelf_height:
            self._shelf_height = height + 1
        return width, height, x, self._y


class Atlas:
    """What is in it never moves, so whoever has used it can go on with it when it is full."""

    def __init__(self, side: int) -> None:
        self.side, self.patches = side, _Patches(side)
        self.texture = self.patches.texture
        self._words: dict[tuple[str, Font], Sequence[tuple[float, ...]]] = {}
        self._lines: dict[tuple[str, Font], NDArray[np.int32]] = {}

    def sprites_of(self, line: str, font: Font) -> NDArray[np.int32]:
        """Return a line's pictures from its top left corner, as overlay.wgsl takes them."""
        if (line, font) not in self._lines:
            if len(self._lines) + len(self._words) > _MOST_KEPT:
                self._words, self._lines = {}, {}
            known, rows, x = self._words, [], -float(font.padding)
            for word in words_of(line):
                pieces = known[word, font] if (word, font) in known else self._lay_out(word, font)
                for start, *rest in pieces:
                    rows += [(x + start, *rest)]
                x += advance(font, word + " ")
            self._lines[line, font] = np.rint(np.array(rows)).astype(np.int32).reshape(-1, 8)
        return self._lines[line, font]

    def _lay_out(self, word: str, font: Font) -> Sequence[tuple[float, ...]]:
        top, patches = -font.padding, self.patches
        pieces = [(x, top, *patches[piece, font, ""], 0, 0) for piece, x in font.pieces_of(word)]
        self._words[word, font] = pieces
        return pieces


class Atlases:
    """The atlas that new words go into. When it is full, a fresh one takes its place."""

    def __init__(self) -> None:
        self._atlas: Atlas | None = None

    def use(self, lay_out: Callable[[Atlas], Made]) -> tuple[Atlas, Made]:
        """Run a function that looks words up, again on a fresh or a larger atlas if need be."""
        atlas, is_fresh = self._atlas or Atlas(_SMALLEST), self._atlas is None
        while True:
            try:
                self._atlas, made = atlas, lay_out(atlas)
                atlas.patches.send()
                return atlas, made
            except _AtlasFull:
                if is_fresh and atlas.side == LARGEST_TEXTURE:
                    self._atlas = None
                    raise GraphicsError(
                        "The text does not fit in a texture. Use fewer labels."
                    ) from None
                atlas, is_fresh = Atlas(2 * atlas.side if is_fresh else atlas.side), True
