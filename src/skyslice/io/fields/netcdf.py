"""NetCDF files, Zarr stores and xarray data sets, read by the CF conventions and by WRF's."""

import math
import re
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import xarray as xr

from skyslice.base.arrays import Floats
from skyslice.base.errors import FileError
from skyslice.base.units import is_difference, pascals_in, tidy
from skyslice.fields.grid import Grid, Window, coincide
from skyslice.fields.quantities import WRF_THETA, U, V, sureness
from skyslice.io.fields import flexpart, mpas, nests, repeats, saturations, tiles, wrf
from skyslice.io.fields.boxes import Box
from skyslice.io.fields.cell_lists import Storage
from skyslice.io.fields.cf_axes import Axis, attribute, dates_of, member_axis, time_axis
from skyslice.io.fields.cf_formulas import formula_terms
from skyslice.io.fields.cf_grids import Course, Faces, Horizontal, horizontal_of
from skyslice.io.fields.cf_meshes import DatasetMeshes
from skyslice.io.fields.cf_periods import PeriodReader, periods_of
from skyslice.io.fields.cf_traits import Traits
from skyslice.io.fields.cf_vertical import vertical_of
from skyslice.io.fields.cf_zonal import circles_of, is_zonal
from skyslice.io.fields.chunks import BLOCK_VALUES, ChunkedVariable, chunks_of
from skyslice.io.fields.fill_values import missing_in_field
from skyslice.io.fields.findings import Findings
from skyslice.io.fields.from_grib import has_doubtful_direction, on_grib_levels, with_units
from skyslice.io.fields.pieces import (
    SURFACE,
    Moment,
    Piece,
    SeriesReader,
    Unusable,
    Vertical,
    Words,
    names_a_difference,
)
from skyslice.io.fields.placements import Circles, Rectangle
from skyslice.io.fields.summed import totals
from skyslice.io.files import InputFile
from skyslice.io.netcdf_decoding import Decoded, cause_of
from skyslice.io.netcdf_files import held_open
from skyslice.io.time_units import is_time_unit

_SURFACE_NAMES = (
    r"sp|a?ps|psfc|lnsp|lnps|lsp_log|pres(sure|s)?_?(\d+_)?(surface|sfc)|surface_(air_)?pressure"
)
_SURFACE_WORDS = (
    r"(log(arithm of)? )?(surface (air )?pressure|sfc pressure"
    r"|pressure (at|@) (the )?(ground or water )?surface)"
)
_PRESSURE_NAMES = ("p", "pl", "pres", "press", "pressure", "air_pressure", "pfull", "pmid", "p_mid")
_TEMPERATURES = ("K", "degC", "degF")
_STAGGERED = "_stag"


@dataclass(frozen=True)
class Origin:
    """What must be held while a data set is read, and what tells whether it has changed."""

    reading: AbstractContextManager[Any]
    check: Callable[[], None] = lambda: None
    file: InputFile | None = None


class _OnNeed(ExitStack):
    """Holds what a data set is read under, from the first read that the cache cannot answer."""

    def __init__(self, reading: AbstractContextManager[object]) -> None:
        super().__init__()
        self._waiting = [reading]

    def open(self) -> None:
        if self._waiting:
            self.enter_context(self._waiting.pop())


class Tiled(NamedTuple):
    """A data set that is a cubed sphere's tile."""

    tile: tiles.Tile
    decoded: Decoded
    origin: Origin


def take_inventory(decoded: Decoded, origin: Origin, inventory: Findings) -> list[Tiled]:
    """Add a data set's variables to `inventory`, reading their coordinates alone.

    A tile is returned for `take_tiles` instead, since the rest of its grid is in other files.
    """
    name = origin.file.path.name if origin.file else ""
    try:
        tile = tiles.tile_of(decoded.dataset, name, origin.reading)
    except (OSError, RuntimeError, ValueError, TypeError):  # each variable will say why
        tile = None
    if tile:
        return [Tiled(tile, decoded, origin)]
    take_variables(decoded, origin, inventory)
    return []


