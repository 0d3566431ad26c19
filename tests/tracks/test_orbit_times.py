"""Which states of an ephemeris or of element sets count, and when each was. All are synthetic."""

import json
import time as clock

import erfa
import numpy as np
import pytest
from internals import chains_of, drawings_of
from sgp4.api import Satrec
from track_samples import ELEMENTS, HORIZONS_HEADER, TLE, assert_same, with_checksum

import skyslice as ss
from skyslice.io.files import find_files
from skyslice.presets.files import scene_of
from skyslice.presets.request import Request
from skyslice.tracks import leap_seconds, time_scales

pytestmark = pytest.mark.filterwarnings("error")

RADIUS, RATE = 7e6, 1.078e-3  # m, rad/s
START = np.datetime64("2020-01-02T06:00", "us")
NEW_YEAR = np.datetime64("2017-01-01", "us")
SECOND = np.timedelta64(1_000_000, "us")
AHEAD_IN_2016 = {"TAI": 36, "GPS": 17, "TT": 68.184, "TDB": 68.184 - 5e-5}


def xyz(tracks, prefix=""):
    return np.stack([tracks[prefix + axis] for axis in "xyz"], axis=1)


def circle(seconds):
    """Return states in metres, `seconds` after the x axis."""
    angle = RATE * np.asarray(seconds, dtype=float)
    cosine, sine = np.cos(angle), np.sin(angle)
    return RADIUS * np.stack([cosine, sine, 0 * sine, -RATE * sine, RATE * cosine, 0 * sine], -1)


def segment(epochs, seconds, orbit=circle, **keywords):
    stated = {"OBJECT_NAME": "PROBE", "CENTER_NAME": "EARTH", "REF_FRAME": "EME2000"}
    stated |= {"TIME_SYSTEM": "UTC"} | keywords
    rows = (
        f"{epoch} {' '.join(f'{value / 1000:.9f}' for value in state)}\n"
        for epoch, state in zip(epochs, orbit(seconds), strict=True)
    )
    metadata = "".join(f"{key} = {value}\n" for key, value in stated.items())
    return f"META_START\n{metadata}META_STOP\n{''.join(rows)}"


def oem(*segments):
    return "CCSDS_OEM_VERS = 2.0\n" + "".join(segments)


def as_xml(text):
    lines = []
    for line in text.splitlines()[1:]:
        key, _, value = line.partition(" = ")
        if line.startswith("META"):
            lines.append("<metadata>" if line == "META_START" else "</metadata>")
        elif value:
            lines.append(f"<{key}>{value}</{key}>")
        else:
            tags = ("EPOCH", "X", "Y", "Z", "X_DOT", "Y_DOT", "Z_DOT")
            cells = (f"<{t}>{word}</{t}>" for t, word in zip(tags, line.split(), strict=True))
            lines.append(f"<stateVector>{''.join(cells)}</stateVector>")
    return "<oem><body><segment>{}</segment></body></oem>".format("\n".join(lines))


def padded(first, last, seconds=range(0, 601, 60), **keywords):
    limits = {"USEABLE_START_TIME": first, "USEABLE_STOP_TIME": last}
    keywords |= {key: START + each * SECOND for key, each in limits.items() if each is not None}
    return segment(START + np.array(seconds) * SECOND, seconds, **keywords)


@pytest.mark.parametrize("form", [str, as_xml])
@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        (120, 240, [120, 180, 240]),
        (100, 250.5, [100, 120, 180, 240, 250.5]),
        (130, 170, [130, 170]),
        (None, 70, [0, 60, 70]),
        (530, 900, [530, 540, 600]),
    ],
)
def test_only_the_useable_span_is_returned(read, form, first, last, expected):
    track = read(form(oem(padded(first, last))))
    assert ((track.time - START) / SECOND).tolist() == expected
    np.testing.assert_allclose(xyz(track), circle(expected)[:, :3], atol=1e-3)
    np.testing.assert_allclose(xyz(track, "v"), circle(expected)[:, 3:], atol=1e-3)


