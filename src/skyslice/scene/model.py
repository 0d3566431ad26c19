"""A scene's state: its world, layers, clock and camera. It knows nothing of drawing."""

import copy
import math
import time as wall_clock
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.base.interrupts import uninterrupted
from skyslice.base.times import Time
from skyslice.fields.field import Field
from skyslice.fields.source import Step
from skyslice.scene import curtains
from skyslice.scene.camera import Camera
from skyslice.scene.colors import Color, ColorScale, Theme, as_color, theme_for
from skyslice.scene.earth import Earth
from skyslice.scene.layer import Layer
from skyslice.scene.layouts import Layout
from skyslice.scene.lines.chain import LineChain, LineStyled
from skyslice.scene.section_tracks import marks_of
from skyslice.scene.sections import Section, VerticalSection
from skyslice.scene.settings import Live, Setting, flag, instance_of, number, optional
from skyslice.scene.space_frame import SpaceFrame, frame_of
from skyslice.scene.trajectories import heights, placing
from skyslice.scene.trajectories.drawing import TrackDrawing
from skyslice.scene.trajectories.heights import Atmospheres
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.scene.worlds import Globe, Map, Space, World
from skyslice.tasks.memo import Memo
from skyslice.tracks.tracks import Tracks

AnyLayer = TypeVar("AnyLayer", bound=Layer)


def _as_world(name: str, value: Any) -> World:
    if not isinstance(value, Map | Globe | Space):
        raise ArgumentError(
            f"{name} must be ss.Map(), ss.Globe() or ss.Space(), not {value!r:.60}."
        )
    return value


def _as_background(name: str, value: Any) -> Color:
    color = as_color(name, value)
    if color[3] < 1:
        raise ArgumentError(f"{name} must be an opaque colour, not {value!r}.")
    return color


def _as_member(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer):
        raise ArgumentError(f"{name} must be a member's number, not {value!r:.60}.")
    return int(value)


