"""How the rows of synthetic tables are divided among tracks, and put in order."""

import numpy as np
import pandas as pd
import pytest

import skyslice as ss

pytestmark = pytest.mark.filterwarnings("error")

START = np.datetime64("2024-02-13T06:00")


def minutes(numbers):
    return START + np.asarray(numbers).astype("timedelta64[m]")


def fleet(count=3, length=12, **columns):
    """Tracks that go east side by side: track k is at latitude 10 k."""
    track, step = np.divmod(np.arange(count * length), length)
    labels = {name: np.asarray(values)[track] for name, values in columns.items()}
    return pd.DataFrame({"time": minutes(step), "lon": step / 10, "lat": 10.0 * track, **labels})


def assert_is_fleet(tracks, count=3, length=12):
    assert sorted(track["lat"][0] for track in tracks) == [10 * k for k in range(count)]
    for track in tracks:
        assert np.ptp(track["lat"]) == 0
        np.testing.assert_array_equal(track["lon"], np.arange(length) / 10)


@pytest.mark.parametrize("heading", ["callsign", "flight_id", "serial", "icao24,callsign"])
@pytest.mark.parametrize(
    "spelling",
    [
        "AB\u00a012",
        "AB 12\u00a0",
        "\u200bAB 12",
        "AB 1\u00ad2\ufeff",
        "ab 12",
        "AB12",
        "ＡＢ　１２",
    ],
)
def test_an_identifier_that_looks_the_same_is_the_same(read, heading, spelling):
    before = "abc123," if "," in heading else ""
    cells = ["AB 12", spelling, "AB 12", "AB 13", "AB 13"]
    tracks = read(f"lon,lat,{heading}\n" + "".join(f"1,2,{before}{cell}\n" for cell in cells))
    assert (tracks.offsets.tolist(), tracks.names.tolist()) == ([0, 3, 5], ["AB 12", "AB 13"])


def test_a_name_keeps_its_symbols(read):
    assert read("lon,lat,callsign\n1,2,№ 5 👩\u200d🔬\n").names.tolist() == ["№ 5 👩\u200d🔬"]
    assert read("lon,lat,callsign\n1,2,\u200bAB\n1,2,AB\n").names.tolist() == ["AB"]
    assert len(read("lon,lat,callsign\n1,2,AB\n1,2,AB\xa0\n".encode("cp1252"))) == 1


def test_a_programs_codes_keep_their_case_and_all_their_digits(read):
    assert len(read("lon,lat,id\n1,2,aB\n1,2,aB\u200b\n1,2,Ab\n1,2,Ab\n")) == 2
    assert len(read("lon,lat,icao24\n1,2,4D2271\n1,2,4d2271\n")) == 1
    tracks = ss.open_tracks(fleet(flight_id=2**60 + np.arange(3)))
    assert tracks.names.tolist() == [str(2**60 + k) for k in range(3)]


def test_a_missing_callsign_is_no_other_flight(read):
    rows = "".join(f"1,2,abc123,{cell}\n" for cell in ("AB12", "None", "\u200b", "AB12"))
    assert read("lon,lat,icao24,callsign\n" + rows).names.tolist() == ["AB12"]


def test_a_row_without_an_identifier_joins_none_of_interleaved_tracks():
    frame = fleet(callsign=["A", "B", "C"]).sort_values("time", kind="stable", ignore_index=True)
    frame.loc[4, "callsign"] = ""
    tracks = ss.open_tracks(frame)
    assert np.diff(tracks.offsets).tolist() == [12, 11, 12, 1]
    assert all(np.ptp(track["lat"]) == 0 for track in tracks)


@pytest.mark.parametrize("heading", ["callsign", "mmsi", "balloon", "member", "anything"])
@pytest.mark.parametrize("labels", [["x", "y", "z"], [7, 8, 9]])
def test_tracks_are_the_same_in_any_order_of_rows(random, heading, labels):
    frame = fleet(**{heading: labels})
    for rows in (frame, frame.sort_values("time"), frame.iloc[random.permutation(len(frame))]):
        assert_is_fleet(ss.open_tracks(rows))


def test_a_column_that_divided_nothing_before_stays_a_variable():
    assert ss.open_tracks(fleet(mmsi=[7, 8, 9])).maximum("mmsi").tolist() == [7, 8, 9]


def test_members_of_one_storm_are_tracks_with_its_name():
    tracks = ss.open_tracks(fleet(storm_id=["S1"] * 3, member=[0, 1, 2]).sort_values("time"))
    assert_is_fleet(tracks)
    assert tracks.names.tolist() == ["S1"] * 3


