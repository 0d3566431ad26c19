"""Damaged and outsized input to every text reader."""

import subprocess
import sys

import pytest
from synthetic_data import LAGRANTO, mutated
from track_samples import FLIGHT, PLAN, SAMPLES, TLE

import skyslice as ss
from skyslice.base import progress
from skyslice.io.tracks import faults

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_raise_only_skyslice_errors(read, random, name):
    refused = 0
    for _ in range(100 if name.endswith(".csv") else 250):
        try:
            read(mutated(mutated(SAMPLES[name].encode(), random) or b" ", random), hours=1)
        except ss.SkysliceError as error:
            assert str(error).isprintable() and "tracks" in str(error)
            refused += 1
    assert refused > 30


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("MOST_TEXT_BYTES", LAGRANTO),
        ("MOST_TREE_BYTES", PLAN),
        *(("MOST_VALUES", text) for text in (LAGRANTO, FLIGHT, TLE)),
        *(("MOST_COLUMNS", text) for text in (LAGRANTO, FLIGHT)),
    ],
)
def test_input_past_a_limit_is_refused(read, monkeypatch, limit, text):
    monkeypatch.setattr(faults, limit, 4)
    with pytest.raises(ss.FileError, match="limit of 4"):
        read(text)


def test_a_wide_header_over_short_rows_takes_no_vast_table(read):
    with pytest.raises(ss.FileError, match="far shorter"):
        read("lon,lat" + ",a" * 300 + "\n" + "1\n" * 10_000)


@pytest.mark.parametrize("text", [LAGRANTO, FLIGHT, PLAN, TLE])
def test_a_long_read_shows_progress_on_a_terminal(read, monkeypatch, text):
    shown = []
    monkeypatch.setattr(progress, "_PATIENCE", -1)
    monkeypatch.setattr(progress, "_bar", lambda *_: shown.append)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    read(text)
    assert shown


def test_telling_files_apart_imports_no_reader():
    heavy = "{'pandas', 'xarray', 'numba', 'erfa', 'sgp4'}"
    code = f"import sys, skyslice.io.tracks.opening; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
