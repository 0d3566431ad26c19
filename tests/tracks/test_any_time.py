"""`Tracks.at` against closed forms, SciPy and SGP4. The orbits are synthetic."""

import datetime
import pickle
from dataclasses import replace

import numpy as np
import pytest
from kepler_orbits import START, dates, kepler, oem_of, states_of, track_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicHermiteSpline, KroghInterpolator
from sgp4.api import Satrec
from track_samples import TLE

import skyslice as ss
from skyslice.tracks.growing import GrowingTracks
from skyslice.tracks.joining import concatenate

pytestmark = pytest.mark.filterwarnings("error")

NODES = np.arange(-1200.0, 4801, 300)
BETWEEN = np.array([51.0, 140, 1000.5, 2222, 3549])


def padded(method, degree):
    keywords = {"INTERPOLATION": method, "INTERPOLATION_DEGREE": degree}
    keywords |= {"USEABLE_START_TIME": dates(50), "USEABLE_STOP_TIME": dates(3550)}
    return oem_of((NODES, kepler(NODES, 0.3, 1e7), keywords))


@pytest.mark.parametrize("eccentricity", [0, 0.01, 0.1, 0.25, 0.7])
@pytest.mark.parametrize("step", [10, 60, -240, 900])
def test_an_orbit_is_as_close_as_scipy_s_cubic(random, eccentricity, step):
    seconds = step * np.arange(40.0)
    states, wanted = kepler(seconds, eccentricity), random.uniform(0, 39, 500).round(3) * step
    true, order = kepler(wanted, eccentricity), np.argsort(seconds)
    spline = CubicHermiteSpline(seconds[order], states[order, :3], states[order, 3:])
    errors = np.abs(states_of(track_of(seconds, states).at(dates(wanted))) - true)
    assert errors[:, :3].max() <= np.abs(spline(wanted) - true[:, :3]).max() + 1e-6
    assert errors[:, 3:].max() <= np.abs(spline(wanted, 1) - true[:, 3:]).max() + 1e-6


@pytest.mark.parametrize("many", [7, 5000])
def test_cubic_motion_is_exact(random, many):
    terms = random.normal(size=(4, 50, 1, 3)) * np.reshape([7e6, 7e3, 4, 1e-3], (4, 1, 1, 1))
    terms[:, 0, 0] = [
        (7e6, 0, 0),
        (0, 7500, 0),
        (-4, 0, 0),
        (0, 0, 0),
    ]  # sets out as an orbit would

    def states(seconds):
        t = seconds[:, None]
        position = terms[0] + t * (terms[1] + t * (terms[2] + t * terms[3]))
        return np.concatenate([position, terms[1] + t * (2 * terms[2] + 3 * t * terms[3])], -1)

    seconds, wanted = np.array([0.0, 7, 130, 400, 900]), np.linspace(0, 900, many).round(3)
    found = track_of(seconds, states(seconds)).at(dates(wanted))
    assert_allclose(states_of(found), states(wanted).reshape(-1, 6), rtol=0, atol=1e-6)


def test_sparse_earth_fixed_states_follow_their_orbit():
    seconds, wanted = np.arange(0, 20_000, 1800.0), np.arange(0, 19_000, 70.0)
    fixed, true = (track_of(each, kepler(each, inclination=1)) for each in (seconds, wanted))
    fixed = replace(fixed.in_frame("ITRF"), given_in=None)
    for frame in ("ITRF", "ICRF"):
        found = fixed.in_frame(frame).at(dates(wanted))
        assert_allclose(states_of(found), states_of(true.in_frame(frame)), rtol=0, atol=1)


def test_a_leap_second_counts_in_every_scale():
    times = ["2016-12-31T23:59:30", "2017-01-01T00:00:30"]
    orbit = replace(track_of([0, 61], kepler([0, 61])), time=np.array(times, "datetime64[us]"))
    readings = {"UTC": "00:00:00", "TAI": "00:00:37", "gps": "00:00:18", "TT": "00:01:09.184"}
    for scale, reading in (readings | {"TDB": "00:01:09.18395"}).items():
        found = orbit.at(f"2017-01-01T{reading}", scale)
        assert_allclose(states_of(found), kepler([31]), atol=0.05)
    assert_allclose(states_of(orbit.at("2016-12-31T23:59:60.5")), kepler([30.5]), atol=8)
    many = dates(np.linspace(0, 60, 2001), orbit.time[0])
    assert_allclose(states_of(orbit.at(many))[[0, 1000, -1]], kepler([0, 31, 61]), atol=1e-3)


