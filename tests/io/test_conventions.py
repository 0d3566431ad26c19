"""Data sets as different models write them, holding a field that is known everywhere."""

import numpy as np
import pyproj
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, isobaric

import skyslice as ss
from skyslice.base.geodesy import direction
from skyslice.fields import l137

LEVELS = {"level": ("level", [850.0, 500.0], {"units": "hPa"})}


def truth(lon, lat, pressure=500):
    return direction(lon, lat) @ [30, 20, 10] + 20 * np.log(pressure)


def projected(crs, x, y, given):
    crs = pyproj.CRS(crs)
    base = crs.source_crs if crs.is_derived else crs.geodetic_crs
    lon, lat = pyproj.Transformer.from_crs(crs, base, always_xy=True).transform(*np.meshgrid(x, y))
    dataset = xr.Dataset({"t": (("level", "y", "x"), truth(lon, lat, by_level(850, 500)))}, LEVELS)
    if "mapping" in given:
        dataset["crs"] = (), 0, crs.to_cf()
        dataset["t"].attrs["grid_mapping"] = "crs"
        km = {"units": "km"} if crs.is_projected else {}
        dataset = dataset.assign_coords(
            x=("x", x / (1000 if km else 1), km), y=("y", y / (1000 if km else 1), km)
        )
    if "points" in given:
        dataset = dataset.assign_coords(lon=(("y", "x"), lon), lat=(("y", "x"), lat))
    return dataset, lon, lat


AXIS = np.linspace(-1, 1, 41)
GRIDS = {
    "over the pole": ("EPSG:3413", 2e6 * AXIS + 1e4, 1.5e6 * AXIS[::-1]),
    "across the date line": (
        "+proj=lcc +lat_1=30 +lat_2=60 +lat_0=45 +lon_0=178 +R=6371000",
        1e6 * AXIS,
        1e6 * AXIS,
    ),
    "rotated and stretched": (
        "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +o_lon_p=0 +lon_0=10 +R=6371229",
        360 + 5 * np.sinh(AXIS),
        4 * AXIS,
    ),
}


@pytest.mark.parametrize("given", ["mapping", "points", "mapping and points"])
@pytest.mark.parametrize("name", GRIDS)
def test_sampling_and_both_sections_on_curved_grids(random, name, given):
    dataset, lon, lat = projected(*GRIDS[name], given)
    t = ss.open_fields(dataset.transpose("x", "level", "y"))["t"]
    np.testing.assert_allclose(t.sample(lon, lat, 600), truth(lon, lat, 600), rtol=1e-6)
    column, row = random.uniform(0, 40, (2, 300))
    places = t.grid.lonlat(column, row)
    np.testing.assert_allclose(t.grid.locate(*places), (column, row), atol=1e-4)
    np.testing.assert_allclose(t.sample(*places, 600), truth(*places, 600), atol=5e-3)
    assert np.isnan(t.sample(random.uniform(-180, 180, 99), random.uniform(-90, 20, 99), 600)).all()
    level = ss.HorizontalSection(600, t).values()
    np.testing.assert_allclose(
        level["t"], truth(level.lon.values, level.lat.values, 600), rtol=1e-6
    )
    wall = ss.VerticalSection([(lon[3, 3], lat[3, 3]), (lon[-3, -3], lat[-3, -3])], t).values()
    np.testing.assert_allclose(wall["t"], t.sample(wall.lon, wall.lat, wall.pressure), rtol=1e-6)


def test_a_mapping_that_contradicts_the_coordinates_is_not_believed():
    dataset, lon, lat = projected(*GRIDS["across the date line"], "mapping and points")
    dataset = dataset.assign_coords(x=dataset.x.copy(data=dataset.x + 30))
    np.testing.assert_allclose(
        ss.open_fields(dataset)["t"].sample(lon, lat, 500), truth(lon, lat), rtol=1e-6
    )


def test_a_reduced_grid_along_one_axis():
    counts, lats = [20, 24, 28, 24], [60.0, 20, -20, -60]
    lon, lat = np.concatenate([np.arange(n) * 360 / n for n in counts]), np.repeat(lats, counts)
    coordinates = LEVELS | {"longitude": ("values", lon), "latitude": ("values", lat)}
    dataset = xr.Dataset(
        {"t": (("level", "values"), truth(lon, lat, by_level(850, 500))[:, 0])}, coordinates
    )
    np.testing.assert_allclose(
        ss.open_fields(dataset)["t"].sample(lon, lat, 500), truth(lon, lat), rtol=1e-6
    )
    shuffled = dataset.isel(values=np.argsort(np.sin(np.arange(96) * 7.0)))
    np.testing.assert_allclose(
        ss.open_fields(shuffled)["t"].sample(lon, lat, 500), truth(lon, lat), rtol=1e-6
    )


