"""Array types, and the checks that turn users' numbers into them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skyslice.errors import ArgumentError

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]  # places or vectors in a plane: x + iy
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]


def as_floats(name: str, value: Any) -> Floats:
    """Return the argument `name` as float64, with masked entries as NaN."""
    try:
        if np.iscomplexobj(value):
            raise TypeError("they are complex")
        if hasattr(value, "mask") and np.ma.isMaskedArray(value):  # np.ma is slow to import
            return np.ma.filled(value.astype(np.float64), np.nan)
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"{name} must be real numbers in a regular array: {error}.") from None


def as_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return the argument `name` as one finite float from `low` to `high`."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (math.isfinite(number) and low <= number <= high):
        limits = f" from {low:g} to {high:g}" if math.isfinite(high) else f" of at least {low:g}"
        raise ArgumentError(
            f"{name} must be a finite number{limits if math.isfinite(low) else ''}, not {value!r}."
        )
    return number
