"""Habits of other producers' files, which once gave wrong numbers or none."""

import netCDF4
import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, isobaric

import skyslice as ss

PLANE = ("level", "lat", "lon")


def stored(tmp_path, dataset):
    dataset.to_netcdf(tmp_path / "data.nc")
    return ss.open_fields(tmp_path / "data.nc")


def test_each_variable_has_the_scalar_time_that_it_names(tmp_path):
    days = {"time": np.datetime64("2020-01-01", "ns"), "time_0": np.datetime64("2020-01-02", "ns")}
    dataset = isobaric(1).assign(q=isobaric(2)["t"]).assign_coords(days)
    dataset["t"].encoding["coordinates"], dataset["q"].encoding["coordinates"] = days
    fields = stored(tmp_path, dataset)
    assert [*fields["t"].times, *fields["q"].times] == list(days.values())


@pytest.mark.parametrize("calendar", ["standard", "noleap"])
def test_times_that_a_running_model_has_yet_to_write(calendar):
    time = "time", [6, 9.97e36], {"units": "hours since 2000-01-01", "calendar": calendar}
    t = ss.open_fields(isobaric(1).expand_dims(time=2).assign_coords(time=time))["t"]
    assert [str(each)[11:13] for each in t.times] == ["06"]


def test_gfdl_full_levels_are_not_their_nominal_pressures():
    dataset = isobaric(by_level(250, 280), (480, 835), surface=9e4).rename(level="pfull")
    dataset["pfull"].attrs["long_name"] = "approx full (pressure) level"
    with pytest.raises(ss.UnknownNameError, match="unknown"):
        ss.open_fields(dataset)["t"]
    dataset = dataset.assign(pk=("phalf", [0, 5000, 0]), bk=("phalf", [0.3, 0.6, 1]))
    np.testing.assert_allclose(ss.open_fields(dataset)["t"].sample(1, 41, [430, 745]), [250, 280])


@pytest.mark.parametrize(
    ("units", "factor"),
    [("radian", np.pi / 180), ("degrees_west", -1), ("degrees", 1), ("Degrees", 1)],
)
def test_longitudes_in_other_units(units, factor):
    dataset = isobaric(LON).assign_coords(lon=("lon", LON * factor, {"units": units}))
    assert ss.open_fields(dataset)["t"].sample(2.5, 41, 500) == pytest.approx(2.5)


def test_values_far_outside_the_valid_range_are_missing(tmp_path):
    dataset = isobaric(np.select([LON == 0, LON == 1], [-9999, 101], 50))
    dataset["t"].attrs["valid_range"] = [0.0, 100.0]
    values = stored(tmp_path, dataset)["t"].sample([0, 1, 2], 41, 500)
    np.testing.assert_array_equal(values, [np.nan, 101, 50])


def test_variables_in_groups_are_explained(tmp_path):
    isobaric(1).to_netcdf(tmp_path / "data.nc")
    with netCDF4.Dataset(tmp_path / "data.nc", "a") as file:
        file.createGroup("forecast").createVariable("q", "f4", PLANE)
    assert "group" in ss.open_fields(tmp_path / "data.nc").unusable["/forecast/q"]


def test_a_level_given_twice_is_refused():
    t = ss.open_fields(isobaric([[[250]], [[260]], [[280]]], (500, 500, 850)))["t"]
    with pytest.raises(ss.FileError, match="different values"):
        t.sample(1, 41, 500)


def test_a_list_of_data_sets_is_joined():
    dataset = isobaric(1, surface=7e4)
    t = ss.open_fields([dataset[["t"]].astype(np.float16), dataset[["sp"]]])["t"]
    np.testing.assert_array_equal(t.sample(1, 41, [600, 800]), [1, np.nan])


def test_metgrid_output_starts_with_the_surface_and_has_no_start_date():
    dims, ones = ("num_metgrid_levels", "lat", "lon"), np.ones((len(LAT), len(LON)))
    pressure = by_level(9e4, 1e5, 85e3, 5e4) * ones
    dataset = xr.Dataset(
        {"PRES": (dims, pressure), "TT": (dims, pressure / 400), "Times": "2020-01-02_06:00:00"},
        {"lat": LAT, "lon": LON},
        {"SIMULATION_START_DATE": "0000-00-00_00:00:00"},
    )
    assert ss.open_fields(dataset)["TT"].sample(1, 41, 850) == pytest.approx(212.5)


def test_cosmo_winds_are_brought_from_the_faces_to_the_pressure():
    x, y, ones = np.linspace(-2, 2, 9), np.linspace(-1.5, 1.5, 7), np.ones((3, 7, 9))
    pole = {"grid_north_pole_latitude": 40.0, "grid_north_pole_longitude": -170.0}
    east, north = ({"standard_name": f"grid_{way}ward_wind"} for way in ("east", "north"))
    lon, lat = {"standard_name": "grid_longitude"}, {"standard_name": "grid_latitude"}
    dataset = xr.Dataset(
        {
            "P": (("level", "rlat", "rlon"), by_level(3e4, 5e4, 9e4) * ones, {"units": "Pa"}),
            "U": (("level", "rlat", "srlon"), (x + 10.25) * ones, east),
            "V": (("level", "srlat", "rlon"), (y[:, None] + 5.25) * ones, north),
            "rotated_pole": ((), 0, {"grid_mapping_name": "rotated_latitude_longitude"} | pole),
        },
        {
            "rlon": x,
            "rlat": y,
            "srlon": ("srlon", x + 0.25, lon),
            "srlat": ("srlat", y + 0.25, lat),
        },
    )
    np.testing.assert_allclose(ss.open_fields(dataset).wind.sample(10, 50, 600), (10, 5), atol=1e-3)


