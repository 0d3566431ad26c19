"""Writes CF trajectories as a contiguous ragged array, which wastes nothing on uneven tracks."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from skyslice.io.netcdf_files import library_lock
from skyslice.io.tracks.cf_roles import OWN_NAME
from skyslice.io.tracks.columns import free_name
from skyslice.io.tracks.positions import GEOGRAPHIC
from skyslice.tracks.tracks import GROUND, HEIGHT_REFERENCES, PRESSURE_ALTITUDE, Tracks

_STANDARD_NAMES = {"lon": "longitude", "lat": "latitude", "pressure": "air_pressure"}
_STANDARD_HEIGHTS = {GROUND: "height", PRESSURE_ALTITUDE: "barometric_altitude"}


def write(tracks: Tracks, path: Path) -> None:
    dataset = _dataset_of(tracks)
    packed = {
        n: {"zlib": True, "complevel": 1}
        for n, v in dataset.variables.items()
        if v.dtype.kind == "f" and v.size
    }
    try:
        with library_lock:
            dataset.to_netcdf(path, engine="netcdf4", encoding=packed)
    except RuntimeError as error:  # how the library reports a full disk
        raise OSError(str(error)) from None


def _dataset_of(tracks: Tracks) -> xr.Dataset:
    named = tracks.names is not None
    identifiers = np.array(tracks.names, dtype=str) if named else np.arange(len(tracks), dtype="i4")
    data: dict[str, Any] = {
        "trajectory": ("trajectory", identifiers, {"cf_role": "trajectory_id"}),
        "row_size": (
            "trajectory",
            np.diff(tracks.offsets).astype(np.int32),
            {"long_name": "number of points", "sample_dimension": "obs"},
        ),
    }
    if tracks.time is not None:
        data["time"] = _time(tracks.time)
    placing = GEOGRAPHIC if tracks.geographic else ("x", "y", "z")
    for name, values in (*tracks.variables.items(), *tracks.texts.items()):
        legal = re.sub(r"^(?![A-Za-z])", "v", re.sub(r"\W", "_", name, flags=re.ASCII))[:200]
        stored = name if name in placing else free_name(legal, {*data, *placing, "obs"})
        data[stored] = ("obs", values, _attributes(tracks, name))
    described = {"frame": tracks.frame, "center": tracks.centre}
    attributes = {"Conventions": "CF-1.11", "featureType": "trajectory"}
    dataset = xr.Dataset(data, attrs=attributes | {k: v for k, v in described.items() if v})
    return dataset.set_coords([name for name in ("time", *placing) if name in data])


def _time(time: np.ndarray) -> tuple[str, np.ndarray, dict[str, str]]:
    """Counted from the first day, float64 keeps microseconds for a century."""
    known = time[~np.isnat(time)]
    day = (known.min() if len(known) else np.datetime64(0, "us")).astype("datetime64[D]")
    attributes = {"standard_name": "time", "axis": "T", "calendar": "proleptic_gregorian"}
    units = {"units": f"seconds since {day} 00:00:00"}
    return "obs", (time - day) / np.timedelta64(1, "s"), attributes | units


def _attributes(tracks: Tracks, name: str) -> dict[str, str]:
    attributes = {OWN_NAME: name, "long_name": name, "units": tracks.units_of(name)}
    if tracks.geographic:
        attributes["standard_name"] = _STANDARD_NAMES.get(name, "")
    if tracks.geographic and name == "height":
        reference = tracks.height_reference
        attributes["standard_name"] = _STANDARD_HEIGHTS.get(reference, "altitude")
        attributes["long_name"] = f"height, {HEIGHT_REFERENCES[reference]}"
    if tracks.geographic and name in tracks.vertical:
        attributes |= {"axis": "Z", "positive": "up" if name == "height" else "down"}
    return {key: value for key, value in attributes.items() if value}
