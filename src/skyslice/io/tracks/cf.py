"""CF trajectories in their three layouts, and single ones such as radiosondes and aircraft.

A file need not call itself a trajectory: it is one if longitude and latitude vary along time.
"""

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from skyslice.arrays import Integers
from skyslice.io.tracks import columns as named
from skyslice.io.tracks import faults, positions, tables
from skyslice.io.tracks.columns import Column
from skyslice.io.tracks.faults import Fault, require
from skyslice.io.tracks.netcdf_values import (
    attribute,
    dates_in,
    holds_dates,
    is_numeric,
    numbers_in,
    texts_in,
)
from skyslice.io.tracks.options import Options
from skyslice.tracks.tracks import HEIGHT_REFERENCES, Tracks, as_names

OWN_NAME = "skyslice_name"  # of a variable in `Tracks`; marks the files that `save_tracks` writes

_WITHIN_A_SECOND = re.compile(r"sps\d+")  # a dimension, in NCAR's convention for aircraft

Sizes = dict[Hashable, int]


def recognises(dataset: xr.Dataset) -> bool:
    """Decide from metadata alone."""
    if _declared(dataset):
        return True
    position, time = _position_and_time(dataset)
    if position is None or time is None:
        return False
    along = dataset.variables[time]
    return position.ndim == 1 or (position.ndim == 2 and along.size > 1)


def tracks_in(dataset: xr.Dataset, options: Options) -> Tracks:
    fast = [d for d, size in dataset.sizes.items() if size and _WITHIN_A_SECOND.fullmatch(str(d))]
    dataset = dataset.isel(dict.fromkeys(fast, 0))
    position, time_name = _position_and_time(dataset)
    if position is None:
        raise Fault("it holds no tracks: no longitude and latitude, or x, y and z, share an axis")
    sizes = _point_sizes(dataset, position, time_name)
    faults.check_size(position.size, 3)
    owners, count, instance = _owners(dataset, sizes)
    stored = _stored(dataset, sizes, instance)
    faults.check_size(position.size, len(stored))
    identifier = next((n for n, v in stored.items() if _identifies(n, v, instance)), None)
    names = None if identifier is None else _names_in(stored.pop(identifier))
    with faults.rows_named(lambda row: f"point {row}"):
        columns = {name: _column(name, v, sizes, owners) for name, v in stored.items() if v.ndim}
        time = columns.pop(time_name).values if time_name in columns else None
        exact = OWN_NAME in position.attrs
        if instance is None and names is None and not exact:
            tracks = tables.tracks_of(list(columns.values()), options, time)
            _refuse_snapshot(tracks)
        else:
            tracks = positions.track_of(list(columns.values()), time, options, exact)
            tracks = positions.grouped(tracks, _unpadded(owners, tracks, len(sizes)), count)
            tracks = replace(tracks, names=names)
    return positions.framed(tracks, attribute(dataset, "frame"), attribute(dataset, "center"))


def _declared(dataset: xr.Dataset) -> bool:
    kinds = [
        str(value).lower()
        for name, value in dataset.attrs.items()
        if str(name).lower().replace("_", "") in ("featuretype", "cf:featuretype", "cdmdatatype")
    ]
    roles = [attribute(variable, "cf_role") for variable in dataset.variables.values()]
    return any(kind.startswith("trajectory") for kind in kinds) or "trajectory_id" in roles


def _described(name: Hashable, variable: xr.Variable) -> Column:
    """Return a variable's metadata, as a column with no values."""
    upright = attribute(variable, "axis").upper() == "Z"
    reference = HEIGHT_REFERENCES.get(attribute(variable, "reference"))
    return Column(
        str(variable.attrs.get(OWN_NAME, name)),
        np.empty(0),
        attribute(variable, "units") or attribute(variable, "unit"),
        attribute(variable, "standard_name"),
        reference or attribute(variable, "long_name"),
        attribute(variable, "positive").lower() or "up" * upright,
    )


