"""A grid's own axes on the sphere: for turning winds, and for horizontal derivatives."""

from functools import cached_property

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.fields.curved_grids import CurvedGrid, CurvilinearGrid, ProjectedGrid
from skyslice.fields.grid import Grid, Window, with_margin


def has_own_axes(grid: Grid) -> bool:
    """Tell whether a vector can run along a grid's x and y, and so not toward east and north."""
    return isinstance(grid, CurvedGrid)


def places_of(grid: Grid, window: Window) -> tuple[Floats, Floats]:
    """Return the longitudes and latitudes of a window's points, on (row, column)."""
    rows, columns = window.indices(grid)
    across, upward = np.broadcast_arrays(columns.astype(float), rows[:, None].astype(float))
    return grid.lonlat(across, upward)


class Metrics:
    """Of a block of grid points. Index i counts its columns, and j its rows."""

    def __init__(self, grid: Grid, window: Window) -> None:
        self.lon, self.lat = places_of(grid, window)
        self._closed = grid.periodic and window.columns == grid.shape[1]

    @cached_property
    def steps(self) -> tuple[tuple[Floats, Floats], ...]:
        """The metres east and north that a step in i covers, and then a step in j."""
        points = geodesy.EARTH_RADIUS * geodesy.direction(self.lon, self.lat)
        return tuple(
            geodesy.east_and_north(step, self.lon, self.lat) for step in self.changes(points)
        )

    @cached_property
    def area(self) -> Floats:
        """Of a cell, signed; NaN where a row shrinks to a pole."""
        (a, b), (c, d) = self.steps
        return np.where(np.hypot(a, b) > 1e-3, a * d - b * c, np.nan)

    @cached_property
    def _steps_over_area(self) -> list[Floats]:
        return [part / self.area for step in self.steps for part in step]

    def changes(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the change with i and with j, to second order."""
        along = _change(values, axis=0)
        if self._closed:
            return (np.roll(values, -1, axis=1) - np.roll(values, 1, axis=1)) / 2, along
        return _change(values, axis=1), along

    def along_axes(self, east: Floats, north: Floats) -> tuple[Floats, Floats]:
        """Return a vector's scalar products with the two steps."""
        (a, b), (c, d) = self.steps
        return a * east + b * north, c * east + d * north

    def curl(self, east: Floats, north: Floats) -> Floats:
        """Return circulation over area, which needs no map factors and holds next to a pole."""
        across, along = self.along_axes(east, north)
        return (self.changes(along)[0] - self.changes(across)[1]) / self.area

    def gradient(self, scalar: Floats) -> tuple[Floats, Floats]:
        """Return the change per metre toward east, and toward north."""
        (a, b, c, d), (with_i, with_j) = self._steps_over_area, self.changes(scalar)
        return d * with_i - b * with_j, a * with_j - c * with_i

    def cross_gradient(self, east: Floats, north: Floats, scalar: Floats) -> Floats:
        """Return ``east × ∂scalar/∂y − north × ∂scalar/∂x``."""
        (across, along), (with_i, with_j) = self.along_axes(east, north), self.changes(scalar)
        return (across * with_j - along * with_i) / self.area


def heading(grid: Grid, window: Window) -> tuple[Floats, Floats]:
    """Return the cosine and sine of the angle from east, anticlockwise, to a grid's x axis.

    It comes from the grid's projection, or from what its file states. Failing both, it comes from
    the neighbouring points.
    """
    rows, columns = window.indices(grid)
    if not has_own_axes(grid):
        return np.ones((len(rows), len(columns))), np.zeros((len(rows), len(columns)))
    if isinstance(grid, ProjectedGrid):
        east, north = grid.projection.along_x(grid.x[columns], grid.y[rows, None])
    elif isinstance(grid, CurvilinearGrid) and grid.stated_heading is not None:
        angle = window.take(grid.stated_heading)
        return np.cos(angle), np.sin(angle)
    else:
        wider, within = with_margin(window, grid, 2)
        east, north = map(within.take, Metrics(grid, wider).steps[0])
    length = np.hypot(east, north)
    return east / length, north / length


def _change(values: Floats, axis: int) -> Floats:
    if values.shape[axis] < 2:
        return values * np.nan
    return np.asarray(np.gradient(values, axis=axis, edge_order=2 if values.shape[axis] > 2 else 1))
