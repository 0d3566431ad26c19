"""What commands keep, name and say: filters, members, waypoints and models."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyproj
import pytest
import xarray as xr
from analytic import apart, at, plane
from commands import ROUTE, forecast, run, write_inputs
from internals import caption_of
from synthetic_data import grib_message

import skyslice as ss
from skyslice.layers.sections import waypoints
from skyslice.tracks.waypoints import labels_of, letter

FLOWN = "--departure 2024-03-01T07 --speed 200m/s"


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs()


def drawn(line):
    status, out, error = run(f"render {line} -o out.json")
    assert status == 0, error
    return ss.load_scene("out.json"), out


def write_measured():
    values = {"potential_vorticity": [-5e-7, 1e-7, 3e-6], "t": [250, 273.15, 280], "dt": [1, 5, 9]}
    columns = {name: np.array(each)[:, None] * [1, 1] for name, each in values.items()}
    tracks = ss.Tracks.from_arrays(at([0, 1]), "abc", lon=[0, 1], lat=40, pressure=500, **columns)
    units = {"potential_vorticity": "K m2 kg-1 s-1", "t": "K", "dt": "K"}
    ss.save_tracks(replace(tracks, units=units, differences=frozenset(["dt"])), "measured.nc")


def test_a_limit_may_name_its_unit():
    write_measured()
    for test, kept in {
        "pv<-0.3PVU": "a",
        "pv>2pvu": "c",
        "potential_vorticity<2e-7": "ab",
        "t>0°C": "c",
        "t>=0degC": "bc",
        "t<260": "a",
        "dt>4°C": "bc",
        "pressure>49000Pa": "abc",
    }.items():
        scene, _ = drawn(f"measured.nc --where {test}")
        assert "".join(scene.layers[0].tracks.names) == kept, test


def test_an_empty_selection_gives_the_range_and_its_unit():
    write_measured()
    for line, words in {
        "measured.nc --where pv<-0.3": ["-5e-07 to 3e-06 K m2 kg-1 s-1", "-0.5 to 3 PVU"],
        "measured.nc --where t>20°C": ["-23.15 to 6.85 °C"],
        "measured.nc --where t>20hPa": ["cannot be converted"],
        "measured.nc --where t>275 --where dt<3": ["1 pass where t runs from 250 to 280 K"],
        "flights --ascent 700/6": ["ascent within 6 h runs from 0 to 600 hPa"],
        "flights --through 20,30,0,10": ["-6 to 6 °E", "34 to 42 °N"],
    }.items():
        status, _, error = run(f"render {line} -o out.json")
        assert status == 1 and all(each in error for each in words), error


@pytest.mark.parametrize("suffix", [".csv", ".nc"])
def test_samples_say_their_member_and_time(suffix):
    out = run(f"sample ensemble flight --fields t -o a{suffix}").out
    first = ss.open_tracks(f"a{suffix}")
    assert "member 3, at each point's time" in out and set(first["member"]) == {3}
    out = run(f"sample ensemble flight --fields t --member 4 --time 2024-03-01T06 -o b{suffix}").out
    other = ss.open_tracks(f"b{suffix}")
    assert "member 4, valid 2024-03-01 06:00 UTC" in out and set(other["member"]) == {4}
    assert set(other["model_valid"]) == {"2024-03-01 06:00 UTC"}
    assert other["t"] == pytest.approx(2 + plane(6, other["pressure"], other["lat"], other["lon"]))
    assert run(f"sample ensemble a{suffix} --fields u --member 4 -o c{suffix}").status == 0
    both = ss.open_tracks(f"c{suffix}")
    assert (set(both["member"]), set(both["member_model"])) == ({3}, {4})


def test_a_sample_of_a_2d_field_says_its_level_and_run():
    keys = {"shortName": "2t", "dataDate": 20240301, "dataTime": 0}
    message = grib_message(np.full((3, 3), 280.0), "regular_ll_sfc_grib2", **keys)
    Path("surface").write_bytes(message)
    Path("place").write_text("lon,lat\n1,41\n")
    (name,) = ss.open_fields("surface")
    out = run(f"sample surface place --fields {name} -o a.csv").out
    sampled = ss.open_tracks("a.csv")
    assert "2 m" in out and "2 m" in sampled[f"{name}_level"][0]
    assert sampled["model_run"][0] == sampled["model_valid"][0] == "2024-03-01 00:00 UTC"


def test_parcels_and_legs_say_their_member():
    out = run("parcels ensemble --point 0,40,500 --hours 3 --steady -o a.csv").out
    assert "Started 2024-03-01 00:00 UTC at 500 hPa" in out and "member 3, valid 2024" in out
    assert set(ss.open_tracks("a.csv")["member"]) == {3}
    line = f"legs ensemble {ROUTE} --departure 2024-03-01T07"
    assert "member 3, at each point's time" in run(line).out
    assert "member 4, valid 2024-03-01 06:00" in run(f"{line} --member 4 --time 2024-03-01T06").out


def test_parcels_are_spaced_along_each_track():
    assert run("parcels model flights --spacing 300 --hours 1 -o a.nc").status == 0
    parcels = ss.open_tracks("a.nc")
    lon, lat = (parcels[name][parcels.offsets[:-1]] for name in ("lon", "lat"))
    expected = np.tile(300_000 * np.arange(4), 2)  # the tracks are 1,030 and 1,115 km long
    assert apart(-6, np.repeat([40, 36], 4), lon, lat) == pytest.approx(expected, abs=20)
    Path("place").write_text("lon,lat,pressure\n0,40,500\n")
    assert "single places" in run("parcels model place --spacing 9 -o b.nc").error


@pytest.mark.parametrize("flown", ["", FLOWN])
def test_a_curtain_has_its_plans_names(flown):
    scene, _ = drawn(f"model --along plan.ftml {flown}")
    (wall,) = scene.layers
    assert np.allclose(wall.waypoints, [(-6, 36), (0, 44), (6, 40)])
    assert caption_of(scene).title.endswith("along LIS–B–BCN")
    labels = {each.get_text() for axes in wall.plot().child_axes for each in axes.get_xticklabels()}
    assert labels >= {"LIS", "B", "BCN"}
    rows = run(f"legs model plan.ftml {FLOWN}").out.splitlines()[1:3]
    assert [row.split()[:2] for row in rows] == [["LIS", "B"], ["B", "BCN"]]


def test_unnamed_waypoints_have_the_same_letters_everywhere():
    line = f"model --path 0,34/0,40/0,40/4,44 --flight-levels 200,200,300,300 {FLOWN}"
    rows = run(f"legs {line} -o b.ftml").out.splitlines()[1:4]
    assert [row.split()[:2] for row in rows] == [["A", "B"], ["B", "B"], ["B", "C"]]
    assert list(ss.open_tracks("b.ftml")["waypoint"]) == list("ABBC")
    scene, _ = drawn(line)
    (flight,) = scene.layers
    scene.move(plain := scene.add(ss.VerticalSection([(2, 34), (2, 44)], flight.fill)), 0)
    assert scene.stage().letters == {plain.serial: ("D", "E"), flight.serial: ("A", "B", "C")}
    assert waypoints.named(flight.path, ("A", "B", "C")).labels == tuple("ABBC")
    flight.path = replace(flight.path, waypoints=[(0, 34 + k) for k in range(12)], flight_levels=9)
    letters = scene.stage().letters[flight.serial]
    assert letters == ("A", flight.path.legs()["to"].iloc[-1]) == ("A", "L")


def test_letters_never_repeat(random):
    assert [letter(k) for k in (0, 25, 26, 27, 701, 702)] == ["A", "Z", "AA", "AB", "ZZ", "AAA"]
    for _ in range(50):
        names = [letter(k) if random.random() < 0.4 else "" for k in random.permutation(40)]
        labels = labels_of(names, np.ones(40, bool))
        assert len(set(labels)) == 40
        assert all(name in ("", label) for name, label in zip(names, labels, strict=True))


def test_two_names_still_name_a_plans_ends():
    plan, t = ss.open_tracks("plan.ftml"), ss.open_fields("model")["t"]
    scene = ss.Scene()
    scene.add(ss.VerticalSection(plan, t, names=["X", "Y"]))
    assert caption_of(scene).title.endswith("along X–Y")


def test_a_picture_keeps_to_the_model_of_its_fill():
    forecast(offset=5, lon=np.arange(-9.0, 10, 3)).to_netcdf("other")
    scene, out = drawn("model other --fill t --barbs")
    assert "t is that of model, and t_other that of other" in out
    assert {field.origin for field in scene.layers[0].fields} == {"model"}
    scene, _ = drawn("model other --fill t_other --barbs --arrows --path=-4,36/4,46")
    assert {field.origin for field in scene.layers[0].fields} == {"other"}
    assert scene.layers[0].barbs.wind.sample(0, 40, 500)[0] == pytest.approx(15)
    assert "model" not in caption_of(scene).lines[0]
    for files in ("model other", "other model"):
        assert len({field.origin for field in drawn(files)[0].layers[0].fields}) == 1


def test_wrfs_perturbation_is_no_temperature(corpus):
    path = corpus / "fields/wrfout_mexico.nc"
    for name, low, high in (("t", -9, -3), ("T", 20, 32)):
        (level,) = drawn(f"{path} --fill {name}:°C --level 500")[0].layers
        shown = level.fill.display.shown(level.fill.field.sample(-100, 19, 500))
        assert low < shown < high
    assert "Did you mean 'temperature'" in run(f"render {path} --fill temp -o a.png").error


def test_a_perturbation_changes_units_with_no_offset():
    data = forecast()[["t"]].rename(t="T")
    data["T"] = (0 * data["T"] + 10).drop_attrs()
    data["T"].attrs = {"description": "perturbation potential temperature (theta-t0)", "units": "K"}
    data.to_netcdf("wrf")
    expected = {"T": 10, "theta": 36.85, "t": 310 * 0.5 ** (2 / 7) - 273.15}
    for name, celsius in expected.items():
        fill = drawn(f"wrf --fill {name}:°C")[0].layers[0].fill
        assert fill.display.shown(fill.field.sample(0, 40, 500)) == pytest.approx(celsius, abs=0.05)
    assert drawn("wrf")[0].layers[0].fill.field.name == "temperature"


def test_every_command_is_told_which_way_the_winds_run():
    """At 60°E, this polar grid's x axis points 60° to the right of east."""
    axis = np.arange(-4e6, 4.1e6, 5e5)
    data = forecast()[["u", "v"]].isel(lat=0, lon=0, drop=True)
    data = data.assign(u=0 * data["u"] + 10, v=0 * data["v"]).expand_dims(y=axis, x=axis)
    for name in "uv":
        words = {"long_name": f"{name}-component of wind", "units": "m s-1", "grid_mapping": "crs"}
        data[name].attrs = words
    for name in "xy":
        data[name].attrs = {"standard_name": f"projection_{name}_coordinate", "units": "m"}
    data["crs"] = (), 0, pyproj.CRS("+proj=stere +lat_0=90 +lon_0=0 +R=6371000").to_cf()
    data.transpose("time", "level", "y", "x").to_netcdf("polar")
    route = f"--path 60,70/60,71 --flight-levels 200 {FLOWN}"
    for winds, north in (("true", 0), ("grid", -10 * np.sin(np.radians(60)))):
        told = f"polar --winds {winds}"
        assert ("v_true" in run(f"info {told}").out) == (winds == "grid")
        wind = drawn(f"{told} --barbs")[0].layers[0].barbs.wind
        assert wind.sample(60, 70, 500)[1] == pytest.approx(north, abs=0.1)
        assert run(f"sample {told} {route} --fields v_true -o a.csv").status == 0
        assert ss.open_tracks("a.csv")["v_true"] == pytest.approx(north, abs=0.1)
        knots = float(run(f"legs {told} {route}").out.splitlines()[1].split()[-1])
        assert knots * 1852 / 3600 == pytest.approx(north, abs=0.1)
        assert run(f"parcels {told} --point 60,70,500 --hours 1 --isobaric -o b.csv").status == 0
        moved = np.diff(ss.open_tracks("b.csv")["lat"]) * 111_195 / 3600
        assert moved == pytest.approx(north, abs=0.1)


def test_a_patchy_field_gets_no_lines_of_its_own_unasked():
    words = {"units": "dBZ", "long_name": "Radar reflectivity"}
    axes = {"lat": [40.0, 41], "lon": [5.0, 6]}
    xr.Dataset({"refl": (list(axes), [[0.0, 10], [30, 50]], words)}, axes).to_netcdf("radar.nc")
    assert drawn("radar.nc")[0].layers[0].contours == ()
