"""The one owner of what all scenes share: the device, its pipelines and its caches."""

import os
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

from skyslice.base import forks, interrupts
from skyslice.base.errors import GraphicsError
from skyslice.gpu import native
from skyslice.gpu.device import Device
from skyslice.tasks.cache import Cache

Function = TypeVar("Function", bound=Callable[..., object])


class Context:
    """The device, which is opened when it is first used, and all that is cached on it."""

    def __init__(self) -> None:
        self.lock = interrupts.Lock()  # held for a whole frame or read-back
        self.volumes: Cache[Any] = Cache(budget=2 * 2**30)  # fields
        self._clearings: list[Callable[[], None]] = []
        self._opening = interrupts.Lock()
        self._opener: int | None = None  # the process that loaded the drivers
        self._opened: Device | None = None

    @cached_property
    def device(self) -> Device:
        with self._opening:
            if self._opener not in (None, os.getpid()):
                raise GraphicsError(
                    "This process was forked from one that had drawn, and graphics drivers do not "
                    f"survive that. {forks.USE_SPAWN}"
                )
            self._opener = os.getpid()
            self._opened = self._opened or Device(self.free_caches)
            return self._opened

    def cached(self, most: int | None) -> Callable[[Function], Function]:
        """Keep the latest things that a function makes on the device.

        They are let go when memory runs out, unless `most` is None, as it is for pipelines.
        """

        def decorate(function: Function) -> Function:
            caching = lru_cache(most)(function)
            if most is not None:
                self._clearings.append(caching.cache_clear)
            return cast(Function, caching)

        return decorate

    def free_caches(self) -> None:
        """Let go of all that is only cached."""
        self.volumes.make_room(self.volumes.budget)
        for clear in self._clearings:
            clear()

    def leave_to_the_parent(self) -> None:
        """In a forked child, all that the drivers hold is the parent's."""
        if self._opener is not None:
            vars(self).pop("device", None)
            native.abandon()


gpu = Context()
forks.in_child(gpu.leave_to_the_parent)
