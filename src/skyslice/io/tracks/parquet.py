"""Parquet files, which are read as their data frames are."""

import pandas as pd

from skyslice.base.errors import install_command
from skyslice.io.files import InputFile
from skyslice.io.tracks import faults, in_memory
from skyslice.io.tracks.faults import Fault
from skyslice.io.tracks.options import Options
from skyslice.tracks.tracks import Tracks


def read(file: InputFile, options: Options) -> Tracks:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise Fault(f"this is Parquet, which needs: {install_command('pyarrow')}") from None
    try:
        with file.path.open("rb") as stream:
            contents = pyarrow.parquet.read_metadata(stream)
            faults.check_size(contents.num_rows, contents.num_columns)
            frame = pd.read_parquet(stream, engine="pyarrow")
    except (pyarrow.ArrowException, OSError, ValueError, TypeError, LookupError) as error:
        raise Fault(f"the Parquet file is truncated or damaged ({error!s:.80})") from None
    return in_memory.from_frame(frame, options)
