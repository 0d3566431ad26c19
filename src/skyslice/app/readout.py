"""The words beside the pointer."""

import math

from skyslice.base import geodesy, standard_atmosphere
from skyslice.fields.field import Field
from skyslice.render.readings import values_at
from skyslice.scene.bars import typeset_units
from skyslice.scene.model import SceneModel
from skyslice.scene.probing import Place
from skyslice.scene.styles import display_of

_KNOT, _FOOT = 1852 / 3600, 0.3048


def place_text(lon: float, lat: float) -> str:
    return f"{geodesy.format_latitude(round(lat, 2))} {geodesy.format_longitude(round(lon, 2))}"


def pressure_text(pressure: float) -> str:
    level = float(standard_atmosphere.height_at(pressure)) / _FOOT / 100
    return f"{pressure:.4g} hPa" + f" · FL{level:03.0f}" * (0 <= level < 999)


def lines_at(model: SceneModel, place: Place) -> list[str]:
    lines = [
        place_text(place.lon, place.lat)
        + (f" · {pressure_text(place.pressure)}" if place.pressure else "")
    ]
    if not (section := place.section):
        return lines
    values = values_at(model, place)
    displays = {c.field: c.display for c in section.contours} | {
        f.field: f.display for f in section.fills
    }
    components = {field for wind in section.winds for field in wind}
    for field, value in values.items():
        if field in displays or field not in components:
            display = displays.get(field) or display_of(field, None, False)
            lines.append(_stated(field, display.shown(value), display.units))
    for wind in section.winds[:1]:
        u, v = values[wind.u], values[wind.v]
        source, speed = math.degrees(math.atan2(-u, -v)) % 360, math.hypot(u, v)
        lines.append(
            "Wind: missing"
            if math.isnan(speed)
            else f"Wind: {source:03.0f}° {speed / _KNOT:.0f} kt ({speed:.1f} m s⁻¹)"
        )
    return lines


def _stated(field: Field, value: float, units: str) -> str:
    number = f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.4g}"
    text = (
        f"{number.replace('-', '−')} {typeset_units(units)}" if math.isfinite(value) else "missing"
    )
    return f"{field.long_name[:1].upper()}{field.long_name[1:60]}: {text}".strip()