def take_variables(
    decoded: Decoded, origin: Origin, inventory: Findings, tile: Horizontal | None = None
) -> None:
    """`tile` places the variables that lie on its dimensions."""
    dataset = mpas.described(wrf.without_surface_level(decoded.dataset))
    reader, pieces = _Reader(dataset, origin, inventory, tile), {}
    first_new = len(inventory.pieces)
    reasons = {name: f"it cannot be read: {cause}" for name, cause in decoded.faults.items()}
    bounds = {attribute(variable, "bounds") for variable in dataset.variables.values()}
    for name, stored in dataset.variables.items():
        if name in bounds or (name in dataset.coords and not _may_be_field(stored)):
            continue
        if reader.meshes.describes(name, stored):
            continue
        try:
            _check_coordinates(stored, decoded.faults)
            variable = dataset[name]
            pieces[name] = reader.piece_of(variable)
            inventory.pieces += on_grib_levels(pieces[name], variable)
        except Unusable as reason:
            if stored.ndim > 1 or (name not in reader.terms and stored.ndim):
                reasons[name] = str(reason)
        except Exception as error:  # xarray and the libraries under it raise a dozen kinds
            reasons[name] = f"it or its coordinates cannot be read: {cause_of(error)}"
    inventory.pieces += totals(pieces, dataset)
    inventory.pieces += mpas.combined(pieces, dataset)
    new = flexpart.in_layers(inventory.pieces[first_new:], dataset)
    inventory.pieces[first_new:] = reader.at_their_positions(new)
    ranks = {name: stored.ndim for name, stored in dataset.variables.items()}
    for name in sorted(reasons, key=lambda name: -ranks.get(name, 0)):  # the weather comes first
        inventory.unusable.append((str(name), "", reasons[name]))


def _check_coordinates(variable: xr.Variable, faults: dict[Hashable, str]) -> None:
    """Without a coordinate that was left out, a variable could pass for one at any time."""
    for name in (*variable.dims, *attribute(variable, "coordinates").split()) if faults else ():
        if name in faults:
            raise Unusable(f"its coordinate {name!r} cannot be read: {faults[name]}")


