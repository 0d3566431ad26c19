"""Finds the grid of an xarray variable: from its axes, its grid mapping or its 2-D coordinates."""

import re
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import xarray as xr

from skyslice.base import geodesy
from skyslice.io.fields import cf_mappings, placements
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.fields.cf_positions import (
    Positions,
    are_axes,
    are_indices,
    in_degrees,
    positions_of,
)
from skyslice.io.fields.pieces import Unusable
from skyslice.io.fields.placements import Placement
from skyslice.io.time_units import is_time_unit

_STANDARD_NAMES = {
    "x": ("projection_x_coordinate", "projection_x_angular_coordinate", "grid_longitude"),
    "y": ("projection_y_coordinate", "projection_y_angular_coordinate", "grid_latitude"),
}
_NAMES = {
    "x": ("x", "rlon", "west_east", "easting", "lon", "longitude"),
    "y": ("y", "rlat", "south_north", "northing", "lat", "latitude"),
}
_MESH_DIMENSION = re.compile(r"(n_?|nmesh\d*_)?(cell|face|edge|node|vertice|vertex)s?(_\d)?|ncol")
_MOST_VALUES_COMPARED = 2**22


class Horizontal(NamedTuple):
    placement: Placement
    dims: tuple[Hashable, ...]  # along its rows and columns, or the one of a reduced grid


def horizontal_of(variable: xr.DataArray, dims: set[Hashable], dataset: xr.Dataset) -> Horizontal:
    """Place a variable. `dims` are its dimensions, with staggered ones under their plain names."""
    found = positions_of(variable, dims, dataset)
    indices = [pair for pair in found if are_indices(pair, dataset)]
    planar = [pair for pair in found if pair not in indices and not _is_list(pair, dataset)]
    if planar and are_axes(planar[0], dataset):
        lon, lat = _angles(planar[0], variable, dataset)
        return Horizontal(placements.on_lonlat(lon.values, lat.values), lat.dims + lon.dims)
    if planar:
        return _by_points_or_mapping(planar[0], variable, dims, dataset)
    if indices:
        raise Unusable(
            f"its axes {indices[0].lon!r} and {indices[0].lat!r} count the points of a grid, "
            "such as a cubed sphere's tile, and are no degrees; open it together with the file of "
            "that grid's 2-D longitudes and latitudes (FV3's static or grid_spec file of that "
            "tile), or if they are degrees, name them lon and lat"
        )
    x, y = (_axis_of(axis, dims, dataset) for axis in "xy")
    if x is not None and y is not None and x.dims != y.dims:
        return _mapped(variable, x, y, dataset)
    for pair in found:
        if _is_list(pair, dataset) and not _is_time(dataset[pair.lon].dims[0], dataset):
            lon, lat = _angles(pair, variable, dataset)
            return Horizontal(placements.on_scattered(lon.values, lat.values), lon.dims)
    if "mesh" in variable.attrs or any(_MESH_DIMENSION.fullmatch(str(d).lower()) for d in dims):
        raise Unusable(placements.UNSTRUCTURED)
    raise Unusable(
        "it is no map: it has neither longitude and latitude, nor x and y with a grid_mapping"
    )


def _is_list(pair: Positions, dataset: xr.Dataset) -> bool:
    return dataset.variables[pair.lon].ndim == 1 and not are_axes(pair, dataset)


def _is_time(dim: Hashable, dataset: xr.Dataset) -> bool:
    along = dataset.variables.get(dim)
    if along is not None and (along.dtype.kind == "M" or is_time_unit(attribute(along, "units"))):
        return True
    return "time" in str(dim).lower()


def _angles(
    pair: Positions, variable: xr.DataArray, dataset: xr.Dataset
) -> tuple[xr.DataArray, xr.DataArray]:
    lon, lat = (in_degrees(dataset[name]) for name in pair)
    shift = _prime_meridian(pair, variable, dataset)
    return lon.astype(np.float64) + shift if shift else lon, lat


def _prime_meridian(pair: Positions, variable: xr.DataArray, dataset: xr.Dataset) -> float:
    name = cf_mappings.mapping_name(variable, set(pair))
    return cf_mappings.prime_meridian(dataset[name]) if name in dataset.variables else 0


def _by_points_or_mapping(
    pair: Positions, variable: xr.DataArray, dims: set[Hashable], dataset: xr.Dataset
) -> Horizontal:
    """A mapping is quicker and smoother, but files often misstate its Earth or its origin."""
    x, y = (_axis_of(axis, dims, dataset) for axis in "xy")
    mapped = None
    if x is not None and y is not None and x.dims != y.dims:
        with suppress(Unusable):
            mapped = _mapped(variable, x, y, dataset)
    try:
        given = _points(*_angles(pair, variable, dataset), dataset)
    except Unusable:
        if mapped is None or dataset.variables[pair.lon].ndim > 2:
            raise
        return mapped
    if mapped is None:
        return given
    # Beside another prime meridian, some files count their 2-D longitudes from Greenwich.
    shifts = {0, _prime_meridian(pair, variable, dataset)}
    return mapped if any(_agree(mapped, given, shift) for shift in shifts) else given


