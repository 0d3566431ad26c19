"""Cells that are evenly spaced along parallels, so that arithmetic finds them."""

from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.grid import EDGE_TOLERANCE, Region


class Rings(NamedTuple):
    """Rings from south to north. Cell k of one lies at longitude ``first + k × step``."""

    lat: Floats
    counts: Integers
    starts: Integers  # the number of each ring's first cell
    first: Floats
    step: Floats
    closed: bool  # whether the first cell of each follows its last

    def centres(self, cells: Integers) -> tuple[Floats, Floats]:
        ring = self.ring_of(cells)
        return self.first[ring] + (cells - self.starts[ring]) * self.step[ring], self.lat[ring]

    def ring_of(self, cells: Integers) -> Integers:
        order = np.argsort(self.starts)
        return order[self.starts[order].searchsorted(cells, "right") - 1]

    def along(self, ring: Integers, lon: Floats) -> Floats:
        """Return how many steps east of a ring's first cell a longitude lies."""
        return ((lon - self.first[ring] + EDGE_TOLERANCE) % 360 - EDGE_TOLERANCE) / self.step[ring]

    def cells_in(self, region: Region) -> Integers:
        found = [np.empty(0, np.int64)]
        for ring in np.flatnonzero(region.has_latitudes(self.lat)):
            lon = self.first[ring] + np.arange(self.counts[ring]) * self.step[ring]
            found.append(self.starts[ring] + np.flatnonzero(region.has_longitudes(lon)))
        return np.concatenate(found)

    def neighbours(self, cells: Integers) -> Integers:
        """Return the three nearest on the next rings, and the nearest on those beyond them."""
        own = self.ring_of(cells)
        lon = self.centres(cells)[0]
        steps = [(0, -1), (0, 1), (-2, 0), (2, 0)] + [(r, k) for r in (-1, 1) for k in (-1, 0, 1)]
        found = np.empty((len(steps), len(cells)), np.int64)
        for row, (northward, eastward) in zip(found, steps, strict=True):
            ring, meridian = own + northward, lon
            is_beyond = (ring < 0) | (ring >= len(self.lat))
            if self.closed:  # the way goes on over a pole
                ring = np.where(ring < 0, -1 - ring, np.minimum(ring, 2 * len(self.lat) - 1 - ring))
                meridian = lon + 180 * is_beyond
            ring = np.clip(ring, 0, len(self.lat) - 1)
            index = np.rint(self.along(ring, meridian)).astype(np.int64) + eastward
            if self.closed:
                index %= self.counts[ring]
                is_beyond &= np.abs(self.lat[ring]) < 60
            row[:] = self.starts[ring] + index
            row[is_beyond | (index < 0) | (index >= self.counts[ring]) | (row == cells)] = -1
        return found
