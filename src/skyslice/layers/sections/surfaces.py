"""The surfaces, other than those of one pressure, that a horizontal section can lie on."""

import re
from typing import Any, NamedTuple

import numpy as np

from skyslice.base import standard_atmosphere, units
from skyslice.base.arrays import Floats, as_number
from skyslice.base.errors import ArgumentError
from skyslice.base.geodesy import geopotential_height
from skyslice.fields.cuts import Crossing
from skyslice.fields.ensembles import Statistic
from skyslice.fields.field import Field, SurfacePressure
from skyslice.fields.grid import coincide
from skyslice.fields.model_heights import heights_of
from skyslice.fields.source import Step
from skyslice.fields.wind import PathWind
from skyslice.layers.sections.captions import in_sentence
from skyslice.scene.bars import typeset_units
from skyslice.scene.styles import Display, described, display_of
from skyslice.tasks.remembering import remembered

CROSSINGS = "highest", "lowest"

# Near a model's top, pockets of small PV would pass for the tropopause.
_MOST_TROPOPAUSE_PVU, _TROPOPAUSE_TOP = 10, 50.0  # hPa
_PRESSURES = np.geomspace(1050, 1, 400)  # hPa
_HEIGHTS = standard_atmosphere.height_at(_PRESSURES)
_TEMPERATURES = 288.15 * (_PRESSURES / 1013.25) ** 0.19026  # at 6.5 K a kilometre


class Gauge(NamedTuple):
    """About where a quantity has each value. It places the knob and the glyphs, and no number."""

    values: Floats  # at `_PRESSURES`, in the units in which the quantity is shown
    step: float  # between round values, for the keys
    fine_step: float  # for a drag

    def pressure_at(self, value: float) -> float:
        order = self.values.argsort()
        return float(np.interp(value, self.values[order], _PRESSURES[order]))

    def value_at(self, pressure: float) -> float:
        return float(np.interp(pressure, _PRESSURES[::-1], self.values[::-1]))


_THETAS = np.maximum(_TEMPERATURES, 216.65) * (1000 / _PRESSURES) ** 0.2857
_OF_HEIGHT, _OF_THETA = Gauge(_HEIGHTS, 500, 10), Gauge(_THETAS, 5, 0.5)
_OF_PV = Gauge(2 * (250 / _PRESSURES) ** 1.5, 0.5, 0.05)


class Surface(NamedTuple):
    """Where `field` has `value`, in its own units. `shown` is that in the `display`'s."""

    field: Field
    value: float
    shown: float
    display: Display
    gauge: Gauge | None
    words: str  # for a title
    lowest: bool
    top: float  # hPa

    @property
    def label(self) -> str:
        return f"{self.shown:.6g} {typeset_units(self.display.units)}".strip()

    @property
    def usual_pressure(self) -> float:
        return self.gauge.pressure_at(self.shown) if self.gauge else 500.0

    def at_step(self, step: Step | None) -> Crossing:
        return Crossing(self.field, step, self.value, self.lowest, self.top)


def as_surface(name: str, value: Any) -> tuple[Field, float]:
    """Check a pair of a field and a value, which may be a quantity."""
    if not (isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[0], Field)):
        raise ArgumentError(
            f"{name} must be a field and a value, as in (fields['theta'], 320); not {value!r:.60}."
        )
    field, number = value
    if field.levels.flat or len(field.levels) < 2 or isinstance(field, PathWind | SurfacePressure):
        raise ArgumentError(
            f"{name} needs a field on two levels or more, and {field.name} is none."
        )
    if units.is_quantity(number):
        factor, offset = units.conversion(units.spelling_of(number), field.units, field.difference)
        number = number.magnitude * factor + offset
    return field, as_number(f"The value of {name}", number, -1e37, 1e37)


def where_field_is(field: Field, value: float, crossing: str, top: float | None) -> Surface:
    display, gauge = _gauge_of(field)
    shown = float(f"{display.shown(value):.12g}")
    amount = f"{shown:.6g} {typeset_units(display.units)}".strip()
    words = f"where {field.formula or in_sentence(field.long_name)} is {amount}"
    if gauge is _OF_THETA and field.long_name.lower() == "potential temperature":
        words = f"on the {amount} isentrope"
    elif gauge is _OF_PV:
        words, gauge = f"on the {amount} surface", gauge if shown > 0 else None
        top = _TROPOPAUSE_TOP if top is None and abs(shown) <= _MOST_TROPOPAUSE_PVU else top
    words += " (lowest crossing)" if crossing == "lowest" else ""
    return Surface(field, value, shown, display, gauge, words, crossing == "lowest", top or 0.0)


def at_height(like: Field, metres: float) -> Surface:
    """Return the surface at a height above sea level, in the model that `like` comes from."""
    value, words = geopotential_height(metres), f"at {metres:,.6g} m above sea level"
    return Surface(_heights_of(like), value, metres, Display("m"), _OF_HEIGHT, words, False, 0.0)


def check_fields(surface: Surface, fields: list[Field]) -> None:
    """Raise unless fields can be cut on a surface."""
    for field in [surface.field, *fields]:
        if isinstance(field, Statistic) and not field.levels.flat:
            raise ArgumentError(
                f"{field.name} is a statistic of an ensemble, and cannot be cut {surface.words}: "
                "that lies at another pressure in each member. Give a pressure, or take one member."
            )
        if not coincide(field.grid, surface.field.grid):
            raise ArgumentError(
                f"{field.name} is not on the grid of {surface.field.name}, which says where the "
                "surface lies. Take both from one model."
            )


@remembered(1)
def _heights_of(like: Field) -> Field:
    return heights_of(like).to("m")


@remembered(1)
def _gauge_of(field: Field) -> tuple[Display, Gauge | None]:
    display, words = display_of(field, None, False), described(field)
    if display.units == "PVU":
        return display, _OF_PV
    if field.difference or not re.search("temperature", words):
        return display, None
    if "potential" in words:
        return display, _OF_THETA if display.units == "K" else None
    offsets = {"K": 0, "°C": -273.15, "degC": -273.15}
    is_known = display.units in offsets
    return display, Gauge(_TEMPERATURES + offsets[display.units], 5, 0.5) if is_known else None
