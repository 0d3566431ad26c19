"""Lets a frame go ahead with what is ready, while workers read what it lacks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skyslice.base.errors import SkysliceError
from skyslice.fields.blocks import Block, Key
from skyslice.fields.cuts import Sampling
from skyslice.fields.volume_samplings import WHOLE_FIELDS, HostSampling, VolumeSampling
from skyslice.gpu.context import gpu
from skyslice.render import shell_graphics, volumes
from skyslice.render.volumes import GpuVolume
from skyslice.scene.composition import Depiction, composition_of, depict
from skyslice.scene.layer import Layer
from skyslice.scene.media import Medium
from skyslice.scene.model import SceneModel
from skyslice.scene.stage import Moment
from skyslice.scene.voxels import voxels_of
from skyslice.tasks import requests
from skyslice.tasks.requests import Request, Urgency

Shown = dict[Layer, Depiction]

_MOST_TRIED = 30
_UPLOAD_A_FRAME = 24 * 2**20  # bytes


class _OnHost(Block):
    """A block that is needed in memory, and not on the GPU."""

    __slots__ = ()


@dataclass
class _Arrival:
    request: Request[Any] | None = None
    volume: GpuVolume | None = None
    is_read: bool = False  # which is all that one on the host needs; the request then holds it
    error: SkysliceError | None = None


class Loader:
    """`waiting` and `errors` say what kept the last frame from showing the scene as it is."""

    def __init__(self, scene: SceneModel) -> None:
        self.waiting: list[Request[Any] | None] = []  # None for an upload
        self.errors: list[SkysliceError] = []
        self._scene, self._composition = scene, composition_of(scene)
        self._shown: Shown = {}
        self._moment: Moment | None = None  # of what is shown
        self._blocks: dict[Layer, tuple[object, list[Block]]] = {}  # with the needs that read them
        self._arrivals: dict[tuple[type, Key], _Arrival] = {}
        self._tried: dict[Layer, list[Depiction]] = {}  # as a drag passed them, the newest first
        self._ahead: list[Request[Any]] = []
        self._voxels: list[Request[Any]] = []  # of the time that is to be shown next
        self._read_ahead_of: object = None
        self._sense = 1  # of the last step in time

    @property
    def has_news(self) -> bool:
        """Whether another frame would get further."""
        return any(request is None or request.done for request in self.waiting)

    def settle(self, wait: bool) -> Shown:
        """Return what to draw: the last whole time, and each layer as new as can be.

        With `wait`, that is the scene as it is, and whoever samples it will wait for the data.
        """
        composition = self._composition
        if wait:
            composition.held, self.waiting, self.errors = None, [], []
            self._arrivals, self._tried, self._voxels = {}, {}, []
            before, self._shown = self._shown, composition.depictions()
            if self._shown is not before:  # these would keep layers that have gone, and their data
                self._blocks, self._ahead, self._read_ahead_of = {}, [], None
        elif self.waiting or self.errors or composition.held or not self._is_current():
            self._go_ahead()
        self._moment = composition.stage.moment if composition.stage else None
        return self._shown

    def _is_current(self) -> bool:
        is_at_rest = self._moment == self._scene.moment and self._read_ahead_of is not None
        return is_at_rest and self._composition.depictions() is self._shown

    def _go_ahead(self) -> None:
        scene, composition = self._scene, self._composition
        self.waiting, self.errors, moment = [], [], scene.moment
        has_data = any([each.needs for each in self._shown.values()])
        if is_later := has_data and self._moment is not None and moment != self._moment:
            needs = {
                layer: self._needs_at(layer, moment) for layer in scene.layers if layer.visible
            }
        else:
            composition.held = None
            needs = {layer: each.needs for layer, each in composition.depictions().items()}
        before, blocks = self._blocks, self._blocks_for(needs)
        lacking = [
            layer
            for layer in blocks
            if layer not in before or before[layer][1] != blocks[layer][1] or layer in self._tried
        ]
        self._advance([block for layer in lacking for block in blocks[layer][1]])
        if is_later and not (self.waiting or self.errors):
            self._resample(needs)
        is_behind = bool(self.waiting or self.errors)
        composition.held = self._moment if is_later and is_behind else None
        wanted = composition.depictions()
        if is_behind:
            self._shown = self._behind(wanted, lacking)
            return
        if is_later:
            self._note_sense(wanted)
        self._shown, self._tried = wanted, {}
        self._read_ahead([block for layer in blocks for block in blocks[layer][1]])

    def _resample(self, needs: dict[Layer, Sequence[Sampling]]) -> None:
        """Hold the clock until volumes have their voxels, or they would blink at each step."""
        media = [
            replace(each, sampling=sampling)
            for layer in needs.keys() & self._shown.keys()
            for sampling in needs[layer]
            if type(sampling) is HostSampling
            for each in self._shown[layer].primitives
            if type(each) is Medium
        ]
        failed = {request.key: request for request in self._voxels if request.error}
        self._voxels = [failed.get(x.key) or x.start() for x in map(voxels_of, media) if x]
        self.waiting += [request for request in self._voxels if not request.done]

    def _needs_at(self, layer: Layer, moment: Moment) -> Sequence[Sampling]:
        try:
            stage = self._composition.stage
            layout = stage and (stage.earth or stage).layout
            by_height = layout and layout.floor is not None
            return tuple((layer.needs_by_height if by_height else layer.needs_by_pressure)(moment))
        except SkysliceError as error:
            self.errors.append(error)
            return ()

    def _blocks_for(
        self, needs: dict[Layer, Sequence[Sampling]]
    ) -> dict[Layer, tuple[object, list[Block]]]:
        known = self._blocks
        self._blocks = {
            layer: known[layer]
            if layer in known and known[layer][0] == needs[layer] and layer not in self._tried
            else (needs[layer], _blocks_of(needs[layer]))
            for layer in needs
            if needs[layer]
        }
        return self._blocks

    def _advance(self, blocks: list[Block]) -> None:
        """Forgetting an arrival withdraws its request. A failed one stays, and is not retried."""
        distinct = {(type(block), block.key): block for block in blocks}
        self._arrivals = {key: self._arrivals.get(key) or _Arrival() for key in distinct}
        allowance = _UPLOAD_A_FRAME
        for key, block in distinct.items():
            arrival = self._arrivals[key]
            try:
                allowance -= 0 if arrival.error else _bring(block, arrival, allowance)
            except SkysliceError as error:
                arrival.error = error
            if arrival.error:
                self.errors.append(arrival.error)
            elif not (arrival.is_read or (arrival.volume and arrival.volume.complete)):
                self.waiting.append(arrival.request)

    def _behind(self, wanted: Shown, lacking: Iterable[Layer]) -> Shown:
        """Return the newest state of each layer whose data are at hand."""
        shown, stage = dict(wanted), self._composition.stage
        assert stage
        tried = {layer: self._tried.get(layer, []) for layer in lacking if layer in wanted}
        for layer, states in tried.items():
            if not states or states[0].needs != wanted[layer].needs:
                states[:] = wanted[layer], *states[:_MOST_TRIED]
            states[0] = wanted[layer]
            candidates = [*states, *filter(None, [self._shown.get(layer)])]
            at_this_time = (each for each in candidates if each.stage.moment == stage.moment)
            if not (ready := next(filter(_is_at_hand, at_this_time), None)):
                del shown[layer]
            elif ready.stage.setup != (own := stage.of(ready.bounds)).setup:
                shown[layer] = depict(ready.source, replace(own, letters=ready.stage.letters))
            else:
                shown[layer] = ready
        self._tried = tried
        return self._shown if shown == self._shown else shown

    def _note_sense(self, wanted: Shown) -> None:
        for layer in wanted.keys() & self._shown.keys():
            for before, now in zip(self._shown[layer].needs, wanted[layer].needs, strict=False):
                if before.step and now.step and before.step.time_index != now.step.time_index:
                    self._sense = 1 if now.step.time_index > before.step.time_index else -1
                    return

    def _read_ahead(self, blocks: list[Block]) -> None:
        if blocks == self._read_ahead_of:
            return
        ahead = [block.rest.field.request(*block.rest.key) for block in blocks if block.rest]
        for field, step, window, _ in blocks:
            index = step.time_index + self._sense
            if field.pinned_time is None and 0 <= index < len(field.times):
                following = step._replace(time_index=index)
                if not gpu.volumes.find((following, window)):
                    ahead.append(field.request(following, window))
        failed = {request.key: request for request in self._ahead if request.error}
        self._ahead = [failed.get(each.key) or each.start(Urgency.AHEAD) for each in ahead]
        self._read_ahead_of = blocks


def _blocks_of(needs: Sequence[Sampling]) -> list[Block]:
    """A sampling that is refused has none. Its layer fails with the reason when it is sampled."""
    try:
        return [
            block
            for each in needs
            for block in (_whole(each) if type(each) in WHOLE_FIELDS else volumes.blocks_for(each))
        ]
    except SkysliceError:
        return []


def _whole(sampling: Sampling) -> list[Block]:
    assert isinstance(sampling, VolumeSampling)
    if not (block := sampling.block):
        return []
    is_uploaded = shell_graphics.finds_on_gpu() and type(sampling) is not HostSampling
    return [_OnHost(*block), block] if is_uploaded else [_OnHost(*block)]


def _bring(block: Block, arrival: _Arrival, allowance: int) -> int:
    """Take a block a step further, and return the bytes that were uploaded."""
    if type(block) is _OnHost:
        arrival.request = arrival.request or block.field.request(*block.key).start()
        arrival.is_read = arrival.request.done and bool(arrival.request.result())
        return 0
    arrival.volume = arrival.volume or gpu.volumes.find(block.key)
    if not arrival.volume:
        arrival.request = arrival.request or block.field.request(*block.key).start()
        if not arrival.request.done:
            return 0
        arrival.request.result()
        arrival.volume = volumes.begin(block)
    arrival.request = None
    return arrival.volume.upload(allowance)


def _is_at_hand(depiction: Depiction) -> bool:
    """Tell whether its data are on the GPU; or in memory, and few enough to go there at once."""
    for block in _blocks_of(depiction.needs):
        if type(block) is _OnHost:
            is_ready = requests.cache.find(block.key) is not None
        elif volume := gpu.volumes.find(block.key):
            is_ready = volume.complete
        else:
            is_small = block.field.nbytes(block.window) < _UPLOAD_A_FRAME / 4
            is_ready = is_small and requests.cache.find(block.key) is not None
        if not is_ready:
            return False
    return True
