"""Mirrors the pages of line chains on the GPU, uploading only what was written."""

import weakref
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from skyslice.pipeline import cores
from skyslice.render import gpu
from skyslice.scene.lines import bounds
from skyslice.scene.lines.storage import Page, Spans, Storage

_AT_ONCE = 16  # chunks
_BYTES_A_POINT = {"points": 32, "times": 8, "paint": 4}


class _Mirror:
    def __init__(self) -> None:
        self.buffers: dict[str, wgpu.GPUBuffer] = {}


_mirrors: weakref.WeakValueDictionary[Page, _Mirror] = weakref.WeakValueDictionary()


class Mirrors:
    """Holds the buffers of a chain's pages. Views share them, and the last to let go frees them."""

    def __init__(self) -> None:
        self._storage: Storage | None = None
        self._held: dict[Page, _Mirror] = {}

    def update(self, storage: Storage) -> None:
        if storage is not self._storage:
            self._storage, self._held = storage, {}
        storage.measure()
        for page in [*storage.pages[len(self._held) :], *storage.unsent]:
            if page.count:
                self._held[page] = _updated(
                    _mirrors.get(page) or _mirrors.setdefault(page, _Mirror()), page
                )
        storage.unsent.clear()

    def buffers_of(self, page: Page) -> dict[str, wgpu.GPUBuffer]:
        return self._held[page].buffers


def _updated(mirror: _Mirror, page: Page) -> _Mirror:
    for column in page.columns:
        if column not in mirror.buffers:
            mirror.buffers[column] = gpu.get().buffer(page.capacity * _BYTES_A_POINT[column])
            page.mark(page.unsent.setdefault(column, {}), 0, page.count - 1)
        if spans := page.unsent.get(column):
            _send(page, column, spans, mirror.buffers[column])
            del page.unsent[column]
    return mirror


def _send(page: Page, column: str, spans: Spans, buffer: wgpu.GPUBuffer) -> None:
    def stored(chunk: int) -> tuple[NDArray[Any], int]:
        first, last = spans[chunk]
        chunk_first, chunk_last = page.chunks[chunk, :2].tolist()
        if chunk:  # shared points go with the chunk before
            first = max(first, chunk_first + page.overlap)
        if column == "points" and page.overlap == 1:  # a strip's later distances have changed too
            last = min(chunk_last, page.count - 1)
        values = page.columns[column][first : last + 1]
        if column == "points" and len(values):
            values = bounds.split_points(values, page.distance_in_chunk(chunk, first))
        elif column == "times":
            values = np.stack(gpu.high_and_low(values), axis=1)
        return values, first * _BYTES_A_POINT[column]

    chunks = list(spans)
    for start in range(0, len(chunks), _AT_ONCE):
        for values, offset in cores.each(stored, chunks[start : start + _AT_ONCE]):
            gpu.get().write(buffer, values, offset)
    if len(spans) > _AT_ONCE:
        gpu.get().flush()
