"""Mirrors the pages of line chains on the GPU, uploading only what was written."""

import weakref

import numpy as np
import wgpu

from skyslice.render import gpu
from skyslice.scene.lines import bounds
from skyslice.scene.lines.storage import Page, Spans

_BYTES_A_POINT = {"points": 32, "times": 8, "paint": 4}


class Mirror:
    """A page's buffers by column. Scenes share it, and it is freed when none holds it."""

    def __init__(self) -> None:
        self.buffers: dict[str, wgpu.GPUBuffer] = {}


_mirrors: weakref.WeakValueDictionary[Page, Mirror] = weakref.WeakValueDictionary()


def mirror_of(page: Page) -> Mirror:
    """Return a measured page's mirror, brought up to date."""
    mirror = _mirrors.get(page) or _mirrors.setdefault(page, Mirror())
    for column in page.columns:
        if column not in mirror.buffers:
            mirror.buffers[column] = gpu.get().buffer(page.capacity * _BYTES_A_POINT[column])
            page.mark(page.unsent.setdefault(column, {}), 0, page.count - 1)
        if spans := page.unsent.get(column):
            _send(page, column, spans, mirror.buffers[column])
            del page.unsent[column]
    return mirror


def _send(page: Page, column: str, spans: Spans, buffer: wgpu.GPUBuffer) -> None:
    for chunk, (first, last) in spans.items():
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
        gpu.get().write(buffer, values, first * _BYTES_A_POINT[column])
    if len(spans) > 16:
        gpu.get().flush()
