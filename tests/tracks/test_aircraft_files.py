"""Synthetic files in the layouts of research aircraft, and of IBTrACS."""

import numpy as np
import pytest
import xarray as xr
from typer.testing import CliRunner

import skyslice as ss
from skyslice.cli import app

pytestmark = pytest.mark.filterwarnings("error:::skyslice")

SECONDS = {"units": "seconds since 2020-01-02 06:00:00 +0000"}
START = np.datetime64("2020-01-02T06:00", "us")
STEPS = np.arange(96.0).reshape(3, 32)


def fast(values, unit, **attributes):
    values = np.asarray(values)
    return ("Time", f"sps{values.shape[1]:02}"), values, {"units": unit, **attributes}


def faam(**more):
    variables = {
        "Time": ("Time", [0, 1, 2], SECONDS),
        "LAT_GIN": fast(50 + STEPS / 1000, "degree_north", standard_name="latitude"),
        "LON_GIN": fast((179.96 + STEPS / 1000 + 180) % 360 - 180, "degree_east"),
        "P9_STAT": fast(303 + 0 * STEPS, "hPa", standard_name="air_pressure"),
        "PS_RVSM": fast(300 + STEPS, "hPa", standard_name="air_pressure"),
        "HDG_GIN": fast(np.tile([359.0, 3], (3, 16)), "degree"),
        "ROLL_GIN": fast(np.tile([-3.0, 1], (3, 16)), "degree"),
        "TAT": fast([[250, 270], [np.nan, 260], [np.nan, np.nan]], "degree_K"),
    }
    return xr.Dataset(variables | more)


