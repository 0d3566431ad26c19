"""Surfaces of triangles, and pictures of depth alone."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import ABOVE, SIZE, from_above, ink, rgb, space
from solid_samples import Given, ball, depth_of_plane, lit_ball, pane, through_ball, view_of
from synthetic_data import plane

import skyslice as ss
from skyslice.gpu.context import gpu
from skyslice.render import crowds, meshes
from skyslice.render.depths import DepthPicture
from skyslice.render.scene_graphics import graphics_of

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("smooth", [True, False])
def test_a_ball_is_lit_from_over_the_left_shoulder(smooth):
    scene = space(Given(ball(60, "white", smooth=smooth)))
    cosine, found = through_ball(view_of(scene), 60)[2], ink(scene)
    assert not found[np.isnan(cosine)].any()
    inner = cosine > 0.3
    expected = next(lit_ball(view_of(scene), 60, np.ones(3)))[1][..., 1]
    assert_allclose(found[inner], expected[inner], atol=0.015 if smooth else 0.035)
    assert found[50, 90] > found[110, 150] + 0.2


def test_a_mesh_far_from_the_origin_or_in_parts_looks_the_same(monkeypatch):
    near, far = ball(60, "white"), np.array([1e9, -2e9, 3e9])
    expected = rgb(space(Given(near)))
    shifted = ss.Mesh(near.vertices + far, near.triangles, "white")
    for mesh in (shifted, ball(60, "white", transform=ss.Transform(origin=far))):
        assert np.abs(rgb(space(Given(mesh), origin=far)) - expected).max() <= 1
    monkeypatch.setattr(meshes, "LARGEST_BINDING", 2**18)
    assert_array_equal(rgb(space(Given(near))), expected)


def test_a_mesh_is_framed_and_moves_without_an_upload():
    mesh, scene = ball(5e6, "white"), ss.Scene(ss.Space(), background="black", annotations=False)
    layer = scene.add(Given(mesh))
    scene.draw(SIZE)
    moved = ss.Transform(origin=(4e7, 0, 0))
    layer.shown = [ss.Mesh(mesh.vertices, mesh.triangles, "lime", 0.9, moved)]
    assert scene.draw(SIZE).uploaded_bytes < 2000
    rows = np.flatnonzero(ink(scene).any(axis=1))
    assert rows[0] > 0 and rows[-1] < SIZE[1] - 1 and len(rows) > 0.7 * SIZE[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([[0, 0], [1, 1]], [[0, 1, 1]]), "vertices"),
        (([[0, 0, np.nan]], [[0, 0, 0]]), "finite"),
        ((CORNERS, [0, 1, 2]), "shape"),
        ((CORNERS, [[0, 1, 2], [0, 1]]), "shape"),
        ((CORNERS, [[0, 1, 1.5]]), "whole numbers"),
        ((CORNERS, [[0, 1, 3]]), "0 to 2"),
        ((CORNERS, [[0, 1, -1]]), "0 to 2"),
        ((CORNERS, [[0, 1, 2]], "reddish"), "colour"),
        ((CORNERS, [[0, 1, 2]], "red", 2), "opacity"),
    ],
)
def test_a_bad_mesh_is_refused(arguments, words):
    with pytest.raises(ss.ArgumentError, match=words):
        ss.Mesh(*arguments)


def test_a_mesh_of_no_triangles_draws_nothing():
    assert not rgb(space(Given(ss.Mesh(np.empty((0, 3)), np.empty((0, 3), int))))).any()


def distances(scene, view):
    """They are drawn after a picture from the scene's own camera, which must stay as it is."""
    before = rgb(scene)
    with gpu.lock:
        found = DepthPicture(graphics_of(scene)).distances(view)
    scene.title = scene.title
    assert_array_equal(rgb(scene), before)
    return found


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("is_crowd", [False, True])
def test_the_depth_of_meshes_ribbons_lines_and_markers(orthographic, is_crowd, monkeypatch):
    monkeypatch.setattr(crowds, "FEWEST_SEGMENTS", 1 if is_crowd else 1000)
    shift = ss.Transform(origin=(-40, 0, 10))
    line = ss.Lines.through([(30, -50, 20), (30, 50, 20)], width=3)
    marker = ss.Lines.through([(55, 0, 30)], "markers", marker=ss.Marker("square", 6))
    scene = space(Given(ball(30, transform=shift), pane(-30, "red", 0.5), line, marker))
    scene.camera.orthographic = orthographic
    view = view_of(scene)
    scene.camera.orbit(70, 20)
    found = distances(scene, view)
    entry, _, cosine = through_ball(view, 30, shift.origin)
    assert_allclose(found[cosine > 0.5], entry[cosine > 0.5], atol=0.1)
    assert_allclose(found[30:45, 70:130], depth_of_plane(view, -30)[30:45, 70:130], rtol=1e-5)
    assert np.isnan(found[:, :30]).all()
    for point, width in (((30, 0, 20), 3), ((55, 0, 30), 6)):
        x, y = view.project(np.array(point)).astype(int)
        depth = ABOVE[2] - point[2]
        lift = (width + 1) * (1 if orthographic else depth / view.focal)  # pixels toward the eye
        assert found[y, x] == pytest.approx(depth - lift, abs=0.01)


def test_the_depth_of_levels_and_walls_without_the_ground_or_their_labels():
    field = plane(np.arange(11.0))
    wind = ss.Barbs(ss.Wind(*[field.renamed(name, name, "m/s") for name in "uv"]))
    level = ss.HorizontalSection(
        500, field, ss.Contours(field, [7.5]), barbs=wind, region=(5, 10, 40, 48)
    )
    scene = from_above(level, ss.VerticalSection([(2, 41), (2, 47)], field, opacity=0.5))
    scene.camera.frame(30, 50)
    view = view_of(scene)
    scene.camera.frame(0, 90)
    found = distances(scene, view)
    places = scene.position([6, 9, 2, 7.5, 0.2], [42, 46, 44, 43, 41], [500, 500, 650, 500, 1060])
    x, y = view.project(places).T.astype(int)
    nearer = ((places - view.eye) @ view.axes[2] - found[y, x]) / view.pixel_at_target
    assert_allclose(nearer[:3], 0, atol=1.5)
    assert 4 < nearer[3] < 8 and np.isnan(nearer[4])  # a contour is lifted by 6 pixels or so
