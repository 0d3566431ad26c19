"""Sources that are computed from other fields, which makes a graph.

A sum over a year of steps is thousands of nodes deep, and a node may be used many times. So
nothing here recurses, and each walk visits a node once.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.base.graphs import inputs_first
from skyslice.base.times import Time
from skyslice.fields.base_field import BaseField
from skyslice.fields.grid import Grid, Window, coincide
from skyslice.fields.periods import Period
from skyslice.fields.relevelling import above_ground_of, on_levels
from skyslice.fields.source import Source, Step
from skyslice.fields.vertical import PRESSURE, Levels
from skyslice.fields.volume import Volume
from skyslice.tasks import requests

Value = TypeVar("Value", bound=Hashable)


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

    def coordinate(self, level: int) -> Floats:
        """In Pa, or for levels that are heights in metres."""
        return self.volume.pressure_on(replace(self.levels, kind=PRESSURE), level)

    def by_level(self, compute: Callable[[int], Any]) -> Floats:
        """Gather a result a level at a time, which keeps what is in float64 small."""
        result = np.empty((len(self.levels), self.window.rows, self.window.columns), np.float32)
        for level in range(len(result)):
            result[level] = compute(level)
        return result


Formula = Callable[[Block], Floats]


@dataclass(frozen=True)
class Pointwise:
    """Adapts a function of the pressure in Pa and then each input's value, in float64.

    On levels that are heights, the pressure is NaN.
    """

    formula: Callable[..., Any]

    def __call__(self, block: Block) -> Floats:
        return block.by_level(
            lambda k: self.formula(
                np.array(np.nan) if block.levels.by_height else block.pressure(k),
                *(v[k].astype(np.float64) for v in block.inputs),
            )
        )


class Input(NamedTuple):
    """One step of a field that another is computed from."""

    field: BaseField
    step: Step


class Computed(Source):
    """A node of the graph. A subclass says which steps it needs, and how to make its like."""

    costly = False  # whether its volumes are kept even while others are only passing through
    has_own_period = False  # whether it makes another span of time of its inputs' steps

    def __init__(self, inputs: tuple[BaseField, ...]) -> None:
        self.inputs, self.grid = inputs, inputs[0].grid
        self.home = home_of(inputs[0])
        if len(inputs) == 1:
            self.saturation = inputs[0].source.saturation
        self.remarks = tuple(dict.fromkeys(each for f in inputs for each in f.source.remarks))
        self.depth = 1 + max(field.source.depth for field in inputs)
        self.runs = _common([field.runs for field in inputs])
        self.several_runs = any(field.source.several_runs for field in inputs)
        self._of_runs: dict[Time, Source] = {}

    def inputs_at(self, time_index: int, member_index: int) -> list[Input]:
        raise NotImplementedError

    def with_inputs(self, inputs: tuple[BaseField, ...]) -> "Computed":
        """Return the same computation of other fields."""
        raise NotImplementedError

    def check(self, time_index: int, member_index: int) -> None:
        for step in self._stored_steps(time_index, member_index):
            step.check()

    def kept_open(self) -> AbstractContextManager[object]:
        stored = self.inputs[0].source
        while isinstance(stored, Computed):
            stored = stored.inputs[0].source
        return stored.kept_open()

    def run_at(self, time_index: int, member_index: int) -> Time | None:
        return _only({step.run for step in self._stored_steps(time_index, member_index)})

    def period_at(self, time_index: int, member_index: int) -> Period | None:
        steps = self._stored_steps(time_index, member_index, or_with_own_period=True)
        return _only({step.period for step in steps} - {None})

    def of_run(self, run: Time) -> Source:
        for node in self._nodes():  # after its inputs, so that each finds theirs ready
            if run not in node._of_runs:
                inputs = tuple(field.sel(run=run) for field in node.inputs)
                node._of_runs[run] = node.with_inputs(inputs)
        return self._of_runs[run]

    def _nodes(self, wanted: Callable[["Computed"], bool] = lambda node: True) -> list["Computed"]:
        """Return the wanted nodes that it rests on, each after its inputs, and then itself."""

        def inputs_of(node: Computed) -> list[Computed]:
            sources = (field.source for field in node.inputs)
            return [each for each in sources if isinstance(each, Computed) and wanted(each)]

        return inputs_first(self, inputs_of)

    def _stored_steps(
        self, time_index: int, member_index: int, or_with_own_period: bool = False
    ) -> list[Step]:
        def is_last(step: Step) -> bool:
            if not isinstance(step.source, Computed):
                return True
            return or_with_own_period and step.source.has_own_period

        def inputs_of(step: Step) -> list[Step]:
            return [] if is_last(step) else [each.step for each in _inputs_of(step)]

        steps = inputs_first(Step(self, time_index, member_index), inputs_of, key=tuple)
        return list(filter(is_last, steps))


def home_of(field: BaseField) -> Grid:
    """Return the grid that a field's levels and ground were stored on."""
    return field.source.home if isinstance(field.source, Computed) else field.grid


