"""The two ways in: `open_fields` and `open_tracks`. A format's library is imported on need."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from skyslice.errors import FileError
from skyslice.fields.collection import Fields
from skyslice.io.assembly import Inventory, assemble
from skyslice.io.files import Format, InputFile, PathLike, find_files, name_of
from skyslice.tracks.tracks import Tracks, concatenate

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
        from skyslice.io import netcdf

        netcdf.take_inventory(given, nullcontext(), inventory)
        return assemble(inventory, "the data set")
    files = find_files(given)
    for file in files:
        if file.format is Format.GRIB:
            from skyslice.io import grib

            grib.take_inventory(file, inventory)
        elif file.format is Format.NETCDF:
            from skyslice.io import netcdf
            from skyslice.io.netcdf_files import NetcdfFile

            with (opened := NetcdfFile(file)):
                netcdf.take_inventory(opened.dataset, opened, inventory)
        else:
            raise FileError(f"{file.path} is {file.format.value}. Open it with open_tracks.")
    return assemble(inventory, name_of(files))


def open_tracks(source: PathLike | Iterable[PathLike]) -> Tracks:
    """Read trajectories from a file, a glob or a list of either.

    LAGRANTO text and CCSDS OEM text are read. For arrays, see `Tracks.from_arrays`.
    """
    files = find_files(source)
    return concatenate([_read_tracks(file) for file in files], name_of(files))


def _read_tracks(file: InputFile) -> Tracks:
    if file.format is Format.LAGRANTO:
        from skyslice.io import lagranto

        return lagranto.read(file)
    if file.format is Format.OEM:
        from skyslice.io import oem

        return oem.read(file)
    raise FileError(
        f"{file.path} is {file.format.value}, from which no tracks are read. "
        "For model fields, use open_fields."
    )
