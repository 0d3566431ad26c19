"""Writes pictures."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from skyslice.errors import ArgumentError
from skyslice.io.files import PathLike
from skyslice.io.writing import target_of, whole_file


def check_target(path: PathLike) -> Path:
    """Refuse a path that cannot be written, before any work is done for it."""
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() != ".png":
        raise ArgumentError(f"{path} cannot be written: pictures are saved as .png.")
    return target_of(path)


def write(path: PathLike, picture: NDArray[np.uint8]) -> None:
    check_target(path)
    with whole_file(path) as partial:
        Image.fromarray(picture).save(partial, "PNG")
