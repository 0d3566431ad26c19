"""Rides, and the weather in `Space`, in the viewer and on the command line."""

import json
from pathlib import Path

import numpy as np
import pytest
from commands import run, write_inputs
from driving import Driver

import skyslice as ss


def test_a_right_click_starts_a_ride_which_drags_keep_and_reset_ends():
    flight = ss.Tracks.from_arrays(
        np.array([0, 7200], "M8[s]"), lon=[0, 20], lat=0, pressure=250, names=["Halo"]
    )
    scene = ss.Scene(time=1800)
    scene.add(ss.Trajectories(flight))
    user = Driver(scene, (700, 600))
    user.click(user.pixel(10, 0, 250), button=2)
    user.click("Ride with this")
    before = scene.camera.eye
    user.drag((450, 200), (500, 220))
    user.send("wheel", (400, 100), dx=0, dy=-300)
    user.press("ArrowRight")
    assert scene.now > 1800 and (scene.camera.eye != before).all()
    assert scene.camera.target == pytest.approx(scene.position(scene.now / 360, 0, 250), abs=1)
    user.press("r")
    assert scene.camera.riding is None
    user.choose("Look at", "Halo")
    assert scene.camera.riding.track is None and scene.camera.riding.look_at and not user.errors


def test_a_wall_is_read_and_dragged_on_the_turned_earth(fields):
    scene = ss.Scene(ss.Space(frame=ss.Frame.inertial(), exaggeration=50))
    wall = scene.add(ss.VerticalSection([(-40, 50), (10, 50)], fill=fields["u"]))
    user = Driver(scene, (900, 700))
    user.drag(user.pixel(-40, 50), user.pixel(-30, 40))
    assert np.array(wall.path)[0] == pytest.approx((-30, 40), abs=1) and not user.errors


def test_the_command_rides_over_a_forecast_in_space(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs()
    line = "render model orbit --world space --ride orbit --look-at Moon --distance 50 --fov 20"
    assert run(f"{line} -o out.json").status == 0
    camera = json.loads(Path("out.json").read_text())["camera"]
    assert camera["fov"] == 20 and camera["ride"]["look_at"] == "MOON"
    assert np.linalg.norm(camera["ride"]["eye"]) == pytest.approx(50)
    assert run("render out.json --size 160x120 -o out.pdf").status == 0
    assert "no place on a Map" in run("render flight --look-at Moon -o out.png").error
