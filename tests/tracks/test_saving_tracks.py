import csv
from dataclasses import replace

import netCDF4
import numpy as np
import pytest
from synthetic_data import OEM
from track_samples import HYSPLIT, PLAN, assert_same

import skyslice as ss
from skyslice.io.tracks import saving

pytestmark = pytest.mark.filterwarnings("error:::skyslice")

TEXTS = [
    "=1+1",
    "+a",
    "-2",
    "@b",
    "'c",
    " =d ",
    "\t=e",
    'f, "g"\r\nh',
    "007",
    "NA",
    "ü<&>",
    "",
    "#",
]


def awkward(random):
    count = len(TEXTS)
    time = np.datetime64("2020-01-02") + random.integers(1e13, size=count).astype("m8[us]")
    time[1] = "NaT"
    others = {"alt": -999.0, "=a/b [c]": np.nan, "trajectory": 2, "z": random.random(count)}
    tracks = ss.Tracks.from_arrays(
        time,
        lon=random.uniform(-180, 180, count),
        lat=[np.nan, *random.random(count - 1)],
        **others,
    )
    return replace(
        tracks,
        offsets=np.array([0, 0, 5, 5, 6, count]),
        names=np.array(["=cmd()", "a", "", "a", "1"]),
        units={"alt": "days since 2000-01-01"},
        texts={"note": np.array(TEXTS, dtype=object)},
    )


@pytest.mark.parametrize("suffix", ["nc", "CSV"])
def test_tracks_read_back_the_same(read, tmp_path, random, suffix):
    path, parcels = tmp_path / f"saved.{suffix}", read(HYSPLIT)
    mars = read((OEM + OEM[OEM.index("META_START") :]).replace("EARTH", "MARS"))
    for tracks in (awkward(random), parcels, parcels[:0], mars, read(PLAN), read("x,y,z\n1,2,3\n")):
        ss.save_tracks(tracks, path)
        assert_same(ss.open_tracks(path), tracks)


def test_a_spreadsheet_finds_no_formula(tmp_path, random):
    ss.save_tracks(awkward(random), tmp_path / "saved.csv")
    with (tmp_path / "saved.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    texts = header + [row[header.index(n)] for row in rows for n in ("track_name", "note [text]")]
    assert not [text for text in texts if text.lstrip().startswith(tuple("=+-@"))]


def test_netcdf_follows_the_conventions(read, tmp_path):
    ss.save_tracks(read(HYSPLIT), tmp_path / "saved.nc")
    with netCDF4.Dataset(tmp_path / "saved.nc") as file:
        assert (file.featureType, file["row_size"].sample_dimension) == ("trajectory", "obs")
        assert file["height"].standard_name == "height"
        assert set(file["THETA"].coordinates.split()) >= {"time", "lon", "lat", "pressure"}
        assert str(netCDF4.num2date(file["time"][1], file["time"].units)) == "1979-12-30 23:30:00"


def test_a_route_reads_back_from_its_plan(read, tmp_path):
    path, texts = tmp_path / "plan.ftml", np.array(TEXTS, dtype=object)
    route = read(PLAN).take(np.arange(len(TEXTS)) % 2, np.array([0, len(TEXTS)]))
    route = replace(route, texts={"waypoint": texts, "comments": texts})
    ss.save_tracks(route, path)
    assert_same(ss.open_tracks(path), route)
    ss.save_tracks(ss.Tracks.from_arrays(lon=[350, 0], lat=50, pressure=[1013.25, 226.32]), path)
    np.testing.assert_allclose(ss.open_tracks(path)["height"], [0, 11_000], atol=0.1)


def test_what_cannot_be_saved_leaves_the_old_file(read, tmp_path, monkeypatch):
    def fill_the_disk(tracks, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    parcels, route = read(HYSPLIT), read(PLAN)
    monkeypatch.setitem(saving._WRITERS, ".csv", fill_the_disk)
    (folder := tmp_path / "out").mkdir()
    (folder / "old.csv").write_text("old")
    for tracks, name, message in (
        (parcels, "old.csv", "No space left"),
        (parcels, "a.ftml", "one route"),
        (replace(route, height_reference="ground"), "a.ftml", "no flight levels"),
        (replace(route, names=np.array(["\x1b"])), "a.ftml", "control character"),
        (parcels, "a.kml", r"\.nc, \.csv, \.ftml"),
        (parcels, "absent/a.nc", "no folder"),
    ):
        with pytest.raises(ss.SkysliceError, match=message):
            ss.save_tracks(tracks, folder / name)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("old.csv", "old")]
