"""Draws both kinds of section from their cached samples: fill, contours, ground and frame."""

from typing import Any

import numpy as np

from skyslice.fields.field import Field
from skyslice.fields.paths import Columns
from skyslice.fields.source import Step
from skyslice.render import sampling
from skyslice.render.color_scale import scale_resources
from skyslice.render.contours import ContourLines
from skyslice.render.markings import Markings
from skyslice.render.polylines import LineSet, PolylineCache
from skyslice.render.programs import RenderPass, Resources
from skyslice.render.sampling import Samples
from skyslice.render.surfaces import Surface
from skyslice.scene import axes, basemap
from skyslice.scene.camera import View
from skyslice.scene.colors import Color, Theme
from skyslice.scene.contour_parts import Part, parts_of
from skyslice.scene.layouts import Layout, smallest_pixel
from skyslice.scene.lines.styles import SOLID
from skyslice.scene.model import SceneModel
from skyslice.scene.polylines import Polyline
from skyslice.scene.scales import Range, Scales, open_to_choice
from skyslice.scene.section_styles import INK, Contours
from skyslice.scene.sections import Cut, HorizontalSection, LevelCut, Section
from skyslice.scene.sheets import wall_foot
from skyslice.tasks.memo import Memo

_DASH_PIXELS = 11  # of a pattern, on a line one pixel wide
_STACKING = 0.4  # pixels between levels in one plane
_FULL_RELIEF = 0.1  # of a scale's span: the rise over a cell that is shaded fully


