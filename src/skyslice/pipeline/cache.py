"""A least-recently-used cache with a budget in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Item = TypeVar("Item", bound=Sized)


class Cache(Generic[Item]):
    """Keeps recent items up to `budget` bytes, and always the latest, however large."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._items: OrderedDict[object, Item] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: object, make: Callable[[], Item]) -> Item:
        """Return the item under `key`, calling `make` if it is not held."""
        with self._lock:
            if key not in self._items:
                self._items[key] = make()
            self._items.move_to_end(key)
            while len(self._items) > 1 and self.nbytes > self.budget:
                self._items.popitem(last=False)
            return self._items[key]

    @property
    def nbytes(self) -> int:
        return sum(item.nbytes for item in self._items.values())
