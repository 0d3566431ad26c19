"""What a relative humidity is relative to: saturation over water, over ice, or a blend of both.

ECMWF and the GFS blend the two between 0 °C and a temperature under which all is ice. Taken as over
water, their humidity would be 1.5 times too high at −40 °C.
"""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from skyslice.base.arrays import Floats

Saturation: TypeAlias = Literal["water", "ice", "ECMWF", "GFS"]
SATURATIONS: tuple[Saturation, ...] = get_args(Saturation)
ATTRIBUTE = "saturation"  # of a NetCDF variable, which then has one of these as its value

_TRIPLE_POINT = 273.16  # K


class _Blend(NamedTuple):
    all_ice: float  # K
    power: int


_BLENDS = {"ECMWF": _Blend(250.16, 2), "GFS": _Blend(253.16, 1)}


def saturation_pressure(saturation: Saturation, temperature: Floats) -> Floats:
    """Return the vapour pressure in Pa that counts as 100% at some kelvins."""
    from metpy import calc
    from metpy.units import units

    def over(phase: str) -> Floats:
        kelvins = units.Quantity(temperature, units.kelvin)
        return calc.saturation_vapor_pressure(kelvins, phase=phase).m_as(units.pascal)

    if saturation not in _BLENDS:
        return over("liquid" if saturation == "water" else "solid")
    all_ice, power = _BLENDS[saturation]
    liquid = np.clip((temperature - all_ice) / (_TRIPLE_POINT - all_ice), 0, 1) ** power
    return liquid * over("liquid") + (1 - liquid) * over("solid")


def in_words(saturation: Saturation) -> str:
    if saturation not in _BLENDS:
        return f"over {saturation}"
    return f"over ice under −{_TRIPLE_POINT - _BLENDS[saturation].all_ice:.0f} °C"