def wrf():
    _, lon, lat = projected(
        GRIDS["across the date line"][0], 1e5 * np.arange(6), 1e5 * np.arange(5), ""
    )
    mass, pressure = (
        ("Time", "bottom_top", "south_north", "west_east"),
        by_level(9e4, 7e4, 4e4) + 100 * lat,
    )
    east = np.broadcast_to(np.arange(7.0), (1, 3, 5, 7))
    variables = {
        "Times": ("Time", np.array([b"2010-06-25_06:00:00"])),
        "XLONG": (mass[:1] + mass[2:], lon[None]),
        "XLAT": (mass[:1] + mass[2:], lat[None]),
        "PB": (mass, 0 * pressure[None] + by_level(9e4, 7e4, 4e4), {"units": "Pa"}),
        "P": (mass, 0 * pressure[None] + 100 * lat, {"units": "Pa"}),
        "T": (
            mass,
            np.log(pressure[None]),
            {"description": "perturbation potential temperature (theta-t0)", "units": "K"},
        ),
        "U": (
            (*mass[:3], "west_east_stag"),
            east,
            {"description": "x-wind component", "units": "m s-1"},
        ),
        "W": (
            ("Time", "bottom_top_stag", *mass[2:]),
            np.zeros((1, 4, 5, 6)) + by_level(0, 2, 4, 6),
        ),
    }
    return xr.Dataset(variables), lon, lat, pressure / 100


def test_wrf(tmp_path):
    dataset, lon, lat, pressure = wrf()
    dataset.to_netcdf(tmp_path / "wrfout")
    fields = ss.open_fields(tmp_path / "wrfout")
    assert fields["T"].times == (np.datetime64("2010-06-25T06:00"),)
    np.testing.assert_allclose(fields["U"].sample(lon, lat, 600)[0], np.arange(6) + 0.5, atol=1e-5)
    np.testing.assert_allclose(fields["W"].sample(lon, lat, pressure[1]), 3, atol=1e-5)
    np.testing.assert_allclose(
        ss.HorizontalSection(600, fields["T"]).values()["T"], np.log(6e4), rtol=1e-6
    )
    expected = (300 + np.log(100 * pressure[1])) * (pressure[1] / 1000) ** (2 / 7)
    np.testing.assert_allclose(
        fields["temperature"].sample(lon, lat, pressure[1]), expected, rtol=1e-5
    )
    wall = ss.VerticalSection(
        [(lon[1, 1], lat[1, 1]), (lon[3, 4], lat[3, 4])], fields["T"]
    ).values()
    np.testing.assert_allclose(wall["T"], np.log(100 * wall["pressure"]), rtol=1e-5)


def numbered(numbers, **attributes):
    dataset = isobaric(by_level(*numbers), numbers, units="").assign_attrs(attributes)
    dataset["level"].attrs = {"long_name": "model_level_number"}
    return dataset.assign(sp=(("lat", "lon"), np.full((len(LAT), len(LON)), 95_000.0)))


@pytest.mark.parametrize(
    ("numbers", "attributes", "options"),
    [
        ((100, 101, 120), {"history": "grib_to_netcdf"}, {}),
        ((60, 61, 70), {}, {"coefficients": "L137"}),
    ],
)
def test_l137_is_built_in(numbers, attributes, options):
    half = l137.HALF_LEVELS[0] + l137.HALF_LEVELS[1] * 95_000
    pressure = (half[numbers[1] - 1] + half[numbers[1]]) / 200
    t = ss.open_fields(numbered(numbers, **attributes), **options)["t"]
    assert t.sample(1, 41, pressure) == pytest.approx(numbers[1])


@pytest.mark.parametrize(
    ("numbers", "attributes"), [((50, 60), {"institution": "ECMWF"}), ((100, 120), {})]
)
def test_l137_is_not_assumed_of_other_models(numbers, attributes):
    with pytest.raises(ss.SkysliceError, match="coefficients='L137'"):
        ss.open_fields(numbered(numbers, **attributes))["t"]


