"""Synthetic NetCDF files in each layout."""

import netCDF4
import numpy as np
import pyproj
import pytest
import xarray as xr
from synthetic_data import mutated
from track_samples import assert_same

import skyslice as ss
from skyslice.io.files import find_files
from skyslice.io.tracks.opening import holds_tracks

pytestmark = pytest.mark.filterwarnings("error:::skyslice")

HOURS = {"units": "hours since 2020-01-02 06:00"}
DATE = {"ref_year": 2020, "ref_month": 1, "ref_day": 2, "ref_hour": 6, "ref_min": 0}
LON = np.array([[1.0, 2, 3], [5, 6, np.nan]])


def cf(dimensions, lon, **more):
    variables = {
        "t": (dimensions, lon % 4, HOURS),
        "X": (dimensions, lon, {"units": "degrees_east"}),
        "Y": (dimensions, lon + 40, {"standard_name": "latitude"}),
        "level": (dimensions, lon * 1e4, {"standard_name": "air_pressure", "units": "Pa"}),
        "id": ("track", ["a", "b"], {"cf_role": "trajectory_id"}),
        "mass": ("track", [7, 8], {"units": "kg"}),
    }
    return xr.Dataset(variables | more, attrs={"featureType": "trajectory"})


LAYOUTS = [
    cf(("track", "n"), LON),
    cf(("n", "track"), LON.T),
    cf("n", np.array([1.0, 2, 3, 5, 6]), size=("track", [3, 2], {"sample_dimension": "n"})),
    cf(
        "n", np.array([5.0, 1, 2, 6, 3]), of=("n", [1, 0, 0, 1, 0], {"instance_dimension": "track"})
    ),
]


def minutes(tracks):
    return ((tracks.time - np.datetime64("2020-01-02T06:00")) / np.timedelta64(1, "m")).tolist()


@pytest.mark.parametrize("dataset", LAYOUTS)
def test_cf_layouts(read, tmp_path, dataset):
    tracks = read(dataset)
    assert (tracks.offsets.tolist(), tracks.names.tolist()) == ([0, 3, 5], ["a", "b"])
    assert minutes(tracks) == [60, 120, 180, 60, 120]
    assert tracks["pressure"].tolist() == [100, 200, 300, 500, 600]
    assert (tracks["mass"].tolist(), tracks.units_of("mass")) == ([7, 7, 7, 8, 8], "kg")
    assert holds_tracks(find_files(tmp_path / "tracks")[0])
    assert_same(ss.open_tracks(dataset), tracks)
    assert_same(ss.open_tracks(xr.decode_cf(dataset)), tracks)


def sonde(time=HOURS, **height):
    return xr.Dataset(
        {
            "time": ("time", [0, 1, 2], time),
            "lon": ("time", [10, 500, 12.0], {"valid_range": [-180.0, 180.0]}),
            "lat": ("time", [1, 2, 3.0]),
            "z": ("time", [1, 2, 9.97e36], height),
            "spectrum": (("time", "bin"), np.ones((3, 2))),
        }
    )


@pytest.mark.parametrize(
    ("attributes", "metres", "reference"),
    [
        ({"standard_name": "height", "units": "km"}, 1000, "ground"),
        ({"standard_name": "height", "units": "m AMSL"}, 1, "sea level"),
        ({"standard_name": "barometric_altitude", "units": "ft"}, 0.3048, "pressure altitude"),
        ({"positive": "down", "units": "m"}, -1, "sea level"),
    ],
)
def test_a_sonde_is_a_track_without_saying_so(read, attributes, metres, reference):
    track = read(sonde(**attributes))
    np.testing.assert_array_equal(track["lon"], [10, np.nan, 12])
    np.testing.assert_array_equal(track["height"], [metres, 2 * metres, np.nan])
    assert track.height_reference == reference


