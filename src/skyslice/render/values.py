"""A section's cached samples, read back as an xarray data set."""

from typing import Any

import numpy as np
import xarray as xr

from skyslice import times
from skyslice.fields import between_times
from skyslice.fields.field import Field
from skyslice.fields.quantities import WRF_THETA
from skyslice.fields.source import Step
from skyslice.fields.vertical import ON_LEVEL
from skyslice.fields.wind import PathWind
from skyslice.geodesy import wrap_longitude
from skyslice.render import sampling
from skyslice.render.sampling import Samples
from skyslice.scene.paths import Columns
from skyslice.scene.sections import LevelCut, Section

_COORDINATES = {
    "lon": {"standard_name": "longitude"},
    "lat": {"standard_name": "latitude"},
    "time": {"standard_name": "time"},
    "member": {"standard_name": "realization", "units": "1"},
    "pressure": {"standard_name": "air_pressure", "positive": "down"},
    "surface_pressure": {"standard_name": "surface_air_pressure"},
    "distance": {"long_name": "distance along the path"},
}


def read_values(section: Section, steps: dict[Field, Step | None]) -> xr.Dataset:
    """A field whose grid, levels or time differ from the first's gets its own coordinates."""
    held = sampling.sample(section, steps)
    dataset = xr.Dataset(attrs={"Conventions": "CF-1.11", "title": "A section by skyslice"})
    for field in section.fields:
        cut, step = (
            section.cut(field),
            steps[field.wind.u if isinstance(field, PathWind) else field],
        )
        if step:
            step.check()
        array = (
            _level(field, cut, held.get(field))
            if isinstance(cut, LevelCut)
            else _wall(field, cut, held.get(field))
        )
        known = "" if field.standard_name == WRF_THETA else field.standard_name
        words = {"long_name": field.long_name, "units": field.units, "standard_name": known}
        array.attrs = {name: text for name, text in words.items() if text}
        if isinstance(cut, Columns) and cut.sampled_at is not None and between_times.varies(field):
            array.coords["time"] = "point", times.dates_of(cut.sampled_at)
        elif step and field.times:
            array.coords["time"] = field.times[step.time_index]
        if step and field.members:
            array.coords["member"] = field.members[step.member_index]
        _describe(array)
        name = field.name
        while name in dataset.variables or name in array.coords:
            name += "_"
        dataset[name] = _set_apart(array, dataset, name)
    return dataset


def _describe(array: xr.DataArray) -> None:
    """Give coordinates what CF asks of them."""
    for name, coordinate in array.coords.variables.items():
        coordinate.attrs |= _COORDINATES.get(str(name), {})
        if not (coordinate.dtype.kind == "f" and np.isnan(coordinate.values).any()):
            coordinate.encoding["_FillValue"] = None
        if name == "time":
            day = times.iso(times.as_time(coordinate.values.flat[0]))[:10]
            coordinate.encoding |= {"dtype": "float64", "units": f"seconds since {day}"}


def _set_apart(array: xr.DataArray, dataset: xr.Dataset, name: str) -> xr.DataArray:
    """Rename the coordinates that `dataset` has with other values, and those along them."""
    shared = [key for key in array.coords if key in dataset.coords]
    clashing = {key for key in shared if not array[key].variable.equals(dataset[key].variable)}
    clashing |= {key for key in shared if clashing & set(array[key].dims)}
    return array.rename({key: f"{key}_{name}" for key in clashing})


def _level(field: Field, cut: LevelCut, samples: Samples | None) -> xr.DataArray:
    dims, coordinates = field.grid.coordinates(cut.window)
    shape = cut.window.rows, cut.window.columns
    values = samples.read("samples") if samples else np.full(shape, np.nan, np.float32)
    if cut.pressure:
        coordinates["pressure"] = (), cut.pressure, {"units": "hPa"}
    return xr.DataArray(np.where(np.isfinite(values), values, np.nan), coordinates, dims)


def _wall(field: Field, columns: Columns, samples: Samples | None) -> xr.DataArray:
    levels, count = field.levels, len(columns.lon)
    values, surface = np.full((len(levels), count), np.nan, np.float32), np.full(count, np.nan)
    pressure = np.repeat(levels.a[:, None], count, axis=1)
    if samples:
        values, stored = samples.read("samples"), samples.read("pressures").astype(np.float64)
        surface = stored[-1]
        pressure = pressure if levels.isobaric_levels else stored[:-1]
    if not levels.isobaric_levels:
        outside = np.isnan(field.grid.locate(columns.lon, columns.lat)[0]) | (samples is None)
        pressure = np.where(
            np.isnan(surface) if levels.follows_terrain else outside, np.nan, pressure
        )
    level_words = {"long_name": "model level", "units": "1", "positive": "down"}
    if levels.isobaric_levels:
        level_words = {"long_name": "pressure level", "units": "hPa", "positive": "down"}
    elif levels.labels[0] > levels.labels[-1]:
        level_words["positive"] = "up"
    coordinates: dict[str, Any] = {
        "level": ("level", levels.labels, level_words),
        "lon": ("point", wrap_longitude(columns.lon), {"units": "degrees_east"}),
        "lat": ("point", columns.lat.copy(), {"units": "degrees_north"}),
        "distance": ("point", columns.distance.copy(), {"units": "m"}),
        "pressure": (("level", "point"), pressure / 100, {"units": "hPa"}),
    }
    if not np.isnan(surface).all():
        coordinates["surface_pressure"] = "point", surface / 100, {"units": "hPa"}
    under_ground = pressure > surface * (1 + ON_LEVEL)
    return xr.DataArray(np.where(under_ground, np.nan, values), coordinates, ("level", "point"))
