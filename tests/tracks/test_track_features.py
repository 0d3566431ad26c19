"""CF's feature types in each of their layouts. All data are synthetic, but for the corpus."""

import contextlib
import itertools
import warnings

import netCDF4
import numpy as np
import pytest
import xarray as xr
from internals import caption_of
from metpy.units import units
from typer.testing import CliRunner

import skyslice as ss
from skyslice.cli import app
from skyslice.io.files import find_files
from skyslice.io.tracks.opening import holds_tracks
from skyslice.presets.files import scene_of
from skyslice.presets.request import Request

pytestmark = pytest.mark.filterwarnings("error:::skyslice")

START = np.datetime64("2020-01-02T06:00")
ATTRIBUTES = {
    "time": {"units": "hours since 2020-01-02 06:00"},
    "lon": {"units": "degrees_east"},
    "lat": {"units": "degrees_north"},
    "z": {"units": "m", "positive": "up", "standard_name": "altitude"},
    "count": {"sample_dimension": "n"},
    "index": {"instance_dimension": "i"},
}
NAN = np.nan


def feature(kind, role=None, **variables):
    """Dimensions are single letters. The latitude follows from the longitude."""
    variables["lat"] = variables["lon"][0], np.add(variables["lon"][1], 40)
    data = {n: (tuple(dims), values, ATTRIBUTES.get(n)) for n, (dims, values) in variables.items()}
    if role:
        data["id"] = (*data["id"][:2], {"cf_role": f"{role}_id"})
    return xr.Dataset(data, attrs={"featureType": kind} if kind else {})


def rows(tracks, name):
    values = (tracks.time - START) / np.timedelta64(1, "h") if name == "time" else tracks[name]
    return [each.tolist() for each in np.split(values, tracks.offsets[1:-1])]


@pytest.fixture
def read_both_ways(read, tmp_path):
    """Yield the tracks of a file, and of the same with its dimensions reversed."""

    def both(dataset):
        for each in (dataset, dataset.transpose(*reversed(list(dataset.dims)))):
            yield read(each)
            assert holds_tracks(find_files(tmp_path / "tracks")[0])
            yield ss.open_tracks(xr.decode_cf(each))

    return both


PADDED, FLAT, MIXED = [[1, 2, 3], [4, 5, NAN]], [1, 2, 3, 4, 5], [4, 1, 2, 5, 3]
STORAGE = {
    "incomplete": lambda name: {name: ("in", PADDED), "t": ("in", PADDED)},
    "contiguous": lambda name: {name: ("n", FLAT), "t": ("n", FLAT), "count": ("i", [3, 2])},
    "indexed": lambda name: {
        name: ("n", MIXED),
        "t": ("n", MIXED),
        "index": ("n", [1, 0, 0, 1, 0]),
    },
}
PLACES = {"lon": ("i", [7, 8]), "id": ("i", ["a", "b"])}


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("declared", [True, False])
def test_each_station_and_each_profile_is_a_track(read_both_ways, storage, declared):
    stations = feature(
        declared and "timeSeries", "timeseries", **PLACES, **STORAGE[storage]("time")
    )
    profiles = feature(
        declared and "profile", "profile", time=("i", [0, 6]), **PLACES, **STORAGE[storage]("z")
    )
    for dataset, varying in ((stations, "time"), (profiles, "height")):
        for tracks in read_both_ways(dataset):
            assert rows(tracks, "t") == rows(tracks, varying) == [[1, 2, 3], [4, 5]]
            assert (rows(tracks, "lon"), tracks.names.tolist()) == ([[7] * 3, [8] * 2], ["a", "b"])


@pytest.mark.parametrize(
    ("kind", "axes"),
    [
        ("timeSeries", {"time": ("n", [1, 2, 3])}),
        ("profile", {"z": ("n", [1, 2, 3]), "time": ("i", [0, 6])}),
    ],
)
def test_features_on_a_common_axis_and_alone(read_both_ways, kind, axes):
    dataset = feature(kind, lon=("i", [7, 8]), t=("in", [[1, 2, 3], [4, 5, 6]]), **axes)
    for tracks in read_both_ways(dataset):
        assert (rows(tracks, "t"), rows(tracks, "lon")[1]) == ([[1, 2, 3], [4, 5, 6]], [8] * 3)
    for tracks in read_both_ways(dataset.isel(i=1)):
        assert (rows(tracks, "t"), rows(tracks, "lon")) == ([[4, 5, 6]], [[8] * 3])
        assert tracks.time is not None


