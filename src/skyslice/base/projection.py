"""Map projections through pyproj, always in metres, with NaN where there is no answer."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.base.geodesy import METRES_PER_DEGREE

_SHORT_STEP = 5.0  # m


class Projection:
    """Longitudes and latitudes are taken on the CRS' own datum, as weather models take them.

    Longitudes count from Greenwich. A rotated pole's degrees count as metres along its equator.
    """

    def __init__(self, crs: Any) -> None:
        import pyproj

        try:
            self.crs = pyproj.CRS.from_user_input(crs)
            flat: Any = self.crs.source_crs if self.crs.is_bound else self.crs
            base = flat.source_crs if flat.is_derived else flat.geodetic_crs
            self._transformer: Any = pyproj.Transformer.from_crs(base, flat, always_xy=True)
        except pyproj.exceptions.ProjError:
            raise ArgumentError(
                f"{crs!r:.80} is no map projection. Give one like 'EPSG:3413' or '+proj=robin'."
            ) from None
        self.angular = not flat.is_projected
        self.metres = (
            METRES_PER_DEGREE if self.angular else flat.axis_info[0].unit_conversion_factor
        )
        operation = flat.coordinate_operation
        method = operation.method_name.split(" (")[0] if operation else "lon/lat"
        self.name = "rotated pole" if self.angular and operation else method
        parameters = (
            {each.name.lower(): each.value for each in operation.params} if operation else {}
        )
        self.satellite_height: float | None = parameters.get("satellite height")
        # France's older systems count grads from Paris.
        self._degrees = round(math.degrees(base.axis_info[0].unit_conversion_factor), 12)
        meridian = base.prime_meridian
        self._meridian = math.degrees(meridian.longitude * meridian.unit_conversion_factor)
        self._axis_ratio = base.ellipsoid.semi_minor_metre / base.ellipsoid.semi_major_metre

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Projection) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    @cached_property
    def _text(self) -> str:
        return str(self.crs.srs)

    def forward(self, lon: ArrayLike, lat: ArrayLike, near_x: float = 0) -> tuple[Floats, Floats]:
        """Where x is an angle, it is taken at the turn that is nearest to `near_x`."""
        if self._meridian or self._degrees != 1:
            lon = np.subtract(lon, self._meridian) / self._degrees
            lat = np.divide(lat, self._degrees)
        x, y = np.multiply(self._transform(lon, lat, "FORWARD"), self.metres)
        turn = 360 * METRES_PER_DEGREE
        return x - turn * np.round((x - near_x) / turn) if self.angular else x, y

    def inverse(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        lon, lat = self._transform(np.divide(x, self.metres), np.divide(y, self.metres), "INVERSE")
        if self._meridian or self._degrees != 1:
            return lon * self._degrees + self._meridian, lat * self._degrees
        return lon, lat

    def along_x(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Return the east and north parts of a short step along x, in proportion."""
        lon, lat = self.inverse(x, y)
        ahead = geodesy.direction(*self.inverse(np.add(x, _SHORT_STEP), y))
        east, north = geodesy.east_and_north(ahead - geodesy.direction(lon, lat), lon, lat)
        if self.angular:
            return east, north
        # On an ellipsoid, a degree along the meridian is shorter than one across it.
        squared = 1 - self._axis_ratio**2  # the eccentricity's
        return east, north * (1 - squared) / (1 - squared * np.sin(np.radians(lat)) ** 2)

    def _transform(self, first: ArrayLike, second: ArrayLike, way: str) -> tuple[Floats, Floats]:
        given = np.empty((2, *np.broadcast(first, second).shape))
        given[0], given[1] = first, second
        # pyproj takes an array of one for a number, which NumPy warns of.
        pair = given.ravel().tolist() if given.size == 2 else given.reshape(2, -1)
        result = np.array(self._transformer.transform(*pair, direction=way)).reshape(given.shape)
        finite = np.isfinite(result)
        return tuple(np.where(finite[0] & finite[1], result, np.nan))
