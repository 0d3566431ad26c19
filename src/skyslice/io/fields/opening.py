"""`open_fields`. A format's library is imported on need."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from skyslice.errors import FileError
from skyslice.fields.collection import Fields
from skyslice.io.fields.assembly import Inventory, assemble
from skyslice.io.files import Format, PathLike, find_files, name_of

if TYPE_CHECKING:
    import xarray as xr


def open_fields(source: "PathLike | Iterable[PathLike] | xr.Dataset") -> Fields:
    """Open model output, reading its metadata alone.

    Parameters
    ----------
    source
        A GRIB or NetCDF file, a glob, a list of either, or an `xarray.Dataset`. Several files
        become one data set: their variables, levels, times and members are joined.

    Examples
    --------
    >>> import xarray as xr
    >>> axes = {"level": ("level", [850, 500], {"units": "hPa"}), "lat": [0, 1], "lon": [0, 1]}
    >>> t = xr.DataArray(np.zeros((2, 2, 2)) + [[[280]], [[250]]], axes, dims=list(axes))
    >>> print(ss.open_fields(t.to_dataset(name="t"))["t"].sample(0.5, 0.5, 700).round(2))
    269.02
    """
    inventory = Inventory()
    given: Any = source
    if "xarray" in sys.modules and isinstance(given, sys.modules["xarray"].Dataset):
        from skyslice.io.fields import netcdf

        netcdf.take_inventory(given, nullcontext(), inventory)
        return assemble(inventory, "the data set")
    files = find_files(given)
    for file in files:
        if file.format is Format.GRIB:
            from skyslice.io.fields import grib

            grib.take_inventory(file, inventory)
        elif file.format is Format.NETCDF:
            from skyslice.io.fields import netcdf
            from skyslice.io.netcdf_files import NetcdfFile

            with (opened := NetcdfFile(file)):
                netcdf.take_inventory(opened.dataset, opened, inventory)
        else:
            raise FileError(
                f"{file.path} is neither GRIB, NetCDF nor Zarr. For tracks, use open_tracks."
            )
    return assemble(inventory, name_of(files))
