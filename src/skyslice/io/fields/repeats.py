"""Compares two arrays that claim to be the same variable at the same time, level and member."""

from collections.abc import Iterable

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.errors import FileError
from skyslice.io.fields.pieces import Piece

_ROUNDING = 1e-5  # what a conversion of 16-bit values to floats may leave: 0.003 K, or 1 Pa


def differ(first: Floats, second: Floats, pieces: Iterable[Piece]) -> bool:
    """Tell whether they differ by more than the packing of their `pieces` explains.

    One that is missing throughout was never written, and contradicts nothing.
    """
    gaps = np.isnan(first), np.isnan(second)
    if gaps[0].all() or gaps[1].all():
        return False
    if not np.array_equal(*gaps):
        return True
    apart = ~np.isclose(first, second, rtol=_ROUNDING, atol=0, equal_nan=True)
    if not apart.any():
        return False
    step = max(piece.message.precision() if piece.message else piece.precision for piece in pieces)
    # Two packings of one number are less than a step apart, and two categories a whole step.
    return bool(np.any(np.abs(first[apart] - second[apart]) >= 0.99 * step))


def merged_versions(versions: Floats) -> Floats:
    """Merge along the first axis, "expver". ERA5 has each time in one, and missing in the other."""
    greatest, least = np.fmax.reduce(versions, axis=0), np.fmin.reduce(versions, axis=0)
    if not np.allclose(greatest, least, rtol=_ROUNDING, atol=0, equal_nan=True):
        raise ValueError(
            "its versions along 'expver' give different values for one time; choose one, as with "
            "xarray's sel(expver=1)"
        )
    return np.asarray(greatest)


def conflict(where: str, first: Piece, second: Piece) -> FileError:
    """Return the error for two pieces that differ. `where` gives their level and time."""
    if first.file == second.file:
        holders = f"{first.file or 'The data set'} holds"
        mend = "Keep the one that you mean."
        if first.message and second.message:
            offsets = (f"{message.offset:,}" for message in (first.message, second.message))
            mend = f"Keep one of the messages at bytes {' and '.join(offsets)}."
    else:
        holders = f"Two files, {first.file} and {second.file}, hold"
        mend = "Open them one at a time."
    what = first.words.name + where
    return FileError(
        f"{holders} different values of {what}, and no member or run tells them apart. {mend}"
    )
