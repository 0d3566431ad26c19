import itertools

import numpy as np
import pytest
from pictures import ABOVE, SIZE, at, chain, from_above, ink, pixel_of, rgb, space
from synthetic_data import plane

import skyslice as ss

ACROSS = [(-96, 0.5), (112, 0.5)]
ROW = SIZE[1] // 2 - 1


def along(scene):
    """The coverage of the 200 pixels from the start of `ACROSS`."""
    return ink(scene)[ROW, 24:224]


@pytest.mark.parametrize("mode", ["anchored", "screen", "fixed"])
@pytest.mark.parametrize(("pattern", "factor"), [(0x00FF, 1), (0x1C47, 2), (0x5555, 4)])
def test_a_thin_line_shows_its_pattern_bit_by_bit(mode, pattern, factor):
    expected = (pattern >> (np.arange(200) // factor % 16)) & 1
    line = chain(ACROSS, width=1, dashes=ss.Dashes(pattern, factor, mode))
    np.testing.assert_allclose(along(space(line)), expected, atol=0.02)


@pytest.mark.parametrize(("mode", "period"), [("anchored", 16), ("screen", 16), ("fixed", 64)])
def test_what_each_mode_keeps_when_zooming(mode, period):
    scene = space(chain([(-999, 0), (999, 0)], dashes=ss.Dashes(0x00FF, 1, mode)))
    scene.draw(SIZE)
    scene.camera.zoom(4)
    starts = np.flatnonzero(np.diff((along(scene) > 0.5).astype(int)) == 1)
    assert np.diff(starts).mean() == pytest.approx(period, abs=0.5)


@pytest.mark.parametrize("dashes", ["--", ss.Dashes(":", length=23.7)])
@pytest.mark.parametrize("start", [-300, -1e10])
def test_anchored_dashes_stay_in_place_while_panning(dashes, start):
    scene = space(chain([(start, 0.5), (-200, 0.5), (300, 0.5)], dashes=dashes))
    before = along(scene)
    scene.camera.pan((7, 0, 0))
    assert 0.2 < before.mean() < 0.7
    np.testing.assert_allclose(along(scene)[:-7], before[7:], atol=0.02)


def test_a_fixed_pattern_keeps_its_phase_far_along_a_line():
    start, length = -1e10, 23.7
    scene = space(
        chain([(start, 0.5), (-200, 0.5), (300, 0.5)], dashes=ss.Dashes(0x00FF, length=length))
    )
    phase = (np.arange(200) - 95.5 - start) / length % 1
    clear = np.abs(phase % 0.5 - 0.25) < 0.2
    np.testing.assert_array_equal(along(scene)[clear] > 0.5, phase[clear] < 0.5)


def test_the_pulse_and_the_arrows_move_with_no_upload_of_points():
    line = chain(ACROSS, color="blue", highlight=ss.Highlight(arrows=False, color="lime", period=2))
    scene = space(line)
    for scene.animation_time, green in ((0, 0), (0.5, 0.5), (1, 1)):
        np.testing.assert_allclose(along(scene), green, atol=0.01)
    line.highlight = ss.Highlight(pulse=False, color="lime", spacing=40, speed=50, band=12)
    before = ink(scene)[:, 40:220]
    scene.animation_time = 1.2
    assert scene.draw(SIZE).uploaded_bytes < 300
    np.testing.assert_allclose(ink(scene)[:, 50:230], before, atol=0.02)
    np.testing.assert_allclose(before[:, 40:], before[:, :-40], atol=0.02)
    assert np.flatnonzero(before.max(axis=1) > 0.4).tolist() == list(range(ROW - 6, ROW + 7))


@pytest.mark.parametrize("count", [3, 100_001])
@pytest.mark.parametrize("sense", [1, -1])
def test_a_trace_ends_at_the_interpolated_position(count, sense):
    seconds = np.linspace(0, 2, count)
    x = -96 + 50 * seconds**2
    scene = space(
        chain(np.c_[x, 0 * x + 0.5][::sense], times=(1.7e9 + seconds)[::sense], trail=ss.Trail())
    )
    for elapsed in np.arange(0.11, 2, 0.23):
        scene.time = 1.7e9 + elapsed
        assert along(scene).sum() == pytest.approx(np.interp(elapsed, seconds, x) + 96, abs=1)


def test_past_and_future_have_their_own_colour_dashes_and_fade():
    trail = ss.Trail(
        ss.TrailPart(50, "red", fade=True), ss.TrailPart(np.timedelta64(32, "s"), "blue", 0x00FF)
    )
    line = chain(ACROSS, times=[0, 208], trail=trail, dashes=ss.Dashes("-", 1))
    row, seconds = rgb(space(line, time=96))[ROW, 24:224] / 255, np.arange(200) + 0.5 - 96
    np.testing.assert_allclose(
        row[:, 0], np.where(seconds < 0, np.maximum(1 + seconds / 50, 0), 0), atol=0.01
    )
    np.testing.assert_allclose(
        row[:, 2], (seconds > 0) & (seconds < 32) & (seconds % 16 < 8), atol=0.02
    )


def test_colours_and_values_are_interpolated_in_space():
    ends = np.array([(-60, 0, 0), (40, 0, 120.0)])
    middle = 0.5 * ends.sum(axis=0)
    x = middle[0] * ABOVE[2] / (ABOVE[2] - middle[2])
    np.testing.assert_allclose(
        at(rgb(space(chain(ends, colors=[(1, 0, 0), (0, 0, 1)]))), x, 0), (128, 0, 128), atol=3
    )
    banded = rgb(space(chain(ends, values=[0, 2], color=ss.ColorScale((0, 1, 2), "bwr"))))
    assert [at(banded, x + side, 0).tolist() for side in (-1.5, 1.5)] == [[0, 0, 255], [255, 0, 0]]


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ("o", np.pi),
        ("square", 4),
        ("diamond", 2),
        ("^", 1.299),
        ("v", 1.299),
        ("ring", np.pi * (1 - 0.64**2)),
        ("+", 1.566),
        ("x", 1.566),
        ("*", 5 * np.sin(np.radians(36)) * np.sin(np.radians(20)) / np.sin(np.radians(56))),
    ],
)
def test_markers_have_the_area_of_their_shapes(shape, area):
    assert ink(
        space(chain([(3.3, 4.1)], "markers", marker=ss.Marker(shape, 60)))
    ).sum() == pytest.approx(900 * area, rel=0.02)


