"""What becomes of a saved scene's times on another forecast. Hours count from a Friday's start."""

import warnings

import numpy as np
import pytest
from analytic import at
from commands import ROUTE, forecast, run

import skyslice as ss
from skyslice.app import documents
from skyslice.base.times import iso
from skyslice.controls.folders import Folders
from skyslice.controls.session import Session
from skyslice.presets.request import Request


@pytest.fixture(autouse=True)
def _forecasts(tmp_path, monkeypatch):
    """A flight on Friday at 9, planned on Wednesday's forecast under a map of Friday noon."""
    monkeypatch.chdir(tmp_path)
    for name, first in {"wednesday": -48, "thursday": -24, "saturday": 24}.items():
        forecast(first + np.arange(0, 73, 6)).to_netcdf(name)
    line = f"render wednesday {ROUTE} --departure {iso(at(9))} --level 500 --fill t"
    assert run(f"{line} --time {iso(at(12))} -o plan.json").status == 0
    assert run(f"{line} -o untimed.json").status == 0


def hours_in(scene):
    """Return the map's time and the departure."""
    return tuple((t - at(0)) / np.timedelta64(1, "h") for t in (scene.time, departure_of(scene)))


def departure_of(scene):
    return scene.layers[-1].path.departure


@pytest.mark.parametrize(
    ("line", "hours", "said"),
    [
        ("thursday", (12, 9), ""),
        (f"thursday --time {iso(at(6))}", (6, 9), ""),
        (f"thursday --departure {iso(at(15))}", (12, 15), ""),
        ("thursday --move-times", (36, 33), "departure moves from 2024-03-01 09:00"),
        ("saturday", (84, 81), "does not cover the flight"),
        (f"saturday --time {iso(at(36))}", (36, 33), "09:00 UTC to 2024-03-02 09:00"),
        (f"saturday --departure {iso(at(33))}", (36, 33), "12:00 UTC to 2024-03-02 12:00"),
        (f"thursday --time {iso(at(36))}", (36, 33), "another day than the flight"),
        (f"thursday --time {iso(at(36))} --keep-times", (36, 9), ""),
        (f"thursday --departure {iso(at(33))}", (36, 33), "scene's time moves"),
        (f"--departure {iso(at(-15))}", (-12, -15), "scene's time moves"),
        (f"--departure {iso(at(-15))} --keep-times", (12, -15), ""),
        (f"--departure {iso(at(-15))} --time {iso(at(12))}", (12, -15), ""),
    ],
)
def test_map_and_flight_stay_together(line, hours, said):
    status, out, error = run(f"render plan.json {line} -o new.json")
    assert status == 0, error
    assert hours_in(ss.load_scene("new.json")) == hours
    assert said in out and out.count("\n") == 1 + bool(said)


def test_kept_times_that_the_forecast_lacks_are_an_error():
    status, _, error = run("render plan.json saturday --keep-times -o new.png")
    assert status == 1 and "has nothing at 2024-03-01 12:00" in error


def test_a_map_is_of_the_flights_day_by_default():
    assert hours_in(ss.load_scene("untimed.json")) == (6, 9)


def test_python_warns_unless_it_was_told():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert hours_in(ss.load_scene("plan.json", "thursday")) == (12, 9)
        assert hours_in(ss.load_scene("plan.json", "thursday", move_times=True)) == (36, 33)
        assert hours_in(ss.load_scene("plan.json", "saturday", move_times=False)) == (12, 9)
    with pytest.warns(UserWarning, match="saturday starts 72 h later") as caught:
        assert hours_in(ss.load_scene("plan.json", "saturday")) == (84, 81)
    assert caught[0].filename == __file__
    with pytest.raises(ss.ArgumentError, match="needs a new forecast"):
        ss.load_scene("plan.json", move_times=True)


def test_pinned_times_stay_with_the_flight_where_they_can():
    t = ss.open_fields("wednesday")["t"]
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, t, [t.sel(at(18)), t.sel(at(-48))]))
    route = ss.Route([(0, 34), (0, 48)], 300, departure=at(9), speed=200)
    scene.add(ss.VerticalSection(route, t, frozen=at(6)))
    scene.save("pinned.json")
    with pytest.warns(UserWarning, match="covers the flight, which stays"):
        scene = ss.load_scene("pinned.json", "thursday")
    level, wall = scene.layers
    pinned = [each.field.times[each.field.pinned_time] for each in level.contours]
    assert (pinned, wall.frozen, hours_in(scene)) == ([at(18), at(-24)], at(6), (6, 9))


def test_a_scene_with_no_flight_moves_and_says_so():
    assert run(f"render wednesday --time {iso(at(12))} -o map.json").status == 0
    assert "scene's time moves" in run("render map.json thursday -o new.json").out
    assert ss.load_scene("new.json").time == at(36)
    assert run("render map.json thursday --keep-times -o new.json").out == "Wrote new.json\n"
    assert ss.load_scene("new.json").time == at(12)


def test_the_viewer_says_what_moved(tmp_path):
    session = Session(ss.Scene()._viewpoint, Folders())
    documents.open_files(session, [tmp_path / "plan.json", tmp_path / "saturday"], True, Request())
    while session.job:
        session.work()
    assert hours_in(session.scene) == (84, 81)
    assert ["departure moves" in text for text in session.messages] == [True]
