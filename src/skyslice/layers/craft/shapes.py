"""A craft's shape: the one that it was given, or a plain one."""

import itertools
import os

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.errors import ArgumentError
from skyslice.io.triangle_files import read_mesh
from skyslice.scene.solids import Mesh

Shape = tuple[Floats, Integers]  # vertices and triangles

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_SIDES = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)
_BOXES = (  # the middle and the half sides of each, in metres
    ((0, 0, 0), (1.2, 0.8, 0.8)),  # the bus
    ((1.5, 0, 0), (0.3, 0.45, 0.45)),  # its nose
    ((0, 0, 1.0), (0.25, 0.25, 0.2)),  # an instrument
    ((0, 0, 0), (0.05, 1.2, 0.05)),  # the wings' boom
    ((0, 3.0, 0), (0.7, 1.8, 0.02)),
    ((0, -3.0, 0), (0.7, 1.8, 0.02)),
)


def as_shape(name: str, value: object) -> Shape:
    """Convert a mesh file's path, a `Mesh`, or a pair of vertices and triangles."""
    if isinstance(value, str | os.PathLike):
        return read_mesh(value)
    if isinstance(value, tuple | list) and len(value) == 2:
        value = Mesh(*value)
    if not (isinstance(value, Mesh) and len(value.triangles)):
        raise ArgumentError(
            f"{name} must be a mesh file, a Mesh, or (vertices, triangles); not {value!r:.60}."
        )
    return value.vertices, value.triangles


def plain_shape() -> Shape:
    """Return a box with a nose on +x, an instrument on +z, and wings that span 9.6 m along y."""
    triangles = _SIDES[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
    vertices = np.concatenate([middle + _CORNERS * half for middle, half in _BOXES])
    return vertices, np.concatenate([triangles + 8 * index for index in range(len(_BOXES))])
