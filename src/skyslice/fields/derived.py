"""Quantities by name, computed from whichever inputs a data set has.

Thermodynamics is MetPy's. Horizontal derivatives are our own, because MetPy's stop
at a global grid's seam, and need a CRS, which WRF's and other curvilinear grids lack.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.errors import SkysliceError, UnknownNameError
from skyslice.base.geodesy import EARTH_RADIUS
from skyslice.fields import components, omega
from skyslice.fields import quantities as known
from skyslice.fields.combining import derive
from skyslice.fields.computed import Block, Formula, Pointwise
from skyslice.fields.differences import differenced, metrics_of
from skyslice.fields.field import Field
from skyslice.fields.names import DERIVED, SHORT_NAMES
from skyslice.fields.wind import Wind, check_direction, find_wind, pair_in

TRUE_SUFFIX = "_true"  # after a component's name, for the one toward east or north
_LOWEST_FREE_LEVEL = 85_500  # Pa: a typical pressure at which a level can be near the ground
_NEAR_GROUND = 0.9  # of the surface pressure


class _Lacks(Exception):
    pass


class Derivations:
    """The fields that one model's own give. Each is made once, so that two uses share the work.

    `doubtful` names the components of which it is unknown which way they run.
    """

    def __init__(self, fields: Sequence[Field], doubtful: set[str], origin: str) -> None:
        self.fields, self._doubtful, self._origin = fields, doubtful, origin
        self._turned: dict[tuple[Field, Field], tuple[Field, Field]] = {}

    def get(self, name: str) -> Field | None:
        """Return None for a name that no derived field has."""
        try:
            if true := self._true_component(name):
                return true
            if (whole := SHORT_NAMES.get(name, name)) not in DERIVED:
                return None
            field: Field = getattr(self, whole)
        except _Lacks as lack:
            raise UnknownNameError(
                f"{name} cannot be derived: {self._origin} lacks {lack}."
            ) from None
        return replace(field, asked_as=name)

    def available(self) -> list[str]:
        curved = any(field.along_grid for field in self.fields)
        names = [name for name in DERIVED if curved or not name.endswith("ward_wind")]
        names += [field.name + TRUE_SUFFIX for field in self.fields if field.along_grid]
        found = []
        for name in names:
            with suppress(SkysliceError):
                if (field := self.get(name)) and field not in self.fields:
                    found.append(name)
        return found

    @cached_property
    def has_wind_aloft(self) -> bool:
        try:
            return not pair_in(self.fields, self._origin, flat=False)[0].levels.flat
        except UnknownNameError:
            return False

    @cached_property
    def wind(self) -> Wind:
        u, v = self._horizontal_wind
        if u.levels.flat:
            return self._horizontal_wind
        vertical = known.find_aloft(self.fields, known.W if u.levels.by_height else known.OMEGA, u)
        with suppress(SkysliceError, _Lacks):
            vertical = vertical or self._omega_from_w
        fits = vertical and vertical.grid == u.grid and vertical.levels.kind == u.levels.kind
        return Wind(u, v, vertical if fits else None)

    @cached_property
    def surface_wind(self) -> Wind:
        return find_wind(self.fields, self._doubtful, self._origin, flat=True)

    @cached_property
    def _horizontal_wind(self) -> Wind:
        return find_wind(self.fields, self._doubtful, self._origin, flat=False)

    @cached_property
    def orography(self) -> Field:
        if not (found := known.find_orography(self.fields)):
            raise UnknownNameError(
                f"{self._origin} has neither orography nor surface geopotential."
            )
        ground = found.sel(time=found.times[0]) if found.times else found
        return ground.to("m").renamed("orography", "Orography")

    @property
    def wind_speed(self) -> Field:
        return self.wind.speed

    @property
    def eastward_wind(self) -> Field:
        return self._horizontal_wind.u

    @property
    def northward_wind(self) -> Field:
        return self._horizontal_wind.v

    def _true_component(self, name: str) -> Field | None:
        own = next((field for field in self.fields if field.name + TRUE_SUFFIX == name), None)
        if own is None or not components.component_of(own):
            return None
        check_direction(own, self._doubtful)
        if not own.along_grid:
            return replace(own, asked_as=name)
        if not (pair := components.pair_of(own, self.fields)):
            raise _Lacks(f"the other component of {own.name}")
        if pair not in self._turned:
            self._turned[pair] = components.turned(*pair)
        return self._turned[pair][pair.index(own)]

    @cached_property
    def temperature(self) -> Field:
        if found := self._find(known.TEMPERATURE):
            return found
        if not (theta := self._stored_theta):
            raise _Lacks("temperature on levels")
        formula = _metpy("temperature_from_potential_temperature", "K", "K")
        return derive(
            "temperature", "Temperature", "K", [_placed(theta)], formula, "air_temperature"
        )

    @cached_property
    def potential_temperature(self) -> Field:
        return self._stored_theta or derive(
            "potential_temperature",
            "Potential temperature",
            "K",
            [self._kelvins],
            _metpy("potential_temperature", "K", "K"),
            "air_potential_temperature",
        )

    @cached_property
    def equivalent_potential_temperature(self) -> Field:
        def formula(calc: Any, pressure: Any, t: Any, q: Any) -> Any:
            dewpoint = calc.dewpoint_from_specific_humidity(pressure, np.maximum(q, 1e-12))
            return calc.equivalent_potential_temperature(pressure, t, dewpoint)

        inputs = [self._kelvins, self._humidity]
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
            [self._kelvins, self._humidity],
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
        if found := self._find(known.ALTITUDE):
            formula = Pointwise(lambda p, z: z * EARTH_RADIUS / (EARTH_RADIUS + z))
            return derive(name, title, "m", [found.to("m")], formula, name)
        inputs = [*self._column_to_integrate, self._humidity]
        return derive(name, title, "m", inputs, _hydrostatic_height, name)

    @cached_property
    def _column_to_integrate(self) -> list[Field]:
        """The temperature in K and the ground's height in m, if the levels reach the ground."""
        t, levels = _placed(self.temperature), self.temperature.levels
        if levels.isobaric_levels:
            raise _Lacks("geopotential, which cannot be integrated on pressure levels")
        if not (ground := known.find_orography(f for f in self.fields if f.grid == t.grid)):
            raise _Lacks(known.OROGRAPHY.title)
        if levels.free and not t.source.has_surface_pressure:
            raise _Lacks("the surface pressure")
        is_low = levels.a[-1] > _LOWEST_FREE_LEVEL if levels.free else levels.b[-1] >= 0.98
        if not is_low or np.any(np.abs(np.diff(levels.labels)) > 1):
            raise _Lacks("an unbroken run of model levels down to the ground")
        if len(ground.times) == 1:  # the ground is often given once, with the analysis
            ground = ground.sel(time=ground.times[0])
        return [t.to("K"), ground.to("m")]

    @cached_property
    def omega(self) -> Field:
        return self._find(known.OMEGA) or self._omega_from_w

    @cached_property
    def _omega_from_w(self) -> Field:
        if not (self._find(known.W) and (w := self._find(known.W, self.temperature))):
            raise _Lacks("a vertical velocity on levels")
        t, w = self._kelvins, w.to("m s-1")
        alone = omega.from_w_alone(t, w)
        with suppress(SkysliceError, _Lacks):
            wind = self._horizontal_wind
            whole = omega.from_w(t, w, list(wind), self._heights)
            axes = [(each.times, each.members, each.levels) for each in (whole, alone)]
            if axes[0] == axes[1] and not wind.u.levels.flat:
                return whole
        return alone

    @cached_property
    def _heights(self) -> Field:
        """The levels' heights. Their slopes and changes hardly depend on the humidity."""
        with suppress(_Lacks):
            return self.geopotential_height.to("m")
        return derive("height", "Height", "m", self._column_to_integrate, _hydrostatic_height)

    @cached_property
    def vorticity(self) -> Field:
        inputs, name = list(self._horizontal_wind), "atmosphere_relative_vorticity"
        return differenced("vorticity", "Relative vorticity", "s-1", inputs, _vorticity, name)

    @cached_property
    def divergence(self) -> Field:
        inputs, name = list(self._horizontal_wind), "divergence_of_wind"
        return differenced("divergence", "Divergence", "s-1", inputs, _divergence, name)

    @cached_property
    def potential_vorticity(self) -> Field:
        name, inputs = (
            "potential_vorticity",
            [*self._horizontal_wind, _placed(self.potential_temperature).to("K")],
        )
        units = "K m2 kg-1 s-1"
        field = differenced(name, "Potential vorticity", units, inputs, _ertel, f"ertel_{name}")
        if len(field.levels) < 3 or len(inputs[0].levels) < 3:
            raise _Lacks("wind and temperature on three levels or more")
        return field

    @property
    def _kelvins(self) -> Field:
        """The temperature, for a formula that needs its pressure too."""
        return _placed(self.temperature).to("K")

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
        columns = [field for field in self.fields if len(field.levels) > 1]
        return known.find_aloft(columns or self.fields, quantity, like)


