"""Quantities by name, computed from whichever inputs a data set has.

Thermodynamics is MetPy's. Horizontal derivatives are those of metrics.py, because MetPy's stop
at a global grid's seam, and need a CRS, which WRF's and other curvilinear grids lack.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from skyslice.arrays import Floats
from skyslice.errors import SkysliceError, UnknownNameError
from skyslice.fields import quantities as known
from skyslice.fields.combining import Block, Formula, Pointwise, derive
from skyslice.fields.field import Field
from skyslice.fields.metrics import Metrics
from skyslice.fields.wind import Wind

NAMES = (
    "wind_speed",
    "temperature",
    "potential_temperature",
    "equivalent_potential_temperature",
    "relative_humidity",
    "geopotential_height",
    "omega",
    "vorticity",
    "potential_vorticity",
)
SHORT_NAMES = {
    "speed": "wind_speed",
    "theta": "potential_temperature",
    "theta_e": "equivalent_potential_temperature",
    "rh": "relative_humidity",
    "gh": "geopotential_height",
    "pv": "potential_vorticity",
}


class _Lacks(Exception):
    pass


class Derivations:
    """Each is made once, so that two uses share what was computed."""

    def __init__(self, fields: Sequence[Field], wind: Callable[[], Wind], origin: str) -> None:
        self._fields, self._wind, self._origin = fields, wind, origin

    def get(self, name: str) -> Field:
        try:
            return getattr(self, SHORT_NAMES.get(name, name))
        except _Lacks as lack:
            raise UnknownNameError(
                f"{name} cannot be derived: {self._origin} lacks {lack}."
            ) from None

    def available(self) -> list[str]:
        names = []
        for name in NAMES:
            try:
                if self.get(name) not in self._fields:
                    names.append(name)
            except SkysliceError:
                continue
        return names

    @cached_property
    def wind_speed(self) -> Field:
        return self._wind().speed

    @cached_property
    def temperature(self) -> Field:
        if found := self._find(known.TEMPERATURE):
            return found
        if not (theta := self._stored_theta):
            raise _Lacks("temperature on levels")
        formula = _metpy("temperature_from_potential_temperature", "K", "K")
        return derive("temperature", "Temperature", "K", [theta], formula, "air_temperature")

    @cached_property
    def potential_temperature(self) -> Field:
        return self._stored_theta or derive(
            "potential_temperature",
            "Potential temperature",
            "K",
            [self.temperature.to("K")],
            _metpy("potential_temperature", "K", "K"),
            "air_potential_temperature",
        )

    @cached_property
    def equivalent_potential_temperature(self) -> Field:
        def formula(calc: Any, pressure: Any, t: Any, q: Any) -> Any:
            dewpoint = calc.dewpoint_from_specific_humidity(pressure, np.maximum(q, 1e-12))
            return calc.equivalent_potential_temperature(pressure, t, dewpoint)

        inputs = [self.temperature.to("K"), self._humidity]
        name, title = "equivalent_potential_temperature", "Equivalent potential temperature"
        return derive(name, title, "K", inputs, _metpy(formula, "K", "K", ""), f"air_{name}")

    @cached_property
    def relative_humidity(self) -> Field:
        def formula(calc: Any, pressure: Any, t: Any, q: Any) -> Any:
            """By vapour pressures: near the stratopause there is no saturation mixing ratio."""
            vapour = calc.vapor_pressure(pressure, calc.mixing_ratio_from_specific_humidity(q))
            return vapour / calc.saturation_vapor_pressure(t)

        return self._find(known.RELATIVE_HUMIDITY) or derive(
            "relative_humidity",
            "Relative humidity over water",
            "%",
            [self.temperature.to("K"), self._humidity],
            _metpy(formula, "%", "K", ""),
            "relative_humidity",
        )

    @cached_property
    def geopotential_height(self) -> Field:
        name, title = "geopotential_height", "Geopotential height"
        if found := self._find(known.HEIGHT):
            return found
        if found := self._find(known.GEOPOTENTIAL):
            return derive(name, title, "m", [found.to("m")], Pointwise(lambda p, z: z), name)
        t = self.temperature
        if t.levels.isobaric_levels:
            raise _Lacks("geopotential, which cannot be integrated on pressure levels")
        if not (ground := known.find_orography(f for f in self._fields if f.grid == t.grid)):
            raise _Lacks(known.OROGRAPHY.title)
        if t.levels.b[-1] < 0.98 or np.any(np.abs(np.diff(t.levels.labels)) > 1):
            raise _Lacks("an unbroken run of hybrid levels down to the ground")
        if len(ground.times) == 1:  # the ground is often given once, with the analysis
            ground = ground.sel(time=ground.times[0])
        inputs = [t.to("K"), self._humidity, ground.to("m")]
        return derive(name, title, "m", inputs, _hydrostatic_height, name)

    @cached_property
    def omega(self) -> Field:
        def formula(calc: Any, pressure: Any, t: Any, w: Any) -> Any:
            return calc.vertical_velocity_pressure(w, pressure, t)

        if found := self._find(known.OMEGA):
            return found
        if not (self._find(known.W) and (w := self._find(known.W, self.temperature))):
            raise _Lacks("a vertical velocity on levels")
        inputs = [self.temperature.to("K"), w.to("m s-1")]
        name = "lagrangian_tendency_of_air_pressure"
        adapted = _metpy(formula, "Pa/s", "K", "m/s")
        return derive("omega", known.OMEGA_FROM_W, "Pa s-1", inputs, adapted, name)

    @cached_property
    def vorticity(self) -> Field:
        inputs, standard_name = list(self._wind()), "atmosphere_relative_vorticity"
        return derive("vorticity", "Relative vorticity", "s-1", inputs, _vorticity, standard_name)

    @cached_property
    def potential_vorticity(self) -> Field:
        name, inputs = "potential_vorticity", [*self._wind(), self.potential_temperature.to("K")]
        units = "K m2 kg-1 s-1"
        field = derive(name, "Potential vorticity", units, inputs, _ertel, f"ertel_{name}")
        if len(field.levels) < 3 or len(inputs[0].levels) < 3:
            raise _Lacks("wind and temperature on three levels or more")
        return field

    @cached_property
    def _stored_theta(self) -> Field | None:
        if perturbed := self._find(known.PERTURBED_THETA):
            name, formula = "potential_temperature", Pointwise(lambda p, theta: theta + 300)
            return derive(name, "Potential temperature", "K", [perturbed], formula, f"air_{name}")
        return self._find(known.THETA)

    @cached_property
    def _humidity(self) -> Field:
        """Specific humidity in kg/kg."""

        def from_relative(calc: Any, pressure: Any, t: Any, relative: Any) -> Any:
            ratio = calc.mixing_ratio(relative * calc.saturation_vapor_pressure(t), pressure)
            return calc.specific_humidity_from_mixing_ratio(ratio)

        def from_ratio(calc: Any, pressure: Any, ratio: Any) -> Any:
            return calc.specific_humidity_from_mixing_ratio(ratio)

        t, words = self.temperature, ("q", "Specific humidity", "kg kg-1")
        if found := self._find(known.SPECIFIC_HUMIDITY, t):
            return found.to("kg kg-1") if found.units else found
        if found := self._find(known.MIXING_RATIO, t):
            return derive(*words, [found.to("kg kg-1")], _metpy(from_ratio, "", ""))
        if found := self._find(known.RELATIVE_HUMIDITY, t):
            return derive(*words, [t.to("K"), found.to("%")], _metpy(from_relative, "", "K", "%"))
        raise _Lacks("humidity on levels")

    def _find(self, quantity: known.Quantity, like: Field | None = None) -> Field | None:
        """One stray level of a quantity, as GFS has of θ, must not keep it from being derived."""
        columns = [field for field in self._fields if len(field.levels) > 1]
        return known.find_aloft(columns or self._fields, quantity, like)


def _metpy(function: str | Callable[..., Any], result: str, *given: str) -> Formula:
    """Adapt a function of the pressure and the inputs, which are in the `given` units."""

    def formula(pressure: Floats, *values: Floats) -> Floats:
        from metpy import calc
        from metpy.units import units

        pascals = np.broadcast_to(pressure, values[0].shape).astype(np.float64)
        arguments = map(units.Quantity, (pascals, *values), ("Pa", *given))
        if isinstance(function, str):
            return getattr(calc, function)(*arguments).m_as(result)
        return function(calc, *arguments).m_as(result)

    return Pointwise(formula)


def _hydrostatic_height(block: Block) -> Floats:
    """Add up the hypsometric thickness of each layer, from the ground."""
    from metpy import calc, constants
    from metpy.units import units

    (t, q, ground), heights = block.inputs, np.empty(block.inputs[0].shape, np.float32)
    metres_per_kelvin = (constants.Rd / constants.g).m_as("m/K")
    height, pressure, below = ground[0].astype(np.float64), block.volume.surface_pressure, None
    assert pressure is not None
    for level in reversed(range(len(heights))):
        ratio = calc.mixing_ratio_from_specific_humidity(units.Quantity(q[level], ""))
        virtual = calc.virtual_temperature(units.Quantity(t[level], "K"), ratio).m_as("K")
        mean = virtual if below is None else (virtual + below) / 2
        height = height + metres_per_kelvin * mean * np.log(pressure / block.pressure(level))
        heights[level], pressure, below = height, block.pressure(level), virtual
    return heights


def _with_pressure(block: Block, values: Floats, level: int) -> Floats:
    """Return ∂/∂p on a level, from the parabola through it and its neighbours."""
    first = min(max(level - 1, 0), len(values) - 3)
    (a, b, c), here = (block.pressure(first + k) for k in range(3)), block.pressure(level)
    upper, middle, lower = values[first : first + 3].astype(np.float64)
    slopes = (middle - upper) / (b - a), (lower - middle) / (c - b)
    return slopes[0] + (slopes[1] - slopes[0]) * (2 * here - a - b) / (c - a)


def _vorticity(block: Block) -> Floats:
    """On pressure surfaces: over mountains, model levels would turn vertical shear into it."""
    (u, v), metrics = block.inputs, Metrics(block.grid, block.window)

    def on_level(level: int) -> Floats:
        curl, pressure = metrics.curl(u[level], v[level]), block.pressure(level)
        if pressure.ndim < 2 or len(u) < 3:
            return curl
        east, north = (_with_pressure(block, part, level) for part in (u, v))
        return curl + metrics.cross_gradient(east, north, pressure.astype(np.float64))

    return block.by_level(on_level)


def _ertel(block: Block) -> Floats:
    """The formula holds along any kind of level, so model levels need no correction."""
    from metpy import calc, constants
    from metpy.units import units

    (u, v, theta), metrics = block.inputs, Metrics(block.grid, block.window)
    coriolis = calc.coriolis_parameter(units.Quantity(metrics.lat, "degree")).m_as("1/s")

    def on_level(level: int) -> Floats:
        east, north, stability = (_with_pressure(block, each, level) for each in block.inputs)
        tilting = metrics.cross_gradient(east, north, theta[level].astype(np.float64))
        stretching = (metrics.curl(u[level], v[level]) + coriolis) * stability
        return -constants.g.m_as("m/s^2") * (stretching + tilting)

    return block.by_level(on_level)
