"""Finds the positions of lists of cells in a data set, by the conventions of each kind of model."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import xarray as xr

from skyslice.base import geodesy
from skyslice.base.arrays import Booleans, Floats, Integers
from skyslice.base.units import metres_in
from skyslice.io.fields import cf_mappings
from skyslice.io.fields.cf_axes import attribute, is_time
from skyslice.io.fields.cf_positions import Positions, in_degrees, is_mesh_dimension, positions_of
from skyslice.io.fields.mesh_matching import Places
from skyslice.io.fields.pieces import Unusable

_NAMED = {  # pairs that need no attributes, and where on the mesh they are
    Positions("clon", "clat"): "face",  # ICON
    Positions("elon", "elat"): "edge",
    Positions("vlon", "vlat"): "node",
    Positions("lonCell", "latCell"): "face",  # MPAS
    Positions("lonEdge", "latEdge"): "edge",
    Positions("lonVertex", "latVertex"): "node",
    Positions("grid_center_lon", "grid_center_lat"): "",  # SCRIP
}
_STRUCTURE = re.compile(  # of the grid files of MPAS, ICON, SCRIP and ESMF
    r"(lon|lat|[xyz])(Cell|Edge|Vertex)|indexTo\w+ID|\w+(On|_on_)(Cell|Edge|Vertex)"
    r"|[cev]l(on|at)(_vertices|_bnds)?|l(on|at)(gitude|itude)?_(cell_\w+|edge_centre|vertices)"
    r"|\w+_of_(cell|edge|vertex)|\w*(cell|edge|vertex|vertices)_(index|id|vertices)"
    r"|grid_(center|corner)_l(on|at)|grid_dims|(center|node)Coords|(num)?[eE]lementConn"
    r"|(face|node|edge)_[xyz]|subgrid_\w+_indices|(boundary|bdyMask)(Cell|Edge|Vertex)"
)


class Corners(NamedTuple):
    """The corners of cells: points, and which of them each cell has."""

    lon: Floats
    lat: Floats
    of_cells: Integers  # (cells, corners); −1 for none

    def each(self) -> Iterator[tuple[Floats, Booleans]]:
        """Yield the direction of each cell's first corner, second and so on, and if it has one."""
        points = np.vstack([geodesy.direction(self.lon, self.lat), np.zeros(3)])
        points[~np.isfinite(points).all(axis=1)] = 0
        for chosen in self.of_cells.T:
            found = points[np.where((chosen >= 0) & (chosen < len(self.lon)), chosen, -1)]
            yield found, np.asarray(found.any(axis=1))


@dataclass(frozen=True)
class CellList:
    """The positions along one dimension. Its functions read the data set."""

    dim: Hashable
    places: Callable[[slice], Places]
    corners: Callable[[], Corners] | None = None
    location: str = ""
    topology: str = ""
    names: tuple[Hashable, ...] = ()  # of the variables that hold them, or describe the mesh
    is_repeated: bool = False  # at each time
    is_mesh: bool = True  # or else only a list of places, for all that its variables say

    def read(self, reading: AbstractContextManager[object], stretches: list[slice]) -> Places:
        with reading:
            parts = [self.places(stretch) for stretch in stretches]
        if len(parts) == 1:
            return parts[0]
        lon, lat = np.concatenate(parts, axis=1)
        return lon, lat

    def radii(self, reading: AbstractContextManager[object]) -> Floats:
        """Return the metres from each cell's centre to its farthest corner."""
        assert self.corners
        with reading:
            centres, corners = geodesy.direction(*self.places(slice(None))), self.corners()
        chords = np.zeros(len(centres))
        for corner, exists in corners.each():
            np.maximum(chords, geodesy.lengths(corner - centres) * exists, out=chords)
        return np.asarray(2 * np.arcsin(np.minimum(chords / 2, 1)) * geodesy.EARTH_RADIUS)


def cell_lists(dataset: xr.Dataset) -> list[CellList]:
    """Return the lists of positions, the surest first. Nothing is read."""
    return [*_ugrid(dataset), *_named(dataset), *_esmf(dataset), *_by_attributes(dataset)]


def is_structure(name: Hashable, stored: xr.Variable) -> bool:
    """Tell a variable that only says where cells are, or which touch."""
    role = attribute(stored, "cf_role")
    return role.endswith(("_connectivity", "_topology")) or bool(_STRUCTURE.fullmatch(str(name)))


