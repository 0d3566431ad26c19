"""A place and a pressure, as the viewer words them."""

from skyslice.base import geodesy, standard_atmosphere

_FOOT = 0.3048


def place_text(lon: float, lat: float) -> str:
    return f"{geodesy.format_latitude(round(lat, 2))} {geodesy.format_longitude(round(lon, 2))}"


def pressure_text(pressure: float) -> str:
    level = float(standard_atmosphere.height_at(pressure)) / _FOOT / 100
    return f"{pressure:.4g} hPa" + f" · FL{level:03.0f}" * (0 <= level < 999)
