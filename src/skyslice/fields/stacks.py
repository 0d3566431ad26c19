"""Reads round some places through many of a field's steps, several steps at a time.

The steps of a stack are laid one after another along the rows of one volume. So one call
interpolates in all of them, by the code that does it for a single step.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.fields.base_field import BaseField
from skyslice.fields.grid import Weights, Window
from skyslice.fields.source import Stack, Step
from skyslice.fields.volume import Volume
from skyslice.tasks import requests

MANY_STEPS = 100  # up to which they are read one by one, and so shared with maps


class Stacked(NamedTuple):
    """A window of some steps, whose rows follow one another in a volume."""

    indices: range
    volume: Volume

    def by_step(self, array: Floats) -> Floats:
        """Return an array that is laid out like the volume's on (step, level, row, column)."""
        return array.reshape(len(array), len(self.indices), -1, array.shape[-1]).swapaxes(0, 1)

    def placed(self, within: Weights, indices: Integers) -> Weights:
        """Move places in the window to the rows of their steps."""
        cells_a_step = self.volume.values[0].size // len(self.indices)
        cells = within.cells + cells_a_step * (indices - self.indices[0])
        return Weights(np.where(within.inside, cells, -1), within.weights)


def stacks_of(
    field: BaseField, indices: range, member_index: int, window: Window
) -> Iterator[Stacked]:
    """Yield a window of consecutive steps, of which only a single one is kept in the cache."""
    field.source.check_all(indices, member_index)
    is_plain = type(field) is field.result_class()  # other kinds have their own way to read
    is_series = len(indices) > 1
    while indices:
        step = Step(field.source, indices[0], member_index)
        may_stack = is_plain and is_series and requests.cache.find((step, window)) is None
        with requests.cache.passing(is_series):
            if may_stack and (stack := field.source.read_stack(indices, member_index, window)):
                count, volume = len(stack.values), _as_volume(stack)
            else:
                count, volume = 1, field.read(step, window)
        yield Stacked(indices[:count], volume)
        indices = indices[count:]


def _as_volume(stack: Stack) -> Volume:
    _, levels, _, columns = stack.values.shape
    values = stack.values.swapaxes(0, 1).reshape(levels, -1, columns)
    return Volume(values, None if stack.ground is None else stack.ground.reshape(-1, columns))