def ellipse(seconds):
    """Return states on a Kepler orbit of eccentricity 0.3, in metres."""
    anomaly = mean = RATE * np.asarray(seconds, dtype=float)
    for _ in range(60):
        anomaly = mean + 0.3 * np.sin(anomaly)
    cosine, sine, minor = np.cos(anomaly), np.sin(anomaly), np.sqrt(1 - 0.3**2)
    rate = RATE / (1 - 0.3 * cosine)
    columns = [cosine - 0.3, minor * sine, 0 * sine, -rate * sine, minor * rate * cosine, 0 * sine]
    return RADIUS * np.stack(columns, -1)


@pytest.mark.parametrize(
    ("method", "degree", "metres"),
    [("HERMITE", 7, 0.01), ("Lagrange", 11, 0.1), ("LAGRANGE", 999, 0.01), ("", 0, 100)],
)
def test_useable_ends_are_interpolated_as_recommended(read, method, degree, metres):
    stated = {"INTERPOLATION": method, "INTERPOLATION_DEGREE": degree}
    track = read(oem(padded(25, 155, range(-900, 1100, 60), orbit=ellipse, **stated)))
    expected = ellipse([25, 60, 120, 155])
    np.testing.assert_allclose(xyz(track), expected[:, :3], rtol=0, atol=metres)
    np.testing.assert_allclose(xyz(track, "v"), expected[:, 3:], rtol=0, atol=metres / 10)


def test_a_segment_of_padding_alone_is_left_out(read):
    track = read(oem(padded(0, 120), padded(9000, 10_000, [600, 660, 40_000])))
    assert ((track.time - START) / SECOND).tolist() == [0, 60, 120]


def test_covariances_may_go_on_after_the_states(read):
    text = oem(padded(None, None, STOP_TIME=START + 9000 * SECOND))
    assert len(read(text + "COVARIANCE_START\nCOVARIANCE_STOP\n").time) == 11


def test_useable_times_are_in_the_segments_time_system(read):
    track = read(oem(padded(100, 200, TIME_SYSTEM="TAI")))
    assert ((track.time[[0, -1]] - START) / SECOND).tolist() == [100 - 37, 200 - 37]


def test_padded_segments_meet_at_their_manoeuvre(read):
    track = read(oem(padded(0, 250), padded(250, 600)))
    seconds = (track.time - START) / SECOND
    assert seconds[:-1][track.breaks].tolist() == seconds[1:][track.breaks].tolist() == [250]
    assert (np.diff(seconds) >= 0).all()


def test_no_state_is_made_up_between_states_revolutions_apart(read):
    track = read(oem(padded(30, 20_000, [0, 60, 120, 40_000])))
    assert ((track.time - START) / SECOND).tolist() == [30, 60, 120]


@pytest.mark.parametrize("limits", [(300, 200), (700, 800)])
def test_a_useable_span_without_states_is_refused(read, limits):
    with pytest.raises(ss.FileError, match="line 2: no state lies between USEABLE_START_TIME"):
        read(oem(padded(*limits)))


def test_objects_of_one_name_are_told_apart_by_their_identifiers(read):
    parts = [padded(None, None, OBJECT_ID=each) for each in ("2020-001A", "2020-001B", "2020-001A")]
    assert np.diff(read(oem(*parts)).offsets).tolist() == [22, 11]


@pytest.mark.parametrize("scale", ["TCG", "TCB"])
def test_coordinate_time_scales(read, scale):
    terrestrial = erfa.taitt(*erfa.utctai(2458850.5, 0.25))
    barycentric = erfa.tttdb(*terrestrial, erfa.dtdb(*terrestrial, 0, 0, 0, 0))
    whole, part = erfa.tttcg(*terrestrial) if scale == "TCG" else erfa.tdbtcb(*barycentric)
    reading = START + (whole - 2458850.5 + part - 0.25) * 86_400 * SECOND
    time = read(oem(segment([reading], [0], TIME_SYSTEM=scale))).time[0]
    assert abs(time - START) < 1e-5 * SECOND


