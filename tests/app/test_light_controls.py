"""Tubes and shadows, from the command line and the viewer's panels."""

import pytest

import skyslice as ss
from skyslice.cli.values import shadows_of, tubes_of


@pytest.mark.parametrize(
    ("text", "tubes"),
    [("20km", ss.Tubes(20e3)), ("pv", ss.Tubes(by="pv")), ("Q:1e3 m", ss.Tubes(1000, "Q"))],
)
def test_a_radius_is_a_length_a_variable_or_both(text, tubes):
    assert tubes_of(text) == tubes


@pytest.mark.parametrize("text", ["20", "pv:wide", "-3km", "1..2m"])
def test_a_radius_needs_a_unit_and_a_size(text):
    with pytest.raises(ss.ArgumentError, match="radius"):
        tubes_of(text)


def test_shadows_are_switched_off_or_given_a_light():
    assert shadows_of("none").darkness == 0
    assert shadows_of("270,40,0.5") == ss.Shadows(270, 40, 0.5)
    with pytest.raises(ss.ArgumentError, match="AZIMUTH,ELEVATION"):
        shadows_of("west")


def test_the_panels_make_tubes_and_move_the_light(user):
    layer = user.scene.add(ss.Trajectories(ss.demo_tracks(3)))
    user.settle()
    user.click("layer 2/Select")
    user.click("Tubes")
    user.choose("Radius by", "pressure")
    user.click("Radius")
    assert layer.tubes.by == "pressure" and layer.tubes.radius and layer.has_shadow
    user.click("Shadow")
    assert not layer.has_shadow
    user.click("layer 2/Select")
    user.click("More")
    user.click("Light at")
    assert user.scene.shadows.elevation == pytest.approx(50, abs=3) and not user.errors
