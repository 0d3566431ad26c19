"""Draws one scene: brings each renderer up to date, and then runs the passes in order."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from skyslice.base import interrupts
from skyslice.base.errors import SkysliceError
from skyslice.base.times import Time
from skyslice.render import gpu, sampling
from skyslice.render.batch import batched
from skyslice.render.ground import GroundRenderer
from skyslice.render.loading import Loader
from skyslice.render.overlay import OverlayRenderer
from skyslice.render.passes import Contents, draw_backdrop, draw_tile
from skyslice.render.plan import PlanRenderer
from skyslice.render.polylines import PolylineCache
from skyslice.render.sections import SectionRenderer
from skyslice.render.targets import FrameUniform, Targets, Tile, tiles_of
from skyslice.scene import annotation, captions, framing, labels, legend
from skyslice.scene.camera import View
from skyslice.scene.earth import TRUE_GLOBE, Earth
from skyslice.scene.layouts import Layout
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.model import SceneModel
from skyslice.scene.plan import plan_of
from skyslice.scene.scales import Chooser, Scales
from skyslice.scene.sections import Section
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tasks.memo import Memo
from skyslice.tasks.requests import Request

if TYPE_CHECKING:
    from skyslice.render.chains import ChainRenderer


class Renderer:
    """With `wait` false, a frame shows what is ready, and `errors` lists what failed."""

    def __init__(self, model: SceneModel) -> None:
        self._live = self._model = model
        self.stats = gpu.Stats()  # since the last frame
        self.scales = Scales()  # of the last frame
        self.extras: list[LineChain] = []  # drawn with the scene, but no part of it
        self.shown_time: Time | None = None
        self.frames = 0
        self.errors: list[SkysliceError] = []
        self.worded: Callable[[SkysliceError], str] = str  # for the first of them in the picture
        self._loader, self.chooser = Loader(), Chooser()
        self._awaited: list[Request[Any]] = []
        self._frame, self._ground_frame = FrameUniform(), FrameUniform()
        self._targets: Memo[Targets] = Memo("made render targets")
        self._scales: Memo[Scales] = Memo("chose scales")
        self._legend: Memo[legend.Legend] = Memo("laid out the legend")
        self._sections: dict[Section, SectionRenderer] = {}
        self._chains: dict[LineChain, ChainRenderer] = {}
        self._ground: GroundRenderer | None = None
        self._plan: PlanRenderer | None = None
        self._overlay = OverlayRenderer()
        self._poles = PolylineCache()

    @property
    def shown(self) -> SceneModel:
        """The scene as the last frame showed it."""
        return self._model

    @property
    def has_news(self) -> bool:
        """Whether something that the last frame lacked has come since."""
        return self._loader.has_news or any(request.done for request in self._awaited)

    @property
    def is_waiting(self) -> bool:
        return bool(self._loader.waiting or self._awaited)

    def draw(self, view: View, wait: bool = True) -> gpu.Stats:
        """Draw a frame offscreen, and wait for the GPU."""
        for _ in self._tiles(view, wait):
            gpu.get().flush()
        return self._take_stats()

    def snapshot(self, view: View, wait: bool = True) -> NDArray[np.uint8]:
        width, height = view.size
        picture = np.empty((height, width), np.uint32)
        for (x, y, *size), targets in self._tiles(view, wait):
            part = picture[y : y + size[1], x : x + size[0]]
            part[:] = gpu.get().read_texture(targets.color, np.uint32)[: len(part), : part.shape[1]]
        self._take_stats()
        return picture[..., None].view(np.uint8)

    def texture(self, view: View) -> wgpu.GPUTextureView:
        """Draw a frame without waiting for anything, and return it for the viewer to show."""
        ((_, targets),) = self._tiles(view, False, [Tile(0, 0, *view.size)])
        self._take_stats()
        return targets.color

    def start_afresh(self, chooser: Chooser | None = None) -> None:
        """Forget the colour scales of earlier times, as a new renderer would not know them."""
        self.chooser, self._scales = chooser or Chooser(), Memo("chose scales")

    def _take_stats(self) -> gpu.Stats:
        stats, self.stats = self.stats, gpu.Stats()
        gpu.get().stats = gpu.Stats()
        return stats

    def _tiles(
        self, view: View, wait: bool, tiles: list[Tile] | None = None
    ) -> Iterator[tuple[Tile, Targets]]:
        gpu.get().stats = self.stats
        self._model = model = self._loader.settle(self._live, wait)
        layout, now = model.layout(), model.now
        self.shown_time, self.frames = model.time, self.frames + 1
        self._frame.set_world(layout or TRUE_GLOBE)
        self._sample_sections(layout)
        # These need none of what is being read back.
        edge_on = not (model.round_earth or view.perspective) and abs(view.axes[2, 2]) < 1e-6
        earth = next(iter(model.shown(Earth)), None)
        self._prepare_ground(TRUE_GLOBE if earth else None if edge_on else layout, view)
        depth_range = 1.0 if view.perspective else _depth_range(model, view)
        tiles = tiles or tiles_of(view.size)
        begin = partial(self._begin, view, earth, depth_range, now)
        targets = begin(tiles[0])
        notes = annotation.annotations_of(model, layout, view)

        self.scales = scales = self._prepare_sections(layout, view, wait) if layout else Scales()
        model.note_scales(scales.fills)
        self._prepare_chains(view, now)
        self._prepare_plan(view, scales, wait)
        self._note_progress()
        contents = self._contents(notes, view)
        self.stats.segments = contents.segments
        if any(chain.highlight for chain in self._chains):
            self._frame.set_seconds(model.animation_seconds)

        for index, tile in enumerate(tiles):
            if index:
                interrupts.check()
                begin(tile)
            draw_tile(contents, targets, tile, self._frame.resources)
            if not index:  # while the GPU is at work on the rest
                self._prepare_overlay(view, scales, notes)
            self._overlay.draw(self._frame.resources, targets)
            yield tile, targets

    def _begin(
        self, view: View, earth: Earth | None, depth_range: float, now: float | None, tile: Tile
    ) -> Targets:
        self._frame.set_view(view, tile, depth_range, now or 0.0)
        if earth and (space := self._model.space_frame()):
            from_ground = earth.view_from_ground(view, space.name, now)
            self._ground_frame.set_view(from_ground, tile, depth_range)
        targets = self._targets.get(partial(Targets, tile[2:]), size=tile[2:])
        frame = self._ground_frame if earth else self._frame
        draw_backdrop(self._model.background, self._ground, targets, frame.resources)
        return targets

    def _contents(self, notes: annotation.Annotations, view: View) -> Contents:
        self._poles.next_frame()
        poles = {line: self._poles.get(line, view.pixel_ratio) for line in notes.all_poles}
        sections = list(self._sections.values())
        lines = [each for section in sections for each in (*section.shadows, *section.lines)]
        return Contents(
            self._ground,
            sections,
            lines + ([poles[notes.pole]] if notes.pole else []),
            [each for section in sections for each in section.markings.glyphs],
            [section.markings.labels for section in sections if section.markings.labels],
            [chain for chain in self._chains.values() if chain.quads],
            self._plan,
        )

    def _note_progress(self) -> None:
        owners: list[Any] = [*self._sections.values(), self._plan]
        requests = [each.markings.awaited for each in owners if each and each.markings.awaited]
        requests += [
            each.request
            for each in self._model.shown(Trajectories)
            if each.request and (each.request.error or not each.request.done)
        ]
        self._awaited = [request for request in requests if not request.error]
        self.errors = self._loader.errors + [request.error for request in requests if request.error]
        self.stats.pending = len(self._loader.waiting) + len(self._awaited)

    def _prepare_chains(self, view: View, now: float | None) -> None:
        chains = self._model.chains() + self.extras
        if chains:
            from skyslice.render.chains import ChainRenderer  # numba is slow to import
        self._chains = {chain: self._chains.get(chain) or ChainRenderer(chain) for chain in chains}
        for renderer in self._chains.values():
            renderer.prepare(view, self._model.theme, now)

    def _sample_sections(self, layout: Layout | None) -> None:
        model, sections = self._model, self._model.shown(Section)
        for gone in self._sections.keys() - set(self._live.layers):
            sampling.forget(gone)
        self._sections = {s: self._sections.get(s) or SectionRenderer() for s in sections}
        if layout is None:
            return
        for section in sections:
            steps = model.steps_of(section)
            self._sections[section].sample(section, steps, layout, self._frame.resources)
        if batched().readings:
            gpu.get().send()

    def _prepare_sections(self, layout: Layout, view: View, wait: bool) -> Scales:
        model, sections = self._model, self._model.shown(Section)
        scales = self._scales.get(
            lambda: self.chooser.choose(
                sections, lambda s, f: self._sections[s].range_of(f, layout)
            ),
            state=self._content_state(),
            world=layout,
        )
        for renderer in self._sections.values():
            renderer.prepare(model, layout, scales, self._frame.resources, view)
            renderer.markings.prepare(
                renderer, layout, scales, self._frame.resources, view, self._label_size(view), wait
            )
        return scales

    def _content_state(self) -> object:
        model = self._model
        return model.revision, model.time, model.member, [(x, x.revision) for x in model.layers]

    def _label_size(self, view: View) -> float | None:
        em = legend.text_size(view.size, view.pixel_ratio)
        shown = (
            self._model.annotations and legend.has_room(view.size, em) and view.pixel_ratio > 0.6
        )
        return max(0.72 * em / view.pixel_ratio, 9) if shown else None

    def _prepare_ground(self, layout: Layout | None, view: View) -> None:
        self._ground = (self._ground or GroundRenderer()) if layout else None
        if self._ground and layout:
            self._ground.prepare(layout, self._model.theme, view, self._model.basemap)

    def _prepare_plan(self, view: View, scales: Scales, wait: bool) -> None:
        plan = plan_of(self._model, view.size, view.pixel_ratio)
        self._plan = (self._plan or PlanRenderer()) if plan else None
        if self._plan and plan and self._ground:
            level, size = self._sections[plan.level], self._label_size(view)
            self._plan.prepare(plan, self._model, self._ground, level, scales, size, wait)

    def _prepare_overlay(self, view: View, scales: Scales, notes: annotation.Annotations) -> None:
        model, em = self._model, legend.text_size(view.size, view.pixel_ratio)
        shown = self._legend.get(
            lambda: _legend_of(model, scales, self._sections, view, em),
            state=self._content_state(),
            scales=scales,
            picture=(view.size, view.pixel_ratio),
        )
        texts = shown.texts + (self._plan.plan.texts if self._plan else [])
        if self.errors:
            texts = texts + legend.status(
                self.worded(self.errors[0]), view.size, em, model.theme.alarm
            )
        elif self.stats.pending:
            texts = texts + legend.status("Working …", view.size, em, model.theme.ink)
        roomy = legend.has_room(view.size, em)
        self._overlay.prepare(
            shown.boxes,
            texts,
            labels.place(notes.labels, view, em, model.theme.ink, notes.hidden) if roomy else [],
            [(group.texts, group.font(em)) for group in notes.all_labels if roomy and group.texts],
            model.background,
        )


def _legend_of(
    model: SceneModel, scales: Scales, drawn: dict[Section, SectionRenderer], view: View, em: int
) -> legend.Legend:
    if not model.annotations:
        return legend.Legend([], [])
    bars = scales.bars + [drawing.bar for drawing in model.drawings() if drawing.bar]
    keys = [
        legend.Key(round(s.arrows.size * view.pixel_ratio), f"{scales.references[s]:g} m s⁻¹")
        for s in model.shown(Section)
        if s.arrows
    ]
    lineless = {(section, style) for section, each in drawn.items() for style in each.lineless}
    caption = captions.caption_of(model, scales.levels, lineless=lineless, blank=scales.blank)
    return legend.lay_out(caption, bars, keys, view.size, em, model.theme)


def _depth_range(model: SceneModel, view: View) -> float:
    reach = np.abs((framing.content_points(model) - view.eye) @ view.axes[2]).max()
    return 2 * float(reach) + 2000 * view.pixel_at_target