TWO_LEVELS = {"count": ("p", [2, 1, 2]), "index": ("p", [0, 1, 0]), "z": ("n", FLAT)}
IN_A_BLOCK = {
    "time": ("ip", [[0, 2], [1, NAN]]),
    "z": ("ipn", [[[1, 2], [4, 5]], [[3, NAN], [NAN] * 2]]),
}


def test_the_profiles_of_stations(read_both_ways):
    ragged = feature(
        "timeSeriesProfile", "timeseries", time=("p", [0, 1, 2]), **PLACES, **TWO_LEVELS
    )
    for tracks in read_both_ways(ragged):
        assert rows(tracks, "height") == [[1, 2], [3], [4, 5]]
        assert rows(tracks, "id") == [["a", "a"], ["b"], ["a", "a"]]
    for tracks in read_both_ways(feature("timeSeriesProfile", **PLACES, **IN_A_BLOCK)):
        assert sorted(rows(tracks, "height")) == [[], [1, 2], [3], [4, 5]]


@pytest.mark.parametrize(
    "variables",
    [
        {"lon": ("p", [7, 9, 8]), "time": ("p", [0, 1, 2]), **TWO_LEVELS},
        {"lon": ("ip", [[7, 8], [9, NAN]]), **IN_A_BLOCK},
    ],
)
def test_a_trajectory_of_profiles_runs_through_their_places(read_both_ways, variables):
    dataset = feature("trajectoryProfile", "trajectory", id=PLACES["id"], **variables)
    for tracks in read_both_ways(dataset):
        assert (rows(tracks, "lon"), tracks.names.tolist()) == ([[7, 8], [9]], ["a", "b"])


def test_profiles_that_drift_are_tracks_of_their_own(read_both_ways):
    dataset = feature("trajectoryProfile", lon=("n", FLAT), time=("p", [0, 1, 2]), **TWO_LEVELS)
    for tracks in read_both_ways(dataset):
        assert rows(tracks, "lon") == [[1, 2], [3], [4, 5]]
        assert rows(tracks, "time") == [[0, 0], [1], [2, 2]]


def test_points_are_not_joined_and_can_be_seen(read, tmp_path):
    tracks = read(feature("point", lon=("n", [1, 2, 9]), time=("n", [0, 1, 2]), z=("n", [5e3] * 3)))
    assert (rows(tracks, "lon"), rows(tracks, "time")) == ([[1], [2], [9]], [[0], [1], [2]])
    (layer,) = scene_of(find_files(tmp_path / "tracks"), Request()).layers
    assert "points" in layer.markers
    scene = ss.Scene(ss.Map(basemap=False), annotations=False)
    scene.add(ss.Trajectories(tracks, "red", 4))
    picture = scene.snapshot((160, 160))
    assert "Nothing is drawn" not in str(caption_of(scene))
    for lon in (1, 2, 9):
        x, y = scene.project(scene.position(lon, lon + 40, 540.2), (160, 160)).astype(int)
        assert picture[y, x, 0] > 200 > 60 > picture[y, x, 2]


@pytest.mark.parametrize("pressure", ["PRESS_INIT", "PRESS"])
def test_the_parcels_of_clams_and_mptrac(read, pressure):
    dataset = xr.Dataset(
        {
            "time": ("time", [3], ATTRIBUTES["time"]),
            "LON": ("NPARTS", [0, 90, 350], {"units": "deg"}),
            "LAT": ("NPARTS", [80, 80, 80], {"units": "deg"}),
            pressure: ("NPARTS", [900, 500, 5], {"units": "hPa"}),
            "q": (("time", "NPARTS"), [[1, 2, 3]]),
        }
    )
    tracks = read(dataset)
    assert (rows(tracks, "pressure"), rows(tracks, "time")) == ([[900], [500], [5]], [[3]] * 3)
    assert tracks["q"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("n_of", {"sample_dimension": "i"}),
        ("n_of", {"sample_dimension": "observations"}),
        ("rowSize", {}),
    ],
)
def test_counts_that_add_up_divide_the_points(read, name, attributes):
    dataset = feature(None, lon=("n", np.arange(65) / 9), time=("n", np.arange(65)))
    dataset[name] = "i", [20, 45], attributes
    assert np.diff(read(dataset).offsets).tolist() == [20, 45]


def test_an_index_that_names_its_own_dimension(read):
    dataset = feature(
        None, "trajectory", lon=("n", MIXED), id=PLACES["id"], **STORAGE["indexed"]("time")
    )
    dataset["index"].attrs["instance_dimension"] = "n"
    assert rows(read(dataset), "lon") == [[1, 2, 3], [4, 5]]


