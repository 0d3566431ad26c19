"""Synthetic meshes of each kind."""

import numpy as np

from skyslice.base import geodesy
from skyslice.fields.meshes.healpix_grid import HealpixGrid
from skyslice.fields.meshes.reduced import ReducedGrid
from skyslice.fields.meshes.scattered import ScatteredGrid


def spiral(count):
    """Return the lon and lat of evenly spread points, shuffled."""
    number = np.random.default_rng(count).permutation(count) + 0.5
    return number * 180 * (3 - 5**0.5) % 360, np.degrees(np.arcsin(1 - 2 * number / count))


def anywhere(count, seed=0):
    return geodesy.lonlat_of(np.random.default_rng(seed).normal(size=(count, 3)))


def cubed_sphere(side):
    along = np.tan(np.pi / 2 * ((np.arange(side) + 0.5) / side - 0.5))
    x, y = (each.ravel() for each in np.meshgrid(along, along))
    faces = [np.roll([sign + 0 * x, x, y], turn, axis=0) for turn in range(3) for sign in (1, -1)]
    return geodesy.lonlat_of(np.concatenate(faces, axis=1).T)


def octahedral(half):
    lat = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(2 * half)[0]))[::-1]
    counts = 20 + 4 * np.minimum(np.arange(2 * half), np.arange(2 * half)[::-1])
    return ReducedGrid(lat, counts, np.stack([0 * counts, 360 - 360 / counts], axis=1))


def global_meshes():
    return {
        "spiral": ScatteredGrid(*spiral(5000)),
        "random": ScatteredGrid(*anywhere(5000, 7)),
        "cubed": ScatteredGrid(*cubed_sphere(24)),
        "ring": HealpixGrid(20, False),
        "nested": HealpixGrid(16, True),
        "octahedral": octahedral(32),
    }


def centres(mesh):
    return mesh.centres(np.arange(mesh.shape[1]))
