"""Sets values into contours: where a line is straight and has room, and never over one another.

matplotlib's `clabel` measures and places each line's label by itself, which takes longer than all
else on a chart, and lets labels meet where lines are close. Lengths here are points.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.contour import ContourSet
from matplotlib.path import Path
from matplotlib.text import Text

from skyslice.annotation.text import Font
from skyslice.base.arrays import Booleans, Floats, Integers
from skyslice.flat.chart import Chart, Depth
from skyslice.scene.colors import Color

_SIZE = 7
_REPEAT = 60  # letters' sizes of a line, for each of its labels
_LEAST_STRAIGHT = 0.85  # a label's chord, as a share of the line that it replaces
_MEASURE = Font(64)
_DIGIT_HEIGHT = 0.73  # of the letters' size


class _Line(NamedTuple):
    """The pieces of one level's contour."""

    points: Floats
    along: Floats  # the way to each point, with a jump to the next piece
    piece: Integers


class _Places(NamedTuple):
    """Where a label could stand on a line."""

    along: Floats
    middle: Floats
    chord: Floats
    piece: Integers
    cost: Floats
    is_crowded: Booleans  # whether it would cut other lines


class _Box(NamedTuple):
    """What a label covers."""

    middle: Floats
    way: Floats  # of its baseline, of length 1
    width: float
    height: float


class _Value(Text):
    """A short text, centred on its place. It is drawn without matplotlib's layout of lines."""

    def draw(self, renderer: RendererBase) -> None:
        x, y = self.get_transform().transform(self.get_position())
        if not (self.get_visible() and self.axes and self.axes.bbox.contains(x, y)):
            return
        text, font, angle = self.get_text(), self.get_fontproperties(), self.get_rotation()
        size = font.get_size_in_points() * cast(float, renderer.points_to_pixels(1))
        width = size * _MEASURE.width(text) / _MEASURE.size
        across, up = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x -= (across * width - up * _DIGIT_HEIGHT * size) / 2
        y -= (up * width + across * _DIGIT_HEIGHT * size) / 2
        if renderer.flipy():
            y = renderer.get_canvas_width_height()[1] - y
        context = renderer.new_gc()
        context.set_foreground(self.get_color())
        renderer.draw_text(context, x, y, text, font, angle)
        context.restore()


def label(chart: Chart, sets: Sequence[ContourSet], texts: Mapping[float, str]) -> None:
    """Label those levels of some contours that have a text, and open all lines under it."""
    ax, size = chart.ax, chart.font(_SIZE)
    ax.apply_aspect()
    to_points = 72 / ax.figure.dpi
    frame = ax.bbox.get_points() * to_points
    paths = [
        (contours, index, path)
        for contours in sets
        for index, path in enumerate(contours.get_paths())
        if len(path) > 1
    ]
    if not paths:
        return
    lines = [_line_of(ax.transData.transform(p.vertices) * to_points, p) for _, _, p in paths]
    crowding, boxes = _Crowding(lines, chart.barb_points, frame, 1.5 * size), []
    for (contours, index, _), line in zip(paths, lines, strict=True):
        if not (text := texts.get(np.asarray(contours.levels)[index])):
            continue
        width = size * (_MEASURE.width(text) / _MEASURE.size + 0.4)
        places = _places_on(line, width, size, frame, crowding)
        colors = np.asarray(contours.get_edgecolor())
        for best in _choose(places, line, width, size, chart.contour_labels):
            way = places.chord[best] / np.hypot(*places.chord[best])
            boxes.append(_Box(places.middle[best], way, width, size))
            _write(chart, text, boxes[-1], tuple(colors[index % len(colors)]))
    for (contours, index, path), line, gaps in zip(paths, lines, _gaps(lines, boxes), strict=True):
        if len(gaps):
            own = list(contours.get_paths())
            own[index] = _opened(path, line, gaps)
            contours.set_paths(own)


def _write(chart: Chart, text: str, box: _Box, color: Color) -> None:
    ax = chart.ax
    x, y = ax.transData.inverted().transform(box.middle * ax.figure.dpi / 72)
    angle = (np.degrees(np.arctan2(box.way[1], box.way[0])) + 90) % 180 - 90
    words = _Value(
        x, y, text, color=color, rotation=angle, rotation_mode="anchor",
        horizontalalignment="center", verticalalignment="center_baseline",
    )  # fmt: skip
    words.set_fontsize(box.height)
    words.set_zorder(Depth.GLYPHS + 0.5)
    words.set_in_layout(False)
    ax.add_artist(words)


def _line_of(points: Floats, path: Path) -> _Line:
    starts = np.asarray(path.codes) == Path.MOVETO
    steps = np.nan_to_num(np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T))
    return _Line(points, np.cumsum(np.where(starts, 1e-3, steps)), np.cumsum(starts) - 1)


