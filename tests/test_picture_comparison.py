"""The gallery's comparison catches each single loss from its synthetic chart, and lets noise pass.

A loss is made by drawing the chart without a kind of mark, and pasting one place of that picture
into the whole one.
"""

import runpy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from picture_comparison import MOST_INK, PATCH, assert_looks_like, in_patches, stray_ink
from PIL import Image
from scipy import ndimage

import skyslice as ss

SIZE = (1000, 620)
FEWEST_PIXELS = 12  # in a mark; the dot between a caption's phrases has fewer
COASTS = {"Iceland": (-19, 65), "Portugal": (-9, 39), "Norway": (6, 60), "Greenland": (-44, 60)}


@dataclass
class Chart:
    whole: np.ndarray
    without: dict  # pictures, by what they lack
    places: dict  # by the kind of mark: a picture that numbers each mark's pixels from 1


@pytest.fixture(scope="module")
def chart():
    script = runpy.run_path(str(Path(__file__).parents[1] / "examples/gallery/chart.py"))
    scene, level, isobars = script["scene"], script["level"], script["isobars"]
    whole = scene.snapshot(SIZE)
    scene.camera.hold()

    def drawn_with(owner, name, value):
        before = getattr(owner, name)
        setattr(owner, name, value)
        picture = scene.snapshot(SIZE)
        setattr(owner, name, before)
        return picture

    def pixel_of(lon, lat):
        return scene.project(scene.position(lon, lat, 850), SIZE)

    unlabelled = ss.Contours(
        isobars.field, interval=4, units="hPa", bold=5, extremes=True, labels=False
    )
    bare = drawn_with(scene, "annotations", False)
    without = {
        "contour label": drawn_with(level, "contours", unlabelled),
        "barb": drawn_with(level, "barbs", None),
        "axis label": bare,
        "legend": bare,
        "caption": bare,
        "coast": drawn_with(scene, "world", ss.Map(basemap=False)),
    }
    y, x = np.indices(whole.shape[:2])
    (left, top), (right, bottom) = pixel_of(-55, 68), pixel_of(30, 33)
    on_the_map = (y > top) & (y < bottom) & (x > left) & (x < right)
    in_the_legend = x > right + 30
    in_the_caption = y < top - 10
    regions = {
        "contour label": on_the_map,
        "barb": on_the_map,
        "axis label": ~(on_the_map | in_the_legend | in_the_caption),
        "legend": in_the_legend,
        "caption": in_the_caption,
    }
    places = {kind: marks(whole, without[kind], region) for kind, region in regions.items()}
    places["coast"] = np.zeros_like(x)
    for number, place in enumerate(COASTS.values(), 1):
        column, row = pixel_of(*place)
        places["coast"][np.hypot(x - column, y - row) < 20] = number
    return Chart(whole, without, places)


def marks(whole, without, region):
    """Number the separate marks that are in one picture and not in the other."""
    changed = region & (np.abs(whole.astype(int) - without).max(axis=-1) > 30)
    numbers, _ = ndimage.label(ndimage.binary_dilation(changed, iterations=2))
    is_large = np.bincount(numbers[changed], minlength=numbers.max() + 1) >= FEWEST_PIXELS
    return ndimage.label(is_large[numbers])[0]


@pytest.mark.parametrize(
    ("kind", "fewest"),
    [
        ("contour label", 5),
        ("axis label", 10),
        ("legend", 3),
        ("caption", 3),
        ("barb", 100),
        ("coast", len(COASTS)),
    ],
)
def test_the_loss_of_any_one_mark_is_caught(chart, kind, fewest, tmp_path):
    places, without = chart.places[kind], chart.without[kind]

    def lacking(number, box=np.s_[:, :]):
        return np.where((places[box] == number)[..., None], without[box], chart.whole[box])

    inks = []
    for number, tight in enumerate(ndimage.find_objects(places), 1):
        box = tuple(slice(max(side.start - PATCH, 0), side.stop + PATCH) for side in tight)
        inks.append(in_patches(stray_ink(chart.whole[box], lacking(number, box))).max())
    assert len(inks) >= fewest
    assert min(inks) > MOST_INK
    with pytest.raises(AssertionError, match="The pictures differ"):
        assert_looks_like(chart.whole, lacking(np.argmin(inks) + 1), tmp_path)


def test_a_slight_tint_of_everything_is_caught(chart, tmp_path):
    with pytest.raises(AssertionError, match="The pictures differ"):
        assert_looks_like(chart.whole, np.maximum(chart.whole, 5) - 5, tmp_path)


def test_rounding_and_a_move_by_a_pixel_pass(chart, random, tmp_path):
    moved = chart.whole.astype(int) + random.integers(-3, 4, chart.whole.shape)
    moved[:300, :500] = moved[1:301, 1:501]
    assert_looks_like(chart.whole, moved.clip(0, 255).astype(np.uint8), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_failure_writes_both_pictures_and_marks_the_place(tmp_path):
    actual = np.full((60, 80, 3), 255, np.uint8)
    expected = actual.copy()
    expected[20, 30:50] = 0
    with pytest.raises(AssertionError, match=r"difference\.png"):
        assert_looks_like(expected, actual, tmp_path)
    written = {path.stem: np.asarray(Image.open(path)) for path in tmp_path.iterdir()}
    assert np.array_equal(written["expected"], expected)
    assert np.array_equal(written["actual"], actual)
    red = (written["difference"] == (255, 0, 0)).all(axis=-1)
    assert red[20, 30:50].all() and red.sum() == red[18:23, 28:52].sum()
