"""Opens Zarr folders, with the same face as `NetcdfFile`."""

import importlib.util
import warnings

import xarray as xr

from skyslice.errors import FileError, SkysliceError
from skyslice.io.files import InputFile


class ZarrStore:
    def __init__(self, source: InputFile) -> None:
        self._source = source
        if not importlib.util.find_spec("zarr"):
            raise FileError(f"{source.path} is Zarr, which needs 'pip install skyslice[zarr]'.")
        with self, warnings.catch_warnings(action="ignore"):  # of metadata not being consolidated
            self.dataset = xr.open_dataset(
                source.path, engine="zarr", cache=False, decode_times=False, decode_timedelta=False
            )

    def __enter__(self) -> None:
        self._source.check_unchanged()

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, SkysliceError | MemoryError):
            raise FileError(f"{self._source.path} is damaged ({error!r:.100}). Copy it again.")
