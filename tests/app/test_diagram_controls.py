"""Soundings and time sections in the viewer."""

import time

import numpy as np
import pytest

import skyslice as ss
from skyslice.fields.profiles import is_in_memory
from skyslice.layers.soundings import reading


def diagram_of(user):
    """Return the first diagram, once its reads have ended."""
    user.settle()
    return user.viewer.dock.diagrams[0]


def color_at(user, name, plot, point):
    left, top, right, bottom = user.viewer.widgets.places[name]
    ((across, up),) = plot.shares_of(np.array([point]))
    return user.viewer.picture()[
        int(bottom - up * (bottom - top)), int(left + across * (right - left))
    ]


def test_the_skew_t_follows_each_step_of_a_drag(user, scene):
    for layer in scene.layers:
        layer.visible = False
    user.click(user.pixel(0, 45), button=2)
    user.click("Take a sounding here")
    sounding, titles = scene.layers[-1], []
    diagram_of(user)

    def note():
        titles.append(user.viewer.dock.diagrams[0].title)
        assert titles[-1] == sounding.summary()

    user.drag(user.pixel(*sounding.place), user.pixel(-25, 42), steps=3, each=note)
    assert sounding.place == pytest.approx((-25, 42), abs=0.5) and len(set(titles)) >= 3
    level = sounding.values().isel(level=-4)
    point = float(level.temperature) - 273.15, float(level.pressure)
    red, green, *_ = color_at(user, "diagram 0/plot", diagram_of(user).plots[0], point).tolist()
    assert red > 180 and green < 130
    user.choose("Parcel", "none")
    assert diagram_of(user).rows[0] == ("CAPE (J/kg)", "–")
    scene.save("scene.json")
    assert ss.load_scene("scene.json").layers[-1].values().equals(sounding.values())
    sounding.visible = False
    user.settle()
    assert user.viewer.stage.size[0] == 560 and not user.errors


def test_a_large_step_is_read_round_the_place_and_whole_only_for_a_drag(user, scene, monkeypatch):
    monkeypatch.setattr(reading, "WORTH_PARTING", 0)
    fields = ss.demo_fields(0.5, 8, region=(-50, 30, 30, 70), days=0)
    scene.add(ss.Sounding((0, 40), fields))
    t = fields["t"]
    assert not diagram_of(user).is_blank and not is_in_memory(t, t.step_at(None, None))
    user.drag(user.pixel(0, 40), user.pixel(-30, 45))
    deadline = time.monotonic() + 60
    while not is_in_memory(t, t.step_at(None, None)):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert diagram_of(user).title == scene.layers[-1].summary() and not user.errors


def test_a_time_section_is_filled_sets_the_clock_and_changes_its_kind(user, scene, fields):
    user.click("Add a layer")
    user.click("Time section")
    section = scene.layers[-1]
    user.choose("lines 0/Contours", "none")
    (shading,) = diagram_of(user).shadings
    (plot,), (x, y, values) = diagram_of(user).plots, shading.table
    point = (x[1] + x[2]) / 2 + 0.02, y[-5, 1:3].mean()
    around = shading.scale.color_of(values[-5, 1:3].mean() + np.array([-0.7, 0, 0.7])).tolist()
    assert color_at(user, "diagram 0/0/plot", plot, point).tolist() in around
    user.click("", at=np.array(user.viewer.widgets.places["diagram 0/0/plot"][2:]) - 3)
    assert scene.time == fields["t"].times[-1]
    for kind, other in (("over a band", "lon"), ("along a path", "point")):
        user.choose("Taken", kind)
        assert section.values().t.dims == ("time", other) and diagram_of(user).shadings
    scene.save("scene.json")
    assert ss.load_scene("scene.json").layers[-1].values().equals(section.values())
    user.press("z", "Control")
    assert section.region and not section.path and not user.errors
