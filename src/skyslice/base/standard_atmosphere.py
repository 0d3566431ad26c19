"""Pressure against height in the 1976 standard atmosphere, continued isothermally above 85 km."""

import numpy as np
from numpy.typing import ArrayLike

from skyslice.base.arrays import Floats

_GRAVITY_OVER_GAS_CONSTANT = 9.80665 / 287.05287  # K/m
_LAYER_HEIGHTS = np.array([-2, 11, 20, 32, 47, 51, 71, 84.852]) * 1000
_LAYER_TEMPERATURES = [301.15, 216.65, 216.65, 228.65, 270.65, 270.65, 214.65, 186.946]


def _tabulate() -> tuple[Floats, Floats]:
    """Integrate the hydrostatic equation; the steps keep the error under 2 cm."""
    heights = np.append(np.arange(-12_000, 85_001, 25.0), 1e13)
    middles = (heights[1:] + heights[:-1]) / 2
    temperature = np.interp(middles, _LAYER_HEIGHTS, _LAYER_TEMPERATURES)
    fall = np.append(0, np.cumsum(np.diff(heights) * _GRAVITY_OVER_GAS_CONSTANT / temperature))
    return heights, fall - np.interp(0, heights, fall) - np.log(1013.25)


_HEIGHTS, _MINUS_LOG_PRESSURES = _tabulate()


def height_at(pressure: ArrayLike) -> Floats:
    """Return the pressure altitude in metres of pressures in hPa."""
    return np.asarray(np.interp(-np.log(pressure), _MINUS_LOG_PRESSURES, _HEIGHTS))


def pressure_at(height: ArrayLike) -> Floats:
    """Return the hPa of pressure altitudes in metres."""
    return np.exp(log_pressure_at(height))


def log_pressure_at(height: ArrayLike) -> Floats:
    """Return ln(p / hPa), which stays finite at heights where p itself would underflow."""
    return -np.asarray(np.interp(np.asarray(height, float), _HEIGHTS, _MINUS_LOG_PRESSURES))


def temperature_at(height: ArrayLike) -> Floats:
    """Return the kelvins at pressure altitudes in metres."""
    return np.asarray(np.interp(np.asarray(height, float), _LAYER_HEIGHTS, _LAYER_TEMPERATURES))
