"""Synthetic grids that follow a storm."""

import numpy as np
import pyproj
import pytest
import xarray as xr
from mesh_files import assert_exact, temperature, truth, written

import skyslice as ss
from skyslice.io.fields import nest_lattices

CONE = pyproj.Proj(proj="lcc", lat_1=30, lat_2=60, lat_0=30, lon_0=170, R=6.37e6)
LAMBERT = {"MAP_PROJ": 1, "TRUELAT1": 30.0, "TRUELAT2": 60.0, "STAND_LON": 170.0}
PLANE = "south_north", "west_east"


def places(column, row, spacing=9e3):
    x, y = np.meshgrid(column + np.arange(20), row + np.arange(16))
    return np.float32(CONE(7e5 + spacing * x, spacing * y, inverse=True)).astype(float)


def wrf(hour, column, row, spacing=9e3):
    """The wind along x is the index of its staggered column."""
    lon, lat = places(column, row, spacing)
    angle, ones = -np.radians(CONE.get_factors(lon, lat).meridian_convergence), np.ones((2, 1, 1))
    u, v = ones * np.arange(21) + np.zeros((16, 1)), np.zeros((2, 17, 20))
    data = temperature(lon, lat, *PLANE).assign(
        U=(("plev", PLANE[0], "west_east_stag"), u, {"description": "x-wind component"}),
        V=(("plev", "south_north_stag", PLANE[1]), v, {"description": "y-wind component"}),
        XLONG=(PLANE, lon.astype("f4")),
        XLAT=(PLANE, lat.astype("f4")),
        SINALPHA=(PLANE, np.sin(angle)),
        COSALPHA=(PLANE, np.cos(angle)),
        Times=((), f"2024-03-01_{hour:02}:00:00".encode()),
    )
    return data.expand_dims("Time").assign_attrs(LAMBERT)


@pytest.mark.parametrize(
    "corners",
    [[(0, 0), (0, 0), (6, 3), (-3, 9)], [(0, 0), (45, 30), (0, 0)], [(0, 0), (2.4, 1.5)]],
    ids=["by cells", "far and back", "by fractions"],
)
@pytest.mark.parametrize("given", ["one file", "a file a time", "no projection"])
def test_wrfs_nest_is_exact_at_each_times_own_points(corners, given):
    steps = [wrf(hour, *corner) for hour, corner in enumerate(corners)]
    joined = xr.concat(steps, "Time")
    source = {"one file": joined, "a file a time": steps[::-1]}.get(given)
    fields = ss.open_fields(joined.drop_attrs(deep=False) if source is None else source)
    assert "moving" in str(fields["t"].grid)
    for time, corner, step in zip(fields["t"].times, corners, steps, strict=True):
        lon, lat = places(*corner)
        assert_exact(fields["t"].sel(time), lon, lat)
        assert np.isnan(
            fields["t"].sel(time).sample(*places(corner[0] - 1, corner[1])[:, 3, 0], 500)
        )
        u, v = fields.wind.sel(time).sample(lon, lat, 600)
        speed = np.arange(20) + 0.5
        np.testing.assert_allclose(u, speed * step["COSALPHA"][0], atol=5e-3)
        np.testing.assert_allclose(v, speed * step["SINALPHA"][0], atol=5e-3)


def test_two_nests_stay_apart(tmp_path):
    steps = {f"d2_{hour}": wrf(hour, 3 * hour, 0) for hour in (0, 1)}
    steps |= {f"d3_{hour}": wrf(hour, 9 * hour, 0, 3e3) for hour in (0, 1)}
    fields = ss.open_fields(written(tmp_path, **steps))
    found = [field for name, field in fields.items() if name.startswith("t")]
    assert [(len(t.times), t.grid.shape) for t in found] == [(2, (16, 23)), (2, (16, 29))]


def test_a_pressure_is_found_where_the_nest_starts_in_a_corner():
    steps = [wrf(hour, 60 * hour, 60 * hour) for hour in (0, 1)]
    data = xr.concat(steps, "Time")
    data["pressure"] = (data["plev"] + 0 * data["t"]).assign_attrs(units="Pa")
    assert_exact(ss.open_fields(data.drop_vars("plev"))["t"], *places(0, 0))


def test_a_grid_that_changes_its_spacing_is_refused():
    data = xr.concat([wrf(0, 0, 0), wrf(1, 0, 0, 12e3)], "Time")
    assert "changes its spacing" in ss.open_fields(data).unusable["t"]


def box(hour, west, south):
    lon, lat = west + np.arange(12.0) / 2, south + np.arange(10.0) / 2
    data = temperature(lon, lat[:, None], "y", "x").assign(lon=("x", lon), lat=("y", lat))
    return data.assign_coords(time=np.datetime64("2024-03-01T00") + hour), lon, lat[:, None]


@pytest.mark.parametrize("in_one", [False, True])
def test_longitudes_and_latitudes_that_cross_the_date_line(in_one):
    steps = [box(0, 176, 10), box(1, -179.8, 11.3)]
    parts = [data for data, *_ in steps]
    t = ss.open_fields(xr.concat(parts, "time", data_vars="all") if in_one else parts)["t"]
    for time, (_, lon, lat) in zip(t.times, steps, strict=True):
        assert_exact(t.sel(time), lon, lat)


@pytest.mark.parametrize("other", [box(0, 11, 11), box(1, 40, 10)], ids=["at once", "far off"])
def test_two_regions_are_no_nest(other):
    assert len(ss.open_fields([box(0, 10, 10)[0], other[0]])) == 2


def test_many_fractions_of_a_cell_are_resampled(monkeypatch):
    monkeypatch.setattr(nest_lattices, "_MOST_POINTS_BETWEEN", 100)
    t = ss.open_fields([box(hour, 10 + 0.13 * hour, 10 + 0.21 * hour)[0] for hour in range(4)])["t"]
    assert t.grid.shape == (11, 13)
    assert t.sel(t.times[3]).sample(13.2, 12.3, 500) == pytest.approx(truth(13.2, 12.3), abs=1e-3)
