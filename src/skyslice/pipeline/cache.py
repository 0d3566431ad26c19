"""A least-recently-used cache with a budget in bytes."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Item = TypeVar("Item", bound=Sized)


class Cache(Generic[Item]):
    """Keeps recent items up to `budget` bytes.

    An item that anything else refers to is in use: it counts against the budget, and it can be
    found for as long as that lasts, so nobody has to remember to unpin it.
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._recent: OrderedDict[object, Item] = OrderedDict()
        self._alive: weakref.WeakValueDictionary[object, Item] = weakref.WeakValueDictionary()
        self._lock, self._thread = threading.RLock(), threading.local()

    @property
    def nbytes(self) -> int:
        with self._lock:
            return sum(item.nbytes for item in self._alive.values())

    def find(self, key: object) -> Item | None:
        with self._lock:
            if (item := self._alive.get(key)) is not None and not getattr(
                self._thread, "passing", False
            ):
                self._recent[key] = item
                self._recent.move_to_end(key)
            return item

    def put(self, key: object, item: Item) -> Item:
        with self._lock:
            self._alive[key] = item
            if not getattr(self._thread, "passing", False):
                self._recent[key] = item
            self.make_room(0)
            return item

    @contextmanager
    def passing(self, active: bool = True) -> Iterator[None]:
        """What this thread reads meanwhile is for one use, and is kept only while it is in use."""
        before = getattr(self._thread, "passing", False)
        self._thread.passing = before or active
        try:
            yield
        finally:
            self._thread.passing = before

    def make_room(self, nbytes: int) -> None:
        """Let go of the oldest items until `nbytes` more would fit, or all the rest are in use."""
        with self._lock:
            excess = self.nbytes + nbytes - self.budget
            for key in list(self._recent):
                if excess <= 0:
                    break
                size = self._recent.pop(key).nbytes
                if (in_use := self._alive.get(key)) is None:
                    excess -= size
                else:
                    self._recent[key] = in_use
