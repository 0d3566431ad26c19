"""--sounding and --time-section, and diagrams in a scene's figures."""

import json
from pathlib import Path

import numpy as np
import pytest
from commands import run
from sounding_samples import sonde

import skyslice as ss


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagrams")
    assert not run(f"demo -o {folder}/model.nc").status
    ss.save_tracks(sonde([990, 800, 500], tdry=np.array([9.0, 0, -25])), folder / "sonde.nc")
    return folder


@pytest.fixture(autouse=True)
def _within(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_a_sounding_alone_is_printed_with_no_map():
    assert not run("render model.nc --sounding=-20,45 --sonde sonde.nc -o a.svg").status
    text = Path("a.svg").read_text()
    assert "Sounding at 45°N 20°W" in text and "Sonde of sonde.nc" in text
    assert text.count('<g id="axes_') == 3  # the skew-T, the hodograph and the table


def test_options_reach_the_scene_file_and_its_figure():
    sections = "--time-section=-20,45@3km --time-section=-40,0,40,60 --fill t"
    options = "--sounding=-20,45 --lift most-unstable --sonde sonde.nc --top 200"
    assert not run(f"render model.nc {sections} {options} -o a.json").status
    level, sounding, series, band = json.loads(Path("a.json").read_text())["layers"]
    assert level["type"] == "HorizontalSection"
    assert (sounding["parcel"], sounding["top"]) == ("most unstable", 200)
    assert (series["height"], band["pressure"], band["region"]) == (3000, 500, [-40, 0, 40, 60])
    ss.load_scene("a.json").save("b.svg", (640, 400))
    text = Path("b.svg").read_text()
    assert "CAPE" in text and "at 3,000 m" in text and "over 40°N to 60°N" in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--sounding 150,-60", "outside model.nc"),
        ("--sounding 10", "LON,LAT"),
        ("--time-section 0,50@320K", "a level like"),
        ("--sonde sonde.nc", "needs a --sounding"),
    ],
)
def test_what_would_show_nothing_is_refused(options, words):
    assert words in run(f"render model.nc {options} -o no.pdf").error
