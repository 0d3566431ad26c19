"""Fields that are computed from others, when they are needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from skyslice import units
from skyslice.arrays import Floats, as_number
from skyslice.errors import ArgumentError
from skyslice.fields.field import Field
from skyslice.fields.grid import Grid, Window, coincide
from skyslice.fields.source import Source, Step
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume
from skyslice.recipes import recorded
from skyslice.times import Time

_AXES = ("times", "pinned_time"), ("members", "pinned_member")


@dataclass(frozen=True)
class Block:
    """The inputs' values over a window, each on all of `levels`."""

    inputs: list[Floats]
    volume: Volume  # for its pressures
    levels: Levels
    grid: Grid
    window: Window

    def pressure(self, level: int) -> Floats:
        """In Pa."""
        return self.volume.pressure_on(self.levels, level)

    def by_level(self, compute: Callable[[int], Any]) -> Floats:
        """Gather a result a level at a time, which keeps what is in float64 small."""
        result = np.empty((len(self.levels), self.window.rows, self.window.columns), np.float32)
        for level in range(len(result)):
            result[level] = compute(level)
        return result


Formula = Callable[[Block], Floats]


@dataclass(frozen=True)
class Pointwise:
    """Adapts a function of the pressure in Pa and then each input's value, in float64."""

    formula: Callable[..., Any]

    def __call__(self, block: Block) -> Floats:
        return block.by_level(
            lambda k: self.formula(
                block.pressure(k), *(v[k].astype(np.float64) for v in block.inputs)
            )
        )


def derive(
    name: str,
    long_name: str,
    in_units: str,
    inputs: Sequence[Field],
    formula: Formula,
    standard_name: str = "",
    difference: bool = False,
) -> Field:
    """Make a field at the times and members that its inputs share."""
    for other in inputs:
        if not coincide(inputs[0].grid, other.grid):
            raise ArgumentError(
                f"{inputs[0].name} and {other.name} lie on different grids: {inputs[0].grid}, and "
                f"{other.grid}. Bring them onto one first."
            )
    origin = " and ".join(dict.fromkeys(field.origin for field in inputs))
    source = _Derived(tuple(inputs), formula)
    time, member = (_pin(inputs, *axis) for axis in _AXES)
    return Field(name, long_name, in_units, source, origin, standard_name, time, member, difference)


def in_units(field: Field, target: str) -> Field:
    """Return a field converted to other units."""
    if not isinstance(target, str):
        raise ArgumentError(f"units must be text, such as 'kt', not {target!r:.40}.")
    factor, offset = units.conversion(field.units, target, field.difference)
    if (factor, offset) == (1, 0):
        return replace(field, units=target)
    formula = Pointwise(lambda pressure, value: value * factor + offset)
    return derive(
        field.name, field.long_name, target, [field], formula, field.standard_name, field.difference
    )


def signed(field: Field, operation: Callable[[Floats], Floats], words: str) -> Field:
    """Change a field's signs, which keeps its units. `words` is like "|{}|"."""
    names = words.format(field.name), words.format(field.long_name)
    formula = Pointwise(lambda pressure, value: operation(value))
    return derive(*names, field.units, [field], formula, difference=field.difference)


def one_level(field: Field, index: int) -> Field:
    if not isinstance(index, int | np.integer) or not -len(field.levels) <= index < len(
        field.levels
    ):
        raise ArgumentError(
            f"{field.name} has {len(field.levels)} levels, and none at index {index!r}."
        )
    return replace(field, source=_OneLevel(field, index % len(field.levels)))


_OPERATIONS: dict[str, Any] = {
    "+": np.add,
    "−": np.subtract,
    "×": np.multiply,
    "/": np.divide,
    "^": np.power,
}


