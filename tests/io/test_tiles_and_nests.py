"""Grids whose files could put them, or their winds, in the wrong place."""

import numpy as np
import pyproj
import pytest
import xarray as xr
from synthetic_data import by_level, isobaric

import skyslice as ss

COUNT = np.arange(1.0, 9)
EAST, NORTH = {"units": "degrees_E"}, {"units": "degrees_N"}


def tile(x="grid_xt", y="grid_yt", count=COUNT, **variables):
    """Synthetic, with the axes of FV3's output."""
    arrays = {name: ((y, x), *value) for name, value in variables.items()}
    return xr.Dataset(arrays, {x: (x, count, EAST), y: (y, count, NORTH)})


def places(number):
    column, row = np.meshgrid(COUNT, COUNT)
    return 50 * number + column + row / 4, 60 + row - column / 4


def write_tiles(folder, *numbers):
    for number in numbers:
        lon, lat = places(number)
        tile(q=(lon + lat,)).to_netcdf(folder / f"daily.tile{number}.nc")
        static = tile(grid_lont=(lon, EAST), grid_latt=(lat, NORTH))
        static.to_netcdf(folder / f"static.tile{number}.nc")


@pytest.mark.parametrize(
    "dataset",
    [
        tile(q=(np.ones((8, 8)),)),
        tile(q=(np.ones((8, 8)),), count=COUNT + 20),
        tile("x", "y", q=(np.ones((8, 8)),)),
        tile("i", "j", q=(np.ones((8, 8)),), count=COUNT - 1),
        tile("lon", "lat", q=(np.ones((8, 8)),)).assign_attrs(title="Cubed-Sphere C8"),
    ],
)
def test_indices_are_no_degrees(dataset):
    assert "static or grid_spec file" in ss.open_fields(dataset).unusable["q"]


@pytest.mark.parametrize(
    "dataset",
    [
        tile("lon", "lat", q=(np.ones((8, 8)),)),
        tile("longitude", "latitude", q=(np.ones((8, 8)),), count=COUNT - 1),
        tile(q=(np.ones((8, 8)),), count=COUNT - 0.5),
    ],
)
def test_a_real_grid_of_whole_degrees_opens(dataset):
    assert ss.open_fields(dataset)["q"].sample(2, 3) == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("statics", [[3], [2, 3]])
def test_a_tile_is_placed_by_its_own_static_file(tmp_path, order, statics):
    write_tiles(tmp_path, 2, 3)
    files = [tmp_path / "daily.tile3.nc", *(tmp_path / f"static.tile{n}.nc" for n in statics)]
    lon, lat = places(3)
    q = ss.open_fields(files[::order])["q"]
    np.testing.assert_allclose(q.sample(lon, lat), lon + lat, rtol=1e-6)
    assert np.isnan(q.sample(4, 4))


def test_another_tiles_static_file_does_not_serve(tmp_path):
    write_tiles(tmp_path, 2, 3)
    fields = ss.open_fields([tmp_path / "daily.tile3.nc", tmp_path / "static.tile2.nc"])
    assert "of that tile" in fields.unusable["q"]
    fields = ss.open_fields([tmp_path / "daily*.nc", tmp_path / "static.tile2.nc"])
    assert "no positions for tile 3" in fields.unusable["q"]
    (tmp_path / "daily.tile3.nc").rename(tmp_path / "daily.nc")
    fields = ss.open_fields([tmp_path / "daily.nc", tmp_path / "static*.nc"])
    assert "which tile" in fields.unusable["q"]


def wrf(hemisphere=1, kinks=True):
    """Synthetic: a wind of 10 m/s along x on a Lambert grid, and the angle of that axis."""
    first, second = 30 * hemisphere, 60 * hemisphere
    cone = pyproj.Proj(proj="lcc", lat_1=first, lat_2=second, lat_0=first, lon_0=175, R=6.37e6)
    x, y = np.meshgrid(np.arange(4e5, 9e5, 25e3), np.arange(0, 4e5, 25e3))
    lon, lat = cone(x, y + kinks * 5e3 * (x > 6e5), inverse=True)
    angle = np.radians(cone.get_factors(lon, lat).meridian_convergence) * -1
    plane, ones = ("south_north", "west_east"), np.ones((2, *x.shape))
    variables = {
        "U": (("level", *plane), 10 * ones, {"description": "x-wind component", "units": "m s-1"}),
        "V": (("level", *plane), 0 * ones, {"description": "y-wind component", "units": "m s-1"}),
        "XLONG": (plane, lon),
        "XLAT": (plane, lat),
        "SINALPHA": (plane, np.sin(angle)),
        "COSALPHA": (plane, np.cos(angle)),
    }
    attributes = {"MAP_PROJ": 1, "TRUELAT1": first, "TRUELAT2": second, "STAND_LON": 175.0}
    return xr.Dataset(variables, {"level": [850, 500]}, attributes), lon, lat, angle


