"""Synthetic ICARTT and NASA Ames files."""

import numpy as np
import pytest

import skyslice as ss

pytestmark = pytest.mark.filterwarnings("error")

PLACE = ["Lat, degrees_N", "Lon, degrees_E"]


def icartt(variables, rows, first="Time_Start, seconds", scale=1, missing=-9999, comments=()):
    count = len(variables)
    lines = [
        *["Synthetic"] * 4, "1, 1", "2019, 12, 30, 2020, 02, 01", "0", first, str(count),
        ", ".join(["1"] * (count - 1) + [str(scale)]), ", ".join([str(missing)] * count),
        *variables, "0", str(len(comments) + 1), *comments, "names",
    ]  # fmt: skip
    table = [", ".join(map(str, row)) for row in rows]
    return "\n".join([f"{len(lines) + 1}, 1001, V02_2016", *lines, *table, ""])


def stamps(tracks):
    return np.datetime_as_string(tracks.time, "s").tolist()


def test_standard_names_say_which_variables_place_the_points(read):
    variables = [
        "Time_Stop, seconds, Time_Stop, End of the sample",
        "Time_Mid, seconds, Time_Mid",
        "NAV_Y, degree, Platform_Latitude_InSitu_None, North, from the navigation unit",
        "NAV_X, degree, Platform_Longitude_InSitu_None",
        "INS_H, ft, Platform_AltitudePressure_InSitu_None",
        "MMS_1, hPa, Met_StaticPressure_InSitu_None",
    ]
    track = read(icartt(variables, [(60, 70, 65, 10, 20, 1000, 9770)], scale=0.1))
    assert [track[name][0] for name in ("lon", "lat", "height", "pressure")] == [20, 10, 304.8, 977]
    assert track.height_reference == "pressure altitude"
    assert (stamps(track), track["Time_Mid"][0]) == (["2019-12-30T00:01:00"], 65)


@pytest.mark.parametrize(
    "comments",
    [[], ["ULOD_FLAG: N/A", "LLOD_FLAG: -8888"], ["ULOD_FLAG: -7777, -7777, -77777"]],
)
def test_flags_of_any_length_are_gaps_before_scaling(read, comments):
    values = [-99999, -88888, -77777, -8888, -88880, 5]
    rows = [(second, 10, 20, value) for second, value in enumerate(values)]
    text = icartt([*PLACE, "O3, ppbv"], rows, scale=0.1, missing=-99999, comments=comments)
    np.testing.assert_array_equal(read(text)["O3"], [*[np.nan] * 4, -8888, 0.5])


def test_a_merged_campaign_is_divided_into_its_flights(read):
    rows = [(86_390, 364), (86_410, 364), (50_000, 365), (50_010, 365), (86_390, 2), (10, 3)]
    tracks = read(icartt(["JDAY, days", *PLACE], [(*row, 10, 20) for row in rows], "UTC, s"))
    assert tracks.offsets.tolist() == [0, 2, 4, 6]
    assert stamps(tracks)[1::2] == [
        "2019-12-31T00:00:10",
        "2019-12-31T13:53:30",
        "2020-01-03T00:00:10",
    ]


def test_a_first_column_of_days_of_the_year(read):
    track = read(icartt(PLACE, [(364.5, 10, 20), (365.25, 11, 20)], "Day of year (days)"))
    assert stamps(track) == ["2019-12-30T12:00:00", "2019-12-31T06:00:00"]


def test_a_first_column_of_pressures_is_no_time(read):
    track = read(icartt(PLACE, [(1000, 10, 20), (900, 10, 20)], "Pressure (hPa)"))
    assert (track.time, track["pressure"].tolist()) == (None, [1000, 900])


@pytest.mark.parametrize("index", [1010, 2110, 2160, 2310])
def test_other_formats_are_named(read, index):
    with pytest.raises(ss.FileError, match=f"line 1: this is format {index}"):
        read(icartt(PLACE, [(0, 10, 20)]).replace("1001", str(index)))
