"""Each layout of CF's Appendix H, as a synthetic file.

A layout is given by the dimensions of its variables. Values are built from the indices along
those, so that every point shows where it came from.
"""

import itertools

import numpy as np
import pytest
import xarray as xr

import skyslice as ss

SIZES = {"station": 2, "trajectory": 2, "profile": 3, "z": 4, "time": 5, "obs": 9}
WEIGHTS = {"station": 30, "trajectory": 30, "profile": 10, "z": 1, "time": 1, "obs": 1}
STATED = {
    "lon": {"standard_name": "longitude", "units": "degrees_east"},
    "lat": {"standard_name": "latitude", "units": "degrees_north"},
    "time": {"standard_name": "time", "units": "hours since 1970-01-01 00:00:00"},
    "alt": {"standard_name": "altitude", "units": "km", "positive": "up", "axis": "Z"},
    "temp": {"standard_name": "air_temperature", "units": "Celsius"},
}
ROLES = {"station": "timeseries_id", "trajectory": "trajectory_id", "profile": "profile_id"}
# The parent of each element, where a count or an index ties two dimensions together.
PARENTS = {
    "obs counted by station": [0] * 4 + [1] * 5,
    "obs indexed by station": [1, 0, 0, 1, 1, 0, 1, 0, 1],
    "obs counted by trajectory": [0] * 4 + [1] * 5,
    "obs indexed by trajectory": [1, 0, 0, 1, 1, 0, 1, 0, 1],
    "obs counted by profile": [0, 0, 1, 1, 1, 1, 2, 2, 2],
    "obs indexed by profile": [2, 0, 1, 1, 0, 2, 1, 2, 1],
    "profile indexed by station": [1, 0, 1],
    "profile indexed by trajectory": [1, 0, 1],
}
# The feature type; the dimensions of position, time, height and data; what counts the tracks; ties.
LAYOUTS = {
    1: "point | obs | obs | obs | obs | obs",
    2: "timeSeries | station | time | station | station time | station",
    3: "timeSeries | station | station obs | station | station obs | station",
    4: "timeSeries | | time | | time | ",
    6: "timeSeries | station | obs | station | obs | station | obs counted by station",
    7: "timeSeries | station | obs | station | obs | station | obs indexed by station",
    8: "profile | profile | profile | z | profile z | profile",
    8.5: "profile | profile | profile | profile z | profile z | profile",
    9: "profile | | | z | z | ",
    10: "profile | profile | profile | obs | obs | profile | obs counted by profile",
    11: "profile | profile | profile | obs | obs | profile | obs indexed by profile",
    12: "trajectory" + " | trajectory obs" * 4 + " | trajectory",
    12.5: "trajectory | trajectory time | time | trajectory time | trajectory time | trajectory",
    13: "trajectory | time | time | time | time | ",
    14: "trajectory | obs | obs | obs | obs | trajectory | obs counted by trajectory",
    15: "trajectory | obs | obs | obs | obs | trajectory | obs indexed by trajectory",
    16: "timeSeriesProfile | station | station profile | station profile z | station profile z"
    " | station profile",
    16.5: "timeSeriesProfile | station | profile | station z | station profile z | station profile",
    17: "timeSeriesProfile | station | time | z | time z station | station time",
    18: "timeSeriesProfile | | profile | profile z | profile z | profile",
    19: "timeSeriesProfile | station | profile | obs | obs | profile | obs counted by profile"
    " | profile indexed by station",
    20: "trajectoryProfile | trajectory profile | trajectory profile | trajectory profile z"
    " | trajectory profile z | trajectory profile",
    21: "trajectoryProfile | profile | profile | profile z | profile z | profile",
    22: "trajectoryProfile | profile | profile | obs | obs | profile | obs counted by profile"
    " | profile indexed by trajectory",
}


def value_at(indices, dimensions):
    return 1.0 + sum(WEIGHTS[each] * indices[each] for each in dimensions)


