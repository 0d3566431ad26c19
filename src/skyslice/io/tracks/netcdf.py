"""Leads NetCDF files, Zarr stores and xarray data sets to the reader of their layout."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import xarray as xr

from skyslice.io.files import Format, InputFile
from skyslice.io.netcdf_files import NetcdfFile
from skyslice.io.tracks import cf, lagranto_netcdf
from skyslice.io.tracks.faults import Fault
from skyslice.io.tracks.options import Options
from skyslice.tracks.tracks import Tracks


def layout_of(file: InputFile) -> str | None:
    """Name the layout of a file's tracks, or give None if it holds none."""
    with _opened(file) as dataset:
        if lagranto_netcdf.recognises(dataset):
            return f"LAGRANTO {file.format.value}"
        return f"{file.format.value} trajectories" if cf.recognises(dataset) else None


def read(file: InputFile, options: Options) -> Tracks:
    with _opened(file) as dataset:
        return tracks_in(dataset, options)


def tracks_in(dataset: xr.Dataset, options: Options) -> Tracks:
    if lagranto_netcdf.recognises(dataset):
        return lagranto_netcdf.tracks_in(dataset)
    return cf.tracks_in(dataset, options)


@contextmanager
def _opened(file: InputFile) -> Iterator[xr.Dataset]:
    try:
        if file.format is Format.ZARR:
            with warnings.catch_warnings(action="ignore"):
                store = xr.open_dataset(file.path, engine="zarr", decode_times=False)
            opened = None
        else:
            opened = NetcdfFile(file)
    except (ValueError, TypeError, LookupError, AttributeError, ImportError) as error:
        raise Fault(f"it cannot be opened: {str(error)[:100]}") from None
    with opened or store:
        yield opened.dataset if opened else store
