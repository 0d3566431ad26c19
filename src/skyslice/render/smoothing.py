"""Smooths a cut's samples on the GPU. fields/smoothing.py has the rule, and does the same."""

import numpy as np

from skyslice.fields import smoothing
from skyslice.gpu.commands import dispatch, divide_up
from skyslice.gpu.context import gpu
from skyslice.gpu.device import Texture
from skyslice.gpu.programs import NOTHING, PLAIN, Resources
from skyslice.gpu.uniforms import Uniform
from skyslice.render.sampling import Samples


class SmoothedSamples(Samples):
    """Other samples, smoothed over so many grid steps. It is drawn from just as they are."""

    def __init__(self, rough: Samples, steps: float) -> None:
        super().__init__()
        self.rough, self._steps = rough, steps
        self._targets: list[Texture] = []  # the first holds the result
        self._sweeps = [(Uniform("smooth", "Sweep"), Resources()) for _ in range(2)]

    def follow(self) -> None:
        """Smooth again, if the others have changed."""
        rough = self.rough
        self.sampling, self.path = rough.sampling, rough.path
        if rough.version is self._key:
            return
        self._key = self.version = None
        if not (rough.version and rough.sampling):
            return
        if rough._size != self._size:
            usage = "STORAGE_BINDING|COPY_SRC|COPY_DST"
            self._targets = [gpu.device.texture(rough._size, "r32float", usage) for _ in range(2)]
            self._size = rough._size
        if rough.sampling.field.grid.is_mesh and not rough.path:
            self._smooth_on_host()
        else:
            self._sweep(smoothing.sweeps_for(rough.sampling, self._steps))
        self.textures = rough.textures | {"samples": self._targets[0]}
        self._key, self.version = rough.version, object()

    def _sweep(self, sweeps: list[smoothing.Sweep]) -> None:
        source, (columns, rows) = self.rough.textures["samples"], self._size
        targets = self._targets[len(sweeps) - 1 :: -1]
        for sweep, target, (uniform, own) in zip(sweeps, targets, self._sweeps, strict=False):
            buffer = uniform.set(
                along=(1, 0) if sweep.axis else (0, 1),
                count=sweep.length,
                reach=sweep.reach,
                width=sweep.width,
                closed=sweep.closed,
            )
            own.update(sweep=buffer, rough=source, samples=target)
            dispatch("smooth", PLAIN, (NOTHING, own), divide_up(columns, 64), rows)
            source = target

    def _smooth_on_host(self) -> None:
        """Only the host knows which cells of a mesh are neighbours."""
        found, (columns, rows) = self.rough.read(), self._size
        assert found
        values = smoothing.smoothed(found, self._steps).values.ravel()
        padded = np.pad(values, (0, columns * rows - len(values)), constant_values=np.nan)
        gpu.device.write_texture(self._targets[0], padded.reshape(rows, columns))
