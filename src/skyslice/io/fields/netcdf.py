"""NetCDF files, Zarr stores and xarray data sets, read by the CF conventions and by WRF's."""

import re
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import xarray as xr

from skyslice.base.arrays import Floats
from skyslice.base.errors import FileError
from skyslice.base.units import is_difference, pascals_in, tidy
from skyslice.fields.grid import Window
from skyslice.fields.quantities import WRF_THETA, U, V, sureness
from skyslice.io.fields import repeats, tiles, wrf
from skyslice.io.fields.cf_axes import Axis, attribute, member_axis, time_axis
from skyslice.io.fields.cf_formulas import formula_terms
from skyslice.io.fields.cf_grids import Horizontal, horizontal_of
from skyslice.io.fields.cf_periods import periods_of
from skyslice.io.fields.cf_traits import Traits
from skyslice.io.fields.cf_vertical import vertical_of
from skyslice.io.fields.fill_values import missing_in_field
from skyslice.io.fields.from_grib import has_doubtful_direction, on_grib_levels, with_units
from skyslice.io.fields.pieces import (
    SURFACE,
    Inventory,
    Piece,
    Unusable,
    Vertical,
    Words,
    names_a_difference,
)
from skyslice.io.fields.summed import totals
from skyslice.io.files import InputFile
from skyslice.io.missing_data import MissingData
from skyslice.io.netcdf_decoding import Decoded, cause_of
from skyslice.io.time_units import is_time_unit

_SURFACE_NAMES = (
    r"sp|a?ps|psfc|lnsp|lnps|lsp_log|pres(sure|s)?_?(\d+_)?(surface|sfc)|surface_(air_)?pressure"
)
_SURFACE_WORDS = (
    r"(log(arithm of)? )?(surface (air )?pressure|sfc pressure"
    r"|pressure (at|@) (the )?(ground or water )?surface)"
)
_PRESSURE_NAMES = ("p", "pl", "pres", "press", "pressure", "air_pressure", "pfull", "pmid")
_TEMPERATURES = ("K", "degC", "degF")
_STAGGERED = "_stag"
_BLOCK_VALUES = 2**25  # read at once


@dataclass(frozen=True)
class Origin:
    """What must be held while a data set is read, and what tells whether it has changed."""

    reading: AbstractContextManager[Any]
    check: Callable[[], None] = lambda: None
    file: InputFile | None = None


class Tiled(NamedTuple):
    """A data set that is a cubed sphere's tile."""

    tile: tiles.Tile
    decoded: Decoded
    origin: Origin


def take_inventory(decoded: Decoded, origin: Origin, inventory: Inventory) -> list[Tiled]:
    """Add a data set's variables to `inventory`, reading their coordinates alone.

    If it is a tile, it is returned for `take_tiles`, since its positions may be in another file.
    """
    try:
        tile = tiles.tile_of(decoded.dataset, origin.file.path.name if origin.file else "")
    except (OSError, RuntimeError, ValueError, TypeError):  # each variable will say why
        tile = None
    if not (tile and tile.unplaced):
        _take(decoded, origin, inventory)
    return [Tiled(tile, decoded, origin)] if tile else []


def take_tiles(found: list[Tiled], inventory: Inventory) -> None:
    """Add the tiles that have no positions of their own, once all files have been seen."""
    for tile, decoded, origin in found:
        if not tile.unplaced:
            continue
        with origin.reading:
            try:
                dataset = tiles.placed(tile, [each.tile for each in found])
            except Unusable as reason:
                names = (name for name, each in tile.dataset.data_vars.items() if each.ndim > 1)
                inventory.unusable += [(str(name), "", str(reason)) for name in names]
            else:
                _take(decoded._replace(dataset=dataset), origin, inventory)


def _take(decoded: Decoded, origin: Origin, inventory: Inventory) -> None:
    dataset = wrf.without_surface_level(decoded.dataset)
    reader, pieces = _Reader(dataset, origin, inventory), {}
    reasons = {name: f"it cannot be read: {cause}" for name, cause in decoded.faults.items()}
    bounds = {attribute(variable, "bounds") for variable in dataset.variables.values()}
    for name, stored in dataset.variables.items():
        if name in bounds or (name in dataset.coords and (stored.ndim < 2 or _is_axis(stored))):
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
    ranks = {name: stored.ndim for name, stored in dataset.variables.items()}
    for name in sorted(reasons, key=lambda name: -ranks.get(name, 0)):  # the weather comes first
        inventory.unusable.append((str(name), "", reasons[name]))


def _check_coordinates(variable: xr.Variable, faults: dict[Hashable, str]) -> None:
    """Without a coordinate that was left out, a variable could pass for one at any time."""
    for name in (*variable.dims, *attribute(variable, "coordinates").split()) if faults else ():
        if name in faults:
            raise Unusable(f"its coordinate {name!r} cannot be read: {faults[name]}")


