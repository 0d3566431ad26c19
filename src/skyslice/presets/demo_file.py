"""The synthetic forecast as a file, for trying the commands without data of one's own."""

from typing import Any

import numpy as np
import xarray as xr

from skyslice.fields.source import Step
from skyslice.fields.synthetic import demo_fields
from skyslice.io.files import PathLike
from skyslice.io.netcdf_files import library_lock
from skyslice.io.writing import whole_file

_LEVELS = {
    "standard_name": "atmosphere_hybrid_sigma_pressure_coordinate",
    "formula_terms": "ap: ap b: b ps: ps",
    "positive": "down",
}


def write_forecast(path: PathLike) -> None:
    fields = demo_fields(resolution=1, levels=32, region=(-70, 40, 25, 75))
    lead, data = fields["t"], dict[str, Any]()
    for name, field in fields.items():
        volumes = [field.read(Step(field.source, index, 0)) for index in range(len(field.times))]
        words = {
            "long_name": field.long_name,
            "units": field.units,
            "standard_name": field.standard_name,
        }
        array = xr.DataArray(
            np.array([v.values for v in volumes]), dims=("time", "lev", "lat", "lon"), attrs=words
        )
        data[name] = array.squeeze("lev") if field.levels.flat else array
        if field == lead:
            words = {"units": "Pa", "standard_name": "surface_air_pressure"}
            data["ps"] = (
                ("time", "lat", "lon"),
                np.array([v.surface_pressure for v in volumes]),
                words,
            )
    a, b = lead.levels.a, lead.levels.b
    data |= {"ap": ("lev", a, {"units": "Pa"}), "b": ("lev", b)}
    axes = {
        "time": np.array(lead.times),
        "lev": ("lev", a / 1e5 + b, _LEVELS),
        **lead.grid.coordinates(lead.grid.window(None))[1],
    }
    with whole_file(path) as partial, library_lock:
        xr.Dataset(
            data, axes, {"title": "A synthetic forecast", "Conventions": "CF-1.11"}
        ).to_netcdf(partial, engine="netcdf4")
