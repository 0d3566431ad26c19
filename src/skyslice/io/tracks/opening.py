"""`open_tracks`, and how track formats are told by their content."""

import re
from collections.abc import Iterable

from skyslice.errors import FileError
from skyslice.io.files import Format, InputFile, PathLike, find_files, name_of
from skyslice.io.tracks import lagranto, oem
from skyslice.tracks.tracks import Tracks, concatenate

_READERS = {"LAGRANTO text": lagranto.read, "CCSDS OEM text": oem.read}
_SIGNATURES = {
    "LAGRANTO text": re.compile(rb"Reference\s+(date\s+\d|time:)", re.IGNORECASE),
    "CCSDS OEM text": re.compile(rb"CCSDS_OEM_VERS\s*=", re.IGNORECASE),
}


def holds_tracks(file: InputFile) -> bool:
    """Tell a file for `open_tracks` from one for `open_fields`."""
    return file.format is Format.OTHER


def format_of(file: InputFile) -> str:
    """Return the name of the file's track format."""
    for name, signature in _SIGNATURES.items():
        if signature.search(file.head):
            return name
    known = ", ".join(["GRIB", "NetCDF", "Zarr", *_SIGNATURES])
    raise FileError(f"{file.path} is in none of the formats that skyslice reads ({known}).")


def open_tracks(source: PathLike | Iterable[PathLike], altitude_units: str | None = None) -> Tracks:
    """Read trajectories from a file, a glob or a list of either."""
    files = find_files(source)
    return concatenate([_READERS[format_of(file)](file) for file in files], name_of(files))
