"""Synthetic noise on each kind of level, and cuts of it."""

import numpy as np
from synthetic_data import LAT, LON, hybrid, isobaric

import skyslice as ss
from skyslice.fields.cuts import Cut, Sampling
from skyslice.fields.cutting import cut_values
from skyslice.fields.field import Field
from skyslice.fields.grid import Weights
from skyslice.fields.paths import Columns
from skyslice.fields.source import Source
from skyslice.fields.volume import Volume
from skyslice.fields.wind import PathWind

KINDS = "hybrid", "pressure", "free"


def noise(kind, random):
    """A field with a few gaps; and in float64 its values, its hPa and the ground's hPa."""
    dataset, pressures = hybrid(random)
    ground = dataset["ps"].values / 100
    values = dataset["t"].values
    values[random.random(values.shape) < 0.01] = np.nan
    if kind == "pressure":
        levels = np.linspace(50, 1000, len(values))
        dataset = isobaric(values, levels, surface=100 * ground)
        pressures = np.broadcast_to(levels[:, None, None], values.shape)
    elif kind == "free":
        pressures = pressures * random.uniform(0.995, 1, pressures.shape)
        dataset = dataset.drop_vars(["ap", "b"]).assign_coords(
            lev=("lev", np.arange(1, len(values) + 1), {"axis": "Z"})
        )
        words = {"standard_name": "air_pressure", "units": "Pa"}
        dataset["p"] = dataset["t"].dims, 100 * pressures, words
    field = ss.open_fields(dataset)["t"]
    assert (field.levels.free, field.levels.isobaric_levels) == (kind == "free", kind == "pressure")
    return field, values, pressures, ground


class Held(Source):
    def __init__(self, grid, levels, *arrays):
        self.grid, self._levels = grid, levels
        self.arrays = [None if each is None else np.float32(each) for each in arrays]

    @property
    def levels(self):
        return self._levels

    def read(self, time_index, member_index, window):
        return Volume(*(None if each is None else window.take(each) for each in self.arrays))


def field_of(*arguments):
    return Field("f", "Synthetic", "1", Held(*arguments), "a test")


class Triangles:
    """A mesh of two triangles in the plane of longitude and latitude."""

    shape, periodic, is_mesh, spacing = (1, 4), False, True, 8e5
    lon, lat = np.array([0.0, 8, 0, 16]), np.array([40.0, 40, 48, 56])
    corners = np.array([[0, 1, 2], [3, 2, 1]])

    def weights_at(self, lon, lat):
        cells, weights = np.zeros((3, len(lon)), int), np.full((3, len(lon)), np.nan)
        for corners in self.corners:
            matrix = [self.lon[corners], self.lat[corners], np.ones(3)]
            shares = np.linalg.solve(matrix, [lon, lat, np.ones(len(lon))]).round(13)
            inside = (shares >= 0).all(axis=0)
            cells[:, inside], weights[:, inside] = corners[:, None], shares[:, inside]
        return Weights.of(cells, weights)


def columns_at(lon, lat, sampled_at=None):
    lon, lat = np.array(lon, float), np.array(lat, float)
    ends = np.array([0, len(lon) - 1])
    return Columns(lon, lat, 1000.0 * np.arange(len(lon)), ends, sampled_at, sampled_at)


def scattered(random, count):
    return columns_at(*random.uniform((LON[0], LAT[0]), (LON[-1], LAT[-1]), (count, 2)).T)


def sampling_of(field, places, pressure=None):
    winds = field.wind if isinstance(field, PathWind) else ()
    parts = tuple(sampling_of(part, places, pressure) for part in winds)
    return Sampling(field, Cut(places, pressure), field.step_at(None, None), parts)


def cut(field, places, pressure=None):
    return cut_values(sampling_of(field, places, pressure))
