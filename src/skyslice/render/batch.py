"""Compute work and read-backs that go to the GPU together.

A submission costs 0.2 ms and a wait twice that, so passes are gathered until a result is needed.
Buffers are read as they were last written before the batch goes out.
"""

from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from skyslice.render import gpu, native
from skyslice.render.programs import ComputePass


class Reading:
    """The start of a buffer of 32-bit numbers, as the batch leaves it."""

    def __init__(self, source: Any, dtype: Any, count: int, clear: bool = False) -> None:
        self.source, self.dtype, self.size, self.clear = source, dtype, 4 * count, clear
        self.values: NDArray[Any] | None = None
        batched().readings.append(self)

    def get(self) -> NDArray[Any]:
        gpu.get().receive()
        if self.values is None:
            gpu.get().submit()
        assert self.values is not None
        return self.values

    def encode(self, commands: native.Encoder, staging: wgpu.GPUBuffer, offset: int) -> None:
        commands.copy(self.source, 0, staging, offset, self.size)
        if self.clear:
            commands.clear(self.source)


class LastRow(Reading):
    """Of a float32 texture."""

    def __init__(self, view: wgpu.GPUTextureView) -> None:
        super().__init__(view.texture, np.float32, view.texture.size[0])

    def encode(self, commands: native.Encoder, staging: wgpu.GPUBuffer, offset: int) -> None:
        rows = range(self.source.size[1])[-1:]
        commands.copy_rows(self.source, rows, staging, offset, -(-self.size // 256) * 256)


class Batch(ComputePass):
    def __init__(self) -> None:
        self.readings: list[Reading] = []
        self._commands = native.Encoder(gpu.get().device)
        super().__init__(native.ComputeEncoder(self._commands))

    def close(self) -> native.Encoder:
        self._encoder.end()
        offset = 0
        for each in self.readings:
            each.encode(self._commands, self._staging, offset)
            offset += each.size
        return self._commands

    def deliver(self, submission: int) -> None:
        """Wait for the readings, and not for what was submitted after them."""
        size, offset = sum(each.size for each in self.readings), 0
        data = native.read(gpu.get().device, self._staging, size, submission)
        for each in self.readings:
            each.values = np.frombuffer(data, each.dtype, each.size // 4, offset)
            offset += each.size

    @property
    def _staging(self) -> wgpu.GPUBuffer:
        return gpu.get().readable(sum(each.size for each in self.readings))


def batched() -> Batch:
    """Return the pass that runs before whatever is submitted or read next."""
    device = gpu.get()
    device.batch = device.batch or Batch()
    return device.batch
