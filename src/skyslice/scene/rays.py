"""Where the ray through a pixel meets the world at one height."""

import math
from typing import NamedTuple

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.scene.camera import View
from skyslice.scene.layouts import GlobeLayout, Layout

_PRESSURES = np.geomspace(1200, 1e-3, 4000)


class Spot(NamedTuple):
    position: Floats
    lon: float
    lat: float


def at_height(layout: Layout, view: View, x: float, y: float, height: float) -> Spot | None:
    """Return the spot under a pixel on the surface at a height, if that is on the world."""
    origin, direction = view.ray(x, y)
    nearest = 0.0 if view.perspective else -math.inf
    if isinstance(layout, GlobeLayout):
        radii = geodesy.RADII + height
        ways = [way for way in _to_sphere(origin / radii, direction / radii) if way > nearest]
        if not ways:
            return None
        position = origin + ways[0] * direction
        lon, lat = geodesy.lonlat_of(position / radii**2)
    else:
        if abs(direction[2]) < 1e-4 or (way := (height - origin[2]) / direction[2]) <= nearest:
            return None
        position = origin + way * direction
        (lon,), (lat,) = layout.lonlat(position[:1], position[1:2])
    if math.isnan(lon):
        return None
    return Spot(position, float(geodesy.wrap_longitude(lon)), float(lat))


def pressures_at(layout: Layout, heights: Floats) -> Floats:
    """Invert the layout's `height_of_pressure`."""
    return np.exp(np.interp(heights, layout.height_of_pressure(_PRESSURES), np.log(_PRESSURES)))


def _to_sphere(start: Floats, step: Floats) -> list[float]:
    """Return after how many steps a ray meets the unit sphere, the fewest first."""
    square = float(step @ step)
    closest = -float(start @ step) / square
    point = start + closest * step
    if (inside := 1 - float(point @ point)) < 0:
        return []
    half_chord = math.sqrt(inside / square)
    return [closest - half_chord, closest + half_chord]
