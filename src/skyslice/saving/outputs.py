"""Writes what a file's suffix asks for."""

import os
from pathlib import Path
from typing import Any

from skyslice.errors import ArgumentError
from skyslice.io import png
from skyslice.io.files import PathLike
from skyslice.io.progress import progress
from skyslice.io.writing import target_of
from skyslice.viewpoint import DEFAULT_SIZE, Viewpoint

FILMS = (".mp4", ".gif")
FILM_SIZE = (1280, 800)


def check_target(path: PathLike) -> str:
    """Refuse a path that cannot be written, before any work is done for it. Returns its suffix."""
    suffix = Path(path).suffix.lower() if isinstance(path, str | os.PathLike) else ""
    if suffix not in (".png", ".json", *FILMS):
        raise ArgumentError(
            f"{path} cannot be written: the name must end in .png, .mp4, .gif or .json."
        )
    target_of(path)
    return suffix


def ratio_for(size: tuple[int, int]) -> float:
    """Return the pixel ratio at which lines keep their share of a large picture."""
    return max(1, min(size[0] / DEFAULT_SIZE[0], size[1] / DEFAULT_SIZE[1]))


def save(
    viewpoint: Viewpoint,
    path: PathLike,
    size: tuple[int, int] | None,
    pixel_ratio: float,
    **film: Any,
) -> None:
    suffix = check_target(path)
    if unknown := film.keys() - (
        {"times", "camera", "frames", "fps"} if suffix in FILMS else set()
    ):
        raise ArgumentError(f"Saving a {suffix} file takes no {min(unknown)}=.")
    if suffix == ".png":
        png.write(path, viewpoint.snapshot(size or DEFAULT_SIZE, pixel_ratio))
    elif suffix == ".json":
        from skyslice.saving import scene_files

        scene_files.save(viewpoint, path)
    else:
        from skyslice.saving.films import shoot

        with progress(f"Writing {Path(path).name}", 1) as advance:
            for share in shoot(viewpoint, path, size or FILM_SIZE, pixel_ratio, **film):
                advance(share)
