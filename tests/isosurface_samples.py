"""Synthetic fields whose isosurfaces are known, and measurements of meshes."""

import numpy as np
import xarray as xr
from synthetic_data import isobaric

import skyslice as ss
from skyslice.fields.source import Source
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume

LEVELS = np.geomspace(1000, 150, 25)
DEGREES_A_LOG = 20  # the balls are round where this many degrees count as 1 in ln p


def directions(lon, lat):
    lon, lat = np.broadcast_arrays(np.radians(lon), np.radians(lat))
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def distance_from(centre, lon, lat, pressure):
    """In degrees, from a (lon, lat) at 400 hPa."""
    chord = np.linalg.norm(directions(lon, lat) - directions(*centre), axis=-1)
    return np.hypot(np.degrees(2 * np.arcsin(chord / 2)), DEGREES_A_LOG * np.log(pressure / 400))


def ball(centre, lon=None, lat=None, surface=None):
    """A field that falls by 1 a degree, from 100 at its centre. By default it is global."""
    lon = np.arange(0.0, 360, 3) if lon is None else lon
    lat = np.arange(-90.0, 91, 3) if lat is None else lat
    values = 100 - distance_from(centre, lon, lat[:, None], LEVELS[:, None, None])
    return ss.open_fields(isobaric(values, LEVELS, lon, lat, surface))["t"]


def over_slope(lat):
    """T = 30 K × ln(p / 500 hPa) + 250 K, on σ levels over ground that slopes both ways."""
    lon, sigma = np.arange(0.0, 21), np.linspace(0.1, 1, 12)
    surface = 1e5 - 1000 * lon - 500 * (lat[:, None] - 40) + 2000 * np.sin(lon)
    values = 250 + 30 * np.log(sigma[:, None, None] * surface / 5e4)
    terms = {"standard_name": "atmosphere_sigma_coordinate", "formula_terms": "sigma: lev ps: ps"}
    variables = {
        "t": (("lev", "lat", "lon"), values, {"units": "K"}),
        "ps": (("lat", "lon"), surface, {"units": "Pa"}),
    }
    axes = {"lev": ("lev", sigma, terms), "lat": lat, "lon": lon}
    return ss.open_fields(xr.Dataset(variables, axes))["t"]


def open_edges(mesh):
    """Those that are not passed exactly once in each direction, as pairs of vertices."""
    triangles, count = mesh["triangles"].values, mesh.sizes["vertex"]
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    codes, times = np.unique(starts * count + ends, return_counts=True)
    assert times.max() == 1 and (starts != ends).all()
    lone = codes[~np.isin(codes % count * count + codes // count, codes)]
    return np.stack(np.divmod(lone, count), axis=1)


def area_and_volume(points, triangles):
    a, b, c = points[triangles.T] - points.mean(axis=0)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2, np.vdot(a, np.cross(b, c)) / 6


def sampled_on(field, mesh):
    return field.sample(mesh["lon"].values, mesh["lat"].values, mesh["pressure"].values)


def ball_on(grid, centre):
    """As `ball`, on a mesh."""
    lon, lat = grid.centres(np.arange(grid.shape[1]))
    values = np.float32(100 - distance_from(centre, lon, lat, LEVELS[::-1, None, None]))

    class Given(Source):
        levels = Levels.isobaric(100 * LEVELS[::-1])

        def read(self, time_index, member_index, window):
            return Volume(window.take(values))

    Given.grid = grid
    return ss.Field("t", "t", "K", Given(), "synthetic")
