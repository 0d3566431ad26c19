"""The two section layers: where they cut, and which fields they show."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from skyslice.base import times
from skyslice.base.arrays import as_number
from skyslice.base.errors import ArgumentError
from skyslice.base.times import Time
from skyslice.fields import between_times
from skyslice.fields.field import Field
from skyslice.fields.grid import Grid, Region, Window, as_region, whole
from skyslice.fields.paths import Columns
from skyslice.fields.source import Step, source_of
from skyslice.fields.vertical import as_pressures
from skyslice.fields.wind import PathWind, Wind
from skyslice.scene import curtains
from skyslice.scene.colors import as_color
from skyslice.scene.layer import Footprint, Layer
from skyslice.scene.layouts import Layout
from skyslice.scene.paths import (
    Waypoints,
    as_waypoints,
    columns_along,
    columns_under,
    timed,
)
from skyslice.scene.section_styles import Contours, Fill
from skyslice.scene.settings import Setting, flag, instance_of, number, optional
from skyslice.scene.trajectories.heights import Atmospheres, atmospheres_of, suited_to
from skyslice.scene.trajectories.reach import top_of
from skyslice.scene.wind_styles import Arrows, Barbs, Streambarbs, as_wind
from skyslice.tasks.memo import Memo
from skyslice.tasks.remembering import remembered
from skyslice.tracks.routes import Route
from skyslice.tracks.tracks import WAYPOINT, Tracks
from skyslice.tracks.waypoints import corners_of, labels_of

Style = TypeVar("Style")

_TROPICAL_TOP, _USUAL_TOP = 100.0, 150.0  # hPa: a little above the tropopause
_HEADROOM = 0.92  # of a track's least pressure
_HIGH_GROUND = 50_000.0  # Pa


class LevelCut(NamedTuple):
    pressure: float | None  # hPa; None for a 2-D field
    window: Window


Cut: TypeAlias = LevelCut | Columns


def _as_fill(name: str, value: Any) -> Fill | None:
    if value is None or isinstance(value, Fill):
        return value
    return Fill(_as_field(name, value))


def _as_contours(name: str, value: Any) -> tuple[Contours, ...]:
    given = () if value is None else value if isinstance(value, list | tuple) else (value,)
    styles = (c if isinstance(c, Contours) else Contours(_as_field(name, c)) for c in given)
    return tuple(dict.fromkeys(styles))


def _as_field(name: str, value: Any) -> Field:
    if not isinstance(value, Field):
        raise ArgumentError(
            f"{name} must be a field, such as fields['t'], or its style; not {value!r:.60}."
        )
    return value


def _wind_as(kind: type[Style]) -> Callable[[str, Any], Style | None]:
    make: Any = kind
    return optional(lambda name, v: v if isinstance(v, kind) else make(as_wind(name, v)))


def _as_pressure(name: str, value: Any) -> float:
    return float(as_pressures(name, as_number(name, value, unit="hPa")))


def _as_names(name: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise ArgumentError(f"{name} must be a list with a text for each waypoint.")
    return tuple(value)


def _as_path(name: str, value: Any) -> Waypoints | Route | Tracks:
    if isinstance(value, Tracks) and not (len(value) == 1 and value.geographic):
        raise ArgumentError(
            f"{name} must be one track in lon and lat, and {value.origin} has {len(value)}. Pick "
            "one, as in tracks[0]."
        )
    return value if isinstance(value, Route | Tracks) else as_waypoints(name, value)


@lru_cache(maxsize=8)
def _distinct(route: Route) -> Waypoints:
    return tuple(route.waypoints[k] for k in np.flatnonzero(route.moves).tolist())


def _planned_names(path: Route | Tracks) -> tuple[str, ...] | None:
    """Return the labels of a plan's different waypoints, if it names any."""
    if isinstance(path, Route):
        return tuple(compress(path.labels, path.moves)) if path.names else None
    if (corners := corners_of(path)) is None or not any(names := tuple(path.texts[WAYPOINT])):
        return None
    moves = np.isin(np.arange(len(names)), corners)
    return tuple(compress(labels_of(names, moves), moves))