def test_sigma_levels():
    dataset = isobaric(by_level(1, 2), (0.5, 0.9), surface=90_000.0).assign(
        top=((), 50.0, {"units": "hPa"})
    )
    dataset["level"].attrs = {"formula_terms": "sigma: level ps: sp ptop: top"}
    np.testing.assert_allclose(ss.open_fields(dataset)["t"].sample(1, 41, [475, 815]), [1, 2])


def test_a_pressure_field_in_another_file_with_levels_under_ground(tmp_path):
    heights = isobaric(by_level(3, 2, 1), (500, 3000, 9000), units="m")
    pressure = isobaric(by_level(950, 700, 300), (500, 3000, 9000), units="m").rename(t="pres")
    pressure["pres"].attrs["units"] = "hPa"
    pressure["pres"][0, :, 5:] = np.nan
    heights.to_netcdf(tmp_path / "t.nc"), pressure.to_netcdf(tmp_path / "p.nc")
    t = ss.open_fields(tmp_path / "*.nc")["t"]
    np.testing.assert_array_equal(t.sample([0, 7, 7], 44, [950, 950, 700]), [3, np.nan, 2])
    np.testing.assert_array_equal(ss.HorizontalSection(950, t).values()["t"][0, 4:6], [3, np.nan])


@pytest.mark.parametrize(
    ("values", "attributes", "expected"),
    [
        ([20200102.25], {"units": "day as %Y%m%d.%f"}, "2020-01-02T06:00:00"),
        ([13], {"units": "months since 2019-01-15"}, "2020-02-15T00:00:00"),
        ([59], {"units": "days since 2001-01-01", "calendar": "360_day"}, "2001-02-30T00:00:00"),
        ([1 / 3], {"units": "days since 2020-01-01"}, "2020-01-01T08:00:00"),
    ],
)
def test_spellings_of_time(values, attributes, expected):
    dataset = isobaric(1.0).expand_dims("time").assign_coords(time=("time", values, attributes))
    assert ss.open_fields(dataset)["t"].sel(expected).sample(1, 41, 600) == 1


def test_runs_and_steps_as_two_axes():
    runs = np.array(["2020-01-01T00", "2020-01-01T12"], "datetime64[ns]")
    steps = np.array([0, 12], "timedelta64[h]").astype("m8[ns]")
    offsets = xr.DataArray([[1.0, 2], [3, 4]], {"time": runs, "step": steps})
    t = ss.open_fields(isobaric(0.0) + offsets)["t"]
    assert len(t.times) == 3
    assert [t.sel(runs[1], run=run).sample(1, 41, 600) for run in (None, runs[0])] == [3, 2]


def test_era5s_two_versions_are_merged():
    dataset = isobaric(0.0) + xr.DataArray([np.nan, 7], {"expver": [1, 5]})
    assert ss.open_fields(dataset)["t"].sample(1, 41, 600) == 7


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["f.nc", "f.zarr"])
def test_a_changed_file_is_never_answered_from_the_cache(tmp_path, name):
    def write(value):
        dataset = isobaric(value)
        (dataset.to_zarr if "zarr" in name else dataset.to_netcdf)(tmp_path / name, mode="w")

    write(1.0)
    t = ss.open_fields(tmp_path / name)["t"]
    level = ss.HorizontalSection(600, t)
    assert t.sample(1, 41, 600) == level.values()["t"].max() == 1
    write(2.0)
    for stale in (lambda: t.sample(1, 41, 600), level.values, lambda: (t + t).sample(1, 41, 600)):
        with pytest.raises(ss.FileError, match="changed"):
            stale()
    assert ss.open_fields(tmp_path / name)["t"].sample(1, 41, 600) == 2


def test_the_parts_of_a_large_field_equal_the_whole(random, monkeypatch):
    lon, lat = np.arange(0.0, 360, 2), np.arange(80.0, -81, -1)
    dataset = isobaric(random.normal(size=(2, len(lat), len(lon))), lon=lon, lat=lat)

    def results():
        t = ss.open_fields(dataset)["t"]
        level = ss.HorizontalSection(600, t, region=(-20, 30, 10, 50)).values()["t"]
        wall = ss.VerticalSection([(-30, 60), (40, 50)], t).values()["t"]
        return level, wall, t.sample([-3.3, 7], [1, 70], 700)

    whole = results()
    monkeypatch.setattr("skyslice.fields.field.LARGE", 100)
    for part, expected in zip(results(), whole, strict=True):
        np.testing.assert_allclose(part, expected, atol=1e-6)
