"""`Shell`: the primitive of an isosurface. Whoever draws it finds its triangles."""

from dataclasses import dataclass
from typing import NamedTuple

from skyslice.base.arrays import Floats
from skyslice.fields.cuts import Crossing
from skyslice.fields.paths import Columns
from skyslice.fields.vertical import HIGHEST_PRESSURE
from skyslice.fields.volume_samplings import VolumeSampling
from skyslice.scene.bounds import Footprint
from skyslice.scene.colors import Color, ColorScale
from skyslice.scene.layouts import Layout, height_of_level, place_on
from skyslice.scene.primitives import Coloring, Primitive
from skyslice.scene.styles import Fill

_SLACK = 1e-5  # of the top's height: what lies right on a limit is shown
_SPARSE = 5  # every so many of a footprint's points are framed


class Opening(NamedTuple):
    """What lies on one side of a path is cut away: its "left" or its "right"."""

    path: Columns
    side: str


class Limits(NamedTuple):
    """The part of the air in which a surface is shown. It also ends at the ground."""

    top: float  # hPa
    bottom: float = HIGHEST_PRESSURE
    opening: Opening | None = None

    def heights_in(self, layout: Layout) -> tuple[float, float, float]:
        """Return the heights of the bottom and the top, and by how much either may be passed."""
        top = height_of_level(layout, self.top)
        return height_of_level(layout, self.bottom), top, _SLACK * abs(top)


@dataclass(frozen=True, eq=False)
class Shell(Primitive):
    """The lit surface on which a field has a value, in its own units.

    Its `color` is one colour, a scale of pressure in hPa, or a fill of the field `colored_by`,
    which is on the same grid. `name` is for notices, and is like "t is 250 K".
    """

    sampling: VolumeSampling
    value: float
    layout: Layout
    limits: Limits
    color: Color | ColorScale | Fill
    opacity: float = 1.0
    colored_by: VolumeSampling | None = None
    name: str = ""

    @property
    def why_unseen(self) -> str:
        """What to say if no part of it lies within its limits."""
        top, bottom, opening = self.limits
        levels = self.sampling.field.levels
        span = "under the top of the axis" if levels.by_height else f"under {top:g} hPa"
        if bottom < HIGHEST_PRESSURE:
            span = f"between {bottom:g} and {top:g} hPa"
        side = " on the side that is not cut away" if opening else ""
        return f"Nowhere {span}{side} is there a surface where {self.name}. Try another value."

    def hull(self, tight: bool) -> Floats:
        """Its triangles are not known here, so this is all the room that it may take."""
        grid, window, layout = self.sampling.field.grid, self.sampling.window, self.layout
        lon, lat = Footprint(grid.extent(window), 0, grid, window).points()
        top = self.limits.heights_in(layout)[1]
        return place_on(layout, lon[::_SPARSE], lat[::_SPARSE], top)

    def __post_init__(self) -> None:
        if isinstance(fill := self.color, Fill) and self.colored_by:
            on = Crossing(self.sampling.field, self.sampling.step, self.value)
            colored = self.colored_by._replace(cut=self.colored_by.cut._replace(on=on))
            name = fill.field.formula or fill.field.name
            self.__dict__["coloring"] = Coloring(fill, name, colored)
