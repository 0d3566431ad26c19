"""Waypoints' names on a flat map, placed when it is drawn: only then is its size known."""

from collections.abc import Sequence
from itertools import product

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from skyslice.base.arrays import Floats

_GAP = 3  # points between a waypoint and its name
_CORNERS = list(product((("bottom", _GAP), ("top", -_GAP)), (("left", _GAP), ("right", -_GAP))))


class WaypointLabel(Annotation):
    """A name at the first corner of its point that is free. With none, it is left out."""

    box: Bbox | None = None  # where it was last drawn

    def draw(self, renderer: RendererBase) -> None:
        assert isinstance(self.axes, Axes)
        labels = [each for each in self.axes.texts if isinstance(each, WaypointLabel)]
        taken = [each.box for each in labels[: labels.index(self)] if each.box]
        self.box = None
        for (upright, y), (sideways, x) in _CORNERS:
            self.set(position=(x, y), horizontalalignment=sideways, verticalalignment=upright)
            box = self.get_window_extent(renderer)
            if self.axes.bbox.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                self.box = box
                super().draw(renderer)
                return


def label(ax: Axes, names: Sequence[str], points: Floats, size: float) -> None:
    """Name a path's waypoints. Where there is not room for all, its ends come first."""
    order = [0, len(names) - 1, *range(len(names))]
    places = [(x, y) for x, y in points.round(6).tolist()]
    for name, place in dict.fromkeys((names[index], places[index]) for index in order):
        ax.add_artist(
            WaypointLabel(
                name,
                place,
                (_GAP, _GAP),
                textcoords="offset points",
                fontsize=size,
                fontweight="bold",
                bbox={"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.6, "linewidth": 0},
                zorder=8,
                in_layout=False,
            )
        )
