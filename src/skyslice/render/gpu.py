"""The one graphics device, its memory, and the counts of what it is asked to do.

Resources are freed by dropping references: work that uses a destroyed one aborts the process.
"""

import gc
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from skyslice.base import forks, interrupts
from skyslice.base.errors import GraphicsError
from skyslice.render import native, wgsl
from skyslice.render.adapters import find_adapter
from skyslice.tasks import cores

# WebGPU's portable limits. All is split to fit them, so what runs on one adapter runs on all.
LARGEST_BINDING = 128 * 2**20
LARGEST_TEXTURE = 8192
_LIMITS: dict[str, int | None] = {
    "max-buffer-size": 2 * LARGEST_BINDING,
    "max-storage-buffer-binding-size": LARGEST_BINDING,
    "max-storage-buffers-per-shader-stage": 8,
    "max-texture-dimension-2d": LARGEST_TEXTURE,
    "max-texture-dimension-3d": 2048,
}
_WIDEST_BINDING = 2**30  # where an adapter allows it, for pages of a chain to share
_BUFFER_USAGE = wgpu.BufferUsage.COPY_DST | wgpu.BufferUsage.COPY_SRC

QUADS_PER_INSTANCE = 16_384  # as many as 16-bit indices reach

_SMALL_WRITE, _MOST_SMALL_WRITES = 8192, 256
_FEW_WRITES = 2  # cost less than the encoder that would join them
_MANY_PARTS = 4

evictors: list[Callable[[], None]] = []  # each empties a cache
lock = interrupts.Lock()  # held for a whole frame or read-back


@dataclass
class Stats:
    """What the GPU was asked to do since the frame before."""

    uploaded_bytes: int = 0
    draw_calls: int = 0
    sections_sampled: int = 0
    segments: int = 0  # of lines, markers and ribbons, after culling and level of detail
    pending: int = 0  # requests that a frame drawn with wait=False went ahead without