class _Crowding:
    """How many lines pass through each square of a chart, and how much of barbs lies in it."""

    def __init__(self, lines: list[_Line], barbs: list[Floats], frame: Floats, side: float) -> None:
        self._corner, self._side = frame[0], side
        self._shape = ((frame[1] - frame[0]) // side).astype(int) + 1
        squares = np.concatenate([self._square_of(line.points) for line in lines])
        lengths = np.concatenate([np.diff(line.along, prepend=0) for line in lines])
        self._lines = np.bincount(squares, np.minimum(lengths / side, 1), self._shape.prod())
        feathered = self._square_of(np.concatenate([np.empty((0, 2)), *barbs]))
        self._barbs = np.bincount(feathered, minlength=self._shape.prod())

    def barbs_at(self, points: Floats) -> Floats:
        return np.asarray(self._barbs[self._square_of(points)], float)

    def at(self, points: Floats) -> Floats:
        return np.asarray(self._lines[self._square_of(points)], float)

    def _square_of(self, points: Floats) -> Integers:
        place = np.clip(np.nan_to_num(points - self._corner) / self._side, 0, self._shape - 1)
        column, row = place.astype(int).T
        return column * self._shape[1] + row


def _places_on(
    line: _Line, width: float, size: float, frame: Floats, crowding: _Crowding
) -> _Places:
    along = np.arange(width, line.along[-1] - width, max(size, line.along[-1] / 4000))
    reach = along + width * np.array([[-1], [-0.5], [0.5], [1]])
    pieces = line.piece[np.searchsorted(line.along, reach[::3])]
    start, end = np.stack([np.interp(reach[1:3], line.along, x) for x in line.points.T], axis=-1)
    middle, chord = (start + end) / 2, end - start
    straightness = np.hypot(*chord.T) / width
    is_inside = (
        np.abs(middle - frame.mean(axis=0)) + np.abs(chord) / 2 < (frame[1] - frame[0] - size) / 2
    )
    fits = (pieces[0] == pieces[1]) & (straightness > _LEAST_STRAIGHT) & is_inside.all(axis=1)
    others = crowding.at(middle)
    cost = 20 * (1 - straightness) + others + np.abs(chord[:, 1]) / width
    cost += sum(crowding.barbs_at(each) for each in (start, middle, end))
    return _Places(
        along[fits], middle[fits], chord[fits], pieces[0][fits], cost[fits], others[fits] > 2.5
    )


def _choose(
    places: _Places, line: _Line, width: float, size: float, taken: list[tuple[float, float, float]]
) -> list[int]:
    """Return the cheapest places of each piece. `taken` gains their middles and their radii."""
    cost, chosen = places.cost.copy(), []
    if taken and len(cost):
        others = np.array(taken)
        apart = np.linalg.norm(places.middle[:, None] - others[:, :2], axis=2) - others[:, 2]
        gap = apart.min(axis=1) - width / 2
        least = np.where(places.is_crowded, width, 0.2 * size)
        cost = np.where(gap > least, cost + size / (size + np.abs(gap)), np.inf)
    lengths = np.bincount(line.piece, np.diff(line.along, prepend=0))
    wanted = np.ceil(lengths / (_REPEAT * size))
    while len(cost) and np.isfinite(cost[best := int(cost.argmin())]):
        chosen.append(best)
        taken.append((places.middle[best, 0], places.middle[best, 1], width / 2))
        wanted[piece := places.piece[best]] -= 1
        reach = _REPEAT * size / 2 if wanted[piece] else np.inf
        cost[(places.piece == piece) & (np.abs(places.along - places.along[best]) < reach)] = np.inf
        cost[np.hypot(*(places.middle - places.middle[best]).T) < 2 * width] = np.inf
    return chosen


def _gaps(lines: list[_Line], boxes: list[_Box]) -> list[Floats]:
    """Return the stretches of each line that lie under any box, as rows of (start, end)."""
    points, along, piece = (np.concatenate(each) for each in zip(*lines, strict=True))
    owner = np.repeat(np.arange(len(lines)), [len(line.along) for line in lines])
    is_segment = (np.diff(piece) == 0) & (np.diff(owner) == 0)
    (left, bottom), (right, top) = (f(points[:-1], points[1:]).T.copy() for f in (np.fmin, np.fmax))
    found = [np.empty((0, 3))]
    for (x, y), (across, up), width, height in boxes:
        is_near = (
            (left < x + width) & (right > x - width) & (bottom < y + width) & (top > y - width)
        )
        near = np.flatnonzero(is_near & is_segment)
        start, end = (points[[near, near + 1]] - (x, y)) @ np.array([[across, -up], [up, across]])
        step = np.where(end == start, 1e-9, end - start)
        shares = (np.array([[[-0.5]], [[0.5]]]) * (width, height) - start) / step
        enters = shares.min(axis=0).max(axis=1).clip(0, 1)
        leaves = shares.max(axis=0).min(axis=1).clip(0, 1)
        ends = [along[near] + each * (along[near + 1] - along[near]) for each in (enters, leaves)]
        found.append(np.column_stack([owner[near], *ends])[enters < leaves])
    table = np.concatenate(found)
    return [_joined(table[table[:, 0] == index, 1:]) for index in range(len(lines))]


def _joined(stretches: Floats) -> Floats:
    """Return stretches in order, and those that touch as one."""
    if not len(stretches):
        return stretches
    starts, ends = stretches[stretches[:, 0].argsort()].T
    ends = np.maximum.accumulate(ends)
    is_break = starts[1:] > ends[:-1] + 1e-6
    return np.column_stack([starts[np.append(True, is_break)], ends[np.append(is_break, True)]])


def _opened(path: Path, line: _Line, gaps: Floats) -> Path:
    """Return a contour without some stretches of it."""
    ends, vertices, codes = gaps.ravel(), np.asarray(path.vertices), np.array(path.codes)
    cuts = np.stack([np.interp(ends, line.along, each) for each in vertices.T], axis=1)
    codes[codes == Path.CLOSEPOLY] = Path.LINETO  # its vertex repeats the first
    is_kept = np.searchsorted(ends, line.along) % 2 == 0
    before = np.searchsorted(line.along[is_kept], ends, side="right")
    cut_codes = np.tile([Path.LINETO, Path.MOVETO], len(gaps))
    vertices = np.insert(vertices[is_kept], before, cuts, axis=0)
    return Path(vertices, np.insert(codes[is_kept], before, cut_codes))
