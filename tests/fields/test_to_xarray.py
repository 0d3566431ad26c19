"""Fields go to xarray lazily, MetPy takes them, and they come back the same."""

import numpy as np
import pytest
import xarray as xr
from metpy import calc
from synthetic_data import hybrid, isobaric

import skyslice as ss
from skyslice.fields.grid import whole
from skyslice.fields.metrics import places_of


def assert_same(field, again, random):
    assert (again.times, again.members, again.runs) == (field.times, field.members, field.runs)
    assert again.source.periods == field.source.periods
    assert (again.along_grid, again.difference) == (field.along_grid, field.difference)
    assert (type(again.grid), str(again.levels)) == (type(field.grid), str(field.levels))
    lon, lat = (axis.ravel() for axis in places_of(field.grid, whole(field.grid)))
    cells = random.integers(len(lon) - 1, size=200)
    places = lon[cells] + 1e-3, 0.7 * lat[cells] + 0.3 * lat[cells + 1]
    levels = field.levels
    if levels.by_height:
        at = {"height": random.uniform(*levels.height_range, 200)}
    else:
        top, bottom = levels.pressure_range
        at = {"pressure": random.uniform(top, bottom + 10, 200)}
    last = field.times[0] if field.times else None, field.members[-1] if field.members else None
    expected = field.sel(*last).sample(*places, **at)
    assert np.isfinite(expected).any()
    found = again.to(field.units) if field.units else again
    np.testing.assert_allclose(found.sel(*last).sample(*places, **at), expected, 1e-5, 1e-6)


def synthetic(kind, random):
    if kind == "hybrid":
        return hybrid(random)[0]
    dataset = isobaric(random.normal(250, 5, (3, 9, 11)), (900, 700, 500), surface=85_000)
    if kind == "mesh":
        return dataset.stack(cell=("lat", "lon")).reset_index("cell")
    if kind == "healpix":
        about = {"grid_mapping_name": "healpix", "refinement_level": 2, "indexing_scheme": "nested"}
        t = ("level", "cell"), random.normal(250, 5, (3, 192)), {"grid_mapping": "crs"}
        return xr.Dataset({"t": t, "crs": ((), 0, about)}, {"level": dataset["level"]})
    if kind == "members":
        return xr.concat([dataset, dataset + 1], "member").assign_coords(member=[3, 7])
    ground = ("lat", "lon"), random.uniform(0, 900, (9, 11)), {"units": "m"}
    dataset = dataset.drop_vars("sp").assign(orog=ground)
    if kind == "free heights":
        z = (xr.DataArray([50, 2000, 5000], dims="level") + dataset["orog"]).variable
        z.attrs = {"standard_name": "altitude", "units": "m"}
        return dataset.drop_vars("level").assign(z=z)
    about = {"standard_name": kind, "units": "m"}
    return dataset.assign_coords(level=("level", [50, 2000, 5000], about))


@pytest.mark.parametrize(
    "kind", ["hybrid", "mesh", "healpix", "members", "altitude", "height", "free heights"]
)
def test_each_kind_comes_back_the_same(kind, random, tmp_path):
    fields = ss.open_fields(synthetic(kind, random))
    fields["t"].to_xarray().to_netcdf(tmp_path / "array.nc")
    fields.to_xarray().to_netcdf(tmp_path / "set.nc")
    for source in (fields["t"].to_xarray(), tmp_path / "array.nc", tmp_path / "set.nc"):
        assert_same(fields["t"], ss.open_fields(source)["t"], random)


@pytest.mark.parametrize(
    "file, names",
    [
        ("meps_hybrid_lambert_ensemble.nc", ["x_wind_ml"]),
        ("um_pressure3d_rotated.nc", ["air_potential_temperature"]),
        ("gfdl_pl_noleap_masked.nc", ["o3"]),
        ("reduced_gaussian_n48_regridded.grib2", ["t"]),
        ("gfs_global_mixed_levels.grib2", ["tp", "2t"]),
    ],
)
def test_real_files_come_back_the_same(file, names, corpus, random, tmp_path):
    fields = ss.open_fields(corpus / "fields" / file)
    fields.to_xarray(names).to_netcdf(tmp_path / "set.nc")
    for name in names:
        for source in (fields[name].to_xarray(), tmp_path / "set.nc"):
            assert_same(fields[name], ss.open_fields(source)[name], random)


def test_only_what_is_indexed_is_read(monkeypatch):
    t, reads = ss.demo_fields(10, 8)["t"], []
    read = type(t.source).read
    monkeypatch.setattr(type(t.source), "read", lambda *at: reads.append(at[1:]) or read(*at))
    array = t.to_xarray()
    part = array.isel(time=4, lon=[7, 2, 2], lat=slice(9, 3, -2))
    assert "pressure" in repr(array) and not reads
    values = part.values
    assert [(time, window.columns, window.rows) for time, _, window in reads] == [(4, 6, 5)]
    np.testing.assert_array_equal(values, array.values[4][:, 9:3:-2][..., [7, 2, 2]])
    assert array.isel(lon=slice(0, 0)).values.size == 0
    array[4, 0] = 0
    assert array[4, 0].max() == 0 < t.to_xarray()[4, 0].min()
    point = array.isel(time=0, level=3, lat=5, lon=6)
    assert t.sample(point["lon"], point["lat"], point["pressure"]) == pytest.approx(float(point))


def test_metpy_takes_them():
    fields = ss.demo_fields(1, 8, days=0, region=(-60, -20, 30, 60))
    data = fields.to_xarray(["t", "u", "v", "theta", "vorticity"]).metpy.parse_cf()
    theta = calc.potential_temperature(data["pressure"], data["t"])
    np.testing.assert_allclose(theta.data.m_as("K"), data["theta"], rtol=1e-6)
    vorticity = calc.vorticity(data["u"], data["v"]).data.m_as("1/s")
    inner = np.s_[0, 1, 1:-1, 1:-1]  # a level of one pressure
    np.testing.assert_allclose(vorticity[inner], data["vorticity"][inner], atol=2e-6)


def test_dask_can_work_on_a_files_field_that_is_opened_again(tmp_path):
    pytest.importorskip("dask")
    isobaric(250).to_netcdf(tmp_path / "t.nc")
    warmer = ss.open_fields(tmp_path / "t.nc")["t"].to_xarray().chunk(lat=3) + 1
    assert ss.open_fields(warmer)["t"].sample(5, 44, 500) == 251
