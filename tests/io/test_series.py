"""One series stays one field however its parts are written, and two stay two."""

import numpy as np
import pytest
import xarray as xr
from grib_samples import message, opened, series_of, total, value_of, values_of
from synthetic_data import by_level, isobaric

import skyslice as ss

GUST = {"parameterCategory": 2, "parameterNumber": 22}


def step(value, hour, units="K", attributes=None, **single):
    """Make a synthetic map of `tas` at one time."""
    axes = {"time": [np.datetime64("2024-01-01") + np.timedelta64(hour, "h")]}
    axes |= {"lat": [40.0, 42], "lon": [0.0, 2]}
    tas = xr.DataArray(np.full((1, 2, 2), float(value)), axes, attrs=attributes)
    return tas.assign_attrs(units=units).assign_coords(single).to_dataset(name="tas")


def every_value(*sources):
    return {
        name: [field.sel(time).sample(1, 41) for time in field.times]
        for name, field in ss.open_fields(list(sources)).items()
    }


def test_member_0_of_an_ensemble_whose_size_is_not_given(tmp_path):
    keys = {"edition": 1, "localDefinitionNumber": 1, "marsType": "fc"}
    members = [message(250 + n, **keys, marsStream="mmsf", number=n) for n in range(3)]
    fields = opened(tmp_path, *members, message(260, **keys, marsStream="oper", number=0))
    assert values_of(fields) == {"t": 250, "t_deterministic": 260}
    assert fields["t"].members == (0, 1, 2)
    assert value_of(fields["t"].mean()) == 251


def test_an_instant_at_step_0_joins_the_extremes_that_follow(tmp_path):
    first = message(1, flat=True, centre=7, **GUST)
    maxima = [total(hours, 0, hours, process=2, centre=7, **GUST) for hours in (3, 6)]
    fields = opened(tmp_path, first, *maxima)
    assert list(fields) == ["gust"]
    assert series_of(fields["gust"]) == series_of(fields["gust_max"]) == [1, 3, 6]


def test_later_instants_stay_apart_from_extremes(tmp_path):
    instants = [message(1, flat=True, centre=7, step=hours, **GUST) for hours in (0, 3)]
    fields = opened(tmp_path, *instants, total(6, 0, 6, process=2, centre=7, **GUST))
    assert values_of(fields) == {"gust": 1, "gust_max": 6}


@pytest.mark.parametrize("hour", [0, 6])
@pytest.mark.parametrize(
    ("name", "units"), [("height", "m"), ("depth", "cm"), ("threshold", "K"), ("percentile", "")]
)
def test_files_with_different_single_coordinates(name, units, hour):
    first = step(250, 0, **{name: ((), 2, {"units": units})})
    second = step(280, hour, **{name: ((), 90, {"units": units})})
    assert every_value(first, second) == {"tas": [250], f"tas_{name}_90{units}": [280]}


@pytest.mark.parametrize("hour", [0, 6])
def test_files_with_different_cell_methods(tmp_path, hour):
    least = step(250, 0, attributes={"cell_methods": "time: minimum"})
    most = step(280, hour, attributes={"cell_methods": "area: mean time: maximum"})
    least.to_netcdf(tmp_path / "a.nc")
    most.to_netcdf(tmp_path / "b.nc")
    assert every_value(tmp_path / "a.nc", tmp_path / "b.nc") == {"tas": [250], "tas_maximum": [280]}


@pytest.mark.parametrize("key", ["source_id", "GRIB_centre"])
def test_two_models_on_one_grid(key):
    first, second = step(250, 0).assign_attrs({key: "a"}), step(280, 6).assign_attrs({key: "b"})
    assert every_value(first, second) == {"tas": [250], "tas_b": [280]}


@pytest.mark.parametrize(
    ("attributes", "name"),
    [
        ({"cell_methods": "realization: mean"}, "tas_mean"),
        ({"GRIB_dataType": "em"}, "tas_mean"),
        ({"cell_methods": "realization: standard_deviation"}, "tas_ensemble_standard_deviation"),
    ],
)
def test_a_statistic_of_the_members_is_not_one_of_them(attributes, name):
    members = [step(250 + number, 0, realization=number) for number in (1, 2, 3)]
    fields = ss.open_fields([step(1, 0, attributes=attributes), *members])
    assert values_of(fields) == {"tas": 251, name: 1}
    assert value_of(fields["tas"].mean()) == 252


@pytest.mark.parametrize("half", ["ilev", "lev_2", "z_w"])
def test_w_on_half_levels_joins_the_layers(half):
    def column(dim, values, units, standard_name):
        stored = np.broadcast_to(by_level(*values), (len(values), 2, 2))
        return (dim, "lat", "lon"), stored, {"units": units, "standard_name": standard_name}

    variables = {
        "pres": column("lev", (4e4, 5e4, 6e4), "Pa", "air_pressure"),
        "w": column(half, (0, 1, 3, 9), "m s-1", "upward_air_velocity"),
    }
    dataset = xr.Dataset(variables, {"lat": [40.0, 42], "lon": [0.0, 2]})
    assert value_of(ss.open_fields(dataset)["w"]) == 2


def test_what_one_file_leaves_unsaid_or_spells_otherwise_parts_nothing():
    said = step(1, 0, "m/s", {"cell_methods": "time: mean"}, height=((), 10, {"units": "m"}))
    spelt = step(2, 6, "m s**-1", height=((), 10.0, {"units": "meters"}), month=1)
    assert every_value(said, spelt, step(3, 12, "m s-1", month=2)) == {"tas": [1, 2, 3]}


def test_versions_that_differ_are_not_mixed():
    dataset = isobaric(0.0) + xr.DataArray([6.0, 7], {"expver": [1, 5]})
    with pytest.raises(ss.FileError, match="expver"):
        ss.open_fields(dataset)["t"].sample(1, 41, 600)


@pytest.mark.parametrize(
    ("title", "celsius"),
    [
        ("Surface temperature anomaly", 10),
        ("Dew point depression", 10),
        ("Bias-corrected temperature", -263.15),
    ],
)
def test_a_difference_that_only_its_long_name_tells(title, celsius):
    field = ss.open_fields(step(10, 0, attributes={"long_name": title}))["tas"]
    assert field.to("degC").sample(1, 41) == pytest.approx(celsius)


def test_whole_degrees_from_1_under_ncls_names():
    axes = {
        "g0_lat_0": ("g0_lat_0", [1.0, 2, 3], {"units": "degrees_north"}),
        "g0_lon_1": ("g0_lon_1", [1.0, 2, 3], {"units": "degrees_east"}),
    }
    dataset = xr.Dataset({"t": (tuple(axes), np.arange(9.0).reshape(3, 3))}, axes)
    assert ss.open_fields(dataset)["t"].sample(3, 2) == 5
