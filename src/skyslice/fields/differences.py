"""Fields that are computed from horizontal differences, and so read a margin round a window."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from skyslice.fields.base_field import AnyField, BaseField
from skyslice.fields.combining import derive
from skyslice.fields.computed import Block, Computed, Derived, Formula
from skyslice.fields.grid import Grid, Window, whole, with_margin
from skyslice.fields.meshes.mesh_grid import MeshGrid
from skyslice.fields.metrics import Metrics
from skyslice.fields.parts import Part
from skyslice.fields.source import Source
from skyslice.fields.volume import Volume

if TYPE_CHECKING:
    from skyslice.fields.mesh_metrics import MeshMetrics

_MARGIN = 2  # points: a curl is a difference of products with the steps, which are differences


def metrics_of(block: Block) -> "Metrics | MeshMetrics":
    if not isinstance(block.grid, MeshGrid):
        return Metrics(block.grid, block.window)
    from skyslice.fields.mesh_metrics import metrics_on  # numba is slow to import

    return metrics_on(block.grid, block.window)


def differenced(
    name: str,
    long_name: str,
    in_units: str,
    inputs: Sequence[AnyField],
    formula: Formula,
    standard_name: str,
) -> AnyField:
    """Do as `derive`, for a formula that needs each point's neighbours and the levels beside it."""
    return derive(name, long_name, in_units, inputs, formula, standard_name, _Differenced)


class _Differenced(Derived):
    """A window, or a run of levels, has the values that it has in the whole volume."""

    is_local = False

    def with_inputs(self, inputs: tuple[BaseField, ...]) -> Computed:
        return _Differenced(inputs, self._formula)

    def of_levels(self, first: int, end: int) -> Source | None:
        if not self.inputs_share_levels:
            return None
        start = max(min(first - 1, len(self.levels) - 3), 0)
        stop = min(max(end + 1, start + 3), len(self.levels))
        inputs = []
        for field in self.inputs:
            source = field.source if field.levels.flat else field.source.of_levels(start, stop)
            if source is None:
                return None
            inputs.append(replace(field, source=source))
        deeper, kept = _Differenced(tuple(inputs), self._formula), slice(first - start, end - start)

        def make(time_index: int, member_index: int, window: Window) -> Volume:
            volume = deeper.read(time_index, member_index, window)
            aloft = None if volume.pressure is None else volume.pressure[kept]
            return replace(volume, values=volume.values[kept], pressure=aloft)

        return Part(self, self.grid, self.levels.take(np.arange(first, end)), make)

    def read(self, time_index: int, member_index: int, window: Window) -> Volume:
        if window == whole(self.grid):
            return super().read(time_index, member_index, window)
        wider, within = _widened(window, self.grid)
        volume = super().read(time_index, member_index, wider)
        stacks = volume.values, volume.surface_pressure, volume.pressure
        values, ground, aloft = (
            None if stack is None else np.ascontiguousarray(within.take(stack)) for stack in stacks
        )
        assert values is not None
        return Volume(values, ground, aloft)


def _widened(window: Window, grid: Grid) -> tuple[Window, Window]:
    """Do as `with_margin`, and go on across the seam of a global grid."""
    wider, within = with_margin(window, grid, _MARGIN)
    if not grid.periodic:
        return wider, within
    count = grid.shape[1]
    first, columns = (window.first_column - _MARGIN) % count, window.columns + 2 * _MARGIN
    if columns >= count:
        first, columns = 0, count
    return (
        wider._replace(first_column=first, columns=columns),
        within._replace(first_column=(window.first_column - first) % count),
    )
