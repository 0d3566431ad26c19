"""Synthetic meshes and heights, laid out as less common producers do."""

import numpy as np
import pytest
import xarray as xr
from height_samples import HILL, MAP, columns, on_heights, orography, temperature_at
from numpy.testing import assert_allclose

import skyslice as ss
from skyslice.base import geodesy


@pytest.mark.parametrize("shape", [(1, -1), (-1, 1), (72, 12)])
def test_a_cube_in_one_strip_or_one_row_is_a_mesh(shape):
    x, y = np.meshgrid(*[np.tan((np.arange(12) + 0.5) / 24 * np.pi - np.pi / 4)] * 2)
    one = np.ones_like(x)
    tiles = [(one, x, y), (-x, one, y), (-y, x, one), (-one, -x, y), (x, -one, y), (y, x, -one)]
    lon, lat = (each.reshape(shape) for each in geodesy.lonlat_of(np.moveaxis(tiles, 1, -1)))
    dims = "nj", "ni"
    data = xr.Dataset(
        {"t": (dims, np.sin(np.radians(lat)))}, {"lon": (dims, lon), "lat": (dims, lat)}
    )
    t, wanted = ss.open_fields(data)["t"], np.linspace(-90, 90, 200)
    assert_allclose(t.sample(7 * wanted, wanted), np.sin(np.radians(wanted)), atol=0.01)
    part = ss.HorizontalSection(fill=t, region=(20, 100, 10, 60)).values()
    assert_allclose(part["t"], np.sin(np.radians(part["lat"])), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "attributes", "is_above_ground"),
    [
        ("z", {}, False),
        ("h", {"standard_name": "height", "long_name": "height above MSL"}, False),
        ("h", {"standard_name": "height"}, True),
        ("zagl", {}, True),
    ],
)
def test_a_variable_of_heights_places_its_levels(name, attributes, is_above_ground):
    heights = columns([10, 500, 2000, 6000]) + HILL
    stored = ("k", *MAP), heights - HILL * is_above_ground, {"units": "m"} | attributes
    t = ss.open_fields(on_heights(heights, "k", orog=orography(), **{name: stored}))["t"]
    found = t.sample(8.5, 46.4, height=[500, 2000])
    assert_allclose(found, [np.nan, temperature_at(2000)], atol=1e-3)
