"""Times in scene files of version 1. Release 0.1.0 cut those from GRIB to the minute."""

from collections.abc import Iterable

import numpy as np

from skyslice.base.times import Time
from skyslice.fields.collection import Fields


def with_seconds(saved: Time, opened: Iterable[object]) -> Time:
    """Return the step or run that a saved time stands for, in the data that have been opened."""
    if not isinstance(saved, np.datetime64):
        return saved
    fields = (field for data in opened if isinstance(data, Fields) for field in data.values())
    within_the_minute = [
        time
        for field in fields
        for time in (*field.times, *field.runs)
        if isinstance(time, np.datetime64) and time.astype("datetime64[m]") == saved
    ]
    return min(within_the_minute, default=saved)
