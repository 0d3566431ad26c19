"""A progress bar for long reads, where there is a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from skyslice.base import interrupts

_PATIENCE = 0.7  # seconds before a bar appears
_drawing = threading.Lock()


@contextmanager
def progress(action: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes how much of `total` is done."""
    start = time.monotonic()
    shown: list[Callable[[float], None]] = []

    def advance(done: float) -> None:
        interrupts.check()
        if not shown and time.monotonic() - start > _PATIENCE and _may_draw():
            shown.append(_bar(action, total, stack))
        for update in shown:
            update(done)

    with ExitStack() as stack:
        yield advance


def _may_draw() -> bool:
    """Workers read in the background, and a bar inside another's would garble both."""
    return (
        sys.stderr.isatty()
        and threading.current_thread() is threading.main_thread()
        and not _drawing.locked()
    )


def _bar(action: str, total: float, stack: ExitStack) -> Callable[[float], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    stack.enter_context(_drawing)
    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    task = bar.add_task(escape("".join(filter(str.isprintable, action))), total=total)
    return lambda done: bar.update(task, completed=done)
