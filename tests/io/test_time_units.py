"""Time units, as fields and tracks read them from synthetic files and data sets."""

import cftime
import numpy as np
import pytest
import xarray as xr
from synthetic_data import isobaric

import skyslice as ss
from skyslice.base import times
from skyslice.io import time_units


def field_at(counts, **attributes):
    dataset = isobaric(1.0).expand_dims(time=len(counts))
    return dataset.assign_coords(time=("time", counts, attributes))


def track_at(counts, **attributes):
    place = "time", np.arange(len(counts), dtype=float)
    return xr.Dataset({"lon": place, "lat": place}, {"time": ("time", counts, attributes)})


def field_times(dataset):
    return [times.iso(time) for time in ss.open_fields(dataset)["t"].times]


def track_times(dataset):
    return [times.iso(time) for time in ss.open_tracks(dataset).time]


SPELLINGS = [
    ("2020-01-01 15:00:00 0:00", "2020-01-01T15:00:00"),
    ("2020-01-01 15:00:00 -6", "2020-01-01T21:00:00"),
    ("2020-01-01 15:00:00 -6:00", "2020-01-01T21:00:00"),
    ("2020-01-01 15:00:00 2", "2020-01-01T13:00:00"),
    ("2020-01-01 15:00:00 5:30", "2020-01-01T09:30:00"),
    ("2020-01-01 15:00:00 530", "2020-01-01T09:30:00"),
    ("2020-01-01 15:00:00 -0330", "2020-01-01T18:30:00"),
    ("2020-01-01T15:00:00+11", "2020-01-01T04:00:00"),
    ("2020-01-01 15:00:00 UTC", "2020-01-01T15:00:00"),
    ("2020-01-01 15:00:00 UTC+2", "2020-01-01T13:00:00"),
    ("2020-1-1 15:0:0Z", "2020-01-01T15:00:00"),
    ("2020-1-1 15", "2020-01-01T15:00:00"),
    ("2020-01-01 15:00 with standard calendar", "2020-01-01T15:00:00"),
    ("2020-01-01 15:00:00.0 (UTC)", "2020-01-01T15:00:00"),
    ("2020-01-01 15:00:00.25", "2020-01-01T15:00:00.250000"),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("calendar", ["standard", "noleap"])
@pytest.mark.parametrize(("origin", "expected"), SPELLINGS)
def test_fields_and_tracks_agree_on_an_origin_also_after_xarray(origin, expected, calendar):
    attributes = {"units": f"seconds since {origin}", "calendar": calendar}
    field, track = field_at([0], **attributes), track_at([0, 1], **attributes)
    assert field_times(field) == field_times(xr.decode_cf(field)) == [expected]
    assert track_times(track)[0] == track_times(xr.decode_cf(track))[0] == expected


@pytest.mark.parametrize(
    ("count", "units", "calendar", "expected"),
    [
        (1, "hours since 2020-02", "", "2020-02-01T01:00:00"),
        (1, "Days Since 2020", "", "2020-01-02T00:00:00"),
        (1, "h since 20200201T0630", "", "2020-02-01T07:30:00"),
        (1, "min since 2020-02-01_06:30:00", "", "2020-02-01T06:31:00"),
        (1, "days after 2020-02-01", "", "2020-02-02T00:00:00"),
        (1, "days since 1 Feb 2020", "", "2020-02-02T00:00:00"),
        (1, "days since 2020-02-01.", "", "2020-02-02T00:00:00"),
        (2_458_850.5, "days since -4713-01-01 12:00", "", "2020-01-02T00:00:00"),
        (2, "weeks since 2020-02-01", "", "2020-02-15T00:00:00"),
        (2, "3 hours since 2020-02-01", "", "2020-02-01T06:00:00"),
        (1, "months since 2020-01-31", "", "2020-02-29T00:00:00"),
        (1.5, "months since 1960-01-01", "360", "1960-02-16T00:00:00"),
        (3, "years since 2017-07-01", "", "2020-07-01T00:00:00"),
        (1500, "ms since 2020-01-01", "", "2020-01-01T00:00:01.500000"),
        (1_600_000_000_250_000_000, "ns since 1970-1-1", "", "2020-09-13T12:26:40.250000"),
        # The mixed calendar's first day is two days before the proleptic one's.
        (737_426, "days since 1-1-1 00:00:0.0", "", "2020-01-01T00:00:00"),
        (737_424, "days since 1-1-1", "proleptic_gregorian", "2020-01-01T00:00:00"),
        (365 * 2020, "days since 0000-01-01", "365_day", "2020-01-01T00:00:00"),
        (2, "days since 2021-02-28", "all_leap", "2021-03-01T00:00:00"),
        (1, "days since 2020-02-28 with noleap calendar", "", "2020-03-01T00:00:00"),
        (2, "seconds since 2016-12-31 23:59:59", "utc", "2017-01-01T00:00:00"),
        (37, "seconds since 2020-01-01", "tai", "2020-01-01T00:00:00"),
    ],
)
def test_steps_and_calendars(count, units, calendar, expected):
    assert field_times(field_at([count], units=units, calendar=calendar)) == [expected]
    assert track_times(track_at([count] * 2, units=units, calendar=calendar))[0] == expected


@pytest.mark.parametrize(
    ("units", "calendar", "cause"),
    [
        ("hours since 2020-01-01 15:00 EST", "", "no offset from UTC"),
        ("hours since 2020-01-01 03:00 pm", "", "no offset from UTC"),
        ("hours since 2020-01-01 15:00 local time", "", "no offset from UTC"),
        ("m since 2020-01-01", "", "no unit of time"),
        ("days since 2021-02-29", "", "does not exist"),
        ("days since 0000-01-01", "", "does not exist"),
        ("days since 01/02/2020", "", "is no date"),
        ("days since 2020-01-01", "mars", "no known dates"),
    ],
)
def test_what_cannot_be_known_is_refused_with_the_cause(units, calendar, cause):
    assert cause in ss.open_fields(field_at([0, 1], units=units, calendar=calendar)).unusable["t"]
    with pytest.raises(ss.SkysliceError, match=cause):
        ss.open_tracks(track_at([0, 1], units=units, calendar=calendar))


def test_steps_under_a_second_apart_stay_apart():
    dataset = field_at(np.array([0, 0.25, 0.5]) / 60, units="minutes since 2020-01-01")
    assert [time[17:21] for time in field_times(dataset)] == ["00", "00.2", "00.5"]


def test_units_that_are_only_a_wish_for_writing_move_nothing():
    dataset = field_at(np.array(["2020-01-01T15"], "datetime64[ns]"))
    dataset["time"].encoding["units"] = "seconds since 2020-01-01 15:00:00 0:00"
    assert field_times(dataset) == ["2020-01-01T15:00:00"]


def forecast(units):
    run = (), np.datetime64("2020-01-31", "ns"), {"standard_name": "forecast_reference_time"}
    step = "step", [2000], {"units": units}
    return isobaric(1.0).expand_dims("step").assign_coords(step=step, reftime=run)


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        ("ms", "2020-01-31T00:00:02"),
        ("minutes", "2020-02-01T09:20:00"),
        ("months", "2186-09-30T00:00:00"),
    ],
)
def test_units_of_forecast_steps(units, expected):
    assert field_times(forecast(units)) == [expected]