def _named(dataset: xr.Dataset) -> Iterator[CellList]:
    for pair, location in _NAMED.items():
        if not set(pair) <= dataset.variables.keys() or not (dim := _dim_of(pair, dataset)):
            continue
        if str(dataset.attrs.get("on_a_sphere", "")).strip().upper() == "NO":
            places: Callable[[slice], Places] = _on_a_plane
        else:
            places = partial(_places, dataset, pair, dim, radians=True)
        corners = _bounds(pair, dataset) if location in ("face", "") else None
        if pair.lon == "lonCell" and {"verticesOnCell", "lonVertex", "latVertex"} <= set(
            dataset.variables
        ):
            corners = partial(_mpas_corners, dataset)
        # CDO calls the points of any mesh clon and clat.
        location = "" if pair.lon == "clon" and "CDI" in dataset.attrs else location
        is_repeated = dataset.variables[pair.lon].ndim > 1
        yield CellList(dim, places, corners, location, "", pair, is_repeated)


def _by_attributes(dataset: xr.Dataset) -> Iterator[CellList]:
    for pair in positions_of(None, set(dataset.dims), dataset):
        if dim := _dim_of(pair, dataset):
            places, corners = partial(_places, dataset, pair, dim), _bounds(pair, dataset)
            is_repeated = dataset.variables[pair.lon].ndim > 1
            yield CellList(dim, places, corners, "", "", pair, is_repeated, corners is not None)


def _dim_of(pair: Positions, dataset: xr.Dataset) -> Hashable | None:
    """Return the one dimension of a pair. Files that xarray has joined repeat it at each time."""
    lon, lat = (dataset.variables[name] for name in pair)
    dims = [dim for dim in lon.dims if not is_time(dim, dataset)]
    is_list = lon.dims == lat.dims and len(dims) == 1
    return dims[0] if is_list and (lon.ndim == 1 or is_mesh_dimension(dims[0])) else None


def _places(
    dataset: xr.Dataset, pair: Positions, dim: Hashable, cells: slice, radians: bool = False
) -> Places:
    """With `radians`, angles without units are in radians if their size allows it."""
    parts = [dataset[name].variable.isel({dim: cells}) for name in pair]
    lon, lat = (_steady(part, dim) for part in parts)
    if radians and not cf_mappings.degrees_in(attribute(parts[1], "units")):
        in_range = np.nanmax(np.abs(lat.values)) < 1.5709 and np.nanmax(np.abs(lon.values)) < 6.3
        if in_range:
            return np.degrees(lon.values, dtype=np.float64), np.degrees(lat.values, dtype="f8")
    return _degrees(lon), _degrees(lat)


def _steady(angles: xr.Variable, dim: Hashable) -> xr.Variable:
    """Return positions at the first of their times, which the last must repeat."""
    others = [each for each in angles.dims if each != dim]
    first = angles.isel(dict.fromkeys(others, 0)).to_base_variable().compute()
    if angles.size > first.size:
        last = angles.isel(dict.fromkeys(others, -1)).values
        if not np.allclose(first.values, last, rtol=0, atol=1e-5):
            raise Unusable("its cells move with time; select one time of it")
    return first


def _degrees(angles: xr.Variable) -> Floats:
    return np.asarray(in_degrees(xr.DataArray(angles)).values, np.float64)


def _on_a_plane(cells: slice) -> Places:
    raise Unusable("its mesh lies on a plane, and not on the Earth")


def _bounds(pair: Positions, dataset: xr.Dataset) -> Callable[[], Corners] | None:
    names = []
    for name in pair:
        usual = f"{name}_vertices", f"{name}_bnds", str(name).replace("center", "corner")
        found = [
            each
            for each in (attribute(dataset.variables[name], "bounds"), *usual)
            if each in dataset.variables
            and dataset.variables[each].dims[:-1] == dataset.variables[name].dims[-1:]
            and dataset.variables[each].shape[-1] > 2
        ]
        names += found[:1]
    if len(names) < 2:
        return None

    def corners() -> Corners:
        flat = {}
        for name, bounds in zip(pair, names, strict=True):
            stored = dataset.variables[bounds]
            units = attribute(stored, "units") or attribute(dataset.variables[name], "units")
            flat[name] = xr.Variable("corner", stored.values.ravel(), {"units": units})
        lon, lat = _places(xr.Dataset(flat), pair, "corner", slice(None), radians=pair in _NAMED)
        return Corners(lon, lat, np.arange(len(lon)).reshape(stored.shape))

    return corners


def _mpas_corners(dataset: xr.Dataset) -> Corners:
    """Its lists count from 1, and what follows a cell's last corner may be anything."""
    first = dataset.isel(Time=0) if "Time" in dataset["verticesOnCell"].dims else dataset
    pair = Positions("lonVertex", "latVertex")
    lon, lat = _places(first, pair, first[pair.lon].dims[0], slice(None), radians=True)
    of_cells = _indices(first["verticesOnCell"].values, 1)
    if "nEdgesOnCell" in first.variables:
        of_cells[np.arange(of_cells.shape[1]) >= first["nEdgesOnCell"].values[:, None]] = -1
    return Corners(lon, lat, of_cells)


