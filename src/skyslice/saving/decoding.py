"""Builds a scene's parts from plain data, through the vocabulary alone."""

import base64
import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from skyslice import times
from skyslice.errors import FileError
from skyslice.fields.collection import Fields
from skyslice.io.fields.opening import open_fields
from skyslice.io.tracks.opening import open_tracks
from skyslice.saving.encoding import first_time
from skyslice.saving.vocabulary import STEPS, STYLES, kind_named, make_layer
from skyslice.scene.layer import Layer

_OPENERS: dict[str, Callable[..., Any]] = {"open_fields": open_fields, "open_tracks": open_tracks}


class Decoder:
    """`allow` raises for a file that may not be read. `others` stand in for data, by name."""

    def __init__(
        self,
        source: Path,
        document: dict[str, Any],
        others: dict[str, list[Path]],
        allow: Callable[[Path], object],
    ) -> None:
        self._source, self._others, self._allow = source, others, allow
        self._entries, self._version = document["data"], float(document["version"])
        self._made: dict[str, tuple[Any, list[Any]]] = {}  # by step and arguments, which it holds
        self._data: dict[str, Any] = {}
        self._shift = 0.0  # seconds from the saved forecast to the one that stands in for it
        for name in others:
            self._open(name)
        self._steps: list[Any] = []
        for stored in document.get("steps", ()):
            self._steps.append(self.value(stored))

    def value(self, stored: Any) -> Any:
        if isinstance(stored, list):
            return [self.value(each) for each in stored]
        if not isinstance(stored, dict):
            return stored
        if "type" in stored:
            return kind_named(STYLES, stored["type"])(**self._values(stored, but="type"))
        (key,) = stored.keys() - {"with", "first_time", "origin"}
        if key in STEPS or key in _OPENERS:
            arguments, options = self.value(stored[key]), self._values(stored.get("with", {}))
            known = [id(each) if hasattr(each, "__dict__") else each for each in arguments]
            if (call := repr((key, known, options))) not in self._made:  # it may stand many times
                self._made[call] = self._make(key, arguments, options), arguments
            return self._made[call][0]
        readers: dict[str, Callable[[Any], Any]] = {
            "time": times.as_time,
            "number": float,
            "entries": self._values,
            "file": self._file,
            "png": lambda text: Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]),
            "data": self._open,
            "step": self._step,
        }
        return readers[key](stored[key])

    def _make(self, step: str, arguments: list[Any], options: dict[str, Any]) -> Any:
        if step == "sel":
            return self._select(*arguments, **options)
        if step == "variable" and self._version == 1:
            owner, name = arguments
            arguments = [owner, owner.former_names().get(name, name)]
        if step in _OPENERS and not all(isinstance(path, Path) for path in arguments[0]):
            raise TypeError(f"{step} takes files")
        return (STEPS | _OPENERS)[step](*arguments, **options)

    def _step(self, place: int) -> Any:
        if not 0 <= place < len(self._steps):
            raise IndexError(f"step {place} is used before it is made")
        return self._steps[place]

    def shifted(self, time: Any) -> Any:
        return (
            time
            if time is None or not self._shift
            else times.later(times.as_time(time), self._shift)
        )

    def layer(self, stored: dict[str, Any]) -> Layer:
        given = self._values(stored, but="type")
        if "points" in given:
            if not isinstance(given["points"], Path):
                raise TypeError("a chain's points are a file")
            with np.load(given["points"], allow_pickle=False) as arrays:
                given["points"] = dict(arrays)
        return make_layer(stored["type"], given)

    def _values(self, stored: dict[str, Any], but: str = "") -> dict[str, Any]:
        if not isinstance(stored.get("image", {}), dict):
            raise TypeError("an image is held in the scene file")
        values = {name: self.value(each) for name, each in stored.items() if name != but}
        moved = [
            name for name in ("departure", "frozen") if isinstance(values.get(name), np.datetime64)
        ]
        return values | {name: self.shifted(values[name]) for name in moved}

    def _select(self, owner: Any, time: Any = None, member: Any = None, run: Any = None) -> Any:
        return STEPS["sel"](owner, self.shifted(time), member, self.shifted(run))

    def _open(self, name: str) -> Any:
        if name not in self._data:
            self._data[name], entry = None, self._entries[name]  # None ends a loop of names
            if name in self._others:
                opener = open_fields if name.startswith("fields") else open_tracks
                same_kind = entry.keys() & _OPENERS.keys()
                data = opener(
                    self._others[name], **self._values(entry.get("with", {}) if same_kind else {})
                )
                self._note_shift(data, self.value(entry.get("first_time")))
            else:
                data = self.value(entry)
                data = replace(data, origin=str(entry["origin"])) if "origin" in entry else data
            self._data[name] = data
        return self._data[name]

    def _note_shift(self, data: Any, saved: times.Time | None) -> None:
        if isinstance(data, Fields) and saved is not None and (now := first_time(data)) is not None:
            self._shift = times.seconds_between(saved, now)

    def _file(self, name: str) -> Path:
        path = self._source.parent / name
        self._allow(path)
        if not path.exists():
            raise FileError(
                f"{self._source} needs {name}, which is not at {path.resolve()}. Move it back, or "
                "name the data after the scene file."
            )
        return path
