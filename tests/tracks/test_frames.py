"""Frames against closed forms, on synthetic circular orbits."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from circle_samples import RADIUS, RATE, SECONDS, circle, dates, spinning, states_of

import skyslice as ss


def some_frames():
    leader = circle(7.2e6, RATE * 0.9, 1.0, 0.3, np.arange(-120, 6121, 60.0))
    return [
        ss.Frame.inertial("Moon"),
        ss.Frame.inertial("Sun", "ECLIPJ2000"),
        ss.Frame.fixed("Earth"),
        ss.Frame.fixed("Moon"),
        ss.Frame.fixed("Mars"),
        ss.Frame.rotating("Earth", "Moon"),
        ss.Frame.rotating("Sun", "Earth"),
        ss.Frame.rotating("Moon", leader),
        ss.Frame.following(leader),
        ss.Frame.following(leader, about="Moon"),
        ss.Frame.from_function(spinning, ss.Frame.rotating("Earth", "Moon")),
    ]


def test_a_companion_stands_still_in_a_following_frame():
    seen = states_of(circle(lead=0.01).in_frame(ss.Frame.following(circle())))
    expected = [RADIUS * (np.cos(0.01) - 1), RADIUS * np.sin(0.01), 0, 0, 0, 0]
    np.testing.assert_allclose(seen, np.broadcast_to(expected, seen.shape), atol=1e-5)


def test_a_rotating_frame_has_x_toward_the_second_body_and_turns_velocities():
    frame = ss.Frame.rotating("Earth", circle())
    seen = states_of(circle(9e6, 0.75 * RATE).in_frame(frame))
    behind = states_of(circle(9e6, -0.25 * RATE, tilt=0))
    np.testing.assert_allclose(seen, behind, atol=1e-5)


def test_a_function_gives_the_turn_and_the_origin():
    own = circle(0, 0, frame=ss.Frame.from_function(spinning))
    own = replace(own, variables={**own.variables, "x": own["x"] + RADIUS})
    expected = states_of(circle(tilt=0)) + np.outer(SECONDS, [3, 0, 0, 0, 0, 0]) + 3 * np.eye(6)[3]
    np.testing.assert_allclose(states_of(own.in_frame(ss.Frame.inertial())), expected, atol=1e-4)


@pytest.mark.parametrize("index", range(11))
def test_velocities_are_the_rates_of_the_positions_and_all_comes_back(index):
    frame, middles = some_frames()[index], np.random.default_rng(index).uniform(10, 5990, 8).round()
    seconds = np.sort(middles[:, None] + [-1 / 16, 0, 1 / 16], axis=None)
    given = circle(seconds=seconds)
    moved = given.in_frame(frame)
    before, now, after = (states_of(moved)[part::3] for part in range(3))
    speed = np.linalg.norm(now[:, 3:], axis=1).max()
    np.testing.assert_allclose((after - before)[:, :3] * 8, now[:, 3:], atol=5e-6 * speed)
    back = moved.in_frame(ss.Frame.inertial("Earth"))
    np.testing.assert_allclose(states_of(back), states_of(given), atol=2e-3)
    assert (back.frame, back.centre, back.reference) == ("ICRF", "EARTH", None)
    again = pickle.loads(pickle.dumps(moved)).in_frame(ss.Frame.inertial("Earth"))
    np.testing.assert_allclose(states_of(again), states_of(given), atol=2e-3)


def test_the_way_between_points_is_that_of_the_frame_they_came_in():
    days = np.arange(0, 5) * 86_400.0
    slow = circle(3.8e8, 2.66e-6, seconds=days)
    when = np.array([30_000.0, 200_000.0])
    exact = circle(3.8e8, 2.66e-6, seconds=when).in_frame(ss.Frame.fixed("Earth"))
    found = slow.in_frame(ss.Frame.fixed("Earth")).at(dates(when))
    np.testing.assert_allclose(states_of(found), states_of(exact), atol=1)


@pytest.mark.parametrize("suffix", [".nc", ".csv"])
@pytest.mark.parametrize("index", [0, 3, 5])
def test_a_file_names_the_frames_of_bodies(tmp_path, index, suffix):
    ss.save_tracks(circle().in_frame(some_frames()[index]), path := tmp_path / f"a{suffix}")
    back = ss.open_tracks(path).in_frame(ss.Frame.inertial())
    np.testing.assert_allclose(states_of(back), states_of(circle()), atol=1e-2)


def test_frames_about_a_body_with_no_ephemeris_relate_to_each_other():
    first, second = (replace(circle(lead=lead), centre="BENNU") for lead in (0, 0.01))
    assert second.in_frame(ss.Frame.following(first))["y"] == pytest.approx(RADIUS * np.sin(0.01))
    with pytest.raises(ss.ArgumentError, match="place of Bennu is unknown"):
        first.in_frame(ss.Frame.inertial("Earth"))


def test_points_outside_a_followed_track_are_missing():
    moved = circle(lead=0.01).in_frame(ss.Frame.following(circle(seconds=SECONDS[:51])))
    assert moved.valid.tolist() == [True] * 51 + [False] * 50
    with pytest.raises(ss.ArgumentError, match="any of its times"):
        circle().in_frame(ss.Frame.following(circle(seconds=SECONDS + 1e5)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ss.Frame.inertial("Mooon"), "Moon"),
        (lambda: ss.Frame.rotating("Earth", "earth"), "two bodies"),
        (lambda: ss.Frame.fixed("SSB"), "no known turn"),
        (lambda: ss.Frame.following(ss.demo_tracks(2)), "one track"),
        (lambda: ss.Frame.following(ss.demo_tracks(1)), "x, y and z"),
        (lambda: ss.Space(frame="sideways"), "rotating:BODY,BODY"),
        (lambda: circle().in_frame(ss.Frame.from_function(lambda t: 2 * np.eye(3))), "no rotation"),
        (lambda: circle().in_frame(ss.Frame.from_function(lambda t: np.eye(4))), "shape"),
        (lambda: circle().in_frame(ss.Frame.from_function(float)), "array of times"),
        (lambda: replace(circle(), time=None).in_frame(ss.Frame.inertial("Moon")), "needs times"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(ss.SkysliceError, match=message):
        make()


def test_the_synthetic_flight_rounds_the_moon_and_comes_home():
    flight = ss.demo_mission()
    seen = flight.in_frame(ss.Frame.rotating("Earth", "Moon"))
    about_moon = flight.in_frame(ss.Frame.inertial("Moon")).distance
    nearest = about_moon.argmin()
    assert about_moon[nearest] == pytest.approx(8500e3, rel=0.01)
    assert seen["y"][nearest - 300] > 0 > seen["y"][nearest + 300]  # a figure of eight
    assert flight.distance[[0, -1]].max() < 7e6


def test_horizons_moon_and_artemis_in_the_frames_of_the_moon(corpus):
    folder = corpus / "tracks" / "horizons"
    moon = ss.open_tracks(folder / "moon_km_csv.txt").in_frame(ss.Frame.rotating("Earth", "Moon"))
    assert np.hypot(moon["y"], moon["z"]).max() < 60e3
    assert moon["x"].min() > 3.5e8
    craft = ss.open_tracks(folder / "artemis2_au_csv.txt").in_frame(ss.Frame.inertial("Moon"))
    assert craft.distance.min() == pytest.approx(8280e3, abs=30e3)
