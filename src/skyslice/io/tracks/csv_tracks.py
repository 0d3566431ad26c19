"""CSV files of positions, from any producer."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from skyslice.io.files import InputFile
from skyslice.io.tracks import delimited, faults, saved_csv, sheets, tables
from skyslice.io.tracks.columns import labelled
from skyslice.io.tracks.faults import Fault
from skyslice.io.tracks.options import Options
from skyslice.io.tracks.text_files import open_text, text_of
from skyslice.tracks.tracks import Tracks

_HEAD = 2**19  # characters that hold the header, and the rows that show the decimal mark
_LOADING = 2**24  # bytes that pandas reads while the scanner is loaded
_OPENING = 2**19  # and those that a file's mere opening costs it
_ROW_NUMBERS = re.compile(r"(unnamed: \d+)?", re.IGNORECASE)  # as pandas heads them


_bytes_seen = 0


def names_positions(labels: Sequence[str]) -> bool:
    plausible = re.search(r"(?i)lat|pos|z", " ".join(labels))
    return bool(plausible) and tables.has_positions([labelled(n, np.empty(0)) for n in labels])


def read(file: InputFile, options: Options) -> Tracks:
    with open_text(file, newline="") as stream:
        head, action = stream.read(_HEAD), f"Reading {file}"
    if not (header := delimited.find_header(head, names_positions)):
        raise Fault("no line names the columns of a position")
    if saved_csv.recognises(header.labels):
        return saved_csv.read(text_of(file, newline=""), header, options, action)
    headings = [labelled(label, np.empty(0)) for label in header.labels]
    decimal_comma = sheets.decimal_comma_in(head, header, headings)
    columns = None
    if _outweighs_loading(file):
        from skyslice.io.tracks import plain_csv  # numba is slow to import

        columns = plain_csv.columns_of(file, head, header, headings, decimal_comma)
    rows_named: AbstractContextManager[None]
    if columns:
        rows_named = faults.rows_named(lambda row: f"line {header.line + 1 + row}")
    else:
        text = text_of(file, newline="")
        as_text = [bool(decimal_comma) or tables.is_text(heading) for heading in headings]
        table = sheets.without_remarks(
            delimited.read_table(text, header, as_text, action), header.labels, "# " in text
        )
        table, headings = sheets.with_row_of_units(table, headings)
        unread, table = dict(table.items()), table[[]]  # so that each column is freed once read
        columns = [
            replace(heading, values=sheets.values_of(unread.pop(index)))
            for index, heading in enumerate(headings)
        ]
        rows_named = delimited.rows_of(text, header, table)
    columns = [column for column in columns if not _ROW_NUMBERS.fullmatch(column.name)]
    with rows_named:
        return tables.tracks_of(columns, options, decimal_comma=decimal_comma)


def _outweighs_loading(file: InputFile) -> bool:
    """Whether this file, with all that were read before it, repays the loading of the scanner."""
    global _bytes_seen
    _bytes_seen += file.size + _OPENING
    return _bytes_seen > _LOADING
