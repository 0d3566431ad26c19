"""Strips and segments: coverage, precision, detail and uploads."""

import gc
import threading

import numpy as np
import pytest
import wgpu
from pictures import ABOVE, SIZE, at, chain, distance_field, ink, rgb, space

import skyslice as ss
from skyslice.render import crowds

ZIGZAG = [
    (-100, -50),
    (-40, 47),
    (10, -40),
    (10, -40),
    (10, -40),
    (60, -40),
    (60, 30),
    (100, 38),
    (70, 60),
]


@pytest.fixture(params=["triangles", "crowd"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(crowds, "FEWEST_SEGMENTS", 0 if request.param == "crowd" else 10**9)


def coverage(points, width):
    return np.clip(max(width, 1) / 2 + 0.5 - distance_field(points), 0, 1) * min(width, 1)


@pytest.mark.parametrize("width", [0.5, 1, 2, 5.5, 16])
def test_coverage_is_that_of_a_round_pen(either_way, width):
    np.testing.assert_allclose(
        ink(space(chain(ZIGZAG, width=width))), coverage(ZIGZAG, width), atol=0.03
    )


@pytest.mark.parametrize(
    "points",
    [
        ZIGZAG,
        [(-60, 0.5), (0.5, 0.5), (0.5, 60)],
        [(-80, -40), (40, -40), (-10, 46.6)],
        np.c_[60 * np.cos(np.linspace(0, 5, 900)), 60 * np.sin(np.linspace(0, 5, 900))],
    ],
)
@pytest.mark.parametrize("tilt", [0, 0.02])
def test_a_translucent_line_has_no_seam(points, tilt):
    flat = np.array(points, float)
    z = tilt * np.append(0, np.cumsum(np.hypot(*np.diff(flat, axis=0).T)))[:, None]
    line = chain(np.hstack([flat * (1 - z / ABOVE[2]), z]), width=18, opacity=0.5, lod=False)
    np.testing.assert_allclose(ink(space(line)), coverage(points, 18) / 2, atol=0.03)


def test_a_translucent_line_that_turns_back_on_itself_is_one_layer():
    points = [(-60, 3), (60, 3), (0, 3)]
    excess = ink(space(chain(points, width=18, opacity=0.5))) - coverage(points, 18) / 2
    assert excess.max() < 0.03
    assert np.sum(excess < -0.03) < 10  # depths tie at the inner cap's rim, and drivers differ


def test_joins_and_dashes_run_on_across_chunks():
    angle = np.linspace(0, 5.5, 700)
    points = np.c_[100 * np.cos(angle), 60 * np.sin(angle), 4 * angle]
    style = {
        "width": 12,
        "opacity": 0.5,
        "dashes": "--",
        "trail": ss.Trail(ss.TrailPart(9, fade=True)),
        "lod": False,
    }
    whole, grown = chain(points, times=angle, **style), chain(points[:1], times=0, **style)
    for point, time in zip(points[1:], angle[1:], strict=True):
        grown.append(point, times=time)
    assert len(grown.chunks) > 4 > len(whole.chunks)
    np.testing.assert_allclose(ink(space(grown)), ink(space(whole)), atol=0.01)


@pytest.mark.parametrize("far", [7e6, 3.8e8, 1.496e11])
@pytest.mark.parametrize("orthographic", [False, True])
def test_a_small_figure_far_away_is_drawn_as_at_the_origin(either_way, far, orthographic):
    origin = far * np.array([0.6, -0.64, 0.48])
    figure = np.pad(np.array(ZIGZAG) / 200, ((0, 0), (0, 1)))
    scene = space(chain(figure + origin), origin=origin, scale=1 / 200)
    scene.camera.orthographic = orthographic
    rounding = 200 * far * 2.0**-49  # in pixels, of a pair of float32
    for step in range(3):
        expected = coverage(np.add(ZIGZAG, (-0.26 * step, 0)), 3)
        np.testing.assert_allclose(ink(scene), expected, atol=0.03 + rounding)
        scene.camera.pan((0.0013, 0, 0))


@pytest.mark.parametrize("kind", ["strip", "segments"])
@pytest.mark.parametrize("orthographic", [False, True])
def test_the_middle_of_a_huge_segment_is_steady_from_a_metre(either_way, kind, orthographic):
    origin, way = np.array([2.1e8, -1.3e8, 7e7]), np.array([0.8, 0.6, 0])
    scene = space(
        chain([origin - 3.1e7 * way, origin + 5.3e7 * way], kind), origin=origin, scale=1 / 200
    )
    scene.camera.orthographic = orthographic
    np.testing.assert_allclose(ink(scene), coverage([-400 * way, 400 * way], 3), atol=0.03)


def test_a_segment_through_or_past_the_eye(either_way):
    assert ink(space(chain([(0, 0, 0), 2 * ABOVE], width=5))).sum() < 40
    picture = ink(
        space(chain([(0, -20, 0), (0, -20, 2 * ABOVE[2]), (50, 0, 3 * ABOVE[2])], width=4))
    )
    np.testing.assert_allclose(picture, coverage([(0, -20), (0, -200)], 4), atol=0.03)


@pytest.mark.parametrize("lod", [True, False])
def test_a_gap_and_a_spike_show_in_a_million_points(lod):
    x = np.linspace(-100, 100, 1_000_001)
    points = np.c_[x, 0 * x + 0.5, 0 * x]
    points[250_000, 1] += 20
    points[(x > 40) & (x < 50), 2] = np.nan
    scene = space(chain(points, width=2, lod=lod))
    picture = ink(scene)
    assert at(picture, -50.2, 19) > 0.9
    assert at(picture, -45, 19) == at(picture, 45, 0.5) == 0
    assert min(at(picture, place, 0.5) for place in [*range(-99, 40), *range(51, 99)]) > 0.97
    assert scene.draw(SIZE).segments < 20_000 if lod else scene.draw(SIZE).segments > 900_000


def test_one_nan_between_far_points_is_never_bridged():
    x = np.r_[np.linspace(-100, -20, 50_000), np.nan, np.linspace(20, 100, 50_000)]
    picture = ink(space(chain(np.c_[x, 0 * x])))
    assert (at(picture, 0, 0), at(picture, -21, 0), at(picture, 21, 0)) == (0, 1, 1)


def test_skipped_points_keep_their_colours():
    x = np.linspace(-100, 100, 100_000)
    scene = space(
        chain(np.c_[x, 0 * x], colors=np.where((x % 20 < 10)[:, None], (1, 0, 0), (0, 0, 1)))
    )
    assert [at(rgb(scene), place, 0).tolist() for place in (5, 15)] == [[255, 0, 0], [0, 0, 255]]
    assert scene.draw(SIZE).segments < 2000


def test_the_nearer_line_hides_the_farther_without_a_halo(either_way):
    for order in (1, -1):
        lines = (
            chain([(-50, 0.3, 20), (50, 0.3, 20)], color="red"),
            chain([(0, -50), (0, 50)], color="blue", width=6),
        )
        column = rgb(space(*lines[::order]))[70:90, SIZE[0] // 2]
        assert column[9].tolist() == [255, 0, 0]
        assert column.sum(axis=1).min() >= 254


def test_depth_is_resolved_from_a_metre_to_the_moon():
    near = [
        chain([(-1e9, 0, -z), (1e9, 0, -z)], color=c, width=8)
        for z, c in ((3.5e8, "red"), (3.8e8, "blue"))
    ]
    for order in (1, -1):
        assert at(rgb(space(*near[::order], scale=0.005)), 0, 0).tolist() == [255, 0, 0]


def test_segments_join_pairs_only_and_a_range_needs_no_points():
    line = chain([(-90, 0), (-50, 0), (-20, 0), (20, 0), (50, 0), (90, 0)], "segments")
    scene = space(line)
    assert [at(ink(scene), x, 0) for x in (-70, -35, 0, 35, 70)] == [1, 0, 1, 0, 1]
    line.draw_range = (2, 4)
    assert scene.draw(SIZE).uploaded_bytes < 300
    assert [at(ink(scene), x, 0) for x in (-70, 0, 70)] == [0, 1, 0]


def test_uploads_follow_what_was_written():
    angle = np.linspace(0, 6, 10_000_000)
    line = chain(np.c_[70 * np.cos(angle), 70 * np.sin(angle)])
    scene = space(line)
    first = scene.draw(SIZE)
    assert (first.uploaded_bytes // len(line), first.draw_calls) == (32, 1)
    table = 48 * len(line.chunks) + 2000
    line.append(line[-1000:])
    assert 32_000 <= scene.draw(SIZE).uploaded_bytes < 32_000 + table
    before = line.distance(-1)
    line[3_000_000] = 0 * line[0]
    assert scene.draw(SIZE).uploaded_bytes < 32 * 65_536 + table
    assert line.distance(-1) - before == pytest.approx(140, abs=0.01)
    for name, value in [
        ("color", "red"),
        ("width", 9),
        ("dashes", ":"),
        ("highlight", ss.Highlight()),
    ]:
        setattr(line, name, value)
        assert scene.draw(SIZE).uploaded_bytes < table


def test_later_dashes_move_when_an_earlier_point_does():
    x = np.linspace(-110, 110, 200_000)
    points = np.c_[x, 0 * x, 0 * x]
    line = chain(points, dashes=ss.Dashes(0x00FF, length=20))
    scene = space(line)
    before = ink(scene)
    line[100] = points[100] = points[100] + (0, 5, 0)
    np.testing.assert_allclose(ink(scene)[80, 30:220], 1 - before[80, 30:220], atol=0.03)


@pytest.mark.parametrize(
    "drop", [lambda scene, line: scene.remove(line), lambda scene, line: line.clear()]
)
def test_removing_or_clearing_frees_the_buffers(drop):
    def held():
        gc.collect()
        return sum(
            each.size for each in gc.get_objects() if type(each).__name__ == wgpu.GPUBuffer.__name__
        )

    line = chain(np.linspace((-50, 0), (50, 0), 500_000))
    scene = space(line)
    picture, before = ink(scene), held()
    drop(scene, line)
    assert not ink(scene).any()
    assert before - held() >= 32 * 500_000
    if len(line):
        scene.add(line)
        np.testing.assert_array_equal(ink(scene), picture)


def test_two_scenes_share_a_chain():
    line = chain([(-50, 0), (0, 0)])
    first, second = space(line), space(line)
    first.draw(SIZE)
    line.append(np.linspace((0, 0, 0), (0, 50, 0), 5000))
    first.draw(SIZE)
    assert second.draw(SIZE).uploaded_bytes < 2000
    np.testing.assert_array_equal(ink(first), ink(second))


def test_appending_from_another_thread():
    angle = np.linspace(0, 40, 120_000)
    points = np.c_[2 * angle * np.cos(angle), 2 * angle * np.sin(angle), 0 * angle]
    line = chain(points[:2], lod=False)
    scene, frames = space(line), 0
    writer = threading.Thread(
        target=lambda: [line.append(piece) for piece in np.array_split(points[2:], 8000)]
    )
    scene.draw(SIZE)
    writer.start()
    while writer.is_alive():
        frames += scene.draw(SIZE).draw_calls
    assert frames > 0
    np.testing.assert_allclose(ink(scene), ink(space(chain(points, lod=False))), atol=0.02)


@pytest.mark.parametrize("kind", ["strip", "segments", "markers", "ribbon"])
def test_pages_that_share_a_buffer_are_drawn_as_those_that_do_not(kind, random):
    points = np.cumsum(random.normal(0, 3, (1200, 3)), axis=0) * (1, 1, 0)
    colors, pictures = random.uniform(0.3, 1, (1200, 3)), []
    for apart in (False, True):
        scene = space(line := ss.LineChain(kind, dashes="--"))
        for start in range(0, 1200, 60):
            line.append(
                points[start : start + 60], colors[start : start + 60] if start > 500 else None
            )
            if apart or start == 480:
                scene.draw((40, 30))
        pictures.append(scene.snapshot((200, 160)))
    assert len(line.storage.pages) > 3 and pictures[0][..., :3].any()
    np.testing.assert_array_equal(*pictures)
