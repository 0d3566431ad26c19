"""One GRIB message in ecCodes' hands."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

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
        values[values == _MISSING] = float("nan")
        return values


@contextmanager
def decoded(data: bytes, place: str, partial: bool) -> Iterator[Message]:
    """`place` names the message in an error. A `partial` one has its headers alone."""
    try:
        with _library:
            handle = eccodes.codes_new_from_message(data, partial=partial)
            try:
                yield Message(handle)
            finally:
                eccodes.codes_release(handle)
    except (eccodes.CodesInternalError, ValueError, TypeError, ArithmeticError) as error:
        raise FileError(f"{place} cannot be decoded ({error}).") from None
