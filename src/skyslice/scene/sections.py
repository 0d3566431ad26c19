"""The two section layers: where they cut, and which fields they show."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from skyslice.arrays import as_number
from skyslice.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.fields.grid import Grid, Region, Window, as_region
from skyslice.fields.vertical import as_pressures
from skyslice.scene.layer import Footprint, Layer
from skyslice.scene.paths import Columns, as_waypoints, columns_along
from skyslice.scene.section_styles import Contours, Fill
from skyslice.scene.settings import Setting, flag, number, optional

_TROPICAL_TOP, _USUAL_TOP = 100.0, 150.0  # hPa: a little above the tropopause
_HIGH_GROUND = 50_000.0  # Pa


class LevelCut(NamedTuple):
    pressure: float  # hPa
    window: Window


Cut: TypeAlias = LevelCut | Columns


def _as_fill(name: str, value: Any) -> Fill | None:
    if value is None or isinstance(value, Fill):
        return value
    return Fill(_as_field(name, value))


def _as_contours(name: str, value: Any) -> tuple[Contours, ...]:
    given = () if value is None else value if isinstance(value, list | tuple) else (value,)
    return tuple(c if isinstance(c, Contours) else Contours(_as_field(name, c)) for c in given)


def _as_field(name: str, value: Any) -> Field:
    if not isinstance(value, Field):
        raise ArgumentError(
            f"{name} must be a field, such as fields['t'], or its style; not {value!r:.60}."
        )
    return value


def _as_pressure(name: str, value: Any) -> float:
    return float(as_pressures(name, as_number(name, value)))


class Section(Layer):
    """A surface through fields, drawn with filled and line contours."""

    fill = Setting(_as_fill)
    contours = Setting(_as_contours)
    opacity = Setting(number(0, 1))

    @property
    def fields(self) -> list[Field]:
        """The fields shown, each once, the filled one first."""
        styles: list[Fill | Contours] = [self.fill] if self.fill else []
        return list(dict.fromkeys(style.field for style in [*styles, *self.contours]))

    def cut(self, field: Field) -> Cut:
        """Say where `field` is sampled."""
        raise NotImplementedError

    def footprint(self) -> Footprint:
        raise NotImplementedError

    def _check(self) -> None:
        if not self.fields:
            raise ArgumentError("A section needs a field: give fill= or contours=.")
        for field in self.fields:
            self.cut(field)


class HorizontalSection(Section):
    pressure = Setting(_as_pressure)
    region = Setting(lambda name, value: as_region(value))

    def __init__(
        self,
        pressure: float,
        fill: Field | Fill | None = None,
        contours: Field | Contours | Sequence[Field | Contours] | None = None,
        *,
        region: tuple[float, float, float, float] | None = None,
        opacity: float = 1.0,
    ) -> None:
        super().__init__()
        self._start(pressure=pressure, fill=fill, contours=contours, region=region, opacity=opacity)

    def cut(self, field: Field) -> LevelCut:
        return LevelCut(self.pressure, _covered(field.grid, self.region)[0])

    def footprint(self) -> Footprint:
        field = self.fields[0]
        region = _covered(field.grid, self.region)[1]
        return Footprint(region, min(self.pressure, _top_of(field, region)), field.grid)


class VerticalSection(Section):
    path = Setting(as_waypoints)
    spacing = Setting(optional(number(1e-3, 1e8)))
    great_circle = Setting(flag)

    def __init__(
        self,
        path: Sequence[tuple[float, float]],
        fill: Field | Fill | None = None,
        contours: Field | Contours | Sequence[Field | Contours] | None = None,
        *,
        spacing: float | None = None,
        great_circle: bool = True,
        opacity: float = 1.0,
    ) -> None:
        super().__init__()
        self._start(
            path=path,
            fill=fill,
            contours=contours,
            spacing=spacing,
            great_circle=great_circle,
            opacity=opacity,
        )

    @property
    def columns(self) -> Columns:
        finest = min(field.grid.spacing for field in self.fields)
        return columns_along(self.path, self.great_circle, self.spacing, finest)

    def cut(self, field: Field) -> Columns:
        return self.columns

    def footprint(self) -> Footprint:
        region = self.columns.extent
        return Footprint(region, min(_top_of(field, region) for field in self.fields))

    def _check(self) -> None:
        super()._check()
        for field in self.fields:
            if np.isnan(field.grid.locate(self.columns.lon, self.columns.lat)[0]).all():
                domain = field.grid.extent(field.grid.window(None))
                raise ArgumentError(
                    f"path lies outside the domain of {field.origin} ({domain}). "
                    "Give waypoints inside it, longitude first."
                )


@lru_cache(maxsize=32)
def _covered(grid: Grid, region: Region | None) -> tuple[Window, Region]:
    window = grid.window(region)
    return window, grid.extent(window)


def _top_of(field: Field, region: Region) -> float:
    usual = _TROPICAL_TOP if region.south < 30 and region.north > -30 else _USUAL_TOP
    return max(usual, float(field.levels.a[0] + field.levels.b[0] * _HIGH_GROUND) / 100)
