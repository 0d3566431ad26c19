"""Scene files and films."""

import json
import shutil

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from synthetic_data import LAGRANTO, LON, by_level, isobaric

import skyslice as ss

SIZE = (400, 300)


def forecast(path, day, offset=0.0):
    times = np.datetime64(day, "ns") + np.arange(3) * np.timedelta64(6, "h")
    data = isobaric(by_level(280, 250) + LON + offset).expand_dims(time=times)
    data.to_netcdf(path)
    return ss.open_fields(path)


def round_trip(scene, path):
    scene.save(path)
    loaded = ss.load_scene(path)
    assert np.array_equal(loaded.snapshot(SIZE), scene.snapshot(SIZE))
    return loaded


@pytest.mark.parametrize(
    "world", [ss.Map(), ss.Globe(exaggeration=90), ss.Map("EPSG:3995", top=200)]
)
def test_every_style_comes_back(scene, fields, world, tmp_path):
    (level, wall), t, wind = scene.layers, fields["t"], fields.wind
    scene.world, scene.time, scene.title = world, t.times[2], 'θ "quoted" [1,\n 2]'
    scale = ss.ColorScale(range(-20, 21, 5), "PuOr", under="none")
    level.fill = ss.Fill((t - t.sel(time=t.times[0])).renamed("change"), scale, opacity=None)
    level.contours = [ss.Contours(fields["theta"], interval=4, negative=":", bold=2), t.to("°C")]
    level.barbs, level.region = ss.Barbs(wind, wind.speed, size=20), (-40, 20, 35, 65)
    wall.fill, wall.arrows, wall.names = (
        wind.across_path,
        ss.Arrows(wind, reference=30),
        ["a", "b", "c"],
    )
    scene.add(ss.Orography(fields.orography))
    scene.add(
        ss.Trajectories(
            ss.demo_tracks(6)[::2], "pressure", trail=ss.Trail(), markers=["now"], dashes="--"
        )
    )
    scene.snapshot(SIZE)
    scene.camera.orbit(20, 10)
    wall.path = [(-48, 69), (0, 62), (40, 40)]
    round_trip(scene, tmp_path / "scene.json")


def test_chains_are_saved_beside_the_scene(tmp_path, random):
    scene = ss.Scene(ss.Space(), "black", time=5.0)
    points = 7e6 + random.normal(size=(10, 3))
    scene.add(ss.LineChain(color=ss.ColorScale([0, 5, 10]), trail=ss.Trail())).append(
        points, values=range(10), times=range(10)
    )
    marker = ss.Marker(image=random.random((4, 4, 3)), size=12)
    scene.add(ss.LineChain("markers", marker=marker)).append(points, colors=random.random((10, 3)))
    scene.add(ss.LineChain("ribbon")).visible = False
    assert np.array_equal(round_trip(scene, tmp_path / "scene.json").layers[0][:], points)


def test_a_folder_can_move_and_a_missing_file_is_named(tmp_path):
    (tmp_path / "old/data").mkdir(parents=True)
    (tmp_path / "old/data/parcels").write_text(LAGRANTO)
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(700, forecast(tmp_path / "old/data/a.nc", "2020-01-01")["t"]))
    scene.add(ss.Trajectories(ss.open_tracks(tmp_path / "old/data/parcels")))
    scene.save(tmp_path / "old/scene.json")
    picture = scene.snapshot(SIZE)
    assert str(tmp_path) not in (tmp_path / "old/scene.json").read_text()
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert np.array_equal(ss.load_scene(tmp_path / "new/scene.json").snapshot(SIZE), picture)
    (tmp_path / "new/data/a.nc").unlink()
    with pytest.raises(ss.FileError, match=r"needs data/a\.nc"):
        ss.load_scene(tmp_path / "new/scene.json")


def test_a_scene_is_applied_to_tomorrows_forecast(tmp_path):
    t = forecast(tmp_path / "a.nc", "2020-01-01")["t"]
    forecast(tmp_path / "b.nc", "2020-01-02", offset=5)
    scene = ss.Scene(time=t.times[1])
    before = scene.add(ss.HorizontalSection(700, t, t.sel(time=t.times[2]))).values()
    scene.save(tmp_path / "scene.json")
    (tmp_path / "a.nc").unlink()
    with pytest.warns(UserWarning, match="starts 24 h later"):
        after = ss.load_scene(tmp_path / "scene.json", tmp_path / "b.nc").layers[0].values()
    assert after.time == np.datetime64("2020-01-02T06") and after.time_t_ == np.datetime64(
        "2020-01-02T12"
    )
    assert np.allclose(after.t.values, before.t.values + 5)


