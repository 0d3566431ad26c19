"""Draws both kinds of section from their cached samples: fill, contours, ground and frame."""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np
import wgpu

from skyslice.fields.field import Field, Step
from skyslice.fields.vertical import HIGHEST_PRESSURE
from skyslice.pipeline.memo import Memo
from skyslice.render import gpu, sampling
from skyslice.render.color_scale import scale_resources
from skyslice.render.contours import ContourLines
from skyslice.render.polylines import LineSet, PolylineCache
from skyslice.render.programs import RenderPass, Resources
from skyslice.render.sampling import Samples
from skyslice.scene import axes, basemap
from skyslice.scene.annotation import Scales
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme
from skyslice.scene.model import SceneModel
from skyslice.scene.paths import Columns
from skyslice.scene.polylines import Polyline
from skyslice.scene.section_styles import Contours, Range
from skyslice.scene.sections import Cut, HorizontalSection, LevelCut, Section
from skyslice.scene.sheets import Sheet, level_sheet, wall_foot, wall_sheet
from skyslice.scene.worlds import Layout, smallest_pixel

_HEIGHT_TABLE = np.linspace(math.log(100 * HIGHEST_PRESSURE), math.log(0.01), 512)  # ln Pa


class _Surface:
    """One field's samples, placed in the world."""

    def __init__(self) -> None:
        self.sheet: Sheet
        self.resources: dict[str, Any] = {}  # what sheet.wgsl binds
        self.rows = 0  # of cells, from the first that is not above the top
        self._uniform = gpu.Uniform("sheet", "Sheet")
        self._mesh: Memo[tuple[Sheet, wgpu.GPUBuffer]] = Memo("placed a section")

    def place(
        self, field: Field, cut: Cut, samples: Samples, layout: Layout, theme: Theme, opacity: float
    ) -> None:
        where = cut.window if isinstance(cut, LevelCut) else cut
        self.sheet, mesh = self._mesh.get(
            lambda: _mesh_of(field, cut, layout), place=where, world=layout
        )
        lowest = field.levels.a + field.levels.b * 100 * HIGHEST_PRESSURE
        first_row = int(np.sum(lowest[1:] < 100 * layout.top)) if samples.is_wall else 0
        self.rows = self.sheet.cells[1] - first_row
        uniform = self._uniform.set(
            terrain_color=theme.terrain,
            cells=self.sheet.cells,
            step=self.sheet.step,
            nodes=self.sheet.nodes.shape[1::-1],
            columns=samples.size[0],
            first_column=self.sheet.first_column,
            first_row=first_row,
            height=layout.height_of_pressure(cut.pressure) if isinstance(cut, LevelCut) else 0,
            top=layout.height_of_pressure(layout.top),
            opacity=opacity,
        )
        self.resources = {
            "sheet": uniform,
            "mesh": mesh,
            "heights": _height_table(layout),
            **samples.textures,
        }


def _mesh_of(field: Field, cut: Cut, layout: Layout) -> tuple[Sheet, wgpu.GPUBuffer]:
    if isinstance(cut, LevelCut):
        sheet = level_sheet(field.grid, cut.window, layout)
    else:
        sheet = wall_sheet(cut, len(field.levels), layout)
    return sheet, gpu.get().buffer_of(
        np.pad(sheet.nodes, ((0, 0), (0, 0), (0, 1))).astype(np.float32)
    )


@lru_cache(maxsize=8)
def _height_table(layout: Layout) -> wgpu.GPUBuffer:
    heights = layout.height_of_pressure(np.exp(_HEIGHT_TABLE) / 100)
    head = _HEIGHT_TABLE[0], 1 / (_HEIGHT_TABLE[1] - _HEIGHT_TABLE[0])
    return gpu.get().buffer_of(np.append(head, heights).astype(np.float32))


