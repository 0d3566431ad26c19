"""Geometric heights in a synthetic atmosphere of 260 K, whose pressures follow from a formula."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from analytic import RADIUS, at, dataset
from internals import caption_of, chains_of, drawings_of
from matplotlib.figure import Figure

import skyslice as ss
from skyslice.layers.trajectories import heights
from skyslice.scene.probing import pressure_at

SCALE_HEIGHT = 287.05 * 260 / 9.80665


def true_pressure(metres, sea_level=1013.25):
    return sea_level * np.exp(-metres * RADIUS / (RADIUS + metres) / SCALE_HEIGHT)


def model(sea_level=lambda hours: 1013.25):
    def gh(hours, pressure, lat, lon):
        return SCALE_HEIGHT * np.log(sea_level(hours) / pressure)

    data = dataset(levels=(100, 200, 300, 500, 700, 1000), t=260, gh=gh)
    words = {"standard_name": "surface_altitude", "units": "m"}
    return data.assign(orog=(("lat", "lon"), np.full(data.t.shape[2:], 4500.0), words))


@pytest.fixture
def t():
    return ss.open_fields(model())["t"]


def flight(height=12_000, lon=(0, 10), hours=(1, 2), **more):
    return ss.Tracks.from_arrays(hours and at(hours), lon=lon, lat=50, height=height, **more)


def drawn(scene, chain=0):
    points = chains_of(drawings_of(scene)[-1])[chain][:]
    return np.array([pressure_at(scene.layout(), z) for z in points[:, 2]])


def words_of(scene):
    title, lines = caption_of(scene)
    return " ".join([title, *lines])


@pytest.mark.parametrize(
    ("track", "metres", "rounded"),
    [
        (flight(), 12_000, 210),
        (flight(hours=None), 12_000, 210),
        (flight(500, height_reference="ground"), 5000, 526),
        (flight(0), 0, 1013),  # under the lowest level
    ],
)
def test_heights_follow_a_model_that_comes_and_goes(t, track, metres, rounded):
    scene = ss.Scene()
    scene.add(ss.Trajectories(track, "height", markers=["start"]))
    without = drawn(scene)
    assert "approximate" in words_of(scene)
    level = scene.add(ss.HorizontalSection(500, t - 1))
    for chain in (0, 1):
        assert drawn(scene, chain) == pytest.approx(
            true_pressure(metres), rel=5e-3 / (1 + metres / 100)
        )
    assert drawn(scene) == pytest.approx(rounded, abs=4 if metres == 0 else 0.6)
    assert "approximate" not in words_of(scene)
    assert drawings_of(scene)[0].path.limits == (track["height"][0],) * 2
    scene.remove(level)
    assert drawn(scene) == pytest.approx(without) and "approximate" in words_of(scene)


def test_outside_the_model_the_caption_says_approximate(t):
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(500, t))
    layer = scene.add(ss.Trajectories(flight(lon=(30, 60))))
    assert drawn(scene)[[0, -1]] == pytest.approx([210, 193.3], abs=0.2)
    assert "50% of the heights drawn at approximate pressures" in words_of(scene)
    layer.tracks = flight(hours=(20, 21))
    assert drawn(scene) == pytest.approx(210, abs=0.2) and "all heights" in words_of(scene)
    layer.tracks = flight(height_reference="pressure altitude")
    assert drawn(scene) == pytest.approx(193.3, abs=0.1) and "approximate" not in words_of(scene)


def test_each_piece_is_placed_once(t, monkeypatch):
    sizes, original = [], heights.through_geopotential

    def counted(tracks, field):
        sizes.append(len(tracks["lon"]))
        return original(tracks, field)

    monkeypatch.setattr(heights, "through_geopotential", counted)
    scene = ss.Scene()
    level = scene.add(ss.HorizontalSection(500, t))
    layer = scene.add(ss.Trajectories(flight(), markers=["now"], crossings=True))
    for level.pressure, scene.time, stretch in ((500, at(1), 50), (300, at(6), 90)):
        scene.world = ss.Map(exaggeration=stretch)
        scene.draw((200, 150), wait=False)
        scene.draw((200, 150))
    layer.crossings = False
    layer.extend(flight(11_000, lon=[12], hours=[3]))
    assert drawn(scene)[-1] == pytest.approx(true_pressure(11_000), rel=1e-4) and sizes == [2, 2]


def test_heights_follow_the_tracks_time_and_the_scenes_member():
    members = [
        model(lambda hours, n=n: 1000 + hours + 10 * n).expand_dims(number=[n]) for n in (0, 1)
    ]
    scene = ss.Scene(member=1, time=at(12))
    scene.add(ss.HorizontalSection(500, ss.open_fields(xr.concat(members, "number"))["t"]))
    layer = scene.add(ss.Trajectories(flight(hours=(0, 6))))
    assert drawn(scene)[[0, -1]] == pytest.approx(
        true_pressure(12e3, np.array([1010, 1016])), rel=1e-4
    )
    layer.tracks = flight(hours=None)
    assert drawn(scene) == pytest.approx(true_pressure(12e3, 1022), rel=1e-4)


def test_crossings_and_picks_are_where_the_line_is(t):
    climb, scene = flight([11_000, 13_000]), ss.Scene(annotations=False)
    level = ss.HorizontalSection(true_pressure(12_000), contours=t)
    assert level.crossings(climb)["height"] == pytest.approx([12_000], abs=1)
    scene.add(level)
    layer = scene.add(ss.Trajectories(climb, crossings=True))
    assert drawn(scene, 1) == pytest.approx([level.pressure], rel=1e-3)
    scene.draw((900, 700))
    start = scene.project(scene.position(0, 50, true_pressure(11_000)))
    assert np.hypot(*(scene.project(drawings_of(scene)[0].path.chain[0]) - start)) < 0.1
    layer.crossings = False
    assert scene.pick(*start, radius=1).layer is layer


def test_a_curtain_and_its_flat_figure_have_the_models_pressures(t):
    scene = ss.Scene()
    wall = scene.add(ss.VerticalSection(flight(), t))
    assert drawn(scene) == pytest.approx(210, abs=0.2) and "approximate" not in words_of(scene)
    scene.add(
        ss.Trajectories(
            replace(
                flight(lon=5), variables={**flight(lon=5).variables, "lat": np.array([45.0, 55])}
            )
        )
    )
    ax = wall.plot(Figure().subplots())
    assert ax.lines[-1].get_ydata() == pytest.approx(210, abs=0.2)
    assert ax.collections[-1].get_offsets()[0, 1] == pytest.approx(210, abs=0.2)
    scene = ss.Scene()
    scene.add(ss.VerticalSection(flight(), ss.open_fields(dataset(t=260))["t"]))
    assert drawn(scene) == pytest.approx(193.3, abs=0.1) and "approximate" in words_of(scene)


def test_tracks_do_not_keep_a_model_that_was_removed():
    t, scene = ss.open_fields(model())["t"], ss.Scene()
    level, source = scene.add(ss.HorizontalSection(500, t)), weakref.ref(t.source)
    scene.add(ss.Trajectories(flight()))
    drawings_of(scene)
    scene.remove(level)
    del t, level
    drawings_of(scene)
    gc.collect()
    assert source() is None
