"""CSV files of positions, from any producer, and as `save_tracks` writes them.

Those start with the columns track and point. Their other headings are "name [unit]", and they
are read exactly as written: no column is guessed at, and no number stands for "missing".
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from skyslice.io.files import InputFile
from skyslice.io.progress import progress
from skyslice.io.tracks import (
    cells,
    dates,
    delimited,
    faults,
    positions,
    table_times,
    tables,
    units,
)
from skyslice.io.tracks.columns import Column, labelled
from skyslice.io.tracks.faults import Fault
from skyslice.io.tracks.options import Options
from skyslice.io.tracks.text_files import text_of
from skyslice.tracks.tracks import HEIGHT_REFERENCES, Tracks, as_names

_OWN_COLUMNS = ["track", "point", "track_name"]
_OWN_HEADING = re.compile(r"(.*) \[(.*)\]", re.DOTALL)
_TEXT = "text"  # in place of a unit
_FORMULA = re.compile(r"[\s'=+\-@＝＋－＠]")  # what a spreadsheet would run, trim or hide
_SAMPLE = 2**17  # characters that show the decimal mark
_ROWS_AT_ONCE = 50_000


def names_positions(labels: Sequence[str]) -> bool:
    plausible = re.search(r"(?i)lat|pos|z", " ".join(labels))
    return bool(plausible) and tables.has_positions([labelled(n, np.empty(0)) for n in labels])


def read(file: InputFile, options: Options) -> Tracks:
    text = text_of(file, newline="")
    if not (header := delimited.find_header(text, names_positions)):
        raise Fault("no line names the columns of a position")
    action = f"Reading {file}"
    if header.labels[:3] == _OWN_COLUMNS and any(map(_OWN_HEADING.fullmatch, header.labels)):
        return _read_own(text, header, options, action)
    headings = [labelled(label, np.empty(0)) for label in header.labels]
    decimal_comma = _decimal_comma(text, header, headings)
    as_text = [bool(decimal_comma) or tables.is_text(heading) for heading in headings]
    table = delimited.read_table(text, header, as_text, action)
    table, headings = _without_remarks(table, headings)
    columns = [
        replace(heading, values=values_of(table[index]))
        for index, heading in enumerate(headings)
        if not re.fullmatch(r"(Unnamed: \d+)?", heading.name)  # the row numbers of pandas
    ]
    with faults.rows_named(lambda row: f"line {delimited.line_of(text, header, table.index[row])}"):
        return tables.tracks_of(columns, options, decimal_comma=decimal_comma)


def values_of(series: pd.Series) -> np.ndarray:
    """Return a column as float64, datetime64[us] in UTC, or stripped strings."""
    if series.dtype.kind == "M":
        return np.array(pd.to_datetime(series, utc=True).dt.tz_localize(None), "datetime64[us]")
    if series.dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(np.float64)
    if series.dtype.kind in "biuf":
        return series.to_numpy(np.float64, na_value=np.nan, copy=True)
    codes, distinct = pd.factorize(series)
    return np.array([*(str(cell).strip() for cell in distinct), ""], dtype=object)[codes]


def write(tracks: Tracks, path: Path) -> None:
    """An empty track has one row, with no point number."""
    lengths = np.diff(tracks.offsets)
    rows = np.maximum(lengths, 1)
    track = np.repeat(np.arange(len(tracks)), rows)
    point = np.arange(len(track)) - (np.cumsum(rows) - rows)[track]
    names = [""] * len(tracks) if tracks.names is None else tracks.names.tolist()
    guarded = np.array([_guarded(name) for name in names], dtype=object)
    columns = _own_columns(tracks)
    with (
        path.open("w", encoding="utf-8", newline="") as stream,
        progress("Writing tracks", len(track)) as advance,
    ):
        writer = csv.writer(stream)
        writer.writerow([*_OWN_COLUMNS, *map(_guarded, columns)])
        for start in range(0, len(track), _ROWS_AT_ONCE):
            owner, place = (each[start : start + _ROWS_AT_ONCE] for each in (track, point))
            real = lengths[owner] > 0
            block = np.full((3 + len(columns), len(owner)), "", dtype=object)
            block[0], block[1, real], block[2] = owner, place[real], guarded[owner]
            for index, values in enumerate(columns.values(), 3):
                block[index, real] = _as_cells(values[(tracks.offsets[owner] + place)[real]])
            writer.writerows(block.T.tolist())
            advance(start)


def _decimal_comma(text: str, header: delimited.Header, headings: list[Column]) -> bool | None:
    lines = text[header.end : header.end + _SAMPLE].splitlines()
    whole = lines if len(text) - header.end <= _SAMPLE else lines[:-1]
    rows = [delimited.cells_of(line, header.separator) for line in whole[:500]]
    return cells.decimal_comma_in(
        replace(heading, values=np.array([r[index] for r in rows if index < len(r)], dtype=object))
        for index, heading in enumerate(headings)
        if not tables.is_text(heading) and not cells.holds_pairs(heading)
    )


def _without_remarks(
    table: pd.DataFrame, headings: list[Column]
) -> tuple[pd.DataFrame, list[Column]]:
    """Drop comments, blank rows and repeats of the header; take up a row of units."""
    if table[0].dtype.kind not in "biuf" and len(table):
        first = pd.Series(values_of(table[0]), index=table.index)
        alone = table.iloc[:, 1:].isna().all(axis=1)
        remark = (first.str.startswith("#") & (alone | first.str.startswith("# "))) | (
            (first == "") & alone
        )
        for row in table.index[first.str.lower() == headings[0].name.lower()][:10_000]:
            names = [labelled(cell, np.empty(0)).name for cell in table.loc[row].fillna("")]
            remark[row] = names == [heading.name for heading in headings]
        table = table[~remark]
    if len(table):
        stated = [str(cell).strip("()[] ") for cell in table.iloc[0].astype(object).fillna("")]
        placed = [stated[headings.index(c)] for c in positions.roles_of(headings).values()]
        if placed and (re.match(r"(?i)deg|°|rad", placed[0]) or units.metres_in(placed[0])):
            pairs = zip(headings, stated, strict=True)
            return table.iloc[1:], [replace(h, units=h.units or unit) for h, unit in pairs]
    return table, headings


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _own_columns(tracks: Tracks) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {} if tracks.time is None else {"time": tracks.time}
    for name, values in tracks.variables.items():
        unit = tracks.units_of(name)
        if name == "height" and tracks.geographic:
            unit += " " + HEIGHT_REFERENCES[tracks.height_reference]
        columns[_heading(name, unit)] = values
    columns |= {_heading(name, _TEXT): values for name, values in tracks.texts.items()}
    for name, value in (("frame", tracks.frame), ("center", tracks.centre)):
        if value:
            columns[name] = np.broadcast_to(np.array(value, dtype=object), tracks.offsets[-1])
    return columns


def _heading(name: str, unit: str) -> str:
    """Line breaks in a heading, and square brackets in a unit, would not read back."""
    return re.sub(r"[\r\n]", " ", f"{name} [{unit.replace('[', '(').replace(']', ')')}]")


def _as_cells(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "M":
        whole = not (
            values.astype("datetime64[us]").view(np.int64)[~np.isnat(values)] % 10**6
        ).any()
        texts = np.datetime_as_string(values, "s" if whole else "us", "UTC")
        return np.where(np.isnat(values), "", texts)
    if values.dtype.kind in "OU":
        return np.array([_guarded(str(text)) for text in values], dtype=object)
    return np.where(np.isnan(values), "", values.astype(np.float64).astype(object))


def _read_own(text: str, header: delimited.Header, options: Options, action: str) -> Tracks:
    labels = [label.removeprefix("'") for label in header.labels]
    parts = [_OWN_HEADING.fullmatch(label) for label in labels]
    as_text = [index > 1 and (not part or part[2] == _TEXT) for index, part in enumerate(parts)]
    headings = [labelled(label, np.empty(0)) for label in labels]
    decimal_comma = header.separator != "," and _decimal_comma(text, header, headings)
    wanted = [bool(decimal_comma) or each for each in as_text]
    table = delimited.read_table(text, header, wanted, action, precise=True)
    columns, plain = [], {}
    with faults.rows_named(lambda row: f"line {delimited.line_of(text, header, table.index[row])}"):
        for index, (label, part) in enumerate(zip(labels, parts, strict=True)):
            values = _unguarded(table[index]) if as_text[index] else values_of(table[index])
            column = Column(part[1], values, part[2]) if part else Column(label, values)
            if not as_text[index]:
                column = cells.as_numbers(column, decimal_comma)
            if part or label not in (*_OWN_COLUMNS, "time", "frame", "center"):
                columns.append(column)
            else:
                plain[label] = column
        time = table_times.split_off([plain["time"]], options)[0] if "time" in plain else None
        if time is None and "time" in plain:
            time = dates.after(dates.EPOCH, np.full(len(table), np.nan))
        tracks = positions.track_of(columns, time, options, exact=True)
        faults.require(~np.isnan(plain["track"].values), "the track's number is missing")
    owners, numbers = pd.factorize(plain["track"].values)
    names = plain["track_name"].values[np.unique(owners, return_index=True)[1]]
    frame, centre = (
        max(plain[n].values, default="") if n in plain else "" for n in ("frame", "center")
    )
    owners[np.isnan(plain["point"].values) & ~tracks.valid] = -1
    tracks = positions.grouped(positions.framed(tracks, frame, centre), owners, len(numbers))
    return replace(tracks, names=as_names(names) if any(names) else None)


def _unguarded(series: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(series)
    return np.array([*(cell.removeprefix("'") for cell in distinct), ""], dtype=object)[codes]
