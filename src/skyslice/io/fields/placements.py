"""Makes grids from a file's coordinates, and says how its values lie on them."""

from dataclasses import dataclass

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats, Integers
from skyslice.base.projection import Projection
from skyslice.fields.curved_grids import CurvilinearGrid, ProjectedGrid
from skyslice.fields.grid import Grid, LonLatGrid, Window
from skyslice.io.fields.pieces import Unusable

MOST_POINTS_AN_AXIS = 200_000
UNSTRUCTURED = "its grid is unstructured; regrid it to rows and columns first"


@dataclass(frozen=True, eq=False)
class Rectangle:
    """A grid, and the file's row and column for each of its own."""

    grid: Grid
    rows: Integers
    columns: Integers

    def spans(self, window: Window) -> tuple[slice, slice]:
        """Return the file's rows and columns that hold a window."""
        rows, columns = self._indices(window)
        return slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1)

    def arrange(self, spanned: Floats, window: Window) -> Floats:
        """Pick a window out of the values in its `spans`, along the last two axes."""
        rows, columns = (_as_index(each - each.min()) for each in self._indices(window))
        return spanned[..., rows, :][..., columns]

    def _indices(self, window: Window) -> tuple[Integers, Integers]:
        rows, columns = window.indices(self.grid)
        return self.rows[rows], self.columns[columns]


@dataclass(frozen=True, eq=False)
class Reduced:
    """Rows of different lengths, end to end. Each is interpolated to the longest one's columns."""

    grid: Grid
    lon: Floats  # of that grid
    starts: Integers  # in the file's values, of each of the grid's rows
    counts: Integers
    ends: Floats  # (rows, 2): the first and last longitude

    def spans(self, window: Window) -> tuple[slice]:
        rows = window.indices(self.grid)[0]
        return (slice(self.starts[rows].min(), (self.starts + self.counts)[rows].max()),)

    def arrange(self, spanned: Floats, window: Window) -> Floats:
        (rows, columns), offset = window.indices(self.grid), self.spans(window)[0].start
        result = np.empty((*spanned.shape[:-1], len(rows), len(columns)), np.float32)
        for index, row in enumerate(rows):
            count, (first, last) = self.counts[row], self.ends[row]
            step = (last - first) / (count - 1) if count > 1 else 360
            place = np.round(((self.lon[columns] - first + 1e-6) % 360 - 1e-6) / step, 4)
            inside = self.grid.periodic | (place <= count - 1)
            start = self.starts[row] - offset
            west, east = (
                spanned[..., start + f(place).astype(int) % count] for f in (np.floor, np.ceil)
            )
            result[..., index, :] = np.where(inside, west + (east - west) * (place % 1), np.nan)
        return result


Placement = Rectangle | Reduced


def on_lonlat(lon: Floats, lat: Floats) -> Rectangle:
    """Sort the axes. A regional grid starts after its widest gap, wherever the file has it."""
    lon, lat = _checked(lon, lat)
    rows = _ascending(lat, "latitudes")
    # Files often repeat the first column at +360°, for plotting.
    eastward, columns = np.unique(np.round(lon - lon.min(), 4) % 360, return_index=True)
    gaps = np.diff(eastward, prepend=eastward[-1] - 360)
    if gaps.max() > 1.01 * gaps[0]:
        columns = np.roll(columns, -gaps.argmax())
    ascending = lon[columns] - 360 * np.floor((lon[columns] - lon[columns[0]]) / 360)
    if ascending[0] >= 180 and ascending[-1] > 360:
        ascending -= 360
    return Rectangle(LonLatGrid(ascending, lat[rows]), rows, columns)


def on_projection(projection: Projection, x: Floats, y: Floats) -> Rectangle:
    """`x` and `y` are in metres."""
    if projection.angular:
        x = np.unwrap(x, period=360 * projection.metres)
    rows, columns = _ascending(y, "y coordinates"), _ascending(x, "x coordinates")
    if min(len(rows), len(columns)) < 2:
        raise Unusable("its projected grid is less than two points wide")
    grid = ProjectedGrid(projection, x[columns], y[rows])
    if np.isnan(projection.inverse(grid.x[[0, -1]], grid.y[[0, -1], None])).any():
        raise Unusable(f"its x and y reach past the edge of its projection, {projection.name}")
    return Rectangle(grid, rows, columns)


def on_points(lon: Floats, lat: Floats, reversed_x: bool) -> Rectangle:
    """Take 2-D coordinates, on (row, column)."""
    lon, lat = _checked(lon, lat)
    if np.abs(geodesy.wrap_longitude(lon - lon[0])).max() < 1e-5 > np.ptp(lat, axis=1).max():
        return on_lonlat(lon[0], lat[:, 0])
    if min(lon.shape) < 2:
        raise Unusable("its curvilinear grid is less than two points wide")
    columns = np.arange(lon.shape[1])[:: -1 if reversed_x else 1]
    grid = CurvilinearGrid(lon[:, columns], lat[:, columns])
    return Rectangle(grid, np.arange(len(lon)), columns)


def on_rows(lat: Floats, counts: Integers, ends: Floats) -> Reduced:
    """Take the rows of a reduced grid in the file's order, with their first and last longitudes."""
    starts, (first, last) = np.cumsum(counts) - counts, ends[counts.argmax()]
    kept = np.flatnonzero(counts)
    full = on_lonlat(np.linspace(first, last, counts.max()), lat[kept])
    assert isinstance(full.grid, LonLatGrid)
    order = kept[full.rows]
    return Reduced(full.grid, full.grid.lon, starts[order], counts[order], ends[order])


def on_scattered(lon: Floats, lat: Floats) -> Reduced:
    """Take points along one axis, if they make the even rows of a reduced grid."""
    lon, lat = _checked(lon, lat)
    starts = np.flatnonzero(np.diff(lat, prepend=np.inf))
    counts = np.diff(starts, append=len(lat))
    steps = np.diff(lon) % 360
    uneven = (np.abs(np.diff(steps)) > 1e-3) & (lat[2:] == lat[:-2])
    if uneven.any() or counts.mean() < 3 or len(np.unique(lat[starts])) < len(starts):
        raise Unusable(UNSTRUCTURED)
    first = lon[starts]
    last = first + (lon[starts + counts - 1] - first) % 360
    return on_rows(lat[starts], counts, np.column_stack([first, last]))


def _checked(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    lon, lat = np.asarray(lon, np.float64), np.asarray(lat, np.float64)
    if not (lon.size and lat.size and np.all(np.abs(lon) < 1e4) and np.all(np.abs(lat) <= 90.001)):
        raise Unusable("its longitudes or latitudes are missing or out of range")
    return lon, np.clip(lat, -90, 90)


def _ascending(axis: Floats, name: str) -> Integers:
    order = np.argsort(axis)
    if not (np.isfinite(axis).all() and np.all(np.diff(axis[order]) > 0)):
        raise Unusable(f"its {name} repeat or are missing")
    return order


def _as_index(order: Integers) -> slice | Integers:
    """Slices make views, where index arrays would copy the field."""
    if np.array_equal(order, np.arange(len(order))):
        return slice(len(order))
    if np.array_equal(order[::-1], np.arange(len(order))):
        return slice(len(order) - 1, None, -1)
    return order