def test_each_second_is_the_mean_of_its_valid_samples(read):
    flight = read(faam())
    expected = {
        "lat": [50.0155, 50.0475, 50.0795],
        "lon": [179.9755, -179.9925, -179.9605],
        "pressure": [315.5, 347.5, 379.5],
        "HDG_GIN": [1, 1, 1],
        "ROLL_GIN": [-1, -1, -1],
        "TAT": [260, 260, np.nan],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(flight[name], values, rtol=1e-10, err_msg=name)


def test_the_full_rate_gives_every_sample(read, tmp_path):
    flight = read(faam(), full_rate=True)
    np.testing.assert_array_equal(flight.time, START + np.arange(96) * np.timedelta64(31_250, "us"))
    np.testing.assert_array_equal(flight["pressure"], 300 + np.arange(96))
    np.testing.assert_array_equal(flight["TAT"][:32], np.repeat([250, 270], 16))
    scene = ss.Scene()
    scene.add(ss.Trajectories(flight))
    scene.save(tmp_path / "scene.json")
    assert ss.load_scene(tmp_path / "scene.json").layers[0].tracks.offsets.tolist() == [0, 96]


def test_the_command_line_gives_the_full_rate(tmp_path):
    faam().to_netcdf(tmp_path / "core.nc")
    result = CliRunner().invoke(app, ["info", str(tmp_path / "core.nc"), "--full-rate"])
    assert "1 track, 96 points" in result.output


def test_slower_positions_are_interpolated_to_the_full_rate(read):
    flight = read(
        faam(LON_GIN=("Time", [179.5, -179.5, -178.5], {"units": "degree_east"})), full_rate=True
    )
    np.testing.assert_allclose(flight["lon"][[8, 24, 48, 95]], [179.75, -179.75, -179, -178.5])


@pytest.mark.parametrize(
    ("attributes", "minor", "bad"),
    [
        ({"flag_masks": [1, 2], "flag_meanings": "aircraft_on_ground altitude_out_of_range"}, 1, 2),
        ({"flag_values": [0, 1, 2], "flag_meanings": "data_good minor_issues data_bad"}, 1, 2),
        ({}, 2, 3),
    ],
)
def test_samples_flagged_as_bad_are_left_out(read, attributes, minor, bad):
    flags = np.zeros((3, 32), dtype="i1")
    flags[0, 0], flags[1, 16:], flags[2] = minor, bad, bad
    dataset = faam(PS_RVSM_FLAG=fast(flags, "1", **attributes))
    if "flag_masks" in attributes:
        dataset["PS_RVSM_FLAG"].encoding["_FillValue"] = 0
    flight = read(dataset)
    np.testing.assert_array_equal(flight["pressure"], [315.5, 339.5, np.nan])
    assert flight["PS_RVSM_FLAG"].tolist() == [minor, bad, bad]


def test_zeros_before_a_fix_are_no_position(read):
    unfixed = STEPS < 40
    dataset = faam(LAT_GIN_FLAG=fast(2 * unfixed, "1"))
    dataset["LAT_GIN"].values[unfixed] = 0
    np.testing.assert_allclose(read(dataset)["lat"], [np.nan, 50.0515, 50.0795])


def slow(value, unit, **attributes):
    return "Time", np.arange(3) / 8 + value, {"units": unit, **attributes}


@pytest.mark.parametrize(
    ("names", "expected", "reference"),
    [
        (("LONC", "LATC", "GGALT"), [12, 42, 9000], "sea level"),
        (("GGLON", "GGLAT", "PALTF"), [11, 41, 9144], "pressure altitude"),
    ],
)
def test_raf_names_the_variables_that_place_it(read, names, expected, reference):
    variables = {"Time": ("Time", [0, 1, 2], SECONDS)}
    for offset, form in enumerate(["{}", "GG{}", "{}C"]):
        variables[form.format("LON")] = slow(10 + offset, "degree_E", standard_name="longitude")
        variables[form.format("LAT")] = slow(40 + offset, "degree_N", standard_name="latitude")
    variables |= {"PALT": slow(8000, "m", positive="up"), "PALTF": slow(30_000, "feet")}
    variables["GGALT"] = slow(9000, "m", standard_name="altitude")
    keys = ("longitude_coordinate", "latitude_coordinate", "zaxis_coordinate")
    flight = read(xr.Dataset(variables, attrs=dict(zip(keys, names, strict=True))))
    assert [flight[name][0] for name in ("lon", "lat", "height")] == pytest.approx(expected)
    assert flight.height_reference == reference
    assert flight.variables.keys() >= {*names}  # saved scenes may colour by them


def test_halo(read):
    named = {
        "IRS_LON": (11, "deg"),
        "IRS_LAT": (48, "deg"),
        "IRS_ALT": (9e3, "m"),
        "PS": (300, "hPa"),
    }
    variables = {name: ("tid", [v, v + 0.1], {"unit": unit}) for name, (v, unit) in named.items()}
    flight = read(xr.Dataset(variables | {"TIME": ("tid", [0, 0.1], SECONDS)}))
    assert [flight[name][0] for name in ("lon", "lat", "height", "pressure")] == [11, 48, 9e3, 300]


def test_ibtracs(read):
    def table(values, unit, fill=-9999.0):
        filled = np.nan_to_num(values, nan=fill)
        return ("storm", "date_time"), filled, {"units": unit, "missing_value": fill}

    steps = np.array([[0, 1, 2], [0, 1, np.nan]])
    dataset = xr.Dataset(
        {
            "numobs": ("storm", [3, 2]),
            "sid": (
                "storm",
                np.array(["2020002N10179", "2020002S10100"], "S13"),
                {"cf_role": "trajectory_id"},
            ),
            "time": table(58_850.25 + steps / 8, "days since 1858-11-17 00:00:00", -9_999_000.0),
            "usa_lat": table(steps + 11, "degrees_north"),
            "usa_lon": table(steps + 170, "degrees_east"),
            "lat": table(steps + 10, "degrees_north"),
            "lon": table(steps + 179.5, "degrees_east"),
            "wmo_pres": table(990 - steps, "mb"),
            "basin": (
                ("storm", "date_time"),
                np.array([["WP", "EP", "EP"], ["SI", "SI", ""]], "S2"),
            ),
        }
    )
    tracks = read(dataset)
    assert tracks.names.tolist() == ["2020002N10179", "2020002S10100"]
    assert (tracks.offsets.tolist(), tracks.vertical, tracks.time[0]) == ([0, 3, 5], (), START)
    assert tracks["lon"][:3].tolist() == [179.5, -179.5, -178.5]
    assert tracks["basin"].tolist() == ["WP", "EP", "EP", "SI", "SI"]