def test_an_identifier_at_each_point_divides_them(read):
    dataset = feature(
        "trajectory", "trajectory", lon=("n", MIXED), time=("n", MIXED), id=("n", list("baaba"))
    )
    tracks = read(dataset.rename(id="cruise"))
    assert (rows(tracks, "lon"), tracks.names.tolist()) == ([[4, 5], [1, 2, 3]], ["b", "a"])


def test_a_ragged_arrays_points_come_before_its_starts(read):
    dataset = feature("trajectory", lon=("n", FLAT), **STORAGE["contiguous"]("time"))
    dataset = dataset.rename(lon="X", lat="Y").assign(lon=("i", [1, 4]), lat=("i", [41, 44]))
    assert rows(read(dataset), "lon") == [[1, 2, 3], [4, 5]]


def test_the_tracks_of_an_ensemble(read_both_ways):
    lon = np.arange(12.0).reshape(2, 2, 3)
    for tracks in read_both_ways(feature("trajectory", lon=("min", lon), time=("n", [0, 1, 2]))):
        assert sorted(rows(tracks, "lon")) == lon.reshape(4, 3).tolist()


@pytest.mark.parametrize(
    ("in_order", "filler"), list(itertools.product([True, False], [NAN, -1e6, 0, 1e6]))
)
def test_rows_are_told_from_columns_by_their_times(read_both_ways, random, in_order, filler):
    for _ in range(4):
        lengths = random.permutation([9, 8, *random.integers(2, 10, random.integers(1, 12))])
        starts = 6.0 * random.choice(2000, len(lengths), replace=False) + 60
        starts = np.sort(starts) if in_order else starts
        used = np.arange(9) < lengths[:, None]
        time = np.where(used, starts[:, None] + 6 * np.arange(9), filler)
        lon = np.where(used, random.uniform(0, 40, used.shape), NAN)
        for tracks in read_both_ways(feature(None, lon=("ab", lon), time=("ab", time))):
            assert np.diff(tracks.offsets).tolist() == lengths.tolist()


def test_points_that_lost_only_their_place_are_no_padding(read):
    dataset = feature(
        "trajectory", lon=("in", [[1, 2, NAN, NAN]] * 2), time=("in", [[0, 1, 2, 3]] * 2)
    )
    assert read(dataset).offsets.tolist() == [0, 4, 8]


@pytest.mark.parametrize(
    ("lon", "dimensions", "reason"),
    [
        ([5], "nzyx", "origin of a grid"),
        ([5, 6], "nyx", "origin of a grid"),
        ([5, 5], "nr", "stands still"),
    ],
)
def test_a_radar_is_no_track(read, tmp_path, lon, dimensions, reason):
    echo = dimensions, np.ones([len(lon)] + [6] * (len(dimensions) - 1))
    dataset = feature(None, lon=("n", lon), time=("n", np.arange(len(lon))), echo=echo)
    with pytest.raises(ss.FileError, match="use open_fields"):
        read(dataset)
    assert not holds_tracks(find_files(tmp_path / "tracks")[0])
    with pytest.raises(ss.SkysliceError, match=reason):
        ss.open_tracks(dataset)


@pytest.mark.parametrize("kind", ["point", "timeSeries", "profile"])
def test_a_grid_is_no_track_whatever_it_declares(read, kind):
    field = "nab", np.ones((2, 2, 3))
    with pytest.raises(ss.FileError, match="use open_fields"):
        read(feature(kind, lon=("ab", np.ones((2, 3))), time=("n", [0, 1]), t=field))


def test_any_mix_of_dimensions_gives_tracks_or_a_reason(random):
    def some(dimensions):
        return "".join(random.permutation(list(dimensions))[: random.integers(3)])

    kinds = [
        "point",
        "profile",
        "timeSeries",
        "trajectory",
        "timeSeriesProfile",
        "trajectoryProfile",
    ]
    opened = 0
    for _ in range(200):
        sizes = dict(zip("ipn", random.integers(0, 4, 3), strict=True))
        names = ["lon", *random.choice(["time", "z", "count", "index"], 3)]
        shapes = {name: some(sizes) for name in names}
        variables = {
            n: (d, random.integers(0, 2, [sizes[e] for e in d])) for n, d in shapes.items()
        }
        with contextlib.suppress(ss.SkysliceError):
            tracks = ss.open_tracks(feature(random.choice(kinds), **variables))
            assert {len(values) for values in tracks.variables.values()} == {tracks.offsets[-1]}
            opened += 1
    assert opened > 100


