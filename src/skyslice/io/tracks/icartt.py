"""ICARTT files of format 1001, and the NASA Ames files that they descend from.

The first line gives the header's length. Values are stored divided by their scale factors, and
the first column counts from midnight UTC of the header's date.
"""

import itertools
import re
from dataclasses import replace

import numpy as np

from skyslice import units
from skyslice.arrays import Floats
from skyslice.io.files import InputFile
from skyslice.io.tracks import dates, faults, positions
from skyslice.io.tracks.columns import Column, labelled
from skyslice.io.tracks.faults import Fault, on_line, quoted
from skyslice.io.tracks.number_rows import RowFormat, read_rows
from skyslice.io.tracks.options import Options
from skyslice.io.tracks.text_files import open_text
from skyslice.tracks.tracks import Tracks

_FIRST_LINE = re.compile(r"\s*(\d{1,6})[,\s]+(\d{4})\b")
_LIMIT_FLAGS = re.compile(r"^[ \t]*[UL]LOD_FLAG[ \t]*:(.*)", re.IGNORECASE | re.MULTILINE)
_COUNTED_IN = re.compile(r"(?:^|\bin )(minutes|hours|days)\b", re.IGNORECASE)
_USUAL_FLAGS = (-7777.0, -8888.0)  # above and below the limit of detection


class _Header:
    def __init__(self, lines: list[str]) -> None:
        self.lines, self.number = lines, 0  # of the line that was read last

    def line(self, what: str) -> str:
        self.number += 1
        if self.number > len(self.lines):
            raise on_line(1, f"a header of {len(self.lines)} lines has no room for {what}")
        return self.lines[self.number - 1].strip()

    def numbers(self, count: int, what: str) -> list[float]:
        """A list may run on over several lines."""
        found: list[float] = []
        while len(found) < count:
            line = self.line(what)
            try:
                found += map(float, re.split(r"[;{!]", line)[0].replace(",", " ").split())
            except ValueError:
                raise on_line(self.number, f"expected {what}, not {quoted(line)}") from None
        if not np.isfinite(found).all():
            raise on_line(self.number, f"{what} must be finite")
        return found[:count]


def read(file: InputFile, options: Options) -> Tracks:
    with open_text(file) as stream:
        first = stream.readline()
        header = _Header([first, *itertools.islice(stream, (length := _header_length(first)) - 1)])
        if len(header.lines) < length:
            raise Fault(f"the file is truncated: it ends within its header of {length} lines")
        midnight, time_unit, described, scales, missing = _description(header)
        rows = read_rows(file, stream, length + 1, RowFormat(len(described) + 1, True, True))
    flags = _flags("".join(header.lines[header.number :]))
    columns = [
        replace(column, values=np.where(np.isin(values, [fill, *flags]), np.nan, values * scale))
        for column, values, scale, fill in zip(
            described, rows.columns[1:], scales, missing, strict=True
        )
    ]
    with faults.rows_on_lines(rows.lines):
        time = dates.after(midnight, _run_on(positions.without_fills(rows.columns[0]) * time_unit))
        return positions.track_of(columns, time, options)


def _run_on(seconds: Floats) -> Floats:
    """The count must go on past midnight, but some loggers start it again."""
    return seconds + 86_400 * np.cumsum(np.diff(seconds, prepend=seconds[:1]) < -80_000)


def _header_length(first: str) -> int:
    if not (match := _FIRST_LINE.match(first)) or int(match[1]) < 1:
        raise on_line(1, "expected the header's length and the format, like '36, 1001'")
    if match[2] != "1001":
        raise on_line(1, f"this is format {match[2]}, and only 1001 (a time series) is read")
    return int(match[1])


def _description(
    header: _Header,
) -> tuple[np.datetime64, float, list[Column], list[float], list[float]]:
    header.number = 6
    year, month, day = np.array(header.numbers(3, "the date"))[:, None]
    with faults.rows_on_lines([7]):
        (midnight,) = dates.from_parts(year, month, day)
    header.number = 8
    independent = _variable(header.line("the time variable"))
    (count,) = header.numbers(1, "the number of variables")
    if not 0 < count <= len(header.lines):
        raise on_line(header.number, f"{count:g} variables do not fit in the header")
    faults.check_size(0, int(count))
    scales = header.numbers(int(count), "the scale factors")
    missing = header.numbers(int(count), "the missing values")
    described = [_variable(header.line("the variables")) for _ in range(int(count))]
    in_words = _COUNTED_IN.search(independent.name)
    step = units.seconds_in(independent.units) or units.seconds_in(in_words[1] if in_words else "")
    return midnight, step or 1, described, scales, missing


def _variable(line: str) -> Column:
    """ICARTT writes "name, unit, description"; NASA Ames writes "name (unit)", or goes on."""
    name, unit, description = (part.strip() for part in [*line.split(",", 2), "", ""][:3])
    if not unit or "(" in name:
        heading, bracket, description = line.rpartition(")") if ")" in line else (line, "", "")
        return replace(labelled(heading + bracket, np.empty(0)), description=description)
    unit = unit[1:-1] if unit[0] + unit[-1] in ("()", "[]") else unit
    unit = "" if unit.lower() in ("none", "n/a", "unitless") else unit
    return Column(name, np.empty(0), unit, description=description)


def _flags(comments: str) -> list[float]:
    stated = re.findall(r"-\d+\.?\d*", " ".join(_LIMIT_FLAGS.findall(comments)))
    return sorted({float(flag) for flag in stated} or _USUAL_FLAGS)
