"""Makes missing what xarray leaves: fill values that are misdeclared, or not declared at all."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import xarray as xr

from skyslice.arrays import Floats
from skyslice.io.fields.cf_axes import UNWRITTEN, attribute
from skyslice.units import tidy

# Chemistry has real numbers of these sizes, so only the very values count.
_CUSTOMARY = (1e15, 1e20, 9.999e20, -9.99e8, -(2**30))  # GEOS, CMIP, wgrib2, GrADS, the UM
_SMALL = (-999, -999.9, -9999)  # which could be a height or a pressure change
_NEVER_THAT_LOW = ("K", "degC", "m s-1")
_INTEGER_DEFAULTS = {"i2": -32767, "u2": 65535, "i4": -2147483647, "u4": 4294967295}
_FLOAT32_STEP = 2.0**-24  # relative; what rounding to it can change


def masked(values: Floats, variable: xr.Variable) -> Floats:
    """Take some of a variable's decoded values. They are not changed in place."""
    values = values.astype(np.result_type(values, np.float32), copy=False)
    least, most = (float(f.reduce(values, None)) for f in (np.fmin, np.fmax))
    low, high = _limits(variable)
    if least <= low or most >= high:
        values = np.where((values > low) & (values < high), values, np.nan)
    for fill, reach in _fills(variable):
        if least - reach <= fill <= most + reach:
            is_fill = (values >= np.float64(fill - reach)) & (values <= np.float64(fill + reach))
            values = np.where(is_fill, np.nan, values)
    return values


def _packing(variable: xr.Variable) -> tuple[float, float]:
    encoding = variable.encoding
    scale, offset = (
        np.ravel(encoding.get("scale_factor", 1)),
        np.ravel(encoding.get("add_offset", 0)),
    )
    return float(scale[0]), float(offset[0])


def _limits(variable: xr.Variable) -> tuple[float, float]:
    """A stated range is often a little narrow, so only what lies far outside it is a fill value."""
    given, (scale, offset) = variable.attrs, _packing(variable)
    stated = np.ravel(given.get("valid_range", ()))
    if not stated.size:
        stated = np.append(given.get("valid_min", ()), given.get("valid_max", ()))
    low, high = -UNWRITTEN, UNWRITTEN
    if len(stated) == 2 and stated.dtype.kind in "iuf" and stated[0] < stated[1]:
        ends = np.sort(stated * scale + offset) if stated.dtype.kind != "f" else stated
        width = 3 * (float(ends[1]) - float(ends[0]))
        low, high = max(float(ends[0]) - width, low), min(float(ends[1]) + width, high)
    return low, high


def _fills(variable: xr.Variable) -> Iterator[tuple[float, float]]:
    """Yield each fill value as it is decoded, and how far rounding may have moved it."""
    small = _SMALL if tidy(attribute(variable, "units")) in _NEVER_THAT_LOW else ()
    for fill in (*_CUSTOMARY, *small):
        yield fill, abs(fill) * _FLOAT32_STEP
    (scale, offset), stored = _packing(variable), np.dtype(variable.encoding.get("dtype", float))
    given, whole = variable.encoding | variable.attrs, stored.kind in "iu"
    declared = [v for key in ("_FillValue", "missing_value") for v in np.ravel(given.get(key, ()))]
    for each in declared or _default(stored, scale):
        # xarray matches integers exactly, but neither text nor a float of another width.
        if whole and declared and not isinstance(each, str):
            continue
        with suppress(ValueError, TypeError):
            fill = scale * float(each.rstrip("fF") if isinstance(each, str) else each)
            yield fill + offset, abs(scale) / 2 if whole else abs(fill) * _FLOAT32_STEP


def _default(stored: np.dtype, scale: float) -> list[float]:
    """A scale that is no round number was fitted to the data, which then reach the type's ends."""
    is_round = np.isclose(float(f"{scale:.3g}"), scale, rtol=1e-6, atol=0)
    fill = _INTEGER_DEFAULTS.get(stored.str[1:])
    return [fill] if fill and is_round else []
