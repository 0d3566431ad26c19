"""Chooses the bodies that are framed. A distant one would shrink all else to a dot."""

from collections.abc import Collection

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.scene.bodies import Spheroid, bodies_among
from skyslice.scene.composition import Depiction
from skyslice.scene.transforms import Transform
from skyslice.tracks.solar_system import BODIES

_FAR_SUN = 20  # times as far from the other bodies as they are wide
_LEAST_WIDTH = 1e-3  # m: a track in the frame that follows it is a point, and no content to frame
_SUN_RADIUS = BODIES["SUN"].equatorial_radius
_NO_COLOR = (0, 0, 0, 0)


def bodies_in(shown: Collection[Depiction], earth: Transform | None = None) -> list[Spheroid]:
    """Return the layers' bodies; and with the transform of an `Earth` layer, that as one too."""
    bodies = bodies_among([primitive for each in shown for primitive in each.primitives])
    return [*bodies, Spheroid(geodesy.RADII, _NO_COLOR, earth)] if earth else bodies


def central_body(bodies: list[Spheroid]) -> Spheroid | None:
    """Return the one that holds the scene's origin."""
    holding = (each for each in bodies if geodesy.lengths(each.transform.origin) < each.radii[0])
    return next(holding, None)


def with_near_bodies(points: Floats, bodies: list[Spheroid]) -> Floats:
    """Add to the content's points those of the central body, and of any within its width of it.

    With no other content all bodies count, but for a Sun that is far from the rest.
    """
    central, share = central_body(bodies), 1
    if not len(points) or np.ptp(points, axis=0).max() < _LEAST_WIDTH:
        smaller = [each for each in bodies if each.radii[0] < _SUN_RADIUS] or bodies
        points, share = np.concatenate([points, *[each.hull(True) for each in smaller]]), _FAR_SUN
    if central:
        points = np.concatenate([points, central.hull(True)])
    low, high = points.min(axis=0), points.max(axis=0)

    def is_near(body: Spheroid) -> bool:
        centre = body.transform.origin
        apart = geodesy.lengths(centre - np.clip(centre, low, high)) - body.radii[0]
        return bool(apart < share * (high - low).max())

    return np.concatenate([points, *[each.hull(True) for each in bodies if is_near(each)]])
