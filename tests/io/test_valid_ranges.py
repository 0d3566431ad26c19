"""CF's rule for missing data, which fields and tracks share. All data are synthetic."""

import netCDF4
import numpy as np
import pytest
import xarray as xr

import skyslice as ss

nan = np.nan


def write(file, kind, dims, stored, attributes):
    attributes = dict(attributes)
    variable = file.createVariable("q", kind, dims, fill_value=attributes.pop("_FillValue", None))
    variable.set_auto_maskandscale(False)
    variable[:] = np.array(stored).astype(kind)
    variable.setncatts(attributes)


def as_field(path, kind, stored, attributes):
    lon = np.arange(len(stored)) + 0.0
    xr.Dataset(coords={"lon": lon, "lat": [0.0, 1]}).to_netcdf(path)
    with netCDF4.Dataset(path, "a") as file:
        write(file, kind, ("lat", "lon"), [stored, stored], attributes)
    return ss.open_fields(path)["q"].sample(lon, 0)


def as_track(path, kind, stored, attributes):
    steps = np.arange(len(stored)) + 0.0
    time = "time", steps, {"units": "hours since 2020-01-01"}
    xr.Dataset({"lon": ("time", steps), "lat": ("time", steps)}, {"time": time}).to_netcdf(path)
    with netCDF4.Dataset(path, "a") as file:
        write(file, kind, ("time",), stored, attributes)
    return ss.open_tracks(path)["q"]


def shorts(*numbers):
    return np.array(numbers, "i2")


NCEP = {"scale_factor": np.float32(0.01), "add_offset": np.float32(477.65)}
TENTHS = {"scale_factor": 0.1}
MANY = np.linspace(-40, 20, 13)
CASES = {
    "minimum": ("f4", [-9999, -0.5, -1e-6, 5e3], {"valid_min": 0.0}, [nan, nan, -1e-6, 5e3]),
    "maximum": ("f4", [999, 102, -500], {"valid_max": 100.0}, [nan, 102, -500]),
    "percent": ("f4", [-99, 255, 103], {"valid_range": [0.0, 100.0]}, [nan, nan, 103]),
    "whole": ("i2", [-99, 255, 103, -1], {"valid_range": shorts(0, 100)}, [nan, nan, 103, nan]),
    "kelvin": ("f4", [0, 900, 250], {"valid_min": 150.0, "valid_max": 350.0}, [nan, nan, 250]),
    "text": ("f4", [0, 900, 250], {"valid_range": "150.f, 350.f"}, [nan, nan, 250]),
    "near flag": ("f4", [-99, -92, 90], {"valid_range": [-90.0, 90.0]}, [nan, -92, 90]),
    "top of type": ("u1", [251, 255, 250], {"valid_range": np.uint8([0, 250])}, [nan, nan, 250]),
    "packed": ("i2", [2550, 1030, 7], TENTHS | {"valid_range": shorts(0, 1000)}, [nan, 103, 0.7]),
    "unpacked": ("i2", [2550, 1030, 7], TENTHS | {"valid_range": [0.0, 100]}, [nan, 103, 0.7]),
    "negative scale": ("i2", [-50, 50], {"scale_factor": -1.0, "valid_min": shorts(0)}, [nan, -50]),
    "whole but unpacked": (
        "i2",
        [-22765, -17765, 32000],
        NCEP | {"valid_range": shorts(150, 350)},
        [250, 300, nan],
    ),
    "float but packed": (
        "i2",
        [12500, 15000, 0],
        {"scale_factor": 0.02, "valid_range": [7500.0, 20000.0]},
        [250, 300, nan],
    ),
    "unsigned": (
        "i1",
        [-56, -2, 3, -100],
        {"_Unsigned": "true", "valid_range": np.int8([0, -6]), "missing_value": np.int8(-100)},
        [200, nan, 3, nan],
    ),
    "in other units": ("f4", [*MANY, -999], {"valid_range": [150.0, 350.0]}, [*MANY, nan]),
    "backwards": ("f4", [1, 2], {"valid_range": [9.0, -9.0]}, [1, 2]),
    "several": ("f4", [-1, -2, -3], {"missing_value": [-1.0, -2.0]}, [nan, nan, -3]),
    "default": ("i2", [-32767, 5], {}, [nan, 5]),
    "long default": ("i8", [-(2**63) + 2, 5], {}, [nan, 5]),
    "bytes have none": ("u1", [255, 5], {}, [255, 5]),
    "beside a fill": ("f8", [1e9, 1e9 + 1], {"_FillValue": 1e9}, [nan, 1e9 + 1]),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("read", [as_field, as_track])
@pytest.mark.parametrize("case", CASES)
def test_missing_data(tmp_path, read, case):
    *given, expected = CASES[case]
    np.testing.assert_allclose(read(tmp_path / "data.nc", *given), expected, rtol=1e-6)
