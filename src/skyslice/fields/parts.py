"""The part of a large field that one cut needs, as a field of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.base_field import AnyField, BaseField
from skyslice.fields.grid import Weights, Window, whole
from skyslice.fields.source import Source, Step, source_of
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume, on_every_level
from skyslice.tasks import cores, requests
from skyslice.tasks.remembering import remembered

WORTH_PARTING = 128 * 2**20  # bytes of a volume

_USUAL_GROUND = 45_000.0, 108_000.0  # Pa
_AT_ONCE = 128 * 2**20  # bytes
_FEW_VALUES = 2**20  # up to which NumPy is quick enough, and takes little memory


class Part(Source):
    """`make` takes the indices of a time and a member, and a window."""

    def __init__(
        self, of: Source, grid: Any, levels: Levels, make: Callable[[int, int, Window], Volume]
    ) -> None:
        self.grid, self.times, self.members, self._levels, self._make = (
            grid,
            of.times,
            of.members,
            levels,
            make,
        )
        self.runs, self.has_surface_pressure = of.runs, of.has_surface_pressure

    @property
    def levels(self) -> Levels:
        return self._levels

    def read(self, time_index: int, member_index: int, window: Window) -> Volume:
        return self._make(time_index, member_index, window)


@dataclass(frozen=True)
class Row:
    """As much of a grid as sampling a wall asks for: each of its columns is a point."""

    shape: tuple[int, int]
    periodic = False
    is_mesh = False

    def weights_at(self, lon: Floats, lat: Floats) -> Weights:
        return Weights.of_cells(np.arange(len(lon)))

    def locate(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        return np.arange(float(len(lon))), np.zeros(len(lon))


def with_source(field: AnyField, source: Source) -> AnyField:
    pins = field.pinned_time, field.pinned_member
    make = field.result_class()
    return make(field.name, field.long_name, field.units, source, field.origin, "", *pins)


@remembered(16)
def near(source: Source, pressure: float) -> Source | None:
    """Return a source of just the levels that can enclose a pressure in hPa, if it can be had.

    Its own `levels` are an estimate. Each volume has those that its surface pressure allows.
    For levels of heights, `pressure` is in metres.
    """
    levels = source.levels
    if levels.flat or not (probe := source.of_levels(len(levels) - 1, len(levels))):
        return None
    if levels.by_height:
        return _near_height(source, pressure)

    def make(time_index: int, member_index: int, window: Window) -> Volume:
        ground = (
            probe.read(time_index, member_index, window).surface_pressure
            if levels.follows_terrain
            else None
        )
        part = source.of_levels(
            *_span_round(levels, 100 * pressure, np.zeros(1) if ground is None else ground)
        )
        assert part
        with requests.cache.passing():
            return replace(part.read(time_index, member_index, window), levels=part.levels)

    return Part(
        source,
        source.grid,
        levels.take(np.arange(*_span_round(levels, 100 * pressure, np.array(_USUAL_GROUND)))),
        make,
    )


def _near_height(source: Source, metres: float) -> Source:
    """Start from the two levels that typically enclose it, and go on until they do everywhere."""
    levels, last = source.levels, len(source.levels) - 1
    usual = int(np.clip(np.count_nonzero(levels.a >= metres) - 1, 0, max(last - 1, 0)))

    def make(time_index: int, member_index: int, window: Window) -> Volume:
        def outermost(level: int, direction: int) -> int:
            """Take growing strides up the levels, with −1, or down them."""
            stride = 1
            while 0 <= level + direction <= last:
                heights = _heights_on(source, level, time_index, member_index, window)
                if not np.any(direction * (heights - metres) > 0):
                    break
                level, stride = min(max(level + direction * stride, 0), last), stride + 1
            return level

        with requests.cache.passing():
            part = source.of_levels(outermost(usual, -1), outermost(min(usual + 1, last), 1) + 1)
            assert part
            return replace(part.read(time_index, member_index, window), levels=part.levels)

    return Part(source, source.grid, levels.take(np.arange(usual, min(usual + 1, last) + 1)), make)


def _heights_on(
    source: Source, level: int, time_index: int, member_index: int, window: Window
) -> Floats:
    """Return a level's metres above sea level, in an array that broadcasts against it."""
    levels, alone = source.levels, source.of_levels(level, level + 1)
    if not (levels.free or levels.b[level]):
        return np.asarray(levels.a[level])
    assert alone
    volume = alone.read(time_index, member_index, window)
    if volume.pressure is not None:
        return volume.pressure
    assert volume.surface_pressure is not None
    return np.asarray(levels.a[level] + levels.b[level] * volume.surface_pressure)


