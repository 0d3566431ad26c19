"""Tracks from numpy arrays, mappings of arrays, pandas frames and xarray data sets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from skyslice.errors import ArgumentError
from skyslice.io.tracks import faults, netcdf, tables
from skyslice.io.tracks.columns import Column, labelled
from skyslice.io.tracks.options import Options
from skyslice.io.tracks.sheets import values_of
from skyslice.tracks.tracks import Tracks


def read(source: Any, names: Sequence[str] | None, options: Options) -> Tracks:
    if isinstance(source, xr.DataArray):
        source = source.to_dataset(name=source.name or "values", promote_attrs=False)
    if isinstance(source, xr.Dataset):
        with faults.reported_for("The data set"):
            return netcdf.tracks_in(source, options)
    if isinstance(source, pd.DataFrame):
        with faults.reported_for("The data frame"), faults.rows_named(lambda row: f"row {row}"):
            return tables.tracks_of(_columns_of(source), options)
    arrays = source if isinstance(source, Mapping) else _named(source, names)
    with faults.reported_for("The arrays"), faults.rows_named(lambda row: f"point {row}"):
        return _from_arrays(arrays, options)


def _column(label: Any, series: pd.Series) -> Column:
    try:
        column = labelled(label, values_of(series.infer_objects()))
    except TypeError:
        raise ArgumentError(f"{label!r:.40} must hold numbers, times or text.") from None
    return replace(column, units="s") if series.dtype.kind == "m" else column


def _columns_of(frame: pd.DataFrame) -> list[Column]:
    """An index counts as a column if it has a name, or holds times."""
    faults.check_size(*frame.shape)
    columns = [_column(label, series) for label, series in frame.items()]
    for level, name in enumerate(frame.index.names):
        series = pd.Series(frame.index.get_level_values(level))
        if name not in (None, "point", *frame.columns) or series.dtype.kind == "M":
            columns.append(_column("time" if name is None else name, series))
    return columns


def _named(array: np.ndarray, names: Sequence[str] | None) -> dict[str, np.ndarray]:
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    if (
        array.ndim not in (2, 3)
        or not isinstance(names, list | tuple)
        or len(names) != array.shape[-1]
    ):
        raise ArgumentError(
            f"An array of shape {array.shape} must be (points, n) or (tracks, points, n), with n "
            "names in columns=, like columns=['lon', 'lat', 'pressure'] or ['x', 'y', 'z']."
        )
    return {name: array[..., index] for index, name in enumerate(names)}


def _from_arrays(arrays: Mapping[Any, Any], options: Options) -> Tracks:
    try:
        filled = [
            np.ma.filled(each.astype(float), np.nan) if np.ma.is_masked(each) else np.asarray(each)
            for each in arrays.values()
        ]
        *leading, points = shape = np.broadcast_shapes(*(each.shape for each in filled), (1,))
        (count,) = leading or [1]
    except ValueError:
        raise ArgumentError("The arrays must broadcast to (points,) or (tracks, points).") from None
    faults.check_size(count * points, len(filled))
    columns = [
        _column(name, pd.Series(np.broadcast_to(values, shape).ravel()))
        for name, values in zip(arrays, filled, strict=True)
    ]
    tracks = tables.tracks_of(columns, options, divide=not leading)
    return replace(tracks, offsets=np.arange(count + 1) * points, names=None) if leading else tracks