def test_a_wind_along_the_grid_blows_toward_greater_x():
    x, y = np.meshgrid(LON, LAT)
    parts = {
        name: (("level", "y", "x"), np.full((2, *x.shape), 5), {"standard_name": f"{name}_wind"})
        for name in "xy"
    }
    dataset = xr.Dataset(
        {"u": parts["x"], "v": parts["y"]},
        {"level": [850, 500], "x": LON, "lon": (("y", "x"), x + y / 100), "lat": (("y", "x"), y)},
    )
    wind = ss.open_fields(dataset.isel(x=slice(None, None, -1))).wind
    np.testing.assert_allclose(wind.sample(5, 44, 600), (5, 5), atol=0.01)


def flat(value, **attributes):
    return ("lat", "lon"), np.full((len(LAT), len(LON)), float(value)), attributes


def maps(**variables):
    return xr.Dataset(variables, {"lat": LAT, "lon": LON})


def test_wgrib2_writes_each_level_as_a_variable():
    words = {"long_name": "Geopotential Height", "units": "m"}
    dataset = maps(
        HGT_0D4mb=flat(54e3, level="0.4 mb", **words),
        HGT_500mb=flat(5500, level="500 mb", **words),
        HGT_tropopause=flat(11e3, level="tropopause", **words),
        HGT_30M0mbaboveground=flat(200, level="30-0 mb above ground", **words),
        HGT_surface=flat(100, level="surface", **words),
    )
    fields = ss.open_fields(dataset)
    assert fields["HGT"].sample(1, 41, np.sqrt(0.4 * 500)) == pytest.approx((54e3 + 5500) / 2)
    assert fields.orography.sample(1, 41) == 100


def test_thredds_puts_heights_on_an_axis_and_surfaces_in_words():
    dataset = maps(
        top=flat(11e3, long_name="Geopotential height @ Tropopause", units="gpm"),
        ground=flat(100, long_name="Geopotential height @ Ground or water surface", units="gpm"),
    )
    heights = isobaric(by_level(9, 3, 8), (100, 10, 80), units="m")["t"]
    for name in "uv":
        words = f"{name}-component of wind @ Specified height level above ground"
        dataset[name] = heights.rename(level="height_above_ground2")
        dataset[name].attrs = {"long_name": words, "units": "m/s"}
    fields = ss.open_fields(dataset)
    assert fields.orography.sample(1, 41) == 100
    assert fields.surface_wind.sample(1, 41) == (3, 3)
    assert fields["u_80m"].sample(1, 41) == 8


def test_the_wind_at_10_m_is_not_the_one_at_100():
    parts = {f"{z}m_{name}_component_of_wind": flat(z) for z in (100, 10) for name in "uv"}
    assert ss.open_fields(maps(**parts)).surface_wind.sample(1, 41) == (10, 10)


def test_grads_keeps_units_in_the_description():
    dataset = isobaric(250).rename(t="tmpprs")
    dataset["tmpprs"].attrs = {"long_name": "** (850 500.. 10) temperature [k] "}
    fields = ss.open_fields(dataset)
    assert (fields["tmpprs"].long_name, fields["tmpprs"].units) == ("temperature", "K")
    assert fields["theta"].sample(1, 41, 500) == pytest.approx(250 * 2 ** (2 / 7))


def test_geos_layers_are_added_up_from_the_top():
    dataset = isobaric(by_level(1, 2, 3), (1, 2, 3), units="layer")
    dataset["DELP"] = (16e3 * dataset["t"]).assign_attrs(units="Pa")
    dataset["t"].attrs["long_name"] = "air_temperature"
    assert ss.open_fields(dataset)["t"].long_name == "air temperature"
    middles = 0.01 + np.array([80, 160 + 160, 480 + 240])
    np.testing.assert_allclose(ss.open_fields(dataset)["t"].sample(1, 41, middles), [1, 2, 3])
    assert "unknown" in ss.open_fields(dataset.isel(level=[1, 2])).unusable["t"]


def test_pressure_levels_in_a_plain_variable():
    dataset = isobaric(by_level(280, 250)).drop_vars("level").rename(level="num_metgrid_levels")
    dataset["LEV"] = "num_metgrid_levels", [85e3, 5e4], {"units": "Pa"}
    assert ss.open_fields(dataset)["t"].sample(1, 41, 500) == 250


JULIAN = {"units": "hours since 2020-02-28 00:00:00", "calendar": "JULIAN"}
START = (), np.datetime64("2019-12-01", "ns"), {"standard_name": "forecast_reference_time"}


@pytest.mark.parametrize(
    ("axis", "values", "attributes", "others"),
    [
        ("time", [-648, 48], JULIAN, {}),
        ("date", [20200201, 20200301], {"units": "1"}, {}),
        ("forecastMonth", [3, 4], {"units": "1"}, {"forecast_reference_time": START}),
    ],
)
def test_times_of_fv3_and_of_monthly_means(axis, values, attributes, others):
    dataset = isobaric(1).expand_dims({axis: 2})
    t = ss.open_fields(dataset.assign_coords({axis: (axis, values, attributes)} | others))["t"]
    assert t.times == (np.datetime64("2020-02-01"), np.datetime64("2020-03-01"))
