import re

import numpy as np
import pytest
from synthetic_data import LON, isobaric, plane

import skyslice as ss
from skyslice.gpu import wgsl

SIZE = (320, 240)


def scene_of(section, world=None, **options):
    scene = ss.Scene(world or ss.Map(), **options)
    scene.annotations = False
    scene.add(section)
    scene.camera.frame(0, 90)
    return scene


def test_a_grid_of_one_point_is_drawn():
    t = ss.open_fields(isobaric(1, lon=[3.0], lat=[4.0]))["t"]
    scene_of(ss.HorizontalSection(500, t, t)).draw(SIZE)


def test_web_mercator_reaches_the_arctic():
    t = plane(1, lon=np.arange(0, 360, 10.0), lat=np.arange(-90, 91, 10.0))
    assert scene_of(ss.HorizontalSection(500, t), ss.Map("EPSG:3857")).layout().extent.north > 75


def test_bare_contours_are_light_on_a_dark_background():
    lines = ss.Contours(plane(LON), [4.5], width=5, labels=False)
    scene = scene_of(ss.HorizontalSection(500, contours=lines), background="black")
    picture = scene.snapshot(SIZE)
    x, y = scene.project(scene.position(4.5, 44, 500), SIZE).ravel()[:2].astype(int)
    assert picture[y, x, :3].min() > 200


def test_faint_lines_cut_no_slits_into_a_translucent_fill():
    pacific = plane(1, lon=LON - 150, lat=LON - 45)
    fill = ss.Fill(pacific, ["black", "black"], [0, 2])
    picture = scene_of(ss.HorizontalSection(500, fill, opacity=0.9)).snapshot(SIZE, pixel_ratio=2)
    rows, columns = np.array(picture.shape[:2]) // 2
    assert picture[rows - 50 : rows + 50, columns - 50 : columns + 50, :3].max() < 60


@pytest.mark.parametrize("shader", ["ground", "project_polyline"])
def test_no_branch_on_a_uniform_alone_which_leaks_in_software_vulkan(shader):
    code = wgsl.source(shader, frozenset(["MAP"]))
    assert not re.search(r"\bif (frame\.\w+|height) [!=]=", code)


def test_glyphs_coloured_by_a_bare_field_have_no_pale_colours():
    speed = plane(LON).renamed("speed", "Wind speed", "m/s")
    barbs = ss.Barbs(ss.Wind(speed, speed), speed)
    colors = ss.ColorScale(range(9), barbs.color.cmap).color_of(np.arange(8) + 0.5)
    assert (colors[:, :3] @ (0.3, 0.6, 0.1)).max() < 128
