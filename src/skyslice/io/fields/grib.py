"""GRIB editions 1 and 2: each message's parameter, level, time and member."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from skyslice.arrays import Floats
from skyslice.errors import FileError, SkysliceError
from skyslice.fields.grid import Window
from skyslice.io.fields import grib_frames
from skyslice.io.fields.grib_frames import Frame
from skyslice.io.fields.grib_grids import Layout, layout_of
from skyslice.io.fields.grib_messages import Message, decoded
from skyslice.io.fields.pieces import SURFACE, Inventory, Moment, Piece, Unusable, Vertical, Words
from skyslice.io.files import InputFile
from skyslice.progress import progress

_NUMBERS = {  # the keys that number a parameter, by edition
    1: ("table2Version", "indicatorOfParameter"),
    2: ("discipline", "parameterCategory", "parameterNumber"),
}
_MODEL_LEVELS = ("hybrid", "hybridLayer", "generalVertical", "generalVerticalLayer")
_COLUMN_LEVELS = ("heightAboveGround", "heightAboveSea", "theta")  # which a pressure may come for
_PLACES = {
    "meanSea": "",
    "heightAboveGround": "{} m above ground",
    "heightAboveSea": "{} m above sea level",
    "theta": "at {} K",
    "tropopause": "at the tropopause",
}
_VARIANT_KEYS = ("derivedForecast", "percentileValue", "probabilityNumber", "constituentType")
_SECOND = 13  # among the units of time
_ALONG_GRID = {"u": "x_wind", "10u": "x_wind", "v": "y_wind", "10v": "y_wind"}
_TRUE = {"x_wind": "eastward_wind", "y_wind": "northward_wind"}


def take_inventory(source: InputFile, inventory: Inventory) -> None:
    """Add the file's messages to `inventory`, reading their headers alone."""
    reader = _Reader(source, inventory)
    with source.path.open("rb") as file, progress(f"Opening {source}", source.size) as advance:
        for frame in list(grib_frames.scan(source, file)):  # damage shows before decoding
            reader.take(frame, frame.header(file))
            advance(frame.offset)


def warm_up(source: InputFile) -> None:
    """Have ecCodes load its tables of names on another core, which takes a third of a second."""

    def read_first() -> None:
        with suppress(SkysliceError, OSError), source.path.open("rb") as file:  # opening reports it
            for frame in islice(grib_frames.scan(source, file), 1):
                _Reader(source, Inventory()).take(frame, frame.header(file))

    threading.Thread(target=read_first, daemon=True).start()


class _Reader:
    def __init__(self, source: InputFile, inventory: Inventory) -> None:
        self._source, self._inventory, self._check = source, inventory, source.check_unchanged
        self._layouts: dict[str, Layout] = {}
        self._columns: dict[bytes, tuple[Piece, Layout, Callable[[float], Vertical]]] = {}
        self._words: dict[object, Words] = {}

    def take(self, frame: Frame, header: bytes) -> None:
        rest, level = frame.level_apart(header) or (b"", 0)
        if rest not in self._columns:
            if not frame.has_real_date(header):
                raise FileError(f"{_place(self._source, frame)} has an impossible date.")
            with decoded(header, _place(self._source, frame), partial=True) as message:
                self._take_decoded(message, frame, rest)
            return
        piece, layout, vertical_at = self._columns[rest]
        try:
            read = partial(_read, self._source, frame, layout)
            self._inventory.pieces.append(replace(piece, vertical=vertical_at(level), read=read))
        except Unusable as reason:
            self._inventory.unusable.append((piece.words.name, piece.vertical.family, str(reason)))

    def _take_decoded(self, message: Message, frame: Frame, rest: bytes) -> None:
        kind = message["typeOfLevel"]
        if (key := _parameter_key(message, kind) or frame) not in self._words:
            self._words[key] = _words_of(message)
        words = self._words[key]
        if axis := _ALONG_GRID.get(words.name):
            words = words._replace(
                standard_name=axis if message.get("uvRelativeToGrid") else _TRUE[axis]
            )
        try:
            self._inventory.pieces.append(piece := self._piece(message, frame, words, kind))
            if (
                rest
                and piece.role != "surface pressure"
                and (vertical_at := _column_of(message, kind))
            ):
                self._columns[rest] = piece, self._layouts[message["md5GridSection"]], vertical_at
        except Unusable as reason:
            self._inventory.unusable.append((words.name, kind, str(reason)))

    def _piece(self, message: Message, frame: Frame, words: Words, kind: str) -> Piece:
        if (grid_key := message["md5GridSection"]) not in self._layouts:
            layout = layout_of(message)
            shared = replace(layout.placement, grid=self._inventory.share(layout.placement.grid))
            self._layouts[grid_key] = replace(layout, placement=shared)
        layout = self._layouts[grid_key]
        at_surface = words.name == "lnsp" or (words.name in ("sp", "pres") and kind == "surface")
        number = message.get("number") or 0
        valid, run = (_time(message, f"{key}Date", f"{key}Time") for key in ("validity", "data"))
        return Piece(
            words,
            layout.placement.grid,
            SURFACE if at_surface else _vertical_of(message, kind),
            (Moment(valid + _odd_seconds(message), run),),
            (number,) if number or message.get("totalNumber") else (),
            partial(_read, self._source, frame, layout),
            self._check,
            "surface pressure" if at_surface else "pressure" if words.name == "pres" else "",
            _variant_of(message),
        )


