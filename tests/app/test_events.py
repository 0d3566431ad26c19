"""Questions about a synthetic orbit, from the command line and in the viewer."""

import numpy as np
import pandas as pd
import pytest
from commands import run
from driving import Driver
from kepler_orbits import dates, kepler, oem_of, period, seconds_of, states_of

import skyslice as ss

SECONDS = np.arange(-600.0, 5400, 120)


@pytest.fixture(autouse=True)
def _orbits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "probe").write_text(oem_of((SECONDS, kepler(SECONDS, 0.05), {})))
    circle = kepler(SECONDS, axis=6651e3)
    (tmp_path / "station").write_text(oem_of((SECONDS, circle, {"OBJECT_NAME": "STATION"})))


def test_events_are_printed_and_saved():
    status, out, _ = run("events probe station --closest station --passes 0,89")
    assert status == 0 and "closest to STATION  PROBE 2024-03-20 03:06:00.000       1.000" in out
    assert "Found no passes over 0,89." in out
    assert run("events probe --apsides --eclipses -o events.csv").status == 0
    table = pd.read_csv("events.csv")
    assert table["event"][[0, 2, 3]].tolist() == ["perigee", "Earth's umbra", "apogee"]
    assert table["distance_km"][[0, 3]].tolist() == pytest.approx([6650, 7350])
    assert run("events probe --apsides --in-frame ITRF -o events.nc").status == 0
    assert ss.open_tracks("events.nc").to_table()["event"].tolist() == ["perigee", "apogee"]


def test_points_at_given_times():
    line = f"events probe station --at {dates(67)} --scale tai --distance-to station -o at.csv"
    assert run(line).status == 0
    found, expected = ss.open_tracks("at.csv"), kepler([30], 0.05)
    np.testing.assert_allclose(states_of(found), expected, atol=1)
    apart = np.linalg.norm((expected - kepler([30], axis=6651e3))[0, :3])
    assert found["distance"] == pytest.approx([apart], abs=1)
    assert "missing" in run("events probe --at 2000-01-01 --ground-track").out.splitlines()[2]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("events probe", "Ask either"),
        ("events probe --apsides --at 2024-01-01", "Ask either"),
        ("events probe --eclipses --about Moon", "needs --apsides"),
        ("events probe --closest Mon", "neither the Sun"),
        ("events probe --closest probe", "no other track"),
        ("events probe --passes 3", "LON,LAT"),
        ("events probe --apsides --in-frame ITRF", "no effect"),
        ("render probe --mark closest -o out.json", "closest:BODY"),
    ],
)
def test_mistakes(line, words):
    status, _, error = run(line)
    assert status == 1 and words in error


def test_marks_follow_a_ground_track_onto_the_map():
    assert run("render probe --ground-track --mark apsides -o scene.json").status == 0
    scene = ss.load_scene("scene.json")
    under, marks = (layer.tracks for layer in scene.layers)
    assert isinstance(scene.world, ss.Map) and under.geographic
    assert marks.names.tolist() == ["Perigee, 272 km high", "Apogee, 972 km high"]
    np.testing.assert_allclose(marks["lon"], under.at(marks.time)["lon"], atol=1e-3)


def test_the_distance_to_a_track_is_plotted():
    assert (
        run("render probe station --distance-to station --evolution distance -o s.json").status == 0
    )
    first = next(each for each in ss.load_scene("s.json").layers if isinstance(each, ss.Evolution))
    assert first.values()["mean"].min() == pytest.approx(1)


def test_marks_are_not_taken_for_the_track():
    line = "render probe --mark apsides --ground-track --world space --in-frame following:probe"
    assert run(f"{line} --time {dates(60)} -o scene.json").status == 0
    marks = ss.load_scene("scene.json").layers[-1]
    assert marks.tracks_to_ride() is None and list(marks.markers) == ["start"]


def test_the_viewer_asks_and_lists():
    scene = ss.Scene(ss.Space())
    scene.add(ss.Trajectories(ss.open_tracks("probe"), markers="now"))
    user = Driver(scene, (800, 1100))
    for ask in (
        lambda: user.click("Eclipses"),
        lambda: user.click("Ground track"),
        lambda: user.choose("Closest to", "Moon"),
        lambda: user.type("Passes over", "130, 0"),
        lambda: user.choose("Distance to", "Earth"),
        lambda: user.click("Apsides"),
    ):
        user.click("layer 0/Select")
        ask()
    assert len(scene.layers) == 7 and not user.errors
    assert scene.layers[-2].values()["mean"].min() == pytest.approx(6650)
    assert seconds_of(scene.layers[-1].tracks.time) == pytest.approx([0, period() / 2], abs=0.1)
    user.click("03-20 03:54:34  Apogee, 972 km high")
    assert abs(seconds_of(scene.time) - period() / 2) < 0.1
    user.click("Save the table")
    user.click("dialog/Save")
    assert pd.read_csv("events.csv")["event"].tolist() == ["perigee", "apogee"]
