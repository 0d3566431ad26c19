"""Routes, sampling and parcels from the command line, where options and data meet."""

import sys

import numpy as np
import pytest
from analytic import at, dataset, plane

import skyslice as ss
from skyslice import cli
from skyslice.scene.timeline import timeline_of

ROUTE = "--departure 2024-03-01T01 --speed 200m/s"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    levels = 50, 100, 300, 500, 700, 850, 1000
    dataset(levels=levels, t=plane, u=20, v=0, w=0, ps=lambda y, x: 950 + 0 * x).to_netcdf("model")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["skyslice", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, "".join(capfd.readouterr())

    return run


def test_a_plan_among_the_files_is_flown(run):
    assert run(f"legs model --path 0,30/0,48 --flight-levels 300 {ROUTE} -o plan.ftml")[0] == 0
    assert run(f"sample model plan.ftml {ROUTE} --flight-levels 100 --fields t -o x.csv")[0] == 0
    track = ss.open_tracks("x.csv")
    hours = (track.time - at(0)) / np.timedelta64(1, "h")
    assert track["t"] == pytest.approx(plane(hours, 696.8, track["lat"], 0), abs=0.01)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"legs model --path 0,30/0,48 --path 5,30/5,48 --flight-levels 300 {ROUTE}", "one route"),
        ("render model --level 1000 -o x.png", "under the ground"),
        ("parcels model --point 0,40,500 --level 300 -o x.csv", "--level goes with"),
        (
            "legs model --path 0,30/0,48 --flight-levels 300 --departure 2024-03-01 --speed 450",
            "unit",
        ),
    ],
)
def test_no_option_is_ignored_or_guessed(run, line, words):
    status, text = run(line)
    assert status == 1 and words in text


def test_a_leg_from_the_ground_has_a_tail_wind(run):
    route = ss.Route([(0, 40), (10, 40), (60, 40)], [0, 300, 300], departure=at(1), speed=200)
    first, beyond = route.tail_winds(ss.open_fields("model").wind)
    assert first == pytest.approx(20, abs=0.05) and np.isnan(beyond)


def test_a_curtain_reaches_over_its_track(run):
    scene = ss.Scene()
    route = ss.Route([(0, 40), (10, 40)], 510, departure=at(1), speed=200)
    scene.add(ss.VerticalSection(route, ss.open_fields("model")["t"]))
    assert scene.layout().top < route.track["pressure"].min() < 120


def test_a_saved_route_is_still_flown_on_a_new_path(run):
    assert run(f"render model --path 0,30/0,48 --flight-levels 300 {ROUTE} -o a.json")[0] == 0
    assert run("render a.json --path 5,30/5,40/9,48 -o b.json")[0] == 0
    route = ss.load_scene("b.json").layers[0].path
    assert (route.waypoints[-1], route.flight_levels, route.speed) == ((9, 48), (300,) * 3, 200)


def test_steady_parcels_are_sampled_at_their_own_step(run):
    assert run("parcels model --point=-30,40,500 --hours 24 --steady --fields t -o x.csv")[0] == 0
    track = ss.open_tracks("x.csv")
    assert len(track["t"]) == 25
    assert track["t"] == pytest.approx(plane(0, 500, track["lat"], track["lon"]), abs=1e-3)


def test_a_hole_in_the_forecast_is_not_bridged():
    fields = ss.open_fields(dataset([0, 6, 12, 180, 186], t=plane, u=1, v=0, w=0))
    track = ss.Tracks.from_arrays(at([9, 12, 13, 179, 183]), lon=0, lat=40, pressure=500)
    assert np.isnan(track.sample(fields["t"])["t"]).tolist() == [False, False, True, True, False]
    assert ss.compute_parcels(fields, 0, 40, 500, hours=12).endings == ["finished"]
    with pytest.raises(ss.ArgumentError, match="nothing between 2024-03-01 12:00"):
        ss.compute_parcels(fields, 0, 40, 500, hours=13)


def test_parcels_that_follow_the_ground_can_be_sampled():
    fields = ss.demo_fields(1, 20, region=(-60, 30, 30, 72))
    seeds = ss.box_seeds((-45, 5, 40, 55), [960], 300_000)
    parcels = ss.compute_parcels(fields, seeds=seeds, hours=24)
    parcels = parcels[parcels.endings == "finished"]
    assert not np.isnan(parcels.sample(fields["t"])["t"]).any()
    buried = ss.Tracks.from_arrays(
        fields["t"].times[0] + np.timedelta64(1, "h"), lon=10, lat=46.5, pressure=1000
    )
    assert np.isnan(buried.sample(fields["t"])["t"]).all()


def test_a_film_with_trails_takes_equal_steps():
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, ss.open_fields(dataset(t=plane))["t"]))
    track = ss.Tracks.from_arrays(at([7, 8]), lon=[0, 1], lat=40, pressure=500)
    scene.add(ss.Trajectories(track, trail=ss.Trail()))
    assert list(timeline_of(scene).evenly(5)) == list(at([0, 3, 6, 9, 12]))
    assert len(set(np.diff(timeline_of(scene).evenly(None)))) == 1