def _read(
    source: InputFile,
    frame: Frame,
    layout: Layout,
    moment: int,
    member: int,
    window: Window,
    levels: slice,
) -> Floats:
    source.check_unchanged()
    with source.path.open("rb") as file:
        data = frame.message(file)
    if not frame.is_sound(data):
        raise FileError(f"{_place(source, frame)} has damaged data. Download or copy it again.")
    with decoded(data, _place(source, frame), partial=False) as message:
        if max(message["numberOfValues"], message["numberOfDataPoints"]) > np.prod(layout.shape):
            raise FileError(f"{_place(source, frame)} has more values than its grid has points.")
        return layout.arrange(message.values(), window)[None]


def _place(source: InputFile, frame: Frame) -> str:
    return f"{source.path}: the GRIB message at byte {frame.offset:,}"


def _parameter_key(message: Message, kind: str) -> tuple[Any, ...] | None:
    """Looking up names takes 3 ms. For plain upper-air fields, these keys decide them."""
    edition = message["edition"]
    plain = edition == 1 or message["productDefinitionTemplateNumber"] in (0, 1)
    if not plain or kind not in (*_MODEL_LEVELS, "isobaricInhPa"):
        return None
    tables = ("centre", "tablesVersion") if edition == 2 else ("centre", "timeRangeIndicator")
    return edition, kind, *(message.number(key) for key in (*tables, *_NUMBERS[edition]))


def _words_of(message: Message) -> Words:
    name, long_name, units, standard_name = (
        "" if (text := message.get(key)) in (None, "unknown", "~") else str(text)
        for key in ("shortName", "name", "units", "cfName")
    )
    name = name or "param" + "_".join(str(message.number(k)) for k in _NUMBERS[message["edition"]])
    return Words(name, long_name or name, units, standard_name)


def _time(message: Message, date_key: str, time_key: str) -> np.datetime64:
    date, clock = message[date_key], message[time_key]
    day = np.datetime64(f"{date // 10000:04}-{date // 100 % 100:02}-{date % 100:02}", "us")
    return day + np.timedelta64(clock // 100 * 60 + clock % 100, "m")


def _odd_seconds(message: Message) -> np.timedelta64:
    """ecCodes cuts valid times to the minute, which would merge the steps of a fast model."""
    in_seconds = message["edition"] == 2 and message["productDefinitionTemplateNumber"] in (0, 1)
    in_seconds = in_seconds and message.number("indicatorOfUnitOfTimeRange") == _SECOND
    return np.timedelta64(message.number("forecastTime") % 60 if in_seconds else 0, "s")


def _variant_of(message: Message) -> str:
    if message["edition"] == 2 and message["productDefinitionTemplateNumber"] in (0, 1):
        return ""
    parts = [f"{key} {value}" for key in _VARIANT_KEYS if (value := message.get(key)) is not None]
    if (step := message.get("stepType")) not in (None, "instant"):
        start, end = message.number("startStep"), message.number("endStep")
        parts.append(f"{step} {end - start}h" if start else f"{step} from start")
    return " ".join(
        [*parts, {"em": "mean", "es": "spread"}.get(message.get("marsType"), "")]
    ).strip()


def _column_of(message: Message, kind: str) -> Callable[[float], Vertical] | None:
    """Return what each level is, for the kinds of level that come by the dozen."""
    if kind in ("isobaricInhPa", "isobaricInPa"):
        unit = 100.0 if message["edition"] == 1 and kind == "isobaricInhPa" else 1.0
        return lambda level: Vertical.isobaric(np.array([level * unit]))
    if kind == "hybrid" and message.get("NV"):
        if len(coefficients := message.array("pv")) % 2:
            raise Unusable(f"its {len(coefficients)} hybrid coefficients (pv) make no pairs")
        return lambda level: Vertical.between(coefficients.reshape(2, -1), np.array([level]))
    if kind in _MODEL_LEVELS and (message["edition"] == 2 or kind == "hybrid"):
        return lambda level: Vertical(
            "numbered", kind, np.array([level], float), model_levels=kind == "hybrid"
        )
    return None


def _vertical_of(message: Message, kind: str) -> Vertical:
    level = _level(message, "First")
    if vertical_at := _column_of(message, kind):
        return vertical_at(level)
    labels = np.array([level])
    if kind == "sigma":
        labels /= 10_000 if message["edition"] == 1 else 1
        return Vertical("known", "sigma", labels, np.zeros(1), labels)
    if kind in _MODEL_LEVELS:
        return Vertical("numbered", kind, labels)
    if kind == "surface":
        return SURFACE
    span = f"{level:g}" if level else ""
    if "Layer" in kind and (other := _level(message, "Second")) != level:
        span = f"{level:g}-{other:g}"
    spelt = re.sub("[A-Z]", lambda capital: " " + capital[0].lower(), kind)
    words = _PLACES[kind].format(span or 0) if kind in _PLACES else f"({spelt} {span}".strip() + ")"
    flat = Vertical("flat", kind + span, surface=words)
    return Vertical("numbered", kind, labels, alone=flat) if kind in _COLUMN_LEVELS else flat


def _level(message: Message, which: str) -> float:
    """Edition 2's key "level" rounds 1.5 hPa to 1."""
    if message["edition"] == 1:
        return float(message.get("level" if which == "First" else "bottomLevel") or 0)
    value = message.get(f"scaledValueOf{which}FixedSurface") or 0
    scale = message.get(f"scaleFactorOf{which}FixedSurface") or 0
    if value in (2**31 - 1, 2**32 - 1):  # missing
        return 0.0
    return (2**31 - value if value > 2**31 else value) / 10.0 ** (scale if scale < 128 else 0)
