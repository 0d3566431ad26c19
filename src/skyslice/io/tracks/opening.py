"""`open_tracks`, and which files are for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from skyslice.errors import FileError
from skyslice.io.files import Format, InputFile, find_files, name_of
from skyslice.io.tracks import faults, formats
from skyslice.io.tracks.options import Options
from skyslice.recipes import stamped
from skyslice.tracks.tracks import Tracks, concatenate


def holds_tracks(file: InputFile) -> bool:
    """Tell a file for `open_tracks` from one for `open_fields`, which reports a damaged one."""
    if file.format not in (Format.NETCDF, Format.ZARR):
        return file.format is Format.OTHER
    from skyslice.io.tracks import netcdf

    try:
        with faults.reported_for(file.path):
            return netcdf.layout_of(file) is not None
    except FileError:
        return False


def format_of(file: InputFile) -> str:
    """Return the name of the file's track format."""
    with faults.reported_for(file.path):
        return formats.identify(file).name


def open_tracks(
    source: Any,
    altitude_units: str | None = None,
    *,
    day_first: bool | None = None,
    frame: str | None = None,
    start: Any = None,
    hours: float = 24.0,
    columns: Sequence[str] | None = None,
) -> Tracks:
    """Read trajectories. A file's format is told by its content.

    Parameters
    ----------
    source
        A path, a glob or a list of either; a pandas frame; an xarray data set; a mapping of
        arrays; or a numpy array, structured or with `columns`.
    altitude_units
        "m", "km" or "ft", for an altitude whose unit the source does not give.
    day_first
        How to read dates like 01/02/2024, where no other date in the source settles it.
    frame
        The frame of x, y and z about the Earth, where the source names none.
    start, hours
        The period over which orbital elements are followed; by default, a day from each set's
        epoch. `start` is also the origin of a table's times, where they have no date.
    columns
        The names along the last axis of a plain array.

    Examples
    --------
    >>> flight = ss.open_tracks({"lon": [11.3, 8.6], "lat": [48.1, 50], "altitude_ft": [0, 1000]})
    >>> flight["height"]
    array([  0. , 304.8])
    """
    options = Options(altitude_units, day_first, frame, start, hours)
    if isinstance(source, Tracks):
        return source
    if _is_in_memory(source):
        from skyslice.io.tracks import in_memory

        return in_memory.read(source, columns, options)
    files = find_files(source)
    parts = [replace(_read(file, options), origin=str(file)) for file in files]
    tracks = concatenate(_reconciled(parts), name_of(files))
    given = {
        "altitude_units": altitude_units,
        "day_first": day_first,
        "frame": frame,
        "start": start,
    }
    chosen = {name: value for name, value in given.items() if value is not None}
    return stamped(tracks, "open_tracks", [file.path for file in files], **chosen, hours=hours)


def _is_in_memory(source: Any) -> bool:
    if isinstance(source, np.ndarray):
        return source.dtype.kind not in "OU" or source.ndim > 1  # else it lists paths
    return isinstance(source, Mapping) or any(hasattr(source, n) for n in ("coords", "itertuples"))


def _read(file: InputFile, options: Options) -> Tracks:
    with faults.reported_for(file.path):
        return formats.identify(file).reader(file, options)


def _reconciled(parts: list[Tracks]) -> list[Tracks]:
    """Bring orbits into the first file's frame, and keep apart a variable in another unit."""
    first, usual = parts[0], dict[str, str]()
    result = []
    for part in parts:
        if part.frame and first.frame and part.centre == first.centre:
            part = part.in_frame(first.frame)
        names = {
            name: f"{name} ({unit})"
            for name, unit in part.units.items()
            if unit and usual.setdefault(name, unit) != unit
        }
        variables = {names.get(name, name): values for name, values in part.variables.items()}
        units = {names.get(name, name): unit for name, unit in part.units.items()}
        result.append(replace(part, variables=variables, units=units))
    return result