def test_a_radar_that_flies_has_a_track(read):
    dataset = feature(None, lon=("n", [5, 6]), time=("n", [0, 1]), echo=("nr", np.ones((2, 6))))
    assert rows(read(dataset), "lon") == [[5, 6]]


def test_a_bad_measurement_costs_only_itself(read, tmp_path):
    dataset = feature(None, lon=("n", [5, 6]), time=("n", [0, 1]), t=("n", [1, 2]))
    dataset["served"] = "n", [3, 4], {"units": "days since launch"}
    read(dataset)
    with netCDF4.Dataset(path := tmp_path / "tracks", "a") as file:
        file["t"].scale_factor = "unknown"
    tracks = ss.open_tracks(path)
    assert (list(tracks.variables), tracks["served"].tolist()) == (["lon", "lat", "served"], [3, 4])
    assert "its scale_factor 'unknown'" in CliRunner().invoke(app, ["info", str(path)]).output
    with netCDF4.Dataset(path, "a") as file:
        file["time"].scale_factor = "unknown"
    with pytest.raises(ss.FileError, match="'time' cannot be read: its scale_factor"):
        ss.open_tracks(path)


def test_a_data_set_with_quantities_keeps_their_units():
    dataset = feature(None, lon=("n", [5, 6]), time=("n", [0, 1]))
    dataset["altitude"] = "n", units.Quantity(np.array([1000.0, 2000]), "ft")
    np.testing.assert_allclose(ss.open_tracks(dataset)["height"], [304.8, 609.6])


def test_a_zarr_store(tmp_path):
    dataset = feature("trajectory", lon=("n", FLAT), **STORAGE["contiguous"]("time"))
    with warnings.catch_warnings(action="ignore"):
        dataset.to_zarr(tmp_path / "good.zarr")
        dataset.assign(count=dataset["count"].copy(data=[3, 9])).to_zarr(tmp_path / "bad.zarr")
    assert rows(ss.open_tracks(tmp_path / "good.zarr"), "lon") == [[1, 2, 3], [4, 5]]
    with pytest.raises(ss.FileError, match="do not divide up"):
        ss.open_tracks(tmp_path / "bad.zarr")


def test_storms_of_chaz(corpus):
    tracks = ss.open_tracks(corpus / "faults/chaz.nc")
    lengths = [15, 125, 59, 74, 69, 125, 17, 42, 39, 57, 24, 67, 56, 22, 47, 14, 125, 7, 83, 11]
    assert np.diff(tracks.offsets).tolist() == lengths
    starts = np.array([tracks[name][[0, 15]] for name in ("lon", "lat")])
    np.testing.assert_allclose(starts, [[-85.59, -78.97], [20.53, 6.13]], atol=0.006)
    times = [*tracks.time[[0, 15]], tracks.time.max()]
    assert times == list(np.array(["1951-07-23", "1951-07-30", "1952-09-19T12"], "datetime64[us]"))


def test_parcels_of_clams(corpus):
    tracks = ss.open_tracks(corpus / "faults/clams_pos.nc")
    assert len(tracks) == tracks.valid.sum() == 5662
    assert (tracks.time == np.datetime64("2016-07-01")).all()
    first = [tracks[name][0] for name in ("lon", "lat", "pressure")]
    extremes = [tracks["pressure"].min(), tracks["pressure"].max()]
    assert [*first, *extremes] == pytest.approx([0, 83.9629, 953.44, 0.4915, 978.62], rel=1e-4)


def test_a_ship_of_arm(corpus):
    track = ss.open_tracks(corpus / "faults/arm_ship.nc")
    assert (len(track), track.valid.sum(), track.vertical) == (1, 916, ("height",))
    assert list(track.time[[0, -1]]) == list(
        np.array(["2018-02-01T08:44", "2018-02-01T23:59"], "M8[us]")
    )
    first = [track[name][0] for name in ("lon", "lat", "height")]
    assert first == pytest.approx([62.84098, -67.36849, 12.86], abs=5e-3)


def test_no_gridded_file_passes_for_tracks(corpus):
    files = find_files([corpus / "grids/*.nc", corpus / "faults/*.nc"])
    found = [str(file) for file in files if holds_tracks(file)]
    assert found == ["arm_ship.nc", "chaz.nc", "clams_pos.nc"]