def _points(lon: xr.DataArray, lat: xr.DataArray, dataset: xr.Dataset) -> Horizontal:
    """WRF repeats its coordinates at each time."""
    others = [dim for dim in lon.dims if _is_time(dim, dataset)][: lon.ndim - 2]
    others += [dim for dim in lon.dims if dim not in others][: lon.ndim - 2 - len(others)]
    plane = tuple(dim for dim in lon.dims if dim not in others)
    if _is_along(dataset, plane[0], "x") or _is_along(dataset, plane[1], "y"):
        plane = plane[::-1]
    for dim in others:
        if _changes_along(lon.variable, dim) or _changes_along(lat.variable, dim):
            if _is_time(dim, dataset):
                raise Unusable("its grid moves with time, as a nest's can; select one time of it")
            raise Unusable(
                f"it lies on {lon.sizes[dim]} tiles along {dim!r}, as a cubed sphere does; select "
                "one of them, or regrid it to rows and columns first"
            )
    first = [c.variable.isel(dict.fromkeys(others, 0)).load().transpose(*plane) for c in (lon, lat)]
    # A wind along the grid blows toward greater x, whichever way the file runs.
    x = dataset[plane[1]].values
    reversed_x = x.dtype.kind in "iuf" and x[0] > x[-1]
    return Horizontal(
        placements.on_points(first[0].values, first[1].values, bool(reversed_x)), plane
    )


def _changes_along(angles: xr.Variable, dim: Hashable) -> bool:
    """Compare two corners: at every step, or at the first and last if that would be slow."""
    count = angles.sizes[dim]
    if count == 1:
        return False
    corners = {other: slice(None, None, max(size - 1, 1)) for other, size in angles.sizes.items()}
    if angles.size <= _MOST_VALUES_COMPARED:
        corners[dim] = slice(None)
    values = np.moveaxis(angles.isel(corners).values, angles.get_axis_num(dim), 0)
    return not np.allclose(values, values[0], rtol=0, atol=1e-4, equal_nan=True)


def _is_along(dataset: xr.Dataset, name: Hashable, axis: str) -> bool:
    stored = dataset.variables.get(name)
    if str(name).lower() in _NAMES[axis]:
        return True
    return stored is not None and (
        attribute(stored, "standard_name") in _STANDARD_NAMES[axis]
        or attribute(stored, "axis").lower() == axis
        or attribute(stored, "_CoordinateAxisType").lower() == f"geo{axis}"
    )


def _axis_of(axis: str, dims: set[Hashable], dataset: xr.Dataset) -> xr.DataArray | None:
    """Return the projection's x or y: a dimension's own coordinate, or else one that says it is."""
    names = [
        name
        for name, stored in dataset.variables.items()
        if stored.ndim == 1
        and stored.dims[0] in dims
        and stored.dtype.kind in "iuf"
        and _is_along(dataset, name, axis)
    ]
    return dataset[min(names, key=lambda name: name not in dims)] if names else None


def _mapped(
    variable: xr.DataArray, x: xr.DataArray, y: xr.DataArray, dataset: xr.Dataset
) -> Horizontal:
    name = cf_mappings.mapping_name(variable, {x.name, y.name})
    if name and name not in dataset.variables:
        raise Unusable(f"its grid_mapping {name!r} is not in the file")
    if not name:  # the only one in a file is meant
        names = [
            str(n) for n, stored in dataset.variables.items() if cf_mappings.is_mapping(stored)
        ]
        if len(names) != 1 or attribute(variable, "grid_mapping"):
            raise Unusable(
                f"it is no map: it has no longitude and latitude, and no grid_mapping that says "
                f"where its axes {x.name!r} and {y.name!r} lie"
            )
        (name,) = names
    mapping = cf_mappings.read_mapping(dataset[name], dataset)
    projection, axes = mapping.projection, (mapping.metres(x, 0), mapping.metres(y, 1))
    if projection.name == "lon/lat":
        lon, lat = (axis / projection.metres for axis in axes)
        placement = placements.on_lonlat(lon + cf_mappings.prime_meridian(dataset[name]), lat)
    else:
        placement = placements.on_projection(projection, *axes)
    return Horizontal(placement, y.dims + x.dims)


def _agree(mapped: Horizontal, given: Horizontal, shift: float) -> bool:
    placement, points = mapped.placement, given.placement
    assert isinstance(placement, placements.Rectangle) and isinstance(points, placements.Rectangle)
    if mapped.dims != given.dims or placement.grid.shape != points.grid.shape:
        return False
    places = []
    for each, eastward in ((placement, shift), (points, 0)):
        rows, columns = (
            np.argsort(order)[[0, len(order) // 2, -1]] for order in (each.rows, each.columns)
        )
        lon, lat = each.grid.lonlat(columns * 1.0, rows[:, None] * 1.0)
        places.append(geodesy.direction(lon + eastward, lat))
    apart = geodesy.EARTH_RADIUS * np.linalg.norm(places[0] - places[1], axis=-1).max()
    return bool(apart < 2)