def _by_precedence(dataset: xr.Dataset) -> list[tuple[Hashable, xr.Variable]]:
    """Of the positions from several instruments, those that are declared coordinates come first."""
    declared = set(dataset.coords) - set(dataset.dims)
    return sorted(dataset.variables.items(), key=lambda item: item[0] not in declared)


def _position_and_time(dataset: xr.Dataset) -> tuple[xr.Variable | None, Hashable | None]:
    """Return a variable that has a value at each point, and the name of the points' time."""
    described = {
        _described(name, variable): variable
        for name, variable in _by_precedence(dataset)
        if is_numeric(variable) and variable.ndim
    }
    exact = any(OWN_NAME in variable.attrs for variable in described.values())
    first, second, *_ = [*positions.roles_of(list(described), exact).values(), None, None]
    if not first or not second or set(described[first].dims) != set(described[second].dims):
        return None, None
    position = described[first]
    return position, named.best(
        ((-v.ndim if name == "time" else 0, _time_rank(name, v), -v.ndim), name)
        for name, v in dataset.variables.items()
        if v.ndim and set(v.dims) <= set(position.dims) and holds_dates(v)
    )


def _time_rank(name: Hashable, variable: xr.Variable) -> int:
    marked = attribute(variable, "standard_name") == "time" or attribute(variable, "axis") == "T"
    return 0 if marked else 1 if str(name).lower() == "time" else 2


def _point_sizes(dataset: xr.Dataset, position: xr.Variable, time: Hashable | None) -> Sizes:
    """Return the dimensions of the points: that of the tracks, if there is one, first."""
    dimensions = list(position.dims)
    if len(set(dimensions)) != len(dimensions) or len(dimensions) > 2:
        raise Fault(f"positions on {dimensions} are a grid, not tracks. Use open_fields")
    if len(dimensions) == 2:
        identified = [
            v.dims
            for v in dataset.variables.values()
            if attribute(v, "cf_role") == "trajectory_id" and v.ndim == 1
        ]
        along = dataset.variables[time].dims if time else ()
        first, second = (_is_vertical(dataset, dimension) for dimension in dimensions)
        stacked = len(along) == 2 and _rows_are_moments(dataset.variables[time], dimensions)
        first = first or (not second and (stacked or _runs_along(dimensions[0], along)))
        if (dimensions[1],) in identified or (not identified and first):
            dimensions.reverse()
    return {dimension: dataset.sizes[dimension] for dimension in dimensions}


def _rows_are_moments(time: xr.Variable, dimensions: list[Hashable]) -> bool:
    first_two = time.transpose(*dimensions)[:2].values
    alike = first_two == first_two[:, :1]
    return len(alike) == 2 and alike.size > 2 and alike.all() and first_two[0, 0] != first_two[1, 0]


def _refuse_snapshot(tracks: Tracks) -> None:
    """A line through parcels in no order has steps as long as their cloud is wide."""
    time = tracks.time
    if len(tracks) > 1 or time is None or len(time) < 20 or (time != time[0]).any():
        return
    places = tracks["lat" if tracks.geographic else "y"][tracks.valid]
    if len(places) > 1 and np.std(np.diff(places)) > 0.7 * np.std(places):
        raise Fault(
            f"its {len(time):,} scattered points are all of one moment, which makes no track. "
            "Join such snapshots first, as xarray.concat(snapshots, 'step') does"
        )


def _is_vertical(dataset: xr.Dataset, dimension: Hashable) -> bool:
    """Soundings on common levels run along those, though their time varies from one to the next."""
    axis = [_described(n, v) for n, v in dataset.variables.items() if n == dimension]
    return bool(named.height(axis) or named.pressure(axis))


def _runs_along(dimension: Hashable, time: tuple[Hashable, ...]) -> bool:
    return time == (dimension,) or str(dimension).lower() in ("time", "obs", "point", "step")