def _placed(field: Field) -> Field:
    if field.levels.by_height:
        raise _Lacks(f"a 3-D pressure for {field.name}")
    return field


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
    """Add up the hypsometric thickness of each layer from the ground; dry, with no humidity."""
    from metpy import calc, constants
    from metpy.units import units

    (t, ground, *humidity), heights = block.inputs, np.empty(block.inputs[0].shape, np.float32)
    metres_per_kelvin = (constants.Rd / constants.g).m_as("m/K")
    pressure, below = block.volume.surface_pressure, None
    if pressure is None:
        return np.full_like(heights, np.nan)
    reaches_ground = block.pressure(len(heights) - 1) > _NEAR_GROUND * pressure
    height = np.where(reaches_ground, ground[0].astype(np.float64), np.nan)
    for level in reversed(range(len(heights))):
        virtual = t[level]
        if humidity:
            ratio = calc.mixing_ratio_from_specific_humidity(units.Quantity(humidity[0][level], ""))
            virtual = calc.virtual_temperature(units.Quantity(t[level], "K"), ratio).m_as("K")
        mean = virtual if below is None else (virtual + below) / 2
        height = height + metres_per_kelvin * mean * np.log(pressure / block.pressure(level))
        heights[level], pressure, below = height, block.pressure(level), virtual
    return heights