class Derived(Computed):
    """A formula of its inputs' volumes, at the times and members that they share."""

    is_local = True  # whether a window needs only the same window of each input

    def __init__(self, inputs: tuple[BaseField, ...], formula: Formula) -> None:
        super().__init__(inputs)
        self._formula = formula
        flat = [field.levels.flat for field in inputs]  # so theirs are known before its own are
        self._lead = flat.index(False) if False in flat else 0
        for field in inputs:
            field.levels.check_kind(inputs[self._lead].levels.kind)
        self.home = home_of(inputs[self._lead])
        self._foreign = [  # those of other models, each over its own ground
            index
            for index, field in enumerate(inputs)
            if field.source.has_surface_pressure and not coincide(home_of(field), self.home)
        ]
        self.has_surface_pressure = inputs[self._lead].source.has_surface_pressure
        time, member = (_shared(inputs, *axis) for axis in _AXES)
        self.times, self.members, self.pins = time.values, member.values, (time.pin, member.pin)
        self.mixed = frozenset(axis.name for axis in (time, member) if axis.mixed)

    @cached_property
    def levels(self) -> Levels:
        """The first input's; of pressure levels, those that the others have too."""
        levels = self.inputs[self._lead].levels
        for other in (field.levels for field in self.inputs):
            if other is not levels and levels.isobaric_levels and other.isobaric_levels:
                shared = np.flatnonzero(np.isin(levels.a, other.a))
                levels = levels.take(shared) if 0 < len(shared) < len(levels) else levels
        return levels

    def inputs_at(self, time_index: int, member_index: int) -> list[Input]:
        time = self.times[time_index] if self.times else None
        member = self.members[member_index] if self.members else None
        return [Input(f, step) for f in self.inputs if (step := f.step_at(time, member))]

    def with_inputs(self, inputs: tuple[BaseField, ...]) -> Computed:
        return Derived(inputs, self._formula)

    def read(self, time_index: int, member_index: int, window: Window) -> Volume:
        inputs = self.inputs_at(time_index, member_index)
        return self._compute(volumes_of(inputs, window), window)

    def _compute(self, volumes: list[Volume], window: Window) -> Volume:
        lead = volumes[self._lead]
        inputs = [
            on_levels(volume, field.levels, lead, self.levels)
            for field, volume in zip(self.inputs, volumes, strict=True)
        ]
        with np.errstate(all="ignore"):
            values = self._formula(Block(inputs, lead, self.levels, self.grid, window))
        values[np.isinf(values)] = np.nan
        result = replace(lead, values=values)
        for index in self._foreign:
            result = above_ground_of(volumes[index], result, self.levels)
        return result

    def of_levels(self, first: int, end: int) -> Source | None:
        parts: dict[Source, Source | None] = {}
        for node in self._nodes(lambda node: _is_local(node) and not node.levels.flat):
            if not (isinstance(node, Derived) and node._can_be_parted):
                return None
            inputs = []
            for field in node.inputs:
                if not field.levels.flat and field.source not in parts:
                    parts[field.source] = field.source.of_levels(first, end)
                if (part := parts.get(field.source, field.source)) is None:
                    return None
                inputs.append(replace(field, source=part))
            parts[node] = node.with_inputs(tuple(inputs))
        return parts[self]

    @property
    def _can_be_parted(self) -> bool:
        """Whether each level of the result needs only the same level of each input."""
        return isinstance(self._formula, Pointwise) and self.inputs_share_levels

    @property
    def inputs_share_levels(self) -> bool:
        """Whether each level lies at the same pressures in all inputs."""
        aloft = [field for field in self.inputs if not field.levels.flat]
        kinds = {(f.levels, id(home_of(f)), f.pinned_time, f.pinned_member, f.runs) for f in aloft}
        on_same_pressures = all(f.levels.isobaric_levels and f.levels == self.levels for f in aloft)
        return len(kinds) == 1 or on_same_pressures


