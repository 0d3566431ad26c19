"""Builds a `Tree`. Importing this module imports numba, which is slow."""

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import lean_kernel


@lean_kernel
def along_curve(points: Floats, bits: int, keys: Integers) -> None:
    """Give each point its face of a cube, and its place on a Hilbert curve of 2^bits a side."""
    side = 1 << bits
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        face = 0
        if abs(y) > abs(x) and abs(y) >= abs(z):
            face, x, y = 2, y, x
        elif abs(z) > abs(x):
            face, x, z = 4, z, x
        key = face + (x < 0)
        across = min(int((y / x + 1) * side / 2), side - 1)
        along = min(int((z / x + 1) * side / 2), side - 1)
        for bit in range(bits - 1, -1, -1):
            right, upper = (across >> bit) & 1, (along >> bit) & 1
            key = 4 * key + ((3 * right) ^ upper)
            # A lower quadrant is transposed, and the right one mirrored too. Masks avoid branches.
            swapped, mirrored = (across ^ along) & (upper - 1), -right & (upper - 1)
            across ^= swapped ^ mirrored
            along ^= swapped ^ mirrored
        keys[index] = key


@lean_kernel
def fill_boxes(points: Floats, leaf: int, boxes: Floats) -> None:
    leaves = len(boxes) // 2
    for node in range(len(boxes) - 1, -1, -1):
        for axis in range(3):
            least, most = np.inf, -np.inf
            if node >= leaves:
                first = (node - leaves) * leaf
                for index in range(first, min(first + leaf, len(points))):
                    least, most = min(least, points[index, axis]), max(most, points[index, axis])
            elif node:
                least = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
                most = max(boxes[2 * node, axis + 3], boxes[2 * node + 1, axis + 3])
            boxes[node, axis], boxes[node, axis + 3] = least, most