def test_a_step_in_m_is_not_guessed():
    assert "'m' is no unit of time" in ss.open_fields(forecast("m")).unusable["t"]


@pytest.mark.parametrize("calendar", ["standard", "julian", "noleap", "all_leap", "360_day"])
def test_random_counts_agree_with_cftime(calendar):
    random = np.random.default_rng(1)
    for _ in range(30):
        year, month, day, hour, zone = random.integers([2, 1, 1, 0, -12], [1500, 13, 29, 24, 13])
        counts = random.integers(0, 10**9, 4)
        unit = time_units.read(f"minutes since {year}-{month}-{day} {hour}:0 {zone}", calendar)
        plain = f"minutes since {year:04}-{month:02}-{day:02} {hour:02}:00:00"
        expected = cftime.num2date(counts - 60 * zone, plain, calendar)
        assert list(map(times.iso, unit.model_dates(counts))) == list(map(times.iso, expected))


def test_a_bad_start_of_the_forecast_costs_only_itself():
    start = (), 0, {"units": "hours since 0000-00-00", "standard_name": "forecast_reference_time"}
    dataset = field_at([6], units="hours since 2020-01-01").assign_coords(reftime=start)
    assert field_times(dataset) == ["2020-01-01T06:00:00"]


def test_times_with_no_origin_say_so():
    assert "gives no dates" in ss.open_fields(field_at([0, 6], units="hours")).unusable["t"]


def test_a_calendar_in_words_that_xarray_passed_over():
    track = xr.decode_cf(track_at([0, 1], units="days since 2020-02-28 00:00 with noleap calendar"))
    assert track_times(track) == ["2020-02-28T00:00:00", "2020-03-01T00:00:00"]