def test_markers_shrink_beyond_their_radius():
    marker = ss.Marker("square", 40, radius=2 * ABOVE[2])
    areas = [
        ink(space(chain([(0, 0)], "markers", marker=marker), scale=s)).sum() for s in (1, 2, 4)
    ]
    np.testing.assert_allclose(areas, [1600, 1600, 400], rtol=0.01)


def test_an_image_marker_stands_upright():
    image = np.kron(
        [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (9, 9, 9, 0)]],
        np.ones((20, 20, 1)),
    )
    picture = rgb(
        space(chain([(0, 0)], "markers", marker=ss.Marker(size=40, image=image.astype(np.uint8))))
    )
    corners = [at(picture, x, y).tolist() for y in (10, -10) for x in (-10, 10)]
    assert corners == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]]


def test_a_ribbon_is_even_across_chunks_and_open_at_a_gap():
    x = np.linspace(-100, 100, 401)
    pairs = np.stack([np.c_[x, 0 * x - 20, x / 50], np.c_[x, 0 * x + 20, x / 50]], axis=1)
    pairs[300:321] = np.nan
    ribbon = chain(pairs[0], "ribbon", opacity=0.6)
    for pair in pairs[1:]:
        ribbon.append(pair)
    picture = ink(space(ribbon))
    np.testing.assert_allclose(picture[62:98, 23:168], 0.6, atol=0.005)
    assert at(picture, 55, 0) == 0


def test_translucent_things_blend_by_depth_in_any_order():
    def layers():
        sloping = chain(
            [(-60, -40, -30), (-60, 40, -30), (60, -40, 30), (60, 40, 30)],
            "ribbon",
            color="red",
            opacity=0.5,
        )
        level = chain(
            [(-60, -40), (-60, 40), (60, -40), (60, 40)], "ribbon", color="blue", opacity=0.5
        )
        return (
            sloping,
            level,
            chain([(-90, 0, 50), (90, 0, 50)], color="lime", opacity=0.5, width=9),
        )

    pictures = [rgb(space(*order)) for order in itertools.permutations(layers())]
    for picture in pictures[1:]:
        np.testing.assert_array_equal(picture, pictures[0])
    found = [at(pictures[0], x, y) / 255 for x, y in ((30, 20), (-30, 20), (30, 0))]
    np.testing.assert_allclose(
        found, [(0.5, 0, 0.25), (0.25, 0, 0.5), (0.25, 0.5, 0.125)], atol=0.01
    )


def test_many_layers_and_layers_in_one_plane_all_count():
    stacked = [chain([(-50, 0, 5 * k), (50, 0, 5 * k)], opacity=0.2, width=9) for k in range(9)]
    assert at(ink(space(*stacked)), 0, 0) == pytest.approx(1 - 0.8**9, abs=0.01)
    crossing = [
        chain(ends, opacity=0.5, width=9) for ends in ([(-50, 0), (50, 0)], [(0, -50), (0, 50)])
    ]
    assert at(ink(space(*crossing)), 0, 0) == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(("pressure", "expected"), [(600, (0.5, 0, 0.25)), (800, (0.25, 0, 0.5))])
@pytest.mark.parametrize("order", [1, -1])
def test_a_translucent_track_and_section(pressure, expected, order):
    level = ss.HorizontalSection(700, ss.Fill(plane(0.0), "bwr", [1, 2, 3]), opacity=0.5)
    track = ss.Trajectories(
        ss.Tracks.from_arrays(lon=5, lat=[41, 47], pressure=pressure), "red", 9, opacity=0.5
    )
    scene = from_above(*(level, track)[::order])
    ground = np.array(scene.theme.sea[:3])
    np.testing.assert_allclose(
        pixel_of(scene, rgb(scene), 5, 44, 700) / 255, expected + 0.25 * ground, atol=0.01
    )
