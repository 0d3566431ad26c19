"""The voxels of one layer's volumes on the GPU, and their transfer functions."""

from collections.abc import Sequence
from typing import NamedTuple

from skyslice.fields.cuts import Sampling
from skyslice.fields.volume_samplings import HostSampling
from skyslice.gpu.context import gpu
from skyslice.gpu.device import Texture
from skyslice.render.holdings import Holding
from skyslice.scene.colors import ColorScale, Range
from skyslice.scene.layouts import GlobeLayout
from skyslice.scene.media import Medium
from skyslice.scene.scales import Scales
from skyslice.scene.transfer import Transfer, transfer_for
from skyslice.scene.usual_opacities import curve_of
from skyslice.scene.voxels import Voxels, voxels_of
from skyslice.tasks.requests import Request


class Tables(NamedTuple):
    transfer: Transfer
    densities: Texture
    clearance: Texture


class Filling:
    """One medium's voxels. There are none outside its times, or while a worker makes them."""

    def __init__(self) -> None:
        self.voxels: Voxels | None = None
        self.texture: Texture | None = None
        self.request: Request[Voxels] | None = None
        self._tables: tuple[object, Tables] | None = None

    def follow(self, medium: Medium, wait: bool) -> None:
        request, known = voxels_of(medium), self.request
        if request and known and request.key == known.key and not known.error:
            request = known
        self.request = request
        self._take(request.result() if request and (wait or request.start().done) else None)

    def tables(self, medium: Medium, scale: ColorScale) -> Tables | None:
        if not (voxels := self.voxels):
            return None
        wraps = isinstance(medium.layout, GlobeLayout) and voxels.box.size[0] >= 360
        curve = curve_of(medium.fill, medium.opacity, scale)
        given = voxels, scale, medium.fill.display, curve, wraps
        if not self._tables or self._tables[0] != given:
            transfer, device = transfer_for(*given), gpu.device
            densities = device.texture(transfer.table.shape[1::-1], "rgba32float", "COPY_DST")
            device.write_texture(densities, transfer.table)
            clearance = device.texture_of(transfer.clearance, "r8unorm")
            self._tables = given, Tables(transfer, densities, clearance)
        return self._tables[1]

    def _take(self, voxels: Voxels | None) -> None:
        if voxels is not self.voxels:
            self.voxels = self.texture = self._tables = None  # a failure must leave none
            if voxels:
                self.texture = gpu.device.texture_of(voxels.packed, "rg16float")
            self.voxels = voxels


class MediumGraphics(Holding):
    sampled = HostSampling

    def __init__(self) -> None:
        self.fillings: dict[Medium, Filling] = {}
        self.awaited: list[Request[Voxels]] = []

    def update(self, media: Sequence[Medium], wait: bool) -> None:
        """Each medium takes over from the one that had its place before."""
        spare, self.awaited = [*self.fillings.values()], []
        self.fillings = {medium: spare.pop(0) if spare else Filling() for medium in media}
        for medium, filling in self.fillings.items():
            filling.follow(medium, wait)
            if filling.request and not filling.voxels:
                self.awaited.append(filling.request)

    def range_of(self, sampling: Sampling) -> Range | None:
        for medium, filling in self.fillings.items():
            if medium.sampling is sampling and filling.voxels:
                return filling.voxels.extremes
        return None

    def notices(self, scales: Scales) -> list[str]:
        """Say why a volume cannot be seen."""
        texts = []
        for medium, filling in self.fillings.items():
            tables = filling.tables(medium, scales.colors[medium])
            if tables and filling.voxels and not tables.transfer.filled:
                texts.append(medium.why_unseen(filling.voxels.extremes))
        return texts
