"""Repeats, grids from another meridian, half levels, and levels that cannot be used."""

import numpy as np
import pytest
import xarray as xr
from grib_samples import info_of, member, message, opened, series_of, value_of, written
from synthetic_data import LAT, LON, by_level, grib_message, isobaric

import skyslice as ss

SIX = np.datetime64("2020-01-02T06", "ns")
HOUR = np.timedelta64(1, "h")
WIDE = np.linspace(200, 300, 12).reshape(3, 4)


def twice_along(axis, first, second):
    if axis == "level":
        return isobaric(by_level(first, second, 280), (500, 500, 850))
    parts = [isobaric(value) for value in (first, second, 260)]
    labels = [SIX, SIX, SIX + HOUR] if axis == "time" else [1, 1, 2]
    return xr.concat(parts, xr.DataArray(labels, dims=axis, name=axis))


@pytest.mark.parametrize("axis", ["time", "level", "number"])
def test_a_place_given_twice_in_one_netcdf_file(tmp_path, axis):
    twice_along(axis, 250, 250).to_netcdf(tmp_path / "equal")
    t = ss.open_fields(tmp_path / "equal")["t"]
    assert value_of(t) == 250
    assert len({"time": t.times, "level": t.levels, "number": t.members}[axis]) == 2
    twice_along(axis, 250, 280).to_netcdf(tmp_path / "unequal")
    with pytest.raises(ss.FileError, match="unequal holds different values of t"):
        value_of(ss.open_fields(tmp_path / "unequal")["t"])


@pytest.mark.parametrize(
    "change",
    [
        lambda values: values + 0.05,
        lambda values: np.where(values == 200, 200.05, values),
        lambda values: np.where(values == 300, np.nan, values),
    ],
    ids=["a small offset", "one point", "one gap"],
)
def test_a_message_given_twice(tmp_path, change):
    first = message(WIDE)
    assert value_of(opened(tmp_path, first, first)["t"]) == pytest.approx(WIDE[1, 1], abs=1e-3)
    with pytest.raises(ss.FileError, match=f"at 500 hPa.*bytes 0 and {len(first)}"):
        value_of(opened(tmp_path, first, message(change(WIDE)))["t"])


def test_a_member_given_twice(tmp_path):
    t = opened(tmp_path, member(251, 1), member(252, 2), member(253, 2))["t"]
    assert value_of(t.sel(member=1)) == 251
    with pytest.raises(ss.FileError, match="member 2"):
        value_of(t.sel(member=2))


def test_another_packing_is_no_difference_and_another_category_is(tmp_path, random):
    for bits in (8, 12, 16):
        values = random.normal(250, 20, (3, 4))
        t = opened(tmp_path, message(values), message(values, bitsPerValue=bits))["t"]
        assert value_of(t) == pytest.approx(values[1, 1], abs=0.5)
    dataset = isobaric(random.normal(250, 20, (2, 9, 11)))
    packing = {"dtype": "i2", "scale_factor": 0.1, "_FillValue": -32767}
    dataset.to_netcdf(tmp_path / "a.nc")
    dataset.to_netcdf(tmp_path / "b.nc", encoding={"t": packing})
    assert np.isfinite(value_of(ss.open_fields(tmp_path / "?.nc")["t"]))
    masks = (message(np.eye(3, 4, k), bitsPerValue=1) for k in (0, 1))
    with pytest.raises(ss.FileError, match="different values"):
        value_of(opened(tmp_path, *masks)["t"])


def test_a_step_that_was_never_written_gives_way():
    for values in ((250, np.nan), (np.nan, 250)):
        assert value_of(ss.open_fields(twice_along("time", *values))["t"]) == 250


def globe(west, offset, time):
    lon = np.arange(west, west + 360.0, 10)
    return isobaric(offset + np.sin(np.radians(lon)), lon=lon).expand_dims(time=[time])


@pytest.mark.parametrize("wests", [(-180, 0), (0, -180), (20, -180)])
def test_two_runs_of_one_grid_from_different_meridians(wests):
    fields = ss.open_fields([globe(wests[0], 250, SIX), globe(wests[1], 260, SIX + HOUR)])
    (t,) = fields.values()
    lon = np.array([-180, -170, -10, 0, 10, 170])
    for time, offset in zip(t.times, (250, 260), strict=True):
        expected = offset + np.sin(np.radians(lon))
        np.testing.assert_allclose(t.sel(time=time).sample(lon, 41, 500), expected, atol=1e-4)


def test_grib_runs_from_different_meridians(tmp_path):
    def run(west, hour):
        lon = np.arange(west, west + 360, 90)
        ends = {"longitudeOfFirstGridPointInDegrees": west, "iDirectionIncrementInDegrees": 90}
        ends["longitudeOfLastGridPointInDegrees"] = lon[-1] % 360
        return grib_message(np.tile(lon % 360 + hour, (3, 1)), level=500, hour=hour, **ends)

    (t,) = opened(tmp_path, run(180, 0), run(0, 12)).values()
    assert [t.sel(time=time).sample([90, 270], 41, 500).tolist() for time in t.times] == [
        [90, 270],
        [102, 282],
    ]


