"""What all layers share: they can be hidden, and they tell a world how much room they need."""

import itertools
import weakref
from dataclasses import dataclass
from typing import Any

from skyslice.fields.grid import Grid, Region
from skyslice.scene.settings import Live, Setting, flag

_serials = itertools.count()


@dataclass(frozen=True)
class Footprint:
    """A layer's place on Earth. `grid` is given where the layer covers the whole region."""

    region: Region
    top: float  # hPa
    grid: Grid | None = None


class Layer(Live):
    """Something that a scene can show."""

    visible = Setting(flag)

    def __init__(self) -> None:
        self.visible = True
        self._serial = next(_serials)
        self._scene: weakref.ref[Any] | None = None  # the scene that it was last added to

    @property
    def serial(self) -> int:
        """Counts layers in the order in which they were made."""
        return self._serial

    def footprint(self) -> Footprint | None:
        """Return None for a layer in Cartesian coordinates, or one that is empty."""
        return None
