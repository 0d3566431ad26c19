"""`Medium`: the primitive of a volume. Whoever draws it makes its voxels."""

from dataclasses import dataclass
from typing import TypeAlias

from skyslice.base.arrays import Floats
from skyslice.fields.volume_samplings import VolumeSampling
from skyslice.scene.bars import typeset_units
from skyslice.scene.colors import Range
from skyslice.scene.layouts import Layout
from skyslice.scene.primitives import Coloring, Primitive
from skyslice.scene.shells import Limits, room_of
from skyslice.scene.styles import Fill

Curve: TypeAlias = tuple[tuple[float, float], ...]  # values, ascending, with their opacities


@dataclass(frozen=True, eq=False)
class Medium(Primitive):
    """A field that fills the air, with a colour and an opacity for each value.

    `opacity` is that of a layer of `thickness` metres. It is a curve over the field's own units,
    or the most that the usual curve reaches, or None for that curve as it is.
    """

    sampling: VolumeSampling
    layout: Layout
    limits: Limits
    fill: Fill
    opacity: Curve | float | None
    thickness: float
    shading: float
    casts_shadow: bool = True

    is_solid = True

    @property
    def place(self) -> object:
        """What stays the same of where it lies, while the time or the member changes."""
        layout = self.layout
        return self.sampling.window, self.limits, layout.ground, layout.floor

    def why_unseen(self, extremes: Range | None) -> str:
        """Return what to say if nothing shows of values that lie between these extremes."""
        name, display = self.fill.field.formula or self.fill.field.name, self.fill.display
        if extremes is None:
            return f"The volume of {name} has no values within its limits."
        low, high = (f"{display.shown(each):.3g}" for each in extremes)
        span = f"{low} to {high} {typeset_units(display.units)}".strip()
        return f"The volume of {name} is clear: all its values, from {span}, have no opacity."

    def hull(self, tight: bool) -> Floats:
        return room_of(self.sampling, self.layout, self.limits)

    def __post_init__(self) -> None:
        self.__dict__["coloring"] = Coloring(self.fill, self.fill.convention.title, self.sampling)
