"""Reads synthetic track files, beside pandas.read_csv on the same numbers."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from timing import median_ms, row

import skyslice as ss

STEPS = 17  # points in a track
DISTINCT = 2000  # tracks, which are then repeated
HEADER = """\
Reference date 20200102_0600 / Time range    2880 min

   time       lon      lat     p         T         Q        TH        PV
------------------------------------------------------------------------
"""


def write_files(folder, rows):
    """Return the same parcels as LAGRANTO text and as CSV."""
    random = np.random.default_rng(1)
    low, high = (-180, -90, 100, -70, 0, 260, -2), (180, 90, 1000, 30, 20, 380, 10)
    widths, decimals = (7, 10, 9, 6, 10, 10, 10, 10), (2, 3, 3, 0, 3, 3, 3, 3)
    fixed, commas = [], []
    for track in random.uniform(low, high, (DISTINCT, STEPS, len(low))):
        table = [
            [f"{value:{w}.{d}f}" for value, w, d in zip(numbers, widths, decimals, strict=True)]
            for numbers in np.c_[3.0 * np.arange(STEPS), track]
        ]
        fixed.append(" \n" + "".join("".join(line) + "\n" for line in table))
        commas.append("".join(",".join(map(str.strip, line)) + "\n" for line in table))
    paths = folder / f"{rows}.txt", folder / f"{rows}.csv"
    headers = HEADER, "hours,lon,lat,p,T,Q,TH,PV\n"
    for path, header, tracks in zip(paths, headers, (fixed, commas), strict=True):
        with path.open("w") as file:
            file.write(header)
            file.writelines(tracks[index % DISTINCT] for index in range(rows // STEPS))
    return paths


def milliseconds(read, path, **options):
    return median_ms(lambda _: read(path, **options), seconds=3, least=5, warm_up=1)


def peak_megabytes(path):
    tracemalloc.start()
    ss.open_tracks(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(rows=3_660_644):
    with tempfile.TemporaryDirectory() as folder:
        for count in (rows // 10, rows):
            text, csv = write_files(Path(folder), count)
            theirs = milliseconds(pd.read_csv, csv)
            for name, path in (("LAGRANTO text", text), ("CSV", csv)):
                row(
                    f"Reading {count:,} rows of {name}",
                    milliseconds(ss.open_tracks, path),
                    "pandas, CSV",
                    theirs,
                )
            row("… the LAGRANTO text's peak memory", peak_megabytes(text), unit="MB")


if __name__ == "__main__":
    main()
