"""Long series in synthetic files, beside xarray: opening them, and going through their steps.

All times are the CPU's, from opening the file to having the result, and the least of a few runs.
"""

import tempfile
import time
import warnings
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import xarray as xr
from timing import row

import skyslice as ss

START = np.datetime64("2000-01-01", "s")
TEN_YEARS = 87_660  # hours
CHUNKED = (1000, 4, 61, 90), (250, 2, 31, 30)  # the shape, and that of a chunk


def series(shape, names=("t",), calendar="standard"):
    """Return hourly noise on (time, level, lat, lon), rounded as packed data are."""
    steps, levels, rows, columns = shape
    counted = {"units": "hours since 2000-01-01", "calendar": calendar}
    axes = {
        "time": ("time", np.arange(steps), counted),
        "level": ("level", np.linspace(200, 1000, levels), {"units": "hPa"}),
        "lat": np.linspace(30, 70, rows),
        "lon": np.linspace(-30, 30, columns),
    }
    values = np.random.default_rng(0).random(shape, np.float32).round(2) * 20 + 270
    return xr.Dataset({name: (list(axes), values, {"units": "K"}) for name in names}, axes)


def cpu_ms(work, *arguments, runs=3):
    spent = []
    for _ in range(runs):
        start = time.process_time()
        work(*arguments)
        spent.append(time.process_time() - start)
    return 1000 * min(spent)


def flight(steps):
    """Return a winding path with two points a step."""
    share = np.linspace(0, 1, 2 * steps)
    return {
        "lon": -25 + 50 * share,
        "lat": 50 + 15 * np.sin(9 * share),
        "pressure": 300 + 500 * share,
        "time": START + (share * (steps - 1) * 3600).astype("timedelta64[s]"),
    }


def track(path):
    t = ss.open_fields(path)["t"]
    return ss.Tracks.from_arrays(**flight(len(t.times))).sample(t)


def curtain(path):
    t = ss.open_fields(path)["t"]
    return ss.VerticalSection(ss.Tracks.from_arrays(**flight(len(t.times))), fill=t).values()


def time_section(path):
    return ss.TimeSection((0.1, 50.1), fill=ss.open_fields(path)["t"]).values()


def mean(path):
    return ss.open_fields(path)["t"].mean("time").to_xarray().values


def every_step(path):
    return ss.open_fields(path)["t"].to_xarray().values


def interpolated_by_xarray(path, has_levels):
    with xr.open_dataset(path) as file:
        places = {name: ("point", each) for name, each in flight(file.sizes["time"]).items()}
        level = places.pop("pressure")
        return file["t"].load().interp(places if has_levels else places | {"level": level})


def read_by_xarray(path):
    with xr.open_dataset(path) as file:
        return file["t"].values


def opening(folder):
    names = [f"t{number}" for number in range(10)]
    for calendar, words, most in (
        ("standard", "Opening ten years of hourly data, 10 variables", 300),
        ("noleap", "… in a calendar with no leap years", None),
    ):
        series((TEN_YEARS, 2, 2, 2), names, calendar).to_netcdf(path := folder / f"{calendar}.nc")
        theirs = cpu_ms(lambda path: xr.open_dataset(path).close(), path)
        row(words, cpu_ms(ss.open_fields, path), "xarray", theirs, most=most)


def growth(folder):
    few, many = (folder / f"{steps}.nc" for steps in (500, 5000))
    for path in (few, many):
        series((int(path.stem), 10, 21, 31)).to_netcdf(path)
    for name, work in (("A track", track), ("A curtain", curtain)):
        short, long = cpu_ms(work, few), cpu_ms(work, many, runs=2)
        theirs = cpu_ms(partial(interpolated_by_xarray, has_levels=work is curtain), many, runs=2)
        row(f"{name} through 5,000 steps", long, "xarray", theirs)
        row("… against one through 500", long / short, unit="times", most=12)


def chunks(folder):
    data, lengths = series(CHUNKED[0]), CHUNKED[1]
    packing = {"zlib": True, "complevel": 1, "chunksizes": lengths}
    paths = {"NetCDF": folder / "chunked.nc"}
    data.to_netcdf(paths["NetCDF"], encoding={"t": packing})
    if find_spec("zarr"):
        paths["Zarr"] = folder / "chunked.zarr"
        data.to_zarr(paths["Zarr"], encoding={"t": {"chunks": lengths}})
    works = {"all steps": every_step, "a mean": mean, "a track": track, "a curtain": curtain}
    for kind, path in paths.items():
        theirs, start = cpu_ms(read_by_xarray, path), f"Compressed {kind}, 250 steps a chunk:"
        for name, work in (works | {"a time section": time_section}).items():
            row(f"{start} {name}", cpu_ms(work, path), "xarray, all", theirs, times=1 / 1.5)
            start = "…"


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="zarr")
    for part in (opening, growth, chunks):
        with tempfile.TemporaryDirectory() as temporary:
            part(Path(temporary))
