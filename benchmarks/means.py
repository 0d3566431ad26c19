"""Means over time of synthetic NetCDF files, beside xarray: their time, memory and error.

Each side runs in a process of its own, from opening the file to having the mean.
"""

import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import netCDF4
import numpy as np
import xarray as xr
from timing import row

import skyslice as ss

CASES = {  # steps, levels, rows, columns
    "Four years of 6-hourly maps at 2.5°": (5844, 0, 73, 144),
    "A month of 6-hourly volumes at 1°, 13 levels": (124, 13, 181, 360),
}


def write(path, steps, levels, rows, columns):
    """Return the mean in float64."""
    axes = {
        "time": (6.0 * np.arange(steps), "hours since 2000-01-01"),
        "level": (np.linspace(100, 1000, levels), "hPa"),
        "lat": (np.linspace(-90, 90, rows), "degrees_north"),
        "lon": (np.arange(columns) * 360 / columns, "degrees_east"),
    }
    axes = {name: axis for name, axis in axes.items() if len(axis[0])}
    random, total = np.random.default_rng(0), 0.0
    with netCDF4.Dataset(path, "w") as file:
        for name, (values, units) in axes.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
            file[name].units = units
        t = file.createVariable("t", "f4", tuple(axes))
        t.units = "K"
        for step in range(steps):
            t[step] = values = 270 + 20 * random.random(t.shape[1:], np.float32)
            total = total + values.astype(np.float64)
    return total / steps


def by_skyslice(path):
    return ss.open_fields(path)["t"].mean("time").to_xarray().values


def by_xarray(path):
    with xr.open_dataset(path) as file:
        return file["t"].mean("time").values


def run_one(side, path):
    mean, spent = {"skyslice": by_skyslice, "xarray": by_xarray}[side], []
    for _ in range(4):  # the first imports what it needs
        start = time.process_time()
        values = mean(path)
        spent.append(1000 * (time.process_time() - start))
    tracemalloc.start()
    mean(path)
    error = np.abs(values - np.load(f"{path}.npy")).max()
    print(json.dumps([np.median(spent[1:]), tracemalloc.get_traced_memory()[1] / 1e6, error]))


def measure():
    for name, shape in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "t.nc"
            np.save(f"{path}.npy", write(path, *shape))
            ours, theirs = (
                json.loads(subprocess.check_output([sys.executable, __file__, side, path]))
                for side in ("skyslice", "xarray")
            )
        row(f"{name}, their mean's CPU time", ours[0], "xarray", theirs[0])
        row("… its peak of arrays and objects", ours[1], "xarray", theirs[1], unit="MB")
        row("… its largest error", 1000 * ours[2], "xarray", 1000 * theirs[2], unit="mK")


if __name__ == "__main__":
    run_one(*sys.argv[1:]) if sys.argv[1:] else measure()