@recorded
def arithmetic(sign: str, first: Field | float, second: Field | float) -> Field:
    """Combine two fields, or a field and a number. A sum takes the units of its first field."""
    operation = _OPERATIONS[sign]
    if isinstance(first, Field) and isinstance(second, Field):
        if sign in "+−" and first.units and second.units:
            second = in_units(second, first.units)
        alike = sign == "−" and first.long_name == second.long_name
        name = f"Δ{first.name}" if alike else f"{first.name}{sign}{second.name}"
        title = f"{first.long_name} difference" if alike else _words(sign, first, second)
        formula = Pointwise(lambda pressure, a, b: operation(a, b))
        kind = _gives_difference(sign, first, second)
        return derive(
            name, title, _units(sign, first, second), [first, second], formula, difference=kind
        )
    field: Any = first if isinstance(first, Field) else second
    number = as_number("The other operand", second if field is first else first)
    order = slice(None, None, 1 if field is first else -1)
    formula = Pointwise(lambda pressure, value: operation(*[value, number][order]))
    name = sign.join([field.name, f"{number:g}"][order])
    # After adding 273.15 or dividing by 100 the old units would be a lie, and the new are unknown.
    return derive(name, _words(sign, *[field, number][order]), "", [field], formula)


def _gives_difference(sign: str, first: Field, second: Field) -> bool:
    """A difference changes units with no offset. A temperature less a bias is a temperature."""
    one, other = (field.difference for field in (first, second))
    return (one and other) if sign == "+" else sign == "−" and (one or not other)


def _words(sign: str, *operands: Any) -> str:
    return f" {sign} ".join(o.long_name if isinstance(o, Field) else f"{o:g}" for o in operands)


def _units(sign: str, first: Field, second: Field) -> str:
    if sign in "+−":
        return first.units if second.units else ""
    if not (first.units and second.units) or sign == "^":
        return ""
    if sign == "×":
        return f"{first.units} {second.units}"
    same = units.tidy(first.units) == units.tidy(second.units)
    return "1" if same else f"{first.units} / ({second.units})"


class _Derived(Source):
    def __init__(self, inputs: tuple[Field, ...], formula: Formula) -> None:
        self._inputs, self._formula, self.grid = inputs, formula, inputs[0].grid
        self._lead = next((f for f in inputs if not f.levels.flat), inputs[0])
        self.times, self.members = (_shared(inputs, *axis) for axis in _AXES)
        self.runs = tuple(sorted(set(inputs[0].runs).intersection(*(f.runs for f in inputs))))
        self.several_runs = any(field.source.several_runs for field in inputs)
        self.of_run = cache(self._of_run)  # type: ignore[method-assign]

    @cached_property
    def levels(self) -> Levels:
        """The first input's; of pressure levels, those that the others have too."""
        levels = self._lead.levels
        for other in (field.levels for field in self._inputs):
            shared = np.flatnonzero(np.isin(levels.a, other.a))
            if levels.isobaric_levels and other.isobaric_levels and len(shared):
                levels = levels.take(shared)
        return levels

    def read(self, time_index: int, member_index: int, window: Window) -> Volume:
        steps = self._steps(time_index, member_index)
        volumes = [f.read(step, window) for f, step in zip(self._inputs, steps, strict=True)]
        lead = volumes[self._inputs.index(self._lead)]
        inputs = [
            on_levels(volume, field.levels, lead, self.levels)
            for field, volume in zip(self._inputs, volumes, strict=True)
        ]
        with np.errstate(all="ignore"):
            values = self._formula(Block(inputs, lead, self.levels, self.grid, window))
        values[np.isinf(values)] = np.nan
        return replace(lead, values=values)

    def of_levels(self, first: int, end: int) -> Source | None:
        aloft = [field for field in self._inputs if not field.levels.flat]
        parts = {field: field.source.of_levels(first, end) for field in aloft}
        alike = (
            len({(f.levels, id(f.grid), f.pinned_time, f.pinned_member, f.runs) for f in aloft})
            == 1
        )
        if not (isinstance(self._formula, Pointwise) and alike and all(parts.values())):
            return None
        return _Derived(
            tuple(replace(f, source=parts.get(f) or f.source) for f in self._inputs), self._formula
        )

    def check(self, time_index: int, member_index: int) -> None:
        for step in self._steps(time_index, member_index):
            step.check()

    def run_at(self, time_index: int, member_index: int) -> Time | None:
        runs = {step.run for step in self._steps(time_index, member_index)}
        return runs.pop() if len(runs) == 1 else None

    def _of_run(self, run: Time) -> Source:
        return _Derived(tuple(field.sel(run=run) for field in self._inputs), self._formula)

    def _steps(self, time_index: int, member_index: int) -> list[Step]:
        time = self.times[time_index] if self.times else None
        member = self.members[member_index] if self.members else None
        return [step for field in self._inputs if (step := field.step_at(time, member))]


