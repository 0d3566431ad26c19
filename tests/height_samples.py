"""Synthetic data sets whose levels are heights, isentropes or surfaces of PV."""

import numpy as np
import xarray as xr

LON, LAT = np.linspace(8, 9, 11), np.linspace(46, 46.8, 9)
PLACES = {
    "lon": ("lon", LON, {"units": "degrees_east"}),
    "lat": ("lat", LAT, {"units": "degrees_north"}),
}
MAP = ("lat", "lon")
HILL = 400 + 600 * (LON - 8) + 250 * (LAT[:, None] - 46)  # metres; bilinear, and so exact


def hill_at(lon, lat):
    return 400 + 600 * (lon - 8) + 250 * (lat - 46)


def temperature_at(height):
    return 290 - 0.006 * height


def columns(values):
    """Return the same column at every place."""
    return np.broadcast_to(np.reshape(values, (-1, 1, 1)), (len(values), *HILL.shape)) * 1.0


def on_heights(heights, dim="z", coords=None, **more):
    """Return a temperature that is linear in height, and a wind that grows with it."""
    dims = (dim, *MAP)
    variables = {
        "t": (dims, temperature_at(heights), {"units": "K", "standard_name": "air_temperature"}),
        "u": (dims, heights / 100, {"units": "m s-1", "standard_name": "eastward_wind"}),
        "v": (dims, 0 * heights, {"units": "m s-1", "standard_name": "northward_wind"}),
    }
    return xr.Dataset(variables | more, PLACES | (coords or {}))


def orography(values=HILL):
    return MAP, values, {"units": "m", "standard_name": "surface_altitude"}


def hybrid_height(**more):
    a = np.array([20.0, 200, 600, 1500, 3000, 6000])
    b = (1 - a / 6000) ** 2
    attrs = {
        "standard_name": "atmosphere_hybrid_height_coordinate",
        "formula_terms": "a: z b: b orog: orog",
        "units": "m",
    }
    heights = columns(a) + columns(b) * HILL
    more = {name: make(heights) for name, make in more.items()}
    return on_heights(heights, coords={"z": ("z", a, attrs)}, b=("z", b), orog=orography(), **more)


def half_levels():
    """Return ICON's, from the top down, and the heights of the layers between them."""
    a = np.array([6000.0, 3000, 1500, 600, 200, 60, 0])
    halves = columns(a) + columns(1 - a / 6000) * HILL
    return halves, (halves[1:] + halves[:-1]) / 2


def pressure_of(heights):
    return (
        ("z", *MAP),
        1e5 * np.exp(-heights / 8000),
        {"units": "Pa", "standard_name": "air_pressure"},
    )


def isentropic(with_pressure):
    theta = np.array([300.0, 320, 350])
    dims, slope = ("isentrope", *MAP), 1 + (LAT[:, None] - 46) + 0 * LON
    variables = {
        "pv": (dims, 1e-6 * columns([0.5, 2, 5]) * slope, {"units": "K m2 kg-1 s-1"}),
        "u": (dims, columns([3, 6, 9]), {"units": "m s-1", "standard_name": "eastward_wind"}),
        "v": (dims, columns([4, 8, 12]), {"units": "m s-1", "standard_name": "northward_wind"}),
    }
    if with_pressure:
        variables["pres"] = dims, columns([7e4, 4e4, 2e4]) / slope**0.3, {"units": "Pa"}
    return xr.Dataset(variables, PLACES | {"isentrope": ("isentrope", theta, {"units": "K"})})
