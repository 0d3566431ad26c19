"""The Sun along tracks, against ERFA's own reduction to an observed place."""

import erfa
import numpy as np
import pytest

import skyslice as ss


def observed(time, lon, lat, height=0.0):
    """Return the elevation and azimuth by `atco13`, with no air, of the Sun as a near star."""
    utc = 2440587.5, (time - np.datetime64("1970")) / np.timedelta64(1, "D")
    heliocentric, barycentric = erfa.epv00(*erfa.taitt(*erfa.utctai(*utc)))
    earth = barycentric["p"]
    lon, lat = np.radians(lon), np.radians(lat)
    astrom, _ = erfa.apco13(*utc, 0, lon, lat, height, 0, 0, 0, 0, 0, 1)
    toward = erfa.pn(earth - heliocentric["p"] - astrom["eb"])[1]
    apparent = erfa.rxp(astrom["bpn"], erfa.ab(toward, astrom["v"], astrom["em"], astrom["bm1"]))
    azimuth, zenith, *_ = erfa.atioq(*erfa.c2s(apparent), astrom)
    return 90 - np.degrees(zenith), np.degrees(azimuth)


def assert_sun_is(tracks, elevation, azimuth):
    sideways = (tracks["solar_azimuth"] - azimuth + 180) % 360 - 180
    assert np.abs(tracks["solar_elevation"] - elevation).max() < 0.001
    assert np.abs(sideways * np.cos(np.radians(elevation))).max() < 0.001


@pytest.fixture(scope="module")
def places():
    random = np.random.default_rng(19)
    time = np.datetime64("1980", "s") + random.integers(0, 45 * 365 * 86_400, 200)
    return time, random.uniform(-180, 360, 200), random.uniform(-90, 90, 200)


def test_geographic_tracks_have_the_apparent_sun(places):
    time, lon, lat = places
    tracks = ss.Tracks.from_arrays(time, lon=lon, lat=lat, height=12_000).with_sun()
    assert_sun_is(tracks, *observed(time, lon, lat, 12_000))
    assert tracks.units_of("solar_azimuth") == "degree"


@pytest.mark.parametrize("frame", ["ITRF", "GCRF"])
def test_cartesian_tracks_have_it_over_their_own_horizontal(places, frame):
    time, lon, lat = places
    x, y, z = erfa.gd2gc(1, np.radians(lon), np.radians(lat), 700e3).T
    tracks = ss.Tracks.from_arrays(time, x=x, y=y, z=z).in_frame(frame).with_sun()
    assert_sun_is(tracks, *observed(time, lon, lat, 700e3))


def test_gaps_stay_gaps_and_times_are_needed():
    days = np.array(["2024-01-01", "NaT", "2024-01-02"], "datetime64[D]")
    tracks = ss.Tracks.from_arrays(days, lon=[0, 0, np.nan], lat=0)
    assert np.isnan(tracks.with_sun()["solar_elevation"]).tolist() == [False, True, True]
    assert len(tracks.sunrises_and_sunsets()) == 0
    with pytest.raises(ss.ArgumentError, match="no times"):
        ss.Tracks.from_arrays(lon=0, lat=0).with_sun()


@pytest.mark.parametrize(("horizon", "dip"), [("ground", 0), ("aircraft", 2.076 * 10_668**0.5)])
def test_the_sun_rises_and_sets_at_the_almanacs_depression(horizon, dip):
    route = ss.Route([(150, 60), (-150, 65)], 350, departure="2024-12-21T17:00", speed=60)
    events = route.track.sunrises_and_sunsets(horizon)
    assert events.texts["event"].tolist() == ["sunrise", "sunset"]
    elevation = observed(events.time, events["lon"], events["lat"])[0]
    assert elevation == pytest.approx(-(50 + dip) / 60, abs=0.002)


def test_a_track_that_runs_back_has_the_same_sunrise_and_a_polar_day_has_none():
    days = ["2024-03-20T00", "2024-03-20T12"]
    forward, back = (
        ss.Tracks.from_arrays(each, lon=0, lat=0).sunrises_and_sunsets()
        for each in (days, days[::-1])
    )
    assert back.texts["event"].tolist() == ["sunrise"]
    assert abs(back.time[0] - forward.time[0]) < np.timedelta64(1, "s")
    summer = ss.Tracks.from_arrays(["2024-06-20", "2024-06-22"], lon=0, lat=80)
    assert len(summer.sunrises_and_sunsets()) == 0


def test_the_sheet_has_the_sun(tmp_path):
    route = ss.Route([(0, 50), (20, 50)], 350, departure="2024-01-15T06:00", speed=220)
    ss.save_route(route, tmp_path / "sheet.csv")
    rows = [line.split(",") for line in (tmp_path / "sheet.csv").read_text("utf-8").splitlines()]
    column = rows[0].index("sun_elevation")
    assert int(rows[2][column]) == round(float(observed(route.arrival, 20, 50)[0]))
    assert (rows[3][0], rows[3][column]) == ("Sunrise", "-4")
