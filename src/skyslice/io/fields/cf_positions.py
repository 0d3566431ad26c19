"""Finds the variables that hold longitudes and latitudes, and those that only claim to."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
import xarray as xr

from skyslice.base.units import metres_in
from skyslice.io.fields import cf_mappings
from skyslice.io.fields.cf_axes import attribute, is_time

TILE_DIMENSIONS = frozenset(["tile", "tiles", "ntiles", "nf", "face", "faces", "panel"])

_GEOGRAPHIC = {
    "longitude": (r"degrees?[_ ]?e(ast)?", "lon longitude lons long xlong xlong_m nav_lon"),
    "latitude": (r"degrees?[_ ]?n(orth)?", "lat latitude lats xlat xlat_m nav_lat"),
}
_COUNTING = re.compile(r"\bgrid_[xy]|\bt-cell\b|\bcell corner\b|\b(index|indices)\b")


class Positions(NamedTuple):
    """The names of a longitude and a latitude: two axes, or two arrays on the same dimensions."""

    lon: Hashable
    lat: Hashable


def positions_of(
    variable: xr.DataArray | None, dims: set[Hashable], dataset: xr.Dataset
) -> list[Positions]:
    """Return the pairs that lie on some of `dims`, the likeliest first."""
    listed = [] if variable is None else attribute(variable, "coordinates").split()
    mapping = None if variable is None else dataset.get(attribute(variable, "grid_mapping"))
    rotated = mapping is not None and cf_mappings.is_rotated(mapping)
    lons, lats = (list(_candidates(word, dims, dataset, rotated)) for word in _GEOGRAPHIC)

    def doubt(pair: Positions) -> tuple[int, ...]:
        by_name = sum(map(_is_named, pair, _GEOGRAPHIC))
        unlisted = sum(name not in listed for name in pair)
        return unlisted, -by_name, -dataset.variables[pair.lon].ndim

    pairs = (Positions(lon, lat) for lon in lons for lat in lats if lon != lat)
    return sorted((pair for pair in pairs if _fit(pair, dataset)), key=doubt)


def are_indices(pair: Positions, dataset: xr.Dataset) -> bool:
    """Tell whether two axes in degrees only count a grid's points, as a cubed sphere's do."""
    axes = [dataset.variables[name] for name in pair]
    if not are_axes(pair, dataset):
        return False
    words = " ".join([*map(str, pair), *(attribute(axis, "long_name") for axis in axes)]).lower()
    if "fake" in words:
        return True
    values = [np.sort(axis.values) for axis in axes]
    if not all(len(each) > 1 and each[0] >= 0 and np.all(each % 1 == 0) for each in values):
        return False
    if _COUNTING.search(words):
        return True
    first = values[0][0]
    if first > 1 or not all(np.array_equal(v, first + np.arange(len(v))) for v in values):
        return False
    # A real grid of whole degrees can start there too. It is known by its names.
    says_so = all(
        _is_called(word, name, axis)
        for name, axis, word in zip(pair, axes, _GEOGRAPHIC, strict=True)
    )
    described = " ".join(str(dataset.attrs.get(key)) for key in ("title", "grid_type", "grid"))
    cubed = re.search("cubed?.?sphere", described.lower()) and len(values[0]) == len(values[1])
    return not says_so or bool(cubed) or values[1][-1] > 90 or _is_placed_otherwise(axes, dataset)


def is_mesh_dimension(dim: Hashable) -> bool:
    """Tell by its name whether a dimension runs along the cells, edges or corners of a mesh."""
    return bool(
        re.fullmatch(
            r"(n_?|num_?|n?mesh\w*?_n?)?(cell|face|edge|node|vertice|vertex|elem(ent)?)s?(_?\d)?"
            r"|ncol(_[a-z])?|grid_size|lndgrid|elementcount|nod2",
            str(dim).lower(),
        )
    )


def are_axes(pair: Positions, dataset: xr.Dataset) -> bool:
    lon, lat = (dataset.variables[name] for name in pair)
    return lon.ndim == lat.ndim == 1 and lon.dims != lat.dims


def in_degrees(angles: xr.DataArray) -> xr.DataArray:
    """Convert to degrees east or north."""
    units = attribute(angles, "units")
    # The s of plain "degrees" is no south.
    if re.fullmatch("degrees?([_ ]?(w|west|south)|[_ s]s)", units.lower()) or units == "degreeS":
        return -1.0 * angles
    degrees = cf_mappings.degrees_in(units) or 1
    return angles if degrees == 1 else degrees * angles.astype(np.float64)


def _is_placed_otherwise(axes: list[xr.Variable], dataset: xr.Dataset) -> bool:
    kinds = {attribute(each, "grid_mapping_name") for each in dataset.variables.values()}
    if kinds - {"", "latitude_longitude"}:
        return True
    pairs = positions_of(None, {axis.dims[0] for axis in axes}, dataset)
    return any(dataset.variables[pair.lon].ndim == 2 for pair in pairs)


def _is_named(name: Hashable, word: str) -> bool:
    return str(name).lower() in _GEOGRAPHIC[word][1].split()


def _is_called(word: str, name: Hashable, axis: xr.Variable) -> bool:
    """Tell a longitude or latitude by any of its names, such as NCL's "g0_lon_1"."""
    if word in (attribute(axis, "standard_name"), attribute(axis, "long_name").lower()):
        return True
    return any(_is_named(part, word) for part in re.findall("[A-Za-z]+", str(name)))


def _fit(pair: Positions, dataset: xr.Dataset) -> bool:
    lon, lat = (dataset.variables[name] for name in pair)
    if lon.ndim == lat.ndim == 2 and lon.dims[0] == lat.dims[0] and is_time(lon.dims[0], dataset):
        return True  # also two axes that move
    return lon.ndim == lat.ndim == 1 or set(lon.dims) == set(lat.dims)


def _candidates(
    word: str, dims: set[Hashable], dataset: xr.Dataset, rotated: bool
) -> Iterator[Hashable]:
    for name, other in dataset.variables.items():
        if not (other.dims and set(other.dims) <= dims) or other.dtype.kind not in "iuf":
            continue
        units, standard_name = attribute(other, "units"), attribute(other, "standard_name")
        by_name, by_units = _is_named(name, word), re.fullmatch(_GEOGRAPHIC[word][0], units.lower())
        if not (by_name or by_units or standard_name == word) or metres_in(units):
            continue
        if standard_name.startswith(("grid_", "projection_")):
            # FLEXPART gives true longitudes the standard name of rotated ones.
            if by_name and by_units and not _tells_of_mapping(dataset):
                yield name
        elif name not in ("rlon", "rlat") and not _is_rotated_axis(name, other, word, rotated):
            yield name


def _tells_of_mapping(dataset: xr.Dataset) -> bool:
    variables = dataset.variables.values()
    return any(
        cf_mappings.is_mapping(each) or attribute(each, "grid_mapping") for each in variables
    )


def _is_rotated_axis(name: Hashable, axis: xr.Variable, word: str, rotated: bool) -> bool:
    """A variable keeps the name of its `rotated` mapping when it is brought to true longitudes."""
    if axis.ndim > 1:
        return False
    if re.search(r"(?<!un)(?<!non-)rotated", attribute(axis, "long_name").lower()):
        return True
    plainly_true = _is_named(name, word) and attribute(axis, "units") not in ("degree", "degrees")
    return rotated and attribute(axis, "standard_name") != word and not plainly_true