class Gpu:
    def __init__(self) -> None:
        adapter = find_adapter()
        sizes = "max-buffer-size", "max-storage-buffer-binding-size"
        self.widest_binding = min(_WIDEST_BINDING, *(adapter.limits[name] for name in sizes))
        wider = {name: max(_LIMITS[name] or 0, self.widest_binding) for name in sizes}
        self.device = adapter.request_device_sync(required_limits=_LIMITS | wider)
        self.info = dict(adapter.info)
        self.batch: Any = None  # compute work that goes out ahead of the next submission
        self.stats = Stats()  # where counts go; whoever holds the lock points it at their own
        self._sent: tuple[Any, int] | None = None  # a batch with readings to come; its submission
        self._writes: list[tuple[wgpu.GPUBuffer, int, bytes]] = []
        self._readable: dict[int, wgpu.GPUBuffer] = {}
        self._unsent = False  # whether direct writes may still be waiting for a submission
        self._staging = self.buffer(_SMALL_WRITE * _MOST_SMALL_WRITES)
        # OpenGL maps depth through [-1, 1], which rounds away what reverse Z gains.
        self.flags = frozenset(["OWN_DEPTH"] if self.is_opengl else [])

    def __str__(self) -> str:
        return f"{self.info['device']} ({self.info['backend_type']}, {self.info['adapter_type']})"

    @property
    def is_opengl(self) -> bool:
        return "GL" in str(self.info["backend_type"])

    @property
    def is_software(self) -> bool:
        return self.info["adapter_type"] == "CPU"

    @cached_property
    def quad_indices(self) -> wgpu.GPUBuffer:
        indices = 4 * np.arange(QUADS_PER_INSTANCE)[:, None] + [0, 1, 2, 2, 1, 3]
        return self.buffer_of(indices.astype(np.uint16), wgpu.BufferUsage.INDEX)

    @cached_property
    def smooth_sampler(self) -> wgpu.GPUSampler:
        return self.device.create_sampler(
            mag_filter="linear", min_filter="linear", mipmap_filter="linear"
        )

    def buffer(self, size: int, usage: int = wgpu.BufferUsage.STORAGE) -> wgpu.GPUBuffer:
        return self._allocate(
            size, self.device.create_buffer, size=max(size, 16), usage=usage | _BUFFER_USAGE
        )

    def buffer_of(
        self, data: NDArray[Any], usage: int = wgpu.BufferUsage.STORAGE
    ) -> wgpu.GPUBuffer:
        buffer = self.buffer(data.nbytes, usage)
        self.write(buffer, data)
        return buffer

    def grown(self, buffer: wgpu.GPUBuffer | None, size: int) -> wgpu.GPUBuffer:
        """Return `buffer` if it suits `size`, or else an empty one with some room to spare."""
        if buffer is not None and size <= buffer.size <= 4 * size + 2**20:
            return buffer
        return self.buffer(min(16 * ((size + min(size, 2**22) // 2) // 16 + 1), LARGEST_BINDING))

    def write(self, buffer: wgpu.GPUBuffer, data: NDArray[Any] | bytes, offset: int = 0) -> None:
        """Small writes go up as one with the next submission: each alone costs 50 µs."""
        data = data if isinstance(data, bytes) else _bytes_of(data)
        self.stats.uploaded_bytes += len(data)
        if len(data) > _SMALL_WRITE:
            if any(target is buffer for target, *_ in self._writes):
                native.submit(self.device, self._copies())
            native.write(self.device, buffer, offset, data)
            self._unsent = True
        elif len(data):
            if len(self._writes) == _MOST_SMALL_WRITES:
                native.submit(self.device, self._copies())
            self._writes.append((buffer, offset, bytes(data)))

    def write_parts(
        self,
        buffer: wgpu.GPUBuffer,
        make: Callable[[int], tuple[NDArray[Any], int]],
        parts: Sequence[int],
    ) -> None:
        """Write what `make` returns for each part: data and its offset. Parts must not overlap.

        Many go up from all cores, each while it is still in the cache of the core that made it.
        """

        def write(part: int) -> int:
            data, offset = make(part)
            native.write(self.device, buffer, offset, _bytes_of(data))
            return data.nbytes

        if len(parts) < _MANY_PARTS or self.is_opengl:  # which has one context for all threads
            for data, offset in map(make, parts):
                self.write(buffer, data, offset)
        else:
            native.submit(self.device, self._copies())
            self.stats.uploaded_bytes += sum(cores.each(write, parts))
            self._unsent = True

    def texture(
        self, size: tuple[int, int], format: str, usage: str, mipmaps: int = 1
    ) -> wgpu.GPUTextureView:
        """Make a 2-D texture. `usage` is beside being read by shaders."""
        options = {
            "format": format,
            "usage": f"TEXTURE_BINDING|{usage}",
            "mip_level_count": mipmaps,
        }
        return self._allocate(
            4 * size[0] * size[1], self.device.create_texture, size=(*size, 1), **options
        ).create_view()

    def write_texture(
        self, view: wgpu.GPUTextureView, data: NDArray[Any], x: int = 0, y: int = 0, mipmap: int = 0
    ) -> None:
        """Write (row, column, …) texels."""
        size = data.shape[1::-1]
        native.write_texture(self.device, view.texture, (x, y), mipmap, size, _bytes_of(data))
        self.stats.uploaded_bytes += data.nbytes
        self._unsent = True

    def read_texture(self, view: wgpu.GPUTextureView, dtype: Any) -> NDArray[Any]:
        """Return a 32-bit texture on (row, column)."""
        width, height, _ = view.texture.size
        stride = -(-width // 64) * 64
        if self._sent or (self.batch and self.batch.readings):  # they may use the same buffer
            self.submit()
        encoder, staging = native.Encoder(self.device), self.readable(size := 4 * stride * height)
        encoder.copy_rows(view.texture, range(height), staging, 0, 4 * stride)
        self.submit(encoder)
        rows = np.frombuffer(native.read(self.device, staging, size), dtype).reshape(height, stride)
        return np.ascontiguousarray(rows[:, :width])

    def readable(self, size: int) -> wgpu.GPUBuffer:
        """Return a buffer that the host can map. All but the largest are kept for the next time."""
        room = max(1 << (size - 1).bit_length(), 2**16)
        buffer = self._readable.get(room) or self._allocate(
            room, self.device.create_buffer, size=room, usage="MAP_READ|COPY_DST"
        )
        return self._readable.setdefault(room, buffer) if room <= 2**24 else buffer

    def submit(self, *encoders: native.Encoder) -> None:
        self.send(*encoders)
        self.receive()

    def send(self, *encoders: native.Encoder) -> None:
        """Submit, and leave what is read back for `receive`: the host can work meanwhile."""
        batch, self.batch = self.batch, None
        if reads := batch and batch.readings:  # into the buffer that earlier ones may be in
            self.receive()
        all_encoders = [*self._copies(), *([batch.close()] if batch else []), *encoders]
        if all_encoders or self._unsent:
            submission = native.submit(self.device, all_encoders)
            if reads:
                self._sent = batch, submission
        self._unsent = False

    def receive(self) -> None:
        if self._sent:
            (batch, submission), self._sent = self._sent, None
            batch.deliver(submission)

    def flush(self) -> None:
        """Wait for all work, which also frees the staging copies of what was written."""
        self.submit()
        native.wait(self.device)

    def _copies(self) -> list[native.Encoder]:
        writes, self._writes, start = self._writes, [], 0
        if len(writes) <= _FEW_WRITES:
            for buffer, offset, data in writes:
                native.write(self.device, buffer, offset, data)
                self._unsent = True
            return []
        native.write(self.device, self._staging, 0, b"".join(data for *_, data in writes))
        encoder = native.Encoder(self.device)
        for buffer, offset, data in writes:
            encoder.copy(self._staging, start, buffer, offset, len(data))
            start += len(data)
        return [encoder]

    def _allocate(self, nbytes: int, create: Callable[..., Any], **options: Any) -> Any:
        """If there is no room, let go of what is only cached, and try once more."""
        with suppress(wgpu.GPUError):
            return create(**options)
        for evict in evictors:
            evict()
        gc.collect()
        native.submit(self.device, [])
        native.wait(self.device)
        try:
            return create(**options)
        except wgpu.GPUError:
            raise GraphicsError(
                f"{self.info['device']} has no room for another {nbytes / 2**20:,.0f} MiB. "
                "Remove a layer, or show less data with region=."
            ) from None


class Uniform:
    """A WGSL struct in a buffer, uploaded only when its values change."""

    def __init__(self, shader: str, struct: str) -> None:
        self._values = np.zeros(1, wgsl.struct_dtype(shader, struct))
        self._members = {name: self._values[name] for name in self._values.dtype.names or ()}
        self._sent = b""
        self.buffer = get().buffer(-(-self._values.nbytes // 16) * 16, wgpu.BufferUsage.UNIFORM)

    def set(self, **members: Any) -> wgpu.GPUBuffer:
        for name, value in members.items():
            self._members[name][0] = value
        if (data := self._values.tobytes()) != self._sent:
            get().write(self.buffer, data)
            self._sent = data
        return self.buffer


@cache
def get() -> Gpu:
    """Return the device, which the first call opens."""
    global _opener
    with _opening:  # `cache` alone would let two threads open a device each
        if _opener not in (None, os.getpid()):
            raise GraphicsError(
                "This process was forked from one that had drawn, and graphics drivers do not "
                f"survive that. {forks.USE_SPAWN}"
            )
        _opener = os.getpid()
        return _the_one()


_the_one, _opening = cache(Gpu), interrupts.Lock()
_opener: int | None = None  # the process that loaded the drivers


@forks.in_child
def _leave_to_the_parent() -> None:
    if _opener is not None:
        get.cache_clear()
        native.abandon()


def high_and_low(values: Any) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Split float64 into the nearest float32, and the float32 nearest to what that leaves."""
    high = np.asarray(values, dtype=np.float32)
    return high, np.asarray(values - high.astype(np.float64), dtype=np.float32)


def _bytes_of(data: NDArray[Any]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(data).reshape(-1).view(np.uint8)