@remembered(64, source_of)
def _step_at(
    field: Field, calendar: str | None, time: Time | None, member: int | None
) -> Step | None:
    """A frame asks many times over. `calendar` keeps two kinds of date from being compared."""
    return field.step_at(time, member)


class Section(Layer):
    """A surface through fields, drawn with filled and line contours and with the wind."""

    fill = Setting(_as_fill)
    contours = Setting(_as_contours)
    barbs = Setting(_wind_as(Barbs))
    arrows = Setting(_wind_as(Arrows))
    opacity = Setting(number(0, 1))

    def __init__(self) -> None:
        super().__init__()
        self._fields: Memo[list[Field]] = Memo("listed fields")
        self._footprint: Memo[Footprint] = Memo("found a footprint")
        self._atmospheres: Memo[Atmospheres] = Memo("found the models' heights")
        self._results: dict[str, Any] = {}

    @property
    def results(self) -> dict[str, Any]:
        """What was worked out for it and its copies, such as its samples, and dies with them."""
        return self._results

    @property
    def fills(self) -> list[Fill]:
        """What needs a colour scale: the fill, and the glyphs' colours."""
        colors = (style.color for style in (self.barbs, self.arrows) if style)
        return [each for each in (self.fill, *colors) if isinstance(each, Fill)]

    @property
    def winds(self) -> list[Wind]:
        return [style.wind for style in (self.barbs, self.arrows) if style]

    @property
    def fields(self) -> list[Field]:
        """The fields shown, each once, the filled one first."""
        return self._fields.get(self._list_fields, revision=self.revision)

    @property
    def inputs(self) -> list[Field]:
        """The fields that must be read for those."""
        fields = self.fields
        if not any(isinstance(field, PathWind) for field in fields):
            return fields
        parts = (field.wind if isinstance(field, PathWind) else [field] for field in fields)
        return list(dict.fromkeys(field for each in parts for field in each))

    @property
    def atmospheres(self) -> Atmospheres:
        """Those of the data sets that it shows, by which tracks' heights are placed."""
        fields = self.inputs
        return self._atmospheres.get(lambda: atmospheres_of(fields), fields=fields)

    def cut(self, field: Field) -> Cut:
        """Say where `field` is sampled."""
        raise NotImplementedError

    def steps_at(self, time: Time | None, member: int | None) -> dict[Field, Step | None]:
        """Return the step of each of the `inputs`, or None outside its times."""
        calendar = getattr(time, "calendar", None)
        return {field: _step_at(field, calendar, time, member) for field in self.inputs}

    def footprint(self) -> Footprint:
        return self._footprint.get(self._find_footprint, revision=self.revision)

    def _find_footprint(self) -> Footprint:
        raise NotImplementedError

    def _list_fields(self) -> list[Field]:
        first = [self.fill.field] if self.fill else []
        winds = (field for wind in self.winds for field in wind)
        rest = [*(c.field for c in self.contours), *winds, *(fill.field for fill in self.fills)]
        return list(dict.fromkeys(first + rest))

    def _check(self) -> None:
        if not (fields := self._list_fields()):
            raise ArgumentError("A section needs a field: give fill=, contours= or barbs=.")
        self._check_fields(fields)

    def _check_fields(self, fields: list[Field]) -> None:
        raise NotImplementedError