@pytest.mark.parametrize(
    ("time", "second"),
    [
        ({"units": "hours since 2020-1-2 0:00:00 -6:00"}, "2020-01-02T07"),
        ({"units": "days since 2020-02-28", "calendar": "noleap"}, "2020-03-01T00"),
        ({"units": "milliseconds since 2020-01-02T06:00:00Z"}, "2020-01-02T06:00:00.001"),
    ],
)
def test_time_units_and_calendars(read, time, second):
    assert read(sonde(time)).time[1] == np.datetime64(second)
    assert ss.open_tracks(xr.decode_cf(sonde(time))).time[1] == np.datetime64(second)


def measured(value, unit, **attributes):
    return "time", np.full(3, float(value)), {"units": unit, **attributes}


@pytest.mark.parametrize(
    "pressures",
    [
        {"prs": measured(30_000, "Pa", standard_name="pressure")},
        {
            "PCAB": measured(800, "hPa", long_name="Cabin static pressure"),
            "PS": measured(300, "hPa", long_name="Static pressure"),
        },
        {
            "PSFRD": measured(305, "hPa", standard_name="air_pressure"),
            "PSXC": measured(300, "hPa", standard_name="air_pressure"),
        },
    ],
)
def test_the_pressure_of_the_air_is_told_from_others(read, pressures):
    assert read(sonde().assign(pressures))["pressure"].tolist() == [300] * 3


def test_declared_coordinates_come_before_other_instruments(read):
    flight = sonde().assign_coords(latc=measured(7, "degree_N"))
    flight["lat"].attrs["units"] = "degree_N"
    assert read(flight)["lat"].tolist() == [7] * 3


def test_samples_within_a_second_are_not_tracks(read):
    fast = ("time", "sps32"), np.arange(96.0).reshape(3, 32)
    flight = read(sonde().assign(lon=fast, lat=fast, O3=(("time", "sps02"), np.ones((3, 2)))))
    assert (len(flight), flight["lat"].tolist(), flight["O3"].sum()) == (1, [15.5, 47.5, 79.5], 3)


@pytest.mark.parametrize("order", [("time", "alt"), ("alt", "time")])
def test_soundings_on_common_levels_run_along_those(read, order):
    place = ("time", "alt"), LON
    axes = {"time": ("time", [0, 1], HOURS), "alt": ("alt", [0, 10, 20], {"units": "m"})}
    tracks = read(xr.Dataset({"lon": place, "lat": place}, axes).transpose(*order))
    assert (tracks.offsets.tolist(), minutes(tracks)) == ([0, 3, 6], [0, 0, 0, 60, 60, 60])


def lagranto(time, dimensions=("ntim", "ntra"), **attributes):
    lon = LON.T.reshape(3, *[1] * (len(dimensions) - 2), 2)
    fields = {"lon": lon, "lat": lon + 40, "p": lon * 100, "TH": lon + 300}
    variables = {name: (dimensions, np.nan_to_num(v, nan=-999.99)) for name, v in fields.items()}
    return xr.Dataset(variables | {"time": (dimensions[0], np.float32(time))}, attrs=attributes)


def test_lagranto_layouts(read):
    new = read(lagranto([0, -0.3, -1], **DATE))
    assert minutes(new) == [0, -30, -60] * 2
    np.testing.assert_array_equal(new["TH"], LON.ravel() + 300)
    assert_same(read(lagranto([0, -0.5, -1], **DATE)), new)
    old = lagranto([0, -0.3, -1], ("time", "dimz_lon", "dimy_lon", "dimx_lon"))
    old["TH"] = ("time", "dimz_TH", "dimy_TH", "dimx_TH"), old["TH"].values
    date = np.tile([2020, 1, 2, 6, 0, -60], (3, 1, 1, 1))
    old["BASEDATE"] = ("time", "dimz_BASEDATE", "dimy_BASEDATE", "dimx_BASEDATE"), date
    assert_same(read(old), new)


