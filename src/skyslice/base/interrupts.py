"""Lets Ctrl-C through only where it can do no harm.

Python raises KeyboardInterrupt between any two steps of the main thread: between an upload and
the note of it, or in a callback from C, which drops it. No `finally` can guard against that. So
work is done in sections, for whose length the signal's handler is ours:

- In an `uninterrupted` section, a signal is held until the section ends, or until a `check`.
- In an `interruptible` one, which is for long work, it is passed on at once; but not in the
  middle of an import, or of taking or releasing a lock.

They nest either way round, and the innermost counts. Forks wait for both kinds: see forks.py.
"""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from types import FrameType
from typing import TYPE_CHECKING, ParamSpec, TypeAlias, TypeVar

from skyslice.base import forks
from skyslice.base.python_internals import (
    IMPORTING_FUNCTION,
    get_signal_handler,
    set_signal_handler,
)

if TYPE_CHECKING:
    from concurrent.futures import Future

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Handler: TypeAlias = Callable[[int, FrameType | None], object]

_SIGNALS = int(signal.SIGINT), int(signal.SIGTERM)
_DELICATE = {"__enter__", "__exit__", "__del__", IMPORTING_FUNCTION}
_RETRY = 0.01  # seconds


class _Thread(threading.local):
    def __init__(self) -> None:
        self.sections: list[bool] = []  # for each that it is in, whether that is interruptible
        self.is_main = threading.get_ident() == threading.main_thread().ident
        self.raised: BaseException | None = None  # by a signal, within the innermost of those


_this = _Thread()
_replaced: dict[int, Handler] = {}
_held: dict[int, Callable[[], object]] = {}  # by signal, the call that passes it on


def uninterrupted(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function run to its end, or to a `check`, before Ctrl-C takes effect."""

    @wraps(function)
    def run_whole(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if (sections := _this.sections) and not sections[-1]:  # it is in such a section already
            return function(*arguments, **options)
        _begin()
        try:
            return function(*arguments, **options)
        finally:
            _end()

    return run_whole


def interruptible(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let Ctrl-C stop a function, wherever it is called. Its callers must bear an exception."""

    @wraps(function)
    def run_openly(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        sections, earlier = _begin(), _this.raised
        try:
            forks.check_sound()
            sections[-1] = True
            check()
            return function(*arguments, **options)
        finally:
            sections[-1] = False  # before any call, at which a signal could be handled
            raised, _this.raised = _this.raised, earlier
            _end()
            # Some libraries catch everything, and go on or raise something else.
            if raised is not earlier and raised and raised is not sys.exception():
                raise raised

    return run_openly


def check() -> None:
    """Pass on a signal that is being held. For long loops, where an exception does no harm."""
    if _held and _this.is_main:
        for number in list(_held):
            try:
                _held.pop(number, lambda: None)()
            except BaseException as error:
                if any(_this.sections):
                    _this.raised = error
                raise


def result_of(future: "Future[Result]") -> Result:
    """Wait for a future, with a `check` now and then."""
    while not future.done():
        check()
        with suppress(TimeoutError):
            future.exception(_RETRY)
    return future.result()


class Lock:
    """A re-entrant lock whose holder is uninterrupted. The wait for it can be interrupted."""

    def __init__(self, lock: "threading.RLock | None" = None) -> None:
        self._lock = lock or threading.RLock()

    def __enter__(self) -> None:
        _begin()
        try:
            while not self._lock.acquire(timeout=_RETRY):
                forks.check_sound()
                check()
        except BaseException:
            _end()
            raise

    def __exit__(self, *error: object) -> None:
        self._lock.release()
        _end()


def _begin() -> list[bool]:
    sections = _this.sections
    if not sections:
        if _this.is_main:
            _replace_handlers()
        forks.enter()
    sections.append(False)
    return sections


def _end() -> None:
    sections = _this.sections
    sections.pop()
    if not sections:
        forks.leave()
        if _this.is_main:
            _restore_handlers()
    elif _held and sections[-1] and _this.is_main:
        _pass_on(sys._getframe(2))


def _replace_handlers() -> None:
    for number in _SIGNALS:
        if callable(handler := get_signal_handler(number)) and handler is not _handle:
            _replaced[number] = handler
            try:
                set_signal_handler(number, _handle)
            except ValueError:  # Python is embedded, and signals come to another thread
                return


def _restore_handlers() -> None:
    try:
        for number, handler in _replaced.items():
            if get_signal_handler(number) is _handle:
                set_signal_handler(number, handler)
    finally:
        check()


def _handle(number: int, frame: FrameType | None) -> None:
    _held[number] = partial(_replaced[number], number, frame)
    if _this.sections and _this.sections[-1]:
        _pass_on(frame)


def _pass_on(frame: FrameType | None) -> None:
    if not _is_delicate(frame):
        return check()
    for number, held in list(_held.items()):
        _send_soon(number, held)


def _is_delicate(frame: FrameType | None) -> bool:
    """Tell whether a frame, or one of its callers within the section, must not be cut short."""
    while frame and frame.f_code.co_name != "run_openly":
        if frame.f_code.co_name in _DELICATE:
            return True
        frame = frame.f_back
    return False


def _send_soon(number: int, held: object = None) -> None:
    """Send a signal to the main thread, unless what was `held` has been passed on by then."""

    def send() -> None:
        time.sleep(_RETRY)
        main = threading.main_thread().ident
        if main and hasattr(signal, "pthread_kill"):  # which also ends a wait
            deliver = partial(signal.pthread_kill, main, number)
        else:
            deliver = partial(_thread.interrupt_main, signal.Signals(number))
        if _held.get(number) is held:
            deliver()

    _thread.start_new_thread(send, ())  # `threading` takes locks, which this thread may hold


def _on_unraisable(dropped: "sys.UnraisableHookArgs") -> None:
    """Raise again what a finalizer dropped. Those of the GPU's objects run outside any section."""
    if dropped.exc_type is KeyboardInterrupt and _this.is_main and not sys.is_finalizing():
        _this.raised = None
        _send_soon(signal.SIGINT)
    else:
        _report_unraisable(dropped)


_report_unraisable, sys.unraisablehook = sys.unraisablehook, _on_unraisable


@forks.in_child
def _forget_the_parents_signals() -> None:
    _this.is_main = True  # the thread that forked is the child's only one
    _held.clear()
    if not _this.sections:
        _restore_handlers()