class SceneModel(Live):
    world = Setting(_as_world)
    background = Setting(_as_background)
    title = Setting(optional(instance_of(str)))
    annotations = Setting(flag)
    plan = Setting(flag)
    member = Setting(optional(_as_member))
    animation_time = Setting(optional(number(0, 1e6)))  # seconds; None follows the wall clock

    def __init__(
        self,
        world: World | None = None,
        background: Any = "white",
        *,
        title: str | None = None,
        time: Any = None,
        member: int | None = None,
        annotations: bool = True,
        plan: bool = False,
    ) -> None:
        self._layers: tuple[Layer, ...] = ()
        self._camera = Camera()
        self._layout: Memo[Layout | None] = Memo("laid out the world")
        self._current: Memo[Layout | None] = Memo("checked the layout")
        self._last_layout: tuple[World, Layout | None] | None = None
        self._drawings: dict[Trajectories, TrackDrawing] = {}
        self._fills: dict[Any, ColorScale] = {}
        self._born = wall_clock.monotonic()
        self.time = time
        self._start(
            world=Map() if world is None else world, background=background, title=title,
            member=member, annotations=annotations, plan=plan, animation_time=None,
        )  # fmt: skip

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self._layers

    @property
    def time(self) -> Time | None:
        """The time shown. Unless it is set: the fields' first, or else the tracks' last."""
        if self._time is not None:
            return self._time
        for field in (field for section in self.shown(Section) for field in section.fields):
            if field.times:
                return field.times[field.pinned_time or 0]
        latest = [
            layer.latest for layer in self._layers if isinstance(layer, LineChain | Trajectories)
        ]
        known = [seconds for seconds in latest if math.isfinite(seconds)]
        return times.from_seconds(max(known) + 5e-7) if known else None

    @time.setter
    def time(self, value: Any) -> None:
        if isinstance(value, int | float | np.integer | np.floating) and not isinstance(
            value, np.timedelta64
        ):
            value = times.from_seconds(
                number(-times.MOST_SECONDS, times.MOST_SECONDS)("time", value)
            )
        self._time = None if value is None else times.as_time(value)
        self.revision += 1

    @property
    def now(self) -> float | None:
        """The scene's time in seconds since 1970, as lines count it."""
        time = self.time
        return (
            int(time.astype("datetime64[us]").view(np.int64)) / 1e6
            if isinstance(time, np.datetime64)
            else None
        )

    @property
    def animation_seconds(self) -> float:
        if self.animation_time is not None:
            return self.animation_time
        return (wall_clock.monotonic() - self._born) % 3600  # float32 keeps milliseconds that long

    @property
    def animated(self) -> bool:
        return self.animation_time is None and any(
            layer.highlight for layer in self.shown(LineStyled)
        )

    @property
    def basemap(self) -> bool:
        return isinstance(self.world, Space) or self.world.basemap

    @property
    def round_earth(self) -> bool:
        return isinstance(self.world, Globe) or bool(self.shown(Earth))

    @property
    def theme(self) -> Theme:
        return theme_for(self.background)

    @property
    def state(self) -> tuple[int, ...]:
        """A value that changes whenever anything in the scene does."""
        return (self.revision, self._camera.revision, *(layer.revision for layer in self._layers))

    @uninterrupted
    def add(self, layer: AnyLayer) -> AnyLayer:
        """Show a layer, and return it."""
        instance_of(Layer)("layer", layer)
        if layer not in self._layers:
            self._check_layer(layer)
            self._check_frames(layer)
        return self._restore(layer)

    def _restore(self, layer: AnyLayer) -> AnyLayer:
        """Add a layer that a scene has held. If it misfits in `Space`, the caption says so."""
        if layer not in self._layers:
            self._check_layer(layer)
            self._layers += (layer,)
            layer._scene = self
            self.revision += 1
        return layer

    @uninterrupted
    def remove(self, layer: Layer) -> None:
        """Stop showing a layer. Its GPU memory is freed with the next frame."""
        if layer not in self._layers:
            raise ArgumentError("That layer is not in this scene.")
        self._layers = tuple(each for each in self._layers if each is not layer)
        self._drawings = {each: d for each, d in self._drawings.items() if each is not layer}
        if layer._scene is self:
            layer._scene = None
        self.revision += 1

    @uninterrupted
    def move(self, layer: Layer, index: int) -> None:
        """Give a layer another place in `layers`. Of two in one plane, the later lies on top."""
        if layer not in self._layers:
            raise ArgumentError("That layer is not in this scene.")
        others = [each for each in self._layers if each != layer]
        others.insert(round(number(-1e6, 1e6)("index", index)), layer)
        self._layers = tuple(others)
        self.revision += 1

    def shown(self, kind: type[AnyLayer]) -> list[AnyLayer]:
        return [layer for layer in self._layers if isinstance(layer, kind) and layer.visible]

    def as_shown(
        self, layers: Sequence[Layer], time: Time | None, member: int | None
    ) -> "SceneModel":
        """Return this scene with other layers, time and member: what is ready, while it waits."""
        shown = copy.copy(self)
        vars(shown).update(_layers=tuple(layers), _time=time, member=member)
        vars(shown).update(layout=self.layout, atmospheres_for=self.atmospheres_for)
        return shown

    def steps_of(self, section: Section) -> dict[Field, Step | None]:
        return section.steps_at(self.time, self.member)

    def atmospheres_for(self, tracks: Tracks, first: Section | None = None) -> Atmospheres:
        """Return what places the tracks' heights: the models of all sections, hidden ones too."""
        if not heights.is_geometric(tracks):
            return ()
        sections = [layer for layer in (first, *self._layers) if isinstance(layer, Section)]
        return heights.suited_to(tracks, sections, self.time, self.member)

    def layout(self) -> Layout | None:
        """Return the world fitted to the content, or None in `Space`."""
        world = self.world
        if isinstance(world, Space):
            return None
        settings = self.revision, *(layer.revision for layer in self._layers)
        return self._current.get(
            lambda: self._fit(world), settings=settings, framing=self._camera.framing
        )

    def space_frame(self) -> SpaceFrame | None:
        """Return the frame in which `Space` shows its layers, or None in another world."""
        return frame_of(self._layers, self.now) if isinstance(self.world, Space) else None

    @uninterrupted
    def keep_layout(self, layout: Layout) -> None:
        """Go on at the scales of a layout, as if the camera had been placed in it."""
        self._last_layout, self._layout = (self.world, layout), Memo("laid out the world")
        self.revision += 1

    @uninterrupted
    def _fit(self, world: Map | Globe) -> Layout | None:
        found = (layer.footprint() for layer in self._layers)
        footprints = [replace(each, top=world.top_for([each])) for each in found if each]
        to_scale = any(
            isinstance(layer, LineChain)
            or (isinstance(layer, Trajectories) and not layer.first.geographic)
            for layer in self._layers
        )
        automatic = self._camera.framing is not None
        last_world, last = self._last_layout or (None, None)
        kept = last if last_world == world and not automatic else None
        layout = self._layout.get(
            lambda: world.fit(footprints, to_scale, kept),
            world=world,
            content=(footprints, to_scale),
            framing=automatic,
        )
        layout = last if layout == last else layout  # which has its bounds worked out
        self._last_layout = (world, layout) if footprints else None
        return layout

    @uninterrupted
    def drawings(self) -> list[TrackDrawing]:
        """Return what draws each visible `Trajectories`, and curtains' tracks and crossings."""
        frame = self.space_frame()
        layers = [
            line
            for wall in self.shown(VerticalSection)
            for line in curtains.lines_of(wall, self._fills.get(wall.fill), self)
        ]
        layers += [each for each in self.shown(Trajectories) if not (frame and frame.misfit(each))]
        drawings = [self._drawing_of(layer, frame) for layer in layers]
        drawings += [
            self._drawing_of(marks, frame)
            for drawing in drawings
            if drawing.layer.crossings
            for section in self.shown(Section)
            for marks in marks_of(drawing, section)
        ]
        for gone in self._drawings.keys() - {*self._layers, *(each.layer for each in drawings)}:
            del self._drawings[gone]
        return drawings

    def _drawing_of(self, layer: Trajectories, frame: SpaceFrame | None) -> TrackDrawing:
        if layer not in self._drawings:
            self._drawings[layer] = TrackDrawing(layer)
        axes = frame.axes_for(layer) if frame else None
        atmospheres = self.atmospheres_for(layer.first)
        self._drawings[layer].update(self.layout(), self.theme, self.now, axes, atmospheres)
        return self._drawings[layer]

    def note_scales(self, fills: Mapping[Any, ColorScale]) -> None:
        """Learn the scales that a renderer chose, which measurements in curtains share."""
        self._fills.clear()
        self._fills.update(fills)

    def chains(self) -> list[LineChain]:
        return self.shown(LineChain) + [chain for d in self.drawings() for chain in d.chains]

    def _check(self) -> None:
        for layer in self._layers:
            self._check_layer(layer)

    def _check_frames(self, added: Layer) -> None:
        """Refuse a layer with which any tracks could no longer be placed in `Space`."""
        before = self.space_frame()
        if before is None or not isinstance(added, Earth | Trajectories):
            return
        layers, now = (*self._layers, added), self.now
        if now is None and isinstance(added, Trajectories) and math.isfinite(added.latest):
            now = added.latest
        after = frame_of(layers, now)
        for layer in layers if after != before else [added]:
            if not isinstance(layer, Trajectories) or (layer != added and before.misfit(layer)):
                continue
            if reason := after.misfit(layer):
                raise ArgumentError(f"{reason}.")

    def _check_layer(self, layer: Layer) -> None:
        in_space = isinstance(self.world, Space)
        if isinstance(layer, Earth) and not in_space:
            raise ArgumentError("Earth is a layer for Space. A Map or a Globe has its own ground.")
        if isinstance(layer, Trajectories):
            placing.check_fits(
                layer.first,
                None if isinstance(self.world, Space) else self.world.fit([], False, None),
            )
        if isinstance(layer, Section):
            if in_space:
                raise ArgumentError("A section needs a Map or a Globe, not Space.")
            for field in layer.fields:
                field.step_at(None, self.member)
