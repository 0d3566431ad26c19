"""Lets a process fork while other threads are at work.

A child has only the thread that forked. A lock that another held, ours or a library's, would stay
locked for ever, and what it guards half changed. So a fork waits until no other thread is in a
section (see interrupts.py), and threads that come to one meanwhile wait for the fork.
"""

import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from skyslice.base import python_internals
from skyslice.base.errors import RequestError

USE_SPAWN = 'Start processes with multiprocessing.get_context("spawn").'

_PATIENCE = 30.0  # seconds that a fork waits for other threads
_COURTESY = 2.0  # seconds that a thread waits for a fork, as a busy one may be waiting for it
_POLL = 0.002

_busy: set[int] = set()  # threads
_forking: set[int] = set()
_gate = threading.RLock()  # held from when all are idle until the fork is over
_locks: weakref.WeakSet[threading.RLock] = weakref.WeakSet()
_calm = True  # whether the others were idle at the last fork
_sound = True  # whether they were at every fork that led to this process


def in_child(renew: Callable[[], None]) -> Callable[[], None]:
    """Have a function called in each forked child."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=renew)
    return renew


def lock() -> threading.RLock:
    """Return a lock that may be held outside a section, and that a child finds free."""
    _locks.add(made := threading.RLock())
    return made


def enter() -> None:
    """Count this thread as busy."""
    _busy.add(thread := threading.get_ident())
    if _forking and thread not in _forking:
        _busy.discard(thread)
        deadline = time.monotonic() + _COURTESY
        while _forking and time.monotonic() < deadline:
            time.sleep(_POLL)
        with _gate:
            _busy.add(thread)


def leave() -> None:
    _busy.discard(threading.get_ident())


def give_way() -> None:
    """Let a fork that is waiting go ahead. For long work, at a point where it holds no lock."""
    if threading.get_ident() in _busy:
        enter()


def check_sound() -> None:
    if not _sound:
        raise RequestError(
            f"This process was forked while another thread was reading or computing. {USE_SPAWN}"
        )


def _before() -> None:
    global _calm
    thread, deadline = threading.get_ident(), time.monotonic() + _PATIENCE
    _forking.add(thread)
    _calm = False
    while True:
        _gate.acquire()
        _calm = _busy <= {thread}
        if _calm or time.monotonic() > deadline:
            return
        _gate.release()
        time.sleep(_POLL)


def _after_in_parent() -> None:
    _forking.discard(threading.get_ident())
    with suppress(RuntimeError):  # it is not held if the wait was interrupted
        _gate.release()


def _after_in_child() -> None:
    global _gate, _sound
    _gate, _sound = threading.RLock(), _sound and _calm
    _forking.clear()
    _busy.intersection_update({threading.get_ident()})
    for each in [*_locks, *_property_locks()]:
        if each.acquire(blocking=False):
            each.release()
        else:
            python_internals.free_after_fork(each)


def _property_locks() -> list[threading.RLock]:
    """Return the locks that Python 3.11 gives to each of our cached properties."""
    modules = [each for name, each in list(sys.modules.items()) if name.startswith("skyslice.")]
    kinds = {kind for each in modules for kind in vars(each).values() if isinstance(kind, type)}
    return [
        found
        for kind in kinds
        for member in vars(kind).values()
        if isinstance(member, cached_property) and (found := python_internals.lock_of(member))
    ]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before, after_in_parent=_after_in_parent, after_in_child=_after_in_child
    )
