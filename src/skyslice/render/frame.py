"""Draws one scene: brings each renderer up to date, and then runs the passes in order."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import wgpu
from numpy.typing import NDArray

from skyslice.pipeline.memo import Memo
from skyslice.render import gpu, sampling
from skyslice.render.ground import GroundRenderer
from skyslice.render.overlay import OverlayRenderer
from skyslice.render.passes import Contents, draw_tile
from skyslice.render.plan import PlanRenderer
from skyslice.render.polylines import PolylineCache
from skyslice.render.programs import Commands
from skyslice.render.sections import SectionRenderer
from skyslice.render.targets import FrameUniform, Targets, Tile, tiles_of
from skyslice.scene import annotation, captions, framing, labels, legend
from skyslice.scene.camera import View
from skyslice.scene.earth import TRUE_GLOBE, Earth
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.model import SceneModel
from skyslice.scene.plan import plan_of
from skyslice.scene.sections import Section
from skyslice.scene.worlds import Layout

if TYPE_CHECKING:
    from skyslice.render.chains import ChainRenderer


class Renderer:
    def __init__(self, model: SceneModel) -> None:
        self._model = model
        self.stats = gpu.Stats()  # since the last frame
        self._frame, self._ground_frame = FrameUniform(), FrameUniform()
        self._targets: Memo[Targets] = Memo("made render targets")
        self._sections: dict[Section, SectionRenderer] = {}
        self._chains: dict[LineChain, ChainRenderer] = {}
        self._ground: GroundRenderer | None = None
        self._plan: PlanRenderer | None = None
        self._overlay = OverlayRenderer()
        self._poles = PolylineCache()

    def draw(self, view: View) -> gpu.Stats:
        """Draw a frame offscreen, and wait for it."""
        for _ in self._tiles(view):
            gpu.get().flush()
        return self._take_stats()

    def snapshot(self, view: View) -> NDArray[np.uint8]:
        width, height = view.size
        picture = np.empty((height, width), np.uint32)
        for (x, y, *size), targets in self._tiles(view):
            part = picture[y : y + size[1], x : x + size[0]]
            part[:] = gpu.get().read_texture(targets.color, np.uint32)[: len(part), : part.shape[1]]
        self._take_stats()
        return picture[..., None].view(np.uint8)

    def present(self, view: View, surface: wgpu.GPUTexture) -> None:
        """Draw a frame onto a window's surface."""
        for _, targets in self._tiles(view, [Tile(0, 0, *view.size)]):
            commands = Commands()
            commands.blit(targets.picture, surface)
            commands.submit()
        self._take_stats()

    def _take_stats(self) -> gpu.Stats:
        stats, self.stats = self.stats, gpu.Stats()
        gpu.get().stats = gpu.Stats()
        return stats

    def _tiles(self, view: View, tiles: list[Tile] | None = None) -> Iterator[tuple[Tile, Targets]]:
        gpu.get().stats = self.stats
        model = self._model
        layout, now = model.layout(), model.now
        earth = next(iter(model.shown(Earth)), None)
        self._frame.set_world(layout or TRUE_GLOBE)
        self._prepare_chains(view, now)
        scales = self._prepare_sections(layout, view)
        self._prepare_ground(TRUE_GLOBE if earth else layout, view)
        self._prepare_plan(view)
        notes = annotation.annotations_of(model, layout, view)
        self._poles.next_frame()
        poles = {line: self._poles.get(line, view.pixel_ratio) for line in notes.all_poles}
        sections = list(self._sections.values())
        contents = Contents(
            model.background,
            self._ground,
            sections,
            [lines for section in sections for lines in section.lines]
            + ([poles[notes.pole]] if notes.pole else []),
            [chain for chain in self._chains.values() if chain.quads],
            self._plan,
        )
        self.stats.segments = contents.segments

        depth_range = 1.0 if view.perspective else _depth_range(model, view)
        seconds = model.animation_seconds if any(chain.highlight for chain in self._chains) else 0.0
        for tile in tiles or tiles_of(view.size):
            self._frame.set_view(view, tile, depth_range, now or 0.0, seconds)
            if earth:
                self._ground_frame.set_view(
                    earth.view_from_ground(view, now), tile, depth_range, 0, 0
                )
            targets = self._targets.get(partial(Targets, tile[2:]), size=tile[2:])
            ground_frame = self._ground_frame if earth else self._frame
            draw_tile(contents, targets, tile, self._frame.resources, ground_frame.resources)
            if tile.x == tile.y == 0:  # while the GPU is at work on the rest
                self._prepare_overlay(view, scales, notes)
            self._overlay.draw(self._frame.resources, targets)
            yield tile, targets

    def _prepare_chains(self, view: View, now: float | None) -> None:
        chains = self._model.chains()
        if chains:
            from skyslice.render.chains import ChainRenderer  # numba is slow to import
        self._chains = {chain: self._chains.get(chain) or ChainRenderer(chain) for chain in chains}
        for renderer in self._chains.values():
            renderer.prepare(view, self._model.theme, now)

    def _prepare_sections(self, layout: Layout | None, view: View) -> annotation.Scales:
        model, sections = self._model, self._model.shown(Section)
        for gone in self._sections.keys() - set(model.layers):
            sampling.forget(gone)
        self._sections = {s: self._sections.get(s) or SectionRenderer(s) for s in sections}
        if layout is None:
            return annotation.Scales({}, {}, [])
        for section, renderer in self._sections.items():
            renderer.sample({field: model.step_of(field) for field in section.fields})
        scales = annotation.scales_of(
            sections, lambda s, field: self._sections[s].range_of(field, layout)
        )
        for renderer in self._sections.values():
            renderer.prepare(model, layout, scales, self._frame.resources, view)
        return scales

    def _prepare_ground(self, layout: Layout | None, view: View) -> None:
        self._ground = (self._ground or GroundRenderer()) if layout else None
        if self._ground and layout:
            self._ground.prepare(layout, self._model.theme, view, self._model.basemap)

    def _prepare_plan(self, view: View) -> None:
        plan = plan_of(self._model, view.size, view.pixel_ratio)
        self._plan = (self._plan or PlanRenderer()) if plan else None
        if self._plan and plan and self._ground:
            self._plan.prepare(plan, self._model, self._ground, self._sections[plan.level])

    def _prepare_overlay(
        self, view: View, scales: annotation.Scales, notes: annotation.Annotations
    ) -> None:
        model, em = self._model, legend.text_size(view.size, view.pixel_ratio)
        shown = legend.Legend([], [])
        if model.annotations:
            bars = scales.bars + [drawing.bar for drawing in model.drawings() if drawing.bar]
            shown = legend.lay_out(
                captions.caption_of(model, scales.levels), bars, view.size, em, model.theme
            )
        roomy = legend.has_room(view.size, em)
        self._overlay.prepare(
            shown.boxes,
            shown.texts + (self._plan.plan.texts if self._plan else []),
            labels.place(notes.labels, view, em, model.theme.ink, notes.hidden) if roomy else [],
            [(group.texts, group.font(em)) for group in notes.all_labels if roomy and group.texts],
            model.background,
        )


def _depth_range(model: SceneModel, view: View) -> float:
    reach = np.abs((framing.content_points(model) - view.eye) @ view.axes[2]).max()
    return 2 * float(reach) + 2000 * view.pixel_at_target
