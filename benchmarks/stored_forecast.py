"""The synthetic Forecast, made once and then mapped into the memory of each process that wants it.

At 0.25° it takes minutes on one core, so all cores make it, in bands of latitude. It is kept in
the folder that SKYSLICE_BENCH_FORECASTS names, or else in a temporary one, which child processes
share. At 0.25° that takes 2.3 GB.
"""

import atexit
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import xarray as xr

import skyslice as ss

VARIABLE = "SKYSLICE_BENCH_FORECASTS"
NAMES = ("t", "z", "u", "v")
BAND_ROWS = 16


def shared_folder():
    if VARIABLE not in os.environ:
        os.environ[VARIABLE] = tempfile.mkdtemp(prefix="skyslice-forecasts-")
        atexit.register(shutil.rmtree, os.environ[VARIABLE])
    return Path(os.environ[VARIABLE])


def stored(resolution, levels):
    """Return the folder of a forecast's arrays, and make them if they are not there."""
    folder = shared_folder() / f"{resolution:g}-degrees-{levels}-levels"
    if folder.exists():
        return folder
    unfinished = folder.with_name(f"{folder.name}-unfinished")
    unfinished.mkdir(parents=True, exist_ok=True)
    grid = ss.demo_fields(resolution, levels, days=0)["t"].grid
    plane = (len(grid.lat), len(grid.lon))
    for name, shape in {"ps": plane, **dict.fromkeys(NAMES, (levels, *plane))}.items():
        np.lib.format.open_memmap(unfinished / f"{name}.npy", "w+", np.float32, shape)
    bands = np.array_split(np.arange(len(grid.lat)), max(len(grid.lat) // BAND_ROWS, 1))
    with ProcessPoolExecutor(min(os.cpu_count(), 16), get_context("spawn")) as pool:
        jobs = [
            pool.submit(write_band, unfinished, resolution, levels, rows, grid.lat[rows])
            for rows in bands
        ]
        for job in jobs:
            job.result()
    return unfinished.rename(folder)


def write_band(folder, resolution, levels, rows, lat):
    band = ss.demo_fields(resolution, levels, days=0, region=(0, 360, lat[0], lat[-1]))
    for name in NAMES:
        volume = band[name].read(band[name].step_at(None, None))
        np.load(folder / f"{name}.npy", "r+")[:, rows] = volume.values
    np.load(folder / "ps.npy", "r+")[rows] = volume.surface_pressure


def dataset_like(t, surface_pressure):
    """Return the axes of a field of `demo_fields`, as CF's hybrid levels."""
    hybrid = {
        "standard_name": "atmosphere_hybrid_sigma_pressure_coordinate",
        "formula_terms": "ap: ap b: b ps: ps",
    }
    dataset = xr.Dataset(
        coords={
            "time": list(t.times),
            "level": ("level", np.arange(1, len(t.levels) + 1), hybrid),
            "lat": ("lat", t.grid.lat, {"units": "degrees_north"}),
            "lon": ("lon", t.grid.lon, {"units": "degrees_east"}),
        }
    )
    dataset["ap"] = "level", t.levels.a, {"units": "Pa"}
    dataset["b"] = "level", t.levels.b
    surface = {"units": "Pa", "standard_name": "surface_air_pressure"}
    dataset["ps"] = ("time", "lat", "lon"), surface_pressure[None], surface
    return dataset


def forecast_dataset(resolution, levels=137):
    """Return t, z, u and v of `demo_fields` at its first time, on CF's hybrid levels."""
    folder, like = stored(resolution, levels), ss.demo_fields(resolution, levels, days=0)
    dataset = dataset_like(like["t"], np.load(folder / "ps.npy"))
    for name in NAMES:
        about = {key: getattr(like[name], key) for key in ("units", "standard_name", "long_name")}
        values = np.load(folder / f"{name}.npy", "r")[None]
        dataset[name] = ("time", "level", "lat", "lon"), values, about
    return dataset


def forecast_fields(resolution, levels=137):
    return ss.open_fields(forecast_dataset(resolution, levels))
