"""Means and amounts from the command line and the viewer."""

import numpy as np
import pytest
from commands import forecast, run
from driving import Driver

import skyslice as ss


@pytest.fixture(autouse=True)
def _within(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forecast().to_netcdf("model")


def section_of(options):
    result = run(f"render model {options} -o out.json")
    assert result.status == 0, result.error
    return ss.load_scene("out.json").layers[0]


def test_the_command_line_reduces_the_fill_and_averages_the_rest():
    greatest = section_of("--fill u --over time:max --barbs --level 500")  # u is 10, 11 and 12
    assert greatest.fill.field.sample(0, 40, 500) == 12
    assert greatest.barbs.wind.u.sample(0, 40, 500) == 11
    wall = section_of("--fill u --over time --over lon --contours gh")
    assert wall.waypoints == ((0, 30), (0, 50))
    np.testing.assert_allclose(wall.fill.field.sample(100, 40, 500), 11)
    layer = section_of("--fill u --over 700/500:integral --barbs")
    assert layer.fill.field.sample(0, 40) == pytest.approx(10 * 20_000 / 9.80665)
    assert layer.barbs.wind.u.sample(0, 40) == pytest.approx(10)
    assert len(section_of("--fill skin --amount 12:steps").fill.field.times) == 2
    for options in ("--over level", "--over lon:integral", "--amount 6", "--fill skin --amount x"):
        assert options.split()[-2] in run(f"render model {options} -o out.json").error


def test_the_panel_offers_means():
    fields, scene = ss.open_fields("model"), ss.Scene()
    section = scene.add(ss.HorizontalSection(500, fields["u"]))
    user = Driver(scene, (900, 800))
    user.choose("Over", "time: mean")
    assert section.fill.field.sample(0, 40, 500) == 11
    user.choose("Over", "layer: mean")
    assert section.fill.field.levels.flat
    user.choose("Over", "nothing")
    assert section.fill.field == fields["u"] and not user.errors