def test_two_models_on_such_grids_stay_two(tmp_path, capsys):
    globe(0, 250, SIX).to_netcdf(tmp_path / "era.nc")
    globe(-180, 260, SIX).to_netcdf(tmp_path / "merra.nc")
    fields = ss.open_fields(tmp_path / "*.nc")
    found = {name: (round(value_of(field)), field.origin) for name, field in fields.items()}
    assert found == {"t": (250, "era.nc"), "t_merra": (260, "merra.nc")}
    assert "t_merra t K merra.nc" in info_of(capsys, tmp_path / "*.nc")
    globe(-180, 250, SIX).to_netcdf(tmp_path / "merra.nc")
    assert list(ss.open_fields(tmp_path / "*.nc")) == ["t"]


def test_files_of_one_name_are_told_by_their_folders(tmp_path):
    for folder, lon in (("a", LON), ("b", LON[:5])):
        (tmp_path / folder).mkdir()
        isobaric(250, lon=lon).to_netcdf(tmp_path / folder / "out.nc")
    fields = ss.open_fields(tmp_path / "*/out.nc")
    assert {name: f.origin for name, f in fields.items()} == {"t": "a/out.nc", "t_b": "b/out.nc"}
    assert fields["t_a"] == fields["t"]


PASCALS, HALF_W = (30_000, 50_000, 90_000), (0, 0.05, 0.15, 0.25)
HALF_HEIGHTS = 11_000, 7000, 4000, 0
OMEGA = -0.1 * 9.80665 * 50_000 / (287.05 * 260)


def assert_is_on_layers(fields, w, heights):
    assert not fields.unusable
    assert [value_of(fields[w], p) for p in (300, 500, 900)] == [0.025, 0.1, 0.2]
    assert series_of(fields[heights]) == [5500, 5500]
    assert fields["omega"].sample(1, 41, 500) == pytest.approx(OMEGA, rel=2e-3)
    assert fields.wind.omega.sample(1, 41, 500) == pytest.approx(OMEGA, rel=2e-3)
    parcel = ss.compute_parcels(fields, 1, 41, 500, hours=0.1)
    assert parcel["pressure"][-1] == pytest.approx(500 + 3.6 * OMEGA, abs=0.05)


@pytest.mark.parametrize("model", ["ICON", "COSMO", "COSMO with an even count"])
def test_half_levels_in_grib(tmp_path, model):
    def at(value, name, level, step, is_layer=True):
        if model == "ICON":
            keys = {"typeOfLevel": "generalVerticalLayer" if is_layer else "generalVertical"}
            keys |= {"level": level} | ({"bottomLevel": level + 1} if is_layer else {})
            codes = {"h": (3, 6), "wz": (2, 9), "pres": (3, 0), "u": (2, 2), "v": (2, 3)}
            category, number = codes.get(name, (0, 0))
            keys |= {"parameterCategory": category, "parameterNumber": number}
            return message(value, centre=78, step=step, **keys)
        keys = {"indicatorOfTypeOfLevel": 110, "topLevel": level, "bottomLevel": level + 1}
        keys = keys if is_layer else {"indicatorOfTypeOfLevel": 109, "level": level}
        number = {"h": 8, "wz": 40, "pres": 1, "u": 33, "v": 34, "t": 11}[name]
        own = [1e5, 288.15, 42, 0.22, 0.1, 0.4, 0.7, 1] + [0] * (model == "COSMO")
        codes = {"centre": 200, "table2Version": 2, "indicatorOfParameter": number}
        values = value + np.zeros((3, 4))
        return grib_message(values, "regular_ll_pl_grib1", own, step=step, **codes, **keys)

    messages = [at(z, "h", k, 0, False) for k, z in enumerate(HALF_HEIGHTS, 1)]
    for step in (0, 6):
        messages += [at(w, "wz", k, step, False) for k, w in enumerate(HALF_W, 1)]
        for k, pascals in enumerate(PASCALS, 1):
            layer = {"pres": pascals, "t": 260, "u": 0, "v": 0}
            messages += [at(value, name, k, step) for name, value in layer.items()]
    fields = opened(tmp_path, *messages)
    w = next(name for name, field in fields.items() if "ertical" in field.long_name)
    assert_is_on_layers(fields, w, "h")


