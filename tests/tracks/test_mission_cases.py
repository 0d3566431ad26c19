"""Dense times, changes of centre, and the ends of frames, on synthetic circular orbits."""

import erfa
import numpy as np
import pytest
from commands import TLE, run, write_inputs
from internals import caption_of
from scipy.interpolate import BarycentricInterpolator, KroghInterpolator

import skyslice as ss
from skyslice.scene.timeline import timeline_of

START = np.datetime64("2026-04-06", "us")
RATE = 1.078e-3


def dates(seconds, start=START):
    return start + np.round(np.asarray(seconds, float) * 1e6).astype("m8[us]")


def circle(seconds, radius=7e6):
    x, y = np.cos(RATE * seconds), np.sin(RATE * seconds)
    return radius * np.stack([x, 0.6 * y, 0.8 * y, -RATE * y, 0.6 * RATE * x, 0.8 * RATE * x], 1)


def orbit(seconds, start=START, radius=7e6, names=None):
    columns = zip(("x", "y", "z", "vx", "vy", "vz"), circle(seconds, radius).T, strict=True)
    return ss.Tracks.from_arrays(dates(seconds, start), names, "ICRF", **dict(columns))


def xyz(tracks):
    return np.stack([tracks[axis] for axis in "xyz"], axis=1)


def segment(centre, seconds, states, *keywords):
    lines = ["META_START", "OBJECT_NAME = PROBE", f"CENTER_NAME = {centre}", "REF_FRAME = ICRF"]
    lines += ["TIME_SYSTEM = UTC", *keywords, "META_STOP"]
    for time, state in zip(dates(seconds), states / 1000, strict=True):
        lines.append(f"{time} {' '.join(map(repr, state.tolist()))}")
    return "\n".join(lines) + "\n"


def message(path, *segments):
    path.write_text("CCSDS_OEM_VERS = 2.0\n" + "".join(segments))
    return path


@pytest.mark.parametrize("kind", ["leap second", "backward", "over a pole", "elements"])
def test_very_many_times_give_what_few_do(kind, tmp_path, random):
    seconds = np.arange(0, 12_001, 120.0)
    if kind == "leap second":
        tracks = orbit(seconds, np.datetime64("2016-12-31T23:00", "us")).in_frame("ITRF")
    elif kind == "backward":
        tracks = orbit(seconds[::-1]).in_frame(ss.Frame.rotating("Earth", "Moon"))
    elif kind == "over a pole":
        lon, lat = [170, -175, 5, 5, 20, 20, 21], [60, 70, 80, np.nan, 0, 0, 1]
        tracks = ss.Tracks.from_arrays(dates(seconds[:7]), lon=lon, lat=lat, height=seconds[:7])
    else:
        (tmp_path / "sets").write_text(TLE)
        tracks = ss.open_tracks(tmp_path / "sets", hours=3)
    span = np.ptp(tracks.time) / np.timedelta64(1, "s")
    times = np.append(tracks.time, dates(random.uniform(-9, span + 9, 100_000), tracks.time.min()))
    many, few = tracks.at(times), tracks.at(times[:20_000])
    for name, values in few.variables.items():
        close = 2e-9 if tracks.geographic else 2e-3
        np.testing.assert_allclose(many[name][:20_000], values, rtol=0, atol=close)


