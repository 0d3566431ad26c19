"""Approaches, apsides, eclipses, ground tracks and passes, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from kepler_orbits import dates, kepler, period, seconds_of, track_of
from numpy.testing import assert_allclose

import skyslice as ss
from skyslice.tracks import leap_seconds, solar_system
from skyslice.tracks.joining import concatenate
from skyslice.tracks.questions import events

pytestmark = pytest.mark.filterwarnings("error")

EARTH, SUN = 6_378_137.0, 695_700e3
RATE = 2 * np.pi / period()


def orbit(seconds, frame="ICRF", **elements):
    return track_of(seconds, kepler(seconds, **elements), frame)


@pytest.mark.parametrize("columns", [3, 6])
def test_an_approach_between_two_states(columns):
    first = np.array([[-2500, 0, 7e6, 100, 0, 0], [3500, 0, 7e6, 100, 0, 0]])
    second = np.array([[0, 1000, 7e6, 0, 0, 0]] * 2)
    one, other = (track_of([0, 60], states[:, :columns]) for states in (first, second))
    for target in (other, other.in_frame(ss.Frame.inertial("Moon"))):
        event = one.closest_approach(target)
        assert_allclose(seconds_of(event.time), [25], atol=1e-4)
        assert_allclose([event["distance"], event["relative_speed"]], [[1000], [100]], atol=1e-3)
    assert_allclose(one.distance_to(other)["distance"], np.hypot([2500, 3500], 1000))
    assert_allclose(one.at(dates([35, 45])).distance_to(other)["range_rate"][0], 100 / np.sqrt(2))


def test_the_least_distance_may_be_at_the_end_of_the_other_s_span():
    one = track_of([0, 60], np.array([[-2500, 0, 0], [3500, 0, 0]]))
    other = track_of([5, 15], np.array([[0, 1000, 0]] * 2))
    assert_allclose(seconds_of(one.closest_approach(other).time), [15])
    assert len(one.closest_approach(other, every=True)) == 0
    assert len(one.closest_approach(replace(other, time=dates([100, 110])))) == 0


def test_a_still_track_meets_each_turn_of_an_orbit():
    still = track_of([-100, 20_000], np.array([[0, 7.1e6, 0]] * 2))
    found = still.closest_approach(orbit(np.arange(0, 18_000, 240.0)), every=True)
    assert_allclose(seconds_of(found.time), period() * np.array([0.25, 1.25, 2.25]), atol=1e-3)


def test_two_flights_meet():
    east = ss.Tracks.from_arrays(dates([0, 1000]), lon=[-1, 3], lat=0, height=9000)
    north = ss.Tracks.from_arrays(dates([0, 1000]), lon=0, lat=[-1, 3], height=9300)
    event = east.closest_approach(north)
    assert event.geographic
    assert_allclose([seconds_of(event.time), event["distance"]], [[250], [300]], atol=1e-2)


@pytest.mark.parametrize("sense", [1, -1])
@pytest.mark.parametrize("frame", ["ICRF", ss.Frame.rotating("Moon", "Earth")])
def test_apsides(sense, frame):
    track = orbit(np.arange(-500, 12_000, 60.0)[::sense], eccentricity=0.05).in_frame(frame)
    table = track.apsides("Earth").to_table()
    assert table["event"].tolist() == ["perigee", "apogee"] * 2 + ["perigee"]
    assert_allclose(seconds_of(table["time"].to_numpy()), np.arange(5) * period() / 2, atol=0.01)
    assert_allclose(table["distance_km"], [6650, 7350, 6650, 7350, 6650], atol=1e-3)


def test_a_circle_has_no_apsides_and_chords_add_none():
    seconds = np.arange(-500, 4000, 60.0)
    assert (
        len(orbit(seconds).apsides())
        == len(track_of(seconds, kepler(seconds)[:, :3]).apsides())
        == 0
    )
    found = track_of(seconds, kepler(seconds, 0.05)[:, :3]).apsides()
    assert_allclose(seconds_of(found.time), [0, period() / 2], atol=30)


def test_apsides_about_a_body_without_an_ephemeris():
    track = replace(orbit(np.arange(100, 4000, 60.0), eccentricity=0.05), centre="BENNU")
    assert track.apsides("Bennu").names.tolist() == ["Apoapsis, 7,350 km"]
    with pytest.raises(ss.ArgumentError, match="place of Bennu is unknown"):
        track.eclipses()


def test_eclipses_of_a_circle():
    table = orbit(np.arange(0, period(), 900.0)).eclipses().to_table()
    assert table["event"].tolist() == ["Earth's penumbra", "Earth's umbra", "Earth's penumbra"]
    edges = np.append(table["time"].to_numpy(), table["end"].to_numpy()[-1])
    to_body = -kepler(seconds_of(edges))[:, :3]
    to_sun = to_body + solar_system.state_of("SUN", leap_seconds.elapsed_seconds(edges))[0]
    far = np.linalg.norm(to_sun, axis=1)
    apart = np.arccos(np.sum(to_body * to_sun, axis=1) / (7e6 * far))
    expected = np.arcsin(EARTH / 7e6) + np.array([1, -1, -1, 1]) * np.arcsin(SUN / far)
    assert_allclose(apart, expected, atol=1e-6)


@pytest.mark.parametrize("least", [0, 10, 88])
@pytest.mark.parametrize("sense", [1, -1])
def test_passes_over_the_equator(least, sense):
    """The first is under way at the start. The highest last 4 s, between states 1000 s apart."""
    passes = orbit(np.arange(0, 9001, 1000.0)[::sense], "ITRF").passes_over(0, 0, least)
    half = (np.arccos(EARTH / 7e6 * np.cos(np.radians(least))) - np.radians(least)) / RATE
    table = passes.to_table()
    times = [seconds_of(table[name].to_numpy()) for name in ("time", "culmination", "end")]
    expected = [[0, period() - half], [0, period()], [half, period() + half]]
    assert_allclose(times, expected, atol=1e-3)
    assert_allclose(
        table.loc[1, ["elevation", "rise_azimuth", "set_azimuth"]].tolist(), [90, 270, 90]
    )


def test_a_pass_ends_at_a_gap():
    track = orbit(np.arange(-600, 601, 60.0), "ITRF")
    track["x"][10] = np.nan
    table = track.passes_over(0, 0).to_table()
    assert_allclose(seconds_of(np.array([table["end"][0], table["time"][1]], "M8[us]")), [-60, 60])


def test_the_ground_track():
    under = orbit(np.arange(0, 6000, 600.0), "ITRF", inclination=0.9).ground_track()
    assert under.geographic and not under.vertical and under.offsets[-1] > 300
    lon, lat = np.radians([under["lon"], under["lat"]])
    squared = 6.69437999014e-3  # WGS84's eccentricity
    normal = EARTH / np.sqrt(1 - squared * np.sin(lat) ** 2)
    level = (normal + under["altitude"]) * np.cos(lat)
    z = (normal * (1 - squared) + under["altitude"]) * np.sin(lat)
    expected = kepler(seconds_of(under.time), inclination=0.9)[:, :3]
    assert_allclose(np.c_[level * np.cos(lon), level * np.sin(lon), z], expected, atol=0.02)


def test_a_catalogue_is_searched_in_parts(monkeypatch):
    seconds = np.arange(100, 7000, 120.0)
    tracks = [orbit(seconds, eccentricity=0.02, axis=7e6 + n * 1e5) for n in range(5)]
    every = concatenate([*tracks, orbit(seconds[:0]), orbit(seconds[:1])], "all")
    questions = [
        ss.Tracks.apsides,
        ss.Tracks.eclipses,
        lambda each: each.closest_approach("Moon"),
        lambda each: each.passes_over(-150, 0),
    ]
    whole = [ask(every).to_table() for ask in questions]
    monkeypatch.setattr(events, "_POINTS_AT_ONCE", 200)
    for ask, expected in zip(questions, whole, strict=True):
        found = ask(every).to_table()
        assert found["of_track"].tolist() == expected["of_track"].tolist() != []
        assert np.abs(found["time"] - expected["time"]).max().total_seconds() < 1e-3
        assert len(ask(every[:0])) == len(ask(every[5])) == 0
    assert every.ground_track()[5:].offsets.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda track: track.closest_approach("Mon"), "Moon"),
        (lambda track: track.closest_approach(track[[0, 0]]), "one track"),
        (lambda track: track.distance_to(3), "body's name or Tracks"),
        (lambda track: track.eclipses("Sun"), "hide the Sun"),
        (lambda track: track.passes_over(0, 100), "lat"),
        (lambda track: replace(track, time=None).apsides(), "no times"),
        (lambda track: replace(track, frame="LVLH").ground_track(), "LVLH"),
        (lambda track: track.to_table(), "no events"),
    ],
)
def test_bad_questions(ask, words):
    with pytest.raises(ss.SkysliceError, match=words):
        ask(orbit([0, 60]))


def test_events_are_kept_in_a_scene_file(tmp_path):
    track, scene = orbit(np.arange(100, 7000, 120.0), eccentricity=0.02), ss.Scene(ss.Space())
    for found in (track.apsides(), track.passes_over(-150, 0)):
        scene.add(ss.Trajectories(found, markers="start", labels=True))
    scene.save(tmp_path / "scene.json")
    for old, new in zip(scene.layers, ss.load_scene(tmp_path / "scene.json").layers, strict=True):
        assert new.tracks.to_table().equals(old.tracks.to_table())
        assert new.tracks.names.tolist() == old.tracks.names.tolist()


def test_artemis_passes_the_moon(corpus):
    folder = corpus / "tracks"
    flight = ss.open_tracks(folder / "oem/artemis2_20260404.oem")
    for moon in ("Moon", ss.open_tracks(folder / "horizons/moon_km_csv.txt")):
        assert_allclose(flight.closest_approach(moon)["distance"], 8280e3, atol=10e3)
