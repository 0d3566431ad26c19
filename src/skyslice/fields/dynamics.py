"""Formulas with derivatives of the wind, for `differenced`.

Horizontal ones are our own, because MetPy's stop at a global grid's seam, and need a CRS, which
meshes and curvilinear grids lack. All are at constant pressure, or for data on heights at constant
height: over mountains, model levels would turn vertical changes into horizontal ones.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skyslice.base import geodesy, units
from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.fields.base_field import AnyField, BaseField
from skyslice.fields.computed import Block
from skyslice.fields.differences import differenced, metrics_of
from skyslice.fields.metrics import places_of


def vorticity(block: Block) -> Floats:
    (u, v), metrics = block.inputs, metrics_of(block)

    def on_level(level: int) -> Floats:
        curl, pressure = metrics.curl(u[level], v[level]), block.coordinate(level)
        if pressure.ndim < 2 or len(u) < 3:
            return curl
        east, north = (_with_pressure(block, part, level) for part in (u, v))
        return curl + metrics.cross_gradient(east, north, pressure.astype(np.float64))

    return block.by_level(on_level)


def absolute_vorticity(block: Block) -> Floats:
    return vorticity(block) + _coriolis(block).astype(np.float32)


def divergence(block: Block) -> Floats:
    """It is the vorticity of the wind turned a quarter to the left."""
    u, v = block.inputs
    return vorticity(replace(block, inputs=[-v, u]))


def ertel(block: Block) -> Floats:
    """The formula holds along any kind of level, so model levels need no correction."""
    (u, v, theta), metrics, coriolis = block.inputs, metrics_of(block), _coriolis(block)

    def on_level(level: int) -> Floats:
        east, north, stability = (_with_pressure(block, each, level) for each in block.inputs)
        tilting = metrics.cross_gradient(east, north, theta[level].astype(np.float64))
        stretching = (metrics.curl(u[level], v[level]) + coriolis) * stability
        return -units.GRAVITY * (stretching + tilting)

    return block.by_level(on_level)


def advection(block: Block) -> Floats:
    """Return −v · ∇s of the inputs s, u and v."""
    (scalar, u, v), gradients = block.inputs, _Gradients(block)

    def on_level(level: int) -> Floats:
        by_x, by_y = gradients.of_scalar(scalar, level)
        return -(u[level] * by_x + v[level] * by_y)

    return block.by_level(on_level)


def advection_of(field: AnyField, wind: Iterable[AnyField]) -> AnyField:
    """Return the rate at which a wind's true components change a field."""
    parts = list(wind) if isinstance(wind, Iterable) else []
    if len(parts) != 2 or not all(isinstance(part, BaseField) for part in parts):
        raise ArgumentError(f"advection takes a Wind, such as fields.wind; not {wind!r:.60}.")
    if field.levels.flat != parts[0].levels.flat:
        raise ArgumentError(f"{field.name} and the wind must both be 2-D, or both have levels.")
    per_degree = {"degC": "K", "degF": "delta_degF"}.get(units.tidy(field.units), field.units)
    name, title = f"{field.name}_advection", f"{field.long_name} advection"
    spelt = units.product(per_degree, "s-1") if per_degree else ""
    return differenced(name, title, spelt, [field, *parts], advection, "")


def deformation(block: Block) -> Floats:
    """Return the root of the squares of the stretching and the shearing deformation."""
    gradients = _Gradients(block)

    def on_level(level: int) -> Floats:
        strain = gradients.of_wind(*block.inputs, level=level)
        return np.hypot(strain.u_by_x - strain.v_by_y, strain.shearing)

    return block.by_level(on_level)


def frontogenesis(block: Block) -> Floats:
    """Return Petterssen's d|∇θ|/dt of the inputs θ, u and v. It is 0 where θ is uniform."""
    (theta, u, v), gradients = block.inputs, _Gradients(block)

    def on_level(level: int) -> Floats:
        (x, y), strain = gradients.of_scalar(theta, level), gradients.of_wind(u, v, level=level)
        growth = -(x * x * strain.u_by_x + x * y * strain.shearing + y * y * strain.v_by_y)
        steepness = np.hypot(x, y)
        return growth / np.where(steepness == 0, 1, steepness)

    return block.by_level(on_level)


class _Strain(NamedTuple):
    u_by_x: Floats
    v_by_y: Floats
    shearing: Floats  # ∂v/∂x + ∂u/∂y


class _Gradients:
    """Changes toward east and north, per metre."""

    def __init__(self, block: Block) -> None:
        self._block, self._metrics = block, metrics_of(block)
        lon, lat = places_of(block.grid, block.window)
        self._east = np.moveaxis(geodesy.direction(lon + 90, 0 * lat), -1, 0)
        self._north = np.moveaxis(geodesy.direction(lon, lat + 90), -1, 0)

    def of_scalar(self, values: Floats, level: int) -> Floats:
        along_level = self._along_level(values[level])
        return along_level - self._by_slope([values], level)[0]

    def of_wind(self, u: Floats, v: Floats, *, level: int) -> _Strain:
        """Cartesian components are scalars, so the sphere's curvature needs no terms of its own."""
        of_u, of_v = -self._by_slope([u, v], level)
        for east, north in zip(self._east, self._north, strict=True):
            gradient = self._along_level(u[level] * east + v[level] * north)
            of_u, of_v = of_u + east * gradient, of_v + north * gradient
        return _Strain(of_u[0], of_v[1], of_v[0] + of_u[1])

    def _along_level(self, plane: Floats) -> Floats:
        return np.array(self._metrics.gradient(plane.astype(np.float64)))

    def _by_slope(self, stacks: list[Floats], level: int) -> Floats:
        """Return the part of each one's gradient along a level that the level's slope makes."""
        pressure = self._block.coordinate(level)
        if pressure.ndim < 2 or len(self._block.levels) < 3:
            return np.zeros((len(stacks), 2, 1, 1))
        slope = self._along_level(pressure)
        return np.array([slope * _with_pressure(self._block, each, level) for each in stacks])


def _coriolis(block: Block) -> Floats:
    from metpy import calc
    from metpy.units import units

    lat = places_of(block.grid, block.window)[1]
    return calc.coriolis_parameter(units.Quantity(lat, "degree")).m_as("1/s")


def _with_pressure(block: Block, values: Floats, level: int) -> Floats:
    """Return ∂/∂p on a level, or ∂/∂z, from the parabola through it and its neighbours."""
    first = min(max(level - 1, 0), len(values) - 3)
    (a, b, c), here = (block.coordinate(first + k) for k in range(3)), block.coordinate(level)
    upper, middle, lower = values[first : first + 3].astype(np.float64)
    slopes = (middle - upper) / (b - a), (lower - middle) / (c - b)
    return slopes[0] + (slopes[1] - slopes[0]) * (2 * here - a - b) / (c - a)
