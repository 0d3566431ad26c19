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
_SMALL = (-999, -999.9, -9999)  # which could be a height or a pressure change
_NEVER_THAT_LOW = ("K", "degC", "m s-1")
_FLOAT32_STEP = 2.0**-24  # relative; what rounding to it can change


class MissingInField(MissingData):
    """CF's rule, and the customary values as well."""

    def __init__(self, variable: xr.Variable) -> None:
        super().__init__(variable)
        small = _SMALL if tidy(attribute(variable, "units")) in _NEVER_THAT_LOW else ()
        self._customary = (*_CUSTOMARY, *small)

    def masked(self, values: NDArray[np.number]) -> Floats:
        floats = super().masked(values)
        least, most = (float(f.reduce(floats, None)) for f in (np.fmin, np.fmax))
        if max(-least, most) >= np.float32(_LARGEST):
            floats = np.where(np.abs(floats) < np.float32(_LARGEST), floats, np.nan)
        for fill in self._customary:
            low, high = np.float64(fill) + np.array([-1, 1]) * abs(fill) * _FLOAT32_STEP
            if low <= most and high >= least:
                floats = np.where((floats >= low) & (floats <= high), np.nan, floats)
        return floats
