"""The wind as true east and north components, whatever axes the file gives it along."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from skyslice.arrays import Floats
from skyslice.errors import ArgumentError, SkysliceError, UnknownNameError
from skyslice.fields import poles, quantities
from skyslice.fields.combining import Block, Pointwise, derive
from skyslice.fields.field import Field, as_places
from skyslice.fields.grid import LonLatGrid, coincide, with_margin
from skyslice.fields.metrics import Metrics
from skyslice.recipes import recorded, stamped

if TYPE_CHECKING:
    from skyslice.fields.collection import Fields

_PICKS = Pointwise(lambda pressure, u, v: u), Pointwise(lambda pressure, u, v: v)


@dataclass(frozen=True)
class Wind:
    """Fields of the wind toward true east and north in m/s, and of omega in Pa/s if there is one.

    Examples
    --------
    >>> wind = ss.demo_fields().wind
    >>> u, v = wind.sample(0, 50, 300)
    >>> bool(abs(wind.speed.sample(0, 50, 300) - np.hypot(u, v)) < 0.1)
    True
    """

    u: Field
    v: Field
    omega: Field | None = None

    _recorded_parts = "u", "v", "omega"

    def __post_init__(self) -> None:
        if not all(isinstance(field, Field) for field in (self.u, self.v, self.omega or self.u)):
            raise ArgumentError("A Wind takes fields, such as fields['u'] and fields['v'].")
        if not coincide(self.u.grid, self.v.grid) or self.u.levels.flat != self.v.levels.flat:
            raise ArgumentError(
                f"{self.u.name} and {self.v.name} lie on different grids. Bring them onto one."
            )
        for name, units in (("u", "m s-1"), ("v", "m s-1"), ("omega", "Pa s-1")):
            if (field := getattr(self, name)) and field.units:
                object.__setattr__(self, name, field.to(units))

    @classmethod
    def along_grid(cls, x: Field, y: Field, omega: Field | None = None) -> "Wind":
        """Make a wind from components along the grid's own x and y axes."""
        given = cls(x, y, omega)
        if isinstance(x.grid, LonLatGrid):
            return given
        u, v = (
            derive(name, f"{way.title()} wind", "m s-1", list(given), turn, f"{way}_wind")
            for name, way, turn in (("u", "eastward", _east), ("v", "northward", _north))
        )
        return stamped(cls(u, v, omega), "along_grid", x, y, omega)

    def __iter__(self) -> Iterator[Field]:
        return iter((self.u, self.v))

    @cached_property
    @recorded
    def speed(self) -> Field:
        formula = Pointwise(lambda pressure, u, v: np.hypot(u, v))
        return derive("wind_speed", "Wind speed", "m s-1", list(self), formula, "wind_speed")

    @cached_property
    @recorded
    def along_path(self) -> "PathWind":
        """For a vertical section: the component in the direction of its path."""
        return self._on_path("along_path", "Along-path wind", 0)

    @cached_property
    @recorded
    def across_path(self) -> "PathWind":
        """For a vertical section: the component toward the left of its path."""
        return self._on_path("across_path", "Cross-path wind", 90)

    def _on_path(self, name: str, title: str, turn: float) -> "PathWind":
        wind = self
        if self.u.levels != self.v.levels:  # the section combines them row by row
            u, v = (
                derive(f.name, f.long_name, f.units, list(self), pick)
                for f, pick in zip(self, _PICKS, strict=True)
            )
            wind = Wind(u, v)
        u, pins = wind.u, (wind.u.pinned_time, wind.u.pinned_member)
        return PathWind(name, title, "m s-1", u.source, u.origin, "", *pins, wind=wind, turn=turn)

    @recorded
    def sel(self, time: Any = None, member: int | None = None, run: Any = None) -> "Wind":
        """Pin each component, as `Field.sel` does."""
        u, v = (field.sel(time, member, run) for field in self)
        return Wind(u, v, self.omega and self.omega.sel(time, member, run))

    def sample(
        self, lon: ArrayLike, lat: ArrayLike, pressure: ArrayLike | None = None
    ) -> tuple[Floats, Floats]:
        """Return the east and north components, as `Field.sample` does."""
        u, v = (field.sample(lon, lat, pressure) for field in self)
        places = [np.broadcast_to(axis, u.shape) for axis in as_places(lon, lat, pressure)]
        near = poles.near_pole(self.u.grid, places[1], poles.TURNING) & ~np.isnan(u + v)
        if near.any():
            turned = poles.turned_sample(self.u, self.v, *(axis[near] for axis in places))
            u[near], v[near] = turned.real, turned.imag
        return u, v


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PathWind(Field):
    """The wind's component `turn` degrees left of a path. A section makes it from u and v."""

    wind: Wind
    turn: float

    @recorded
    def sel(self, time: Any = None, member: int | None = None, run: Any = None) -> "PathWind":
        return self.wind.sel(time, member, run)._on_path(self.name, self.long_name, self.turn)

    def request(self, step: Any, window: Any) -> Any:
        raise ArgumentError(
            f"{self.name} has values only along a path. Show it on a VerticalSection, whose "
            "values() gives them."
        )


