"""LAGRANTO's text output: a header, column names, then a block of rows for each track.

Version 1 counts time in hours.minutes from "Reference date 20121019_0959". Version 2, from
COSMO, counts decimal hours from "Reference time: 2021-10-11 00:00", and names its tracks.
"""

import io
import re
from datetime import datetime

import numpy as np

from skyslice.arrays import Booleans, Floats
from skyslice.errors import FileError
from skyslice.fields.vertical import HIGHEST_PRESSURE
from skyslice.io.files import InputFile
from skyslice.tracks.tracks import Tracks

_REFERENCE = re.compile(
    r"Reference\s+(date|time:)\s+(\d{4})-?(\d\d)-?(\d\d)[_ T](\d\d):?(\d\d)?", re.IGNORECASE
)
_COLUMN_NAMES = re.compile(r"^[ \t]*time[ \t]+lon[ \t]+lat\b.*$", re.IGNORECASE | re.MULTILINE)
_ROW_START = re.compile(r"\s*([-+]?(\.?\d|\*|nan\b)|\S+(\s+-?[\d.]+){3})", re.IGNORECASE)
_VERTICAL_NAMES = {"p": "pressure", "z": "height"}
_FILL_VALUES = (-1000.0, -999.0)  # -999, -999.99 and their roundings; nothing between is data
_MOST_HOURS = 1e6


class _Fault(Exception):
    """What is wrong with a row, by its index among the rows."""


def read(source: InputFile) -> Tracks:
    """Read every track of the file."""
    text = source.path.read_text(encoding="utf-8-sig", errors="replace")
    header = _COLUMN_NAMES.search(text)
    reference = _REFERENCE.search(text, 0, header.start()) if header else None
    if not header or not reference:
        missing = "a reference date like 20121019_0959" if header else "the line 'time lon lat …'"
        raise FileError(f"{source.path}: the LAGRANTO header lacks {missing}.")
    try:
        year, month, day, hour, minute = (int(part or 0) for part in reference.groups()[1:])
        start = np.datetime64(datetime(year, month, day, hour, minute), "us")
    except ValueError as error:
        raise FileError(f"{source.path}: {reference[0]!r} is no date: {error}.") from None

    lines = text[header.end() :].split("\n")
    rows = np.flatnonzero([_ROW_START.match(line) is not None for line in lines])
    columns = _column_names(header[0].split())
    try:
        table = _parse([lines[row] for row in rows], len(columns))
        seconds = _seconds(table[:, 0], decimal_hours=reference[1].lower() != "date")
        variables = _variables(table, columns)
    except _Fault as fault:
        row, cause = fault.args
        line = text.count("\n", 0, header.end()) + 1 + rows[row]
        raise FileError(f"{source.path}, line {line}: {cause}.") from None

    after_break = np.diff(rows, prepend=-2) > 1
    starts = np.flatnonzero(_starts_track(seconds, after_break))
    return Tracks(
        offsets=np.append(starts, len(rows)),
        variables=variables,
        time=start + seconds.astype("timedelta64[s]"),
        names=_names(lines, rows[starts]),
    )


def _column_names(words: list[str]) -> list[str]:
    names = ["time", "lon", "lat"]
    for word in words[3:]:
        name = _VERTICAL_NAMES.get(word.lower(), word) if len(names) == 3 else word
        while name in names:
            name += "_"
        names.append(name)
    return names


def _parse(rows: list[str], width: int) -> Floats:
    if not rows:
        return np.empty((0, width))
    try:
        table = np.loadtxt(io.StringIO("\n".join(rows)), ndmin=2, comments=None)
        if table.shape[1] == width:
            return table
    except ValueError:
        pass
    return np.array([_parse_touching(index, row, width) for index, row in enumerate(rows)])


def _parse_touching(index: int, row: str, width: int) -> list[float]:
    """Fortran lets a wide negative number touch its neighbour, and writes *** for a wider one."""
    words = re.sub(r"\*+", " nan ", re.sub(r"(?<=\d)-", " -", row)).split()
    if len(words) != width:
        raise _Fault(index, f"{len(words)} values, but the header names {width} columns")
    try:
        return [float(word) for word in words]
    except ValueError as error:
        raise _Fault(index, str(error)) from None


def _seconds(stamps: Floats, decimal_hours: bool) -> Floats:
    _require(np.abs(stamps) < _MOST_HOURS, "the time is missing or out of range")
    if decimal_hours:
        # Two decimals of an hour cannot hold 10 minutes: 0.17 stands for the whole minute.
        minutes = stamps * 60
        return np.round(
            60 * np.where(np.abs(minutes - minutes.round()) < 0.31, minutes.round(), minutes)
        )
    hours, minutes = np.divmod(np.round(np.abs(stamps) * 100), 100)
    _require(minutes <= 60, "the time is not hours.minutes, as this header's version requires")
    return np.sign(stamps) * (hours * 3600 + minutes * 60)


def _variables(table: Floats, columns: list[str]) -> dict[str, Floats]:
    low, high = _FILL_VALUES
    table = np.where(np.isinf(table) | ((table >= low) & (table <= high)), np.nan, table)
    variables = dict(zip(columns[1:], np.ascontiguousarray(table.T[1:]), strict=True))
    position = [
        variables[name]
        for name in columns[1:4]
        if name in ("lon", "lat", *_VERTICAL_NAMES.values())
    ]
    gone = np.isnan(position).any(axis=0)  # a parcel that leaves may keep its last lon and lat
    for values in position:
        values[gone] = np.nan
    _require(gone | (np.abs(variables["lat"]) <= 90), "the latitude is beyond ±90°")
    _require(gone | (np.abs(variables["lon"]) <= 720), "the longitude is beyond ±720°")
    if "pressure" in variables:
        pressure = variables["pressure"]
        _require(
            gone | ((pressure > 0) & (pressure <= HIGHEST_PRESSURE)), "p is no pressure in hPa"
        )
    lon = variables["lon"]
    variables["lon"] = np.where(np.abs(lon) > 180, (lon + 180) % 360 - 180, lon)
    return variables


def _starts_track(seconds: Floats, after_break: Booleans) -> Booleans:
    """A track starts where time turns back. Blank lines part tracks too, unless time runs on.

    Editors add and strip blank lines, so they cannot be trusted alone. LAGRANTO's steps are even,
    and a blank line that is crossed in one such step lies inside a track.
    """
    steps = np.diff(seconds, prepend=np.nan)
    within = steps[1:] if after_break.all() else steps[~after_break]
    moving = within[within != 0]
    if not moving.size:
        return after_break | (steps == 0) & ~after_break[1:].any()
    usual = np.median(np.abs(moving)) * (1 if np.sum(np.sign(moving)) >= 0 else -1)
    return np.isnan(steps) | (steps * usual < 0) | (after_break & (steps != usual))


def _names(lines: list[str], first_rows: np.ndarray) -> np.ndarray | None:
    """Version 2 puts two lines before a track: its site, and what its height is measured from."""
    above = [lines[row - 2].strip() if row >= 2 else "" for row in first_rows]
    names = [line if line[:1].isalpha() else "" for line in above]
    return np.array(names) if any(names) else None


def _require(good: Booleans, cause: str) -> None:
    if not good.all():
        raise _Fault(int(np.argmin(good)), cause)
