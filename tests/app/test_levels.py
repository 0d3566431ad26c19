"""--level with a unit."""

import pytest
from numpy.testing import assert_allclose

import skyslice as ss
from skyslice.cli.values import level_of
from skyslice.layers.sections.moving import move_levels
from skyslice.layers.sections.named_levels import OtherLevel


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("500", 500),
        ("5e2", 500),
        (" 850 hPa", 850),
        ("85000Pa", 850),
        ("320 k", OtherLevel(320, "K")),
        ("−2PVU", OtherLevel(-2, "PVU")),
        ("1.5KM", OtherLevel(1500, "m")),
        ("10000ft", OtherLevel(3048, "m")),
    ],
)
def test_a_level_is_read_as_it_is_typed(text, expected):
    assert level_of(text) == expected


def test_a_flight_level_is_a_pressure_in_the_standard_atmosphere():
    expected = 1013.25 * (1 - 0.0065 * 340 * 30.48 / 288.15) ** 5.25588
    assert_allclose(level_of("fl 340"), expected, rtol=1e-4)


@pytest.mark.parametrize("text", ["", "K", "FL", "FL340m", "3 miles", "nan", "500,300"])
def test_another_text_is_refused(text):
    with pytest.raises(ss.ArgumentError, match="--level takes"):
        level_of(text)


def test_a_scene_is_moved_to_the_tropopause_of_both_hemispheres():
    fields, scene = ss.demo_fields(5, 30, days=0), ss.Scene()
    level = scene.add(ss.HorizontalSection(500, fields["pv"]))
    move_levels(scene, [level_of("-2PVU")])
    assert_allclose(level.values()["pv"].sel(lat=[-50, 50]).mean("lon"), [-2e-6, 2e-6], rtol=1e-4)
