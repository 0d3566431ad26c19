"""Writes pictures whole or not at all."""

import os
import uuid
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from skyslice.errors import ArgumentError, FileError
from skyslice.io.files import PathLike


def check_target(path: PathLike) -> Path:
    """Refuse a path that cannot be written, before any work is done for it."""
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() != ".png":
        raise ArgumentError(f"{path} cannot be written: pictures are saved as .png.")
    target = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - see files.py
    if not os.path.isdir(target.parent):  # noqa: PTH112 - Path's raises for a name too long
        raise FileError(f"{path} cannot be written: there is no folder {target.parent}.")
    return target


def write(path: PathLike, picture: NDArray[np.uint8]) -> None:
    target = check_target(path)
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        try:
            Image.fromarray(picture).save(partial, "PNG")
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror or error}.") from None
