"""The CPU's and the GPU's samples, read through `values`."""

import os

import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, cut_columns, hybrid, isobaric, plane

import skyslice as ss
from skyslice.gpu.context import gpu
from skyslice.render import volumes

pytestmark = pytest.mark.usefixtures("cut_on_either")


def cut(dataset, pressure, **options):
    return ss.HorizontalSection(pressure, ss.open_fields(dataset)["t"], **options).values()["t"]


@pytest.mark.skipif("EXPECTED_BACKEND" not in os.environ, reason="no back end was asked for")
def test_the_adapter_is_the_one_that_this_run_is_for():
    assert gpu.device.info["backend_type"] == os.environ["EXPECTED_BACKEND"]


def test_interpolation_is_linear_in_log_pressure():
    np.testing.assert_allclose(cut(isobaric(by_level(280, 250)), 700), 269.02, atol=0.005)


@pytest.mark.parametrize("level", range(5))
def test_a_cut_on_a_level_gives_it_although_its_neighbours_are_missing(level):
    levels, values = (1000, 962.3, 500, 7.7, 0.1), np.full(5, np.nan)
    values[level] = 273.25
    assert np.all(cut(isobaric(by_level(*values), levels), levels[level]) == 273.25)


def test_under_ground_and_outside_the_column_is_missing():
    dataset = isobaric(280.0, surface=np.where(LON < 5, 70_000.0, 1e5))
    np.testing.assert_array_equal(cut(dataset, 850).isnull().all("lat"), LON < 5)
    assert cut(dataset, 700).notnull().all()
    assert cut(dataset, 499).isnull().all()
    assert cut(dataset, 851).isnull().all()
    wall = ss.VerticalSection(
        [(0, 44), (10, 44)], ss.open_fields(dataset)["t"], great_circle=False
    ).values()
    np.testing.assert_array_equal(wall["t"].sel(level=850).isnull(), wall["lon"] < 4.5 - 1e-6)


def test_order_and_units_make_no_difference(random):
    values, levels = random.normal(250, 20, (4, len(LAT), len(LON))), np.array([850, 700, 500, 300])
    dataset = isobaric(values, levels)
    variants = [
        dataset.isel(level=[2, 0, 3, 1]),
        dataset.isel(lat=slice(None, None, -1), lon=slice(None, None, -1)),
        dataset.transpose("lon", "level", "lat"),
        isobaric(values, levels * 100, units="Pa"),
    ]
    for variant in variants:
        xr.testing.assert_identical(cut(variant, 620), cut(dataset, 620))


def test_one_missing_column_is_alone_in_being_missing():
    dataset = isobaric(280.0)
    dataset["t"][:, 3, 4] = np.nan
    assert np.argwhere(cut(dataset, 700).isnull().values).tolist() == [[3, 4]]


def test_pascals_are_refused_and_the_layer_stays_usable():
    level = ss.HorizontalSection(700, plane(1.0))
    with pytest.raises(ss.SkysliceError, match=r"hPa is expected.*give 850"):
        level.pressure = 85_000
    assert float(level.values()["pressure"]) == 700


@pytest.fixture(params=["one slab", "many slabs"])
def noise(request, random, monkeypatch):
    if request.param == "many slabs":
        monkeypatch.setattr(volumes, "LARGEST_BINDING", 4 * len(LON) * 138 * 3)
    return hybrid(random, levels=137)


def test_a_level_through_noise_matches_float64(noise):
    dataset, pressures = noise
    level = ss.HorizontalSection(500, ss.open_fields(dataset)["t"])
    for level.pressure in (10, 15.5, 300, 705.3, 900, 1010):
        expected = cut_columns(dataset["t"].values, pressures, level.pressure)
        np.testing.assert_allclose(level.values()["t"], expected, atol=1e-5 * 250, rtol=0)


def test_a_wall_through_noise_matches_float64(noise):
    dataset, pressures = noise
    t = ss.open_fields(dataset)["t"]
    wall = ss.VerticalSection([(-2, 41), (4.4, 47.7), (10, 40)], t, spacing=9000).values()
    assert wall["t"].dims == wall["pressure"].dims == ("level", "point")
    dataset["p"] = dataset["t"].dims, pressures
    expected = dataset.interp(lon=("point", wall["lon"].values), lat=("point", wall["lat"].values))
    np.testing.assert_allclose(wall["t"], expected["t"], rtol=1e-6)
    np.testing.assert_allclose(wall["pressure"], expected["p"], rtol=1e-6)
    np.testing.assert_allclose(
        wall["t"], t.sample(wall["lon"], wall["lat"], wall["pressure"]), rtol=1e-5
    )


def test_a_region_and_a_path_across_the_seam_of_a_global_grid():
    lon = np.arange(360.0)
    t = plane(np.sin(np.radians(lon)), lon=lon)
    level = ss.HorizontalSection(700, t, region=(-3, 2, 42, 44)).values()
    assert (level["lon"].values.tolist(), level["lat"].values.tolist()) == (
        [-3, -2, -1, 0, 1, 2],
        [42, 43, 44],
    )
    wall = ss.VerticalSection([(-3, 43), (3, 45)], t).values()
    for values in (level, wall):
        assert float(abs(values["t"] - np.sin(np.radians(values["lon"]))).max(skipna=False)) < 1e-5


def test_fields_on_different_grids_levels_and_times_keep_their_own_coordinates():
    coarse, fine = ss.demo_fields(10, 5)["t"], ss.demo_fields(5, 8)["u"]
    fields = [fine, coarse.sel(coarse.times[2])]
    for section in (
        ss.HorizontalSection(500, coarse, fields),
        ss.VerticalSection([(0, 0), (9, 9)], coarse, fields),
    ):
        values = section.values()
        assert list(values) == ["t", "u", "t_"]
        assert values["u"].shape != values["t"].shape == values["t_"].shape
        assert values["time_t_"] - values["time"] == np.timedelta64(12, "h")


def test_a_path_or_region_outside_the_domain_is_refused():
    with pytest.raises(ss.ArgumentError, match=r"outside the domain.*0° to 10°E, 40°N to 48°N"):
        ss.VerticalSection([(44, 5), (46, 8)], plane(1.0))
    level = ss.HorizontalSection(700, plane(1.0))
    with pytest.raises(ss.ArgumentError, match="region"):
        level.region = (100, 120, 0, 10)
    assert level.region is None
