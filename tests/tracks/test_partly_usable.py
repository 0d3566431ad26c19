"""A bad element set or an unclear column costs only itself, and `info` says why. All synthetic."""

import json

import numpy as np
import pytest
from commands import run
from track_samples import ELEMENTS, TLE

import skyslice as ss

NAME, FIRST, SECOND = TLE.splitlines()


def opened_and_described(folder, text):
    (path := folder / "tracks").write_text(text)
    return ss.open_tracks(path), run(["info", str(path)]).out


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([FIRST, SECOND.replace("51.6", "52.6")], "line 6: the checksum"),
        ([FIRST], "line 5: expected line 2"),
        ([SECOND], "line 5: expected line 1"),
        ([FIRST, SECOND[:30]], "line 6: expected line 2"),
        ([FIRST, SECOND[:68].replace("15.5", "95.5")], "line 5: the mean motion is impossible"),
    ],
)
def test_a_bad_two_line_set(tmp_path, bad, cause):
    lines = ["A", FIRST, SECOND, "B", *bad, "C", FIRST, SECOND]
    tracks, said = opened_and_described(tmp_path, "\n".join(lines))
    assert tracks.names.tolist() == ["A", "C"] and cause in said


def test_a_catalogue_that_is_cut_after_a_name(tmp_path):
    tracks, said = opened_and_described(tmp_path, TLE + "NEXT\n")
    assert len(tracks) == 1 and "line 4: no elements follow" in said


@pytest.mark.parametrize(
    "bad", [{"EPOCH": "soon"}, {"EPOCH": None}, {"BSTAR": "x"}, {"MEAN_ELEMENT_THEORY": "DSST"}]
)
def test_a_bad_set_of_mean_elements(tmp_path, bad):
    sets = [ELEMENTS | bad, ELEMENTS | {"OBJECT_NAME": "GOOD"}]
    tracks, said = opened_and_described(tmp_path, json.dumps(sets))
    assert tracks.names.tolist() == ["GOOD"] and "set 1: " in said and next(iter(bad)) in said


@pytest.mark.parametrize(
    ("heading", "cells", "cause"),
    [
        ("time_CET", "2024-02-01 10:00", "'cet' may be one of several zones"),
        ("recorded_at", "2024-02-01 10:00", "head it 'time'"),
        ("time", "10:00", "Give start="),
        ("doy", "32", "beside a column 'year'"),
        ("year,doy", "2024,0.5", "counted from 1"),
    ],
)
def test_a_column_that_gives_no_times(tmp_path, heading, cells, cause):
    tracks, said = opened_and_described(tmp_path, f"lon,lat,{heading}\n1,2,{cells}\n")
    assert tracks.time is None and cause in said


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("year,doy", "2024,61.4375"),
        ("Year,day_of_year,hour,minute", "24,61,10,30"),
        ("year,julian_day,time", "2024,61,10:30:00"),
        ("time_Z", "2024-03-01 10:30"),
        ("time_TAI", "2024-03-01 10:30:37"),
        ("time_Europe/Berlin", "2024-03-01 11:30"),
    ],
)
def test_days_of_the_year_and_zones_in_names(read, heading, cells):
    assert read(f"lon,lat,{heading}\n1,2,{cells}\n").time[0] == np.datetime64("2024-03-01T10:30")
