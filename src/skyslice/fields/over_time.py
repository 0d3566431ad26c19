"""Statistics over a field's steps. They are read a few at a time, and added up in float64.

Values are combined along the field's own levels, which then lie at their mean pressures.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.base.progress import progress
from skyslice.base.time_axes import as_axis
from skyslice.base.times import Time
from skyslice.fields.base_field import AnyField, BaseField
from skyslice.fields.computed import Computed
from skyslice.fields.grid import Window
from skyslice.fields.plans import Input
from skyslice.fields.running import Running, Summary
from skyslice.fields.source import Source, Stack, Step
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume
from skyslice.tasks import read_ahead, requests


def over_time(field: AnyField, summary: Summary, start: object, end: object) -> AnyField:
    """Return a statistic of the steps from `start` to `end`, both included. It has no times."""
    if not field.times or field.pinned_time is not None:
        raise ArgumentError(f"{field.name} has no steps to combine: it is pinned, or has no time.")
    first, last = (None if each is None else times.as_time(each) for each in (start, end))
    source = OverTime(field, summary, first, last)
    chosen = field.times[source.indices.start : source.indices.stop]
    if summary.kind == "sum":
        _check_apart(field, source.indices)
    steps = f"{len(chosen):,} steps" if len(chosen) > 1 else "1 step"
    title = f"{field.long_name}, {summary.noun} of {steps} [{times.span(chosen[0], chosen[-1])}]"
    return summary.settled(field.described_as(source, f"{field.name}_time_{summary.kind}", title))


def _check_apart(field: BaseField, indices: range) -> None:
    periods = filter(None, field.source.periods[indices.start : indices.stop])
    for earlier, later in pairwise(periods):
        if later.process == "sum" and times.seconds_between(later.start, earlier.end) > 0.5:
            raise ArgumentError(
                f"The steps of {field.name} are sums that overlap, so their sum would count some "
                "hours twice. Use amount(start=, end=)."
            )


class OverTime(Computed):
    """A statistic of the steps between two times. None leaves that end open."""

    costly = has_own_period = True

    def __init__(
        self, field: BaseField, summary: Summary, start: Time | None, end: Time | None
    ) -> None:
        super().__init__((field.unpinned(),))
        self._summary, self._span = summary, (start, end)
        self.members, self.mixed = field.members, field.source.mixed | {"times"}
        self.has_surface_pressure = field.source.has_surface_pressure
        axis, is_within = as_axis(field.times), np.ones(len(field.times), bool)
        if start is not None:
            is_within &= axis.seconds_after(start) > -0.5
        if end is not None:
            is_within &= axis.seconds_after(end) < 0.5
        chosen = np.flatnonzero(is_within).tolist()
        if not chosen:
            raise ArgumentError(
                f"{field.name} has no step from start to end. It has {times.describe(field.times)}."
            )
        self.indices = range(chosen[0], chosen[-1] + 1)

    @property
    def levels(self) -> Levels:
        return self.inputs[0].levels

    def inputs_at(self, time_index: int, member_index: int) -> list[Input]:
        (field,) = self.inputs
        return [Input(field, Step(field.source, index, member_index)) for index in self.indices]

    def with_inputs(self, inputs: tuple[BaseField, ...]) -> Computed:
        return OverTime(inputs[0], self._summary, *self._span)

    def check(self, time_index: int, member_index: int) -> None:
        self.inputs[0].source.check_all(self.indices, member_index)

    def period_at(self, time_index: int, member_index: int) -> None:
        return None

    def of_levels(self, first: int, end: int) -> Source | None:
        part = self.inputs[0].source.of_levels(first, end)
        return part and self.with_inputs((replace(self.inputs[0], source=part),))

    def read(self, time_index: int, member_index: int, window: Window) -> Volume:
        bands = [self._of_band(member_index, band) for band in self._bands(window)]
        if len(bands) == 1:
            return bands[0]
        return Volume(
            np.concatenate([band.values for band in bands], axis=1),
            _row_after_row([band.surface_pressure for band in bands]),
            _row_after_row([band.pressure for band in bands]),
        )

    def _bands(self, window: Window) -> list[Window]:
        """Part a window whose chunks hold more steps than can be kept while they are added up."""
        source = self.inputs[0].source
        values_a_row = source.steps_a_chunk * len(source.levels) * window.columns
        rows = max(read_ahead.most_kept() // 2 // values_a_row, 1)  # and their chunks' other rows
        if source.steps_a_chunk == 1 or not source.reads_windows or window.rows <= 2 * rows:
            return [window]
        return [
            window._replace(first_row=window.first_row + first, rows=min(rows, window.rows - first))
            for first in range(0, window.rows, rows)
        ]

    def _of_band(self, member_index: int, window: Window) -> Volume:
        (field,), values = self.inputs, Running(self._summary)
        ground, aloft = Running(Summary("mean")), Running(Summary("mean"))
        action = f"Combining the steps of {field.name}"
        with (
            requests.cache.passing(),
            self.kept_open(),
            progress(action, len(self.indices)) as advance,
        ):
            while left := self.indices[values.steps :]:
                if not (stack := field.source.read_stack(left, member_index, window)):
                    volume = field.read(Step(field.source, left[0], member_index), window)
                    surface = volume.surface_pressure
                    stack = Stack(volume.values[None], None if surface is None else surface[None])
                    if volume.pressure is not None:
                        aloft.add(volume.pressure[None])
                values.add(stack.values)
                if stack.ground is not None:
                    ground.add(stack.ground)
                advance(values.steps)
        return Volume(values.result().astype(np.float32), _mean(ground), _mean(aloft))


def _row_after_row(bands: list[Floats | None]) -> Floats | None:
    given = [band for band in bands if band is not None]
    return np.concatenate(given, axis=-2) if given else None


def _mean(running: Running) -> Floats | None:
    return running.result().astype(np.float32) if running.steps else None
