"""Uniform buffers, whose layout is declared once, in WGSL."""

import numpy as np
import wgpu
from numpy.typing import ArrayLike

from skyslice.gpu import wgsl
from skyslice.gpu.context import gpu
from skyslice.gpu.device import Buffer


class Uniform:
    """A WGSL struct in a buffer, uploaded only when its values change."""

    def __init__(self, shader: str, struct: str) -> None:
        values = np.zeros(1, wgsl.struct_dtype(shader, struct))
        self._members = {name: values[name] for name in values.dtype.names or ()}
        self._bytes, self._sent = values.view(np.uint8).data, b""
        self.buffer = gpu.device.buffer(-(-values.nbytes // 16) * 16, wgpu.BufferUsage.UNIFORM)

    def set(self, **members: ArrayLike) -> Buffer:
        for name in members:
            self._members[name][0] = members[name]
        if (data := bytes(self._bytes)) != self._sent:
            gpu.device.write(self.buffer, data)
            self._sent = data
        return self.buffer
