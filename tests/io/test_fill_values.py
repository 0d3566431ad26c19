"""Values that stand for missing data, and values that only look so."""

import netCDF4
import numpy as np
import pytest
from synthetic_data import isobaric

import skyslice as ss

PACKED = {"scale_factor": np.float32(0.01), "add_offset": np.float32(250)}


def sampled(tmp_path, kind, stored, attributes):
    """The two `stored` numbers go into the file as they are, at 0°E and east of it."""
    isobaric(0).drop_vars("t").to_netcdf(tmp_path / "data.nc")
    with netCDF4.Dataset(tmp_path / "data.nc", "a") as file:
        variable = file.createVariable("x", kind, ("level", "lat", "lon"))
        variable.set_auto_maskandscale(False)
        variable[..., 0], variable[..., 1:] = stored
        variable.setncatts(attributes)
    return ss.open_fields(tmp_path / "data.nc")["x"].sample([0, 1], 41, 500)


@pytest.mark.filterwarnings("ignore:WARNING. missing_value")
@pytest.mark.parametrize(
    ("kind", "stored", "attributes"),
    [
        *(("f4", (fill, 250), {}) for fill in (9.96921e36, 1e35, 9.999e20, 1e20, -9.99e8, -9e33)),
        ("f8", (np.float32(1e20), 250), {}),
        ("f4", (-9999, 250), {"units": "m/s"}),
        ("f4", (-999.9, 250), {"units": "mm"}),
        ("f4", (9999, 250), {"units": "K"}),
        ("f4", (-99999, 250), {"units": "m"}),
        ("i2", (-32767, 0), PACKED),
        ("i4", (-2147483647, 250), {}),
        ("f4", (-99, 250), {"missing_value": "-99.f"}),
        ("i2", (-9999, 0), PACKED | {"missing_value": "-9999"}),
        ("f4", (-99.9, 250), {"missing_value": -99.9}),
        ("f8", (-99.9, 250), {"missing_value": np.float32(-99.9)}),
        ("f4", (-999, 250), {"valid_min": 150.0, "valid_max": 350.0}),
    ],
)
def test_fill_values_are_missing(tmp_path, kind, stored, attributes):
    np.testing.assert_allclose(sampled(tmp_path, kind, stored, attributes), [np.nan, 250])


@pytest.mark.filterwarnings("ignore:WARNING. missing_value")
@pytest.mark.parametrize(
    ("kind", "stored", "attributes", "expected"),
    [
        ("f4", (1.0001e20, 2.5e25), {"units": "m-3"}, (1.0001e20, 2.5e25)),
        ("f4", (-999, -9999), {"units": "m"}, (-999, -9999)),
        ("f4", (0, 1), {"missing_value": "none"}, (0, 1)),
        ("i2", (-32766, 0), PACKED, (-77.66, 250)),
        ("i2", (-32767, 0), PACKED | {"missing_value": np.int16(32766)}, (-77.67, 250)),
        ("i2", (0, 0), {"scale_factor": 0.0, "add_offset": 7.0, "missing_value": -32767}, (7, 7)),
        ("i2", (-32767, 32767), {"scale_factor": 9 / 65534, "add_offset": 5.5}, (1, 10)),
    ],
)
def test_what_could_be_data_is_kept(tmp_path, kind, stored, attributes, expected):
    np.testing.assert_allclose(sampled(tmp_path, kind, stored, attributes), expected, rtol=1e-6)
