"""Map projections through pyproj, always in metres, with NaN where there is no answer."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skyslice.arrays import Floats
from skyslice.errors import ArgumentError
from skyslice.geodesy import METRES_PER_DEGREE


class Projection:
    """Longitudes and latitudes are taken on the CRS' own datum, as weather models take them.

    A rotated pole's degrees count as metres along its equator.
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

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Projection) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    @cached_property
    def _text(self) -> str:
        return str(self.crs.srs)

    def forward(self, lon: ArrayLike, lat: ArrayLike, near_x: float = 0) -> tuple[Floats, Floats]:
        """Where x is an angle, it is taken at the turn that is nearest to `near_x`."""
        x, y = (axis * self.metres for axis in self._transform(lon, lat, "FORWARD"))
        turn = 360 * METRES_PER_DEGREE
        return x - turn * np.round((x - near_x) / turn) if self.angular else x, y

    def inverse(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        return self._transform(np.divide(x, self.metres), np.divide(y, self.metres), "INVERSE")

    def _transform(self, first: ArrayLike, second: ArrayLike, way: str) -> tuple[Floats, Floats]:
        given = np.array(np.broadcast_arrays(first, second), dtype=np.float64)
        # pyproj takes an array of one for a number, which NumPy warns of.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            result = np.array(self._transformer.transform(*given.reshape(2, -1), direction=way))
        result = result.reshape(given.shape)
        return tuple(np.where(np.isfinite(result).all(axis=0), result, np.nan))