@pytest.mark.parametrize("method", ["LAGRANGE", "HERMITE"])
def test_a_polynomial_does_not_depend_on_the_order_of_times(method, tmp_path, random):
    seconds = np.cumsum(random.uniform(50, 70, 30)).round(3)
    states = circle(seconds) + random.normal(0, 1, (30, 6))
    named = f"INTERPOLATION = {method}", "INTERPOLATION_DEGREE = 7"
    tracks = ss.open_tracks(message(tmp_path / "a.oem", segment("EARTH", seconds, states, *named)))
    steps, count = np.array([0, 1, 5, 6, 7, 9, 20, 27, 28]), 8 if method == "LAGRANGE" else 4
    expected = []
    for step in steps:
        first = np.clip(step - count // 2 + 1, 0, 30 - count)
        since, near = seconds[first:][:count] - seconds[step], states[first:][:count]
        if method == "LAGRANGE":
            expected.append(BarycentricInterpolator(since, near[:, :3])(20))
        else:
            expected.append(KroghInterpolator(since.repeat(2), near.reshape(-1, 3))(20))
    for order in (slice(None), slice(None, None, -1), random.permutation(len(steps))):
        found = xyz(tracks.at(dates(seconds[steps][order] + 20)))
        np.testing.assert_allclose(found, np.array(expected)[order], rtol=0, atol=1e-5)


def test_a_time_within_a_leap_second_keeps_its_microseconds():
    columns = zip(("x", "y", "z", "vx", "vy", "vz"), circle(np.array([0.0, 61])).T, strict=True)
    ends = ["2016-12-31T23:59:30", "2017-01-01T00:00:30"]
    tracks = ss.Tracks.from_arrays(ends, frame="ICRF", **dict(columns))
    for time in ("2016-12-31T23:59:60.5", "UTC"), ("2017-01-01T00:00:36.5", "TAI"):
        assert xyz(tracks.at(*time)) == pytest.approx(circle(np.array([30.5]))[:, :3], abs=1e-3)


def test_segments_and_files_about_other_centres_are_brought_to_the_first(tmp_path):
    early, late = np.arange(0, 601, 60.0), np.arange(900, 1501, 60.0)
    named = "INTERPOLATION = LAGRANGE", "INTERPOLATION_DEGREE = 7"
    parts = segment("EARTH", early, circle(early)), segment("MOON", late, circle(late, 2e6), *named)
    apart = [message(tmp_path / f"{index}.oem", part) for index, part in enumerate(parts)]
    moon = erfa.moon98(2461136.5, (1234 + 69.184) / 86_400)["p"] * erfa.DAU
    expected = moon + circle(np.array([1234.0]), 2e6)[:, :3]
    for tracks in ss.open_tracks(message(tmp_path / "a.oem", *parts)), ss.open_tracks(apart)[1]:
        assert tracks.centre == "EARTH" and np.isnan(tracks.at(dates(700))["x"])
        assert xyz(tracks.at(dates(1234))) == pytest.approx(expected, abs=0.05)


def test_a_track_straight_up_carries_no_frame():
    rocket = ss.Tracks.from_arrays(dates([0, 600]), frame="ICRF", x=[7e6, 8e6], y=0, z=0)
    with pytest.raises(ss.ArgumentError, match="not known"):
        orbit(np.arange(0, 601, 60.0)).in_frame(ss.Frame.following(rocket))


def test_the_moons_own_track_is_not_in_its_shadow():
    times = dates(np.arange(0, 30) * 86_400)
    inside = ss.Tracks.from_arrays(times, frame=ss.Frame.inertial("Moon"), x=5e3, y=0, z=0)
    assert not len(inside.eclipses("Moon"))


def test_an_evolution_keeps_each_revolution():
    seconds = np.arange(0, 2000) * 600.0
    found = orbit(seconds).evolution("x")
    np.testing.assert_allclose(found["median"], 7e6 * np.cos(RATE * seconds), atol=1e-6)


def test_the_usual_time_is_one_at_which_the_frame_is_known():
    short = orbit(np.arange(600, 1201, 60.0), radius=7.1e6)
    scene = ss.Scene(ss.Space(frame=ss.Frame.following(short)))
    scene.add(ss.Body("Earth"))
    assert scene.time == short.time[-1]
    scene.add(ss.Trajectories(orbit(np.arange(0, 3001, 60.0))))
    assert scene.time == short.time[-1]
    scene.world = ss.Space()
    assert scene.time == dates(3000)


def test_bodies_move_through_the_times_of_a_plain_line():
    scene, line = ss.Scene(ss.Space()), orbit(np.arange(0, 601, 60.0))
    scene.add(ss.Trajectories(line))
    assert not timeline_of(scene).moments
    scene.add(ss.Body("Moon"))
    moments = timeline_of(scene).moments
    assert (moments[0], moments[-1]) == (line.time[0], line.time[-1])


def test_a_mission_is_titled_by_its_name_and_its_events_share_a_line(tmp_path):
    seconds = np.arange(0, 6001, 60.0)
    flight = ss.open_tracks(message(tmp_path / "a.oem", segment("EARTH", seconds, circle(seconds))))
    scene = ss.Scene(ss.Space())
    for tracks in (flight, flight.closest_approach("Moon"), flight.apsides("Moon")):
        scene.add(ss.Trajectories(tracks, markers="start"))
    scene.draw((320, 200))
    title, (about, marked) = caption_of(scene)
    assert title == "PROBE: a.oem" and about.startswith("2026-04-06 00:00 to 01:40 UTC; ICRF about")
    assert marked.startswith("Marked: closest approaches of a.oem (1); apsides")


def test_frozen_weather_stays_under_an_orbit_of_another_day(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs()
    seconds = np.arange(0, 601, 60.0)
    message(tmp_path / "a.oem", segment("EARTH", seconds, circle(seconds)))
    line = "render model a.oem --world space --level 500 --fill u:m/s --barbs --freeze"
    assert run(f"{line} --time 2026-04-06T00:05 -o out.json").status == 0
    scene = ss.load_scene("out.json")
    assert scene.time == dates(300) and "now" in scene.layers[-1].markers
    assert float(scene.layers[0].values()["u"].mean()) == pytest.approx(12)  # the last step's
