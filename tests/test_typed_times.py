import numpy as np
import pytest

import skyslice as ss
from skyslice.times import as_time


@pytest.mark.parametrize(
    "text",
    [
        "2018-11-15T12:00Z", "2018111512", "201811151200", "20181115_12", "2018/11/15 12:00",
        "15.11.2018 12:00", "15/11/2018 13:00 +01:00", "11/15/2018 12:00 PM",
        "15 Nov 2018 12:00 UTC",
    ],
)  # fmt: skip
def test_spellings(text):
    assert as_time(text) == np.datetime64("2018-11-15T12:00")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2018", "day or the month"),
        ("18-11-15", "not a time"),
        ("2018-13-01", "not a time"),
        ("", "not a time"),
    ],
)
def test_doubtful_ones_are_refused(text, cause):
    with pytest.raises(ss.ArgumentError, match=cause):
        as_time(text)
