"""Texts beside points, placed when the figure is drawn: only then is its size known."""

import math
from collections.abc import Sequence

from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

_CORNERS = (1, 1), (-1, 1), (1, -1), (-1, -1)
_ACROSS = {1: "left", 0: "center", -1: "right"}
_UPWARD = {1: "bottom", 0: "center", -1: "top"}
_ASIDE = 0.38  # the sine of 22.5°, from which a direction counts toward a side
_ROOM = 1.5  # points round a minor label
# Behind a text, which then shows on any fill.
BACKING = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.6, "linewidth": 0}


class PointLabel(Annotation):
    """A text on one side of its point, or else at the first free corner. With none, it is left out.

    `toward` is that side, with y up, and `gap` is in points. It gives way to those that come before
    it among its `rivals`. A `minor` one gives way to all that are not, and to inset axes.
    """

    def __init__(
        self,
        text: str,
        place: tuple[float, float],
        toward: tuple[float, float],
        gap: float,
        rivals: Sequence["PointLabel"],
        minor: bool = False,
    ) -> None:
        super().__init__(text, place, (0, 0), textcoords="offset points", bbox=BACKING)
        self.set_in_layout(False)
        self.box: Bbox | None = None  # where it was last drawn
        least = _ASIDE * math.hypot(*toward)
        x, y = (int(part > least) - int(part < -least) for part in toward)
        self._sides, self._gap = dict.fromkeys([(x, y), *_CORNERS]), gap
        self._rivals, self._rank = rivals, (minor, len(rivals))

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes
        taken = [each.box for each in self._rivals if each.box and each._rank < self._rank]
        if self._rank[0]:
            taken += [inset.bbox for inset in self.axes.child_axes]
            taken = [box.padded(_ROOM * self.axes.figure.dpi / 72) for box in taken]
        self.box = None
        for x, y in self._sides if self.get_visible() else ():
            self.set(position=(x * self._gap, y * self._gap), ha=_ACROSS[x], va=_UPWARD[y])
            box = self.get_window_extent(renderer)
            if self.axes.bbox.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                self.box = box
                super().draw(renderer)
                return
