"""Places a cubed sphere's tile, whose file only counts its points, by the static file beside it."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import xarray as xr

from skyslice.io.fields.cf_positions import Positions, are_indices, positions_of
from skyslice.io.fields.pieces import Unusable

_HALF_LEVELS = ("pk", "ak", "bk")


@dataclass(frozen=True)
class Tile:
    """A data set on axes that count points."""

    dataset: xr.Dataset
    number: int | None
    unplaced: list[Positions]  # the axes for which it has no longitudes and latitudes
    static: xr.Dataset  # in memory: those that it has, and its levels' coefficients


def tile_of(dataset: xr.Dataset, file_name: str) -> Tile | None:
    """Return None for a data set that has no such axes."""
    pairs = positions_of(None, set(dataset.dims), dataset)
    shapes = {frozenset(variable.dims) for variable in dataset.variables.values()}
    unplaced, static = [], {}
    for axes in pairs:
        dims = {dataset.variables[name].dims[0] for name in axes}
        if not (any(dims <= shape for shape in shapes) and are_indices(axes, dataset)):
            continue
        arrays = [pair for pair in pairs if set(dataset.variables[pair.lon].dims) == dims]
        if not arrays:
            unplaced.append(axes)
            continue
        for name in (*axes, *arrays[0], *(n for n in _HALF_LEVELS if n in dataset.variables)):
            static[name] = dataset.variables[name].compute()
    if not (unplaced or static):
        return None
    # Only a file's name tells which tile it holds. FV3 repeats that name within.
    names = f"{dataset.attrs.get('filename', '')} {file_name}"
    number = re.search(r"tile_?(\d+)", names)
    return Tile(dataset, int(number[1]) if number else None, unplaced, xr.Dataset(static))


def placed(tile: Tile, tiles: list[Tile]) -> xr.Dataset:
    """Add what the other `tiles` know of this one's grid, if anything."""
    waiting = sorted({each.number for each in tiles if each.unplaced and each.number is not None})
    if len(waiting) > 1:
        raise Unusable(
            f"it lies on tiles {', '.join(map(str, waiting))} of a cubed sphere, which are not "
            "joined; open one tile, with that tile's static or grid_spec file"
        )
    dataset = tile.dataset
    for axes in tile.unplaced:
        fitting = [each for each in tiles if _has_axes(each.static, axes, dataset)]
        same = [each for each in fitting if each.number == tile.number]
        fitting = same or [each for each in fitting if None in (each.number, tile.number)]
        if not fitting:
            continue
        found = [_on_axes(each.static, axes, dataset) for each in fitting]
        if not all(_alike(found[0], other) for other in found[1:]):
            raise Unusable(
                "its file does not say which tile it holds; open it with only that tile's static "
                "or grid_spec file"
            )
        dataset = dataset.assign_coords(found[0])
    return dataset


def _has_axes(static: xr.Dataset, axes: Positions, dataset: xr.Dataset) -> bool:
    return all(
        name in static.variables and np.array_equal(static[name].values, dataset[name].values)
        for name in axes
    )


def _on_axes(
    static: xr.Dataset, axes: Positions, dataset: xr.Dataset
) -> dict[Hashable, xr.Variable]:
    dims = {dataset.variables[name].dims[0] for name in axes}
    return {
        name: variable
        for name, variable in static.variables.items()
        if name not in dataset.variables
        and (set(variable.dims) == dims or name in _HALF_LEVELS)
        and all(dataset.sizes.get(dim, size) == size for dim, size in variable.sizes.items())
    }


def _alike(first: dict[Hashable, xr.Variable], second: dict[Hashable, xr.Variable]) -> bool:
    shared = first.keys() & second.keys()
    return all(np.allclose(first[name], second[name], atol=1e-3, equal_nan=True) for name in shared)
