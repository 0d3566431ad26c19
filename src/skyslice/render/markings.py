"""What is drawn on a section for one view: glyphs, streambarbs and labels follow the zoom."""

from typing import TYPE_CHECKING, Any

import numpy as np

from skyslice.fields.field import Field
from skyslice.render.color_scale import scale_resources
from skyslice.render.glyphs import GlyphSet
from skyslice.render.labels import MOST_LEVELS, LabelledSet, LabelRenderer, Marks, Word
from skyslice.render.polylines import LineSet, PolylineCache
from skyslice.render.programs import Resources
from skyslice.render.surfaces import Surface
from skyslice.scene import lattices, streambarbs
from skyslice.scene.camera import View
from skyslice.scene.colors import Color
from skyslice.scene.contour_parts import as_text, colors_of
from skyslice.scene.extremes import peaks
from skyslice.scene.gaze import Gaze
from skyslice.scene.lattices import Lattice
from skyslice.scene.layouts import Layout, place_on
from skyslice.scene.polylines import Polyline
from skyslice.scene.scales import Scales
from skyslice.scene.seams import seams_of
from skyslice.scene.section_styles import Contours, Fill
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection
from skyslice.scene.streambarbs import Streams
from skyslice.scene.wind_styles import Barbs, Glyphs
from skyslice.tasks.memo import Memo
from skyslice.tasks.requests import Request

if TYPE_CHECKING:
    from skyslice.render.sections import SectionRenderer

_LABEL_TILE = 5.5  # times the size of the labels' text
_EXTREMES_APART = 5  # likewise
_HIGH, _LOW = (0.05, 0.2, 0.7, 1), (0.75, 0.05, 0.05, 1)
_NO_MARKS = Marks(np.empty((0, 3)), ())


class Markings:
    """`glyphs` are drawn like lines. `awaited` is the request for streambarbs yet to come."""

    def __init__(self) -> None:
        self.glyphs: list[GlyphSet | LineSet] = []
        self.labels: LabelRenderer | None = None
        self.awaited: Request[Streams] | None = None
        self._sets: dict[str, GlyphSet] = {}
        self._polylines = PolylineCache()
        self._streams: tuple[Any, Request[Streams]] | None = None  # and what they are of
        self._line: Memo[Polyline] = Memo("placed streamlines")
        self._marks: Memo[Marks] = Memo("found highs and lows")
        self._words: Memo[list[LabelledSet]] = Memo("worded labels")

    def prepare(
        self,
        owner: "SectionRenderer",
        layout: Layout,
        scales: Scales,
        frame: Resources,
        view: View,
        text_size: float | None,
        wait: bool,
    ) -> None:
        """`text_size` is in logical pixels, and None for no labels."""
        section, self.glyphs = owner.section, []
        labelled = [
            c
            for c in section.contours
            if text_size and c.field in owner.surfaces and (c.labels or c.extremes)
        ]
        self._polylines.next_frame()
        if not (labelled or section.winds):
            self.labels = self.awaited = self._streams = None
            return
        self._section, self._surfaces, self._layout, self._view = (
            section,
            owner.surfaces,
            layout,
            view,
        )
        self._height, self._inks = owner.height, owner.inks
        self._gaze = Gaze.of(
            view, layout, owner.height if isinstance(section, HorizontalSection) else None
        )
        for name, style in (("barbs", section.barbs), ("arrows", section.arrows)):
            if style:
                self._add_glyphs(self._set(name), style, scales, frame)
        self._add_streams(wait)
        self._add_labels(labelled, owner.neighbours, scales, text_size or 0)

    def _set(self, name: str) -> GlyphSet:
        if name not in self._sets:
            self._sets[name] = GlyphSet()
        return self._sets[name]

    def _lattice(self, pixels: float, distance: float | None = None) -> Lattice:
        if isinstance(self._section, VerticalSection):
            return lattices.on_wall(
                self._section.columns, self._layout, self._gaze, pixels, distance
            )
        return lattices.on_level(self._layout, self._gaze, pixels, distance)

    def _add_glyphs(
        self, glyphs: GlyphSet, style: Glyphs, scales: Scales, frame: Resources
    ) -> None:
        section, ratio = self._section, self._view.pixel_ratio
        wall, barbs = (
            section.columns if isinstance(section, VerticalSection) else None,
            isinstance(style, Barbs),
        )
        fill = style.color if isinstance(style.color, Fill) else None
        fields: list[Field | None] = [
            *style.wind,
            style.wind.omega if wall and not barbs else None,
            fill.field if fill else None,
        ]
        if any(field and field not in self._surfaces for field in fields):
            return
        assert style.spacing
        surfaces: list[Surface | None] = [
            self._surfaces[field] if field else None for field in fields
        ]
        glyphs.gather(
            self._lattice(style.spacing, style.distance), surfaces, self._layout, wall, frame
        )
        flags = (
            ({"UPRIGHT"} if wall else set())
            if barbs
            else {"ARROW", "IN_WALL"}
            if wall
            else {"ARROW"}
        )
        glyphs.style(
            flags,
            scale_resources(scales.fills[fill], fill.display) if fill else None,
            color=0 if fill else self._inks.get(style.color, style.color),
            height=self._height,
            size=style.size * ratio,
            width=style.width * ratio,
            reference=scales.references.get(section, 1),
        )
        self.glyphs.append(glyphs)

    def _add_streams(self, wait: bool) -> None:
        """While new lines are traced, the old stay if only the view has changed."""
        section = self._section
        style = section.streambarbs if isinstance(section, HorizontalSection) else None
        if not style or any(field not in self._surfaces for field in style.wind):
            self.awaited = self._streams = None
            return
        assert isinstance(section, HorizontalSection)
        steps: Any = tuple(self._surfaces[field].samples.step for field in style.wind)
        subject = steps, section.cut(style.wind.u), self._layout
        request = streambarbs.request(section, steps, self._layout, self._gaze)
        failed = self.awaited and self.awaited.error and request and self.awaited.key == request.key
        if request and (wait or (request.done and not request.error)):
            request.result()
            self.awaited, self._streams = None, (subject, request)
        elif not failed:
            self.awaited = request and request.start()
        if not self._streams or self._streams[0] != subject:
            return
        streams, ratio, marks = (
            self._streams[1].result(),
            self._view.pixel_ratio,
            self._set("streams"),
        )
        color = self._inks.get(style.color, style.color)
        line = self._line.get(
            lambda: Polyline(streams.points, color, style.width),
            streams=streams,
            look=(color, style.width),
        )
        marks.mark(streams)
        flags = {"FEATHERS" if style.feathers else "HEAD"}
        marks.style(
            flags,
            None,
            color=color,
            height=self._height,
            size=style.size * ratio,
            width=style.width * ratio,
        )
        self.glyphs += [self._polylines.get(line, ratio, self._height), marks]

    def _add_labels(
        self, styles: list[Contours], neighbours: list[Section], scales: Scales, size: float
    ) -> None:
        shown = [
            (style, scales.levels[self._section, style], self._surfaces[style.field])
            for style in styles
        ]
        sets = self._words.get(
            lambda: [_labelled(*each, self._inks) for each in shown if each[0].labels and each[1]],
            sets=shown,
            inks=self._inks,
        )
        lattice = self._lattice(_LABEL_TILE * size) if styles else None
        marked = [
            each
            for each in shown
            if each[0].extremes and isinstance(self._section, HorizontalSection)
        ]
        marks = _NO_MARKS
        if marked and lattice:
            apart = float(np.median(lattice.step)) * _EXTREMES_APART / _LABEL_TILE
            marks = self._marks.get(
                lambda: _extremes(self._section, marked, self._layout, apart),
                sets=[(style, levels, surface.version) for style, levels, surface in marked],
                apart=apart,
            )
        if lattice is None or not (sets or marks.words):
            self.labels = None
            return
        self.labels = self.labels or LabelRenderer()
        self.labels.prepare(
            sets,
            marks,
            lattice,
            seams_of(self._section, neighbours, self._layout),
            self._gaze,
            self._layout,
            self._height,
            size,
            self._view.pixel_ratio,
        )


