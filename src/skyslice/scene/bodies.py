"""The primitives of things in space that are seen both from close by and from very far."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skyslice.base import ellipsoids, geodesy
from skyslice.base.arrays import Booleans, Floats
from skyslice.scene.camera import View
from skyslice.scene.colors import Color
from skyslice.scene.primitives import Labels, Primitive
from skyslice.scene.transforms import Transform, in_own_axes, view_within

BEACON_RADIUS = 3.5  # logical pixels

_ROUND = geodesy.direction(*np.meshgrid(range(0, 360, 10), range(-90, 91, 10))).reshape(-1, 3)
_SKIN = 1e-6  # of a radius: what lies less deep in a body counts as on it


@dataclass(frozen=True, eq=False)
class Spheroid(Primitive):
    """A body with a graticule. Its `radii` lie along its own axes, and z is its pole.

    `sunward` is a unit vector in those axes. Without one, it shines all over.
    """

    radii: Floats
    color: Color
    transform: Transform
    sunward: tuple[float, ...] | None = None
    graticule: bool = True

    is_solid = True

    def hull(self, tight: bool) -> Floats:
        return self.transform.apply(_ROUND * self.radii)

    def met_by(self, view: View, x: float, y: float) -> Floats | None:
        """Return the place on it that a pixel shows, in its own axes."""
        origin, direction = view_within(view, self.transform).ray(x, y)
        way = ellipsoids.ways_to(self.radii, origin, direction)
        is_seen = way > 0 if view.perspective else np.isfinite(way)
        return origin + way * direction if is_seen else None

    def hides(self, points: Floats, view: View) -> Booleans:
        """Tell which points of the scene lie behind it, or in it."""
        own, view = in_own_axes(points, self.transform), view_within(view, self.transform)
        sight = own - view.eye if view.perspective else view.axes[2]
        ways = ellipsoids.ways_to(self.radii * (1 - _SKIN), own, sight)
        return (ways < 0) & (ways > (-1 if view.perspective else -np.inf))


@dataclass(frozen=True, eq=False)
class Beacon(Primitive):
    """A dot that stands in for a thing of some `radius`, where that is too small to be seen.

    If the thing is a `body`, it hides what lies behind it, and is framed only when it is near the
    rest of the scene.
    """

    position: Floats
    radius: float
    color: Color
    body: Spheroid | None = None

    def __post_init__(self) -> None:
        self.__dict__["is_solid"] = self.body is not None

    def hull(self, tight: bool) -> Floats:
        return self.body.hull(tight) if self.body else self.position[None]

    def opacity_in(self, view: View) -> float:
        """It fades as the thing itself grows to its size."""
        depth = float((self.position - view.eye) @ view.axes[2]) if view.perspective else 1.0
        if depth <= 0:
            return 0.0
        share = self.radius * view.focal / depth / (BEACON_RADIUS * view.pixel_ratio)
        return min(max(3 - 3 * share, 0.0), 1.0)

    def pixels_from(self, view: View, x: float, y: float) -> float:
        """Return how far outside the dot a pixel lies; infinitely far if it is not shown."""
        if not self.opacity_in(view):
            return np.inf
        distance = float(np.hypot(*view.project(self.position) - (x, y)))
        return max(distance - BEACON_RADIUS * view.pixel_ratio, 0.0)


def beacon_in(primitives: Sequence[Primitive]) -> Beacon | None:
    return next((each for each in primitives if isinstance(each, Beacon)), None)


def name_beside(beacon: Beacon, name: str) -> list[Labels]:
    """Return a name at a thing's centre. The thing itself hides that once it is large.

    It stands beneath, or to the left if it has no room there: the second gives way to the first.
    """
    anchors = beacon.position[None]
    return [Labels((name,), anchors, side=side, gap=0.7) for side in ((0, 1), (-0.65, 0.75))]


def bodies_among(primitives: Sequence[Primitive]) -> list[Spheroid]:
    return [each.body for each in primitives if type(each) is Beacon and each.body]
