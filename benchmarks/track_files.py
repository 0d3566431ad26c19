"""Reads synthetic track files, beside pandas.read_csv on the same numbers.

Run: python benchmarks/track_files.py [rows]
"""

import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from timing import median_ms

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
            [f"{value:{w}.{d}f}" for value, w, d in zip(row, widths, decimals, strict=True)]
            for row in np.c_[3.0 * np.arange(STEPS), track]
        ]
        fixed.append(" \n" + "".join("".join(row) + "\n" for row in table))
        commas.append("".join(",".join(map(str.strip, row)) + "\n" for row in table))
    paths = folder / f"{rows}.txt", folder / f"{rows}.csv"
    headers = HEADER, "hours,lon,lat,p,T,Q,TH,PV\n"
    for path, header, tracks in zip(paths, headers, (fixed, commas), strict=True):
        with path.open("w") as file:
            file.write(header)
            file.writelines(tracks[index % DISTINCT] for index in range(rows // STEPS))
    return paths


def seconds(read, path, **options):
    return median_ms(lambda _: read(path, **options), seconds=3, least=5, warm_up=1) / 1000


def peak_megabytes(path):
    tracemalloc.start()
    ss.open_tracks(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(rows=3_660_644):
    print("| File | Rows | skyslice | pandas, same file | pandas, as CSV | Peak memory |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for count in (rows // 10, rows):
            text, csv = write_files(Path(folder), count)
            peers = {
                "LAGRANTO text": (text, {"sep": r"\s+", "skiprows": 4, "header": None}),
                "CSV": (csv, {}),
            }
            for name, (path, options) in peers.items():
                ours, theirs = seconds(ss.open_tracks, path), seconds(pd.read_csv, path, **options)
                plain = seconds(pd.read_csv, csv) if path == text else theirs
                print(
                    f"| {name}, {path.stat().st_size / 1e6:.0f} MB | {count:,} | {ours:.3g} s | "
                    f"{theirs:.3g} s | {plain:.3g} s | {peak_megabytes(path):.0f} MB |",
                    flush=True,
                )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
