"""Makes missing the fill values that weather models use by custom, and do not declare."""

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from skyslice.arrays import Floats
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.missing_data import MissingData
from skyslice.units import tidy

_LARGEST = 1e30
# Chemistry has real numbers of these sizes, so only the very values count.
_CUSTOMARY = (1e15, 1e20, 9.999e20, -9.99e8, -(2**30))  # GEOS, CMIP, wgrib2, GrADS, the UM
_LONG_NINES = (-99_999, -999_999, -9_999_999)
_SHORT_NINES = (-999, -999.9, -999.99, -9999, -9999.9)  # which a height or a pressure change can be
_HIGH = (9999, 99_999, 999_999)
_NEVER_THAT_HIGH = ("K", "degC", "degF", "m s-1", "knot", "Pa s-1", "%", "kg kg-1", "g kg-1", "dBZ")
_NEVER_THAT_LOW = (*_NEVER_THAT_HIGH, "1", "mm", "kg m-2", "kg m-2 s-1", "mm/h", "mm/day", "hPa")
_FLOAT32_STEP = 2.0**-24  # relative; what rounding to it can change


class MissingInField(MissingData):
    """CF's rule, and the customary values as well."""

    def __init__(self, variable: xr.Variable) -> None:
        super().__init__(variable)
        units = tidy(attribute(variable, "units"))
        self._customary: list[float] = [*_CUSTOMARY, *_LONG_NINES]
        if units in _NEVER_THAT_LOW:
            self._customary += _SHORT_NINES
        if units in _NEVER_THAT_HIGH:
            self._customary += _HIGH

    def masked(self, values: NDArray[np.number]) -> Floats:
        floats = super().masked(values)
        least, most = (float(f.reduce(floats, None)) for f in (np.fmin, np.fmax))
        if max(-least, most) >= np.float32(_LARGEST):
            floats = np.where(np.abs(floats) < np.float32(_LARGEST), floats, np.nan)
        for fill in self._customary:
            reach = abs(fill) * _FLOAT32_STEP
            low, high = np.float64(fill - reach), np.float64(fill + reach)
            if low <= most and high >= least:
                floats = np.where((floats >= low) & (floats <= high), np.nan, floats)
        return floats