def _labelled(
    style: Contours, levels: tuple[float, ...], surface: Surface, inks: dict[Color, Color]
) -> LabelledSet:
    levels = levels[:: -(-len(levels) // MOST_LEVELS)]
    colors = [inks.get(color, color) for color in colors_of(style, levels)]
    words = (
        Word(as_text(level), colors[index % len(colors)]) for index, level in enumerate(levels)
    )
    return LabelledSet(surface, tuple(map(style.display.stored, levels)), tuple(words))


def _extremes(
    section: Section,
    marked: list[tuple[Contours, tuple[float, ...], Surface]],
    layout: Layout,
    apart: float,
) -> Marks:
    """An extreme must stand out by a quarter of the step between contours."""
    ground, words = [_NO_MARKS.ground], []
    for style, levels, surface in marked:
        grid, cut = style.field.grid, section.cut(style.field)
        values = style.display.shown(surface.samples.read("samples").astype(np.float64))
        step = float(np.median(np.diff(levels))) if len(levels) > 1 else style.interval or 0
        window: Any = getattr(cut, "window", None)
        closed, radius = (
            grid.periodic and window.columns == grid.shape[1],
            max(round(apart / grid.spacing), 3),
        )
        for sign, heading, color in ((1, "H", _HIGH), (-1, "L", _LOW)):
            rows, columns = peaks(
                sign * values, min(radius, max(values.shape)), 0.25 * step, closed
            )
            places = grid.lonlat(window.first_column + columns * 1.0, window.first_row + rows * 1.0)
            ground.append(place_on(layout, *places, 0.0))
            digits = 1 - int(np.floor(np.log10(step or 1) + 0.7))
            words += [
                Word(as_text(round(value, digits)), color, heading)
                for value in values[rows, columns]
            ]
    return Marks(np.nan_to_num(np.concatenate(ground), nan=1e15), tuple(words))