def test_tracks_with_no_identifier_at_all():
    assert_is_fleet(ss.open_tracks(fleet()))
    assert_is_fleet(ss.open_tracks(fleet().sort_values("time", kind="stable")))
    assert_is_fleet(ss.open_tracks(fleet(2, 2)), 2, 2)
    staggered = fleet().eval("time = time + @pd.to_timedelta(lat, unit='s')", engine="python")
    assert_is_fleet(ss.open_tracks(staggered))
    assert_is_fleet(ss.open_tracks(staggered.assign(thing=staggered.lat).sort_values("time")))
    assert np.diff(ss.open_tracks(fleet().drop([10, 11])).offsets).tolist() == [10, 12, 12]


def test_shuffled_rows_of_several_nameless_tracks_are_not_joined(random):
    assert len(ss.open_tracks(fleet(3, 40).iloc[random.permutation(120)])) == 120


def test_one_track_out_of_order_is_sorted(random):
    frame = fleet(1, 40)
    assert_is_fleet(ss.open_tracks(frame.iloc[random.permutation(40)]), 1, 40)
    assert_is_fleet(ss.open_tracks(pd.concat([frame[20:], frame[:20]])), 1, 40)
    twice = ss.open_tracks(pd.concat([frame, frame]).iloc[random.permutation(80)])
    np.testing.assert_array_equal(twice["lon"], np.repeat(frame["lon"], 2))
    assert len(twice) == 1


def test_what_is_in_order_stays_as_it_is():
    frame = fleet(1, 40)
    coarse = frame.assign(time=minutes(np.arange(40) // 10), tenth=np.arange(40) % 10)
    wrong_clock = frame.assign(time=frame["time"].where(frame.index != 30, START))
    gap = frame.assign(time=frame["time"].where(frame.index != 30))
    for rows in (frame[::-1], coarse, wrong_clock, gap, frame.assign(time=START)):
        track = ss.open_tracks(rows)
        assert (len(track), track["lon"].tolist()) == (1, rows["lon"].tolist())


def test_scattered_rows_of_one_moment_are_separate_points(random):
    lon, lat = random.uniform(0, 40, (2, 50))
    tracks = ss.open_tracks({"time": START, "lon": lon, "lat": lat})
    assert (len(tracks), tracks["lon"].tolist()) == (50, lon.tolist())
    names = [f"W{number}" for number in range(50)]
    assert len(ss.open_tracks({"date": START, "lon": lon, "lat": lat, "waypoint": names})) == 1


@pytest.mark.parametrize(("callsign", "count"), [("DLH4AB", 2), ("DL1ABC", 1), ("VK5QI-11", 1)])
def test_an_airlines_callsign_on_the_next_day_is_another_flight(callsign, count):
    today = fleet(1, callsign=[callsign])
    both = pd.concat([today, today.assign(time=today["time"] + np.timedelta64(1, "D"))])
    assert ss.open_tracks(both).names.tolist() == [callsign] * count
    assert len(ss.open_tracks(both.assign(icao24="abc123"))) == 2


@pytest.mark.parametrize("own_times", [True, False])
def test_openairs_rows_in_any_order_with_or_without_their_own_times(random, own_times):
    frame = fleet(receptor=[1, 1, 2], date=minutes([0, 180, 0])).drop(columns="time")
    frame["hour.inc"] = np.round(-10 * frame["lon"])
    expected = frame["date"] + pd.to_timedelta(frame["hour.inc"], unit="h")
    frame = frame.assign(date2=expected) if own_times else frame
    tracks = ss.open_tracks(frame.sort_values("hour.inc", ascending=False, kind="stable"))
    assert_is_fleet(tracks)
    np.testing.assert_array_equal(tracks.time, expected)
    assert tracks.units_of("hour.inc") == "h"
    assert (
        np.diff(ss.open_tracks(frame.sample(frac=1, random_state=1)).offsets).tolist() == [12] * 3
    )


def test_a_failed_run_of_splitr_is_a_track_apart(read):
    text = "run,receptor,hour_along,traj_dt,lat,lon,height,traj_dt_i,pressure,air_temp\n"
    for age in range(3):
        text += (
            f"1,1,{-age},2020-03-01T0{6 - age}:00:00Z,50,{age},50,2020-03-01T06:00:00Z,990,280\n"
        )
    tracks = read(text + "2,1,NA,NA,NA,NA,NA,NA,NA,NA\n")
    assert (tracks.offsets.tolist(), tracks.units_of("air_temp")) == ([0, 3, 4], "K")
