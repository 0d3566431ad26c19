"""Text pinned to points of the scene, and the choice of what fits in a view."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Booleans, Floats
from skyslice.scene.camera import View
from skyslice.scene.colors import Color
from skyslice.scene.text import Font


@dataclass(frozen=True, eq=False)
class Labels:
    """Texts beside their `anchors`: each on the side away from another point, or toward `side`."""

    texts: tuple[str, ...] = ()
    anchors: Floats = field(default_factory=lambda: np.empty((0, 3)))
    away_from: Floats | None = None
    side: tuple[float, float] = (0, -1)  # on the screen, y down
    gap: float = 0.4  # in units of the text's size
    strong: bool = False

    @cached_property
    def middle(self) -> Floats:
        return self.anchors.sum(axis=0) / len(self.anchors)

    def font(self, size: int) -> Font:
        return Font(size, bold=self.strong, halo=True)


class Text(NamedTuple):
    """A line of text by its top left corner, in pixels."""

    text: str
    x: float
    y: float
    font: Font
    color: Color


def place(
    groups: Sequence[Labels], view: View, size: int, color: Color, hidden: Booleans | None = None
) -> list[Text]:
    """Place labels in order, leaving out those that are hidden, off the picture or in the way."""
    named = [
        (text, font) for group in groups for font in [group.font(size)] for text in group.texts
    ]
    if not named:
        return []
    points = [g.anchors for g in groups] + [
        g.anchors if g.away_from is None else g.away_from for g in groups
    ]
    pixels, others = view.project(np.concatenate(points)).reshape(2, -1, 2)
    table = np.concatenate([_measured(g.texts, g.font(size), g.side, g.gap * size) for g in groups])
    halves, gaps, outward = table[:, :2], table[:, 4:], pixels - others
    lengths = np.hypot(*outward.T)[:, None]
    sides = np.where(lengths > 1e-9, outward / np.fmax(lengths, 1e-9), table[:, 2:4])
    centres = pixels + sides * gaps + np.clip(sides * 1.6, -1, 1) * halves
    shown = np.all((centres >= halves) & (centres + halves <= view.size), axis=1)
    if hidden is not None:
        shown &= ~hidden
    room, kept = (np.add(halves, (0.3 * size, 0.03 * size)))[shown], np.flatnonzero(shown).tolist()
    (x, y), (wide, high) = centres[shown].T, room.T
    in_way = (abs(x[:, None] - x) < wide[:, None] + wide) & (
        abs(y[:, None] - y) < high[:, None] + high
    )
    texts, corners, out = [], (centres - halves).tolist(), np.zeros(len(kept), bool)
    for row, (index, rivals) in enumerate(zip(kept, in_way.sum(axis=1).tolist(), strict=True)):
        if not out[row]:
            (text, font), (left, top) = named[index], corners[index]
            texts.append(Text(text, left, top, font, color))
            if rivals > 1:
                out |= in_way[row]
    return texts


@lru_cache(maxsize=64)
def _measured(texts: tuple[str, ...], font: Font, side: tuple[float, float], gap: float) -> Floats:
    rows = [(font.width(text) / 2, font.line_height / 2, *side, gap) for text in texts]
    return np.array(rows).reshape(-1, 5)
