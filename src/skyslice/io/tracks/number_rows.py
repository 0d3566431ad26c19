"""Reads the rows of numbers under a header, as Fortran programs write them.

The file is taken in blocks. pandas reads a block of plain rows; one that holds anything else is
read line by line, which also finds what to say about a fault.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TextIO

import numpy as np

from skyslice.arrays import Floats, Integers
from skyslice.io.files import InputFile
from skyslice.io.progress import progress
from skyslice.io.tracks.faults import check_size, on_line, quoted

_BLOCK = 2**21  # characters
_SMALL_BLOCK = 2**16  # is read line by line sooner than pandas is imported
_TOUCHING = re.compile(r"(?<=\d)-")
_OVERFLOW = re.compile(r"\*+")


@dataclass(frozen=True)
class RowFormat:
    width: int
    commas: bool = False  # may part the values
    wrapped: bool = False  # a row may run on over several lines
    is_note: Callable[[str], bool] = lambda line: False


@dataclass
class Rows:
    columns: list[Floats] = field(default_factory=list)
    lines: Integers = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    notes: dict[int, str] = field(default_factory=dict)  # by line


def read_rows(file: InputFile, stream: TextIO, line: int, form: RowFormat) -> Rows:
    """Read the rest of a stream, whose next line has the number `line`."""
    rows, count, block = Rows(), 0, ""
    pieces: list[list[Floats]] = [[np.empty(0)] for _ in range(form.width)]
    lines, unfinished = [rows.lines], _Unfinished()
    for block in _blocks(file, stream):
        if form.commas:
            block = re.sub(r",(?=[ \t]*,)", ",nan", block).replace(",", " ")
        length = block.count("\n")
        plain = None if unfinished.values else _plain(block, length, form.width)
        columns, places = plain or _line_by_line(block, line, form, rows.notes, unfinished)
        lines.append(places + line)
        for parts, column in zip(pieces, columns, strict=True):
            parts.append(column)
        line, count = line + length, count + len(places)
        check_size(count, form.width)
    if unfinished.values:
        raise _miscounted(unfinished.line, len(unfinished.values), form.width)
    _check_last_number(block, line)
    rows.lines = np.concatenate(lines)
    while pieces:  # one at a time, so that the table is never held twice
        rows.columns.append(np.concatenate(pieces.pop(0)))
    return rows


@dataclass
class _Unfinished:
    values: list[float] = field(default_factory=list)
    line: int = 0


def _blocks(file: InputFile, stream: TextIO) -> Iterator[str]:
    with progress(f"Reading {file}", file.size) as advance:
        done = 0
        while block := stream.read(_BLOCK):
            yield block + stream.readline()
            advance(done := done + len(block))


def _plain(block: str, length: int, width: int) -> tuple[list[Floats], Integers] | None:
    """Return the columns and each row's line, if the block holds only whole rows and blanks."""
    if len(block) < max(_SMALL_BLOCK, length * width) or "\0" in block:
        return None
    import pandas as pd

    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            table = pd.read_csv(
                io.BytesIO(block.encode()), sep=r"\s+", names=range(width), index_col=False,
                dtype=np.float64, skip_blank_lines=False, keep_default_na=False, na_values=[""],
                quoting=3, low_memory=False,
            )  # fmt: skip
    except (ValueError, pd.errors.ParserWarning):
        return None
    columns = [table[index].to_numpy() for index in range(width)]
    places = np.flatnonzero(~np.isnan(columns[0]))
    columns = [column[places] for column in columns]
    whole = len(table) == length + (not block.endswith("\n")) and not np.isnan(columns[-1]).any()
    return (columns, places) if whole else None


def _line_by_line(
    block: str, first: int, form: RowFormat, notes: dict[int, str], row: _Unfinished
) -> tuple[list[Floats], Integers]:
    table, places = [], []
    for number, line in enumerate(block.split("\n"), first):
        try:
            values = list(map(float, line.split()))
        except ValueError:
            if form.is_note(line):
                notes[number] = line.strip()
                continue
            values = _touching(number, line)
        if not values:
            continue
        if not row.values:
            row.line = number
        elif len(row.values) + len(values) > form.width:
            raise _miscounted(row.line, len(row.values), form.width)
        row.values += values
        if len(row.values) == form.width:
            table.append(row.values)
            places.append(row.line - first)
            row.values = []
        elif len(row.values) > form.width or not form.wrapped:
            raise _miscounted(number, len(values), form.width)
    return list(np.array(table).reshape(-1, form.width).T), np.array(places, dtype=np.int64)


def _touching(number: int, line: str) -> list[float]:
    """Fortran lets a wide negative number touch its neighbour, and writes *** for a wider one."""
    values = []
    for word in _OVERFLOW.sub(" nan ", _TOUCHING.sub(" -", line.strip("\x1a"))).split():
        try:
            values.append(float(word))
        except ValueError:
            raise on_line(number, f"{quoted(word)} is no number") from None
    return values


def _miscounted(line: int, count: int, width: int) -> Exception:
    return on_line(line, f"{count} values, but the header names {width} columns")


def _check_last_number(block: str, line: int) -> None:
    """In columns of fixed width, a file that is cut inside its last number ends short."""
    *before, last = block[-100_000:].split("\n")[-4:]
    widths = {len(each) for each in before if each.strip()}
    if len(before) == 3 and len(widths) == 1 and last.strip() and before[-1].strip():
        (start, decimals), (usual_start, usual) = map(_last_number, (last, before[-1]))
        if len(last) < len(before[-1]) and abs(start - usual_start) < 4 and decimals < usual:
            raise on_line(line, "the file is truncated inside this row. Copy it again")


def _last_number(line: str) -> tuple[int, int]:
    """Return where the last number starts, and its length from the decimal point."""
    word = line.split()[-1]
    return line.rindex(word), len(word) - word.index(".") if "." in word else 0
