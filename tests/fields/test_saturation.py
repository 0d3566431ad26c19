"""Relative humidity over water, over ice, and over ECMWF's and the GFS's blends."""

import numpy as np
import pytest
import xarray as xr
from grib_samples import message, opened

import skyslice as ss

KELVINS = np.array([220.0, 240, 262, 285])


def over_water(t):  # Murphy and Koop (2005), in Pa
    far = 53.878 - 1331.22 / t - 9.44523 * np.log(t) + 0.014025 * t
    near = 54.842763 - 6763.22 / t - 4.210 * np.log(t) + 0.000367 * t
    return np.exp(near + np.tanh(0.0415 * (t - 218.8)) * far)


def over_ice(t):
    return np.exp(9.550426 - 5723.265 / t + 3.53068 * np.log(t) - 0.00728332 * t)


def column(of_file, **own):
    level = "level", [250, 400, 700, 1000], {"units": "hPa"}
    t = xr.DataArray(
        KELVINS[:, None, None] + np.zeros((2, 2)), {"level": level, "lat": [0, 1], "lon": [0, 1]}
    )
    r = (0 * t + 80).assign_attrs(units="%", **own)
    return ss.open_fields(xr.Dataset({"t": t.assign_attrs(units="K"), "r": r}, attrs=of_file))


@pytest.mark.parametrize(
    ("of_file", "own", "liquid"),
    [
        ({"summary": "Its boundaries are ECMWF's"}, {}, [1, 1, 1, 1]),
        ({"GRIB_centre": "ecmf"}, {}, [0, 0, (11.84 / 23) ** 2, 1]),
        ({"source": "Analysis from GFS"}, {}, [0, 0, 8.84 / 20, 1]),
        ({"GRIB_centre": "ecmf"}, {"saturation": "water"}, [1, 1, 1, 1]),
        ({}, {"long_name": "Relative humidity with respect to ice"}, [0, 0, 0, 0]),
    ],
)
def test_dew_points_and_humidity_over_ice_follow_the_producer(of_file, own, liquid):
    fields, liquid = column(of_file, **own), np.array(liquid)
    vapour = 0.8 * (liquid * over_water(KELVINS) + (1 - liquid) * over_ice(KELVINS))
    again = ss.open_fields(fields.to_xarray(["t", "r"]))
    for data in (fields, again):
        for dewpoint in (
            ss.Sounding((0.5, 0.5), data).values().dewpoint.values,
            data["dewpoint"].sample(0.5, 0.5, [250, 400, 700, 1000]),
        ):
            assert over_water(dewpoint) == pytest.approx(vapour, rel=0.04)
        found = data["rh_ice"].sample(0.5, 0.5, [250, 400, 700])
        assert found == pytest.approx(100 * vapour[:3] / over_ice(KELVINS[:3]), rel=0.04)


@pytest.mark.parametrize(
    ("centre", "process", "saturation"), [(98, 154, "ECMWF"), (7, 96, "GFS"), (7, 84, "water")]
)
def test_grib_names_the_producer(tmp_path, centre, process, saturation):
    keys = {"centre": centre, "generatingProcessIdentifier": process}
    fields = opened(tmp_path, message(50, **keys, parameterCategory=1, parameterNumber=1))
    assert fields["r"].to_xarray().attrs.get("saturation", "water") == saturation


def test_era5s_relative_humidity_gives_its_specific_humidity(corpus):
    with xr.open_dataset(corpus / "fields/era5_pl_upper_urals_int16.nc") as file:
        found = ss.open_fields(file[["t", "r"]])["specific_humidity"].to_xarray().values
        stored = ss.open_fields(file)["q"].to_xarray().values
    assert np.median(found / stored) == pytest.approx(1, abs=0.01)