class SectionRenderer:
    """Each frame: `sample`, then `prepare` with the levels chosen, then `draw`."""

    def __init__(self, section: Section) -> None:
        self.section = section
        self.lines: list[LineSet] = []
        self._samples: dict[Field, Samples] = {}
        self._surfaces: dict[Field, _Surface] = {}
        self._contours: list[tuple[ContourLines, Memo[None]]] = []
        self._polylines = PolylineCache()
        self._skyline: Memo[Polyline] = Memo("outlined the ground")
        self._fill, self._terrain = Resources(), Resources()
        self._filled: _Surface | None = None
        self._flags = frozenset([] if isinstance(section, HorizontalSection) else ["WALL"])

    @property
    def translucent(self) -> bool:
        return self.section.opacity < 1

    def sample(self, steps: dict[Field, Step | None]) -> None:
        self._samples = sampling.sample(self.section, steps)

    def range_of(self, field: Field, layout: Layout) -> Range | None:
        return self._samples[field].range(layout.top) if field in self._samples else None

    def prepare(
        self,
        model: SceneModel,
        layout: Layout,
        scales: Scales,
        frame: Resources,
        view: View,
    ) -> None:
        section, theme = self.section, model.theme
        self._surfaces = {field: self._surfaces.get(field) or _Surface() for field in self._samples}
        for field, surface in self._surfaces.items():
            surface.place(
                field, section.cut(field), self._samples[field], layout, theme, section.opacity
            )
        self._filled = self._surfaces.get(section.fill.field) if section.fill else None
        if self._filled:
            self._fill.update(**self._filled.resources, **scale_resources(scales.fills[section]))

        cut = section.cut(section.fields[0])
        height = (
            float(layout.height_of_pressure(cut.pressure)) if isinstance(cut, LevelCut) else 0.0
        )
        *under, over = self._furniture(cut, layout, model)
        self._polylines.next_frame()
        pixel_ratio, pixel = view.pixel_ratio, smallest_pixel(layout, view, height)
        self.lines = [self._polylines.get(line, pixel_ratio, height, pixel=pixel) for line in under]
        for style, page in self._trace(scales, frame):
            self.lines.append(page.style(style.color, style.width, height, pixel_ratio))
        self.lines.append(self._polylines.get(over, pixel_ratio, height))

    def draw(self, render: RenderPass) -> None:
        if surface := self._filled:
            node_rows, node_columns = surface.sheet.nodes.shape[:2]
            rows = surface.rows if self._flags else node_rows - 1
            render.strips("fill", self._flags, self._fill, 2 * node_columns, rows)
        if self._flags and (surface := next(iter(self._surfaces.values()), None)):
            own = self._terrain.update(**surface.resources)
            render.strips("fill", self._flags | {"TERRAIN"}, own, 2 * surface.sheet.nodes.shape[1])

    def _trace(self, scales: Scales, frame: Resources) -> list[tuple[Contours, LineSet]]:
        styles = [style for style in self.section.contours if style.field in self._samples]
        self._contours = self._contours[: len(styles)]
        self._contours += [
            (ContourLines(), Memo("traced contours")) for _ in styles[len(self._contours) :]
        ]
        for style, (lines, traced) in zip(styles, self._contours, strict=True):
            surface = self._surfaces[style.field]
            cells = surface.sheet.cells[0], surface.rows
            traced.get(
                partial(
                    lines.trace,
                    surface.resources,
                    self._flags,
                    cells,
                    scales.levels[self.section, style],
                    frame,
                ),
                samples=self._samples[style.field].version,
                place=surface.sheet,
                levels=scales.levels[self.section, style],
            )
        return [
            (style, page)
            for style, (lines, _) in zip(styles, self._contours, strict=True)
            for page in lines.pages
        ]

    def _furniture(self, cut: Cut, layout: Layout, model: SceneModel) -> list[Polyline]:
        """Return the lines that go under the contours, and last the outline that goes over them."""
        field, theme = self.section.fields[0], model.theme
        if isinstance(cut, LevelCut):
            return basemap.level_lines(
                layout,
                self.section.footprint().region,
                theme,
                model.basemap and bool(self.section.fill),
            )
        levels = tuple(
            s.pressure for s in model.shown(HorizontalSection) if s.pressure > layout.top
        )
        frame = axes.wall_frame(cut, layout, theme, levels)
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
    heights = layout.height_of_pressure(samples.read("pressures")[-1].astype(np.float64) / 100)
    points = wall_foot(columns, layout, heights)
    return Polyline(np.where(np.isnan(heights)[:, None], np.nan, points), theme.terrain, 1.4)
