"""Compares a picture with a kept one, strictly enough to miss no label, barb or piece of coast.

Adapters differ in how they smooth an edge, and may put it a pixel away. So both pictures are
blurred a little, and a pixel differs only by as much as its colour lies outside all the colours
near it in the other. Such pixels are then added up over patches the size of a short label: an
adapter scatters its differences, and a lost label has them in one place.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

BLUR = 0.7  # pixels, as a standard deviation
REACH = 1  # pixels by which an edge may move
SLACK = 12  # of a colour's 255; a kept picture has a palette
PATCH = 21  # pixels a side
MOST_INK = 600  # in a patch: a palette costs up to 160, and a faint piece of coast is 1,100
MOST_TINT = 1.5  # the mean difference of the colours over larger areas, out of 255


def stray_ink(expected, actual):
    """Return by how much each pixel of either picture is unlike all those near it in the other."""
    first, second = (
        ndimage.gaussian_filter(np.asarray(picture, np.float32)[..., :3], (BLUR, BLUR, 0))
        for picture in (expected, actual)
    )
    near = (2 * REACH + 1, 2 * REACH + 1, 1)

    def outside(picture, other):
        darker = ndimage.minimum_filter(other, near) - picture
        lighter = picture - ndimage.maximum_filter(other, near)
        return np.maximum(darker, lighter).max(axis=-1)

    return np.maximum(np.maximum(outside(first, second), outside(second, first)) - SLACK, 0)


def in_patches(ink):
    return PATCH**2 * ndimage.uniform_filter(ink, PATCH, mode="constant")


def tint(expected, actual):
    first, second = (
        np.asarray(Image.fromarray(picture[..., :3]).reduce(10), float)
        for picture in (expected, actual)
    )
    return np.abs(first - second).mean()


def assert_looks_like(expected, actual, folder):
    """Fail if two arrays of RGB or RGBA differ to the eye, and then write both into `folder`."""
    assert expected.shape[:2] == actual.shape[:2]
    ink = stray_ink(expected, actual)
    patches = in_patches(ink)
    mean = tint(expected, actual)
    if patches.max() <= MOST_INK and mean <= MOST_TINT:
        return
    difference = 192 + expected[..., :3] // 4
    difference[patches > MOST_INK] = (255, 240, 120)
    difference[ink > 0] = (255, 0, 0)
    for name, picture in {"expected": expected, "actual": actual, "difference": difference}.items():
        Image.fromarray(picture).save(folder / f"{name}.png")
    y, x = np.unravel_index(patches.argmax(), patches.shape)
    raise AssertionError(
        f"The pictures differ by {patches.max():.0f} near x={x}, y={y}, where {MOST_INK} may pass, "
        f"and by {mean:.2f} on average, where {MOST_TINT} may. "
        f"See expected.png, actual.png and difference.png in {folder}."
    )