def leaping_clock(scale, seconds):
    """Return a clock's readings, `seconds` after 2016-12-31T23:59:60 UTC began."""
    if scale != "UTC":
        return [str(NEW_YEAR + (each + AHEAD_IN_2016[scale]) * SECOND) for each in seconds]
    return [
        f"2016-12-31T23:59:{60 + each:06.3f}" if each < 1 else str(NEW_YEAR + (each - 1) * SECOND)
        for each in seconds
    ]


def horizons(scale, seconds):
    rows = []
    for reading, state in zip(leaping_clock(scale, seconds), circle(seconds) / 1000, strict=True):
        since = np.datetime64(reading[:16]) - NEW_YEAR + float(reading[17:]) * SECOND
        date = reading.replace("-12-", "-Dec-").replace("-01-", "-Jan-").replace("T", " ")
        numbers = ", ".join(f"{value:.12e}" for value in state)
        rows.append(f"{2457754.5 + since / SECOND / 86_400:.9f}, A.D. {date}, {numbers},\n")
    names = f"JD{scale.replace('UTC', 'UT')}, Calendar Date, X, Y, Z, VX, VY, VZ,"
    return f"{HORIZONS_HEADER}{names}\n{'*' * 9}\n$$SOE\n{''.join(rows)}$$EOE\n"


def ephemeris(kind, scale, seconds):
    if kind == "horizons":
        return horizons(scale, seconds)
    text = oem(segment(leaping_clock(scale, seconds), seconds, TIME_SYSTEM=scale))
    return as_xml(text) if kind == "xml" else text


EPHEMERIDES = [("oem", scale) for scale in ("UTC", *AHEAD_IN_2016)]
EPHEMERIDES += [("xml", "UTC"), ("horizons", "UTC"), ("horizons", "TT"), ("horizons", "TDB")]


@pytest.mark.parametrize(("kind", "scale"), EPHEMERIDES)
def test_each_state_keeps_its_instant_across_a_leap_second(read, tmp_path, kind, scale):
    seconds = np.array([-2, -1, -0.5, 0, 0.5, 1, 2])
    track = read(ephemeris(kind, scale, seconds))
    assert (np.diff(track.time) > 0 * SECOND).all()
    on_clock = (track.time - NEW_YEAR) / SECOND
    np.testing.assert_allclose(on_clock, [-2, -1, -0.5, 0, 0, 0, 1], atol=1.1e-3)
    assert (on_clock[3:5] < 0).all()
    passed = leap_seconds.elapsed_seconds(track.time)
    np.testing.assert_allclose(passed - passed[0], seconds + 2, atol=1e-3)
    for name in ("saved.nc", "saved.csv"):
        ss.save_tracks(track, tmp_path / name)
        assert_same(ss.open_tracks(tmp_path / name), track)


@pytest.mark.parametrize(("kind", "scale"), EPHEMERIDES)
def test_the_curve_counts_the_leap_second(read, kind, scale):
    scene = ss.Scene(ss.Space(), time=NEW_YEAR)
    scene.add(ss.Trajectories(read(ephemeris(kind, scale, [-30, 31])), markers=["now"]))
    line, marker = chains_of(drawings_of(scene)[0])
    assert np.linalg.norm(marker[:][0] - circle(1)[:3]) < 10
    np.testing.assert_allclose(np.linalg.norm(line[:], axis=1), RADIUS, atol=0.01)


def test_a_sixtieth_second_on_an_ordinary_day_is_the_next_minute(read):
    track = read(oem(segment(["2020-01-02T05:59:60.000", "2020-01-02T23:59:60"], [0, 60])))
    assert list(track.time) == [START, np.datetime64("2020-01-03")]


