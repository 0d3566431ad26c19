"""Why a dragged path stays behind the pointer."""

import textwrap

from skyslice.base.errors import ArgumentError


class Refusal:
    """Catches the error of an edit that is refused, as outside the domain, and keeps its `text`."""

    text = ""

    def __enter__(self) -> None:
        self.text = ""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, ArgumentError):
            self.text = textwrap.fill(str(error), 60)
        return bool(self.text)
