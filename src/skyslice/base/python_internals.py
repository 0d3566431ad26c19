"""The private parts of CPython that interrupts and forks rely on, each with its reason."""

import _signal
import threading
from functools import cached_property

# `signal` converts to and from enums. With it, an uninterrupted section takes 14 µs and not 2, and
# appending a point to a chain 33 µs and not 20.
get_signal_handler = _signal.getsignal
set_signal_handler = _signal.signal

# Only this function on the stack tells that an import is under way, whoever asked for it.
IMPORTING_FUNCTION = "_find_and_load"


def free_after_fork(lock: threading.RLock) -> None:
    """Free a lock whose holder the child lacks. In public, only the holder may release one."""
    lock._at_fork_reinit()  # type: ignore[attr-defined]


def lock_of(member: cached_property[object]) -> "threading.RLock | None":
    """Return the lock that Python 3.11 holds while it computes a property, for any instance."""
    return getattr(member, "lock", None)
