"""Draws line chains.

Each frame the host picks runs of points and their strides, a compute pass projects those points
into one list, and one draw call draws the list, however many chunks and tracks it came from.
"""

from typing import Any, NamedTuple

import numpy as np

from skyslice.arrays import Floats
from skyslice.pipeline.memo import Memo
from skyslice.render import crowds, gpu, wgsl
from skyslice.render.chain_pages import Mirrors
from skyslice.render.chain_style import Style, style_of, twelve_bit_parts
from skyslice.render.polylines import POINT_BYTES
from skyslice.render.programs import (
    Commands,
    ComputePass,
    RenderPass,
    Resources,
    quads_per_instance,
)
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme
from skyslice.scene.lines import selection
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.lines.selection import Sight
from skyslice.scene.lines.storage import Page

_SHADERS = {"strip": "line", "segments": "line", "markers": "marker", "ribbon": "ribbon"}
_PROJECTION_FLAGS = frozenset(["COLORS", "VALUES", "DASHES", "TRAIL", "PAIRS"])
_MEASURING_WORKGROUPS = 16


class _Chosen(NamedTuple):
    """The runs that a view takes from one page."""

    page: Page
    runs: Floats
    points: int


class _Share:
    """One page's part in a batch."""

    def __init__(self) -> None:
        self.uniform = gpu.Uniform("project_chain", "Share")
        self.resources = Resources(share=self.uniform.buffer)
        self.count = 0


class _Batch:
    """As many projected points as fit one buffer: nearly always, all of a chain's."""

    def __init__(self) -> None:
        self.quads = 0
        self._flags: frozenset[str] = frozenset()
        self._stroke = gpu.Uniform("stroke", "Stroke")
        self._resources = Resources(stroke=self._stroke.buffer)
        self._buffers: dict[str, Any] = {}
        self._shares: dict[Page, _Share] = {}
        self._sent = b""

    def prepare(self, kind: str, chosen: list[_Chosen], mirrors: Mirrors, style: Style) -> None:
        device, table = gpu.get(), _run_table(np.concatenate([part.runs for part in chosen]))
        points = sum(part.points for part in chosen)
        sizes = {"runs": table.nbytes, "projected": POINT_BYTES * points}
        if style.flags & {"DASHES", "TRAIL"}:
            sizes["marks"] = 16 * points
        if "ON_SCREEN" in style.flags:
            sizes |= {"travelled": 4 * points, "sums": 4 * 64 * _MEASURING_WORKGROUPS}
        before, self._buffers = (
            self._buffers,
            {n: device.grown(self._buffers.get(n), s) for n, s in sizes.items()},
        )
        if self._buffers["runs"] is not before.get("runs") or table.tobytes() != self._sent:
            device.write(self._buffers["runs"], table)
            self._sent = table.tobytes()

        self._shares = {part.page: self._shares.get(part.page) or _Share() for part in chosen}
        first_run, rate = 0, twelve_bit_parts(style.values.get("patterns_per_unit", 0))
        for part, share in zip(chosen, self._shares.values(), strict=True):
            share.count = part.points
            share.uniform.set(
                patterns_per_unit=rate, first_run=first_run, runs=len(part.runs), count=share.count
            )
            share.resources.update(**mirrors.buffers_of(part.page), **self._buffers)
            first_run += len(part.runs)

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
        for share in self._shares.values():
            compute.for_each(
                "project_chain",
                self._flags & _PROJECTION_FLAGS,
                (frame, share.resources),
                share.count,
            )
        if "ON_SCREEN" in self._flags:
            groups = frame, self._resources, self._resources
            for flags in ([], ["OFFSETS"]):
                compute.dispatch("measure_screen", frozenset(flags), groups, _MEASURING_WORKGROUPS)

    def draw(self, render: RenderPass, shader: str) -> None:
        render.quads(shader, self._flags - {"PAIRS", "THIN"}, self._resources, self.quads)

    def draw_as_crowd(
        self, commands: Commands, frame: Resources, canvas: crowds.CrowdCanvas
    ) -> None:
        canvas.draw(commands, frame, self._resources, self._flags - {"PAIRS"}, self.quads)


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
        self, commands: Commands, frame: Resources, canvas: crowds.CrowdCanvas
    ) -> None:
        for batch in self._batches:
            batch.draw_as_crowd(commands, frame, canvas)


def _choose(
    chain: LineChain, pages: list[Page], view: View, style: Style, now: float | None
) -> list[_Chosen]:
    half = view.size[0] / 2, view.size[1] / 2
    sight = Sight.of(
        view, *half, (half[0] + style.reach, half[1] + style.reach), chain.time_window(now)
    )
    thin, lines = chain.lod and chain.kind == "strip", _SHADERS[chain.kind] == "line"
    painted = bool(style.flags & {"COLORS", "VALUES", "TRAIL"})
    chosen = selection.select(pages, sight, chain.drawn, thin, painted, lines)
    return [
        _Chosen(page, runs, int(runs[:, selection.COUNT].sum())) for page, runs in chosen.items()
    ]


def _in_batches(chosen: list[_Chosen]) -> list[list[_Chosen]]:
    batches: list[list[_Chosen]] = []
    room = 0
    for part in chosen:
        if part.points > room:
            batches.append([])
            room = gpu.LARGEST_BINDING // POINT_BYTES
        batches[-1].append(part)
        room -= part.points
    return batches


def _run_table(runs: Floats) -> np.ndarray:
    first, last, counts = (
        runs[:, selection.FIRST],
        runs[:, selection.LAST],
        runs[:, selection.COUNT],
    )
    inserted, page_first = runs[:, selection.STRIDE] == 0, runs[:, selection.PAGE_FIRST]
    table = np.zeros(len(runs), wgsl.struct_dtype("project_chain", "Run"))
    table["start"] = np.cumsum(counts) - counts
    table["first"], table["last"], table["stride"] = first, last, runs[:, selection.STRIDE]
    table["offset"][inserted] = runs[inserted, selection.OFFSET : selection.OFFSET + 3]
    table["fraction"][inserted] = runs[inserted, selection.FRACTION]
    table["chunk_distance"].T[:] = gpu.high_and_low(runs[:, selection.DISTANCE])
    table["chunk_first"] = runs[:, selection.CHUNK_FIRST]
    table["leads_on"][:-1] = (page_first + first)[1:] <= (page_first + last)[:-1]
    return table
