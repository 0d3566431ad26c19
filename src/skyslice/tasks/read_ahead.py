"""Lets readers fetch several small steps at once, for work that goes through them in order.

To open a file and ask it for one small map takes many times as long as to read that map.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from skyslice.base.arrays import Floats

_AT_ONCE = 2**20  # values of one variable
_MOST_VARIABLES = 16

_held: ContextVar[dict[Hashable, tuple[int, Floats]] | None] = ContextVar("held", default=None)


@contextmanager
def in_order() -> Iterator[None]:
    """Say that this thread reads steps one after the other meanwhile."""
    token = _held.set({})
    try:
        yield
    finally:
        _held.reset(token)


def most_steps(size: int) -> int:
    """Return how many steps of `size` values are read at once."""
    return max(_AT_ONCE // size, 1)


def step_of(key: Hashable, index: int, size: int, read: Callable[[int], Floats]) -> Floats:
    """Return one step of `size` values. `read` gives up to so many steps, from that one on."""
    held = _held.get()
    if held is None or most_steps(size) == 1 or (len(held) >= _MOST_VARIABLES and key not in held):
        return read(1)[0]
    if key not in held or not 0 <= index - held[key][0] < len(held[key][1]):
        held[key] = index, read(most_steps(size))
    first, steps = held[key]
    return steps[index - first].copy()
