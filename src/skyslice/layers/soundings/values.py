"""A sounding's numbers as an xarray data set."""

import numpy as np
import xarray as xr

from skyslice.layers.soundings.analysis import Analysis
from skyslice.layers.soundings.reading import Column, Site

# The CF standard name and the units of each variable on levels, and its name at the surface.
_ON_LEVELS = {
    "temperature": ("air_temperature", "K", "temperature_2m"),
    "dewpoint": ("dew_point_temperature", "K", "dewpoint_2m"),
    "u": ("eastward_wind", "m s-1", "u_10m"),
    "v": ("northward_wind", "m s-1", "v_10m"),
}
_OF_PARCEL = {
    "cape": ("convective available potential energy", "J kg-1", 1),
    "cin": ("convective inhibition", "J kg-1", 1),
    "lcl": ("lifting condensation level", "hPa", 100),
    "lfc": ("level of free convection", "hPa", 100),
    "el": ("equilibrium level", "hPa", 100),
}


def values_of(site: Site, column: Column, found: Analysis) -> xr.Dataset:
    def about(name: str, units: str) -> dict[str, str]:
        return {"standard_name": name, "units": units}

    lead = site.made_of.temperature
    data = xr.Dataset(attrs={"Conventions": "CF-1.11", "source": lead.origin})
    data.coords["pressure"] = "level", column.aloft.pressure / 100, about("air_pressure", "hPa")
    data.coords["lon"] = (), site.place[0], about("longitude", "degrees_east")
    data.coords["lat"] = (), site.place[1], about("latitude", "degrees_north")
    if step := site.step:
        labels = {"time": step.time, "run": step.run, "member": step.member}
        data.coords.update({name: each for name, each in labels.items() if each is not None})
    for name, (standard_name, units, _) in _ON_LEVELS.items():
        data[name] = "level", getattr(column.aloft, name), about(standard_name, units)
    ground = column.surface.pressure[0] / 100
    data["surface_pressure"] = (), ground, about("surface_air_pressure", "hPa")
    for name, (standard_name, units, at_surface) in _ON_LEVELS.items():
        data[at_surface] = (), getattr(column.surface, name)[0], about(standard_name, units)
    for name, (long_name, units, size) in _OF_PARCEL.items():
        value = getattr(found.ascent, name) / size if found.ascent else np.nan
        data[name] = (), value, {"long_name": long_name, "units": units}
    water = about("atmosphere_mass_content_of_water_vapor", "kg m-2")
    data["precipitable_water"] = (), found.water, water
    data["shear"] = (), found.shear, {"long_name": "bulk shear up to 6 km", "units": "m s-1"}
    return data
