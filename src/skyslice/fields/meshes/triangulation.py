"""Lists a mesh's triangles, which it otherwise finds only where it is asked."""

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import Grid, Window

_AT_ONCE = 2**20  # places
_ASIDE = 1e-2  # of the spacing, or of an edge


def triangles_of(mesh: Grid, window: Window) -> Integers:
    """Start with one beside each cell, and cross every edge that has no triangle beyond it."""
    cells = window.indices(mesh)[1]
    points = geodesy.direction(*mesh.lonlat(cells * 1.0, np.zeros(1)))
    way = geodesy.cross(points, np.array([0.267, 0.535, 0.802]))  # along no mesh's lines
    places = points + _ASIDE * mesh.spacing / geodesy.EARTH_RADIUS * way
    found, known_edges = [], np.array([-1])
    while len(places):
        batches = np.array_split(places, len(places) // _AT_ONCE + 1)
        fresh = np.concatenate([_triangles_at(mesh, window, points, each) for each in batches])
        names, first = np.unique(fresh[:, 0] * len(cells) + fresh[:, 1], return_index=True)
        fresh = fresh[first[~_is_among(names, known_edges)]]
        starts, ends = fresh.ravel(), np.roll(fresh, -1, axis=1).ravel()
        known_edges = np.sort(np.concatenate([known_edges, starts * len(cells) + ends]))
        is_open = ~_is_among(ends * len(cells) + starts, known_edges)
        start, end = points[starts[is_open]], points[ends[is_open]]
        places = (start + end) / 2 + _ASIDE**2 * geodesy.cross(end, start)
        found.append(fresh)
    return np.concatenate(found).astype(np.int32)


def _triangles_at(mesh: Grid, window: Window, points: Floats, places: Floats) -> Integers:
    """Return those that hold places, each anticlockwise from its least cell."""
    weights = mesh.weights_at(*geodesy.lonlat_of(places)).within(window, mesh)
    corners = np.sort(weights.cells[:, weights.inside & (weights.weights > 0).all(axis=0)].T)
    a, b, c = points[corners.T]
    is_clockwise = np.vecdot(geodesy.cross(b - a, c - a), a) < 0
    corners[is_clockwise] = corners[is_clockwise][:, [0, 2, 1]]
    return corners


def _is_among(names: Integers, ascending: Integers) -> np.ndarray:
    return ascending.take(ascending.searchsorted(names), mode="clip") == names