class SectionRenderer:
    """Each frame: `sample`, then `prepare` with the levels chosen, then `draw`."""

    def __init__(self) -> None:
        self.section: Section
        self.surfaces: dict[Field, Surface] = {}
        self.lines: list[LineSet] = []
        self.shadows: list[LineSet] = []
        self.markings = Markings()
        self.neighbours: list[Section] = []  # all the others that are shown
        self.height = 0.0  # of a level
        self.translucent = False
        self.inks: dict[Color, Color] = {}  # colours that are drawn as others
        self._samples: dict[Field, Samples] = {}
        self._parts: list[tuple[Contours, Part]] = []
        self._contours: list[ContourLines] = []
        self._polylines = PolylineCache()
        self._skyline: Memo[Polyline] = Memo("outlined the ground")
        self._fill, self._terrain = Resources(), Resources()
        self._filled: Surface | None = None

    def sample(
        self, section: Section, steps: dict[Field, Step | None], layout: Layout, frame: Resources
    ) -> None:
        """Also ask for all that must be read back, so that one wait brings it.

        The contours are counted at the last frame's levels, which seldom change.
        """
        self.section, self._samples = section, sampling.sample(section, steps)
        shown = [field for field in section.fields if field in self._samples]
        self.surfaces = {field: self.surfaces.get(field) or Surface() for field in shown}
        for field, surface in self.surfaces.items():
            surface.place(field, section.cut(field), self._samples[field], layout)
        if (first := self._samples.get(section.fields[0])) and first.is_wall:
            first.surface()
        for field in open_to_choice(section):
            if field in self._samples:
                self._samples[field].search(layout.top)
        for (style, part), lines in zip(self._parts, self._contours, strict=True):
            if style.field in self.surfaces:
                lines.count(self.surfaces[style.field], part.levels, frame)

    @property
    def lineless(self) -> set[Contours]:
        """The contours with levels of their own, of which the field reaches none."""
        drawn = {
            s for (s, _), lines in zip(self._parts, self._contours, strict=True) if lines.pages
        }
        return {style for style, _ in self._parts if style.levels and style not in drawn}

    def range_of(self, field: Field, layout: Layout) -> Range | None:
        return self._samples[field].range(layout.top) if field in self._samples else None

    def prepare(
        self, model: SceneModel, layout: Layout, scales: Scales, frame: Resources, view: View
    ) -> None:
        section, ratio = self.section, view.pixel_ratio
        self.height = section.height_in(layout) if isinstance(section, HorizontalSection) else 0.0
        self.neighbours = [each for each in model.shown(Section) if each != section]
        self._prepare_fill(model, scales, ratio)
        on_dark = model.theme.ink[0] > 0.5 and not section.fill
        self.inks = {INK: model.theme.ink} if on_dark else {}

        *under, over = self._furniture(section.cut(section.fields[0]), layout, model)
        self._polylines.next_frame()
        pixel = smallest_pixel(layout, view, self.height)
        self.lines = [self._polylines.get(line, ratio, self.height, pixel=pixel) for line in under]
        self.lines += [
            *self._trace(scales, frame, view),
            self._polylines.get(over, ratio, self.height),
        ]
        self.shadows = []
        if (
            isinstance(section, HorizontalSection)
            and section.shadow
            and self.height > 0
            and section.footprint().region != layout.extent
        ):
            self.shadows = [self._polylines.get(basemap.shadow_of(over, model.theme), ratio)]

    def draw(self, render: RenderPass) -> None:
        if surface := self._filled:
            node_rows, node_columns = surface.sheet.nodes.shape[:2]
            rows = surface.rows if surface.flags else node_rows - 1
            relief = {"RELIEF"} if self.section.fill and self.section.fill.relief else set()
            render.strips("fill", surface.flags | relief, self._fill, 2 * node_columns, rows)
        if (surface := next(iter(self.surfaces.values()), None)) and surface.flags:
            own = self._terrain.update(**surface.resources)
            render.strips(
                "fill", surface.flags | {"TERRAIN"}, own, 2 * surface.sheet.nodes.shape[1]
            )

    def _prepare_fill(self, model: SceneModel, scales: Scales, ratio: float) -> None:
        section, fill = self.section, self.section.fill
        self._filled = self.surfaces.get(fill.field) if fill else None
        self.translucent = section.opacity < 1 or bool(fill and scales.fills[fill].translucent)
        if first := next(iter(self.surfaces.values()), None):
            levels: list[Any] = [each for each in model.shown(HorizontalSection) if each.fill]
            beneath = (
                [
                    each
                    for each in levels[: levels.index(section)]
                    if each.level == getattr(section, "level", 0)
                ]
                if section in levels
                else []
            )
            first.style(
                terrain_color=model.theme.terrain,
                height=self.height,
                opacity=section.opacity,
                lift=min(_STACKING * len(beneath), 3) * ratio,
            )
        if fill and self._filled:
            scale, surface = scales.fills[fill], self._filled
            finer = max(surface.sheet.cells[0], 1) / max(surface.samples.size[0] - 1, 1)
            rise = _FULL_RELIEF * (scale.edges[-1] - scale.edges[0]) / fill.display.factor / finer
            surface.style(relief=fill.relief / rise)
            self._fill.update(**surface.resources, **scale_resources(scale, fill.display))

    def _trace(self, scales: Scales, frame: Resources, view: View) -> list[LineSet]:
        self._parts = parts = [
            (style, part)
            for style in self.section.contours
            if style.field in self.surfaces
            for part in parts_of(style, scales.levels[self.section, style])
        ]
        self._contours = self._contours[: len(parts)] + [
            ContourLines() for _ in parts[len(self._contours) :]
        ]
        pages: list[LineSet] = []
        for (style, part), lines in zip(parts, self._contours, strict=True):
            lines.update(self.surfaces[style.field], part, frame)
            color = self.inks.get(part.colors[0], part.colors[0])
            for page in lines.pages:
                pages.append(page.style(color, part.width, self.height, view.pixel_ratio))
                if part.pattern != SOLID:
                    page.dash(
                        part.pattern,
                        _DASH_PIXELS * max(part.width, 1) ** 0.5 * view.pixel_ratio,
                        view,
                    )
        return pages

    def _furniture(self, cut: Cut, layout: Layout, model: SceneModel) -> list[Polyline]:
        """Return the lines that go under the contours, and last the outline that goes over them."""
        field, theme = self.section.fields[0], model.theme
        if isinstance(cut, LevelCut):
            coasts = model.basemap and bool(self.section.fill)
            return basemap.level_lines(field.grid, layout.ground, cut.window, theme, coasts)
        levels = (level.level or 0 for level in model.shown(HorizontalSection))
        frame = axes.wall_frame(cut, layout, theme, tuple(p for p in levels if p > layout.top))
        if not (samples := self._samples.get(field)):
            return frame
        skyline = self._skyline.get(
            lambda: _skyline_of(cut, samples, layout, theme),
            samples=samples.version,
            world=layout,
            theme=theme,
        )
        return [skyline, *frame]


def _skyline_of(columns: Columns, samples: Samples, layout: Layout, theme: Theme) -> Polyline:
    """A line along the ground smooths the edge between it and the fill."""
    heights = layout.height_of_pressure(samples.surface().get().astype(np.float64) / 100)
    points = wall_foot(columns, layout, heights)
    return Polyline(np.where(np.isnan(heights)[:, None], np.nan, points), theme.terrain, 1.4)
