"""The diagram of tracks against time, and diagrams beside 3-D pictures and films."""

import itertools
import warnings
from pathlib import Path

import numpy as np
import pytest
from commands import run
from driving import Driver
from matplotlib.figure import Figure
from PIL import Image

import skyslice as ss
from skyslice.scene.stage import Moment

START = np.datetime64("2024-01-15T00", "us")


def crossing():
    """Three tracks over the date line, at 800, 700 and 300 hPa, which rise 100 hPa in 12 h."""
    hours = np.array([0, 6, 12])
    return ss.Tracks.from_arrays(
        START + hours.astype("timedelta64[h]"),
        lon=(np.array([[176.0], [178], [180]]) + hours / 2 + 180) % 360 - 180,
        lat=np.full((3, 3), 50.0),
        pressure=np.array([[800.0], [700], [300]]) - hours * 100 / 12,
    )


def test_it_draws_the_mean_and_the_range_with_pressure_downward():
    evolution = ss.Evolution(crossing(), "pressure")
    (plot,) = evolution.diagram(Moment.of(START + np.timedelta64(6, "h"), None)).plots
    marks = {mark.label: mark for mark in plot.marks}
    assert marks["Mean"].lines[0].tolist() == [[0, 600], [6, 550], [12, 500]]
    assert marks["Range"].first[:, 1].tolist() == [300, 250, 200]
    assert plot.y.start > 800 and plot.y.end < 200 and marks[""].lines[0][0, 0] == 6
    assert plot.readout(5, 0) == "6 h, Mean 550 hPa, from 250 to 750, Median 650 hPa"
    evolution.variable = "lon"
    assert evolution.values()["mean"].values.tolist() == pytest.approx([178, 181, 184])
    with pytest.raises(ss.SkysliceError, match="ozone"):
        evolution.variable = "ozone"


def test_it_goes_through_the_command_a_scene_file_and_a_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ss.save_tracks(crossing(), "tracks.nc")
    assert not run("render tracks.nc --evolution pressure@date -o a.json").status
    evolution = ss.load_scene("a.json").layers[-1]
    assert evolution.values()["mean"].sel(time=START) == 600
    ss.Page([evolution]).save("a.svg")
    assert "Pressure along 3 tracks" in Path("a.svg").read_text()


def test_the_tracks_panel_adds_it():
    user = Driver(ss.Scene(ss.Map(basemap=False)), (900, 1200))
    user.viewer.session.add(lambda session: ss.Trajectories(crossing()))
    user.settle()
    user.choose("Evolution", "pressure")
    user.choose("Variable", "lat")
    user.settle()
    assert user.viewer.dock.diagrams[0].title == "Latitude along 3 tracks" and not user.errors


def test_a_picture_and_a_film_have_the_diagram_at_their_right(tmp_path):
    scene, size = ss.Scene(ss.Map(basemap=False), time=START), (600, 240)
    scene.add(ss.Trajectories(crossing()))
    scene.add(ss.Evolution(crossing()))
    scene.save(tmp_path / "a.png", size)
    picture = np.array(Image.open(tmp_path / "a.png").convert("RGB"))
    assert np.array_equal(picture[:, :348], scene.snapshot((348, 240))[..., :3])
    assert picture.shape == (240, 600, 3) and np.ptp(picture[:, 348:], axis=2).max() > 150
    scene.save(tmp_path / "{n}.png", size, times=[START, START + np.timedelta64(6, "h")])
    first, second = (np.array(Image.open(tmp_path / f"000{n}.png"))[:, 348:, :3] for n in (0, 1))
    assert np.array_equal(first, picture[:, 348:]) and not np.array_equal(first, second)


def test_a_small_skew_t_keeps_its_texts_apart_and_warns_of_nothing(fields):
    figure = Figure((2.3, 1.9))
    with warnings.catch_warnings(action="error", category=DeprecationWarning):
        ax = ss.Sounding((0, 45), fields).plot(figure)
        figure.draw_without_rendering()
    ticks = [each for each in ax.get_xticklabels() if each.get_text()]
    assert ticks and not overlap(ticks) and not overlap(figure.axes[1].texts[-14:])


def overlap(texts):
    boxes = [each.get_window_extent() for each in texts]
    return any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
