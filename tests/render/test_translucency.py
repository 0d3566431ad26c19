"""Translucent surfaces and lines, against compositing in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pictures import SIZE, chain, from_above, ink, rgb, space
from solid_samples import (
    Given,
    ball,
    depth_of_plane,
    lit,
    lit_ball,
    view_of,
)
from synthetic_data import plane

import skyslice as ss
from skyslice.render import translucency

RED, GREEN, BLUE = np.eye(3)
MIDDLE = np.s_[50:110, 90:150]  # within every pane


def composited(fragments):
    """Each has a depth, NaN where it is absent, a colour and an opacity."""
    shape = SIZE[::-1]
    depths = np.array([np.broadcast_to(each[0], shape) for each in fragments])
    colors = np.array([np.broadcast_to(each[1], (*shape, 3)) for each in fragments])
    alphas = np.where(np.isnan(depths), 0, [np.broadcast_to(each[2], shape) for each in fragments])
    picture = np.zeros((*shape, 3))
    for index in np.argsort(-depths, axis=0):
        at = (index, *np.indices(shape))
        picture += alphas[at][..., None] * (np.nan_to_num(colors[at]) - picture)
    return picture


def square(z, color, opacity):
    corners = [(x, y, z) for x in (-70, 70) for y in (-70, 70)]
    return ss.Mesh(corners, [[0, 1, 2], [2, 1, 3]], color, opacity, smooth=False, layers=1)


def lit_square(view, z, color, opacity):
    return depth_of_plane(view, z), lit(color, view.axes @ [0, 0, 1]), opacity


@pytest.mark.parametrize("orthographic", [False, True])
def test_nested_balls_with_panes_and_lines_blend_in_order(orthographic, random):
    balls = [(66, RED, 0.15), (56, GREEN, 0.2), (46, BLUE, 0.25)]
    squares = [(z, random.random(3), 0.2) for z in (-50, 5, 30)]
    lines = [(z, color, 0.4) for z, color in ((-60, GREEN), (-20, RED), (-5, BLUE))]
    primitives = [ball(*each, layers=2, steps=160) for each in balls]
    primitives += [square(*each) for each in squares]
    for z, color, opacity in lines:
        ends = [(-90, 0, z), (90, 0, z)]
        primitives += [ss.Lines.through(ends, color=color, width=8, opacity=opacity)]
    scene = space(Given(*random.permutation(primitives)), annotations=False)
    scene.camera.orthographic = orthographic
    view = view_of(scene)
    fragments = [lit_square(view, *each) for each in squares]
    fragments += [(depth_of_plane(view, z), color, opacity) for z, color, opacity in lines]
    for radius, color, opacity in balls:
        fragments += [(*side, opacity) for side in lit_ball(view, radius, color)]
    twelve_deep = np.s_[77:83, 108:132]
    assert_allclose(rgb(scene)[twelve_deep] / 255, composited(fragments)[twelve_deep], atol=0.007)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 6, translucency.MOST_LAYERS])
def test_any_number_of_layers_is_exact_at_a_pass_each(count, random):
    squares = [(z, np.eye(3)[z % 3], 0.25) for z in random.permutation(count)]
    scene = space(Given(*[square(*each) for each in squares]), annotations=False)
    passes = max(count, 2)
    assert scene.draw(SIZE).draw_calls <= count * passes + passes / 2
    expected = composited([lit_square(view_of(scene), *each) for each in squares])
    assert_allclose(rgb(scene)[MIDDLE] / 255, expected[MIDDLE], atol=0.005)


def test_layers_beyond_the_most_keep_their_opacity():
    scene = space(Given(*[square(z, "white", 0.05) for z in range(30)]), annotations=False)
    assert ink(scene)[80, 120] == pytest.approx(1 - 0.95**30, abs=0.006)


def test_a_wall_that_winds_is_peeled_as_often_as_it_is_met():
    field = plane(np.arange(40.0, 49)[:, None])
    fill = ss.Fill(field, ["red", "lime", "blue", "red", "lime"], [40, 41.5, 43, 44.5, 46, 48])
    path = [(1, 40.1), (9, 41.4), (1, 43.1), (9, 44.4), (1, 46.1), (9, 47.5)]
    scene = from_above(ss.VerticalSection(path, fill, opacity=0.3), background="black")
    scene.camera.frame(0, 0)
    x, y = scene.project(scene.position(5, 44, 650), SIZE).ravel().astype(int)
    expected = sum(0.3 * 0.7**k * color for k, color in enumerate([RED, GREEN, BLUE, RED, GREEN]))
    assert_allclose(rgb(scene)[y, x] / 255, expected, atol=0.006)


@pytest.mark.parametrize("orthographic", [False, True])
def test_lines_in_one_plane_are_darker_where_more_of_them_lie(orthographic, random):
    ends = random.normal(0, 18, (400, 2))
    points = np.concatenate([[(-130, a), (-5, b), (130, b), (np.nan, np.nan)] for a, b in ends])
    scene = space(chain(points, opacity=0.05, width=3, lod=False), annotations=False)
    scene.camera.orthographic = orthographic
    x, y = np.meshgrid(np.arange(-110, -20, 10) + 0.5, 79.5 - np.arange(SIZE[1]))
    first, last = ends.T[..., None, None]
    slope = (last - first) / 125
    aside = np.abs(y - first - slope * (x + 130)) / np.hypot(1, slope)
    through = np.prod(1 - 0.05 * np.clip(2 - aside, 0, 1), axis=0)
    errors = np.abs(ink(scene)[:, 10:100:10] - (1 - through))
    assert through.min() < 0.2 and errors.mean() < 0.003 and errors.max() < 0.05


def test_400_tracks_on_one_level_seen_from_above():
    counts = [1, 2, 3, 5, 9, 20, 40, 320]
    lat = np.repeat(40.0 + np.arange(len(counts)), counts)[:, None] + np.zeros(3)
    tracks = ss.Tracks.from_arrays(lon=np.tile([0, 5, 10], (400, 1)), lat=lat, pressure=500)
    scene = from_above(ss.Trajectories(tracks, "black", 5, opacity=0.05))
    x, y = scene.project(scene.position(5, np.unique(lat), 500), SIZE).T.astype(int)
    through = rgb(scene)[y, x, 1] / 255 / scene.theme.sea[1]
    assert_allclose(through, 0.95 ** np.array(counts), atol=0.012)


@pytest.mark.parametrize("kind", ["markers", "segments", "layers"])
def test_markers_segments_and_layers_in_one_place_all_count(kind):
    ends = [(0, 0), (20, 0)]
    if kind == "layers":
        lines = [chain(ends, opacity=0.1) for _ in range(10)]
    else:
        lines = [chain(ends * 10, kind, opacity=0.1)]
    scene = space(*lines, annotations=False)
    scene.camera.orthographic = True
    assert ink(scene)[80, 120] == pytest.approx(1 - 0.9**10, abs=0.01)


def test_a_jittery_translucent_line_has_no_beads(random):
    points = np.c_[np.linspace(-100, 100, 300), random.normal(0, 1, 300)]
    line = chain(points, opacity=0.3, width=12, lod=False)
    assert ink(space(line, annotations=False)).max() == pytest.approx(0.3, abs=0.005)
