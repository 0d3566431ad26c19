import os
import subprocess
import sys

import numpy as np
import pytest
from internals import caption_of
from pictures import SIZE, chain, ink, pixel_of, rgb, space
from PIL import Image
from synthetic_data import plane

import skyslice as ss
from skyslice.render import frame_uniform


def test_space_is_empty_at_first():
    picture = ss.Scene(ss.Space(), background="#204060").snapshot((33, 17))
    assert (picture.shape, picture.dtype) == ((17, 33, 4), np.uint8)
    assert np.all(picture == (0x20, 0x40, 0x60, 255))


@pytest.mark.parametrize("world", [ss.Map(), ss.Globe()])
def test_land_and_sea_are_where_they_belong(world):
    scene = ss.Scene(world)
    picture = rgb(scene, (600, 400))
    land, sea = (pixel_of(scene, picture, lon, lat, None) for lon, lat in ((22, 25), (-38, 22)))
    assert land[0] > land[2]
    assert sea[0] < sea[2]


@pytest.mark.parametrize("world", ["map", "globe"])
@pytest.mark.parametrize("size", [(900, 500), (400, 700)])
def test_content_is_framed_large_and_whole(world, size):
    scene = ss.demo_scene(world)
    lon, lat = np.meshgrid([-52, 32], [33, 71])
    wall = np.transpose(scene.layers[1].path)
    points = np.vstack([scene.position(lon, lat, 850).reshape(-1, 3), scene.position(*wall, 150)])
    pixels = scene.project(points, size) / size
    assert np.all((pixels > 0.02) & (pixels < 0.98))
    assert np.ptp(pixels, axis=0).max() > 0.5


def test_tiles_join_into_the_same_picture(monkeypatch):
    scene = ss.demo_scene()
    scene.plan, scene.layers[1].opacity = True, 0.7
    whole = rgb(scene, (801, 503))
    monkeypatch.setattr(frame_uniform, "LARGEST_TILE", 300)
    assert np.mean(np.abs(rgb(scene, (801, 503)) - whole) > 8) < 1e-3


def test_a_picture_wider_than_any_texture(tmp_path):
    scene = space(chain([(-1e6, 0), (1e6, 0)], width=2))
    scene.save(tmp_path / "wide.png", (20_001, 10))
    with Image.open(tmp_path / "wide.png") as picture:
        assert np.all(np.asarray(picture)[:, :, 0].sum(axis=0) == 510)


def test_line_widths_are_logical_pixels():
    scene = space(chain([(-999, 0), (999, 0)], width=3))
    assert scene.snapshot(SIZE, pixel_ratio=2)[:, 50, 0].sum() == 6 * 255


def test_text_is_as_sharp_in_a_large_picture():
    def blurred_share(size):
        picture = ink(ss.Scene(ss.Space(), "black", title="Hill θ"), size)
        return np.sum((picture > 0.1) & (picture < 0.9)) / picture.sum()

    assert blurred_share((3200, 2000)) < 0.75 * blurred_share((1600, 1000))  # enlarging gives 1


def test_the_caption_states_the_step_shown_and_not_the_scenes_time():
    t = ss.demo_fields(10, 5)["t"]
    scene = ss.Scene(time="2024-01-15T07:00")
    scene.add(ss.HorizontalSection(300, t))
    title, (facts,) = caption_of(scene)
    assert (title, facts) == (
        "Temperature (°C) at 300 hPa",
        "Valid 2024-01-15 06:00 UTC · synthetic atmosphere",
    )


def test_a_failed_save_keeps_the_old_file_and_leaves_nothing(tmp_path, monkeypatch):
    def fail(self, path, *_, **options):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "x.png").write_bytes(b"old")
    monkeypatch.setattr(Image.Image, "save", fail)
    with pytest.raises(ss.FileError, match="No space left"):
        ss.Scene(ss.Space()).save(tmp_path / "x.png", (8, 8))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda s: s.snapshot((0, 10)),
        lambda s: s.snapshot((30_000, 30_000)),
        lambda s: s.snapshot("big"),
        lambda s: s.save("x.jpg"),
        lambda s: s.add("t"),
        lambda s: s.add(ss.Earth()),
        lambda s: s.add(ss.Trajectories(ss.Tracks.from_arrays(x=[0, 1], y=0, z=0))),
        lambda s: s.remove(ss.LineChain()),
        lambda s: setattr(s, "world", "space"),
        lambda s: setattr(s, "time", "soon"),
        lambda s: setattr(s, "background", "blurple"),
        lambda s: setattr(s.layers[0], "fill", "t"),
        lambda s: setattr(s.layers[0], "fill", None),
        lambda s: setattr(s.layers[0], "presure", 500),
        lambda s: setattr(s.layers[0], "pressure", float("nan")),
    ],
)
def test_a_mistake_leaves_the_scene_as_it_was(mistake):
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(700, plane(1.0)))
    before = scene.snapshot(SIZE)
    with pytest.raises(ss.SkysliceError):
        mistake(scene)
    np.testing.assert_array_equal(scene.snapshot(SIZE), before)


@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers in Linux's way")
def test_with_no_adapter_the_error_says_what_to_install(tmp_path):
    hidden = dict.fromkeys(
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"], os.devnull
    )
    command = [sys.executable, "-m", "skyslice", "demo", "-o", tmp_path / "x.png"]
    result = subprocess.run(command, env=os.environ | hidden, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "apt install libegl1" in result.stderr


def test_another_exaggeration_leaves_a_warped_map_and_its_coasts_on_the_gpu():
    def scene_at(exaggeration):
        scene = ss.Scene(ss.Map("+proj=robin", exaggeration=exaggeration))
        scene.add(ss.HorizontalSection(500, t))
        return scene

    t = ss.demo_fields(10, 5)["t"]
    scene = scene_at(100)
    scene.draw(SIZE)
    scene.world = ss.Map("+proj=robin", exaggeration=300)
    assert scene.draw(SIZE).uploaded_bytes < 200_000
    np.testing.assert_array_equal(rgb(scene), rgb(scene_at(300)))
