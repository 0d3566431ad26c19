"""Bodies and craft, from the command line and in the viewer."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from commands import run
from driving import Driver

import skyslice as ss
from skyslice.tracks import leap_seconds
from skyslice.tracks.solar_system import state_of

TIMES = np.datetime64("2026-04-06T12:00", "us") + np.arange(4) * np.timedelta64(10, "m")
MOON = state_of("Moon", leap_seconds.elapsed_seconds(TIMES))[0]


def track(xyz, centre="EARTH"):
    x, y, z = np.transpose(xyz)
    return replace(ss.Tracks.from_arrays(TIMES, ["Probe"], "ICRF", x=x, y=y, z=z), centre=centre)


LOW = np.linspace((7e6, 0, 0), (7e6, 3e6, 0), 4)
FILES = {
    "low.csv": track(LOW),
    "flyby.csv": track(MOON + LOW),
    "moon.csv": track(MOON + 1e4),
    "lunar.csv": track(LOW, "MOON"),
    "mars.csv": track(LOW, "MARS BARYCENTER"),
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, tracks in FILES.items():
        ss.save_tracks(tracks, name)
    Path("wing.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    Path("turn.csv").write_text("time,qx,qy,qz,qw\n2026-04-06,0,0,0,1\n2026-04-07,1,0,0,0\n")


def scene_for(line):
    assert not run(f"render {line} -o out.json").error
    return ss.load_scene("out.json")


@pytest.mark.parametrize(
    ("line", "bodies"),
    [
        ("low.csv", ""),
        ("low.csv --body earth", "Earth"),
        ("low.csv --body Moon:moon.csv", "Moon: moon.csv"),
        ("low.csv --in-frame rotating:Sun,Earth", "Earth, Sun"),
        ("flyby.csv", "Earth, Moon"),
        ("flyby.csv --body none --body Sun", "Sun"),
        ("flyby.csv moon.csv --body Moon", "Earth, Moon: moon.csv"),
        ("lunar.csv", "Earth, Moon"),
        ("mars.csv", "Mars"),
    ],
)
def test_tracks_get_their_bodies(line, bodies):
    scene = scene_for(line)
    assert ", ".join(each.summary() for each in scene.shown(ss.Body)) == bodies
    assert bool(scene.shown(ss.Earth)) != ("Earth" in bodies or "Mars" in bodies)


def test_options_shape_a_craft_on_each_track_but_the_moons():
    line = "flyby.csv moon.csv --mesh wing.obj:1e3 --attitude turn.csv --sensor 12:1,0,0"
    (craft,) = scene_for(line).shown(ss.Craft)
    assert (craft.scale, len(craft.mesh[1]), craft.sensor) == (1000, 1, ss.Sensor(12, (1, 0, 0)))
    assert craft.attitude_at(TIMES[0])[0, :, 1] == pytest.approx((0, 0, 1), abs=1e-6)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--body Mon", "Did you mean 'Moon'"),
        ("--body Moon:absent.txt", "no such file"),
        ("--mesh low.csv", "no mesh file"),
        ("--attitude wing.obj", "qx, qy, qz, qw"),
        ("--sensor wide", "DEGREES"),
    ],
)
def test_bad_options_are_refused_in_a_line(option, words):
    status, _, error = run(f"render low.csv {option} -o out.json")
    assert status and words in error and error.count("\n") == 1


def test_the_viewer_adds_and_changes_them():
    user = Driver(scene := scene_for("low.csv"), (800, 900))

    def open_with(button, name):
        user.click(button)
        user.click(f"dialog/file/{name}")
        user.click("dialog/Open")

    user.click("Add a body")
    user.click("Moon")
    open_with("Open its track", "moon.csv")
    assert scene.layers[-1].summary() == "Moon: moon.csv"
    user.click("Add a craft")
    user.click("On Probe")
    open_with("Open a mesh", "wing.obj")
    open_with("Open quaternions", "turn.csv")
    user.type("Sensor (°)", "15")
    user.type("Along", "0, 1, 1")
    craft = scene.layers[-1]
    assert (len(craft.mesh[1]), len(craft.attitude[1])) == (1, 2)
    assert craft.sensor == ss.Sensor(15, (0, 1, 1))
    user.choose("Attitude", "Sun")
    user.press("z", "Control")
    assert not isinstance(craft.attitude, str) and not user.errors
