"""Keeps arrays that are slow to make in the user's cache folder. A fault there costs only time."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

MOST_BYTES = 4 * 2**30  # beyond which the files that were used longest ago go


def arrays(name: str, make: Callable[[], Sequence[np.ndarray]]) -> Sequence[np.ndarray]:
    """Return what `make` gives. `name` is a digest of all that this depends on."""
    from platformdirs import user_cache_path

    folder = os.environ.get("SKYSLICE_CACHE") or user_cache_path("skyslice")
    path = Path(folder) / "meshes" / f"{name}.npz"
    # A zip file has a checksum for each array. Reading a damaged one can raise anything.
    with suppress(Exception), np.load(path) as stored:
        kept = [stored[f"arr_{index}"] for index in range(int(stored[name]))]
        with suppress(OSError):
            path.touch()
        return kept
    made = make()
    with suppress(OSError):
        _store(path, made)
        _prune(path.parent)
    return made


def _store(path: Path, made: Sequence[np.ndarray]) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(".partial", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, *made, **{path.stem: len(made)})  # type: ignore[arg-type]
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def _prune(folder: Path) -> None:
    files = [
        (each.stat(), each) for each in folder.glob("*") if each.suffix in (".npz", ".partial")
    ]
    total = 0
    for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime):
        total += status.st_size
        if total > MOST_BYTES:
            file.unlink()
