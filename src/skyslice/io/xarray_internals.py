"""The one private part of xarray that is relied on."""

from typing import Any

import xarray as xr


def array_within(variable: xr.Variable) -> Any:
    """Return the array that a variable wraps, which may be numpy's, pint's, dask's or a lazy one.

    The public `data` reads all of a lazy variable, so opening a data set would read it whole.
    """
    return variable._data
