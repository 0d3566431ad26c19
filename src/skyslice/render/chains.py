"""Draws line chains.

Each frame the host picks runs of points and their strides, a compute pass projects those points
into one list, and one draw call draws the list, however many chunks and tracks it came from.
"""

from functools import cache
from typing import Any

from skyslice.render import chain_tables, crowds, gpu
from skyslice.render.chain_pages import Mirrors, Store
from skyslice.render.chain_style import Style, style_of
from skyslice.render.polylines import POINT_BYTES
from skyslice.render.programs import (
    Commands,
    ComputePass,
    Flags,
    RenderPass,
    Resources,
    quads_per_instance,
)
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme
from skyslice.scene.lines import selection
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.lines.selection import Chosen, Sight
from skyslice.scene.lines.storage import Page
from skyslice.tasks.memo import Memo

_SHADERS = {"strip": "line", "segments": "line", "markers": "marker", "ribbon": "ribbon"}
_PROJECTION_FLAGS = frozenset(["COLORS", "VALUES", "DASHES", "TRAIL", "PAIRS"])
_MEASURING_WORKGROUPS = 16


class _Share:
    """One store's part in a batch."""

    def __init__(self) -> None:
        self.count = 0
        self.resources = Resources()
        self.bound: object = None  # what the resources were last given


class _Batch:
    """As many projected points as fit one buffer: nearly always, all of a chain's."""

    def __init__(self) -> None:
        self.quads = 0
        self._flags: frozenset[str] = frozenset()
        self._stroke = gpu.Uniform("stroke", "Stroke")
        self._resources = Resources(stroke=self._stroke.buffer)
        self._buffers: dict[str, Any] = {}
        self._shares: dict[Store, _Share] = {}
        self._sent: dict[str, object] = {}

    def prepare(self, kind: str, chosen: Chosen, mirrors: Mirrors, style: Style) -> None:
        device, sums = gpu.get(), chain_tables.sums_by_store(chosen, mirrors)
        points = sum(count for _, count in sums.values())
        tables = {
            "runs": chain_tables.run_table(chosen, mirrors),
            "shares": chain_tables.share_table(list(sums.values()), style),
        }
        sizes = {name: len(table) for name, table in tables.items()}
        sizes["projected"] = POINT_BYTES * points
        if style.flags & {"DASHES", "TRAIL"}:
            sizes["marks"] = 16 * points
        if "ON_SCREEN" in style.flags:
            sizes |= {"travelled": 4 * points, "sums": 4 * 64 * _MEASURING_WORKGROUPS}
        self._buffers = {n: device.grown(self._buffers.get(n), size) for n, size in sizes.items()}
        for name, table in tables.items():
            if (self._buffers[name], table) != self._sent.get(name):
                device.write(self._buffers[name], table)
                self._sent[name] = self._buffers[name], table

        self._shares = {store: self._shares.get(store) or _Share() for store in sums}
        for index, (store, share) in enumerate(self._shares.items()):
            share.count, stored = sums[store][1], store.buffers
            if (bound := (index, *stored.values(), self._buffers)) != share.bound:
                share.resources.update(share_index=_uniform_of(index), **stored, **self._buffers)
                share.bound = bound

        self.quads = {"markers": points, "ribbon": points // 2 - 1}.get(kind, points - 1)
        self._stroke.set(
            **style.values,
            quads=self.quads,
            quads_per_instance=quads_per_instance(self.quads),
            step=1,
            points=points,
        )
        self._resources.update(**self._buffers, **style.resources)
        self._flags = style.flags

    def project(self, compute: ComputePass, frame: Resources) -> None:
        projected = self._flags & _PROJECTION_FLAGS
        for share in self._shares.values():
            compute.for_each("project_chain", projected, (frame, share.resources), share.count)
        if "ON_SCREEN" in self._flags:
            groups = frame, self._resources, self._resources
            for flags in ([], ["OFFSETS"]):
                compute.dispatch("measure_screen", frozenset(flags), groups, _MEASURING_WORKGROUPS)

    def draw(self, render: RenderPass, shader: str) -> None:
        render.quads(shader, self._flags - {"PAIRS", "THIN"}, self._resources, self.quads)

    def draw_as_crowd(
        self, commands: Commands, frame: Resources, canvas: crowds.CrowdCanvas, spared: Flags
    ) -> None:
        canvas.draw(commands, frame, self._resources, self._flags - {"PAIRS"}, self.quads, spared)


class ChainRenderer:
    def __init__(self, chain: LineChain) -> None:
        self.chain = chain
        self.translucent = self.one_color = self.is_crowd = False
        self._mirrors = Mirrors()
        self._batches: list[_Batch] = []
        self._first_pixel: Memo[float] = Memo("fixed the dashes' length")

    @property
    def quads(self) -> int:
        return sum(batch.quads for batch in self._batches)

    def prepare(self, view: View, theme: Theme, now: float | None) -> None:
        chain = self.chain
        with chain.lock:
            self._mirrors.update(chain.storage)
            pages = chain.storage.measured_pages()
            logical_pixel = view.pixel_at_target * view.pixel_ratio
            first_pixel = self._first_pixel.get(
                lambda: logical_pixel, dashes=chain.dashes, any_points=bool(pages)
            )
            style = style_of(
                chain, view, theme, now is not None and chain.storage.has("times"), first_pixel
            )
            chosen = _choose(chain, pages, view, style, now)
            self.translucent = chain.translucent
        self.one_color = not style.flags & {"COLORS", "VALUES", "TRAIL", "ARROWS", "IMAGE"}
        groups = _in_batches(chosen)
        self._batches = self._batches[: len(groups)] + [
            _Batch() for _ in groups[len(self._batches) :]
        ]
        for batch, group in zip(self._batches, groups, strict=True):
            batch.prepare(chain.kind, group, self._mirrors, style)
        is_line = _SHADERS[chain.kind] == "line"
        self.is_crowd = is_line and crowds.is_crowd(self.quads, style.values["width"], style.flags)

    def project(self, compute: ComputePass, frame: Resources) -> None:
        for batch in self._batches:
            batch.project(compute, frame)

    def draw(self, render: RenderPass) -> None:
        for batch in self._batches:
            batch.draw(render, _SHADERS[self.chain.kind])

    def draw_as_crowd(
        self, commands: Commands, frame: Resources, canvas: crowds.CrowdCanvas, spared: Flags
    ) -> None:
        for batch in self._batches:
            batch.draw_as_crowd(commands, frame, canvas, spared)


def _choose(
    chain: LineChain, pages: list[Page], view: View, style: Style, now: float | None
) -> Chosen:
    half = view.size[0] / 2, view.size[1] / 2
    sight = Sight.of(
        view, *half, (half[0] + style.reach, half[1] + style.reach), chain.time_window(now)
    )
    thin, lines = chain.lod and chain.kind == "strip", _SHADERS[chain.kind] == "line"
    painted = bool(style.flags & {"COLORS", "VALUES", "TRAIL"})
    return selection.select(pages, sight, chain.drawn, thin, painted, lines)


def _in_batches(chosen: Chosen) -> list[Chosen]:
    batches: list[Chosen] = []
    room = 0
    for part in chosen.parts:
        if part.points > room:
            batches.append(Chosen(chosen.runs, []))
            room = gpu.LARGEST_BINDING // POINT_BYTES
        batches[-1].parts.append(part)
        room -= part.points
    return batches


@cache
def _uniform_of(index: int) -> Any:
    return gpu.Uniform("project_chain", "ShareIndex").set(index=index)
