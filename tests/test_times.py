import datetime

import cftime
import numpy as np
import pandas as pd
import pytest

import skyslice as ss
from skyslice.base import times


@pytest.mark.parametrize(
    "given",
    [
        "2018-11-15T12:00",
        "2018-11-15 12:00 UTC",
        " 2018-11-15t12z",
        "2018-11-15T13:00+01:00",
        datetime.datetime(2018, 11, 15, 12),
        pd.Timestamp("2018-11-15T07:00", tz="-05:00"),
        np.datetime64("2018-11-15T12", "ns"),
        cftime.DatetimeGregorian(2018, 11, 15, 12),
    ],
)
def test_spellings_of_one_time(given):
    assert times.as_time(given) == np.datetime64("2018-11-15T12:00")


@pytest.mark.parametrize("given", ["", 12, np.datetime64("NaT"), pd.NaT, "2018-13-01"])
def test_what_is_no_time_is_refused(given):
    with pytest.raises(ss.ArgumentError, match="not a time"):
        times.as_time(given)


def test_a_model_calendar_decides_how_days_are_counted():
    march = cftime.DatetimeNoLeap(2020, 3, 1)
    assert times.seconds_between(times.as_time("2020-02-28"), march) == 86_400
    assert (
        times.seconds_between(times.as_time("2001-02-30"), cftime.Datetime360Day(2001, 3, 1))
        == 86_400
    )


@pytest.mark.parametrize(
    "text",
    [
        "2018-11-15T12:00Z", "2018111512", "201811151200", "20181115_12", "2018/11/15 12:00",
        "15.11.2018 12:00", "15/11/2018 13:00 +01:00", "11/15/2018 12:00 PM",
        "15 Nov 2018 12:00 UTC",
    ],
)  # fmt: skip
def test_spellings(text):
    assert times.as_time(text) == np.datetime64("2018-11-15T12:00")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2018", "day or the month"),
        ("18-11-15", "not a time"),
        ("2018-13-01", "not a time"),
        ("", "not a time"),
    ],
)
def test_doubtful_ones_are_refused(text, cause):
    with pytest.raises(ss.ArgumentError, match=cause):
        times.as_time(text)
