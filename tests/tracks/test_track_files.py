import contextlib

import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAGRANTO, OEM, mutated

import skyslice as ss


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "tracks").write_bytes(text if isinstance(text, bytes) else text.encode())
        return ss.open_tracks(tmp_path / "tracks")

    return read


def minutes(track):
    return ((track.time - np.datetime64("2020-01-02T06:00")) / np.timedelta64(1, "m")).tolist()


def test_lagranto_times_positions_and_gaps(read):
    first, second = read(LAGRANTO)
    assert minutes(first) == [0, 30, 60]
    assert list(first.to_xarray()) == ["time", "lon", "lat", "pressure", "TH"]
    np.testing.assert_array_equal(first["TH"], [290, np.nan, 300])
    np.testing.assert_array_equal(second["lat"], [41, 42.5, np.nan])


def test_lagranto_version_2_counts_decimal_hours(read):
    header = "LAGRANTO output version: 2\nReference time: 2020-01-02 06:00 UTC\n\n"
    header += " time lon lat z\n----\n"
    track = read(header + "Site\nagl\n0.00 6 46 500\n0.17 6 46 510\n0.30 6 46 -999\n")
    assert minutes(track) == [0, 10, 18]
    assert track.names.tolist() == ["Site"]
    np.testing.assert_array_equal(track["lon"], [6, 6, np.nan])


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: "My parcels\n" + text.rstrip(),
        lambda text: text.replace("   0.30", "\n   0.30"),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace("-999.000 -999.000", "-999.000-999.000"),
        lambda text: text.replace(" time ", " TIME ").replace(" p ", " P "),
    ],
)
@pytest.mark.parametrize("text", [LAGRANTO, OEM])
def test_files_as_people_save_them(read, text, rewrite):
    xr.testing.assert_identical(read(rewrite(text)).to_xarray(), read(text).to_xarray())


def test_lagranto_with_one_row_or_none(read):
    lines = LAGRANTO.splitlines(keepends=True)
    assert read("".join(lines[:6])).offsets.tolist() == [0, 1]
    assert len(read("".join(lines[:5]))) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAGRANTO[:-20], "line 12: 3 values, but the header names 5"),
        (LAGRANTO.replace("42.500", "4x.500"), "line 11"),
        (LAGRANTO.replace("   0.30     6", "   x.30     6"), "line 11"),
        (LAGRANTO.replace("42.500", "142.50"), "line 11: the latitude"),
        (LAGRANTO.replace(" 650", " 65000"), "line 11: p is no pressure in hPa"),
        (LAGRANTO.replace("0.30", "0.75"), "line 7: the time is not hours.minutes"),
        (LAGRANTO.replace("20200102", "20201302"), "no date"),
        (OEM.replace(" 7.48 0.0", ""), "line 12: expected a time and 6 or 9"),
        (OEM.replace("= UTC", "= MET"), "TIME_SYSTEM MET"),
        (OEM[: OEM.index("2020-01-02T06:02")], "truncated"),
        (OEM[:90], "truncated|line"),
        ("", "is empty"),
        ("a,b\n1,2\n", "none of the formats"),
    ],
)
def test_faults_are_named_with_their_place(read, text, message):
    with pytest.raises(ss.FileError, match=message):
        read(text)


def test_oem_is_in_metres_and_utc(read):
    track = read(OEM.replace("2020-01-02T06:02", "2020-002T06:02"))
    assert (track.frame, track.centre, track.names.tolist()) == ("EME2000", "EARTH", ["PROBE"])
    assert (track["y"][1], track["vx"][1]) == (449_700, -480)
    assert minutes(track) == pytest.approx([0, 1 + 0.5 / 60, 2, 3])


@pytest.mark.parametrize(
    ("scale", "ahead"), [("TAI", 37), ("GPS", 18), ("TT", 69.184), ("TDB", 69.184)]
)
def test_oem_time_scales(read, scale, ahead):
    assert 60 * minutes(read(OEM.replace("= UTC", f"= {scale}")))[0] == pytest.approx(
        -ahead, abs=2e-3
    )


def test_oem_segments_make_one_track_with_a_break(read):
    track = read(OEM + "COVARIANCE_START\n1e-3\nCOVARIANCE_STOP\n" + OEM[OEM.index("META_START") :])
    assert len(track) == 1
    assert track.joined.tolist() == [True] * 3 + [False] + [True] * 3


@pytest.mark.parametrize("text", [LAGRANTO, OEM])
def test_damaged_files_raise_only_skyslice_errors(read, random, text):
    refused = 500
    for _ in range(500):
        with contextlib.suppress(ss.SkysliceError):
            read(mutated(mutated(text.encode(), random) or b" ", random))
            refused -= 1
    assert refused > 200
