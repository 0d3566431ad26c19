"""Runs marching squares over a section's samples, into buffers sized by a counting pass."""

import math
from typing import Any

import numpy as np

from skyslice.errors import ArgumentError
from skyslice.render import gpu
from skyslice.render.polylines import POINT_BYTES, LineSet
from skyslice.render.programs import Commands, Flags, Resources

MOST_SEGMENTS = 40_000_000

_RUN = 16  # cells a thread, as in the shader
_MOST_PIECES = 8
_CURVED_UP_TO = 1_000_000  # segments; with more, cells are too small on any screen to show a bend


class _Page(LineSet):
    """As many segments as fit one buffer."""

    def __init__(self) -> None:
        super().__init__(step=4)
        self.uniform = gpu.Uniform("marching_squares", "Page")
        self.target = Resources(page=self.uniform.buffer)


class ContourLines:
    """One set of contours. `pages` hold its segments."""

    def __init__(self) -> None:
        self.pages: list[_Page] = []
        self._job = gpu.Uniform("marching_squares", "Job")
        self._buffers: dict[str, Any] = {}
        self._resources = Resources(job=self._job.buffer)

    def trace(
        self,
        sheet: dict[str, Any],
        flags: Flags,
        cells: tuple[int, int],
        levels: tuple[float, ...],
        frame: Resources,
    ) -> None:
        """Trace `levels` through `cells` columns and rows of the sheet with these resources."""
        device, runs, rows = gpu.get(), math.ceil(cells[0] / _RUN), cells[1]
        if not (levels and runs and rows):
            self._lay_out_pages(0)
            return
        sizes = {
            "levels": len(levels),
            "counts": runs * rows,
            "row_counts": rows,
            "row_offsets": rows,
        }
        self._buffers = {
            name: device.grown(self._buffers.get(name), 4 * n) for name, n in sizes.items()
        }
        own = self._resources.update(**sheet, **self._buffers)
        device.write(self._buffers["levels"], np.array(levels, np.float32))
        for most_pieces in (_MOST_PIECES, 1):
            self._job.set(levels=len(levels), runs=runs, most_pieces=most_pieces)
            commands = Commands()
            commands.encoder.clear_buffer(self._buffers["row_counts"])
            with commands.compute() as compute:
                compute.dispatch(
                    "marching_squares", flags, (frame, own), math.ceil(runs / 32), rows
                )
            counts = commands.submit_and_read(self._buffers["row_counts"], np.uint32, rows).astype(
                np.int64
            )
            if counts.sum() <= _CURVED_UP_TO:
                break
        self._lay_out_pages(int(counts.sum()))
        device.write(self._buffers["row_offsets"], (np.cumsum(counts) - counts).astype(np.uint32))
        commands = Commands()
        with commands.compute() as compute:
            for page in self.pages:
                compute.dispatch(
                    "marching_squares",
                    flags | {"EMIT"},
                    (frame, own, page.target),
                    math.ceil(runs / 32),
                    rows,
                )
        commands.submit()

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
