import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, cut_columns, hybrid, isobaric, plane

import skyslice as ss


def test_sampling_at_grid_points_matches_float64(random):
    dataset, pressures = hybrid(random)
    t = ss.open_fields(dataset)["t"]
    for target in (5, 100, 432.1, 800, 1000):
        expected = cut_columns(dataset["t"].values, pressures, target)
        np.testing.assert_allclose(t.sample(LON, LAT[:, None], target), expected, rtol=1e-6)


def test_a_field_linear_in_each_axis_is_reproduced_on_uneven_axes(random):
    def truth(lon, lat, pressure):
        return 2 * lon - 3 * lat + 0.1 * lon * lat + 20 * np.log(pressure)

    lon, lat, levels = (
        np.sort(random.uniform(*span, 7)) for span in ((-30, 40), (10, 80), (100, 1000))
    )
    t = ss.open_fields(isobaric(truth(lon, lat[:, None], by_level(*levels)), levels, lon, lat))["t"]
    places = [random.uniform(axis[0], axis[-1], 500) for axis in (lon, lat, levels)]
    np.testing.assert_allclose(t.sample(*places), truth(*places), atol=1e-4)
    np.testing.assert_allclose(t.sample(places[0] + 720, *places[1:]), truth(*places), atol=1e-4)


def test_nothing_is_invented_outside_the_data():
    t = ss.open_fields(isobaric(280.0, surface=80_000.0))["t"]
    places = [
        (-0.1, 44, 600),
        (10.1, 44, 600),
        (5, 48.1, 600),
        (5, 44, 499),
        (5, 44, 801),
        (np.nan, 44, 600),
        (5, 44, np.nan),
        (np.inf, 44, 600),
    ]
    assert np.isnan(t.sample(*np.transpose(places))).all()
    assert t.sample([0, 10], [40, 48], [500, 800]).tolist() == [280, 280]


def test_a_global_grid_has_no_seam():
    lon = np.arange(360.0)
    assert plane(lon, lon=lon).sample([-0.25, 359.75], 44, 600).tolist() == [89.75, 89.75]


def test_selecting_times_and_members():
    times = np.array(["2020-01-01T00", "2020-01-01T06"], "datetime64[ns]")
    offsets = xr.DataArray(
        [[1, 2], [3, 4]], {"time": times, "number": [7, 3]}, dims=("time", "number")
    )
    t = ss.open_fields(isobaric(0.0) + offsets)["t"]
    assert t.members == (3, 7)
    assert t.sel(time="2020-01-01T06:00", member=7).sample(5, 44, 600) == 3
    with pytest.raises(
        ss.ArgumentError, match=r"no time 2020-01-01 03:00 UTC. It has 2020-01-01 00:00"
    ):
        t.sel(time="2020-01-01T03:00")
    with pytest.raises(ss.ArgumentError, match="members: 3, 7"):
        t.sel(member=0)


def test_an_unknown_variable_lists_those_present_and_the_nearest():
    with pytest.raises(
        ss.SkysliceError, match=r"Did you mean 'omega'\? Present: t, u, v, omega, q, z"
    ):
        ss.demo_fields()["Omeg"]


def test_a_field_past_the_limit_is_refused_before_it_is_made():
    huge = ss.demo_fields(0.01, levels=137)["t"]
    with pytest.raises(ss.ArgumentError, match=r"limit.*region="):
        huge.read(huge.step_at(None, None))


def test_of_a_huge_field_only_the_part_that_is_needed_is_read():
    huge, coarse = (ss.demo_fields(step, levels=20)["t"] for step in (0.01, 1))
    places = [-1, 0, 1], [50, 51, 50], 500
    np.testing.assert_allclose(huge.sample(*places), coarse.sample(*places), rtol=1e-6)
