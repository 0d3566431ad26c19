"""Measures and rasterises text in DejaVu Sans, at the size in pixels at which it is shown."""

import importlib.util
import re
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DECIMAL = re.compile(r"\d+\.\d+")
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

    def width(self, text: str) -> float:
        return sum(_advance(self, word + " ") for word in words_of(text)) - _advance(self, " ")

    def placed_words(self, text: str) -> list[tuple[str, int]]:
        """Return each word with its distance from the start of the line.

        A decimal comes a digit at a time, because a dragged level makes a new one every frame.
        """
        placed, x = [], 0.0
        for word in words_of(text):
            if _DECIMAL.fullmatch(word) and self.bold:
                starts = accumulate((_advance(self, letter) for letter in word), initial=x)
                placed += [
                    (letter, round(start)) for letter, start in zip(word, starts, strict=False)
                ]
            else:
                placed.append((word, round(x)))
            x += _advance(self, word + " ")
        return placed

    def rasterise(self, word: str) -> NDArray[np.uint8]:
        """Return the coverage of the letters and of their halo, on (row, column, 2)."""
        picture = np.zeros(
            (len(_glyph(self, " ")), round(_advance(self, word)) + 2 * self.padding, 2), np.uint8
        )
        for index, letter in enumerate(word):
            x = max(round(_advance(self, word[: index + 1]) - _advance(self, letter)), 0)
            part = picture[:, x : x + _glyph(self, letter).shape[1]]
            np.maximum(part, _glyph(self, letter)[:, : part.shape[1]], out=part)
        return picture


def words_of(text: str) -> list[str]:
    keep = _LONGEST_WORD // 2
    return [w if len(w) <= _LONGEST_WORD else f"{w[:keep]}…{w[1 - keep :]}" for w in text.split()]


@lru_cache(maxsize=64)
def typeset_units(units: str) -> str:
    """Turn ``m s**-1`` and ``m s-1`` into ``m s⁻¹``."""
    return re.sub(
        r"(?<=[A-Za-z])(?:\*\*|\^)?(-?\d)\b", lambda power: power[1].translate(_SUPERSCRIPTS), units
    )


@lru_cache(maxsize=512)
def _glyph(font: Font, letter: str) -> NDArray[np.uint8]:
    """Words are put together from these, because FreeType takes a millisecond for each."""
    size = round(_advance(font, letter)) + 2 * font.padding, font.line_height + 2 * font.padding
    planes = [Image.new("L", size) for _ in range(2)]
    strokes = [0, max(font.size // 7, 1)] if font.halo else [0]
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
def _advance(font: Font, text: str) -> float:
    return _face(font).getlength(text)