def test_atomic_time_agrees_with_erfa_from_1961_on(random):
    days = random.integers(-3000, 22_000, 300)
    atomic = np.datetime64(0, "us") + (days * 86_400 + 43_200) * SECOND
    utc = time_scales.to_utc("TAI", atomic)
    behind = erfa.dat(*erfa.jd2cal(2440587.5, np.minimum(days, 18_000) + 0.5))
    np.testing.assert_allclose((atomic - utc) / SECOND, behind, atol=2e-6)
    np.testing.assert_array_equal(leap_seconds.utc(leap_seconds.elapsed(utc)), utc)


def two_lines(day, anomaly, number="12345", name="PROBE"):
    first = f"1 {number}U 20001A   20{day:012.8f}  .00000000  00000+0 -12000-3 0  999"
    second = f"2 {number}  51.6000 140.0000 0010000 150.0000 {anomaly:8.4f} 15.50000000    1"
    return f"{name}\n{with_checksum(first)}\n{with_checksum(second)}\n"


def by_sgp4(text, minutes):
    return 1000 * np.array(Satrec.twoline2rv(*text.splitlines()[1:]).sgp4_tsince(minutes)[1])


HISTORY = [two_lines(2.25, 330), two_lines(2.75, 240), two_lines(4.25, 330)]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1, 0)])
def test_successive_sets_make_one_track_from_the_nearest(read, order):
    track = read("".join(HISTORY[index] for index in order))
    assert track.names.tolist() == ["PROBE"]
    np.testing.assert_array_equal(track.time, START + np.arange(3 * 1440 + 1) * 60 * SECOND)
    for minute, index, epoch in ((359, 0, 0), (361, 1, 720), (1799, 1, 720), (1801, 2, 2880)):
        expected = by_sgp4(HISTORY[index], minute - epoch)
        np.testing.assert_allclose(xyz(track)[minute], expected, atol=0.01)


def test_a_period_takes_the_sets_nearest_to_it(read):
    track = read("".join(HISTORY), start="2020-01-04T07:00", hours=-2)
    np.testing.assert_allclose(
        xyz(track)[[0, -1]], [by_sgp4(HISTORY[2], m) for m in (60, -60)], atol=0.01
    )


def test_sets_are_joined_across_files_and_formats(tmp_path):
    later = ELEMENTS | {"NORAD_CAT_ID": 100_005, "EPOCH": "2020-01-03T06:00:00"}
    texts = [two_lines(2.25, 330, "A0005", ""), TLE, json.dumps([later])]
    for index, text in enumerate(texts):
        (tmp_path / str(index)).write_text(text)
    assert np.diff(ss.open_tracks(tmp_path / "*").offsets).tolist() == [2881, 1441]
    scene = scene_of(find_files(tmp_path / "*"), Request())
    assert [layer.tracks.offsets.tolist() for layer in scene.layers[1:]] == [[0, 2881], [0, 1441]]


def test_months_without_a_set_are_a_gap(read):
    track = read(HISTORY[0] + two_lines(200.25, 10), hours=1)
    assert (len(track), len(track.time), np.flatnonzero(track.breaks).tolist()) == (1, 122, [60])


@pytest.mark.parametrize(
    ("others", "count"),
    [
        (two_lines(2.25, 330.01), 1),  # issued again
        (two_lines(2.25 + 1 / 15.5, 330, name="NAMED AT LAST"), 1),
        (two_lines(2.25, 90), 2),  # a constellation under one number
        (two_lines(2.26, 90, name="ANOTHER"), 2),
        (two_lines(2.25, 330, number="12346"), 2),  # docked
    ],
)
def test_what_makes_a_set_another_satellites(read, others, count):
    assert len(read(HISTORY[0] + others)) == count


def test_the_time_for_a_catalogue_grows_with_its_size_alone(read):
    def cost(count):
        text = "".join(two_lines(day, 10, f"{n + 1:05}") for n in range(count) for day in (2, 2.01))
        begun = clock.process_time()
        assert len(read(text, hours=0.1)) == count
        return clock.process_time() - begun

    assert cost(2000) < 40 * cost(200)
