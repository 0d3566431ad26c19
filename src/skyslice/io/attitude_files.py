"""Reads a craft's quaternions from a CSV file."""

import pandas as pd

from skyslice.base.arrays import Floats
from skyslice.base.errors import FileError
from skyslice.io.files import PathLike, find_files
from skyslice.tracks.leap_seconds import Dates

_PARTS = ["qx", "qy", "qz", "qw"]


def read_attitudes(source: PathLike) -> tuple[Dates, Floats]:
    """Return the UTC times of the column "time", and the (n, 4) numbers of qx, qy, qz and qw."""
    file = find_files(source)[0]
    try:
        table = pd.read_csv(file.path, comment="#", skipinitialspace=True).rename(columns=str.lower)
        dates = pd.to_datetime(table["time"].astype(str), format="ISO8601", utc=True)
        return dates.dt.tz_localize(None).to_numpy("datetime64[us]"), table[_PARTS].to_numpy(float)
    except (KeyError, ValueError, OSError) as error:
        raise FileError(
            f"{file} must be a CSV file with the columns time (ISO 8601) and {', '.join(_PARTS)}."
        ) from error
