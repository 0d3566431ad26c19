"""The loops that pack voxels, and survey their bricks. Importing this module imports numba."""

import numpy as np
from numpy.typing import NDArray

from skyslice.base.arrays import Floats
from skyslice.base.compiled import kernel, lean_kernel

_LEAST_HALF = 2.0**-14  # that is not denormal
_LEAST_COVER = 1e-3
_REBIAS = (127 - 15) << 23  # between the exponents of the two kinds of float
_ONE = 0x3C00  # as a half float


@lean_kernel
def _half_of(value: float) -> int:
    """Return the bits of the nearest half float. The value is positive, and not too large."""
    if value < _LEAST_HALF:
        return 0
    return int(np.int64(np.float32(value).view(np.int32)) - _REBIAS + 0x1000) >> 13


@lean_kernel
def _value_of(half: int) -> float:
    return float(np.uint32((half << 13) + _REBIAS).view(np.float32)) if half else 0.0


@lean_kernel
def pack(
    means: Floats, covers: Floats, low: float, factor: float, into: NDArray[np.uint32]
) -> tuple[float, float]:
    """Pack columns, turning them so that the lowest row is first. Returns their extremes."""
    least, greatest, rows = np.inf, -np.inf, means.shape[1]
    for place in range(len(means)):
        for row in range(rows):
            mean, cover, bits = means[place, row], covers[place, row], 0
            if cover > _LEAST_COVER:
                least, greatest = min(least, mean), max(greatest, mean)
                bits = _half_of(cover * (mean - low) * factor) | _half_of(cover) << 16
            into[place, rows - 1 - row] = bits
    return least, greatest


@kernel
def survey(packed: NDArray[np.uint32], side: int, bricks: Floats, band: int) -> None:
    """Find the extreme codes of the bricks at one y. Neighbours share the voxels of a face."""
    depth, width, rows = packed.shape
    least, greatest = np.empty(rows), np.empty(rows)
    for across in range(bricks.shape[1]):
        least[:], greatest[:] = np.inf, -np.inf
        for y in range(side * band, min(side * (band + 1) + 1, depth)):
            for x in range(side * across, min(side * (across + 1) + 1, width)):
                for row in range(rows):
                    bits = int(np.int64(packed[y, x, row]))
                    cover = bits >> 16
                    if cover > 0:
                        code = _value_of(bits & 0xFFFF)
                        code = code if cover == _ONE else code / _value_of(cover)
                        least[row], greatest[row] = min(least[row], code), max(greatest[row], code)
        for up in range(bricks.shape[2]):
            low, high = np.inf, -np.inf
            for row in range(side * up, min(side * (up + 1) + 1, rows)):
                low, high = min(low, least[row]), max(high, greatest[row])
            bricks[band, across, up, 0], bricks[band, across, up, 1] = low, high
