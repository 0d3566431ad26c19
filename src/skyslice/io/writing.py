"""Writes files whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skyslice.errors import FileError
from skyslice.io.files import PathLike


def target_of(path: PathLike) -> Path:
    """Return the file that a path leads to, if its folder exists."""
    target = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - see files.py
    if not os.path.isdir(target.parent):  # noqa: PTH112 - Path's raises for a name too long
        raise FileError(f"{path} cannot be written: there is no folder {target.parent}.")
    return target


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a file to write, which takes the place of `path` if nothing goes wrong."""
    target = target_of(path)
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        try:
            yield partial
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror or error}.") from None