@remembered(16)
def enclosing(source: Source, pressure: float) -> Source | None:
    """Return a source of each column's two levels round a pressure in hPa, if it can be had.

    Over mountains, `near` has a third of all levels. This holds a few at a time.
    """
    levels = source.levels
    is_hybrid = levels.follows_terrain and not levels.by_height
    if len(levels) < 2 or not is_hybrid or not (probe := source.of_levels(0, 1)):
        return near(source, pressure)

    def make(time_index: int, member_index: int, window: Window) -> Volume:
        with requests.cache.passing():
            ground = probe.read(time_index, member_index, window).surface_pressure
            assert ground is not None
            first, end = _span_round(levels, 100 * pressure, ground)
            upper = np.full(ground.shape, first := min(first, len(levels) - 2), np.int16)
            for level in range(first + 1, (end := max(end, first + 2)) - 1):
                upper += ground * np.float32(levels.b[level]) <= 100 * pressure - levels.a[level]
            values, aloft = np.empty((2, 2, *ground.shape), np.float32)
            for level, plane in _planes(
                source, range(first, end), time_index, member_index, window
            ):
                for side in range(2):
                    here = upper == level - side
                    values[side][here] = plane[here]
                    aloft[side][here] = levels.a[level] + levels.b[level] * np.float64(ground[here])
        return Volume(values, ground, aloft)

    return Part(source, source.grid, replace(levels.take(np.array([0, -1])), free=True), make)


def _planes(
    source: Source, levels: range, time_index: int, member_index: int, window: Window
) -> Iterator[tuple[int, Floats]]:
    each = max(_AT_ONCE // (4 * window.columns * window.rows), 1)
    for first in levels[::each]:
        part = source.of_levels(first, min(first + each, levels.stop))
        assert part
        yield from enumerate(part.read(time_index, member_index, window).values, first)


@remembered(16, source_of)
def under(field: BaseField, columns: Any) -> Source:
    """Return a source of a wall's columns alone."""
    places = field.grid.weights_at(columns.lon, columns.lat)

    def make(time_index: int, member_index: int, window: Window) -> Volume:
        return gathered(places, field, Step(field.source, time_index, member_index))

    return Part(field.source, Row((1, len(columns.lon))), field.levels, make)


def gathered(places: Weights, field: BaseField, step: Step, window: Window | None = None) -> Volume:
    """Interpolate each level to some places, into one row. Much is read a few levels at a time.

    `window` is what to read. By default it is all of a field, unless that is large.
    """
    grid, count = field.grid, len(field.levels)
    window = window or (places.window(grid) if field.is_large else whole(grid))
    within, each = (
        places.within(window, grid),
        max(_AT_ONCE // (4 * window.columns * window.rows), 1),
    )

    def row(stack: Floats | None) -> Any:
        if stack is None:
            return None
        return _blended(stack, within)[:, None]

    def rows(volume: Volume) -> Volume:
        surface, aloft = volume.surface_pressure, row(volume.pressure)
        aloft = (
            aloft
            if aloft is None
            else np.where(np.isnan(aloft), field.levels.a[:, None, None], aloft)
        )
        return Volume(row(volume.values), None if surface is None else row(surface[None])[0], aloft)

    is_worth_parting = field.is_large and each < count and not field.levels.free
    if not (is_worth_parting and field.source.of_levels(0, 1)):
        return rows(field.read(step, window))
    with requests.cache.passing():
        sources: Any = (
            field.source.of_levels(first, min(first + each, count))
            for first in range(0, count, each)
        )
        pieces = [
            rows(source.read(step.time_index, step.member_index, window)) for source in sources
        ]
    return replace(pieces[0], values=np.concatenate([piece.values for piece in pieces]))


def _blended(stack: Floats, places: Weights) -> Floats:
    """Return (level, place) in float32."""
    if len(stack) * len(places) <= _FEW_VALUES:
        return on_every_level(stack, places).astype(np.float32)
    from skyslice.fields.compiled_blending import blend_level  # numba is slow to import

    planes = np.ascontiguousarray(stack, np.float32).reshape(len(stack), -1)
    planes.flags.writeable = False  # numba compiles a kernel anew for each form of array
    found = np.full((len(stack), len(places)), np.nan, np.float32)
    cores.each(
        lambda level: blend_level(planes, level, places.cells, places.weights, found[level]),
        range(len(stack)),
    )
    return found


def _span_round(levels: Levels, pascals: float, ground: Floats) -> tuple[int, int]:
    """Ground above the pressure has no value there, and asks for no level."""
    stored = np.flatnonzero(np.abs(levels.a - pascals) < 1e-9 * pascals)
    if stored.size and not levels.follows_terrain:
        return int(stored[0]), int(stored[0]) + 1
    highest = np.nan_to_num(np.fmax.reduce(ground, None))
    lowest = min(max(np.nan_to_num(np.fmin.reduce(ground, None)), 0.999 * pascals), highest)
    first = np.count_nonzero(levels.a + levels.b * highest < 0.999 * pascals) - 1
    last = np.count_nonzero(levels.a + levels.b * lowest <= 1.001 * pascals)
    return int(np.clip(first, 0, len(levels) - 1)), min(int(last) + 1, len(levels))
