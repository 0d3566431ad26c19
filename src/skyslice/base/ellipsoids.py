"""Rays and cones that meet an ellipsoid. It lies about the origin, with its `radii` along the axes.

Divided by the radii, it is the unit sphere, and rays stay rays.
"""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.geodesy import cross, lengths

_ON_CIRCLE = 1e-6  # how far from 1 the size of a root may be, for it to stand for an angle


def ways_to(radii: Floats, origins: Floats, directions: Floats) -> Floats:
    """Return how many `directions` from its origin each ray's line enters, or NaN if it misses."""
    ways, depths = _ways_and_depths(origins / radii, directions / radii)
    return np.where(depths >= 0, ways, np.nan)


def across(axis: Floats) -> Floats:
    """Return two unit vectors that make a right-handed set with a third."""
    first = cross(axis, np.eye(3)[np.abs(axis).argmin()])
    first /= lengths(first)
    return np.array([first, cross(axis, first)])


def footprint(radii: Floats, apex: Floats, axis: Floats, half_angle: float, count: int) -> Floats:
    """Return the closed outline of the surface that is seen within a cone; no points if none is.

    It is made of the arcs of the cone's rim that meet the ellipsoid, and the arcs of the limb that
    lie in the cone. Their ends are exact. Each arc has `count` steps. `axis` is a unit vector, and
    `half_angle` is in radians, below a right angle.
    """
    eye = apex / radii
    clearance = eye @ eye - 1
    if not clearance > 0:
        return np.empty((0, 3))
    down = -eye / np.sqrt(eye @ eye)
    rim = np.vstack([np.cos(half_angle) * axis, np.sin(half_angle) * across(axis)]) / radii
    limb = np.vstack([np.sqrt(clearance) * down, across(down)])
    meets_sphere = np.outer(eye, eye) - clearance * np.eye(3)
    in_cone = np.outer(axis * radii, axis * radii) - np.diag((np.cos(half_angle) * radii) ** 2)
    rays = np.concatenate(
        [_arcs(rim, meets_sphere, down, count), _arcs(limb, in_cone, axis * radii, count)]
    )
    if not len(rays):
        return rays
    # Both cones are convex, so what they share is too: its outline goes once round its middle.
    rays /= lengths(rays)[:, None]
    middle = rays.mean(axis=0)
    x, y = across(middle / lengths(middle)) @ rays.T
    order = np.arctan2(y, x).argsort()
    rays = rays[np.append(order, order[0])]
    return radii * (eye + _ways_and_depths(eye, rays)[0][:, None] * rays)


def _ways_and_depths(origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """Return the ways to the unit sphere, and 1 − d², where d is how near its centre a line comes.

    A line that misses has the way to its nearest point.
    """
    squares = np.sum(directions * directions, axis=-1)
    to_nearest = -np.sum(origins * directions, axis=-1) / squares
    depths = 1 - np.sum((origins + to_nearest[..., None] * directions) ** 2, axis=-1)
    return to_nearest - np.sqrt(np.maximum(depths, 0) / squares), depths


def _arcs(ring: Floats, form: Floats, forward: Floats, count: int) -> Floats:
    """Return the vectors v = (1, cos θ, sin θ) @ `ring` with v @ `form` @ v ≥ 0 that go `forward`.

    That product is a polynomial of the fourth degree in exp(iθ), whose roots end the arcs.
    """
    terms = ring @ form @ ring.T
    once = terms[0, 1] - 1j * terms[0, 2]
    twice = (terms[1, 1] - terms[2, 2]) / 4 - 0.5j * terms[1, 2]
    constant = terms[0, 0] + (terms[1, 1] + terms[2, 2]) / 2
    polynomial = np.array([twice, once, constant, once.conjugate(), twice.conjugate()])
    roots = np.roots(np.where(abs(polynomial) > 1e-13 * abs(polynomial).max(), polynomial, 0))
    ends = np.sort(np.angle(roots[abs(abs(roots) - 1) < _ON_CIRCLE]))
    shares = np.linspace(0, 1, count + 1)
    if len(ends):  # near the limb, the place on the surface moves as the root of the angle
        shares = (1 - np.cos(np.pi * shares)) / 2
    else:
        ends, shares = np.zeros(1), shares[:-1]
    angles = ends[:, None] + np.diff(ends, append=ends[0] + 2 * np.pi)[:, None] * shares
    vectors = np.stack([np.ones_like(angles), np.cos(angles), np.sin(angles)], axis=-1) @ ring
    middles = vectors[:, count // 2]
    is_inside = (np.sum(middles @ form * middles, axis=1) >= 0) & (middles @ forward > 0)
    return vectors[is_inside].reshape(-1, 3)
