"""The columns of a vertical cut: points along a path."""

from dataclasses import dataclass
from functools import cached_property
from typing import final

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import Grid, LonLatGrid, Region
from skyslice.tasks.remembering import remembered


@final
@dataclass(frozen=True, eq=False)
class Columns:
    """Points along a path. Longitude runs on without a jump, past ±180° if need be."""

    lon: Floats
    lat: Floats
    distance: Floats  # m from the first waypoint
    waypoints: Integers  # which points are the waypoints
    seconds: Floats | None = None  # since 1970: when each is passed
    sampled_at: Floats | None = None  # the time of each one's values, unless that is the scene's
    drops: Floats | None = None  # the distances of a route's drop points

    @cached_property
    def bearing(self) -> Floats:
        """Of the path at each point, in radians east of north; at a waypoint, of the next leg."""
        vectors = geodesy.direction(self.lon, self.lat)
        steps = np.diff(vectors, axis=0)
        ahead = np.vstack([steps, steps[-1:]])
        east, north = (
            geodesy.direction(self.lon + 90, 0),
            geodesy.direction(self.lon, self.lat + 90),
        )
        return np.arctan2(np.sum(ahead * east, axis=1), np.sum(ahead * north, axis=1))

    @cached_property
    def corners(self) -> Integers:
        """A few dozen of the points, which give the path's shape."""
        even = np.rint(np.arange(17) * ((self.lon.size - 1) / 16)).astype(int)
        waypoints = self.waypoints[:: self.waypoints.size // 16 + 1]
        return np.array(sorted({*even.tolist(), *waypoints.tolist()}))

    @cached_property
    def extent(self) -> Region:
        places = np.array([self.lon, self.lat])
        (west, south), (east, north) = places.min(axis=1).tolist(), places.max(axis=1).tolist()
        return Region(west, min(east, west + 360), south, north)

    def share_inside(self, grid: Grid) -> float:
        """Return the share of the points that lie on a grid."""
        if isinstance(grid, LonLatGrid) and grid.box.holds(self.extent):
            return 1.0
        return _share_inside(grid, self)


@remembered(4)
def _share_inside(grid: Grid, columns: Columns) -> float:
    return 1 - float(np.isnan(grid.locate(columns.lon, columns.lat)[0]).mean())
