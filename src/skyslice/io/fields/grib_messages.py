"""One GRIB message in ecCodes' hands."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TextIO

import eccodes

from skyslice.base.arrays import Floats
from skyslice.io.fields.pieces import Damaged

_library = threading.RLock()  # ecCodes need not have been built for threads
_MISSING = 1e35


class Message:
    """A decoded message, and the bytes that it was decoded from."""

    def __init__(self, handle: Any, data: bytes) -> None:
        self._handle, self.data = handle, data

    def __getitem__(self, key: str) -> Any:
        return eccodes.codes_get(self._handle, key)

    def get(self, key: str) -> Any:
        return self[key] if eccodes.codes_is_defined(self._handle, key) else None

    def number(self, key: str) -> int:
        """Return a coded key as its code, and not as the table's text for it."""
        return int(eccodes.codes_get_long(self._handle, key))

    def names(self) -> list[str]:
        """Return the keys that the message codes, in order."""
        iterator, names = eccodes.codes_keys_iterator_new(self._handle), []
        try:
            eccodes.codes_skip_computed(iterator)
            eccodes.codes_skip_duplicates(iterator)
            while eccodes.codes_keys_iterator_next(iterator):
                names.append(eccodes.codes_keys_iterator_get_name(iterator))
        finally:
            eccodes.codes_keys_iterator_delete(iterator)
        return names

    def offset(self, key: str) -> int:
        """Return the byte at which a coded key starts."""
        return int(eccodes.codes_get_offset(self._handle, key))

    def coded(self, key: str) -> int | str | tuple[int, ...]:
        """Return what a coded key holds: a code, the codes of a repeated key, or else its text."""
        if key != "experimentVersionNumber" and not key.startswith("uuid"):
            with suppress(eccodes.CodesInternalError):
                if eccodes.codes_get_size(self._handle, key) == 1:
                    return self.number(key)
                return tuple(eccodes.codes_get_long_array(self._handle, key).tolist())
        return str(eccodes.codes_get_string(self._handle, key))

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
def decoded(data: bytes, partial: bool) -> Iterator[Message]:
    """Hand a message to ecCodes. A `partial` one has its headers alone."""
    try:
        with _library, _quietly():
            handle = eccodes.codes_new_from_message(data, partial=partial)
            try:
                yield Message(handle, data)
            finally:
                eccodes.codes_release(handle)
    except (eccodes.CodesInternalError, ValueError, TypeError, ArithmeticError) as error:
        raise Damaged(f"cannot be decoded ({error})") from None
