"""`open_fields`. A format's library is imported on need."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from skyslice.base.arrays import Floats, as_floats
from skyslice.base.errors import ArgumentError, FileError
from skyslice.base.interrupts import interruptible
from skyslice.base.progress import progress
from skyslice.base.recipes import stamped
from skyslice.fields import l137
from skyslice.fields.collection import Fields
from skyslice.io.fields.assembly import assemble
from skyslice.io.fields.findings import Findings
from skyslice.io.files import Format, InputFile, PathLike, find_files, name_of

if TYPE_CHECKING:
    import xarray as xr

    from skyslice.io.fields.netcdf import Tiled

_IN_GROUP = "it lies in a group; give open_fields the xarray.open_dataset(path, group=...) of that"


@interruptible
def open_fields(
    source: "PathLike | Iterable[PathLike] | xr.Dataset | xr.DataArray | list[xr.Dataset]",
    *,
    coefficients: Any = None,
    winds: str | None = None,
) -> Fields:
    """Open model output, reading its metadata alone.

    Parameters
    ----------
    source
        A GRIB or NetCDF file, a Zarr folder, a glob, a list of these; or an `xarray.Dataset` or
        `DataArray`, or a list of them as `cfgrib.open_datasets` gives.
        Several files become one data set: their variables, levels, times and members are joined.
        So are a mesh's grid file and the tiles of a cubed sphere, in any order.
    coefficients
        For model levels that come with numbers alone: "L137", or the half levels' a (Pa) and b
        from the top down. A file's own coefficients are never overridden.
    winds
        For a projected grid whose file does not say: "grid" if u and v run along the grid's x and
        y, or "true" if toward east and north.

    Examples
    --------
    >>> import xarray as xr
    >>> axes = {"level": ("level", [850, 500], {"units": "hPa"}), "lat": [0, 1], "lon": [0, 1]}
    >>> t = xr.DataArray(np.zeros((2, 2, 2)) + [[[280]], [[250]]], axes, dims=list(axes))
    >>> print(ss.open_fields(t.to_dataset(name="t"))["t"].sample(0.5, 0.5, 700).round(2))
    269.02
    """
    inventory, half_levels = Findings(), _as_half_levels(coefficients)
    given: Any = source
    if winds not in (None, "grid", "true"):
        raise ArgumentError(f"winds must be 'grid' or 'true', not {winds!r:.40}.")
    chosen = {"coefficients": coefficients, "winds": winds}
    options = {name: value for name, value in chosen.items() if value is not None}
    xarray, parts = sys.modules.get("xarray"), given if isinstance(given, list | tuple) else [given]
    if xarray and parts and all(isinstance(p, xarray.Dataset | xarray.DataArray) for p in parts):
        _take_tiles([tile for part in parts for tile in _take_dataset(part, inventory)], inventory)
        inventory.settle_grids()
        fields = assemble(inventory, "the data set", half_levels, winds)
        return stamped(fields, open_fields, parts, **options)
    files = find_files(given)
    _take_files(files, inventory)
    inventory.settle_grids()
    fields = assemble(inventory, name_of(files), half_levels, winds)
    return stamped(fields, open_fields, [file.path for file in files], **options)


def _take_dataset(given: Any, inventory: Findings) -> "list[Tiled]":
    from skyslice.fields.exporting import may_rest_on_fields
    from skyslice.io.fields import netcdf
    from skyslice.io.netcdf_decoding import in_plain_numbers
    from skyslice.io.netcdf_files import library_lock

    dataset = given if hasattr(given, "data_vars") else given.to_dataset(name=given.name or "field")
    # Fields take the lock themselves, and would wait for ever for one that is held on their behalf.
    reading = nullcontext() if may_rest_on_fields(dataset) else library_lock
    with reading:
        return netcdf.take_inventory(in_plain_numbers(dataset), netcdf.Origin(reading), inventory)


def _take_files(files: list[InputFile], inventory: Findings) -> None:
    tiles: list[Tiled] = []
    catalogue = None  # of GRIB headers, which all the files share
    with progress("Opening files", len(files)) as advance:
        for done, file in enumerate(files):
            if file.format is Format.GRIB:
                from skyslice.io.fields import grib

                catalogue = catalogue or grib.Catalogue()
                grib.take_inventory(file, inventory, catalogue)
            else:
                tiles += _take_netcdf_or_zarr(file, inventory)
            advance(done)
    _take_tiles(tiles, inventory)


def _take_netcdf_or_zarr(file: InputFile, inventory: Findings) -> "list[Tiled]":
    if file.format is Format.OTHER and file.head.startswith(b"BZh"):  # as DWD's open data are
        raise FileError(f"{file.path} is compressed. Unpack it first, with bunzip2.")
    if file.format is Format.OTHER:
        raise FileError(
            f"{file.path} is neither GRIB, NetCDF nor Zarr. For tracks, use open_tracks."
        )
    from skyslice.io.fields import netcdf
    from skyslice.io.fields.zarr_stores import ZarrStore
    from skyslice.io.netcdf_files import NetcdfFile

    opened = ZarrStore(file) if file.format is Format.ZARR else NetcdfFile(file)
    with opened:
        origin = netcdf.Origin(opened, file.check_unchanged, file)
        tiles = netcdf.take_inventory(opened.decoded, origin, inventory)
    inventory.unusable += [(name, "", _IN_GROUP) for name in opened.in_groups]
    return tiles


def _take_tiles(tiles: "list[Tiled]", inventory: Findings) -> None:
    if tiles:
        from skyslice.io.fields import netcdf_tiles

        netcdf_tiles.take_tiles(tiles, inventory)


def _as_half_levels(value: Any) -> Floats | None:
    if value is None:
        return None
    if isinstance(value, str) and value.strip().upper() == "L137":
        return l137.HALF_LEVELS
    table = np.empty(0) if isinstance(value, str) else as_floats("coefficients", value)
    if table.ndim != 2 or len(table) != 2:
        raise ArgumentError(f"coefficients must be 'L137' or (a, b), not {value!r:.40}.")
    return table
