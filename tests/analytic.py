"""Synthetic data sets from formulas of hours, hPa, latitude and longitude."""

import numpy as np
import xarray as xr

START = np.datetime64("2024-03-01T00", "ns")
RADIUS = 6_371_008.8
WORDS = {
    "u": ("eastward_wind", "m s-1"),
    "v": ("northward_wind", "m s-1"),
    "w": ("lagrangian_tendency_of_air_pressure", "Pa s-1"),
    "t": ("air_temperature", "K"),
    "gh": ("geopotential_height", "m"),
}


def at(hours):
    return START + np.round(np.multiply(hours, 3.6e9)).astype("timedelta64[us]")


def dataset(
    hours=(0, 6, 12),
    levels=(200, 300, 500, 700, 850, 1000),
    lat=None,
    lon=None,
    ps=None,
    **formulas,
):
    lat = np.arange(20.0, 71, 2) if lat is None else lat
    lon = np.arange(-40.0, 41, 2) if lon is None else lon
    places = np.meshgrid(*map(np.array, (hours, levels, lat, lon)), indexing="ij", sparse=True)
    shape = np.broadcast_shapes(*(each.shape for each in places))
    axes = {
        "time": at(hours),
        "level": ("level", list(levels), {"units": "hPa"}),
        "lat": lat,
        "lon": lon,
    }
    data = xr.Dataset(coords=axes)
    for name, formula in formulas.items():
        values = formula(*places) if callable(formula) else formula
        words = dict(zip(("standard_name", "units"), WORDS[name], strict=True))
        data[name] = list(axes), np.broadcast_to(values, shape).astype(np.float32), words
    if ps:
        values = np.broadcast_to(100 * ps(places[2][0], places[3][0]), (shape[0], *shape[2:]))
        data["ps"] = (
            ("time", "lat", "lon"),
            values,
            {"standard_name": "surface_air_pressure", "units": "Pa"},
        )
    return data


def plane(hours, pressure, lat, lon):
    """What linear interpolation gives exactly."""
    return 150 + 0.8 * hours + 20 * np.log(pressure) - 0.3 * lat + 0.1 * lon


def apart(lon, lat, other_lon, other_lat):
    """Haversine, in metres."""
    lon, lat, other_lon, other_lat = map(np.radians, (lon, lat, other_lon, other_lat))
    half = (
        np.sin((lat - other_lat) / 2) ** 2
        + np.cos(lat) * np.cos(other_lat) * np.sin((lon - other_lon) / 2) ** 2
    )
    return 2 * RADIUS * np.arcsin(np.sqrt(half))


def ends(tracks):
    return [tracks[name][tracks.offsets[1:] - 1] for name in ("lon", "lat", "pressure")]