@pytest.mark.parametrize("axes", [("height", "height_2"), ("height_2", "height"), ("height",) * 2])
def test_half_levels_in_icons_netcdf(axes):
    def dataset(axis, **variables):
        count, arrays = len(next(iter(variables.values()))[0]), {}
        for name, (values, units, standard_name) in variables.items():
            spread = np.broadcast_to(by_level(*values), (2, count, len(LAT), len(LON)))
            attributes = {"units": units, "standard_name": standard_name}
            arrays[name] = ("time", axis, "lat", "lon"), spread, attributes
        words = {"standard_name": "height", "long_name": "generalized_height", "axis": "Z"}
        levels = axis, np.arange(1.0, count + 1), words
        return xr.Dataset(arrays, {"time": [SIX, SIX + HOUR], axis: levels, "lat": LAT, "lon": LON})

    layers = dataset(
        axes[0],
        pres=(PASCALS, "Pa", "air_pressure"),
        temp=([260] * 3, "K", "air_temperature"),
        u=([0] * 3, "m s-1", "eastward_wind"),
        v=([0] * 3, "m s-1", "northward_wind"),
    )
    halves = dataset(axes[1], w=(HALF_W, "m s-1", "upward_air_velocity"))
    heights = dataset(axes[1], z_ifc=(HALF_HEIGHTS, "m", "geometric_height_at_half_level_center"))
    fields = ss.open_fields([layers, halves, heights.isel(time=0, drop=True)])
    assert_is_on_layers(fields, "w", "z_ifc")


def test_an_axis_that_is_merely_one_longer_is_no_half_levels():
    pressure = (
        ("lev", "lat", "lon"),
        np.broadcast_to(by_level(*PASCALS), (3, 9, 11)),
        {"units": "Pa"},
    )
    soil = ("soil", "lat", "lon"), np.zeros((4, 9, 11))
    fields = ss.open_fields(xr.Dataset({"pres": pressure, "wet": soil}, {"lat": LAT, "lon": LON}))
    assert list(fields.unusable) == ["wet"]


def test_one_layer_with_its_pressure_is_a_map(tmp_path):
    layer = {"edition": 1, "typeOfLevel": "hybridLayer", "topLevel": 29, "bottomLevel": 30}
    fields = opened(tmp_path, message(290, **layer), message(88_000, **layer, shortName="pres"))
    assert [float(fields[name].sample(1, 41)) for name in ("t", "pres")] == [290, 88_000]
    assert str(fields["t"].levels) == "2-D on model level 29"


@pytest.mark.parametrize("bad", [(0, 0), (0, np.nan), (-999, 9.97e36)])
def test_levels_with_no_pressure_cost_only_themselves(tmp_path, capsys, bad):
    isobaric(by_level(1, 2, 250, 280), (*bad, 500, 850)).to_netcdf(tmp_path / "data")
    t = ss.open_fields(tmp_path / "data")["t"]
    assert t.levels.labels.tolist() == [500, 850]
    assert t.sample(1, 41, [500, 850]).tolist() == [250, 280]
    assert "left out of t: " in info_of(capsys, tmp_path / "data")


def with_pressure(*pascals):
    def on_levels(values, units):
        spread = np.broadcast_to(by_level(*values), (len(values), 9, 11))
        return ("lev", "lat", "lon"), spread, {"units": units}

    variables = {"pres": on_levels(pascals, "Pa"), "t": on_levels(range(len(pascals)), "K")}
    return xr.Dataset(variables, {"lat": LAT, "lon": LON})


@pytest.mark.parametrize("order", [1, -1])
def test_a_3d_pressure_that_is_0_on_its_top_level(tmp_path, capsys, order):
    with_pressure(0, *PASCALS).isel(lev=slice(None, None, order)).to_netcdf(tmp_path / "data")
    t = ss.open_fields(tmp_path / "data")["t"]
    np.testing.assert_allclose(t.sample(1, 41, [100, 300, 500, 900]), [np.nan, 1, 2, 3])
    level = 1 if order == 1 else 4
    assert f"level {level}: the 3-D pressure is 0" in info_of(capsys, tmp_path / "data")


def test_info_gives_the_fault_of_a_3d_pressure_beside_the_other_fields(tmp_path, capsys):
    dataset = with_pressure(-5, -3, 2)
    dataset["skt"] = ("lat", "lon"), np.ones((9, 11))
    dataset.to_netcdf(tmp_path / "data")
    text = info_of(capsys, tmp_path / "data")
    assert "skt" in text
    assert "not shown: pres, t:" in text
    assert "which cannot be" in text


def test_a_level_that_the_pressure_lacks_costs_only_itself(tmp_path, capsys):
    def at(value, level, **keys):
        return message(value, typeOfLevel="generalVerticalLayer", level=level, **keys)

    messages = [at(p, k, shortName="pres") for k, p in enumerate(PASCALS, 2)]
    path = written(tmp_path / "data", *messages, *(at(k, k) for k in range(1, 5)))
    assert value_of(ss.open_fields(path)["t"]) == 3
    assert "left out of t: level 1: the 3-D pressure is not given" in info_of(capsys, path)


def test_a_spread_from_cfgrib_is_not_its_quantity():
    mean, spread = isobaric(250), isobaric(1.5)
    for dataset, kind in ((mean, "em"), (spread, "es")):
        dataset["t"].attrs |= {"standard_name": "air_temperature", "GRIB_dataType": kind}
    fields = ss.open_fields([spread, mean])
    assert value_of(fields["t"]) == value_of(fields["temperature"]) == 250
    assert value_of(fields["t_spread"].to("°C")) == 1.5
