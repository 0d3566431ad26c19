"""What all layers share: they can be hidden, and they tell a world how much room they need."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.grid import Grid, Region, Window
from skyslice.fields.paths import Columns
from skyslice.scene.settings import Live, Setting, flag

_serials = itertools.count()


@dataclass(frozen=True)
class Footprint:
    """A layer's place on Earth. It fills a `window` of a `grid`, follows a `path`, or neither."""

    region: Region
    top: float  # hPa
    grid: Grid | None = None
    window: Window | None = None
    path: Columns | None = None

    def basis(self) -> object:
        """Return what it lies on, with which results about it can be kept."""
        return self.grid or self.path or self

    def points(self) -> tuple[Floats, Floats]:
        """Return longitudes and latitudes spread over it, out to its edges."""
        if self.path:
            return self.path.lon, self.path.lat
        share = np.linspace(0, 1, 121)
        if self.grid and self.window and not self.grid.periodic:
            column, row, columns, rows = self.window
            lon, lat = self.grid.lonlat(
                column + share * (columns - 1), row + share[:, None] * (rows - 1)
            )
        else:
            west, east, south, north = self.region
            lon, lat = np.meshgrid(west + share * (east - west), south + share * (north - south))
        return lon.ravel(), lat.ravel()


class Layer(Live):
    """Something that a scene can show. A copy, which holds an earlier state, equals it."""

    visible = Setting(flag)

    def __init__(self) -> None:
        self._serial = next(_serials)
        self.visible = True
        self._scene: Any = None  # the scene that it was last added to

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layer) and self._serial == other._serial

    def __hash__(self) -> int:
        return self._serial

    @property
    def serial(self) -> int:
        """Counts layers in the order in which they were made."""
        return self._serial

    def footprint(self) -> Footprint | None:
        """Return None for a layer in Cartesian coordinates, or one that is empty."""
        return None
