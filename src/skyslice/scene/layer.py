"""`Layer`: the questions that a scene asks of everything that it shows."""

import itertools
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeVar

from skyslice.base.errors import ArgumentError
from skyslice.fields.cuts import Sampling
from skyslice.fields.field import Field
from skyslice.scene.aiming import Aim, Hit
from skyslice.scene.bars import Bar
from skyslice.scene.bounds import Bounds, Times
from skyslice.scene.camera import View
from skyslice.scene.caption_parts import CaptionPart
from skyslice.scene.handles import Handle
from skyslice.scene.primitives import Primitive
from skyslice.scene.settings import PARTS, Live, Setting, flag, stamps
from skyslice.scene.stage import Moment, Stage
from skyslice.scene.worlds import Space, World
from skyslice.tasks.requests import Request

# What a layer's primitives and caption can follow, beside its settings and the world.
CLOCK, NEIGHBOURS = "clock", "neighbours"

Answer = TypeVar("Answer")

_serials = itertools.count()


class Revisions(dict[str, int]):
    """For each part of a layer, or of any layer in a scene, the stamp of its last change."""

    reason = "it is new"  # of the last change

    def __init__(self) -> None:
        super().__init__(dict.fromkeys([*PARTS, "any"], next(stamps)))


class Layer(Live, ABC):
    """Something that a scene can show. A new kind needs `bounds` and `primitives`, and no more.

    Each part is asked for once, and again when a `Setting` or `invalidate` says that it has
    changed. Primitives and caption are also asked for when the world changes, or what it `follows`.

    Examples
    --------
    >>> class Origin(ss.Layer):
    ...     def bounds(self):
    ...         return ss.Bounds(cartesian=True)
    ...     def primitives(self, stage):
    ...         return [ss.Lines.through([[0, 0, 0]], "markers")]
    >>> layer = ss.Scene(ss.Space()).add(Origin())
    """

    visible = Setting(flag)
    # Whether it is asked for its primitives in other layers' cross-sections, on an
    # `UnrolledLayout`. Flat maps ask all layers that lie on the Earth.
    shows_in_cross_sections = False

    _serial: int
    _revisions: Revisions
    _watchers: tuple[weakref.ref[Revisions], ...]  # those of the scenes that it is in
    _scene: object  # the one that it was last added to

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        """A subclass' `__init__` can set its settings, and need call nothing first."""
        if missing := sorted(cls.__abstractmethods__):
            raise ArgumentError(
                f"The layer {cls.__name__} lacks {' and '.join(f'{n}()' for n in missing)}. Every "
                "layer says where it lies with bounds(), and what it is drawn as with primitives()."
            )
        layer = super().__new__(cls)
        own = {"_serial": next(_serials), "_revisions": Revisions(), "_watchers": ()}
        vars(layer).update(own, visible=True, _scene=None)
        return layer

    @property
    def serial(self) -> int:
        """Counts layers in the order in which they were made."""
        return self._serial

    @property
    def fields(self) -> Sequence[Field]:
        """The fields that it shows."""
        return [sampling.field for sampling in self.needs(Moment())]

    @property
    def called(self) -> str:
        """What it is called in the middle of a sentence."""
        return type(self).__name__

    def needs(self, moment: Moment) -> Sequence[Sampling]:
        """Return what is to be sampled for it. It is not shown until all of that has been read."""
        return ()

    def work(self) -> Request[Any] | None:
        """Return the work that it is still growing from, which exact pictures wait for."""
        return None

    @abstractmethod
    def bounds(self) -> Bounds:
        """Return the room that it needs."""

    def times(self) -> Times:
        return Times()

    @abstractmethod
    def primitives(self, stage: Stage) -> Sequence[Primitive]:
        """Return what it is drawn as, from back to front where that lies in one plane."""

    def caption(self, stage: Stage, primitives: Sequence[Primitive]) -> CaptionPart:
        return CaptionPart()

    def legend(self, stage: Stage) -> Sequence[Bar]:
        """Return the bars of scales that it chooses itself. Those of a `Fill` come unasked."""
        return ()

    def hits(self, aim: Aim, stage: Stage, primitives: Sequence[Primitive]) -> list[Hit]:
        """Return where a pixel's ray meets it."""
        return [hit for primitive in primitives if (hit := aim.meets(primitive))]

    def handles(self, stage: Stage, view: View) -> Sequence[Handle]:
        """Return the points by which it is dragged."""
        return ()

    def follows(self) -> Sequence[str]:
        """Return which of "clock" and "neighbours" its primitives and caption depend on."""
        return (CLOCK,)

    def check_in(self, world: World, member: int | None) -> None:
        """Raise `ArgumentError` unless a scene with this world and member can show it."""
        if isinstance(world, Space) and self.bounds().footprint:
            raise ArgumentError(f"A {type(self).__name__} needs a Map or a Globe, not Space.")

    def invalidate(self, parts: Iterable[str] = PARTS, reason: str = "it changed") -> None:
        """Have these parts worked out anew. A `Setting` calls this by itself."""
        self.__dict__["revision"] = stamp = next(stamps)
        self._revisions.reason, parts = reason, (*parts, "any")
        # Its own come first: whoever then sees a scene's new stamp finds the layer that made it.
        for revisions in [self._revisions, *[watcher() for watcher in self._watchers]]:
            if revisions is not None:
                for part in parts:
                    revisions[part] = stamp

    def frozen_copy(self) -> Self:
        """Return it as it is now, to be shown while what it needs next is being read."""
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, _watchers=())
        return copy


def checked_part(layer: Layer, part: str, answer: object, kind: type[Answer]) -> Answer:
    """Return what a layer gave for a part, if that is of the right kind."""
    if not isinstance(answer, kind):
        raise ArgumentError(
            f"{type(layer).__name__}.{part}() gave {answer!r:.60}, which is no {kind.__name__}."
        )
    return answer