def _indices(stored: Floats, start: int) -> Integers:
    """Count from 0. xarray has made a declared fill value NaN."""
    return np.where((stored >= start) & (stored < 2**31 - 1), stored - start, -1).astype(np.int64)


def _esmf(dataset: xr.Dataset) -> Iterator[CellList]:
    centres = dataset.variables.get("centerCoords")
    if centres is None or centres.ndim != 2:
        return

    def places(stored: xr.Variable, cells: slice) -> Places:
        lon, lat = _degrees(stored[cells]).T[:2]
        return lon, lat

    def corners() -> Corners:
        stored = dataset.variables["elementConn"]
        of_cells = _indices(stored.values, int(stored.attrs.get("start_index", 1)))
        return Corners(*places(dataset.variables["nodeCoords"], slice(None)), of_cells)

    has_corners = all(
        name in dataset.variables and dataset.variables[name].ndim == 2
        for name in ("elementConn", "nodeCoords")
    )
    yield CellList(centres.dims[0], partial(places, centres), corners if has_corners else None)


def _ugrid(dataset: xr.Dataset) -> Iterator[CellList]:
    for name, topology in dataset.variables.items():
        if attribute(topology, "cf_role") == "mesh_topology":
            yield from _Topology(str(name), topology, dataset).lists()


class _Topology:
    """A mesh as UGRID describes it."""

    def __init__(self, name: str, stored: xr.Variable, dataset: xr.Dataset) -> None:
        self._name, self._stored, self._dataset = name, stored, dataset

    def lists(self) -> Iterator[CellList]:
        keys = (k for k in self._stored.attrs if k.endswith(("_coordinates", "_connectivity")))
        names = tuple(name for key in keys for name in attribute(self._stored, key).split())
        for location in ("face", "node", "edge"):
            pair, links = self._pair(location), self._links(location)
            corners = partial(self._corners, links) if links is not None else None
            if pair:
                dim, places = self._dataset[pair.lon].dims[0], partial(self._places, pair)
            elif corners and links is not None:
                dim, places = links.dims[0], partial(self._middles, links)
            else:
                continue
            corners = corners if location == "face" else None
            yield CellList(dim, places, corners, location, self._name, names)

    def _pair(self, location: str) -> Positions | None:
        """Return the longitude and latitude, or else the x and y, of those that it lists."""
        variables = self._dataset.variables
        names = attribute(self._stored, f"{location}_coordinates").split()
        names = [name for name in names if name in variables and variables[name].ndim == 1]
        if len(names) < 2:
            return None
        listed = xr.Dataset({name: variables[name] for name in names})
        if pairs := positions_of(None, set(listed.dims), listed):
            return pairs[0]
        return Positions(*(names[1::-1] if "lat" in names[0].lower() else names[:2]))

    def _links(self, location: str) -> xr.Variable | None:
        """Return the nodes of each face or edge, if the file has both."""
        name = attribute(self._stored, f"{location}_node_connectivity")
        links = self._dataset.variables.get(name)
        if links is None or links.ndim != 2 or not self._pair("node"):
            return None
        return (
            links.T if links.dims[1] == attribute(self._stored, f"{location}_dimension") else links
        )

    def _places(self, pair: Positions, cells: slice) -> Places:
        x, y = (self._dataset[name] for name in pair)
        if not (metres_in(attribute(x, "units")) or "projection" in attribute(x, "standard_name")):
            return _places(self._dataset, pair, x.dims[0], cells)
        names = [n for n, each in self._dataset.variables.items() if cf_mappings.is_mapping(each)]
        if len(names) != 1:
            raise Unusable(f"its mesh {self._name!r} has x and y, and no one grid_mapping for them")
        mapping = cf_mappings.read_mapping(self._dataset[names[0]], self._dataset)
        return mapping.projection.inverse(mapping.metres(x[cells], 0), mapping.metres(y[cells], 1))

    def _corners(self, links: xr.Variable) -> Corners:
        nodes = self._pair("node")
        assert nodes
        of_cells = _indices(links.values, int(links.attrs.get("start_index", 0)))
        return Corners(*self._places(nodes, slice(None)), of_cells)

    def _middles(self, links: xr.Variable, cells: slice) -> Places:
        """Return the mean of each cell's nodes. One that is repeated as padding counts once."""
        corners = self._corners(links[cells])
        of_cells = corners.of_cells
        is_repeat = (of_cells[:, 1:] == of_cells[:, :-1]) | (of_cells[:, 1:] == of_cells[:, :1])
        of_cells[:, 1:][is_repeat] = -1
        total = np.zeros((len(of_cells), 3))
        for corner, _ in corners.each():
            total += corner
        if not total.any(axis=1).all():
            raise Unusable(f"some cells of its mesh {self._name!r} have no nodes")
        return geodesy.lonlat_of(total)
