"""Writes what a file's suffix asks for."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from skyslice import forks
from skyslice.errors import ArgumentError
from skyslice.io import png
from skyslice.io.files import PathLike
from skyslice.io.writing import check_writable
from skyslice.progress import progress
from skyslice.recipes import ingredients, recipe_of
from skyslice.scene.model import SceneModel
from skyslice.scene.sections import Section, VerticalSection
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.viewpoint import DEFAULT_SIZE, Viewpoint, as_size

FILMS, FLAT = (".mp4", ".gif"), (".pdf", ".svg")
FILM_SIZE = (1280, 800)

_OPENERS = ("open_fields", "open_tracks")


def check_target(path: PathLike, inputs: Iterable[PathLike] = ()) -> str:
    """Refuse a path that cannot be written, before any work is done for it. Returns its suffix."""
    suffix = Path(path).suffix.lower() if isinstance(path, str | os.PathLike) else ""
    if suffix not in (known := (".png", *FILMS, *FLAT, ".json")):
        raise ArgumentError(f"{path} cannot be written: the name must end in {', '.join(known)}.")
    check_writable(path, inputs)
    return suffix


def files_shown_in(scene: SceneModel) -> list[Path]:
    """Return the model files and track files that a scene's layers were opened from."""
    shown: list[object] = []
    for layer in scene.layers:
        if isinstance(layer, Section):
            shown += layer.inputs
        if isinstance(layer, VerticalSection):
            shown.append(layer.path)
        if isinstance(layer, Trajectories):
            shown.append(layer.first)
    made = [part for each in shown for part in ingredients(each) if hasattr(part, "__dict__")]
    recipes = filter(None, map(recipe_of, made))
    sources = [each.arguments[0] for each in recipes if each.step in _OPENERS]
    return list({path: None for source in sources for path in source if isinstance(path, Path)})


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
    suffix, flat = check_target(path, files_shown_in(viewpoint.scene)), film.pop("flat", False)
    batch = suffix == ".png" and not flat and bool(re.search(r"\{(time|n)\}", Path(path).name))
    moving = batch or suffix in FILMS
    if unknown := (film.keys() - ({"times", "camera", "frames", "fps"} if moving else set())) | (
        {"flat"} if flat and suffix not in (".png", *FLAT) else set()
    ):
        raise ArgumentError(f"Saving a {suffix} file takes no {min(unknown)}=.")
    if flat or suffix in FLAT:
        from skyslice.flat import figure

        figure.save(viewpoint.scene, path, size and as_size(size))
    elif moving:
        from skyslice.saving.films import shoot

        with progress(f"Writing {Path(path).name}", 1) as advance:
            for share in shoot(
                viewpoint, path, size or (DEFAULT_SIZE if batch else FILM_SIZE), pixel_ratio, **film
            ):
                advance(share)
                forks.give_way()
    elif suffix == ".png":
        png.write(path, viewpoint.snapshot(size or DEFAULT_SIZE, pixel_ratio))
    else:
        from skyslice.saving import scene_files

        scene_files.save(viewpoint, path)
