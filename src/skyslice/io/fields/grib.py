"""GRIB editions 1 and 2, decoded by ecCodes one message at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import eccodes
import numpy as np

from skyslice.arrays import Floats
from skyslice.errors import FileError
from skyslice.fields.vertical import Levels
from skyslice.io.fields import grib_frames
from skyslice.io.fields.assembly import Inventory, Piece, Unusable
from skyslice.io.fields.grib_frames import Frame
from skyslice.io.fields.lonlat_axes import Orientation, orient
from skyslice.io.files import InputFile

_MOST_POINTS_AN_AXIS = 200_000
_NUMBERS = {  # the keys that number a parameter, by edition
    1: ("table2Version", "indicatorOfParameter"),
    2: ("discipline", "parameterCategory", "parameterNumber"),
}
_EDITION_1_GRIDS = {0: "regular_ll", 3: "lambert", 4: "regular_gg", 10: "rotated_ll", 50: "sh"}


class _Message:
    def __init__(self, handle: Any) -> None:
        self.handle = handle

    def __getitem__(self, key: str) -> Any:
        return eccodes.codes_get(self.handle, key)

    def get(self, key: str) -> Any:
        return self[key] if eccodes.codes_is_defined(self.handle, key) else None


@dataclass(frozen=True)
class _Layout:
    """How a message's flat values lie on its grid."""

    orientation: Orientation
    shape: tuple[int, int]
    by_column: bool
    alternating: bool

    def arrange(self, values: Floats) -> Floats:
        lines = values.reshape(self.shape[::-1] if self.by_column else self.shape)
        if self.alternating:
            lines[1::2] = lines[1::2, ::-1]
        return self.orientation.apply(lines.T if self.by_column else lines)


class _Parameter(NamedTuple):
    name: str
    long_name: str
    units: str
    standard_name: str


def take_inventory(source: InputFile, inventory: Inventory) -> None:
    """Add the file's messages to `inventory`, reading their headers alone."""
    layouts: dict[str, _Layout] = {}
    parameters: dict[object, _Parameter] = {}
    with source.path.open("rb") as file:
        for frame in grib_frames.scan(source, file):
            with _decoded(source, frame, frame.header(file), partial=True) as message:
                if (key := _parameter_key(message) or frame) not in parameters:
                    parameters[key] = _parameter_of(message)
                try:
                    piece = _piece_of(message, parameters[key], source, frame, layouts)
                    inventory.pieces.append(piece)
                except Unusable as reason:
                    inventory.unusable.setdefault(parameters[key].name, str(reason))


@contextmanager
def _decoded(source: InputFile, frame: Frame, data: bytes, partial: bool) -> Iterator[_Message]:
    try:
        handle = eccodes.codes_new_from_message(data, partial=partial)
        try:
            yield _Message(handle)
        finally:
            eccodes.codes_release(handle)
    except (eccodes.CodesInternalError, ValueError) as error:
        raise FileError(
            f"{source.path}: the GRIB message at byte {frame.offset:,} cannot be decoded ({error})."
        ) from None


def _parameter_key(message: _Message) -> tuple[Any, ...] | None:
    """Looking up GRIB 2 names takes 3 ms. For plain upper-air fields, these keys decide them."""
    plain = message["edition"] == 2 and message["productDefinitionTemplateNumber"] in (0, 1)
    if not plain or message["typeOfLevel"] not in ("hybrid", "isobaricInhPa"):
        return None
    return tuple(message[key] for key in ("centre", "tablesVersion", "typeOfLevel", *_NUMBERS[2]))


def _parameter_of(message: _Message) -> _Parameter:
    name, long_name, units, standard_name = (
        "" if (text := message.get(key)) in (None, "unknown", "~") else str(text)
        for key in ("shortName", "name", "units", "cfName")
    )
    numbers = (eccodes.codes_get_long(message.handle, key) for key in _NUMBERS[message["edition"]])
    name = name or "param" + "_".join(map(str, numbers))
    return _Parameter(name, long_name or name, units, standard_name)


