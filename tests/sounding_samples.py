"""Synthetic columns whose values are known, as data sets."""

import numpy as np
import xarray as xr

import skyslice as ss

LEVELS = np.arange(1000.0, 99, -25)
PLACE = (10.5, 50.5)


def unstable():
    """Return K and kg/kg on LEVELS: a moist boundary layer under a steep lapse rate."""
    t = np.maximum(303 * (LEVELS / 1000) ** 0.2, 208)
    return t, 0.016 * (LEVELS / 1000) ** 4.5


def model(t, q=None, **flat):
    """Return a data set with one column everywhere. `flat` are (value, attributes) by name."""

    def aloft(values, **about):
        return ("level", "lat", "lon"), np.tile(np.reshape(values, (-1, 1, 1)), (1, 3, 3)), about

    variables = {
        "t": aloft(t, standard_name="air_temperature", units="K"),
        "u": aloft((1000 - LEVELS) / 20, standard_name="eastward_wind", units="m s-1"),
        "v": aloft(0 * LEVELS + 3, standard_name="northward_wind", units="m s-1"),
    }
    if q is not None:
        variables["q"] = aloft(q, standard_name="specific_humidity", units="kg kg-1")
    for name, (value, about) in flat.items():
        variables[name] = ("lat", "lon"), np.full((3, 3), float(value)), about
    axes = {
        "level": ("level", LEVELS, {"units": "hPa"}),
        "lat": ("lat", [49.0, 50, 51], {"units": "degrees_north"}),
        "lon": ("lon", [9.0, 10, 11], {"units": "degrees_east"}),
    }
    return ss.open_fields(xr.Dataset(variables, axes))


def sonde(pressure, **variables):
    count = len(pressure)
    seconds = np.datetime64("2024-01-15") + np.arange(count).astype("timedelta64[s]")
    place = {"lon": np.full(count, 10.0), "lat": np.full(count, 50.0)}
    return ss.Tracks.from_arrays(seconds, **place, pressure=np.array(pressure, float), **variables)
