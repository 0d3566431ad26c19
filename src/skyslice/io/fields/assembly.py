"""Joins what the readers find into fields, and gives each field its surface pressure.

A reader reports pieces: a GRIB message, or a NetCDF variable. Pieces of one name, grid and kind
of level become one field, whichever files, levels, times and members they come from.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skyslice import times
from skyslice.arrays import Floats
from skyslice.errors import FileError
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.grid import Grid
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume
from skyslice.times import Time

_PLAUSIBLE_SURFACE_PRESSURE = (20_000, 120_000)  # Pa


class Unusable(Exception):
    """A reader's reason why one variable is no field; the file's others may be."""


@dataclass(frozen=True, eq=False)
class Piece:
    """Part of a variable. `levels` are in the file's order, and None for surface pressure."""

    name: str
    long_name: str
    units: str
    standard_name: str
    grid: Grid
    levels: Levels | None
    times: tuple[Time, ...]
    members: tuple[int, ...]
    read: Callable[[int, int], Floats]  # time index, member index → (level, row, column)
    hybrid: bool = False  # the top hybrid levels have b = 0, so `levels` cannot tell
    run: int = 0  # of two pieces for one valid time, the later run is used

    def holds(self, time: Time | None, member: int | None) -> bool:
        return (not self.times or time in self.times) and (
            not self.members or (member or 0) in self.members
        )

    def read_at(self, time: Time | None, member: int | None) -> Floats:
        return self.read(
            self.times.index(time) if self.times else 0,
            self.members.index(member or 0) if self.members else 0,
        )


@dataclass
class Inventory:
    """What the readers have found so far."""

    pieces: list[Piece] = field(default_factory=list)
    unusable: dict[str, str] = field(default_factory=dict)


def assemble(inventory: Inventory, origin: str) -> Fields:
    """Build the fields of an inventory. Reads no values."""
    groups: dict[tuple[str, Grid, bool, str], list[Piece]] = defaultdict(list)
    surfaces: dict[Grid, list[Piece]] = defaultdict(list)
    for piece in sorted(inventory.pieces, key=lambda piece: piece.run):
        if piece.levels is None:
            surfaces[piece.grid].append(piece)
        else:
            groups[piece.name, piece.grid, piece.hybrid, piece.units].append(piece)

    fields: dict[str, Field] = {}
    unusable = dict(inventory.unusable)
    for (name, grid, hybrid, _), pieces in groups.items():
        while name in fields:
            name += "_ml" if hybrid else "_pl"
        try:
            source = _JoinedSource(pieces, surfaces[grid], f"{name} in {origin}")
        except Unusable as reason:
            unusable[name] = str(reason)
            continue
        first = pieces[0]
        fields[name] = Field(
            name, first.long_name, first.units, grid, source.levels, source, origin,
            first.standard_name, source.times, source.members,
        )  # fmt: skip
    for pieces in surfaces.values():
        for piece in pieces:
            unusable[piece.name] = "it serves as the surface pressure"
    return Fields(fields.values(), origin, {k: v for k, v in unusable.items() if k not in fields})


class _JoinedSource:
    def __init__(self, pieces: list[Piece], surfaces: list[Piece], label: str) -> None:
        self._pieces, self._surfaces, self._label = pieces, surfaces, label
        self.levels, self._slots = _join_levels([p.levels for p in pieces if p.levels is not None])
        self.times: tuple[Time, ...] = _union([piece.times for piece in pieces])
        self.members: tuple[int, ...] = _union([piece.members for piece in pieces])
        if self.levels.follows_terrain and not surfaces:
            raise Unusable(
                "its hybrid levels need the surface pressure (sp, ps or lnsp) on the same grid; "
                "open the file that holds it together with this one"
            )

    def read(self, time_index: int, member_index: int) -> Volume:
        time = self.times[time_index] if self.times else None
        member = self.members[member_index] if self.members else None
        surface = self._surface_pressure(time, member)
        shape = (len(self.levels), *self._pieces[0].grid.shape)
        values = np.full(shape, np.nan, dtype=np.float32)
        for piece, slots in zip(self._pieces, self._slots, strict=True):
            if piece.holds(time, member):
                values[slots] = piece.read_at(time, member)
        return Volume(values, surface)

    def _surface_pressure(self, time: Time | None, member: int | None) -> Floats | None:
        for piece in reversed(self._surfaces):
            if piece.holds(time, member):
                stored = piece.read_at(time, member)[0]
                return _in_pascals(stored, f"{piece.name}, the surface pressure of {self._label},")
        if not self.levels.follows_terrain:
            return None
        when = f" at {times.caption(time)}" if time is not None else ""
        raise FileError(
            f"{self._label} has no surface pressure{when}, which its hybrid levels need. "
            "Open the file that holds it as well."
        )


def _union(axes: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    try:
        return tuple(sorted(set().union(*axes)))
    except TypeError:
        raise Unusable("its files count time in different calendars") from None


def _join_levels(parts: list[Levels]) -> tuple[Levels, list[Any]]:
    """Order all levels from the top down, and say where each part's levels go."""
    rows = np.concatenate([np.column_stack([part.a, part.b, part.labels]) for part in parts])
    if not np.isfinite(rows).all():
        raise Unusable("its level coefficients hold missing values")
    _, first, slots = np.unique(
        rows[:, 0] + rows[:, 1] * 101_325, return_index=True, return_inverse=True
    )
    levels = Levels(*rows[first].T)
    if len(np.unique(levels.labels)) < len(levels):
        raise Unusable("its parts give one level number different coefficients")
    top, bottom = levels.pressure_range
    if top <= 0 or bottom > 1200:
        raise Unusable(f"its levels would lie at {top:.4g} to {bottom:.4g} hPa; check their units")
    return levels, np.split(slots, np.cumsum([len(part) for part in parts])[:-1])


def _in_pascals(stored: Floats, label: str) -> Floats:
    """Files misstate these units often, and the ranges of Pa, hPa and ln Pa do not overlap."""
    stored = np.asarray(stored, dtype=np.float64)
    known = stored[np.isfinite(stored)]
    if not known.size:
        return stored
    low, high = _PLAUSIBLE_SURFACE_PRESSURE
    extremes = np.array([known.min(), known.max()])
    conversions: list[Callable[[Floats], Floats]] = [np.asarray, lambda p: p * 100, np.exp]
    for convert in conversions:
        with np.errstate(over="ignore"):
            smallest, largest = convert(extremes)
        if low <= smallest and largest <= high:
            return convert(stored)
    raise FileError(
        f"{label} runs from {extremes[0]:.4g} to {extremes[1]:.4g}, which is plausible neither "
        "in Pa, nor in hPa, nor as a logarithm. Check its fill value and scaling."
    )
