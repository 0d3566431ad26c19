"""Brings a file's pressures into Pa, and refuses those that cannot be right."""

import warnings
from collections.abc import Callable

import numpy as np

from skyslice.arrays import Floats
from skyslice.errors import FileError
from skyslice.fields.vertical import HIGHEST_PRESSURE, STANDARD_SURFACE, Levels
from skyslice.fields.volume import Volume
from skyslice.io.fields.pieces import Unusable
from skyslice.units import pascals_in

_PLAUSIBLE_SURFACE = (20_000, 120_000)  # Pa


def known_levels(table: Floats) -> Levels:
    """Order rows of a, b and label from the top down, each level once."""
    if not np.isfinite(table).all():
        raise Unusable("its level coefficients hold missing values")
    nominal = table[:, 0] + table[:, 1] * STANDARD_SURFACE
    order = np.argsort(nominal, kind="stable")
    is_new = np.diff(nominal[order], prepend=-np.inf) > 2e-7 * nominal[order]  # float32's rounding
    levels = Levels(*table[order[is_new]].T)
    if len(np.unique(levels.labels)) < len(levels):
        raise Unusable("its parts give one level number different coefficients")
    top, bottom = levels.pressure_range
    if top <= 0 or bottom > HIGHEST_PRESSURE:
        raise Unusable(f"its levels would lie at {top:.4g} to {bottom:.4g} hPa; check their units")
    steps = np.diff(levels.labels)
    crossing = np.any(np.diff(levels.a + levels.b * 90_000) <= 0)
    if crossing or not (np.all(steps > 0) or np.all(steps < 0)) or levels.b.max() > 1.001:
        raise Unusable("its hybrid levels would cross each other; check the coefficients' units")
    return levels


def at_surface(stored: Floats, label: str) -> Floats:
    """Files misstate these units often, and the ranges of Pa, hPa and ln Pa do not overlap."""
    stored = np.asarray(stored, dtype=np.float64)
    known = stored[np.isfinite(stored)]
    if not known.size:
        return stored
    low, high = _PLAUSIBLE_SURFACE
    extremes = np.array([known.min(), known.max()])
    conversions: list[Callable[[Floats], Floats]] = [
        np.asarray, lambda p: p * 100, np.exp, lambda p: p * 1000
    ]  # fmt: skip
    for convert in conversions:
        with np.errstate(over="ignore"):
            smallest, largest = convert(extremes)
        if low <= smallest and largest <= high:
            return convert(stored)
    raise FileError(
        f"{label} runs from {extremes[0]:.4g} to {extremes[1]:.4g}, which is plausible neither "
        "in Pa, nor in hPa, nor as a logarithm. Check its fill value and scaling."
    )


def free_levels(stored: Floats, labels: Floats, units: str, label: str) -> Levels:
    """Order the levels of a 3-D pressure by their medians over a sample of it."""
    with warnings.catch_warnings(action="ignore"):  # a level may lie wholly under ground
        typical = np.nanmedian(stored.reshape(len(stored), -1), axis=1).astype(np.float64)
    known = np.flatnonzero(~np.isnan(typical))
    if not len(known):
        raise FileError(f"{label}, the 3-D pressure, is missing at its first time.")
    typical = np.interp(np.arange(len(typical)), known, typical[known])
    order = np.arange(len(labels))[:: 1 if typical[0] <= typical[-1] else -1]
    pascals = typical[order] * (pascals_in(units) or 1)
    _check_aloft(pascals, label)
    return Levels(pascals, np.zeros(len(labels)), labels[order], free=True)


def aloft(stored: Floats, levels: Levels, units: str, label: str) -> Volume:
    """Return a 3-D pressure as its values, and again with stand-ins for what is missing of it."""
    stored *= pascals_in(units) or 1
    _check_aloft(stored, label)
    filled = stored.copy() if np.isnan(stored).any() else stored
    for level in range(len(filled) if filled is not stored else 0):
        stand_in = filled[level - 1] * 1.00001 if level else 1e-9
        filled[level] = np.where(np.isnan(filled[level]), stand_in, filled[level])
    return Volume(stored, pressure=filled)


def _check_aloft(pascals: Floats, label: str) -> None:
    if np.any(pascals <= 0) or np.any(pascals > 100 * HIGHEST_PRESSURE):
        raise FileError(
            f"{label}, the 3-D pressure, runs from {np.nanmin(pascals):.4g} to "
            f"{np.nanmax(pascals):.4g} Pa, which cannot be. Check its units and fill value."
        )
    if np.any(pascals[1:] < pascals[:-1]):
        raise FileError(
            f"{label}, the 3-D pressure, does not rise steadily from level to level. "
            "If one level is the surface, leave it out."
        )