def _owners(dataset: xr.Dataset, sizes: Sizes) -> tuple[Integers, int, Hashable | None]:
    """Return each point's track, the number of tracks, and their dimension."""
    if len(sizes) == 2:
        (instance, count), (_, length) = sizes.items()
        faults.check_size(count, 3)
        return np.repeat(np.arange(count), length), count, instance
    ((along, points),) = sizes.items()
    for name, variable in dataset.variables.items():
        if variable.ndim == 1 and attribute(variable, "sample_dimension") == along:
            faults.check_size(variable.size, 3)
            lengths = np.nan_to_num(numbers_in(variable))
            if lengths.min(initial=0) < 0 or lengths.sum() > points or (lengths % 1).any():
                raise Fault(f"the lengths in {name} do not divide up the {points:,} points")
            owners = np.repeat(np.arange(len(lengths)), lengths.astype(np.int64))
            owners = np.pad(owners, (0, points - len(owners)), constant_values=-1)
            return owners, len(lengths), variable.dims[0]
        if variable.dims == (along,) and (instance := attribute(variable, "instance_dimension")):
            index = numbers_in(variable)
            count = dataset.sizes.get(instance, int(np.fmax.reduce(index, initial=-1)) + 1)
            faults.check_size(count, 3)
            with faults.rows_named(lambda row: f"point {row}"):
                require(~((index < 0) | (index >= count)), f"{name} names none of the tracks")
            return np.nan_to_num(index, nan=-1).astype(np.int64), count, instance
    return np.zeros(points, dtype=np.int64), 1, None


def _stored(
    dataset: xr.Dataset, sizes: Sizes, instance: Hashable | None
) -> dict[Hashable, xr.Variable]:
    """Return the variables that have a value for each point or each track."""
    stored = {}
    for name, variable in _by_precedence(dataset):
        dimensions = set(variable.dims)
        fits = dimensions and (dimensions <= sizes.keys() or dimensions == {instance})
        plain = len(dimensions) == variable.ndim and variable.dtype.kind in "biufMmOSU"
        structural = variable.attrs.keys() & {"sample_dimension", "instance_dimension"}
        if (instance is None and variable.size == 1 and _identifies(name, variable, None)) or (
            fits and plain and not structural
        ):
            stored[name] = variable
    return stored


def _identifies(name: Hashable, variable: xr.Variable, instance: Hashable | None) -> bool:
    per_track = variable.size == 1 if instance is None else variable.dims == (instance,)
    labels = name == instance and not is_numeric(variable) and not holds_dates(variable)
    return per_track and (attribute(variable, "cf_role") == "trajectory_id" or labels)


def _names_in(variable: xr.Variable) -> np.ndarray | None:
    """Numbers that count the tracks from zero say no more than their order does."""
    if is_numeric(variable) and np.array_equal(variable.values.ravel(), np.arange(variable.size)):
        return None
    names = texts_in(variable).ravel()
    return as_names(names) if any(names) else None


def _column(name: Hashable, variable: xr.Variable, sizes: Sizes, owners: Integers) -> Column:
    column = _described(name, variable)
    values: Any = None if OWN_NAME in variable.attrs else dates_in(str(name), variable)
    if variable.dtype.kind == "m":
        values, column = variable.values / np.timedelta64(1, "s"), replace(column, units="s")
    elif values is None:
        values = numbers_in(variable) if is_numeric(variable) else texts_in(variable)
    if not set(variable.dims) <= sizes.keys():
        if not len(values) and len(owners):
            raise Fault("it has points, but no tracks to which they could belong")
        return replace(column, values=values[owners])
    order = [variable.dims.index(each) for each in sizes if each in variable.dims]
    shape = [size if each in variable.dims else 1 for each, size in sizes.items()]
    spread = np.broadcast_to(values.transpose(order).reshape(shape), list(sizes.values()))
    return replace(column, values=spread.flatten())


def _unpadded(owners: Integers, tracks: Tracks, dimensions: int) -> Integers:
    """Drop the points with neither time nor place that fill up the short rows of a table."""
    if dimensions == 1 or tracks.time is None or not len(owners):
        return owners
    empty = (np.isnat(tracks.time) & ~tracks.valid).reshape(owners[-1] + 1, -1)
    padding = np.logical_and.accumulate(empty[:, ::-1], axis=1)[:, ::-1]
    return np.where(padding.ravel(), -1, owners)