@pytest.mark.parametrize(
    ("method", "degree", "count"),
    [
        ("LAGRANGE", 7, 8),
        ("LAGRANGE", 4, 5),
        ("LINEAR", 1, 2),
        ("HERMITE", 7, 4),
        ("HERMITE", 3, 2),
    ],
)
def test_a_named_method_gives_its_own_numbers(read, method, degree, count):
    track, states = read(padded(method, degree)), kepler(NODES, 0.3, 1e7)
    for time, found in zip(BETWEEN, states_of(track.at(dates(BETWEEN))), strict=True):
        near = np.searchsorted(NODES, time) - 1 - (count - 1) // 2 + np.arange(count)
        if method == "HERMITE":
            polynomial = KroghInterpolator(np.repeat(NODES[near], 2), states[near].reshape(-1, 3))
            expected = polynomial.derivatives(time, 2).ravel()
        else:
            expected = KroghInterpolator(NODES[near], states[near])(time)
        assert_allclose(found, expected, rtol=0, atol=1e-6)
    dense = states_of(track.at(dates(np.arange(51, 3550, 0.5))))
    assert_allclose(dense[(2 * (BETWEEN - 51)).astype(int)], states_of(track.at(dates(BETWEEN))))
    assert np.isnan(track.at(dates([49, 3551]))["x"]).all()


def test_nothing_is_interpolated_between_segments(read):
    named = {"INTERPOLATION": "LAGRANGE", "INTERPOLATION_DEGREE": 7}
    spans = [np.arange(first, first + 601.0, 60) for first in (0, 600, 1500)]
    parts = [(each, kepler(each, axis=7e6 + 1e5 * n), named) for n, each in enumerate(spans)]
    found = read(oem_of(*parts)).at(dates([590, 600, 610, 1300, 1510]))
    assert_allclose(found.distance, [7e6, 7.1e6, 7.1e6, np.nan, 7.2e6], atol=0.01, rtol=0)
    assert_array_equal(found["segment"], [0, 1, 1, np.nan, 2])


def test_tracks_of_every_shape():
    def line(seconds, x):
        return ss.Tracks.from_arrays(dates(seconds), x=x, y=0, z=0)

    gappy = line([0, 10, 20, 30, 40], [0, 10, np.nan, 30, 40])
    untimed = replace(line([0, 10, 20, 40], [0, 10, 20, 40]), time=dates([0, 10, 20, 40]))
    untimed.time[2] = np.datetime64("NaT")
    cases = [
        (line([40, 20, 0], [40, 20, 0]), [35, 5, 10, 15, np.nan]),
        (gappy, [35, 5, 10, np.nan, np.nan]),
        (untimed, [np.nan, 5, 10, np.nan, np.nan]),
        (line([0, 10, 10, 40], [0, 10, 110, 140]), [135, 5, 110, 115, np.nan]),
        (line([0, 30, 9, 20, 6, 12, 8, 40], [0, 30, 9, 20, 6, 12, 8, 40]), [35, 5, 10, 15, np.nan]),
        (line([10], 7), [np.nan, np.nan, 7, np.nan, np.nan]),
        (line(np.empty(0), np.empty(0)), [np.nan] * 5),
    ]
    wanted = dates([35, 5, 10, 15, 41])
    for track, expected in cases:
        assert_allclose(track.at(wanted)["x"], expected)
        assert track.at([]).offsets.tolist() == [0, 0]
    every = concatenate([track for track, _ in cases], "all")
    assert_allclose(every.at(wanted)["x"], np.concatenate([expected for _, expected in cases]))
    assert_array_equal(every.at(wanted).time, np.tile(wanted, len(cases)))
    assert len(every[:0].at(wanted)) == 0


def test_a_flight_follows_the_great_circle():
    flight = ss.Tracks.from_arrays(
        dates([0, 100]), lon=[170, -100], lat=45, pressure=[900, 100], heading=[350, 30], t=[0, 8]
    )
    texts = {"waypoint": np.array(["A", "B"], object), "phase": np.array(["up", "up"], object)}
    found = replace(flight, texts=texts).at(dates([50, 0, 101]))
    assert_allclose(found["lon"], [-145, 170, np.nan])
    assert_allclose(found["lat"], [np.degrees(np.arctan(np.sqrt(2))), 45, np.nan])
    assert_allclose(found["pressure"], [300, 900, np.nan])
    assert_allclose(found["heading"], [10, 350, np.nan])
    assert_allclose(found["t"], [4, 0, np.nan])
    assert (found["waypoint"].tolist(), found["phase"].tolist()) == (
        ["", "A", ""],
        ["up", "up", ""],
    )


def test_a_route_is_where_its_speed_takes_it():
    route = ss.Route([(0, 0), (10, 0)], flight_levels=300, departure=START, speed=200)
    assert_allclose(route.at(dates(1234))["lon"], np.degrees(246_800 / 6_371_008.8))


