"""The plan: a small chart of a horizontal section from straight above, beside the 3-D view.

In 3-D, a vertical section always hides part of the map that it stands in.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skyslice.fields.paths import Columns
from skyslice.scene import axes, basemap, captions, labels, legend
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme
from skyslice.scene.labels import Labels, Text
from skyslice.scene.layouts import FlatLayout, MapLayout, ProjectedLayout
from skyslice.scene.model import SceneModel
from skyslice.scene.polylines import Polyline
from skyslice.scene.sections import HorizontalSection, VerticalSection
from skyslice.scene.sheets import wall_foot
from skyslice.tasks.remembering import remembered

_LOOKING_DOWN = np.diag([1.0, -1.0, -1.0])
_BORDER = 4  # em round the chart, for its labels
_WIDEST, _TALLEST = 0.27, 0.58  # of the picture


@dataclass(frozen=True, eq=False)
class Plan:
    """`view` fills the rectangle of its size whose top left `corner` is given in the picture."""

    level: HorizontalSection
    view: View
    corner: tuple[int, int]
    paths: list[Polyline]
    texts: list[Text]


def plan_of(model: SceneModel, size: tuple[int, int], pixel_ratio: float) -> Plan | None:
    layout, levels = model.layout(), model.shown(HorizontalSection)
    em = legend.text_size(size, pixel_ratio)
    if not (
        model.plan
        and levels
        and isinstance(layout, MapLayout | ProjectedLayout)
        and size[0] >= 70 * em
    ):
        return None
    letters = captions.waypoint_letters(model)
    walls = tuple((wall.columns, letters[wall]) for wall in model.shown(VerticalSection))
    return _plan(levels[0], levels[0].level, walls, layout, model.theme, size, pixel_ratio)


@remembered(2)
def _plan(
    level: HorizontalSection,
    pressure: float | None,
    walls: tuple[tuple[Columns, tuple[str, ...]], ...],
    layout: FlatLayout,
    theme: Theme,
    size: tuple[int, int],
    pixel_ratio: float,
) -> Plan:
    em = legend.text_size(size, pixel_ratio)
    first, last = layout.bounds.corners[[0, -1]]
    extent = (last - first)[:2]
    focal = float(np.min(np.multiply(size, (_WIDEST, _TALLEST)) / extent))
    width, height = (round(side) + 2 * _BORDER * em for side in extent * focal)
    corner = round(size[0] - 7.2 * em) - width, round(0.545 * size[1] + em - height / 2)
    eye = (first + last) / 2 + (0, 0, layout.height_of_pressure(layout.top))
    view = View(eye, _LOOKING_DOWN, (width, height), focal, False, float(eye[2]), pixel_ratio)

    south, _, west, _ = basemap.graticule_labels(layout)
    named = [axes.waypoint_labels(columns, layout, names) for columns, names in walls]
    title = Labels(
        (f"{pressure:.5g} hPa from above" if pressure else "From above",),
        np.array([[eye[0], last[1], 0]]),
        strong=True,
    )
    placed = labels.place([title, *named, south, west], view, em, theme.ink)
    texts = [text._replace(x=text.x + corner[0], y=text.y + corner[1]) for text in placed]
    return Plan(level, view, corner, [_path(columns, layout, theme) for columns, _ in walls], texts)


@lru_cache(maxsize=8)
def _path(columns: Columns, layout: FlatLayout, theme: Theme) -> Polyline:
    return Polyline(wall_foot(columns, layout), theme.ink, 2.5)
