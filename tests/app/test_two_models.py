"""With two synthetic models open, nothing mixes them, and each output names the one it used."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from commands import ROUTE, forecast, run
from driving import Driver
from synthetic_data import grib_message

import skyslice as ss


@pytest.fixture(autouse=True)
def _within(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_grib(name, centre, **values):
    messages = [
        grib_message(np.full((4, 5), value), centre=centre, shortName=short, level=level)
        for short, value in values.items()
        for level in (300, 500, 850)
    ]
    Path(name).write_bytes(b"".join(messages))


def write_two_grids():
    forecast().to_netcdf("first")
    other = forecast(offset=5, lon=np.arange(-9.0, 10, 3))
    other["orog"] = other["orog"].copy(data=other["orog"].values + 900)
    other.to_netcdf("other")


def test_two_centres_on_one_grid_lend_each_other_nothing():
    write_grib("a", "ecmf", t=250, u=10, v=0)
    write_grib("b", "kwbc", t=270, u=20, v=0, q=0.001, w=-1)
    fields = ss.open_fields(["a", "b"])
    assert (fields.wind.u.origin, fields.wind.omega) == ("a", None)
    assert fields["pv"].origin == fields["theta"].origin == "a"
    humid, alone = fields["relative_humidity"], ss.open_fields("b")["relative_humidity"]
    assert humid.origin == "b"
    assert humid.sample(1, 41, 500) == alone.sample(1, 41, 500)
    wind = fields.wind_beside(fields["t_kwbc"].to("°C"))
    assert [each.sample(1, 41, 500) for each in (wind.u, wind.omega)] == [20, -1]


def test_nothing_is_derived_from_halves_of_two_models():
    write_grib("a", "ecmf", t=250, u=10)
    write_grib("b", "kwbc", v=5, q=0.001)
    fields = ss.open_fields(["a", "b"])
    assert not {"relative_humidity", "wind_speed"} & set(fields.derived)
    with pytest.raises(ss.UnknownNameError, match=": a lacks humidity"):
        fields["relative_humidity"]


def test_named_models_in_files_of_one_variable_stay_apart():
    for name in ("t", "u", "v", "w"):
        forecast()[[name]].assign_attrs(source_id="B" if name == "w" else "A").to_netcdf(name)
    assert ss.open_fields(["t", "u", "v", "w"]).wind.omega is None


def test_one_model_may_lie_in_several_files():
    write_grib("a", "ecmf", t=250, u=10)
    write_grib("b", "ecmf", v=5, q=0.001)
    fields = ss.open_fields(["a", "b"])
    assert fields["relative_humidity"].origin == fields["wind_speed"].origin == "a and b"


def test_derived_fields_and_orography_follow_the_fill():
    write_two_grids()
    line = "render first other --fill t_other --contours theta --orography --barbs -o out.json"
    assert run(line).status == 0
    layers = ss.load_scene("out.json").layers
    assert {field.origin for layer in layers for field in layer.fields} == {"other"}
    theta = layers[1].contours[0].field
    expected = layers[1].fill.field.sample(0, 40, 500) * 2**0.2857
    assert pickle.loads(pickle.dumps(theta)).sample(0, 40, 500) == pytest.approx(expected, abs=0.02)


def test_heights_are_placed_by_the_sampled_model():
    write_two_grids()
    Path("sonde").write_text("time,lon,lat,height [m]\n2024-03-01 03:00,0,40,5000\n")
    assert "first" not in run("sample first other sonde --fields t_other,theta -o both.csv").out
    assert run("sample other sonde --fields t,theta -o alone.csv").status == 0
    both, alone = (pd.read_csv(name, comment="#") for name in ("both.csv", "alone.csv"))
    assert both.iloc[0, -2:].tolist() == alone.iloc[0, -2:].tolist()


@pytest.mark.parametrize(
    "line",
    [
        "parcels first other --point 0,40,500 --hours 3 --fields theta -o out.csv",
        f"legs first other {ROUTE} --departure 2024-03-01T07",
    ],
)
def test_parcels_and_legs_credit_the_model_that_they_used(line):
    write_two_grids()
    said = run(line).out
    assert "of first" in said and "other" not in said


def test_minus_takes_another_model_from_the_fill():
    write_two_grids()
    xr.open_dataset("other").rename(t="temp").to_netcdf("renamed")
    for line in ("first --minus renamed", "first other --minus t_other"):
        assert run(f"render {line} --fill t:°C --level 500 -o out.json").status == 0
        section = ss.load_scene("out.json").layers[0]
        values = section.values()[section.fill.field.name]
        np.testing.assert_allclose(values.sel(lon=slice(-8, 8)), -5, atol=1e-4)
    forecast()[["u"]].to_netcdf("wind")
    assert "nothing like t" in run("render first --fill t --minus wind -o out.json").error
    forecast((24, 30)).to_netcdf("later")
    assert "one of those times" in run("render first --minus later -o out.json").error


def test_the_panel_offers_the_other_model():
    write_two_grids()
    fields, scene = ss.open_fields(["first", "other"]), ss.Scene()
    section = scene.add(ss.HorizontalSection(500, fields["gh"]))
    user = Driver(scene, (900, 800))
    user.choose("Minus", "gh_other")
    np.testing.assert_allclose(section.fill.field.sample(0, 40, 500), -5, atol=1e-3)
    user.choose("Minus", "nothing")
    assert section.fill.field == fields["gh"] and not user.errors
