"""Dates as people spell them, in tables and in arguments."""

import datetime
import subprocess
import sys

import numpy as np
import pytest

import skyslice as ss
from skyslice.base import times
from skyslice.io.tracks import dates

pytestmark = pytest.mark.filterwarnings("error")

DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%j", "%d.%m.%Y", "%d-%b-%Y", "%d%b%Y"),
    *("%B %d, %Y", "%a, %d %b %Y", "%Y %b %d", "%A %d %B %Y"),
)
CLOCKS = {  # and the minutes by which each is ahead of UTC
    "%H:%M:%S": 0,
    "%H:%M:%SZ": 0,
    "%H:%M:%S UTC": 0,
    "%I:%M:%S %p": 0,
    "%I:%M:%S\u202f%p": 0,
    "%H:%M:%S+05:30": 330,
    "%H:%M:%S -0800": -480,
    "%H:%M:%S GMT+1": 60,
    "%H:%M:%S UTC−03:00": -180,
}


def moments(random, count):
    seconds = random.integers(0, 99 * 365 * 86_400, count).tolist()
    return [datetime.datetime(1950, 1, 2) + datetime.timedelta(seconds=s) for s in seconds]


def spell(moment, day, clock):
    return (moment + datetime.timedelta(minutes=CLOCKS[clock])).strftime(f"{day} {clock}")


def column(*texts, day_first=None):
    return ss.open_tracks({"time": list(texts), "lon": 0, "lat": 0}, day_first=day_first).time


@pytest.mark.parametrize("day", DAYS)
def test_any_time_reads_back_in_any_spelling(random, day):
    expected = moments(random, 60)
    texts = [spell(moment, day, random.choice(list(CLOCKS))) for moment in expected]
    assert dates.from_text(np.array(texts, dtype=object), None).tolist() == expected
    assert [times.as_time(text).item() for text in texts[:12]] == expected[:12]
    days = [moment.strftime(day) for moment in expected]
    read = dates.from_text(np.array(days, dtype=object), None).astype("datetime64[D]")
    assert read.tolist() == [moment.date() for moment in expected]


@pytest.mark.parametrize("day", ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%y", "%m/%d/%y", "%d-%b-%y"])
def test_a_column_is_read_rightly_or_refused(random, day):
    refused = 0
    for _ in range(40):
        expected = moments(random, 2)
        texts = np.array([spell(moment, day, "%H:%M:%S") for moment in expected], dtype=object)
        assert dates.from_text(texts, day.startswith("%d")).tolist() == expected
        if "%b" in day or any(moment.day > 12 for moment in expected):
            assert dates.from_text(texts, None).tolist() == expected
        elif any(moment.day != moment.month for moment in expected):
            refused += 1
            with pytest.raises(ss.FileError, match="the day or the month"):
                column(*texts)
    assert refused or "%b" in day


@pytest.mark.parametrize(
    "text",
    [
        *("now", "today", "13 Feb", "Feb 2024", "Mon 13 2024", "13 Feb 13:05", "2023-366 10:00"),
        *("13 Feb 2024 13:05 CET", "2024-02-13 13:05 EST", "2024-02-13 13:05 +25", "2024-13-02"),
        *("2024-02-13 13.05", "2024-02-13 10:59:61", "31 Feb 2024", "13 Marathon 2024"),
        *("2024-02-13 13:05 PM", "2024-02-13+01:00", "45 Feb 2024", "0 Feb 2024"),
    ],
)
def test_nothing_is_guessed(text):
    with pytest.raises(ss.ArgumentError, match="not a time"):
        times.as_time(text)
    with pytest.raises(ss.FileError, match=r"point 1: .* is no date"):
        column("2024-02-13 12:00", text)


def test_day_and_month_do_not_swap_from_row_to_row():
    with pytest.raises(ss.FileError, match="point 1: '02/14/2024' is no date"):
        column("13/02/2024", "02/14/2024")
    with pytest.raises(ss.FileError, match="point 0: '13/02/2024' is no date"):
        column("13/02/2024", day_first=False)
    assert str(column("02.12.2024", "02.13.2024")[0])[:10] == "2024-02-12"


def test_a_heading_may_give_the_order(read):
    for heading, expected in (("dd/mm/yyyy", "2024-02-01"), ("MM/DD/YYYY", "2024-01-02")):
        assert str(read(f"date ({heading}),lon,lat\n01/02/2024,1,2\n").time[0])[:10] == expected


def test_a_year_of_two_digits_that_seems_to_come_first_is_not_read_as_a_day():
    with pytest.raises(ss.FileError, match="the year may come first or last"):
        column("24-02-13 23:00", "24-02-14 01:00")
    assert str(column("24-02-13", "24-02-14", day_first=True)[1])[:10] == "2014-02-24"


def test_an_iso_time_needs_no_pandas():
    code = (
        "import sys; from skyslice.base.times import as_time; as_time('2018-11-15 12:00 UTC');"
        "as_time('2018111512'); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
