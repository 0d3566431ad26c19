"""CSV files of positions, from any producer."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skyslice.io.files import InputFile
from skyslice.io.tracks import delimited, saved_csv, sheets, tables
from skyslice.io.tracks.columns import labelled
from skyslice.io.tracks.faults import Fault
from skyslice.io.tracks.options import Options
from skyslice.io.tracks.text_files import text_of
from skyslice.tracks.tracks import Tracks

_ROW_NUMBERS = re.compile(r"(unnamed: \d+)?", re.IGNORECASE)  # as pandas heads them


def names_positions(labels: Sequence[str]) -> bool:
    plausible = re.search(r"(?i)lat|pos|z", " ".join(labels))
    return bool(plausible) and tables.has_positions([labelled(n, np.empty(0)) for n in labels])


def read(file: InputFile, options: Options) -> Tracks:
    text, action = text_of(file, newline=""), f"Reading {file}"
    if not (header := delimited.find_header(text, names_positions)):
        raise Fault("no line names the columns of a position")
    if saved_csv.recognises(header.labels):
        return saved_csv.read(text, header, options, action)
    headings = [labelled(label, np.empty(0)) for label in header.labels]
    decimal_comma = sheets.decimal_comma_in(text, header, headings)
    as_text = [bool(decimal_comma) or tables.is_text(heading) for heading in headings]
    table = sheets.without_remarks(
        delimited.read_table(text, header, as_text, action), header.labels, comments="# " in text
    )
    table, headings = sheets.with_row_of_units(table, headings)
    unread, table = dict(table.items()), table[[]]  # so that each column is freed once it is read
    columns = [
        replace(heading, values=sheets.values_of(unread.pop(index)))
        for index, heading in enumerate(headings)
        if not _ROW_NUMBERS.fullmatch(heading.name)
    ]
    with delimited.rows_of(text, header, table):
        return tables.tracks_of(columns, options, decimal_comma=decimal_comma)
