"""The file that Ctrl+S writes."""

import weakref
from pathlib import Path

from skyslice.scene.model import SceneModel


class SavedFile:
    """The file that a scene was opened from or last saved to. All viewers of the scene share it."""

    def __init__(self) -> None:
        self.path: Path | None = None
        self._version: tuple[int, ...] | None = None

    @classmethod
    def of(cls, scene: SceneModel) -> "SavedFile":
        return _by_scene.setdefault(scene, cls())

    def become(self, path: Path | None) -> None:
        self.path, self._version = path, _version_of(path)

    @property
    def changed_by_others(self) -> bool:
        """Whether it now holds something other than what was read or written here."""
        return _version_of(self.path) not in (None, self._version)


_by_scene: weakref.WeakKeyDictionary[SceneModel, SavedFile] = weakref.WeakKeyDictionary()


def _version_of(path: Path | None) -> tuple[int, ...] | None:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns, status.st_ino) if status else None
