"""Horizontal grids. Sections know a grid only as a map between indices and geography."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from skyslice.base.arrays import Floats, Integers, as_floats
from skyslice.base.errors import ArgumentError
from skyslice.base.geodesy import (
    EARTH_RADIUS,
    METRES_PER_DEGREE,
    direction,
    format_latitude,
    format_longitude,
)

_BLOCK = 64  # grid points
_EDGE_TOLERANCE = 2e-5  # degrees: coordinates stored as float32 still meet the typed value


class Region(NamedTuple):
    """A box in degrees, with west <= east <= west + 360."""

    west: float
    east: float
    south: float
    north: float

    def __str__(self) -> str:
        latitudes = f"{format_latitude(self.south)} to {format_latitude(self.north)}"
        if self.east - self.west >= 360:
            return f"all longitudes, {latitudes}"
        return f"{format_longitude(self.west)} to {format_longitude(self.east)}, {latitudes}"


def as_region(value: Any) -> Region | None:
    """Check a user's (west, east, south, north). East of less than west crosses the date line."""
    if value is None:
        return None
    box = as_floats("region", value, "degree")
    if box.shape != (4,) or not (np.isfinite(box).all() and -90 <= box[2] < box[3] <= 90):
        raise ArgumentError(
            f"region must be (west, east, south, north) in degrees, south first, not {value!r}."
        )
    west, east, south, north = box.tolist()
    width = min(east - west, 360) if east >= west else (east - west) % 360
    return Region(west, west + width, south, north)


class Window(NamedTuple):
    """A block of grid points. Its columns continue past the last one, round to the first."""

    first_column: int
    first_row: int
    columns: int
    rows: int

    def indices(self, grid: "Grid") -> tuple[Integers, Integers]:
        """Return its rows and its columns."""
        columns = (self.first_column + np.arange(self.columns)) % grid.shape[1]
        return self.first_row + np.arange(self.rows), columns

    def take(self, values: Floats) -> Floats:
        """Cut it out of the last two axes."""
        rows = values[..., self.first_row : self.first_row + self.rows, :]
        if self.first_column + self.columns <= values.shape[-1]:
            return rows[..., self.first_column : self.first_column + self.columns]
        return rows.take(self.first_column + np.arange(self.columns), axis=-1, mode="wrap")


