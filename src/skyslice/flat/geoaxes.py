"""Lays a map out on cartopy's axes, in their projection. cartopy is imported only then."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, TypeGuard

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from skyslice.base.arrays import Floats
from skyslice.base.geodesy import METRES_PER_DEGREE
from skyslice.base.projection import Projection
from skyslice.scene import projected
from skyslice.scene.bounds import Footprint
from skyslice.scene.layouts import WHOLE_EARTH, ProjectedLayout, Rectangle

if TYPE_CHECKING:
    from cartopy import crs
    from cartopy.mpl.geoaxes import GeoAxes

_MOST_DEGREES = 720  # axes that span no more than this count degrees


class AxesProjection(Projection):
    """A projection of cartopy's, in metres. It puts places just where cartopy puts a user's."""

    def __init__(self, projection: "crs.Projection") -> None:
        from cartopy.crs import Geodetic

        self.crs, self._geodetic = projection, Geodetic()
        self.name = type(projection).__name__
        self.angular = np.ptp(projection.x_limits) <= _MOST_DEGREES
        self.metres = METRES_PER_DEGREE if self.angular else 1.0
        self.limits = np.multiply([projection.x_limits, projection.y_limits], self.metres)
        self._middle = float(np.mean(projection.x_limits))
        self.satellite_height = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AxesProjection) and self.crs is other.crs

    def __hash__(self) -> int:
        return id(self.crs)

    def forward(self, lon: ArrayLike, lat: ArrayLike, near_x: float = 0) -> tuple[Floats, Floats]:
        x, y = _transformed(self._geodetic, self.crs, lon, lat)
        if self.angular:  # cartopy leaves some longitudes as they come
            x = x - 360 * np.round((x - self._middle) / 360)
        return x * self.metres, y * self.metres

    def inverse(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        places = np.divide(x, self.metres), np.divide(y, self.metres)
        return _transformed(self.crs, self._geodetic, *places)


def is_geographic(ax: Axes) -> TypeGuard["GeoAxes"]:
    """Tell whether axes are cartopy's."""
    return isinstance(ax, getattr(sys.modules.get("cartopy.mpl.geoaxes"), "GeoAxes", ()))


def layout_on(ax: "GeoAxes", footprint: Footprint) -> ProjectedLayout:
    """Return the part of the axes' projection that was chosen before, or else one that fits."""
    projection = AxesProjection(ax.projection)
    if ax.get_autoscale_on():
        sides = np.reshape(projected.bounds_of(projection, [footprint]), (2, 2))
        sides = np.clip(sides, projection.limits[:, :1], projection.limits[:, 1:])
        sides = sides if np.all(np.diff(sides) > 0) else projection.limits
    else:
        sides = np.sort([ax.get_xlim(), ax.get_ylim()]) * projection.metres
    bounds = Rectangle(*sides.ravel().tolist())
    layout = ProjectedLayout(WHOLE_EARTH, footprint.top, projection, bounds, 1.0)
    return replace(layout, extent=projected.extent_of(layout.ground))


def _transformed(
    source: "crs.CRS", target: "crs.CRS", x: ArrayLike, y: ArrayLike
) -> tuple[Floats, Floats]:
    given = np.array(np.broadcast_arrays(x, y), dtype=np.float64)
    result = target.transform_points(source, *given.reshape(2, -1)).T[:2].reshape(given.shape)
    first, second = np.where(np.isfinite(result).all(axis=0), result, np.nan)
    return first, second
