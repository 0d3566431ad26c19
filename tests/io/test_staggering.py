"""Winds on the faces and corners of cells, each set of which is a grid of its own."""

import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, isobaric

import skyslice as ss

LEVELS = "level", [850.0, 500.0], {"units": "hPa"}


def east(lon, lat):
    return 10 + np.sin(np.radians(lon)) + lat / 10


def north(lon, lat):
    return np.cos(np.radians(lon)) - lat / 20


def variable(formula, lon, lat, suffix, **attributes):
    axes = {
        "level": LEVELS,
        f"lat{suffix}": (f"lat{suffix}", lat, {"units": "degrees_north"}),
        f"lon{suffix}": (f"lon{suffix}", lon, {"units": "degrees_east"}),
    }
    values = formula(*np.meshgrid(lon, lat)) * by_level(1, 1)
    return xr.DataArray(values, axes, list(axes), attrs=attributes)


def winds(u_shift, v_shift):
    u = variable(east, LON + u_shift[0], LAT + u_shift[1], "_0", standard_name="x_wind")
    v = variable(north, LON + v_shift[0], LAT + v_shift[1], "_1", standard_name="y_wind")
    return xr.Dataset({"u": u, "v": v})


@pytest.mark.parametrize("shifts", [((0.5, 0), (0, 0.5)), ((0.5, -0.5), (0.5, -0.5))])
def test_winds_on_pressure_levels_join_omega_and_the_ground(shifts):
    rest = isobaric(280, surface=8e4)
    rest["omega"] = (0 * rest["t"] - 0.1).assign_attrs(units="Pa s-1")
    fields = ss.open_fields([winds(*shifts), rest])
    expected = east(4.2, 43.3), north(4.2, 43.3)
    np.testing.assert_allclose(fields.wind.sample(4.2, 43.3, 600), expected, atol=1e-4)
    assert np.isnan(fields.wind.sample(4.2, 43.3, 820)).all()
    assert fields.wind.omega.name == "omega"
    assert "potential_temperature" in fields.derived


def test_u_and_v_with_nothing_else():
    wind = ss.open_fields(winds((0.5, 0), (0, 0.5))).wind
    np.testing.assert_allclose(wind.sample(4, 43, 600), (east(4, 43), north(4, 43)), atol=1e-4)


def test_two_models_half_a_cell_apart_keep_their_winds():
    other = winds((0, 0), (0, 0)).merge(isobaric(280))
    fields = ss.open_fields([winds((0.5, 0.5), (0.5, 0.5)), other])
    assert sorted(f.grid.lon[0] for f in fields.values() if f.name[0] == "u") == [0, 0.5]


@pytest.mark.parametrize("first", [-2.5, 2.5, -177.5])
def test_cams_winds_reach_round_the_globe_and_to_the_poles(first):
    lon, lat = np.arange(0.0, 360, 5), np.arange(-90.0, 91, 5)
    dataset = isobaric(280, lon=lon, lat=lat, surface=1e5).assign(
        US=variable(east, lon, lat[1:] - 2.5, "_0", long_name="Zonal wind, staggered", units="m/s"),
        VS=variable(
            north, lon + first, lat, "_1", long_name="Meridional wind, staggered", units="m/s"
        ),
    )
    sigma = "level", [0.85, 0.5], {"standard_name": "atmosphere_sigma_coordinate"}
    u, v = ss.open_fields(dataset.assign_coords(level=sigma)).wind.sample(358, [40, 90], 600)
    np.testing.assert_allclose(u, east(358, np.array([40, 87.5])), atol=2e-3)
    np.testing.assert_allclose(v, north(358, np.array([40, 90])), atol=2e-3)


def test_the_unified_models_two_sets_of_levels_on_one_axis():
    def on(heights, values, name):
        dims, shape = ("model_level_number", "lat", "lon"), (3, len(LAT), len(LON))
        units = "Pa" if name == "air_pressure" else "m s-1"
        attributes = {"standard_name": name, "units": units, "coordinates": heights}
        return dims, np.broadcast_to(by_level(*values), shape), attributes

    height = {"standard_name": "atmosphere_hybrid_height_coordinate"}
    dataset = xr.Dataset(
        {
            "air_pressure": on("level_height", (9e4, 7e4, 5e4), "air_pressure"),
            "u": on("level_height_0", (1, 2, 3), "x_wind"),
        },
        {
            "level_height": ("model_level_number", [1000, 3000, 5500], height),
            "level_height_0": ("model_level_number", [500, 2000, 4200], height),
            "lat": LAT,
            "lon": LON,
        },
    )
    assert "lacks its level 500" in ss.open_fields(dataset).unusable["u"]
    dataset["air_pressure_0"] = on("level_height_0", (95e3, 8e4, 6e4), "air_pressure")
    assert ss.open_fields(dataset)["u"].sample(1, 41, 800) == pytest.approx(2)
