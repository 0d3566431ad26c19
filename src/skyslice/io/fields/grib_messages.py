"""One GRIB message in ecCodes' hands."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TextIO

import eccodes

from skyslice.arrays import Floats
from skyslice.errors import FileError

_library = threading.RLock()  # ecCodes need not have been built for threads
_MISSING = 1e35


class Message:
    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def __getitem__(self, key: str) -> Any:
        return eccodes.codes_get(self._handle, key)

    def get(self, key: str) -> Any:
        return self[key] if eccodes.codes_is_defined(self._handle, key) else None

    def number(self, key: str) -> int:
        """Return a coded key as its code, and not as the table's text for it."""
        return int(eccodes.codes_get_long(self._handle, key))

    def array(self, key: str) -> Any:
        return eccodes.codes_get_array(self._handle, key)

    def values(self) -> Floats:
        eccodes.codes_set(self._handle, "missingValue", _MISSING)
        values = eccodes.codes_get_values(self._handle)
        if not -_MISSING < values.min(initial=0) <= values.max(initial=0) < _MISSING:
            values[abs(values) >= _MISSING] = float("nan")
        return values


@cache
def _nowhere() -> TextIO:
    return open(os.open(os.devnull, os.O_WRONLY), "w", closefd=False)


@contextmanager
def _quietly() -> Iterator[None]:
    """ecCodes prints what it then raises, and much that does not matter."""
    eccodes.codes_context_set_logging(_nowhere())
    try:
        yield
    finally:
        if sys.__stderr__:
            eccodes.codes_context_set_logging(sys.__stderr__)


@contextmanager
def decoded(data: bytes, place: str, partial: bool) -> Iterator[Message]:
    """`place` names the message in an error. A `partial` one has its headers alone."""
    try:
        with _library, _quietly():
            handle = eccodes.codes_new_from_message(data, partial=partial)
            try:
                yield Message(handle)
            finally:
                eccodes.codes_release(handle)
    except (eccodes.CodesInternalError, ValueError, TypeError, ArithmeticError) as error:
        raise FileError(f"{place} cannot be decoded ({error}).") from None
