"""The part of a large field that one cut needs, as a field of its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from skyslice.arrays import Floats
from skyslice.fields.field import Field
from skyslice.fields.grid import Stencil, Window, stencil_at, whole
from skyslice.fields.source import Source, Step
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume, on_level
from skyslice.pipeline import requests

WORTH_PARTING = 128 * 2**20  # bytes of a volume

_USUAL_GROUND = 45_000.0, 108_000.0  # Pa
_AT_ONCE = 256 * 2**20  # bytes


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

    def locate(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        return np.arange(float(len(lon))), np.zeros(len(lon))


def with_source(field: Field, source: Source) -> Field:
    pins = field.pinned_time, field.pinned_member
    return Field(field.name, field.long_name, field.units, source, field.origin, "", *pins)


@lru_cache(maxsize=64)
def near(source: Source, pressure: float) -> Source | None:
    """Return a source of just the levels that can enclose a pressure in hPa, if it can be had.

    Its own `levels` are an estimate. Each volume has those that its surface pressure allows.
    """
    levels = source.levels
    if levels.flat or not (probe := source.of_levels(len(levels) - 1, len(levels))):
        return None

    def make(time_index: int, member_index: int, window: Window) -> Volume:
        ground = (
            probe.read(time_index, member_index, window).surface_pressure
            if levels.follows_terrain
            else None
        )
        part = source.of_levels(
            *_enclosing(levels, 100 * pressure, np.zeros(1) if ground is None else ground)
        )
        assert part
        with requests.cache.passing():
            return replace(part.read(time_index, member_index, window), levels=part.levels)

    return Part(
        source,
        source.grid,
        levels.take(np.arange(*_enclosing(levels, 100 * pressure, np.array(_USUAL_GROUND)))),
        make,
    )


@lru_cache(maxsize=64)
def under(field: Field, columns: Any) -> Source:
    """Return a source of a wall's columns alone."""
    stencil = stencil_at(field.grid, columns.lon, columns.lat)

    def make(time_index: int, member_index: int, window: Window) -> Volume:
        return gathered(stencil, field, Step(field.source, time_index, member_index))

    return Part(field.source, Row((1, len(columns.lon))), field.levels, make)


def gathered(stencil: Stencil, field: Field, step: Step) -> Volume:
    """Interpolate each level to some places, into one row. Much is read a few levels at a time."""
    grid, count = field.grid, len(field.levels)
    window = stencil.window(grid) if field.is_large else whole(grid)
    within, each = (
        stencil.within(window, grid),
        max(_AT_ONCE // (4 * window.columns * window.rows), 1),
    )

    def row(stack: Floats | None) -> Any:
        if stack is None:
            return None
        return np.array(
            [on_level(stack, np.array([k]), within)[None] for k in range(len(stack))], np.float32
        )

    def rows(volume: Volume) -> Volume:
        surface, aloft = volume.surface_pressure, row(volume.pressure)
        aloft = (
            aloft
            if aloft is None
            else np.where(np.isnan(aloft), field.levels.a[:, None, None], aloft)
        )
        return Volume(row(volume.values), None if surface is None else row(surface[None])[0], aloft)

    if not (field.is_large and each < count and field.source.of_levels(0, 1)):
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


def _enclosing(levels: Levels, pascals: float, ground: Floats) -> tuple[int, int]:
    """Ground above the pressure has no value there, and asks for no level."""
    highest = np.nan_to_num(np.fmax.reduce(ground, None))
    lowest = min(max(np.nan_to_num(np.fmin.reduce(ground, None)), 0.999 * pascals), highest)
    first = np.count_nonzero(levels.a + levels.b * highest < 0.999 * pascals) - 1
    last = np.count_nonzero(levels.a + levels.b * lowest <= 1.001 * pascals)
    return int(np.clip(first, 0, len(levels) - 1)), min(int(last) + 1, len(levels))