class HorizontalSection(Section):
    pressure = Setting(optional(_as_pressure))
    region = Setting(lambda name, value: as_region(value))
    streambarbs = Setting(_wind_as(Streambarbs))
    shadow = Setting(flag)

    def __init__(
        self,
        pressure: float | None = None,
        fill: Field | Fill | None = None,
        contours: Field | Contours | Sequence[Field | Contours] | None = None,
        barbs: Wind | Barbs | None = None,
        *,
        arrows: Wind | Arrows | None = None,
        streambarbs: Wind | Streambarbs | None = None,
        region: tuple[float, float, float, float] | None = None,
        opacity: float = 1.0,
        shadow: bool = True,
    ) -> None:
        super().__init__()
        self._start(
            pressure=pressure, fill=fill, contours=contours, barbs=barbs, arrows=arrows,
            streambarbs=streambarbs, region=region, opacity=opacity, shadow=shadow,
        )  # fmt: skip

    @property
    def winds(self) -> list[Wind]:
        return super().winds + ([self.streambarbs.wind] if self.streambarbs else [])

    @property
    def level(self) -> float | None:
        """The pressure that it is drawn at. With 2-D fields alone, it lies on the ground."""
        return None if all(field.levels.flat for field in self.fields) else self.pressure

    def height_in(self, layout: Layout) -> float:
        return 0.0 if (level := self.level) is None else float(layout.height_of_pressure(level))

    def cut(self, field: Field) -> LevelCut:
        pressure = None if field.levels.flat else self.pressure
        return LevelCut(pressure, _covered(field.grid, self.region)[0])

    def _find_footprint(self) -> Footprint:
        field = self.fields[0]
        window, region = _covered(field.grid, self.region)
        tops = [_top_of(each, region) for each in self.fields if not each.levels.flat]
        return Footprint(region, min([self.level or 500, *tops[:1]]), field.grid, window)

    def _check_fields(self, fields: list[Field]) -> None:
        for field in fields:
            if isinstance(field, PathWind):
                raise ArgumentError(f"{field.name} needs a path. Show it on a VerticalSection.")
            if self.pressure is None and not field.levels.flat:
                raise ArgumentError(f"{field.name} is a 3-D field. Give a pressure in hPa.")
            self.cut(field)


