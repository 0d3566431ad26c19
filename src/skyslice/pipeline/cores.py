"""Spreads compiled work, which does not hold the interpreter, over the processor's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST = 4
_pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "cores")


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list((_pool.map if len(items) >= _FEWEST else map)(work, items))