def test_a_rotated_pole_is_undone(read):
    dataset = lagranto([0, 20, 40], pollon=-170, pollat=43, **DATE)
    dataset["lon"].attrs["standard_name"], dataset["time"].attrs["units"] = "grid_longitude", "s"
    track = read(dataset)[0]
    pole = {"grid_north_pole_longitude": -170, "grid_north_pole_latitude": 43}
    rotated = pyproj.CRS.from_cf({"grid_mapping_name": "rotated_latitude_longitude", **pole})
    back = pyproj.Transformer.from_crs(rotated, rotated.source_crs, always_xy=True)
    np.testing.assert_allclose((track["lon"], track["lat"]), back.transform(LON[0], LON[0] + 40))
    assert minutes(track)[2] == pytest.approx(40 / 60)


@pytest.mark.parametrize(
    ("lon", "lat"),
    [("x", "y"), ("cell", "cell"), (("y", "x"), ("y", "x")), (("time", "y", "x"),) * 2, ((), ())],
)
def test_model_output_is_not_taken_for_tracks(read, tmp_path, lon, lat):
    dataset = xr.Dataset({"time": ("time", [0, 1], HOURS)}, attrs=DATE)
    for name, dimensions in (("lon", lon), ("lat", lat)):
        dataset[name] = (
            dimensions,
            np.ones([2] * (1 if isinstance(dimensions, str) else len(dimensions))),
        )
    with pytest.raises(ss.FileError, match="use open_fields"):
        read(dataset)
    assert not holds_tracks(find_files(tmp_path / "tracks")[0])


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (LAYOUTS[2].assign(size=LAYOUTS[2]["size"].copy(data=[3, 9])), "do not divide up the 5"),
        (
            LAYOUTS[3].assign(of=LAYOUTS[3]["of"].copy(data=[0, 0, 2, 0, 0])),
            "point 2: of names none",
        ),
        (LAYOUTS[0].drop_vars("Y"), "no longitude and latitude"),
        (sonde({"units": "days since then"}), "gives no dates"),
        (sonde({"units": "days since 2020-02-29", "calendar": "360_day"}), "ordinary calendar"),
        (lagranto([0, 1, 2], ref_year=2020), "reference date is no date"),
    ],
)
def test_inconsistent_files(read, dataset, message):
    with pytest.raises(ss.FileError, match=message):
        read(dataset)


def test_a_small_file_that_declares_vast_arrays_is_refused_unread(tmp_path):
    with netCDF4.Dataset(tmp_path / "vast", "w") as file:
        file.createDimension("obs", 2 * 10**9)
        for name in ("lon", "lat", "time"):
            file.createVariable(name, "f8", ("obs",), chunksizes=(1000,))
        file["time"].units = HOURS["units"]
    with pytest.raises(ss.FileError, match="past the limit"):
        ss.open_tracks(tmp_path / "vast")


@pytest.mark.parametrize("dataset", [*LAYOUTS[2:], lagranto([0, 1, 2], **DATE)])
def test_damaged_files_raise_only_skyslice_errors(read, tmp_path, random, dataset):
    dataset.to_netcdf(tmp_path / "whole", format="NETCDF3_CLASSIC", engine="netcdf4")
    whole = (tmp_path / "whole").read_bytes()
    with pytest.raises(ss.FileError, match="truncated"):
        read(whole[:-9])
    for _ in range(80):
        try:
            read(mutated(whole, random))
        except ss.SkysliceError as error:
            assert "\n" not in str(error)


def test_snapshots_of_parcels_make_tracks_once_they_are_joined(random):
    lon, lat = random.uniform(0, 40, (2, 50))

    def snapshot(hour, lat=lat):
        time = "obs", np.full(50, hour), HOURS
        return xr.Dataset({"time": time, "lon": ("obs", lon + hour), "lat": ("obs", lat)})

    assert len(ss.open_tracks(snapshot(0))) == 50
    tracks = ss.open_tracks(xr.concat([snapshot(hour) for hour in range(3)], "step"))
    np.testing.assert_allclose(tracks["lon"].reshape(50, 3), lon[:, None] + np.arange(3))
    sonde_dated_by_launch = snapshot(0, np.linspace(40, 41, 50)).assign(
        lon=("obs", np.sort(lon) / 40)
    )
    assert len(ss.open_tracks(sonde_dated_by_launch)) == 1