@pytest.mark.parametrize("hemisphere", [1, -1])
@pytest.mark.parametrize(
    "rewrite",
    [
        lambda d: d.drop_attrs(deep=False),
        lambda d: d.drop_vars("SINALPHA"),
        lambda d: d.assign(SINALPHA=0 * d.SINALPHA, COSALPHA=0 * d.COSALPHA),
    ],
)
def test_wrfs_winds_are_turned_by_its_own_angle(hemisphere, rewrite):
    dataset, lon, lat, angle = wrf(hemisphere)
    u, v = ss.open_fields(rewrite(dataset)).wind.sample(lon, lat, 600)
    np.testing.assert_allclose(np.arctan2(v, u), angle, atol=1e-5)
    assert np.sign(v).mean() == -hemisphere  # east of the middle, x leans toward the equator


def test_parcels_cross_a_kink_in_the_true_direction():
    dataset, lon, lat, _ = wrf()
    true = dataset.assign(
        U=dataset.U.assign_attrs(standard_name="eastward_wind"),
        V=dataset.V.assign_attrs(standard_name="northward_wind"),
    )
    start = lon[8, 5], lat[8, 5], 600
    options = {"hours": 6, "isobaric": True, "steady": True, "output_minutes": 10}
    track = ss.compute_parcels(ss.open_fields(true), *start, "2020-01-01", **options)
    assert len(track["lat"]) == 37
    np.testing.assert_allclose(track["lat"], start[1], atol=2e-5)


@pytest.mark.parametrize("shifts", [(0, 0, 1), (0, 1, 0)])
def test_a_moving_nest_without_dates_is_refused(shifts):
    still = wrf()[0]
    nest = xr.concat([still.assign(XLONG=still.XLONG + shift) for shift in shifts], "Time")
    assert "moves with time" in ss.open_fields(nest).unusable["U"]


def test_axes_in_metres_are_no_longitudes_whatever_their_name():
    dataset = isobaric(by_level(1, 2))
    dataset["lon"].attrs["units"] = dataset["lat"].attrs["units"] = "km"
    assert "no grid_mapping" in ss.open_fields(dataset).unusable["t"]


@pytest.mark.parametrize("order", [1, -1])
def test_fv3s_polar_tile(corpus, order):
    files = [corpus / "faults/fv3_t3_dated.nc", corpus / "grids/fv3_static_global.tile3.nc"]
    assert "static" in ss.open_fields(files[0]).unusable["ps"]
    fields = ss.open_fields(files[::order])
    values = fields["ps"].sample(35, [36.0059, 88.5311])
    np.testing.assert_allclose(values, [99992.79, 100041.88], atol=0.05)
    assert np.isnan(fields["ps"].sample(20, 20))
    assert fields["temp"].times[0].isoformat() == "2000-01-11T00:00:00"
    assert 150 < fields["temp"].sample(0, 90, 500) < 300


def test_the_winds_of_wrf_over_mexico(corpus):
    path = corpus / "fields/wrfout_mexico.nc"
    with xr.open_dataset(path) as stored:
        d = stored.isel(Time=0).load()
    u, v = ss.open_fields(path).surface_wind.sample(d.XLONG.values, d.XLAT.values)
    np.testing.assert_allclose(u, d.U10 * d.COSALPHA - d.V10 * d.SINALPHA, atol=1e-4)
    np.testing.assert_allclose(v, d.U10 * d.SINALPHA + d.V10 * d.COSALPHA, atol=1e-4)


@pytest.mark.parametrize(
    ("file", "name", "cause"),
    [
        ("camse_pl_cyclone_australia.nc", "T", "unstructured"),
        ("fv3_daily_global.tile?.nc", "temp", "cubed sphere"),
    ],
)
def test_real_grids_that_are_not_read_get_a_true_reason(corpus, file, name, cause):
    unusable = ss.open_fields(corpus / "grids" / file).unusable
    assert cause in unusable[name]
    assert cause in next(iter(unusable.values()))  # which a command quotes
