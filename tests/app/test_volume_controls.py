"""Volumes in the viewer, on the command line and in scene files. The data are synthetic."""

import numpy as np
import pytest
from commands import forecast, run
from numpy.testing import assert_allclose, assert_array_equal
from synthetic_data import isobaric

import skyslice as ss
from skyslice.fields.histograms import Bins


def test_a_histogram_takes_logarithmic_bins(random):
    values = np.float32(10 ** random.uniform(-5, 1, (2, 9, 11)))
    layer = ss.VolumeRendering(ss.open_fields(isobaric(values))["t"])
    histogram = layer.histogram(bins=Bins(1e-4, 1, log=True)).result()
    assert_array_equal(histogram.counts, np.histogram(np.log10(values), 64, (-4, 0))[0])


def test_a_volume_is_added_and_its_opacity_drawn_in_the_viewer(user, fields):
    user.viewer.resize((700, 1000), 1)
    user.click("Add a layer")
    user.click("Volume")
    cloud = user.scene.layers[-1]
    assert cloud.fill.field == fields["clwc"] and cloud.opacity is None
    middle = user.where("Histogram") - user.stage.corner
    user.click("Histogram")
    highest = user.viewer.session.viewpoint.graphics.chooser.scale_of(cloud.fill).levels[-1] / 1000
    added = cloud.opacity
    assert_allclose(added[-2], (highest / 2, 0.5), rtol=0.03)
    user.drag(middle, np.add(middle, (10, 200)), steps=3)
    assert cloud.opacity[-2][0] > added[-2][0] and cloud.opacity[-2][1] == 0
    user.click("Undo")
    assert cloud.opacity == added
    user.click(middle, button=2)
    assert cloud.opacity == (*added[:-2], added[-1])
    user.type("point 0/Value", "0.001")
    user.choose("Units", "g kg")
    assert cloud.opacity[0] == (0.001, 0) and not user.errors
    user.click("Usual opacity")
    assert cloud.opacity is None


@pytest.fixture
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forecast().to_netcdf("model")


@pytest.mark.usefixtures("_model")
def test_the_option_gives_a_look_that_a_scene_file_keeps():
    options = "--volume t:°C:colors=magma:opacity=-10,0,5,0.8:top=300 --volume u:opacity=0.3"
    assert not run(f"render model {options} -o a.json").status
    t, u = ss.load_scene("a.json").layers
    assert (t.fill.cmap, t.fill.display.units, t.top) == ("magma", "°C", 300)
    assert (t.opacity, u.opacity) == (((-10, 0), (5, 0.8)), 0.3)


@pytest.mark.usefixtures("_model")
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("skin", "two levels or more"),
        ("t:K:260", "any of colors="),
        ("t:opacity=1,0,2", "pairs"),
        ("t:colors=bluish", "bluish"),
    ],
)
def test_a_bad_option_is_refused(text, words):
    status, _, error = run(f"render model --volume {text} -o a.png")
    assert status and words in error and error.count("\n") == 1