def find_wind(found: "Fields", flat: bool = False) -> Wind:
    """Pair the components that have the most levels, or else the `flat` ones at 10 m."""
    fields, origin = list(found.values()), found.origin
    us, vs = (quantities.find_all(fields, each) for each in (quantities.U, quantities.V))
    pairs = [
        (u, v)
        for u in us
        for v in vs
        if u.grid == v.grid and _kind(u) == _kind(v) and (u.levels.flat or not flat)
    ]
    if not pairs:
        lacking = "u and v on one grid" if us and vs else "v" if us else "u" if vs else "u and v"
        raise UnknownNameError(
            f"{origin} has no wind: it lacks {lacking}. If they have names of their own, use "
            "ss.Wind(u, v)."
        )
    u, v = min(pairs, key=lambda pair: sum(map(_is_at_odd_height, pair)))
    omega = None if u.levels.flat else quantities.find_aloft(fields, quantities.OMEGA, u)
    if not (omega or u.levels.flat or "omega" in found):
        with suppress(SkysliceError):
            omega = derived if (derived := found["omega"]).grid == u.grid else None
    return Wind.along_grid(u, v, omega) if _is_along_grid(u, found.winds) else Wind(u, v, omega)


def true_component(field: Field, fields: "Fields") -> Field | None:
    """If the field is a wind along its grid's x or y, return the eastward or northward one."""
    with suppress(UnknownNameError):
        for index, quantity in enumerate((quantities.U, quantities.V)):
            turned = quantities.find_all([field], quantity) and not isinstance(
                field.grid, LonLatGrid
            )
            us = quantities.find_all(fields.values(), quantities.U)
            if turned and us and _is_along_grid(us[0], fields.winds):
                true = [*(fields.surface_wind if field.levels.flat else fields.wind)][index]
                return true if _kind(true) == _kind(field) else None
    return None


def omega_words(wind: Wind) -> str:
    from_w = wind.omega and wind.omega.long_name == quantities.OMEGA_FROM_W
    return "omega from w" if from_w else "omega"


def _is_at_odd_height(field: Field) -> bool:
    return field.levels.flat and not re.search(r"(?<!\d)10(?!\d)", f"{field.name} {field.levels}")


def _kind(field: Field) -> tuple[Any, ...]:
    return field.levels.isobaric_levels, field.levels.surface


def _is_along_grid(u: Field, winds: str | None) -> bool:
    words = u.standard_name or u.long_name.lower()
    if isinstance(u.grid, LonLatGrid) or re.search(r"\bx[-_ ]|grid", words):
        return True
    if re.search("eastward|zonal|earth", words):
        return False
    if winds:
        return winds == "grid"
    raise UnknownNameError(
        f"{u.origin} does not say whether {u.name} points east or along its grid. Open it with "
        "winds='true' or 'grid' (--winds). The GRIB file that it may come from does say."
    )


def _heading(block: Block) -> tuple[Floats, Floats]:
    """Return the cosine and sine of the angle from east to the grid's x axis."""
    wider, within = with_margin(block.window, block.grid, 2)
    east, north = map(within.take, Metrics(block.grid, wider).steps[0])
    return east / np.hypot(east, north), north / np.hypot(east, north)


def _east(block: Block) -> Floats:
    (x, y), (cosine, sine) = block.inputs, _heading(block)
    return block.by_level(lambda k: x[k] * cosine - y[k] * sine)


def _north(block: Block) -> Floats:
    (x, y), (cosine, sine) = block.inputs, _heading(block)
    return block.by_level(lambda k: x[k] * sine + y[k] * cosine)