class Grid(Protocol):
    """Where the columns of a field stand. Equal grids compare equal."""

    def __hash__(self) -> int: ...

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""

    @property
    def periodic(self) -> bool:
        """Whether the first column follows the last."""

    @property
    def spacing(self) -> float:
        """The typical distance between neighbours, in metres."""

    @property
    def crs(self) -> Any:
        """The pyproj CRS in which it is a rectangle, or None for lon/lat or an unknown one."""

    def locate(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        """Return the fractional column and row of places: both NaN outside the grid."""

    def lonlat(self, column: Floats, row: Floats) -> tuple[Floats, Floats]:
        """Invert `locate`. Longitude is continuous, unless the grid holds a pole."""

    def window(self, region: Region | None) -> Window:
        """Return the block of the points in `region`, or of all points."""

    def extent(self, window: Window) -> Region:
        """Return the box round a block of points."""

    def coordinates(self, window: Window) -> tuple[tuple[str, str], dict[str, Any]]:
        """Return xarray dimensions and coordinates for a block of points."""


@dataclass(frozen=True, eq=False)
class LonLatGrid:
    """A regular or Gaussian grid: `lon` and `lat` ascend, and `lon` spans under 360°."""

    lon: Floats
    lat: Floats

    crs = None

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, LonLatGrid)
            and np.array_equal(self.lon, other.lon)
            and np.array_equal(self.lat, other.lat)
        )

    def __hash__(self) -> int:
        return hash(self.shape)

    def __str__(self) -> str:
        return f"{len(self.lon)}×{len(self.lat)} lon/lat, {self.extent(self.window(None))}"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.lat), len(self.lon)

    @cached_property
    def periodic(self) -> bool:
        gap = self.lon[0] + 360 - self.lon[-1]
        return len(self.lon) > 2 and bool(gap < 1.01 * np.diff(self.lon).max())

    @cached_property
    def spacing(self) -> float:
        steps = [np.median(np.diff(axis)) for axis in (self.lon, self.lat) if len(axis) > 1]
        return float(min(steps, default=1.0) * METRES_PER_DEGREE)

    @cached_property
    def _closed_lon(self) -> Floats:
        return np.append(self.lon, self.lon[0] + 360) if self.periodic else self.lon

    def locate(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        lon = lon - 360 * np.floor((lon - self.lon[0] + _EDGE_TOLERANCE) / 360)
        column, row = _index_of(lon, self._closed_lon), _index_of(lat, self.lat)
        outside = np.isnan(column + row)
        return np.where(outside, np.nan, column % len(self.lon)), np.where(outside, np.nan, row)

    def lonlat(self, column: Floats, row: Floats) -> tuple[Floats, Floats]:
        turns = np.floor(np.divide(column, len(self.lon))) if self.periodic else 0
        axis = self._closed_lon
        lon = np.interp(column - turns * len(self.lon), np.arange(len(axis)), axis) + 360 * turns
        lon, lat = np.broadcast_arrays(lon, np.interp(row, np.arange(len(self.lat)), self.lat))
        return lon, lat

    def window(self, region: Region | None) -> Window:
        if region is None:
            return whole(self)
        margin = _EDGE_TOLERANCE
        rows = np.flatnonzero(
            (self.lat >= region.south - margin) & (self.lat <= region.north + margin)
        )
        eastward = (self.lon - region.west + margin) % 360
        columns = np.flatnonzero(eastward <= region.east - region.west + 2 * margin)
        if len(rows) < 2 or len(columns) < 2:
            raise region_too_small(region, self)
        if not self.periodic:  # a region that meets both ends takes in what lies between
            return Window(int(columns[0]), int(rows[0]), int(np.ptp(columns)) + 1, len(rows))
        return Window(int(np.argmin(eastward)), int(rows[0]), len(columns), len(rows))

    def extent(self, window: Window) -> Region:
        closed = self.periodic and window.columns == len(self.lon)
        lon, lat = self.lonlat(
            window.first_column + np.array([0.0, window.columns - 1 + closed]),
            window.first_row + np.array([0.0, window.rows - 1]),
        )
        east = lon[0] + 360 if closed else lon[1]
        return Region(float(lon[0]), float(east), float(lat[0]), float(lat[1]))

    def coordinates(self, window: Window) -> tuple[tuple[str, str], dict[str, Any]]:
        lon, _ = self.lonlat(window.first_column + np.arange(float(window.columns)), np.zeros(1))
        lat = self.lat[window.first_row : window.first_row + window.rows]
        return ("lat", "lon"), {
            "lon": ("lon", lon - 360 * (lon[-1] > 360), {"units": "degrees_east"}),
            "lat": ("lat", lat, {"units": "degrees_north"}),
        }


class Stencil(NamedTuple):
    """The four grid points round each of some places, for bilinear interpolation.

    A place on a grid line names that line twice, so a missing neighbour cannot spoil it.
    """

    columns: Integers  # (2, n); -1 outside the grid
    rows: Integers  # (2, n)
    across: Floats  # (n,): the weight of the second column
    upward: Floats  # (n,): the weight of the second row

    def window(self, grid: Grid) -> Window:
        """Return a block that holds the points. Its sides move in steps, so that it is reused."""
        inside = self.columns[0] >= 0
        if not inside.any():
            return Window(0, 0, 1, 1)
        blocks = np.unique(self.columns[:, inside] // _BLOCK)
        if grid.periodic:  # start after the widest gap
            count = -(-grid.shape[1] // _BLOCK)
            blocks = np.roll(blocks, -np.diff(blocks, prepend=blocks[-1] - count).argmax())
        first, end = int(blocks[0]) * _BLOCK, min(int(blocks[-1] + 1) * _BLOCK, grid.shape[1])
        low, high = self.rows[:, inside].min() // _BLOCK, self.rows[:, inside].max() // _BLOCK
        rows = min(int(high + 1) * _BLOCK, grid.shape[0]) - int(low) * _BLOCK
        return Window(first, int(low) * _BLOCK, (end - first - 1) % grid.shape[1] + 1, rows)

    def take(self, chosen: Integers) -> "Stencil":
        columns, rows = self.columns[:, chosen], self.rows[:, chosen]
        return Stencil(columns, rows, self.across[chosen], self.upward[chosen])

    def limited_to(self, window: Window, grid: Grid) -> "Stencil":
        """Treat places outside a block as outside the grid."""
        columns, rows = self.within(window, grid)[:2]
        inside = np.all((columns < window.columns) & (rows >= 0) & (rows < window.rows), axis=0)
        return self._replace(columns=np.where(inside, self.columns, -1))

    def within(self, window: Window, grid: Grid) -> "Stencil":
        """Count the points from the corner of a block that holds them."""
        inside = self.columns[0] >= 0
        return self._replace(
            columns=np.where(inside, (self.columns - window.first_column) % grid.shape[1], -1),
            rows=np.where(inside, self.rows - window.first_row, 0),
        )


def whole(grid: Grid) -> Window:
    return Window(0, 0, grid.shape[1], grid.shape[0])


def with_margin(window: Window, grid: Grid, margin: int) -> tuple[Window, Window]:
    """Return a block widened as far as a regional grid allows, and the block's place in that."""
    left, bottom = max(window.first_column - margin, 0), max(window.first_row - margin, 0)
    right = min(window.first_column + window.columns + margin, grid.shape[1])
    top = min(window.first_row + window.rows + margin, grid.shape[0])
    within = Window(window.first_column - left, window.first_row - bottom, *window[2:])
    return Window(left, bottom, right - left, top - bottom), within


def coincide(first: Grid, second: Grid) -> bool:
    """Tell whether two grids have the same points, though stored to different precision."""
    if first is second or first.shape != second.shape:
        return first is second
    rows, columns = (np.round(np.linspace(0, count - 1, 9)) for count in first.shape)
    here, there = (direction(*grid.lonlat(columns, rows[:, None])) for grid in (first, second))
    apart = EARTH_RADIUS * np.linalg.norm(here - there, axis=-1).max()
    return type(first) is type(second) and bool(apart < 3 + 2e-3 * first.spacing)


def region_too_small(region: Region, grid: Grid) -> ArgumentError:
    return ArgumentError(
        f"region {region} holds fewer than 2×2 points of the grid ({grid}). "
        "Give (west, east, south, north) inside it."
    )


def stencil_at(grid: Grid, lon: Floats, lat: Floats) -> Stencil:
    """Find the grid points round places given as 1-D arrays."""
    column, row = grid.locate(lon, lat)
    inside = ~np.isnan(column)
    column, row = np.nan_to_num(column), np.nan_to_num(row)
    columns = np.stack([np.floor(column), np.ceil(column)]).astype(np.int64)
    rows = np.stack([np.floor(row), np.ceil(row)]).astype(np.int64)
    return Stencil(np.where(inside, columns % grid.shape[1], -1), rows, column % 1, row % 1)


def _index_of(values: Floats, axis: Floats) -> Floats:
    index = np.interp(values, axis, np.arange(len(axis)))
    inside = (values >= axis[0] - _EDGE_TOLERANCE) & (values <= axis[-1] + _EDGE_TOLERANCE)
    on_line = np.abs(index - np.round(index)) < 1e-9
    return np.where(inside, np.where(on_line, np.round(index), index), np.nan)