class OneLevel(Derived):
    """One level of a field, as a 2-D field."""

    def __init__(self, field: BaseField, index: int) -> None:
        free = replace(field, pinned_time=None, pinned_member=None)
        super().__init__((free,), lambda block: block.inputs[0])
        self._index, self.levels = index, _alone(field.levels, index)

    def with_inputs(self, inputs: tuple[BaseField, ...]) -> Computed:
        return OneLevel(inputs[0], self._index)

    def of_levels(self, first: int, end: int) -> None:
        return None

    def _compute(self, volumes: list[Volume], window: Window) -> Volume:
        return Volume(volumes[0].values[self._index, None].copy())


def _alone(levels: Levels, index: int) -> Levels:
    """Return one level as that of a 2-D field, with words that say where it is."""
    label = levels.labels[index]
    if units := levels.stored_in:
        single = Levels.single(f"at {label:g} {units}")
        return replace(single, labels=np.array([label]), stored_in=units)
    if levels.isobaric_levels:
        return Levels.single(f"at {label:g} hPa")
    if levels.by_height and not levels.free and np.array_equal(levels.a, levels.labels):
        if not levels.follows_terrain:
            return Levels.single(f"at {label:g} m")
        if levels.b[index] == 1:
            return Levels.single(f"at {label:g} m above ground")
    if index == len(levels) - 1:
        return Levels.single("on the lowest level")
    return Levels.single(f"on model level {label:g}")


def _is_local(source: Source) -> bool:
    return isinstance(source, Derived) and source.is_local


def _inputs_of(step: Step) -> list[Input]:
    if not isinstance(step.source, Computed):
        return []
    return step.source.inputs_at(step.time_index, step.member_index)


def volumes_of(inputs: list[Input], window: Window) -> list[Volume]:
    """Read the inputs, having first computed what they rest on, from the bottom up.

    Each result is held until its last use, so that its users find it in the cache whatever the
    budget. The deepest branch goes first, which keeps few results waiting.
    """
    needs: dict[Step | None, list[Input]] = {}

    def computed_inputs_of(node: Input | None) -> list[Input]:
        if node is None:
            wanted = inputs
        elif _is_local(node.step.source) and not requests.cache.find((node.step, window)):
            wanted = _inputs_of(node.step)
        else:
            wanted = []
        computed = [each for each in wanted if isinstance(each.step.source, Computed)]
        computed.sort(key=attrgetter("step.source.depth"), reverse=True)
        needs[node and node.step] = computed
        return computed

    order = inputs_first(None, computed_inputs_of, key=lambda node: node and node.step)
    uses = Counter(each.step for computed in needs.values() for each in computed)
    held: dict[Step, Volume] = {}
    for field, step in filter(None, order):
        held[step] = field.read(step, window)
        if isinstance(step.source, Computed) and step.source.costly:
            requests.cache.keep((step, window), held[step])
        for used in needs[step]:
            uses[used.step] -= 1
            if not uses[used.step]:
                del held[used.step]
    return [field.read(step, window) for field, step in inputs]


_AXES = ("times", "pinned_time"), ("members", "pinned_member")


class _Axis(NamedTuple):
    """The times or the members of a result."""

    name: str
    values: tuple[Any, ...] = ()
    pin: int | None = None
    mixed: bool = False


def _shared(inputs: Sequence[BaseField], axis: str, pin: str) -> _Axis:
    """Inputs that are pinned, or have no such axis, go with any value of it."""
    having = [field for field in inputs if getattr(field, axis)]
    if free := [getattr(field, axis) for field in having if getattr(field, pin) is None]:
        if not (values := _common(free)):
            names = " and ".join(field.name for field in having)
            raise ArgumentError(f"{names} have no {axis} in common. Pin one of them with sel().")
        return _Axis(axis, values)
    pinned = {getattr(field, axis)[getattr(field, pin)] for field in having}
    if len(pinned) > 1 or any(axis in field.source.mixed for field in inputs):
        return _Axis(axis, mixed=True)
    return _Axis(axis, tuple(pinned), 0 if pinned else None)


def _common(axes: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    if all(axis is axes[0] for axis in axes):
        return axes[0]
    return tuple(sorted(set(axes[0]).intersection(*axes[1:])))


def _only(values: set[Value]) -> Value | None:
    return values.pop() if len(values) == 1 else None
