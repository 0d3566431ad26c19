"""Zonal means in NetCDF: variables along latitude that say they hold at all longitudes."""

import xarray as xr

from skyslice.fields.cf_words import ZONAL_MIDDLE
from skyslice.io.fields import placements
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.fields.cf_grids import Horizontal
from skyslice.io.fields.cf_periods import process_along


def is_zonal(variable: xr.DataArray) -> bool:
    """Tell whether its cell methods say that something was done along the longitudes."""
    return bool(process_along(attribute(variable, "cell_methods"), {"lon", "longitude"}))


def circles_of(variable: xr.DataArray) -> Horizontal | None:
    """Place a variable that has no longitudes. Values along one meridian are no zonal mean."""
    for dim in (dim for dim in variable.dims if dim in variable.coords):
        lat = variable[dim]
        is_latitude = attribute(lat, "units") == "degrees_north" and lat.size > 1
        if is_latitude and (ZONAL_MIDDLE in lat.attrs or is_zonal(variable)):
            middle = float(lat.attrs.get(ZONAL_MIDDLE, 0))
            return Horizontal(placements.on_circles(lat.values, middle), (dim,))
    return None
