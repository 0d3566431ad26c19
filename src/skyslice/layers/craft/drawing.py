"""The primitives of a craft's axes and its sensor, in space and on a map."""

from functools import lru_cache

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.scene import outlines
from skyslice.scene.colors import Color, as_color
from skyslice.scene.layouts import FlatLayout, place_on
from skyslice.scene.primitives import Polyline
from skyslice.scene.sensors import Sensor
from skyslice.scene.solids import Mesh
from skyslice.scene.transforms import Transform
from skyslice.tracks import solar_system

_AXIS_COLORS = (0.95, 0.2, 0.2, 1.0), (0.15, 0.75, 0.25, 1.0), (0.25, 0.45, 1.0, 1.0)
_WIDTH = 2.0


def axes_of(length: float, transform: Transform) -> Polyline:
    """Return x in red, y in green and z in blue."""
    palette: tuple[tuple[int, Color], ...] = tuple([(3, color) for color in _AXIS_COLORS])
    points = _axis_points(length)
    return Polyline(points, _AXIS_COLORS[0], _WIDTH, palette=palette, transform=transform)


def cone_through(rim: Floats, sensor: Sensor, transform: Transform) -> Mesh:
    steps = np.arange(1, len(rim))
    fan = np.stack([0 * steps, steps, steps + 1], axis=1)
    color = as_color("color", sensor.color)
    return Mesh(np.vstack([np.zeros(3), rim]), fan, color, sensor.opacity, transform, layers=2)


def outline_on_body(points: Floats, sensor: Sensor, transform: Transform | None) -> Polyline:
    """Return a footprint, raised by as much as its chords would sink into the body."""
    chords = geodesy.lengths(np.diff(points, axis=0, prepend=points[:1], append=points[-1:]))
    rise = (np.maximum(chords[:-1], chords[1:]) / geodesy.lengths(points)) ** 2 / 8
    color = as_color("color", sensor.color)
    return Polyline(points * (1 + rise[:, None]), color, _WIDTH, transform=transform)


def outline_on_map(points: Floats, sensor: Sensor, layout: FlatLayout) -> Polyline:
    """Return a footprint on the Earth, cut at the map's edges."""

    def position(lon: Floats, lat: Floats) -> Floats:
        return place_within(layout, lon, lat)

    lon, lat = solar_system.lonlat_on("EARTH", points)
    places = outlines.places_shown(lon, lat, position, max(layout.bounds.size) / 50)
    color = as_color("color", sensor.color)
    return Polyline(position(*outlines.along(lon, lat, places)), color, _WIDTH)


def place_within(layout: FlatLayout, lon: Floats, lat: Floats) -> Floats:
    """Return places on the ground of a map, and NaN for those that are off it."""
    points, (left, right, bottom, top) = place_on(layout, lon, lat, 0.0), layout.bounds
    x, y = points[:, :1], points[:, 1:2]
    return np.where((x >= left) & (x <= right) & (y >= bottom) & (y <= top), points, np.nan)


@lru_cache(maxsize=32)
def _axis_points(length: float) -> Floats:
    """The same array each time, which is then not uploaded again."""
    return outlines.join([np.array([np.zeros(3), length * axis]) for axis in np.eye(3)])