def test_fields_in_memory_are_refused_and_the_old_file_stays(tmp_path):
    (path := tmp_path / "scene.json").write_text("old")
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(700, ss.open_fields(isobaric(by_level(280, 250) + LON))["t"]))
    with pytest.raises(ss.ArgumentError, match="only in memory"):
        scene.save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_newer_version_is_refused(scene, tmp_path):
    scene.save(path := tmp_path / "scene.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(ss.FileError, match=r"version 2.*Upgrade"):
        ss.load_scene(path)


def test_a_damaged_scene_loads_or_gives_a_clear_error(scene, tmp_path, random):
    scene.add(ss.Trajectories(ss.demo_tracks(2), trail=ss.Trail()))
    scene.save(path := tmp_path / "scene.json")
    text, refused = path.read_text(), 0
    for _ in range(150):
        holder = document = json.loads(text)
        while True:
            key = (
                list(holder)[random.integers(len(holder))]
                if isinstance(holder, dict)
                else random.integers(len(holder))
            )
            if not (
                isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.85
            ):
                break
            holder = holder[key]
        holder[key] = [None, -1, "eval", [], {}, {"type": "os.system"}, 1e300][random.integers(7)]
        path.write_text(json.dumps(document))
        try:
            ss.load_scene(path)
        except ss.FileError:
            refused += 1
    assert refused > 75


@pytest.mark.parametrize("suffix", [".mp4", ".gif"])
def test_each_frame_of_a_film_is_its_step(scene, fields, suffix, tmp_path):
    steps, path = fields["t"].times[:8:2], tmp_path / f"film{suffix}"
    scene.layers[0].fill = ss.Fill(fields["t"], levels=range(240, 290, 2))
    scene.remove(scene.layers[1])
    scene.save(path, SIZE, times=steps)
    assert scene.time == steps[0]
    if suffix == ".gif":
        frames = [
            np.asarray(each.convert("RGB")) for each in ImageSequence.Iterator(Image.open(path))
        ]
    else:
        frames = [each.to_ndarray(format="rgb24") for each in av.open(path).decode(video=0)]
    stills = []
    for scene.time in steps:
        stills.append(scene.snapshot(SIZE)[..., :3].astype(int))
    misses = np.array([[np.abs(still - frame).mean() for still in stills] for frame in frames])
    assert misses.argmin(axis=1).tolist() == [0, 1, 2, 3] and misses.diagonal().max() < 3


def test_a_film_that_fails_leaves_nothing(scene, tmp_path):
    with pytest.raises(ss.ArgumentError):
        scene.save(tmp_path / "film.mp4", SIZE, times=["2024-01-15", "soon"])
    scene.layers[0].contours = ss.Contours(scene.layers[0].fields[0], interval=1e-6)
    with pytest.raises(ss.ArgumentError):
        scene.save(tmp_path / "film.gif", SIZE)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("world", [ss.Map(), ss.Map("+proj=laea +lat_0=55"), ss.Globe()])
def test_the_ground_stays_under_a_dragged_path_and_is_saved(world, tmp_path):
    scene = ss.Scene(world)
    wall = scene.add(
        ss.VerticalSection([(-40, 40), (-15, 60), (20, 45)], ss.demo_fields(5, 10)["t"])
    )
    scene.camera.hold()
    before = scene.layout()
    wall.path = [(-40, 40), (-15, 60.5), (20.5, 45)]
    assert scene.layout() == before
    scene.save(tmp_path / "scene.json")
    assert ss.load_scene(tmp_path / "scene.json").layout().extent == before.extent
    wall.path = [(-40, 40), (-15, 75), (50, 45)]
    assert not np.isnan(scene.layout().position(50, 45)).any()
    assert scene.layout().extent.north > 75


def test_model_files_outlive_the_folder_of_the_scene_that_named_them(tmp_path):
    isobaric(by_level(280, 250) + LON).to_netcdf(tmp_path / "model.nc")
    (folder := tmp_path / "plans/monday").mkdir(parents=True)
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(700, next(iter(ss.open_fields(tmp_path / "model.nc").values()))))
    scene.save(folder / "scene.json")
    loaded = ss.load_scene(folder / "scene.json")
    shutil.rmtree(tmp_path / "plans")
    assert np.array_equal(loaded.snapshot((200, 150)), scene.snapshot((200, 150)))
