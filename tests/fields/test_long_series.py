"""Means of steps that are read in stacks, and what exports keep of periods and zonal means."""

import numpy as np
import pytest
import xarray as xr
from grib_samples import opened, total
from mesh_fields import fields_on, mesh_of, rotation

import skyslice as ss
from skyslice.tasks import read_ahead


@pytest.mark.parametrize("levels", [[300, 500, 850], [850, 500, 300], [500, 850, 300]])
def test_stacks_keep_their_levels_members_and_ground(levels, random, tmp_path, monkeypatch):
    monkeypatch.setattr(read_ahead, "_AT_ONCE", 4 * 36)
    axes = {
        "time": np.datetime64("2020-01-01") + np.arange(14) * np.timedelta64(6, "h"),
        "number": [3, 1],
        "level": ("level", levels, {"units": "hPa"}),
        "lat": [20, 10, 0],
        "lon": [0, 90, 180, 270],
    }
    t = xr.DataArray(random.normal(270, 9, (14, 2, 3, 3, 4)), axes, list(axes))
    t[5, 1, 0, 1, 2] = np.nan
    sp = (9e4 + t.isel(level=1, drop=True)).assign_attrs(units="Pa")
    data = xr.Dataset({"t": t, "sp": sp})
    for name, steps in (("a", [0, 1, 2, 3, 4, 5, 6, 9]), ("b", [13, 12, 11, 10, 8, 7, 6])):
        data.isel(time=steps).to_netcdf(tmp_path / f"{name}.nc")
    field = ss.open_fields(tmp_path / "*.nc")["t"]
    found = field.mean("time", start=field.times[1]).to_xarray()
    expected = data.isel(time=slice(1, None)).mean("time").sortby(["number", "level", "lat"])
    assert found.values == pytest.approx(expected.t.values, abs=1e-4)
    assert found.surface_pressure.values == pytest.approx(expected.sp.values, abs=0.02)


@pytest.mark.parametrize(("end", "process"), [(0, 1), (6, 255)])
def test_periods_of_no_length_or_no_known_process_are_kept(end, process, tmp_path):
    fields = opened(tmp_path, total(2, 0, end, process=process))
    (field,) = fields.values()
    fields.to_xarray().to_netcdf(tmp_path / "again.nc")
    assert field.source.periods[0].seconds == 3600 * end
    for source in (field.to_xarray(), tmp_path / "again.nc"):
        assert ss.open_fields(source)[field.name].source.periods == field.source.periods


def test_a_zonal_mean_opens_again(tmp_path):
    zonal = ss.demo_fields(5, 6, region=(-50, 30, 30, 70), days=1)["u"].mean("lon")
    array = zonal.to_xarray()
    assert array.cell_methods == "longitude: mean"
    array.isel(lat=slice(None, None, -1)).to_netcdf(tmp_path / "zonal.nc")
    again = ss.open_fields(tmp_path / "zonal.nc")[zonal.name]
    assert again.grid.meridian == zonal.grid.meridian
    lat = [33, 41.5, 68]
    assert again.sample(120, lat, 400) == pytest.approx(zonal.sample(0, lat, 400))
    del array.lat.attrs["central_longitude"], array.attrs["cell_methods"]
    assert not len(ss.open_fields(array))  # it may be one meridian


@pytest.mark.parametrize("pressure", [None, 400])
def test_a_time_sections_wind_is_turned_at_a_pole(pressure):
    flow, place = rotation(90), (37.0, 89.3)
    fields = fields_on(mesh_of("icosahedral"), hours=(0, 6), **flow)
    found = ss.TimeSection(place, barbs=fields.wind, pressure=pressure).values()
    for name, formula in flow.items():
        assert found[name].values == pytest.approx(formula(0, 0, *place[::-1]), abs=0.3)


def test_thickness_says_what_it_is_under_ground():
    thickness = ss.demo_fields(5, 20)["thickness"].to("dam")
    assert thickness.to_xarray().comment == "missing where 1000 hPa is under ground"
    scene = ss.Scene()
    section = scene.add(ss.HorizontalSection(fill=thickness))
    assert thickness.to_xarray().comment in section.styling.sources