class _Reader:
    def __init__(self, dataset: xr.Dataset, origin: Origin, inventory: Inventory) -> None:
        self._dataset, self._origin, self._inventory = dataset, origin, inventory
        formulas = [formula_terms(variable) for variable in dataset.variables.values()]
        self.terms = {name for terms in formulas for name in terms.values()}
        self._surface_pressures = {terms.get("ps") for terms in formulas}
        self._horizontals: dict[object, Horizontal | str] = {}  # or why there is none
        self._members: dict[object, Axis] = {}
        self._times: dict[object, Axis] = {}
        self._traits = Traits(dataset)

    def piece_of(self, variable: xr.DataArray) -> Piece:
        if variable.dtype.kind not in "iufb" or not variable.size:
            raise Unusable("it holds no numbers")
        if len(set(variable.dims)) < variable.ndim:
            raise Unusable("it lies on one dimension twice")
        plain = {self._unstaggered(dim): dim for dim in variable.dims}
        placement, plane = self._horizontal(variable, set(plain))
        if variable.dims not in self._members:
            self._members[variable.dims] = member_axis(variable)
        time, member = self._time(variable), self._members[variable.dims]
        taken = {*plane, *time.dims, *member.dims, "expver"}
        free = {dim: self._dataset.sizes[dim] for dim in plain if dim not in taken}
        words = _words_of(variable)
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
        missing = missing_in_field(variable.variable)
        origin = self._origin  # the reader would keep its whole inventory alive

        def read(moment: int, member_index: int, window: Window, wanted: slice) -> Floats:
            chosen = variable.variable.isel(
                time.indexers(moment) | member.indexers(member_index) | fixed
            )
            spans, count = placement.spans(window), wanted.stop - wanted.start
            values = np.empty((count, window.rows, window.columns), np.float32)
            each = max(_BLOCK_VALUES // int(np.prod([s.stop - s.start for s in spans])), 1)
            for first in range(0, count, each):
                levels = (
                    slice(wanted.start + first, wanted.start + min(first + each, count)),
                ) * len(upright)
                with origin.reading:
                    try:
                        stored = _load(chosen, order, (*levels, *spans), staggered, missing)
                    except (ValueError, TypeError) as error:
                        cause = cause_of(error)
                        raise FileError(f"{variable.name} cannot be decoded: {cause}") from None
                values[first : first + each] = placement.arrange(stored, window)
            return values

        return Piece(
            words,
            placement.grid,
            vertical,
            time.values,
            member.values,
            read,
            self._origin.check,
            role,
            self._traits.of(variable),
            file=self._origin.file,
            precision=_precision_of(variable),
            read_period=periods_of(variable, self._dataset, time, origin.reading),
        )

    def _unstaggered(self, dim: Any) -> Any:
        plain, sizes = str(dim).removesuffix(_STAGGERED), self._dataset.sizes
        return plain if sizes.get(plain) == sizes[dim] - 1 else dim

    def _horizontal(self, variable: xr.DataArray, dims: set[Any]) -> Horizontal:
        key = (
            frozenset(dims),
            attribute(variable, "grid_mapping"),
            attribute(variable, "coordinates"),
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
        placement, plane = horizontal_of(variable, dims, self._dataset)
        shared = Horizontal(replace(placement, grid=self._inventory.share(placement.grid)), plane)
        wrf.state_heading(shared, self._dataset)
        return shared

    def _time(self, variable: xr.DataArray) -> Axis:
        named = ("initial_time", "forecast_time", "coordinates")
        key = variable.dims, *(attribute(variable, name) for name in named)
        if key not in self._times:
            self._times[key] = time_axis(variable, self._dataset)
        return self._times[key]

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
        partial = re.search("perturbation|deviation|base|anomal", long_name) or (
            name == "p" and "PB" in self._dataset
        )
        return "pressure" if named and pascals_in(units) and not partial else ""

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


def _precision_of(variable: xr.DataArray) -> float:
    """Return the step between the values of a variable that is packed into integers, or else 0."""
    is_packed = np.dtype(variable.encoding.get("dtype", variable.dtype)).kind in "iu"
    scale = np.ravel(variable.attrs.get("scale_factor", variable.encoding.get("scale_factor", 0)))
    return abs(float(scale[0])) if is_packed and scale.size and scale.dtype.kind == "f" else 0.0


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
    chosen: xr.Variable,
    order: list[Any],
    spans: tuple[slice, ...],
    staggered: list[bool],
    missing: MissingData,
) -> Floats:
    """Read spans of the dimensions in `order`, averaging staggered ones to the cells' middles."""
    wider = (slice(s.start, s.stop + more) for s, more in zip(spans, staggered, strict=True))
    part = chosen.isel(dict(zip(order, wider, strict=True)))
    values = part.values.transpose(
        part.get_axis_num([*(d for d in part.dims if d not in order), *order])
    )
    values = missing.masked(values)
    if values.ndim > len(order):
        values = repeats.merged_versions(values)
    for axis in np.flatnonzero(staggered):
        lines = np.moveaxis(values, axis, 0)
        values = np.moveaxis((lines[:-1] + lines[1:]) / 2, 0, axis)
    return values
