"""What a layer needs if it shows a field in three dimensions, and no cut of it."""

from typing import Self

import numpy as np

from skyslice.base import standard_atmosphere
from skyslice.base.arrays import Floats
from skyslice.fields.blocks import Block, blocks_of
from skyslice.fields.cuts import Cut, Sampling
from skyslice.fields.field import Field
from skyslice.fields.grid import Window
from skyslice.fields.source import Step
from skyslice.fields.volume import interpolate


class VolumeSampling(Sampling):
    """All levels of a field, over a window of its grid. It is read, but not cut into a texture."""

    __slots__ = ()

    @classmethod
    def over(cls, field: Field, window: Window, step: Step | None) -> Self:
        return cls(field, Cut(window), step)

    @property
    def window(self) -> Window:
        assert isinstance(self.cut.places, Window)
        return self.cut.places

    @property
    def block(self) -> Block | None:
        """What is read for it, which may be more than its window. None outside its times."""
        blocks = blocks_of(Sampling(self.field, Cut(self.window), self.step))
        return blocks[0] if blocks else None

    def at_places(self, lon: Floats, lat: Floats, coordinates: Floats) -> Floats:
        """Interpolate its block to Pa, or to metres on heights. It is NaN outside its window."""
        if not (block := self.block):
            return np.full(len(lon), np.nan)
        field, places = block.field, block.field.grid.weights_at(lon, lat)
        volume, within = field.read(*block.key), places.within(block.window, field.grid)
        values = interpolate(volume, volume.levels or field.levels, within, coordinates)
        return np.where(places.within(self.window, field.grid).inside, values, np.nan)

    def on_axis(self, lon: Floats, lat: Floats, pressures: Floats) -> Floats:
        """Do as `at_places`, at hPa of a scene's axis."""
        if self.field.levels.by_height:
            return self.at_places(lon, lat, standard_atmosphere.height_at(pressures))
        return self.at_places(lon, lat, 100 * pressures)


class HostSampling(VolumeSampling):
    """One whose block is resampled in memory, and so need not go to the GPU."""

    __slots__ = ()


WHOLE_FIELDS = VolumeSampling, HostSampling
