"""Variables that xarray rejects, holds as quantities, or has left packed. Data are synthetic."""

import netCDF4
import numpy as np
import pytest
import xarray as xr
from synthetic_data import LAT, LON, by_level, isobaric

import skyslice as ss

DIMS = "level", "lat", "lon"


def opened(tmp_path, spoil):
    """A file with a sound t, and a q to which `spoil` does something."""
    isobaric(280).assign(q=isobaric(2)["t"]).to_netcdf(tmp_path / "data.nc")
    with netCDF4.Dataset(tmp_path / "data.nc", "a") as file:
        spoil(file)
    fields = ss.open_fields(tmp_path / "data.nc")
    assert fields["t"].sample(1, 41, 600) == 280
    return fields


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"scale_factor": "big"}, "scale_factor 'big' is not one number"),
        ({"add_offset": [1.0, 2.0]}, "add_offset"),
        ({"initial_time": "13/45/2020 (00:00)"}, "is no date"),
        ({"initial_time": "01/02/2020 (00:00)", "forecast_time": "soon"}, "cannot be read"),
    ],
)
def test_a_bad_attribute_costs_its_variable(tmp_path, attributes, cause):
    assert cause in opened(tmp_path, lambda file: file["q"].setncatts(attributes)).unusable["q"]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"scale_factor": "0.5", "add_offset": "10.f"}, 11),
        ({"coordinates": 7}, 2),
        ({"coordinates": ["lat", "lon"]}, 2),
        ({"units": [1, 2], "grid_mapping": 3.5, "valid_range": "any", "bounds": 1}, 2),
    ],
)
def test_odd_attributes_that_can_be_understood(tmp_path, attributes, expected):
    fields = opened(tmp_path, lambda file: file["q"].setncatts(attributes))
    assert fields["q"].sample(1, 41, 600) == expected


def test_a_bad_coordinate_costs_what_lies_on_it(tmp_path):
    def spoil(file):
        file.createDimension("time", 1)
        time = file.createVariable("time", "f8", ("time",))
        time.setncatts({"units": "days since 2020-01-01", "scale_factor": "?"})
        file.createVariable("r", "f4", ("time", *DIMS))

    assert "its coordinate 'time' cannot be read" in opened(tmp_path, spoil).unusable["r"]


@pytest.mark.filterwarnings("ignore")
def test_a_repeated_dimension_and_a_compound_type(tmp_path):
    def spoil(file):
        file.createVariable("kernel", "f4", ("level", *DIMS))
        kind = file.createCompoundType(np.dtype([("a", "f4"), ("b", "i4")]), "pair")
        file.createVariable("pairs", kind, DIMS)

    assert {"kernel", "pairs"} <= opened(tmp_path, spoil).unusable.keys()


@pytest.mark.parametrize("with_ground", [False, True])
def test_a_scalar_that_has_its_dimensions_name(tmp_path, with_ground):
    def spoil(file):
        file.createDimension("Z", 2)
        file.createDimension("Z+1", 3)
        file.createVariable("Z", "i8").formula_terms = "ap: A b: B ps: ground"
        file.createVariable("A", "f8", ("Z+1",))[:] = 0, 20_000, 0
        file.createVariable("B", "f8", ("Z+1",))[:] = 0, 0.4, 1
        file.createVariable("r", "f4", ("Z", "lat", "lon"))[:] = by_level(1, 2)
        if with_ground:
            file.createVariable("ground", "f4", ("lat", "lon"))[:] = 1e5

    fields = opened(tmp_path, spoil)
    if with_ground:
        np.testing.assert_allclose(fields["r"].sample(1, 41, [300, 800]), [1, 2])
    else:
        assert "surface pressure" in fields.unusable["r"]


def test_epygrams_file_says_what_is_missing(corpus):
    fields = ss.open_fields(corpus / "faults/epygram_3d.nc")
    assert "surface_air_pressure" in fields.unusable["temperature"]
    place = fields["latitude"].grid.lonlat(np.array(25.0), np.array(20.0))
    np.testing.assert_allclose(place, [-54.0649, 5.8830], atol=1e-4)
    assert fields["latitude"].times == (np.datetime64("2017-02-14T01"),)


