"""Text pinned to points of the scene, and the choice of what fits in a view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skyslice.arrays import Floats
from skyslice.scene.camera import View
from skyslice.scene.colors import Color
from skyslice.scene.text import Font


@dataclass(frozen=True, eq=False)
class Label:
    """Text beside `anchor`: on the side away from another point, or else toward `side`."""

    text: str
    anchor: Floats
    away_from: Floats | None = None
    side: tuple[float, float] = (0, -1)  # on the screen, y down
    gap: float = 0.4  # in units of the text's size
    strong: bool = False


class Text(NamedTuple):
    """A line of text by its top left corner, in pixels."""

    text: str
    x: float
    y: float
    font: Font
    color: Color


def font_of(label: Label, size: int) -> Font:
    return Font(size, bold=label.strong, halo=True)


def place(labels: Sequence[Label], view: View, size: int, color: Color) -> list[Text]:
    """Place labels in order, leaving out those off the picture or in the way."""
    if not labels:
        return []
    anchors = np.array([label.anchor for label in labels])
    others = np.array([x.anchor if x.away_from is None else x.away_from for x in labels])
    pixels = view.project(anchors)
    outward = pixels - view.project(others)
    lengths = np.hypot(*outward.T)[:, None]
    sides = np.where(lengths > 1e-9, outward / np.fmax(lengths, 1e-9), [x.side for x in labels])
    fonts = [font_of(label, size) for label in labels]
    halves = (
        np.array([(f.width(x.text), f.line_height) for x, f in zip(labels, fonts, strict=True)]) / 2
    )
    gaps = np.array([[label.gap * size] for label in labels])
    centres = pixels + sides * gaps + np.clip(sides * 1.6, -1, 1) * halves
    shown = np.all((centres >= halves) & (centres + halves <= view.size), axis=1)
    room = halves + np.array([0.3, 0.03]) * size
    collides = np.all(np.abs(centres[:, None] - centres) < room[:, None] + room, axis=-1)
    texts = []
    for index in np.flatnonzero(shown).tolist():
        if shown[index]:
            x, y = (centres[index] - halves[index]).tolist()
            texts.append(Text(labels[index].text, x, y, fonts[index], color))
            shown &= ~collides[index]
    return texts
