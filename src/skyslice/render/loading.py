"""Lets a frame go ahead with what is ready, while workers read what it lacks."""

import copy
from dataclasses import dataclass
from typing import Any

from skyslice.base.errors import SkysliceError
from skyslice.base.times import Time
from skyslice.render import volumes
from skyslice.render.volumes import GpuVolume, Need
from skyslice.scene.layer import Layer
from skyslice.scene.model import SceneModel
from skyslice.scene.sections import Section
from skyslice.tasks import requests
from skyslice.tasks.requests import Request, Urgency

_MOST_TRIED = 30
_UPLOAD_A_FRAME = 24 * 2**20  # bytes


@dataclass
class _Arrival:
    request: Request[Any] | None = None
    volume: GpuVolume | None = None
    error: SkysliceError | None = None


class Loader:
    """`waiting` and `errors` say what kept the last frame from showing the scene as it is."""

    def __init__(self) -> None:
        self.waiting: list[Request[Any] | None] = []  # None for an upload
        self.errors: list[SkysliceError] = []
        self._arrivals: dict[object, _Arrival] = {}
        self._ahead: list[Request[Any]] = []
        self._sections: dict[Section, Section] = {}  # each as it was last drawn
        self._moment: tuple[Time | None, int | None] | None = None
        self._tried: dict[Section, list[Section]] = {}  # as a drag passed them, the newest first
        self._sense = 1  # of the last step in time

    @property
    def has_news(self) -> bool:
        """Whether another frame would get further."""
        return any(request is None or request.done for request in self.waiting)

    def settle(self, model: SceneModel, wait: bool) -> SceneModel:
        """Return the scene to draw: the last whole time, and each section as new as can be."""
        self.waiting, self.errors = [], []
        sections, moment = model.shown(Section), (model.time, model.member)
        needs = [need for section in sections for need in self._needs(section, *moment)]
        if wait and self.errors:
            raise self.errors.pop()
        if wait:
            self._arrivals = {need.key: _Arrival(volume=volumes.fetch(need)) for need in needs}
        elif not self._advance(needs) or self.errors:
            return self._behind(model, sections)
        if self._moment and moment[0] != self._moment[0]:
            self._note_sense(sections, self._moment[0], moment[0])
        self._moment, self._tried = moment, {}
        self._sections = {section: self._state_of(section) for section in sections}
        if not wait:
            self._read_ahead(needs)
        return model

    def _needs(self, section: Section, time: Time | None, member: int | None) -> list[Need]:
        try:
            steps = section.steps_at(time, member).items()
            return [need for f, step in steps if step for need in Need.of(f, step, section.cut(f))]
        except SkysliceError as error:
            self.errors.append(error)
            return []

    def _advance(self, needs: list[Need]) -> bool:
        """Forgetting an arrival withdraws its request. A failed one stays, and is not retried."""
        self._arrivals = {need.key: self._arrivals.get(need.key) or _Arrival() for need in needs}
        allowance = _UPLOAD_A_FRAME
        for need in needs:
            arrival = self._arrivals[need.key]
            try:
                allowance -= 0 if arrival.error else self._bring(need, arrival, allowance)
            except SkysliceError as error:
                arrival.error = error
            if arrival.error:
                self.errors.append(arrival.error)
            elif not (arrival.volume and arrival.volume.complete):
                self.waiting.append(arrival.request)
        return not self.waiting

    def _bring(self, need: Need, arrival: _Arrival, allowance: int) -> int:
        arrival.volume = arrival.volume or volumes.cache.find(need.key)
        if not arrival.volume:
            arrival.request = arrival.request or need.field.request(*need.key).start()
            if not arrival.request.done:
                return 0
            arrival.request.result()
            arrival.volume = volumes.begin(need)
        arrival.request = None
        return arrival.volume.upload(allowance)

    def _behind(self, model: SceneModel, sections: list[Section]) -> SceneModel:
        moment = self._moment or (model.time, model.member)
        states = {}
        for section in sections:
            tried = self._tried.get(section, [])
            if not tried or tried[0].revision != section.revision:
                self._tried[section] = tried = [self._state_of(section), *tried[:_MOST_TRIED]]
            candidates = [*tried, *filter(None, [self._sections.get(section)])]
            if ready := next((each for each in candidates if self._is_ready(each, *moment)), None):
                states[section] = ready
        self._sections, self._moment = states, moment if states else None
        layers: list[Layer] = [
            states.get(layer, layer) if isinstance(layer, Section) else layer
            for layer in model.layers
            if layer in states or layer not in sections
        ]
        return model.as_shown(layers, *moment)

    def _is_ready(self, section: Section, time: Time | None, member: int | None) -> bool:
        known = len(self.errors)
        needs = self._needs(section, time, member)
        return all(map(_is_at_hand, needs)) and len(self.errors) == known

    def _state_of(self, section: Section) -> Section:
        held = self._sections.get(section)
        return held if held and held.revision == section.revision else copy.copy(section)

    def _note_sense(self, sections: list[Section], before: Time | None, now: Time | None) -> None:
        for field in (field for section in sections for field in section.inputs):
            first, second = field.step_at(before, None), field.step_at(now, None)
            if first and second and first != second:
                self._sense = 1 if second.time_index > first.time_index else -1
                return

    def _read_ahead(self, needs: list[Need]) -> None:
        ahead = [need.rest.field.request(*need.rest.key) for need in needs if need.rest]
        for field, step, window, _ in needs:
            index = step.time_index + self._sense
            if field.pinned_time is None and 0 <= index < len(field.times):
                following = step._replace(time_index=index)
                if not volumes.cache.find((following, window)):
                    ahead.append(field.request(following, window))
        failed = {request.key: request for request in self._ahead if request.error}
        self._ahead = [failed.get(each.key) or each.start(Urgency.AHEAD) for each in ahead]


def _is_at_hand(need: Need) -> bool:
    """On the GPU; or in memory, and small enough to go there within this frame."""
    if volume := volumes.cache.find(need.key):
        return volume.complete
    return (
        need.field.nbytes(need.window) < _UPLOAD_A_FRAME / 4
        and requests.cache.find(need.key) is not None
    )
