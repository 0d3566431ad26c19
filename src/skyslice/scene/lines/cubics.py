"""Points on the cubics of a curved strip, as project_chain.wgsl finds them too; see curved.py."""

import numpy as np
from numpy.typing import NDArray

from skyslice.base.arrays import Floats
from skyslice.base.compiled import lean_kernel
from skyslice.scene.lines.storage import Storage

_NO_VALUES = np.empty(0, np.float32)


def at_places(
    storage: Storage, places: Floats
) -> tuple[Floats, NDArray[np.float32], NDArray[np.float32] | None]:
    """Return the points at places; twice, how far each may miss the curve; their values."""
    points, misses = np.full((len(places), 3), np.nan), np.zeros((len(places), 2), np.float32)
    values = np.empty(len(places), np.float32)
    for page in [page for page in storage.pages if page.count]:
        paint = page.columns.get("paint", _NO_VALUES).view(np.float32)
        columns = page.points[: page.count], page.bends, page.sags, paint
        _fill(*columns, places - page.first, points, misses, values)
    return points, misses, values if storage.has("paint") else None


@lean_kernel
def put_point(points: Floats, bends: Floats, place: float, found: Floats, row: int) -> None:
    """Write the point at a place into a row of `found`."""
    start = int(place)
    t = place - start
    end = start + (t > 0)
    for axis in range(3):
        way = points[end, axis] - points[start, axis]
        if len(bends) and t > 0:
            way += (1 - t) * ((1 - t) * bends[end, axis] - t * bends[end, 3 + axis])
        found[row, axis] = points[start, axis] + t * way


@lean_kernel
def _fill(
    points: Floats,
    bends: Floats,
    sags: Floats,
    paint: Floats,
    places: Floats,
    found: Floats,
    misses: Floats,
    values: Floats,
) -> None:
    for index in range(len(places)):
        if not 0 <= places[index] <= len(points) - 1:
            continue
        start = int(places[index])
        t = places[index] - start
        end = start + (t > 0)
        put_point(points, bends, places[index], found, index)
        if t > 0:
            misses[index, 0] = misses[index, 1] = sags[end, 1]
        if len(paint):
            values[index] = paint[start] + t * (paint[end] - paint[start])
