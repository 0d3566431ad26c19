"""Spreads compiled work, which does not hold the interpreter, over the processor's cores."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from skyslice.base import forks
from skyslice.base.interrupts import uninterrupted

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST = 4


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Work that is itself being spread does not wait for the pool, which would be for ever."""
    if len(items) < _FEWEST or threading.current_thread().name.startswith("cores"):
        return list(map(work, items))
    return _spread(work, items)


@uninterrupted
def _spread(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(_pool().map(work, items))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "cores")


forks.in_child(_pool.cache_clear)
