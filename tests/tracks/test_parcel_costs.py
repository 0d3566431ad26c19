"""Parcels cost what was asked for: the points made, and the wind round them."""

import numpy as np
import pytest
import xarray as xr

import skyslice as ss
from skyslice.fields.grid import whole
from skyslice.tracks.parcels import reading, stepping
from skyslice.tracks.parcels.flow import Flow

START = np.datetime64("2024-01-01", "ns")


def forecast(resolution, steps, speed=20.0, as_mesh=False):
    """A synthetic wind across both poles, on rows that stop short of them."""
    lon, lat = np.arange(0, 360, resolution), np.arange(-90 + resolution / 2, 90, resolution)
    lam, phi = np.meshgrid(np.radians(lon), np.radians(lat))
    growth = speed * (1 + 0.1 * np.sin(np.arange(steps * 3))).reshape(steps, 3, 1, 1)
    parts = {
        "u": (growth * np.sin(phi) * np.cos(lam), "eastward_wind", "m s-1"),
        "v": (-growth * np.sin(lam), "northward_wind", "m s-1"),
        "w": (growth * 0.001 * np.cos(3 * lam), "lagrangian_tendency_of_air_pressure", "Pa s-1"),
    }
    axes = {
        "time": START + np.arange(steps) * np.timedelta64(6, "h"),
        "level": ("level", [200.0, 500, 900], {"units": "hPa"}),
        "lat": lat,
        "lon": lon,
    }
    variables = {
        name: (list(axes), values.astype("f4"), {"standard_name": title, "units": units})
        for name, (values, title, units) in parts.items()
    }
    data = xr.Dataset(variables, axes)
    if as_mesh:
        data = data.stack(cell=("lat", "lon")).reset_index("cell")
        data.lon.attrs["units"], data.lat.attrs["units"] = "degrees_east", "degrees_north"
    return ss.open_fields(data)


@pytest.fixture
def windows(monkeypatch):
    read, air = [], Flow.air
    monkeypatch.setattr(Flow, "air", lambda *given: read.append(given[-1]) or air(*given))
    return read


def test_one_parcel_reads_a_small_part_of_each_time_once(windows):
    ss.compute_parcels(forecast(1, 5), 0, 40, 500, hours=24)
    assert len(windows) == 5
    assert max(window.rows * window.columns for window in windows) < 0.1 * 360 * 180


@pytest.mark.parametrize("options", [{"hours": 24}, {"hours": -24}, {"hours": 48, "steady": True}])
@pytest.mark.parametrize("speed", [20, 150])
def test_windows_change_no_bit_at_the_poles_or_the_seam_or_in_a_jet(monkeypatch, speed, options):
    fields = forecast(2, 5, speed)
    places = [(270, 80), (90, 80), (90, -85), (359.5, 50), (179, -40), (270, 10)]
    found = [ss.compute_parcels(fields, *place, 500, **options) for place in places]
    monkeypatch.setattr(reading, "window_round", lambda grid, *_: whole(grid))
    for place, tracks in zip(places, found, strict=True):
        assert tracks.endings.tolist() == ["finished"]
        expected = ss.compute_parcels(fields, *place, 500, **options)
        np.testing.assert_equal(tracks.variables, expected.variables)


@pytest.mark.parametrize("hours", [6, -6])
def test_parcels_that_start_far_apart_cost_their_own_steps(monkeypatch, windows, hours):
    sizes, advance = [], stepping.advance
    monkeypatch.setattr(
        stepping, "advance", lambda part, *rest: (sizes.append(len(part.lon)), advance(part, *rest))
    )
    starts = START + np.timedelta64(10, "D") * np.repeat([3, 1, 2, 4], 50)
    tracks = ss.compute_parcels(forecast(10, 200), np.arange(200), 40, 500, starts, hours)
    expected = starts[:, None] + np.sign(hours) * np.arange(7) * np.timedelta64(1, "h")
    np.testing.assert_array_equal(tracks.time, expected.ravel())
    assert sum(sizes) == 200 * 6
    assert len(windows) == 4 * 2


@pytest.mark.parametrize("speed", [20, 150])
def test_on_a_mesh_a_parcel_reads_the_cells_round_it(monkeypatch, windows, speed):
    fields = forecast(4, 3, speed, as_mesh=True)
    places = [(270, 80), (359.5, 50), (179, -40)]
    found = [ss.compute_parcels(fields, *place, 500, hours=12) for place in places]
    assert windows[0].columns < 0.2 * 90 * 45
    monkeypatch.setattr(reading, "cells_round", lambda mesh, *_: whole(mesh))
    for place, tracks in zip(places, found, strict=True):
        assert tracks.endings.tolist() == ["finished"]
        expected = ss.compute_parcels(fields, *place, 500, hours=12)
        np.testing.assert_equal(tracks.variables, expected.variables)
