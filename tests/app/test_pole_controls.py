"""The pole in the viewer."""

import pytest

import skyslice as ss


def test_a_pole_is_added_dragged_by_its_foot_and_undone(user, scene):
    for layer in scene.layers:
        layer.visible = False
    user.click("Add a layer")
    user.click("Pole")
    pole = scene.layers[-1]
    first = pole.place
    user.drag(user.pixel(*first), user.pixel(5.3, 41.2))
    assert pole.place == pytest.approx((5.3, 41.2), abs=0.3)
    user.drag(user.pixel(*pole.place), user.pixel(-20.2, 44.9), modifiers=("Control",))
    assert pole.place == (-20, 45)
    user.press("z", "Control")
    user.press("z", "Control")
    assert pole.place == first
    user.click(user.pixel(0, 40), button=2)
    user.click("Stand a pole here")
    assert scene.layers[-1].place == pytest.approx((0, 40), abs=0.3) and not user.errors


def test_a_pole_is_dragged_over_a_level_that_it_passes_through(user, scene):
    pole = scene.add(ss.Pole((-10, 40)))
    user.settle()
    user.drag(user.pixel(-10, 40, 700), user.pixel(5, 45, 700))
    assert pole.place == pytest.approx((5, 45), abs=0.3) and not user.errors
