"""Swaths and overpasses, on ground tracks whose geometry is known."""

import numpy as np
import pytest
from analytic import RADIUS, apart
from track_samples import TLE

import skyslice as ss
from skyslice.tracks.swaths import Instrument

NOON, DEGREE = np.datetime64("2024-05-01T12:00", "us"), RADIUS * np.pi / 180


def minutes(values):
    return NOON + (60e6 * np.array(values)).astype("timedelta64[us]")


def northbound(lon=0):
    """It crosses the equator at noon, at 4° a minute."""
    return ss.Tracks.from_arrays(minutes([-10, 10]), lon=lon, lat=[-40, 40], height=700e3)


def flight(times, lon, lat):
    return ss.Tracks.from_arrays(minutes(times), lon=lon, lat=lat, pressure=250)


@pytest.mark.parametrize("lon", [0, 180])
def test_each_crossing_has_both_times(lon):
    there_and_back = flight([-30, 10, 50], np.add(lon, [-3, 1, -3]), 0)
    table = ss.Satellite(northbound(lon), swath=DEGREE).overpasses(there_and_back)
    assert table["flight"].tolist() == ["crosses"] * 2 and table["in_swath"].all()
    assert table["minutes_late"].tolist() == pytest.approx([0, 20], abs=1e-3)
    assert table["apart_km"].tolist() == pytest.approx([0, 0], abs=0.1)
    assert table["swath_minutes"][0] == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize(("offset", "is_in"), [(0, False), (200e3, True), (-200e3, False)])
def test_a_miss_is_measured_at_the_nearest_point_and_an_offset_is_to_the_right(offset, is_in):
    satellite = ss.Satellite(northbound(), swath=100e3, offset=offset)
    (row,) = satellite.overpasses(flight([-25, 5, 35], [5, 2, 5], [1, 0, -1])).itertuples()
    assert (row.flight, row.in_swath) == ("nearest", is_in)
    assert (row.minutes_late, row.off_track_km) == pytest.approx((5, 2 * DEGREE / 1000), abs=1e-3)
    satellite.within = 10e3
    assert len(satellite.overpasses(flight([0, 30], [4, 6], 0))) == 0


def test_an_underflight_is_one_row_at_the_time_of_meeting():
    wobbling = flight(
        np.linspace(-30, 30, 61), 0.01 * (-1) ** np.arange(61), np.linspace(-3, 3, 61)
    )
    (row,) = ss.Satellite(northbound()).overpasses(wobbling).itertuples()
    assert row.flight == "follows" and (row.minutes_late, row.lat) == pytest.approx(
        (0, 0), abs=0.01
    )


def test_a_half_angle_reaches_where_its_ray_meets_the_sphere():
    edges = Instrument(half_angle=20, tilt=30).edges(np.array([705e3]))[0]
    looks = np.arctan2(RADIUS * np.sin(edges), RADIUS + 705e3 - RADIUS * np.cos(edges))
    assert np.degrees(looks) == pytest.approx([10, 50])
    horizon = Instrument(half_angle=90).edges(np.array([705e3]))[0, 1]
    assert horizon == pytest.approx(np.arccos(RADIUS / (RADIUS + 705e3)))


def test_elements_are_followed_past_their_tracks_and_agree_with_a_search(tmp_path):
    (path := tmp_path / "probe.tle").write_text(TLE)
    route = ss.Route([(-40, -30), (30, 10), (100, 45)], 350, departure="2020-01-03", speed=250)
    table = ss.Satellite(ss.open_tracks(path, hours=1), within=0).overpasses(route)
    crossings = table[table["flight"] == "crosses"]
    under = ss.open_tracks(path, hours=48).at(crossings["satellite_time"].values)
    under, aircraft = under.ground_track(fill=False), route.at(crossings["aircraft_time"].values)
    assert len(crossings) > 3
    assert apart(under["lon"], under["lat"], aircraft["lon"], aircraft["lat"]).max() < 100


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"swath": 1e5, "half_angle": 10}, "not both"),
        ({"offset": 1e5}, "goes with"),
        ({"window": ("2024-05-02", "2024-05-01")}, "must end after"),
        ({"flight": [(0, 0), (1, 1)]}, "must be a Route"),
        ({"window": ("2024-06-01", "2024-06-02")}, "none of the window"),
    ],
)
def test_what_cannot_be_answered_is_refused(options, words):
    with pytest.raises(ss.ArgumentError, match=words):
        ss.Satellite(northbound(), **options).overpasses(flight([0, 30], [-1, 1], 0))