def _with_pressure(block: Block, values: Floats, level: int) -> Floats:
    """Return ∂/∂p on a level, or ∂/∂z, from the parabola through it and its neighbours."""
    first = min(max(level - 1, 0), len(values) - 3)
    (a, b, c), here = (block.coordinate(first + k) for k in range(3)), block.coordinate(level)
    upper, middle, lower = values[first : first + 3].astype(np.float64)
    slopes = (middle - upper) / (b - a), (lower - middle) / (c - b)
    return slopes[0] + (slopes[1] - slopes[0]) * (2 * here - a - b) / (c - a)


def _vorticity(block: Block) -> Floats:
    """At constant pressure, or height: over mountains, model levels would turn shear into it."""
    (u, v), metrics = block.inputs, metrics_of(block)

    def on_level(level: int) -> Floats:
        curl, pressure = metrics.curl(u[level], v[level]), block.coordinate(level)
        if pressure.ndim < 2 or len(u) < 3:
            return curl
        east, north = (_with_pressure(block, part, level) for part in (u, v))
        return curl + metrics.cross_gradient(east, north, pressure.astype(np.float64))

    return block.by_level(on_level)


def _divergence(block: Block) -> Floats:
    """It is the vorticity of the wind turned a quarter to the left."""
    u, v = block.inputs
    return _vorticity(replace(block, inputs=[-v, u]))


def _ertel(block: Block) -> Floats:
    """The formula holds along any kind of level, so model levels need no correction."""
    from metpy import calc, constants
    from metpy.units import units

    (u, v, theta), metrics = block.inputs, metrics_of(block)
    coriolis = calc.coriolis_parameter(units.Quantity(metrics.lat, "degree")).m_as("1/s")

    def on_level(level: int) -> Floats:
        east, north, stability = (_with_pressure(block, each, level) for each in block.inputs)
        tilting = metrics.cross_gradient(east, north, theta[level].astype(np.float64))
        stretching = (metrics.curl(u[level], v[level]) + coriolis) * stability
        return -constants.g.m_as("m/s^2") * (stretching + tilting)

    return block.by_level(on_level)
