"""Each step of a sum, mean or extreme says over which span of time it was taken."""

import numpy as np
import pytest
import xarray as xr
from grib_samples import caption_of, info_of, message, opened, series_of, total
from synthetic_data import isobaric

import skyslice as ss

RUN, HOUR = np.datetime64("2020-01-02T06", "us"), np.timedelta64(1, "h")


def spans_of(field):
    periods = field.source.periods
    return [each and ((each.start - RUN) / HOUR, (each.end - RUN) / HOUR) for each in periods]


@pytest.mark.parametrize("edition", [1, 2])
def test_sums_in_buckets(tmp_path, capsys, edition):
    spans = [(0, 3), (0, 6), (6, 9), (6, 12)]
    messages = [total(b - a, a, b) for a, b in spans]
    if edition == 1:
        rain = {"centre": 7, "table2Version": 2, "indicatorOfParameter": 61}
        keys = {"edition": 1, "flat": True, **rain, "timeRangeIndicator": 4}
        messages = [message(b - a, **keys, P1=a, P2=b) for a, b in spans]
    (rain,) = opened(tmp_path, *messages).values()
    assert series_of(rain) == [3, 6, 3, 6]
    assert spans_of(rain) == spans_of(rain * 2) == spans
    assert "sum over its own period: 0–3 h, 0–6 h, 6–9 h, 6–12 h" in info_of(
        capsys, tmp_path / "data"
    )
    assert "sum over the 6 h since the run" in caption_of(rain, RUN + 6 * HOUR)
    assert "sum over the past 3 h" in caption_of(rain, RUN + 9 * HOUR)


@pytest.mark.parametrize("start", [0, 45])
def test_a_sum_over_15_minutes_says_so_once(tmp_path, start):
    messages = total(1, start, start + 15, unit=0), total(4, start - 45, start + 15, unit=0)
    caption = caption_of(opened(tmp_path, *messages)["tp_15min" if start else "tp"])
    assert caption.count("15 min") == 1
    assert "15h" not in caption
    assert "15 h" not in caption


@pytest.mark.parametrize("order", [1, -1])
def test_totals_from_the_start_beside_buckets(tmp_path, order):
    spans = [(0, 3), (0, 3), (0, 6), (0, 6), (0, 9), (6, 9), (0, 12), (6, 12)]
    fields = opened(tmp_path, *(total(b - a, a, b) for a, b in spans[::order]))
    assert {name: spans_of(field) for name, field in fields.items()} == {
        "tp": [(0, 3), (0, 6), (0, 9), (0, 12)],
        "tp_3h": [(0, 3), (6, 9)],
        "tp_6h": [(0, 6), (6, 12)],
    }


def test_a_sum_joins_a_step_0_that_is_coded_as_an_instant(tmp_path):
    rain = {"edition": 1, "flat": True, "centre": 7, "table2Version": 2, "indicatorOfParameter": 61}
    fields = opened(tmp_path, message(0, **rain), message(3, **rain, timeRangeIndicator=4, P2=3))
    assert [series_of(field) for field in fields.values()] == [[0, 3]]


def test_a_step_of_months_follows_the_calendar(tmp_path):
    t = opened(tmp_path, message(1, indicatorOfUnitOfTimeRange=3, forecastTime=1))["t"]
    assert t.times == (np.datetime64("2020-02-02T06"),)


@pytest.mark.parametrize("in_memory", [False, True])
def test_cf_time_bounds_with_cell_methods(tmp_path, capsys, in_memory):
    dataset = isobaric(1).expand_dims(time=[3.0, 9])
    dataset["time"].attrs = {"units": "hours since 2020-01-02 06:00", "bounds": "time_bnds"}
    dataset["time_bnds"] = ("time", "nv"), [[0, 3], [6, 12]]
    dataset["instant"] = dataset["t"].assign_attrs(cell_methods="area: mean time: point")
    dataset["t"].attrs["cell_methods"] = "area: mean time: maximum (interval: 1 hr)"
    dataset.to_netcdf(path := tmp_path / "data.nc")
    fields = ss.open_fields(xr.load_dataset(path) if in_memory else path)
    assert spans_of(fields["t"]) == [(0, 3), (6, 12)]
    assert spans_of(fields["instant"]) == [None, None]
    assert "maximum over the past 3 h" in caption_of(fields["t"], RUN + 3 * HOUR)
    middle = caption_of(fields["t"], RUN + 9 * HOUR)
    assert "maximum from 2020-01-02 12:00 to 2020-01-02 18:00 UTC" in middle
    assert "6 h to 2020-01-02 18:00 UTC" in info_of(capsys, path)
