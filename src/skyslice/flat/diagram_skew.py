"""MetPy's skewed axes, with ticks that ask matplotlib for nothing that it is about to remove.

Those of MetPy 1.7 call `transforms.interval_contains`, which matplotlib 3.13 lacks.
"""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.gridspec import SubplotSpec
from metpy.plots import SkewT
from metpy.plots.skewt import SkewXTick


class _Tick(SkewXTick):
    @property
    def lower_in_bounds(self) -> bool:
        return self._is_within(self.axes.lower_xlim)

    @property
    def upper_in_bounds(self) -> bool:
        return self._is_within(self.axes.upper_xlim)

    @property
    def grid_in_bounds(self) -> bool:
        return self._is_within(self.axes.xaxis.get_view_interval())

    def _is_within(self, ends: Sequence[float]) -> bool:
        return bool(min(ends) <= self.get_loc() <= max(ends))


def skewed_axes(
    figure: Figure | SubFigure, room: SubplotSpec, rotation: float, aspect: float
) -> Axes:
    ax: Axes = SkewT(figure, rotation, room, aspect=aspect).ax
    return ax


def mend_ticks(ax: Axes) -> None:
    """Call this once the ticks of some skewed axes are set."""
    for tick in ax.xaxis.get_major_ticks():
        tick.__class__ = _Tick
