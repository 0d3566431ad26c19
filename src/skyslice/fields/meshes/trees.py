"""A tree of boxes round a mesh's centres. That of a large mesh is kept in the user's cache."""

import hashlib
from typing import NamedTuple

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats, Integers
from skyslice.tasks import cores, disk_cache

LEAF = 16  # points

_FEWEST_KEPT = 100_000  # cells; a smaller tree is built in a few milliseconds
_AT_ONCE = 2**16
_FORM = b"tree 1"  # changes with what a `Tree` holds


class Tree(NamedTuple):
    """Centres along a Hilbert curve, in leaves. Node 1 is the root, and 2k and 2k + 1 are k's."""

    cells: Integers  # in the curve's order
    points: Floats  # (cell, xyz), in that order
    boxes: Floats  # (node, 6): the least x, y and z, and then the greatest


def tree_of(lon: Floats, lat: Floats) -> Tree:
    if len(lon) < _FEWEST_KEPT:
        return _build(lon, lat)
    digest = hashlib.sha256(_FORM)
    digest.update(lon.data)
    digest.update(lat.data)
    return Tree(*disk_cache.arrays(digest.hexdigest(), lambda: _build(lon, lat)))


def _build(lon: Floats, lat: Floats) -> Tree:
    from skyslice.fields.meshes.compiled_trees import along_curve, fill_boxes

    count = len(lon)
    parts = [slice(first, first + _AT_ONCE) for first in range(0, count, _AT_ONCE)]
    cell_bits = count.bit_length()
    unordered, keys = np.empty((count, 3)), np.empty(count, np.int64)

    def place(part: slice) -> None:
        unordered[part] = geodesy.direction(lon[part], lat[part])
        along_curve(unordered[part], min((60 - cell_bits) // 2, 22), keys[part])

    cores.each(place, parts)
    keys <<= cell_bits  # sorting numbers is several times as quick as argsort
    keys += np.arange(count)
    keys.sort()
    cells = (keys & (2**cell_bits - 1)).astype(np.int32)
    points = np.empty((count, 3))
    cores.each(lambda part: unordered.take(cells[part], 0, points[part], "clip"), parts)
    leaves = 2 ** ((count - 1) // LEAF).bit_length()
    boxes = np.empty((2 * leaves, 6))
    fill_boxes(points, LEAF, boxes)
    return Tree(cells, points, boxes)
