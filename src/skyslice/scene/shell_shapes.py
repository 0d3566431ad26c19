"""Gives an extracted surface its place and its normals in a scene. shell_shape.wgsl does the same.

Normals come from the triangles as they stand in the scene, so they are right on any levels, for
any projection and for any exaggeration. Importing this module imports numba, which is slow.
"""

import math

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import lean_kernel


@lean_kernel
def raise_vertices(
    grounds: Floats,
    up: Floats,
    nodes: Integers,
    shares: Floats,
    heights: Floats,
    positions: Floats,
    room: Floats,
    start: int,
    stop: int,
) -> None:
    """`grounds` has each node's x, y, z and room. `up` has a layout's scale and its offset."""
    for vertex in range(start, stop):
        first, second, share = nodes[vertex, 0], nodes[vertex, 1], shares[vertex]
        x = grounds[first, 0] + share * (grounds[second, 0] - grounds[first, 0])
        y = grounds[first, 1] + share * (grounds[second, 1] - grounds[first, 1])
        z = grounds[first, 2] + share * (grounds[second, 2] - grounds[first, 2])
        room[vertex] = grounds[first, 3] + share * (grounds[second, 3] - grounds[first, 3])
        u, v, w = x * up[0, 0] + up[1, 0], y * up[0, 1] + up[1, 1], z * up[0, 2] + up[1, 2]
        rise = heights[vertex] / math.sqrt(u * u + v * v + w * w)
        positions[vertex, 0] = x + u * rise
        positions[vertex, 1] = y + v * rise
        positions[vertex, 2] = z + w * rise


def packed_normals(positions: Floats, triangles: Integers) -> Integers:
    """Return a normal for each vertex, with ten bits for each of its parts."""
    rough, smooth = np.zeros((2, len(positions), 3), np.float32)
    packed = np.empty(len(positions), np.uint32)
    _find_normals(positions, triangles, rough, smooth, packed)
    return packed


@lean_kernel
def _find_normals(
    positions: Floats, triangles: Integers, rough: Floats, smooth: Floats, packed: Integers
) -> None:
    """Sum the area vectors round each vertex, and then once more the normals that this gives."""
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        ux, vx = positions[b, 0] - positions[a, 0], positions[c, 0] - positions[a, 0]
        uy, vy = positions[b, 1] - positions[a, 1], positions[c, 1] - positions[a, 1]
        uz, vz = positions[b, 2] - positions[a, 2], positions[c, 2] - positions[a, 2]
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        for vertex in (a, b, c):
            rough[vertex, 0] += x
            rough[vertex, 1] += y
            rough[vertex, 2] += z
    _normalize(rough)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        for axis in range(3):
            part = rough[a, axis] + rough[b, axis] + rough[c, axis]
            smooth[a, axis] += part
            smooth[b, axis] += part
            smooth[c, axis] += part
    _normalize(smooth)
    for vertex in range(len(packed)):
        bits = 0
        for axis in range(3):
            bits |= int(511 * smooth[vertex, axis] + 511.5) << 10 * axis
        packed[vertex] = bits


@lean_kernel
def _normalize(vectors: Floats) -> None:
    for n in range(len(vectors)):
        x, y, z = np.float64(vectors[n, 0]), np.float64(vectors[n, 1]), np.float64(vectors[n, 2])
        scale = 1 / max(math.sqrt(x * x + y * y + z * z), 1e-30)
        vectors[n, 0], vectors[n, 1], vectors[n, 2] = x * scale, y * scale, z * scale
