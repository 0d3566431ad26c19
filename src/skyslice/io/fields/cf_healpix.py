"""Recognises HEALPix in a data set: as CF, easygems, xdggs and Zarr's DGGS convention state it."""

from collections.abc import Hashable, Mapping

import numpy as np
import xarray as xr

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import Grid
from skyslice.io.fields import placements
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.fields.pieces import Unusable
from skyslice.io.missing_data import numbers_of

_INDEX_NAMES = ("cell", "cells", "cell_ids", "healpix_index", "ncells", "value", "values", "pixel")
_DEEPEST = 29  # the level of the cells that "zuniq" counts
_WGS84_ECCENTRICITY_SQUARED = 0.00669438


def healpix_of(
    variable: xr.DataArray, dims: set[Hashable], dataset: xr.Dataset
) -> tuple[Grid, Hashable] | None:
    """Return a variable's grid and the dimension of its cells, if it is said to be HEALPix."""
    if (stated := _statement(variable, dataset)) is None:
        return None
    index, nside = _index_of(dims, dataset), _nside_of(stated)
    whole = [dim for dim in dims if nside and dataset.sizes[dim] == 12 * nside**2]
    named = [dim for dim in dims if str(dim).lower() in _INDEX_NAMES]
    dim = index.dims[0] if index is not None else next(iter(whole + named), None)
    if dim is None:
        return None
    scheme = _scheme_of(stated)
    cells = None if index is None else index.values
    if scheme in ("nuniq", "zuniq") and cells is not None:
        nside, cells = _of_one_level(cells.astype(np.int64), scheme)
    if not nside:
        raise Unusable("its HEALPix grid states no refinement_level or healpix_nside")
    listed = _subset(cells, dataset.sizes[dim], nside)
    grid = placements.healpix(nside, scheme != "ring", listed)
    if "wgs" not in str(stated.get("ellipsoid", stated.get("reference_ellipsoid_name"))).lower():
        return grid, dim
    lon, authalic = grid.lonlat(np.arange(float(grid.shape[1])), np.zeros(1))
    return placements.scattered(lon, _geodetic(authalic)), dim


def is_index(stored: xr.Variable) -> bool:
    """Tell a variable that says that it lists HEALPix cells."""
    by_xdggs = attribute(stored, "grid_name").lower() == "healpix"
    return by_xdggs or attribute(stored, "standard_name") == "healpix_index"


def _statement(variable: xr.DataArray, dataset: xr.Dataset) -> Mapping[Hashable, object] | None:
    own = dataset.variables.get(attribute(variable, "grid_mapping"))
    for stored in dataset.variables.values() if own is None else [own]:
        kind = attribute(stored, "grid_mapping_name") or attribute(stored, "grid_name")
        if kind.lower() == "healpix" and (stored.size == 1 or set(stored.dims) <= {*variable.dims}):
            return stored.attrs
    convention = dataset.attrs.get("dggs")
    if isinstance(convention, dict) and convention.get("name") == "healpix":
        return convention
    return dataset.attrs if "healpix_nside" in dataset.attrs else None


def _index_of(dims: set[Hashable], dataset: xr.Dataset) -> xr.Variable | None:
    lists = {
        name: stored
        for name, stored in dataset.variables.items()
        if stored.ndim == 1 and stored.dims[0] in dims and stored.dtype.kind in "iuf"
    }
    named = [lists[name] for name in _INDEX_NAMES if name in lists and name in dataset.coords]
    return next(iter([*filter(is_index, lists.values()), *named]), None)


def _nside_of(stated: Mapping[Hashable, object]) -> int:
    """Return 0 if it is not stated."""
    for key in ("healpix_nside", "nside", "refinement_level", "level", "resolution"):
        if len(numbers := numbers_of(stated.get(key))) == 1:
            number, is_nside = float(numbers[0]), key.endswith("nside")
            if number % 1 or not 0 <= number <= (2**_DEEPEST if is_nside else _DEEPEST):
                raise Unusable(f"its HEALPix grid has the impossible {key} {number:g}")
            return int(number if is_nside else 2**number)
    return 0


def _scheme_of(stated: Mapping[Hashable, object]) -> str:
    text = str(stated.get("indexing_scheme", stated.get("healpix_order", ""))).strip().lower()
    if not text and "nest" in stated:
        text = "nested" if str(stated["nest"]).lower() in ("true", "1") else "ring"
    if text not in ("nest", "nested", "ring", "nuniq", "zuniq"):
        raise Unusable(
            "its HEALPix grid does not say whether it is in 'nested' or 'ring' order; give its "
            "grid mapping an indexing_scheme"
        )
    return text


def _of_one_level(numbers: Integers, scheme: str) -> tuple[int, Integers]:
    """Take the level out of numbers that hold it too. Return the nside and the nested cells."""
    first = int(numbers[0])
    if scheme == "nuniq":
        level = max((first.bit_length() - 3) // 2, 0)
        cells = numbers - 4 ** (level + 1)
        is_one = np.all((cells >= 0) & (cells < 12 * 4**level))
    else:
        mark = max(first & -first, 1)
        level, cells = _DEEPEST - (mark.bit_length() - 1) // 2, numbers // (2 * mark)
        is_one = np.all(numbers & -numbers == mark)
    if not is_one:
        raise Unusable("its HEALPix cells are of several sizes; select those of one level")
    return 2**level, cells


def _subset(cells: Floats | Integers | None, size: int, nside: int) -> Integers | None:
    """Return None for all the cells in their order."""
    count = 12 * nside**2
    if size == count and (cells is None or np.all(cells[1:] >= cells[:-1])):
        return None
    if cells is None:
        raise Unusable(
            f"it has {size:,} of the {count:,} cells of HEALPix at nside {nside}, and no "
            "coordinate lists which"
        )
    if not np.all((cells >= 0) & (cells < count) & (cells % 1 == 0)):
        raise Unusable(f"it lists cells that HEALPix at nside {nside} does not have")
    if not np.all(cells[1:] > cells[:-1]) and len(np.unique(cells)) < size:
        raise Unusable("it lists a HEALPix cell twice")
    return cells.astype(np.int64)


def _geodetic(authalic: Floats) -> Floats:
    """On an ellipsoid, HEALPix keeps its equal areas by counting authalic latitudes."""
    square, angle = _WGS84_ECCENTRICITY_SQUARED, np.radians(authalic)
    first, second = square / 3 + 31 * square**2 / 180, 23 * square**2 / 360
    return np.asarray(np.degrees(angle + first * np.sin(2 * angle) + second * np.sin(4 * angle)))