@pytest.mark.parametrize(("units", "sign"), [("degrees", 1), ("degreesS", -1), ("degrees_S", -1)])
def test_plain_degrees_are_not_degrees_south(units, sign):
    dataset = isobaric(LAT[:, None]).assign_coords(lat=("lat", LAT, {"units": units}))
    assert ss.open_fields(dataset)["t"].sample(1, sign * 42, 600) == 42


def test_a_time_that_is_not_named_as_a_coordinate():
    dataset = isobaric(1).assign(time=((), 1, {"units": "hours since 2020-01-01"}))
    assert ss.open_fields(dataset)["t"].times == (np.datetime64("2020-01-01T01"),)


@pytest.mark.filterwarnings("ignore")
def test_zarr_arrays_that_do_not_fit(tmp_path):
    zarr = pytest.importorskip("zarr")
    isobaric(280).to_zarr(tmp_path / "data.zarr", consolidated=False)
    group = zarr.open_group(tmp_path / "data.zarr")
    group.create_array("bare", shape=(2, 2), dtype="f4")
    group.create_array("short", shape=(2, 2), dtype="f4", dimension_names=("lat", "lon"))
    fields = ss.open_fields(tmp_path / "data.zarr")
    assert fields["t"].sample(1, 41, 600) == 280
    assert "2 values along" in fields.unusable["short"]
    assert "bare" in fields.unusable


def test_a_data_set_that_was_left_packed(tmp_path):
    packing = {"dtype": "i2", "scale_factor": 0.5, "add_offset": 200, "_FillValue": -1}
    dataset = isobaric(np.where(LON == 0, np.nan, 280))
    dataset.to_netcdf(tmp_path / "data.nc", encoding={"t": packing})
    with xr.open_dataset(tmp_path / "data.nc", decode_cf=False) as raw:
        np.testing.assert_array_equal(
            ss.open_fields(raw)["t"].sample([0, 1], 41, 600), [np.nan, 280]
        )
        assert raw["t"].attrs["scale_factor"] == 0.5


@pytest.mark.parametrize("chunked", ["", "before", "after"])
def test_quantities_keep_their_units(chunked):
    pytest.importorskip("metpy")
    limits = {"units": "m/s", "valid_range": [-25.0, 25.0]}
    wind = isobaric(21.3)["t"].assign_attrs(limits)
    dataset = isobaric(280).assign(u=wind, v=wind)
    dataset = (dataset.chunk() if chunked == "before" else dataset).metpy.quantify()
    dataset["u"] = dataset["u"].metpy.convert_units("knot")
    dataset["t"] = dataset["t"].metpy.convert_units("degC")
    fields = ss.open_fields(dataset.chunk() if chunked == "after" else dataset)
    assert fields["u"].sample(1, 41, 600) == pytest.approx(21.3 * 3600 / 1852)
    np.testing.assert_allclose(fields.wind.sample(1, 41, 600), 21.3, rtol=1e-6)
    assert fields["t"].to("K").sample(1, 41, 600) == pytest.approx(280)


def test_quantities_in_coordinates():
    units = pytest.importorskip("metpy.units").units
    lon, lat = np.meshgrid(LON, LAT)
    coordinates = {
        "lon": (("y", "x"), np.radians(lon) * units.radian),
        "lat": (("y", "x"), lat * units.degrees_north),
        "p": ("z", [85.0, 50] * units.kPa),
    }
    t = xr.DataArray((by_level(280, 250) + lon) * units.K, coordinates, ("z", "y", "x"), "t")
    assert ss.open_fields(t)["t"].sample(2, 41, 500) == pytest.approx(252)


@pytest.mark.parametrize(
    ("attributes", "celsius"),
    [
        ({"standard_name": "air_temperature_anomaly"}, 10),
        ({"units_metadata": "temperature: difference"}, 10),
        ({"cell_methods": "time: standard_deviation"}, 10),
        ({"standard_name": "air_temperature", "cell_methods": "time: mean"}, -263.15),
    ],
)
def test_differences_of_temperature(attributes, celsius):
    dataset = isobaric(10)
    dataset["t"].attrs |= attributes
    assert ss.open_fields(dataset)["t"].to("°C").sample(1, 41, 600) == pytest.approx(celsius)
