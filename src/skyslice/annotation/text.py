"""Measures and rasterises text in DejaVu Sans, at the size in pixels at which it is shown."""

import importlib.util
import re
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from skyslice.scene.colors import Color

DIGITS = "0123456789."
HALO_OPACITY = 0.85

_PIECES = re.compile(r"[\d.]|[^\d.]+")
_NUMBER = re.compile(r"−?[0-9.]+")
_LONGEST_WORD = 48


class Font(NamedTuple):
    size: int  # pixels
    bold: bool = False
    halo: bool = False

    @property
    def padding(self) -> int:
        """Pixels round a word's picture, for its halo and overhanging strokes."""
        return self.size // 6 + 1

    @property
    def line_height(self) -> int:
        return round(self.size * 1.2)

    @property
    def ascent(self) -> int:
        """Pixels from the top of a line to its baseline."""
        return _face(self).getmetrics()[0]

    @property
    def halo_width(self) -> int:
        return max(self.size // 7, 1)

    def width(self, text: str) -> float:
        return sum([advance(self, word + " ") for word in words_of(text)]) - advance(self, " ")

    def pieces_of(self, word: str) -> list[tuple[str, float]]:
        """Return the pieces in which a word is rasterised, each with its distance from the start.

        Numbers come a digit at a time, because a drag makes new ones in every frame.
        """
        pieces, x = [], 0.0
        for piece in _PIECES.findall(word):
            pieces += [(piece, x)]
            x += advance(self, piece)
        return pieces

    def rasterise(self, word: str) -> NDArray[np.uint8]:
        """Return the coverage of the letters and of their halo, on (row, column, 2)."""
        picture = np.zeros((*_picture_size(self, advance(self, word)), 2), np.uint8)
        for letter, x in zip(word, _starts(self, word), strict=True):
            glyph, part = _glyph(self, letter), picture[:, x:]
            part = part[:, : glyph.shape[1]]
            np.maximum(part, glyph[:, : part.shape[1]], out=part)
        return picture

    def rasterise_under(self, heading: str, word: str) -> NDArray[np.uint8]:
        """Return a word under a large letter, which is in the middle of the picture."""
        large = Font(2 * self.size, bold=True, halo=True)
        letter = large.rasterise(heading)[large.padding : -large.padding]
        parts = letter, self.rasterise(word)[self.padding :]
        room = [max(part.shape[1] for part in parts) - part.shape[1] for part in parts]
        letter, under = (
            np.pad(part, ((0, 0), (spare // 2, (spare + 1) // 2), (0, 0)))
            for part, spare in zip(parts, room, strict=True)
        )
        return np.concatenate([np.zeros_like(under), letter, under])


class Text(NamedTuple):
    """A line of text by its top left corner, in pixels."""

    text: str
    x: float
    y: float
    font: Font
    color: Color


class Print(NamedTuple):
    """A picture with no letters in it, and the texts that belong on it."""

    picture: NDArray[np.uint8]
    texts: list[Text]
    background: Color


def words_of(text: str) -> list[str]:
    keep = _LONGEST_WORD // 2
    return [f"{w[:keep]}…{w[1 - keep :]}" if w[_LONGEST_WORD:] else w for w in text.split()]


@lru_cache(maxsize=256)
def _picture_size(font: Font, length: float) -> tuple[int, int]:
    """Return the height and width of the picture of a word that is `length` pixels long."""
    return font.line_height + 2 * font.padding, round(length) + 2 * font.padding


def _starts(font: Font, word: str) -> list[int]:
    """Return the pixels from a word's start to each of its letters."""
    if _NUMBER.fullmatch(word):  # whose letters are not kerned; a drag makes many of these
        starts = accumulate(map(partial(advance, font), word[:-1]), initial=0.0)
        return [*map(round, starts)]
    ends = [advance(font, word[: n + 1]) - advance(font, letter) for n, letter in enumerate(word)]
    return np.maximum(np.rint(ends), 0).astype(int).tolist()


@lru_cache(maxsize=512)
def _glyph(font: Font, letter: str) -> NDArray[np.uint8]:
    """Words are put together from these, because FreeType takes a millisecond for each."""
    height, width = _picture_size(font, advance(font, letter))
    planes = [Image.new("L", (width, height)) for _ in range(2)]
    strokes = [0, font.halo_width] if font.halo else [0]
    for plane, stroke in zip(planes, strokes, strict=False):
        ImageDraw.Draw(plane).text(
            (font.padding,) * 2, letter, 255, _face(font), stroke_width=stroke
        )
    return np.stack([np.asarray(plane) for plane in planes], axis=-1)


@lru_cache(maxsize=16)
def _face(font: Font) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(font.bold), font.size, layout_engine=ImageFont.Layout.BASIC)


def font_file(bold: bool = False) -> Path:
    """Find matplotlib's font, without the cost of importing it."""
    matplotlib = importlib.util.find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return Path(matplotlib.origin).parent / "mpl-data/fonts/ttf" / name


@lru_cache(maxsize=4096)
def advance(font: Font, text: str) -> float:
    """Return the pixels from a text's start to where the next would start."""
    if text[1:] and text[-1] in DIGITS:
        return advance(font, text[:-1]) + advance(font, text[-1])
    pieces = _PIECES.findall(text)
    if pieces[1:]:
        return advance(font, text.removesuffix(pieces[-1])) + advance(font, pieces[-1])
    return _face(font).getlength(text)
