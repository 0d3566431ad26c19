"""Finds the grid of an xarray variable: from its axes, its grid mapping or its 2-D coordinates."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from skyslice import geodesy
from skyslice.errors import ArgumentError
from skyslice.io.fields import placements
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.fields.pieces import Unusable
from skyslice.io.fields.placements import Placement
from skyslice.projection import Projection

_GEOGRAPHIC = {
    "longitude": (r"degrees?_?e(ast)?", "lon longitude lons long xlong xlong_m nav_lon"),
    "latitude": (r"degrees?_?n(orth)?", "lat latitude lats xlat xlat_m nav_lat"),
}
_PLANE = {"x": ("grid_longitude", "rlon"), "y": ("grid_latitude", "rlat")}
_METRES = {"km": 1000, "kilometer": 1000, "kilometre": 1000, "100km": 1e5, "ft": 0.3048}
_PROJ_ATTRIBUTES = ("proj4", "proj4_params", "proj_params", "proj4string", "proj4text", "proj")


class Horizontal(NamedTuple):
    placement: Placement
    dims: tuple[Any, ...]  # along its rows and columns, or the one of a reduced grid


def horizontal_of(variable: xr.DataArray, dims: set[Any], dataset: xr.Dataset) -> Horizontal:
    """`dims` are the variable's dimensions, with staggered ones under their plain names."""
    lon, lat = (_geographic(word, variable, dims, dataset) for word in _GEOGRAPHIC)
    given = None
    if lon is not None and lat is not None:
        if lon.ndim == lat.ndim == 1 and lon.dims != lat.dims:
            return Horizontal(placements.on_lonlat(lon.values, lat.values), lat.dims + lon.dims)
        if lon.ndim == 1 and lon.dims == lat.dims:
            return Horizontal(placements.on_scattered(lon.values, lat.values), lon.dims)
        if lon.dims == lat.dims:
            given = _points(lon, lat, dataset)
    try:
        mapped = _mapped(variable, dataset)
    except Unusable:
        if given is None:
            raise
        return given
    return mapped if given is None or _agree(mapped, given) else given


def _geographic(
    word: str, variable: xr.DataArray, dims: set[Any], dataset: xr.Dataset
) -> xr.DataArray | None:
    units, names = _GEOGRAPHIC[word]
    listed = attribute(variable, "coordinates").split()
    found = []
    for name, other in dataset.variables.items():
        standard_name = attribute(other, "standard_name")
        if not (other.dims and set(other.dims) <= dims) or other.dtype.kind not in "iuf":
            continue
        if standard_name.startswith(("grid_", "projection_")) or name in ("rlon", "rlat"):
            continue
        by_name = str(name).lower() in names.split()
        if (
            by_name
            or standard_name == word
            or re.fullmatch(units, attribute(other, "units").lower())
        ):
            found.append(((name not in listed, not by_name), name))
    return _in_degrees(dataset[min(found)[1]]) if found else None


def _in_degrees(angles: xr.DataArray) -> xr.DataArray:
    units = attribute(angles, "units").lower()
    if re.fullmatch("rad(ians?)?", units):
        return np.degrees(1) * angles.astype(np.float64)
    return -1.0 * angles if re.fullmatch("degrees?[_ ]?(w|west|s|south)", units) else angles


def _points(lon: xr.DataArray, lat: xr.DataArray, dataset: xr.Dataset) -> Horizontal:
    """WRF repeats its coordinates at each time."""
    plane, others = lon.dims[-2:], lon.dims[:-2]
    if _is_along(dataset, plane[0], "x") or _is_along(dataset, plane[1], "y"):
        plane = plane[::-1]
    first, last = (
        np.array([c.isel(dict.fromkeys(others, end)).transpose(*plane).values for c in (lon, lat)])
        for end in (0, -1)
    )
    if not np.allclose(first, last, rtol=0, atol=1e-4, equal_nan=True):
        raise Unusable("its grid moves with time; select one time of it")
    # A wind along the grid blows toward greater x, whichever way the file runs.
    x = dataset[plane[1]].values
    reversed_x = x.dtype.kind in "iuf" and x[0] > x[-1]
    return Horizontal(placements.on_points(first[0], first[1], bool(reversed_x)), plane)


def _is_along(dataset: xr.Dataset, name: Any, axis: str) -> bool:
    standard_name = attribute(dataset[name], "standard_name")
    return (
        standard_name in (f"projection_{axis}_coordinate", _PLANE[axis][0])
        or attribute(dataset[name], "axis").lower() == axis
        or str(name).lower()
        in (axis, _PLANE[axis][1], "west_east" if axis == "x" else "south_north")
    )


def _mapped(variable: xr.DataArray, dataset: xr.Dataset) -> Horizontal:
    x, y = (
        next(
            (d for d in variable.dims if d in dataset.coords and _is_along(dataset, d, axis)), None
        )
        for axis in "xy"
    )
    mappings = [attribute(variable, "grid_mapping").partition(":")[0]]
    if not mappings[0]:  # the only one in a file is meant
        mappings = [str(n) for n, v in dataset.variables.items() if "grid_mapping_name" in v.attrs]
    if x is None or y is None or len(mappings) != 1 or mappings[0] not in dataset.variables:
        raise Unusable(
            "it is no map: it has neither longitude and latitude, nor x and y with a grid_mapping"
        )
    projection = _projection(dataset[mappings[0]])
    axes = []
    for name in (x, y):
        scale = _METRES.get(attribute(dataset[name], "units").lower().removesuffix("s"))
        axes.append(dataset[name].values.astype(np.float64) * (scale or projection.metres))
    return Horizontal(placements.on_projection(projection, *axes), (y, x))


def _projection(mapping: xr.DataArray) -> Projection:
    attributes = dict(mapping.attrs)
    key = tuple((name, tuple(np.ravel(value).tolist())) for name, value in attributes.items())
    if projection := _from_attributes(key):
        return projection
    raise Unusable(f"its grid_mapping {mapping.name!r} describes no known projection")


@lru_cache(maxsize=16)
def _from_attributes(items: tuple[tuple[str, tuple[Any, ...]], ...]) -> Projection | None:
    """pyproj takes a third of a second over each."""
    import pyproj

    attributes = {name: values[0] if len(values) == 1 else values for name, values in items}
    try:
        return Projection(pyproj.CRS.from_cf(attributes))
    except (pyproj.exceptions.ProjError, KeyError, TypeError, ValueError):
        texts = [attributes[key] for key in (*_PROJ_ATTRIBUTES, "epsg_code") if key in attributes]
    try:
        return Projection(texts[0])
    except (ArgumentError, IndexError):
        return None


def _agree(mapped: Horizontal, given: Horizontal) -> bool:
    """A mapping is quicker and smoother, but files often misstate its Earth or its origin."""
    placement, points = mapped.placement, given.placement
    assert isinstance(placement, placements.Rectangle) and isinstance(points, placements.Rectangle)
    if mapped.dims != given.dims or placement.grid.shape != points.grid.shape:
        return False
    places = []
    for each in (placement, points):
        rows, columns = (
            np.argsort(order)[[0, len(order) // 2, -1]] for order in (each.rows, each.columns)
        )
        places.append(geodesy.direction(*each.grid.lonlat(columns * 1.0, rows[:, None] * 1.0)))
    apart = geodesy.EARTH_RADIUS * np.linalg.norm(places[0] - places[1], axis=-1).max()
    return bool(apart < 2)
