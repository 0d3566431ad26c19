"""NetCDF files and xarray data sets, read by the CF conventions."""

from contextlib import AbstractContextManager

import numpy as np
import xarray as xr

from skyslice.arrays import Floats
from skyslice.io.fields.assembly import Inventory, Piece, Unusable
from skyslice.io.fields.cf_axes import Axis, attribute, horizontal_axes, member_axis, time_axis
from skyslice.io.fields.cf_vertical import formula_terms, vertical_of
from skyslice.io.fields.lonlat_axes import orient

_SURFACE_PRESSURE_NAMES = {"sp", "ps", "aps", "psfc", "lnsp", "surface_pressure"}
_UNWRITTEN = 1e30  # netCDF fills what was never written with 9.97e36, and need not say so


def take_inventory(
    dataset: xr.Dataset, source: AbstractContextManager[None], inventory: Inventory
) -> None:
    """Add the data set's variables to `inventory`, reading their coordinates alone."""
    named = {formula_terms(dataset[name]).get("ps") for name in dataset.coords}
    times: dict[tuple[object, ...], Axis] = {}
    for name in dataset.variables:
        variable = dataset[name]
        is_surface_pressure = (
            name in named
            or str(name).lower() in _SURFACE_PRESSURE_NAMES
            or attribute(variable, "standard_name") == "surface_air_pressure"
        )
        if variable.ndim < 2 or not (name in dataset.data_vars or is_surface_pressure):
            continue
        try:
            if variable.dims not in times:
                times[variable.dims] = time_axis(variable)
            piece = _piece_of(variable, dataset, times[variable.dims], is_surface_pressure, source)
            inventory.pieces.append(piece)
        except Unusable as reason:
            inventory.unusable[str(name)] = str(reason)


def _piece_of(
    variable: xr.DataArray,
    dataset: xr.Dataset,
    time: Axis,
    is_surface_pressure: bool,
    source: AbstractContextManager[None],
) -> Piece:
    if variable.dtype.kind not in "iufb" or not variable.size:
        raise Unusable("it holds no numbers")
    lon, lat = horizontal_axes(variable)
    orientation, member = orient(lon.values, lat.values), member_axis(variable)
    taken = {*lon.dims, *lat.dims, *time.dims, *member.dims}
    vertical = None if is_surface_pressure else vertical_of(variable, dataset, taken)
    order = (*(vertical.dims if vertical else ()), *lat.dims, *lon.dims)
    others = [dim for dim in variable.dims if dim not in taken and dim not in order]
    if long := [dim for dim in others if variable.sizes[dim] > 1]:
        raise Unusable(f"its axis {long[0]!r} is not understood; select one value along it")

    def read(time_index: int, member_index: int) -> Floats:
        where = time.indexers(time_index) | member.indexers(member_index) | dict.fromkeys(others, 0)
        chosen = variable.variable.isel(where)
        with source:
            values = chosen.values.transpose(chosen.get_axis_num(order))
        values = values.reshape(-1, lat.size, lon.size)
        return orientation.apply(np.where(np.abs(values) < _UNWRITTEN, values, np.nan))

    return Piece(
        name=str(variable.name),
        long_name=attribute(variable, "long_name") or str(variable.name),
        units=attribute(variable, "units"),
        standard_name=attribute(variable, "standard_name"),
        grid=orientation.grid,
        levels=vertical.levels if vertical else None,
        times=time.values,
        members=member.values,
        read=read,
        hybrid=bool(vertical and vertical.hybrid),
    )
