"""CDO labels every u from GRIB as eastward."""

import numpy as np
import pytest
import xarray as xr

import skyslice as ss


def westerly(command):
    """Make a synthetic wind as CDO writes it, on a Lambert grid far from its central meridian."""
    mapping = {
        "grid_mapping_name": "lambert_conformal_conic",
        "standard_parallel": 30.0,
        "longitude_of_central_meridian": 0.0,
    }
    axes = {name: (name, [1e6, 1.1e6, 1.2e6], {"units": "m"}) for name in "xy"}
    dataset = xr.Dataset({"crs": ((), 0, mapping)}, axes, {"CDI": "2.4", "history": command})
    for name, direction, speed in (("u", "eastward", 10.0), ("v", "northward", 0.0)):
        said = {"standard_name": f"{direction}_wind", "units": "m s-1", "param": "2.2.0"}
        said["long_name"] = f"{name.upper()} component of wind"
        dataset[name] = ("y", "x"), np.full((3, 3), speed), said | {"grid_mapping": "crs"}
    return dataset


def test_a_copy_does_not_say_which_way_its_winds_run():
    fields = ss.open_fields(westerly("cdo -f nc copy in.grib out.nc"))
    with pytest.raises(ss.SkysliceError, match="winds="):
        _ = fields.surface_wind


@pytest.mark.parametrize("operator", ["remapbil,grid.txt", "-f nc -remapcon2,grid.txt"])
def test_remapped_winds_do_not_run_along_their_new_grid(operator):
    wind = ss.open_fields(westerly(f"cdo {operator} in.grib out.nc")).surface_wind
    middle = wind.u.grid.lonlat(np.ones(1), np.ones(1))
    np.testing.assert_allclose([wind.u.sample(*middle), wind.v.sample(*middle)], [[10], [0]])