def test_times_in_any_spelling():
    track = track_of([0, 60], kepler([0, 60]))
    zone = datetime.timezone(datetime.timedelta(hours=1))
    spellings = ["2024-03-20 03:06:30Z", dates(30).astype("datetime64[ns]"), [dates(30).item()]]
    for time in [*spellings, datetime.datetime(2024, 3, 20, 4, 6, 30, tzinfo=zone)]:
        assert_allclose(states_of(track.at(time)), kepler([30]), atol=1e-3)
    assert np.isnan(track.at(np.datetime64("NaT"))["x"]).all()
    for arguments, words in [
        ((30,), "not a time"),
        ((START, "MET"), "scale"),
        (([[START]],), "row"),
    ]:
        with pytest.raises(ss.ArgumentError, match=words):
            track.at(*arguments)
    with pytest.raises(ss.ArgumentError, match="no times"):
        replace(track, time=None).at(START)


@pytest.mark.parametrize(("copies", "count"), [(1, 3), (2, 3), (2, 40)])
def test_element_sets_are_propagated(read, random, copies, count):
    track = read(TLE, hours=3)
    satellite = Satrec.twoline2rv(*TLE.splitlines()[-2:])
    seconds = random.uniform(0, 10_800, count).round(3)
    expected = [np.hstack(satellite.sgp4_tsince(each / 60)[1:]) * 1000 for each in seconds]
    every = concatenate([read(TLE, hours=3) for _ in range(copies)], "copies")
    found = states_of(every.at(dates(seconds, track.time[0])))
    assert_allclose(found, np.tile(expected, (copies, 1)), rtol=0, atol=2e-3)


def saved(suffix):
    def through_a_file(tracks, folder):
        ss.save_tracks(tracks, folder / f"saved{suffix}")
        return ss.open_tracks(folder / f"saved{suffix}")

    return through_a_file


def through_a_scene(tracks, folder):
    scene = ss.Scene(ss.Space())
    scene.add(ss.Trajectories(tracks[0]))
    scene.save(folder / "scene.json")
    return ss.load_scene(folder / "scene.json").layers[0].tracks


def grown(tracks, folder):
    half, count = tracks.offsets[-1] // 2, tracks.offsets[-1]
    growing = GrowingTracks(tracks.take(np.arange(half), np.array([0, half])))
    growing.extend(tracks.take(np.arange(half, count), np.array([0, count - half])))
    return growing.whole()


JOURNEYS = {
    "joined": lambda tracks, _: concatenate([replace(tracks, motions=None), tracks], "two")[1],
    "pickled": lambda tracks, _: pickle.loads(pickle.dumps(tracks)),
    "grown": grown,
    "nc": saved(".nc"),
    "csv": saved(".csv"),
    "scene": through_a_scene,
}


@pytest.mark.parametrize("journey", JOURNEYS)
@pytest.mark.parametrize("frame", [None, "ECLIPJ2000"])
@pytest.mark.parametrize("content", [TLE, padded("LAGRANGE", 7)], ids=["sets", "named"])
def test_the_motion_survives(read, tmp_path, content, frame, journey):
    track = read(content, hours=1)
    wanted = dates(BETWEEN[:4], track.time[0])
    expected = track.at(wanted)
    if frame:
        track, expected = track.in_frame(frame), expected.in_frame(frame)
    back = JOURNEYS[journey](track, tmp_path)
    assert not back.texts
    assert_allclose(states_of(back.at(wanted)), states_of(expected), rtol=0, atol=1e-5)
    assert np.abs(replace(back, motions=None).at(wanted)["x"] - expected["x"]).max() > 1e-3


def test_a_scene_keeps_the_motion_in_any_frame(read, tmp_path):
    track = read(padded("LAGRANGE", 3)).in_frame(ss.Frame.fixed("Moon"))
    found = through_a_scene(track, tmp_path).at(dates(BETWEEN))
    assert_allclose(states_of(found), states_of(track.at(dates(BETWEEN))), rtol=0, atol=1e-4)


def test_sets_that_no_longer_fit_a_file_are_passed_over(read, tmp_path):
    track = read(TLE, hours=1)
    moved = replace(track, variables={**track.variables, "x": track["x"] + 500})
    assert saved(".csv")(moved, tmp_path).motions is None
    text = (tmp_path / "saved.csv").read_text().replace('""sets"":[[', '""sets"":[[[')
    assert read(text).motions is None


def test_states_left_out_of_a_real_ephemeris_are_found_again(corpus):
    station = ss.open_tracks(corpus / "tracks/oem/iss_20240216.oem")
    kept, states = np.arange(0, 361, 2), states_of(station)[:361]
    found = states_of(station.take(kept, np.array([0, len(kept)])).at(station.time[:361]))
    seconds = (station.time[:361] - station.time[0]) / np.timedelta64(1, "s")
    cubic = CubicHermiteSpline(seconds[kept], states[kept, :3], states[kept, 3:])(seconds)
    assert np.abs(found - states)[:, :3].max() < np.abs(cubic - states[:, :3]).max() / 10
