"""Isosurfaces in the viewer and on the command line. The data are synthetic."""

import numpy as np
import pytest
from commands import forecast, run
from driving import Driver
from numpy.testing import assert_array_equal
from random_scenes import model
from synthetic_data import isobaric

import skyslice as ss


def test_a_histogram_counts_the_levels_and_the_region_that_are_shown(random):
    values = random.normal(size=(4, 9, 11)).astype(np.float32)
    values[1, 2, 3], values[3] = np.nan, 50
    t = ss.open_fields(isobaric(values, (900, 600, 300, 100)))["t"]
    histogram = ss.Isosurface(t, 0, region=(2, 8, 40, 48), top=300).histogram().result()
    shown = values[:3, :, 2:9]
    assert histogram.extremes == (np.nanmin(shown), np.nanmax(shown))
    assert_array_equal(histogram.counts, np.histogram(shown, histogram.edges)[0])


def test_an_isosurface_is_added_and_set_in_the_viewer(user, fields):
    user.viewer.resize((900, 1000), 1)
    user.click("Add a layer")
    user.click("Isosurface")
    jet = user.scene.layers[-1]
    low, high = jet.histogram().result().span
    assert jet.field == fields["wind_speed"] and high / 2 < jet.value < high
    for control in ("Histogram", "value 0/Slider"):
        jet.value = 10
        user.click(control)
        assert jet.value == pytest.approx((low + high) / 2, abs=1)
    user.click("Add a value")
    user.type("value 0/Value (m s⁻¹)", "25")
    assert jet.value[0] == 25 and jet.value[1] > high / 2
    user.type("value 1/Value (m s⁻¹)", "")
    user.choose("Coloured by", "a field")
    user.choose("Fill", "t:")
    user.choose("Cut away", "right")
    user.type("Region", "-40, 10, 35, 65")
    assert (jet.values, jet.color.field, jet.cut) == ((25,), fields["t"], "right")
    user.choose("Field", "t:")
    assert 230 < jet.value < 280 and jet.region.east == 10 and not user.errors
    user.click("Undo")
    assert jet.values == (25,) and jet.field == fields["wind_speed"]


def test_the_panel_chooses_a_statistic_and_the_shadow():
    t, scene = model()["t"], ss.Scene()
    layer = scene.add(ss.Isosurface(t, 250))
    user = Driver(scene, (600, 900))
    user.choose("Ensemble", "mean")
    assert (layer.field, layer.value) == (t.mean(), 250)
    user.choose("Ensemble", "spread")
    user.click("Shadow")
    assert 0 < layer.value < 10 and not (layer.shadow or user.errors)


@pytest.fixture
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forecast().to_netcdf("model")


@pytest.mark.usefixtures("_model")
def test_the_option_gives_values_in_its_units_and_a_look():
    surfaces = "--isosurface t:°C:-10,-5:color=u,kt:opacity=0.4,1:top=300 --isosurface gh:dam:500"
    assert not run(f"render model {surfaces} -o a.json").status
    t, height = ss.load_scene("a.json").layers
    assert (t.field.units, t.value, t.opacity, t.top) == ("°C", (-10, -5), (0.4, 1), 300)
    assert t.color.display.units == "kt" and height.value == pytest.approx(5000)
    assert not run("render model --isosurface t::260:cut=left --path 0,34/0,48 -o a.png").status


@pytest.mark.usefixtures("_model")
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("t:K", "takes NAME:UNITS:VALUE"),
        ("t:K:warm", "takes NAME:UNITS:VALUE"),
        ("t:m:260", "m"),
        ("t:K:26", "nowhere 26 K. Within the limits it lies between"),
        ("skin:K:260", "two levels or more"),
        ("t:K:260:colour=red", "any of color="),
        ("t:K:260:color=reddish", "no colour"),
        ("t:K:260:cut=left", "--path"),
    ],
)
def test_a_bad_option_is_refused(text, words):
    status, _, error = run(f"render model --isosurface {text} -o a.png")
    assert status and words in error and error.count("\n") == 1
