"""Overlays on the command line, in scene files and in the viewer."""

import json
from pathlib import Path

import pytest
from commands import run, write_inputs
from driving import Driver
from overlay_samples import AIRPORTS, BOX_AND_SITE

import skyslice as ss
from skyslice.app import documents
from skyslice.presets.request import Request


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("airports.csv").write_text(AIRPORTS)
    Path("box.geojson").write_text(json.dumps(BOX_AND_SITE))


def test_five_airports_are_five_points():
    write_inputs()
    line = "render model airports.csv --overlay box.geojson:color=red:where=name=B* -o out.json"
    assert run(f"{line} --altitude-units ft").status == 0
    _, airports, box = ss.load_scene("out.json").layers
    assert len(airports.names) == 5 and airports.features.shapes.tolist() == [0] * 5
    assert (box.names, box.color, box.altitude_units) == (["Box"], (1, 0, 0, 1), "ft")
    assert run("render out.json box.geojson -o more.json").status == 0
    assert len(ss.load_scene("more.json").layers) == 4


def test_info_describes_them():
    said = run("info airports.csv box.geojson").out
    assert "an overlay of 5 points" in said and "EDMO, 007, NA" in said
    assert "1 point, 1 area; 1 with a floor" in said and "'250' has no unit" in said


def test_a_scene_file_keeps_features_from_memory():
    scene = ss.Scene()
    scene.add(ss.Overlay(BOX_AND_SITE, "navy", label="top", where={"name": "Box"}))
    scene.save("scene.json")
    assert (ss.load_scene("scene.json").snapshot((320, 200)) == scene.snapshot((320, 200))).all()


def test_the_viewer_adds_one_tells_of_it_and_outlives_a_damaged_one(scene):
    user = Driver(scene, (900, 800))
    Path("cut.geojson").write_text(json.dumps(BOX_AND_SITE)[:90])
    for name in ("cut.geojson", "box.geojson"):
        documents.open_files(user.session, [Path(name)], False, Request())
        user.settle()
    assert len(user.errors) == 1 and "line 1" in user.errors[0] and len(scene.layers) == 3
    user.click(user.pixel(0, 43, 700))
    assert dict(user.session.picked.facts) == {"name": "Box", "floor": "GND", "top": "250"}
    user.choose("Altitudes in", "FL")
    assert scene.layers[-1].altitude_units == "FL"
