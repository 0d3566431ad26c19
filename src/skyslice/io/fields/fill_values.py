"""Makes missing the fill values that weather models use by custom, and do not declare."""

import xarray as xr

from skyslice.base.units import tidy
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.missing_data import MissingData

_LARGEST = 1e30
# Chemistry has real numbers of these sizes, so only the very values count.
_CUSTOMARY = (1e15, 1e20, 9.999e20, -9.99e8, -(2**30))  # GEOS, CMIP, wgrib2, GrADS, the UM
_LONG_NINES = (-99_999, -999_999, -9_999_999)
_SHORT_NINES = (-999, -999.9, -999.99, -9999, -9999.9)  # which a height or a pressure change can be
_HIGH = (9999, 99_999, 999_999)
_NEVER_THAT_HIGH = ("K", "degC", "degF", "m s-1", "knot", "Pa s-1", "%", "kg kg-1", "g kg-1", "dBZ")
_NEVER_THAT_LOW = (*_NEVER_THAT_HIGH, "1", "mm", "kg m-2", "kg m-2 s-1", "mm/h", "mm/day", "hPa")


def missing_in_field(variable: xr.Variable) -> MissingData:
    """Return CF's rule for a model's variable, with the customary values that its units allow."""
    units = tidy(attribute(variable, "units"))
    customary: list[float] = [*_CUSTOMARY, *_LONG_NINES]
    if units in _NEVER_THAT_LOW:
        customary += _SHORT_NINES
    if units in _NEVER_THAT_HIGH:
        customary += _HIGH
    return MissingData(variable, customary, _LARGEST)