class VerticalSection(Section):
    path = Setting[Any](_as_path)
    frozen = Setting[Any](
        lambda name, v: v if isinstance(v, bool) else times.as_dates(name, times.as_time(v))[()]
    )
    track_color = Setting[Any](
        optional(lambda name, v: v if isinstance(v, str) else as_color(name, v))
    )
    measurement = Setting(optional(instance_of(str)))
    names = Setting(optional(_as_names))
    spacing = Setting(optional(number(1e-3, 1e8, "m")))
    great_circle = Setting(flag)
    flight_levels = Setting(flag)

    def __init__(
        self,
        path: Sequence[tuple[float, float]] | Route | Tracks,
        fill: Field | Fill | None = None,
        contours: Field | Contours | Sequence[Field | Contours] | None = None,
        barbs: Wind | Barbs | None = None,
        *,
        arrows: Wind | Arrows | None = None,
        names: Sequence[str] | None = None,
        spacing: float | None = None,
        great_circle: bool = True,
        opacity: float = 1.0,
        flight_levels: bool = True,
        frozen: Any = False,
        track_color: Any = "black",
        measurement: str | None = None,
    ) -> None:
        super().__init__()
        self._columns: Memo[Columns] = Memo("placed columns")
        self._start(
            path=path, fill=fill, contours=contours, barbs=barbs, arrows=arrows, names=names,
            spacing=spacing, great_circle=great_circle, opacity=opacity,
            flight_levels=flight_levels, frozen=frozen, track_color=track_color,
            measurement=measurement,
        )  # fmt: skip
        if self.names and not self.waypoint_names:
            raise ArgumentError(
                f"There are {len(self.names)} names for {len(self.waypoints)} different waypoints."
            )

    @property
    def columns(self) -> Columns:
        return self._columns.get(lambda: self._columns_for(self.fields), revision=self.revision)

    @property
    def waypoints(self) -> Waypoints:
        """The path's or the plan's; of any other track, its two ends."""
        if isinstance(self.path, Tracks):
            lon, lat, posts = self.columns.lon, self.columns.lat, self.columns.waypoints
            return tuple(zip(lon[posts].tolist(), lat[posts].tolist(), strict=True))
        return _distinct(self.path) if isinstance(self.path, Route) else self.path

    @property
    def waypoint_names(self) -> tuple[str, ...] | None:
        """Those that were given, or else the plan's. Two may name the ends of any track."""
        if self.names:
            ends = isinstance(self.path, Tracks) and len(self.names) == 2
            return self.names if ends or len(self.names) == len(self.waypoints) else None
        return _planned_names(self.path) if isinstance(self.path, Route | Tracks) else None

    @property
    def track(self) -> Tracks | None:
        """That which it hangs along, if any."""
        return (
            self.path.track
            if isinstance(self.path, Route)
            else self.path
            if isinstance(self.path, Tracks)
            else None
        )

    def cut(self, field: Field) -> Columns:
        return self.columns

    def steps_at(self, time: Time | None, member: int | None) -> dict[Field, Step | None]:
        """A curtain in time has its own times, so its steps tell the member alone."""
        return super().steps_at(time if self.columns.sampled_at is None else None, member)

    def _find_footprint(self) -> Footprint:
        region = self.columns.extent
        top = min(_top_of(field, region) for field in self.fields)
        for highest, lowest in (field.levels.pressure_range for field in self.fields):
            top = min(top, highest) if lowest < 1.5 * top else top  # as ozone is often given
        if (track := self.track) is not None and track.vertical:
            drawn = curtains.placed_track(self, suited_to(track, [self], None, None))
            top = min(top, _HEADROOM * top_of(drawn.tracks))
        return Footprint(region, top, path=self.columns)

    def _columns_for(self, fields: list[Field]) -> Columns:
        finest = min(field.grid.spacing for field in fields)
        route = self.path if isinstance(self.path, Route) else None
        if isinstance(self.path, Tracks):
            columns = columns_under(self.path, self.spacing, finest)
        else:
            columns = columns_along(
                self.waypoints, self.great_circle or bool(route), self.spacing, finest
            )
        return timed(columns, route, self.frozen)

    def _list_fields(self) -> list[Field]:
        omega = [self.arrows.wind.omega] if self.arrows and self.arrows.wind.omega else []
        return list(dict.fromkeys(super()._list_fields() + omega))

    def _check_fields(self, fields: list[Field]) -> None:
        if self.arrows and not self.arrows.wind.omega:
            raise ArgumentError(
                "Arrows on a vertical section need omega, and the wind of "
                f"{self.arrows.wind.u.origin} "
                "has none. Use barbs=, or ss.Wind(u, v, omega)."
            )
        columns = self._columns_for(fields)
        curtains.check(self)
        for field in fields:
            if columns.sampled_at is not None and between_times.varies(field):
                between_times.seconds_of(field)
            if field.levels.flat:
                raise ArgumentError(f"{field.name} is a 2-D field. Show it on a HorizontalSection.")
        for grid, field in {field.grid: field for field in fields}.items():
            if np.isnan(grid.locate(columns.lon, columns.lat)[0]).all():
                raise ArgumentError(
                    f"path lies outside the domain of {field.origin} ({grid.extent(whole(grid))}). "
                    "Give waypoints inside it, longitude first."
                )


@remembered(16)
def _covered(grid: Grid, region: Region | None) -> tuple[Window, Region]:
    window = grid.window(region)
    return window, grid.extent(window)


def _top_of(field: Field, region: Region) -> float:
    usual = _TROPICAL_TOP if region.south < 30 and region.north > -30 else _USUAL_TOP
    levels = field.levels
    highest = (levels.a[0] * (0.92 if levels.free else 1) + levels.b[0] * _HIGH_GROUND) / 100
    return max(usual, float(highest))