def synthetic(example):
    """Return a data set, and for each track its points' longitude, hour, height and temperature."""
    (feature,), place, time, height, data, tracks, *ties = map(
        str.split, LAYOUTS[example].split("|")
    )
    along = {"lon": place, "lat": place, "time": time, "alt": height, "temp": data}
    dataset = xr.Dataset(attrs={"featureType": feature})
    for name, dimensions in along.items():
        indices = dict(zip(dimensions, np.indices([SIZES[d] for d in dimensions]), strict=True))
        dataset[name] = dimensions, value_at(indices, dimensions), STATED[name]
    for child, kind, _, parent in ties:
        parents = PARENTS[f"{child} {kind} by {parent}"]
        if kind == "counted":
            dataset["row_size"] = parent, np.bincount(parents), {"sample_dimension": child}
        else:
            dataset["parent"] = child, parents, {"instance_dimension": parent}
    for name in ROLES.keys() & {*dataset.sizes, *(tie[-1] for tie in ties)}:
        labels = [f"{name} {n}".encode() for n in range(SIZES[name])]
        dataset[f"{name}_name"] = name, labels, {"cf_role": ROLES[name]}
    expected = {}
    for cell in itertools.product(*(range(SIZES[each]) for each in data)):
        indices = dict(zip(data, cell, strict=True))
        for tie in ties:
            indices[tie[-1]] = PARENTS[" ".join(tie)][indices[tie[0]]]
        point = [value_at(indices, each) for each in (place, time, height, data)]
        expected.setdefault(tuple(indices[each] for each in tracks), []).append(point)
    return dataset.set_coords(["lon", "lat", "time", "alt"]), sorted(expected.values())


def points_of(dataset, folder):
    dataset.to_netcdf(folder / "features.nc")
    tracks = ss.open_tracks(folder / "features.nc")
    hours = (tracks.time - np.datetime64(0, "h")) / np.timedelta64(1, "h")
    points = np.column_stack([tracks["lon"], hours, tracks["height"] / 1000, tracks["temp"]])
    return sorted(each.tolist() for each in np.split(points, tracks.offsets[1:-1]) if len(each))


@pytest.mark.parametrize("example", [number for number in LAYOUTS if number < 20])
@pytest.mark.parametrize("order", [1, -1])
def test_every_layout_in_either_order_of_dimensions(example, order, tmp_path):
    dataset, expected = synthetic(example)
    assert points_of(dataset.transpose(*list(dataset.sizes)[::order]), tmp_path) == expected


@pytest.mark.parametrize("example", [2, 3, 4, 6, 7, 8, 9, 10, 11, 16, 18, 19, 20, 21, 22])
def test_precise_positions_come_before_nominal_ones(example, tmp_path):
    dataset, expected = synthetic(example)
    for name, axis in (("lon", "X"), ("lat", "Y")):
        precise = dataset["temp"].dims, dataset["temp"].values / 2, STATED[name]
        dataset = dataset.assign_coords({f"precise_{name}": precise})
        dataset[name].attrs["axis"] = axis
    moved = [[[temp / 2, hour, km, temp] for _, hour, km, temp in track] for track in expected]
    assert points_of(dataset, tmp_path) == sorted(moved)


@pytest.mark.parametrize("example", [3, 6, 7, 8.5, 10, 11, 12, 14, 15, 16, 18, 19])
def test_storage_that_is_kept_for_later_makes_no_points(example, tmp_path):
    dataset, expected = synthetic(example)
    padded = dataset.pad(dict.fromkeys(dataset.sizes, (0, 2)), keep_attrs=True)
    for name in [each for each in padded if each.endswith("_name")]:
        padded[name] = padded[name].fillna(b"").astype("S")
    assert points_of(padded, tmp_path) == expected


@pytest.mark.parametrize(
    ("example", "expected"),
    [(20, [[1, 11, 21], [31, 41, 51]]), (21, [[1, 11, 21]]), (22, [[11], [1, 21]])],
)
def test_a_trajectory_runs_through_the_places_of_its_profiles(read, example, expected):
    assert [track["lon"].tolist() for track in read(synthetic(example)[0])] == expected