def _piece_of(
    message: _Message,
    parameter: _Parameter,
    source: InputFile,
    frame: Frame,
    layouts: dict[str, _Layout],
) -> Piece:
    name = parameter.name
    kind = message["typeOfLevel"]
    is_surface_pressure = name == "lnsp" or (name in ("sp", "pres") and kind == "surface")
    levels = None if is_surface_pressure else _level_of(message, kind)
    if (grid_key := message["md5GridSection"]) not in layouts:
        layouts[grid_key] = _layout_of(message)
    layout = layouts[grid_key]

    def read(time_index: int, member_index: int) -> Floats:
        source.check_unchanged()
        with source.path.open("rb") as file:
            data = frame.message(file)
        with _decoded(source, frame, data, partial=False) as whole:
            eccodes.codes_set(whole.handle, "missingValue", 1e35)
            values = eccodes.codes_get_values(whole.handle)
            values[values == 1e35] = np.nan
            return layout.arrange(values)[None]

    date, clock = message["validityDate"], message["validityTime"]
    day = np.datetime64(f"{date // 10000:04}-{date // 100 % 100:02}-{date % 100:02}", "us")
    number = message.get("number") or 0
    return Piece(
        *parameter,
        grid=layout.orientation.grid,
        levels=levels,
        times=(day + np.timedelta64(clock // 100 * 60 + clock % 100, "m"),),
        members=(number,) if number or message.get("totalNumber") else (),
        read=read,
        hybrid=kind == "hybrid",
        run=message["dataDate"] * 10000 + message["dataTime"],
    )


def _level_of(message: _Message, kind: str) -> Levels:
    if kind in ("isobaricInhPa", "isobaricInPa"):
        if message["edition"] == 1:
            pascals = message["level"] * (100 if kind == "isobaricInhPa" else 1)
        else:  # the key "level" rounds 1.5 hPa to 1
            scale = message["scaleFactorOfFirstFixedSurface"]
            pascals = message["scaledValueOfFirstFixedSurface"] / 10.0**scale
        return Levels.isobaric(np.array([pascals]))
    if kind != "hybrid":
        raise Unusable(f"it lies on neither pressure nor hybrid levels, but on {kind!r}")
    if not message.get("NV"):
        raise Unusable("its hybrid levels come without their coefficients (pv)")
    return full_levels(eccodes.codes_get_array(message.handle, "pv"), np.array([message["level"]]))


def full_levels(pv: Floats, numbers: Any) -> Levels:
    """Return ECMWF's full levels: each the mean of the two half levels that `pv` gives round it."""
    if len(pv) % 2 or numbers.min() < 1 or numbers.max() >= len(pv) // 2:
        raise Unusable(f"its {len(pv)} coefficients (pv) do not fit its level numbers")
    half = np.asarray(pv, dtype=np.float64).reshape(2, -1)
    a, b = (half[:, numbers - 1] + half[:, numbers]) / 2
    return Levels(a, b, numbers.astype(np.float64))


def _layout_of(message: _Message) -> _Layout:
    if message["edition"] == 1:  # its key "gridType" needs the data section
        number = message.get("dataRepresentationType")
        kind = _EDITION_1_GRIDS.get(number, f"type {number}")
        if message.get("PLPresent"):
            kind = kind.replace("regular", "reduced")
    else:
        kind = message["gridType"]
    if kind not in ("regular_ll", "regular_gg"):
        raise Unusable(f"its grid is {kind!r}; regular and Gaussian lon/lat grids are read")
    columns, rows = message["Ni"], message["Nj"]
    if max(columns, rows, message.get("N") or 0) > _MOST_POINTS_AN_AXIS:
        raise Unusable(f"its grid has more than {_MOST_POINTS_AN_AXIS:,} points along an axis")
    first_lon, last_lon, first_lat, last_lat = (
        message[f"{axis}Of{end}GridPointInDegrees"]
        for axis in ("longitude", "latitude")
        for end in ("First", "Last")
    )
    sense = -1 if message["iScansNegatively"] else 1
    span = (sense * (last_lon - first_lon)) % 360 or 360 * (columns > 1)
    lon = first_lon + sense * np.linspace(0, span, columns)
    lat = np.linspace(first_lat, last_lat, rows)
    if kind == "regular_gg":
        gaussian = np.array(list(eccodes.codes_get_gaussian_latitudes(message["N"])))
        first, last = (np.abs(gaussian - end).argmin() for end in (first_lat, last_lat))
        lat = gaussian[np.linspace(first, last, rows).round().astype(int)]
    return _Layout(
        orient(lon, lat),
        (rows, columns),
        by_column=bool(message["jPointsAreConsecutive"]),
        alternating=bool(message.get("alternativeRowScanning")),
    )