class _OneLevel(_Derived):
    def __init__(self, field: Field, index: int) -> None:
        free = replace(field, pinned_time=None, pinned_member=None)
        super().__init__((free,), lambda block: block.inputs[0])
        self._index, label = index, field.levels.labels[index]
        words = f"at {label:g} hPa" if field.levels.isobaric_levels else f"on model level {label:g}"
        self.levels = Levels.single(
            "on the lowest level"
            if index == len(field.levels) - 1 and not field.levels.isobaric_levels
            else words
        )

    def read(self, time_index: int, member_index: int, window: Window) -> Volume:
        volume = self._lead.read(Step(self._lead.source, time_index, member_index), window)
        return Volume(volume.values[self._index, None].copy())

    def _of_run(self, run: Time) -> Source:
        return _OneLevel(self._lead.sel(run=run), self._index)


def _shared(inputs: Sequence[Field], axis: str, pin: str) -> tuple[Any, ...]:
    """Inputs that are pinned, or have no such axis, go with any value of it."""
    having = [field for field in inputs if getattr(field, axis)]
    free = [set(getattr(field, axis)) for field in having if getattr(field, pin) is None]
    if not free:
        pinned = {getattr(field, axis)[getattr(field, pin)] for field in having}
        return tuple(pinned) if len(pinned) == 1 else ()
    if not set.intersection(*free):
        names = " and ".join(field.name for field in having)
        raise ArgumentError(f"{names} have no {axis} in common. Pin one of them with sel().")
    return tuple(sorted(set.intersection(*free)))


def _pin(inputs: Sequence[Field], axis: str, pin: str) -> int | None:
    free = any(getattr(field, axis) and getattr(field, pin) is None for field in inputs)
    return None if free or not _shared(inputs, axis, pin) else 0


def on_levels(volume: Volume, own: Levels, lead: Volume, levels: Levels) -> Floats:
    """Two runs' model levels lie at different pressures, so even those are interpolated."""
    if own.flat:
        return np.broadcast_to(volume.values, (len(levels), *volume.values.shape[1:]))
    if own.isobaric_levels and levels.isobaric_levels and np.isin(levels.a, own.a).all():
        return volume.values if own == levels else volume.values[np.isin(own.a, levels.a)]
    name = "pressure" if own.free else "surface_pressure"
    here, there = getattr(volume, name), getattr(lead, name)
    if own == levels and (here is there or np.array_equal(here, there, equal_nan=True)):
        return volume.values
    from skyslice.fields.columns import relevel

    result = np.empty((len(levels), *volume.values.shape[1:]), np.float32)
    for row in range(result.shape[1]):
        pressures = (_row_of_pressures(*pair, row) for pair in ((volume, own), (lead, levels)))
        result[:, row] = relevel(np.ascontiguousarray(volume.values[:, row]), *pressures)
    return result


def _row_of_pressures(volume: Volume, levels: Levels, row: int) -> Floats:
    if volume.pressure is not None:
        return volume.pressure[:, row].astype(np.float64)
    surface = np.zeros(volume.values.shape[2])
    if levels.follows_terrain and volume.surface_pressure is not None:
        surface = volume.surface_pressure[row]
    return levels.a[:, None] + levels.b[:, None] * surface
