"""Runs marching squares over a section's samples, into buffers sized by a counting pass."""

import math
from typing import Any

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.render import gpu
from skyslice.render.batch import Reading, batched
from skyslice.render.polylines import POINT_BYTES, LineSet
from skyslice.render.programs import Resources
from skyslice.render.surfaces import Surface
from skyslice.scene.contour_parts import Part
from skyslice.scene.lines.styles import SOLID
from skyslice.tasks.memo import Memo

MOST_SEGMENTS = 40_000_000

_RUN = 16  # cells a thread, as in the shader
_MOST_PIECES = 8
_CURVED_UP_TO = 1_000_000  # segments; with more, cells are too small on any screen to show a bend


class _Page(LineSet):
    """As many segments as fit one buffer."""

    def __init__(self) -> None:
        super().__init__(step=4)
        self.uniform = gpu.Uniform("arcs", "Page")
        self.target = Resources(page=self.uniform.buffer)


class ContourLines:
    """One set of contours. `pages` hold its segments."""

    def __init__(self) -> None:
        self.pages: list[_Page] = []
        self._job = gpu.Uniform("arcs", "Job")
        self._buffers: dict[str, Any] = {}
        self._resources = Resources(job=self._job.buffer)
        self._stored: object = None
        self._reading: Reading | None = None
        self._counted: Memo[Reading | None] = Memo("counted segments")
        self._traced: Memo[None] = Memo("traced contours")

    def count(
        self, surface: Surface, levels: tuple[float, ...], frame: Resources
    ) -> Reading | None:
        """Set the counting of segments going, row by row. None stands for no cells."""
        return self._counted.get(
            lambda: self._count(surface, levels, frame, _MOST_PIECES),
            samples=surface.version,
            levels=levels,
        )

    def update(self, surface: Surface, part: Part, frame: Resources) -> None:
        self._traced.get(
            lambda: self._trace(surface, part, frame),
            counted=self.count(surface, part.levels, frame),
            samples=surface.version,
            look=(part.colors, part.pattern == SOLID),
        )

    def _trace(self, surface: Surface, part: Part, frame: Resources) -> None:
        if (reading := self._reading) and reading.get().sum() > _CURVED_UP_TO:
            reading = self._count(surface, part.levels, frame, 1)
        counts = reading.get().astype(np.int64) if reading else np.zeros(0)
        self._lay_out_pages(int(counts.sum()))
        if self.pages:
            offsets = (np.cumsum(counts) - counts).astype(np.uint32)
            gpu.get().write(self._buffers["row_offsets"], offsets)
        for page in self.pages:
            groups, flags = (frame, self._resources, page.target), surface.flags | {"EMIT"}
            batched().dispatch("marching_squares", flags, groups, *_workgroups(surface))
            batched().for_each("contour_points", surface.flags, groups, page.segments)
            page.paint(part.colors if len(part.colors) > 1 else None)
            page.measure(None if part.pattern == SOLID else _distances(page))

    def _count(
        self, surface: Surface, levels: tuple[float, ...], frame: Resources, most_pieces: int
    ) -> Reading | None:
        device, runs, rows = gpu.get(), math.ceil(surface.sheet.cells[0] / _RUN), surface.rows
        if self._reading:
            self._reading.get()  # an earlier count must be out of these buffers
        self._reading = None
        if not (runs and rows):
            return None
        sizes = {
            "levels": len(levels),
            "counts": runs * rows,
            "row_counts": rows,
            "row_offsets": rows,
        }
        self._buffers = {
            name: device.grown(self._buffers.get(name), 4 * n) for name, n in sizes.items()
        }
        own = self._resources.update(**surface.resources, **self._buffers)
        if (stored := (levels, self._buffers["levels"])) != self._stored:
            device.write(self._buffers["levels"], np.array(levels, np.float32))
            self._stored = stored
        self._job.set(levels=len(levels), runs=runs, most_pieces=most_pieces)
        batched().dispatch("marching_squares", surface.flags, (frame, own), *_workgroups(surface))
        self._reading = Reading(self._buffers["row_counts"], np.uint32, rows, clear=True)
        return self._reading

    def _lay_out_pages(self, segments: int) -> None:
        if segments > MOST_SEGMENTS:
            raise ArgumentError(
                f"These contours have {segments:,} segments, and the limit is {MOST_SEGMENTS:,}. "
                "Use fewer levels, or a smaller region=."
            )
        each = gpu.LARGEST_BINDING // (4 * POINT_BYTES)
        firsts = range(0, segments, each)
        self.pages = self.pages[: len(firsts)] + [_Page() for _ in firsts[len(self.pages) :]]
        for page, first in zip(self.pages, firsts, strict=True):
            count = min(each, segments - first)
            page.uniform.set(first=first, count=count)
            page.target.update(points=page.resize(4 * count))


def _workgroups(surface: Surface) -> tuple[int, int]:
    return math.ceil(surface.sheet.cells[0] / _RUN / 32), surface.rows


def _distances(page: _Page) -> Floats:
    """Threads trace their cells apart, so only the host can tell how far along its line each is."""
    from skyslice.scene.joining import distances  # numba is slow to import

    gpu.get().submit()
    assert page.points
    stored = gpu.get().device.queue.read_buffer(page.points, 0, 4 * POINT_BYTES * page.segments)
    points = np.frombuffer(stored, np.float32).reshape(-1, 4, 4)
    return distances(points[:, 1, :3], points[:, 2, :3], points[:, 1, 3] > 0)[
        :, [0, 0, 1, 1]
    ].ravel()
