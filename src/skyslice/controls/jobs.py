"""Long work that a viewer takes a step at a time, between frames."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Any, TypeAlias, TypeVar

from skyslice.base.interrupts import uninterrupted

Result = TypeVar("Result")
Steps: TypeAlias = Generator[float | Future[Any], None, None]


class Job:
    """`steps` yields the share that is done, or a future to wait for. Closing it cancels it."""

    def __init__(self, title: str, steps: Steps, modal: bool = True) -> None:
        self.title, self.steps, self.modal = title, steps, modal
        self.share: float | None = None
        self._awaited: Future[Any] | None = None

    @property
    def ready(self) -> bool:
        return self._awaited is None or self._awaited.done()

    def advance(self) -> bool:
        """Tell whether there is more to do."""
        if not self.ready:
            return True
        step = next(self.steps, None)
        self._awaited = step if isinstance(step, Future) else None
        self.share = step if isinstance(step, float) else self.share
        return step is not None


def in_background(work: Callable[[], Result]) -> Generator[Future[Any], None, Result]:
    """For ``yield from``. The thread is a daemon, so that a slow disk cannot hold up leaving."""
    future: Future[Result] = Future()

    @uninterrupted  # for a fork to wait for
    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    yield future
    return future.result()