class _Reader:
    def __init__(
        self, dataset: xr.Dataset, origin: Origin, inventory: Findings, tile: Horizontal | None
    ) -> None:
        self._dataset, self._origin, self._inventory, self._tile = dataset, origin, inventory, tile
        holder = str(origin.file or f"data set {inventory.count_dataset()}")
        self.meshes = DatasetMeshes(dataset, holder, origin.reading, inventory)
        self._moving: dict[int, dict[Moment, Grid]] = {}  # by the identity of the first position
        self._courses: dict[object, Horizontal] = {}
        formulas = [formula_terms(variable) for variable in dataset.variables.values()]
        self.terms = {name for terms in formulas for name in terms.values()}
        self._surface_pressures = {terms.get("ps") for terms in formulas}
        self._horizontals: dict[object, Horizontal | str] = {}  # or why there is none
        self._members: dict[object, Axis] = {}
        self._times: dict[object, Axis] = {}
        self._dates: dict[Hashable, xr.Variable] = {}
        self._periods: dict[Hashable, PeriodReader] = {}
        self._traits = Traits(dataset)

    def piece_of(self, variable: xr.DataArray) -> Piece:
        if variable.dtype.kind not in "iufb" or not variable.size:
            raise Unusable("it holds no numbers")
        if len(set(variable.dims)) < variable.ndim:
            raise Unusable("it lies on one dimension twice")
        plain = {self._unstaggered(dim): dim for dim in variable.dims}
        placement, plane, course = self._horizontal(variable, set(plain))
        if variable.dims not in self._members:
            self._members[variable.dims] = member_axis(variable)
        time, member = self._time(variable), self._members[variable.dims]
        if course:
            self._follow(course, time)
        taken = {*plane, *time.dims, *member.dims, "expver"}
        free = {dim: self._dataset.sizes[dim] for dim in plain if dim not in taken}
        words = saturations.of_netcdf(_words_of(variable), variable.attrs, self._dataset.attrs)
        if has_doubtful_direction(variable, self._dataset, placement.grid):
            words = words._replace(standard_name="")
        role = self._role(variable, words)
        vertical, upright = vertical_of(variable, self._dataset, free)
        fixed = {plain[dim]: 0 for dim in free if dim not in upright}
        if self._is_ground_on_levels(variable, role, vertical):
            fixed |= {plain[dim]: int(vertical.labels.argmin()) for dim in upright}
            vertical, upright = SURFACE, ()
        elif role == "surface pressure" and upright:
            role = ""
        order = [plain[dim] for dim in (*upright, *plane)]
        staggered = [plain[dim] != dim for dim in (*upright, *plane)]
        along_time = time.dims[0] if len(time.dims) == 1 else None
        missing, sizes = missing_in_field(variable.variable), dict(variable.sizes)
        chunked = ChunkedVariable(variable.variable, missing, [plain[d] for d in plane], along_time)
        origin = self._origin  # the reader would keep its whole inventory alive
        chunks = chunks_of(variable.variable)
        level_chunk = chunks.get(plain[upright[0]], 1) if upright else 1
        levels_last = bool(upright) and variable.dims[-1] == plain[upright[0]]

        def read(moment: int, member_index: int, window: Window, wanted: slice) -> Floats:
            return read_steps(moment, member_index, window, wanted, 1)[0]

        def read_steps(
            moment: int,
            member_index: int,
            window: Window,
            wanted: slice,
            count: int,
            is_lent: bool = False,
        ) -> Floats:
            """Read so many steps along time. What `is_lent` may be no copy."""
            at = time.indexers(moment) | member.indexers(member_index) | fixed
            steps = []
            if count > 1:
                first = at.pop(along_time)
                steps = [slice(first, first + count)]
            dims, halved = [*time.dims[: len(steps)], *order], [False] * len(steps) + staggered
            shape = count, wanted.stop - wanted.start, window.rows, window.columns
            storage = Storage(shape[1], chunks.get(plain[plane[0]], 1))
            if levels_last:  # a cell's column is in one piece
                storage = storage._replace(most_cells=BLOCK_VALUES // shape[1])
            values = np.empty(0, np.float32)
            with _OnNeed(origin.reading) as file:
                in_box = partial(chunked.read, open_file=file.open)
                for spans, columns, arrange in placement.blocks(window, storage):
                    each = BLOCK_VALUES // math.prod([int(s.stop - s.start) for s in spans])
                    for part in _level_blocks(wanted, each, level_chunk):
                        levels = (part,) * len(upright)
                        along = dict(zip(dims, (*steps, *levels, *spans), strict=True))
                        try:
                            stored = _load(in_box, sizes, at, along, halved)
                        except (ValueError, TypeError) as error:
                            cause = cause_of(error)
                            raise FileError(f"{variable.name} cannot be decoded: {cause}") from None
                        among = slice(part.start - wanted.start, part.stop - wanted.start)
                        block = arrange(stored)
                        block = block.reshape(count, -1, *block.shape[-2:])
                        if is_lent and block.shape == shape:
                            return block.astype(np.float32, copy=False)
                        values = values if values.size else np.empty(shape, np.float32)
                        values[:, among, :, columns] = block
            return values.reshape(shape)

        is_series = len(time.dims) == 1 and len(time.places) == variable.sizes[time.dims[0]]
        several = partial(read_steps, is_lent=True)

        return Piece(
            words,
            placement.grid,
            vertical,
            time.values,
            tuple(member.values),
            SeriesReader(read, several, held_open) if is_series else read,
            self._origin.check,
            role,
            self._traits.of(variable),
            file=self._origin.file,
            precision=_precision_of(variable),
            read_period=periods_of(variable, self._dataset, time, origin.reading, self._periods),
            reads_windows=chunked.reads_windows,
            steps_a_chunk=chunked.steps_a_chunk,
        )

    def _unstaggered(self, dim: Any) -> Any:
        plain, sizes = str(dim).removesuffix(_STAGGERED), self._dataset.sizes
        return plain if sizes.get(plain) == sizes[dim] - 1 else dim

    def _horizontal(self, variable: xr.DataArray, dims: set[Any]) -> Horizontal:
        key = (
            frozenset(dims),
            attribute(variable, "grid_mapping"),
            attribute(variable, "coordinates"),
            is_zonal(variable),
        )
        if key not in self._horizontals:
            try:
                self._horizontals[key] = self._placed(variable, dims)
            except Unusable as reason:
                self._horizontals[key] = str(reason)
        if isinstance(found := self._horizontals[key], str):
            raise Unusable(found)
        return found

    def _placed(self, variable: xr.DataArray, dims: set[Hashable]) -> Horizontal:
        if self._tile and dims.issuperset(self._tile.dims):
            return self._tile
        found = (
            self.meshes.repeated(variable, dims)
            or horizontal_of(variable, dims, self._dataset)
            or self.meshes.horizontal_of(variable, dims)
            or circles_of(variable)
        )
        if found is None:
            raise Unusable(
                "it is no map: it has neither longitude and latitude, nor x and y with a "
                "grid_mapping"
            )
        if isinstance(found, Faces):
            return self.meshes.on_faces(found)
        if found.course:
            return self._on_course(found, found.course)
        if not isinstance(found.placement, Rectangle | Circles):
            return found
        shared = replace(found.placement, grid=self._inventory.share(found.placement.grid))
        if isinstance(shared, Rectangle):
            self._describe(shared, found.dims, self._dataset)
        return found._replace(placement=shared)

    def _describe(self, placement: Rectangle, plane: tuple[Hashable, ...], at: xr.Dataset) -> None:
        wrf.state_heading(placement, plane, at)
        if projection := wrf.projection_of(at):
            self._inventory.movements.projections[placement.grid] = projection

    def _on_course(self, found: Horizontal, course: Course) -> Horizontal:
        """Variables that name different coordinates may yet move together."""
        known = self._courses.get(found.dims)
        if known and coincide(known.placement.grid, found.placement.grid):
            return known
        for step, placement in enumerate(course.positions):
            self._describe(placement, found.dims, self._dataset.isel({course.dim: step}))
        grids = dict.fromkeys(placement.grid for placement in course.positions)
        self._inventory.movements.courses.append(list(grids))
        self._courses[found.dims] = found
        return found

    def _follow(self, course: Course, time: Axis) -> None:
        if course.dim not in time.dims:
            raise Unusable(f"its grid moves with time, and its axis {course.dim!r} gives no dates")
        grids = self._moving.setdefault(id(course.positions[0].grid), {})
        for index, moment in enumerate(time.values):
            grids[moment] = course.positions[time.indexers(index)[course.dim]].grid

    def at_their_positions(self, pieces: list[Piece]) -> list[Piece]:
        """Part the pieces whose grid moves, which so far all have its first position."""
        parted = []
        for piece in pieces:
            grids = self._moving.get(id(piece.grid))
            parted += nests.at_each_position(piece, grids) if grids else [piece]
        return parted

    def _time(self, variable: xr.DataArray) -> Axis:
        named = ("initial_time", "forecast_time", "coordinates")
        key = variable.dims, *(attribute(variable, name) for name in named)
        if key not in self._times:
            found = time_axis(variable, self._dataset, self._dates_of)
            same = (axis.values for axis in self._times.values() if axis.values == found.values)
            self._times[key] = replace(found, values=next(same, found.values))
        return self._times[key]

    def _dates_of(self, coordinate: xr.DataArray) -> xr.Variable:
        if coordinate.name not in self._dates:
            self._dates[coordinate.name] = dates_of(coordinate)
        return self._dates[coordinate.name]

    def _role(
        self, variable: xr.DataArray, words: Words
    ) -> Literal["", "pressure", "surface pressure"]:
        if words.difference:
            return ""
        name, long_name, units, standard_name = (word.lower() for word in words[:4])
        if (
            variable.name in self._surface_pressures
            or standard_name == "surface_air_pressure"
            or re.fullmatch(_SURFACE_NAMES, name)
            or re.fullmatch(_SURFACE_WORDS, long_name.replace("_", " "))
        ):
            return "surface pressure"
        named = standard_name == "air_pressure" or name in _PRESSURE_NAMES
        is_part = re.search("perturbation|deviation|base|anomal", long_name) or (
            name == "p" and "PB" in self._dataset
        )
        return "pressure" if named and pascals_in(units) and not is_part else ""

    def _is_ground_on_levels(self, variable: xr.DataArray, role: str, vertical: Vertical) -> bool:
        """ECMWF puts lnsp and the ground's geopotential on level 1, and the rest is missing."""
        if role == "surface pressure":
            return vertical.family != "pl" or len(vertical.labels) == 1
        on_model_levels = vertical.family == "ml" or vertical.model_levels
        if variable.name != "z" or not on_model_levels or vertical.labels[0] != 1:
            return False
        dims = [dim for dim in variable.dims if variable.sizes[dim] == len(vertical.labels) > 1]
        column = variable.variable.isel({dim: 0 for dim in variable.dims if dim not in dims[:1]})
        return bool(dims) and bool(np.isnan(column.values[1:]).all())


def _level_blocks(wanted: slice, most: int, chunk: int) -> list[slice]:
    """Part levels into blocks of about `most`, which end where the file's chunks do."""
    if most >= wanted.stop - wanted.start:
        return [wanted]
    step = max(most // chunk, 1) * chunk
    cuts = [wanted.start, *range((wanted.start // step + 1) * step, wanted.stop, step), wanted.stop]
    return [slice(first, end) for first, end in pairwise(cuts)]


def _precision_of(variable: xr.DataArray) -> float:
    """Return the step between the values of a variable that is packed into integers, or else 0."""
    is_packed = np.dtype(variable.encoding.get("dtype", variable.dtype)).kind in "iu"
    scale = np.ravel(variable.attrs.get("scale_factor", variable.encoding.get("scale_factor", 0)))
    return abs(float(scale[0])) if is_packed and scale.size and scale.dtype.kind == "f" else 0.0


def _may_be_field(coordinate: xr.Variable) -> bool:
    """On a mesh, the ground under an array of `Field.to_xarray` has one dimension."""
    if coordinate.ndim == 1:
        return attribute(coordinate, "standard_name") in (
            "surface_air_pressure",
            "surface_altitude",
        )
    return coordinate.ndim > 1 and not _is_axis(coordinate)


def _is_axis(stored: xr.Variable) -> bool:
    units = attribute(stored, "units")
    return stored.dtype.kind in "MmO" or units.startswith("degree") or is_time_unit(units)


def _words_of(variable: xr.DataArray) -> Words:
    name, standard_name = str(variable.name), attribute(variable, "standard_name")
    standard_name = "" if standard_name == "unknown" else standard_name
    long_name = attribute(variable, "long_name") or attribute(variable, "description")
    if " " not in long_name:  # GEOS joins its words as a standard name does
        long_name = (long_name or standard_name).replace("_", " ") or name
    if long_name.isupper() and " " in long_name:
        long_name = long_name.capitalize()
    if re.match("perturbation potential temp", long_name.lower()):
        standard_name = WRF_THETA
    words = with_units(Words(name, long_name, attribute(variable, "units"), standard_name))
    stated = (
        attribute(variable, key) for key in ("standard_name", "units_metadata", "cell_methods")
    )
    difference = standard_name == WRF_THETA or is_difference(words.units, *stated)
    if tidy(words.units) in _TEMPERATURES and not attribute(variable, "units_metadata"):
        difference |= names_a_difference(words.long_name)
    words = words._replace(difference=difference)
    return words._replace(standard_name=_name_of_wind(words, variable) or standard_name)


def _name_of_wind(words: Words, variable: xr.DataArray) -> str:
    """Return a component's standard name, if cfgrib or WRF tells which way it runs."""
    if relative := attribute(variable, "GRIB_uvRelativeToGrid"):  # cfgrib names them all eastward
        for quantity, axis, way in ((U, "x", "eastward"), (V, "y", "northward")):
            if sureness(words, quantity):
                return f"{axis if relative == '1' else way}_wind"
    if words.name in ("U10", "V10", "UU", "VV") and "stagger" in variable.attrs:
        return "x_wind" if words.name[0] == "U" else "y_wind"
    return ""


def _load(
    read: Callable[[Box], Floats],
    sizes: dict[Hashable, int],
    at: dict[Hashable, int],
    along: dict[Hashable, slice],
    staggered: list[bool],
) -> Floats:
    """Read `along` some dimensions, in their order, and `at` an index of others.

    Staggered ones are averaged to the cells' middles.
    """
    spans = {dim: range(size) for dim, size in sizes.items()}
    spans |= {dim: range(index, index + 1) for dim, index in at.items()}
    for (dim, span), more in zip(along.items(), staggered, strict=True):
        spans[dim] = range(span.start, span.stop + more)
    values = read(tuple(spans.values()))[tuple([0 if d in at else slice(None) for d in sizes])]
    left = [dim for dim in sizes if dim not in at]
    versions = [axis for axis, dim in enumerate(left) if dim not in along]
    values = values.transpose([*versions, *map(left.index, along)])
    if versions:
        values = repeats.merged_versions(values)
    for axis in np.flatnonzero(staggered):
        lines = np.moveaxis(values, axis, 0)
        values = np.moveaxis((lines[:-1] + lines[1:]) / 2, 0, axis)
    return values
