"""Spreads compiled work, which does not hold the interpreter, over the processor's cores."""

import os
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
    return _spread(work, items) if len(items) >= _FEWEST else list(map(work, items))


@uninterrupted
def _spread(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(_pool().map(work, items))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "cores")


forks.in_child(_pool.cache_clear)
