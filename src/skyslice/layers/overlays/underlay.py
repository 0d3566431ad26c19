"""What overlays, night and swaths lie on: the highest level that is shown, or else the ground."""

from typing import NamedTuple

from skyslice.annotation import basemap
from skyslice.fields.grid import Region
from skyslice.scene.layouts import (
    TRUE_GLOBE,
    WHOLE_EARTH,
    GlobeLayout,
    Layout,
    Rectangle,
    height_of_level,
)
from skyslice.scene.stage import Stage


class Underlay(NamedTuple):
    ground: Layout  # with no vertical scale
    on_globe: Region  # the level's, to which all is cut there
    height: float

    @property
    def region(self) -> Region:
        """The part of the Earth that is drawn."""
        return basemap.ground_region(self.ground) if self.frame else self.on_globe

    @property
    def frame(self) -> Rectangle | None:
        return None if isinstance(self.ground, GlobeLayout) else self.ground.bounds


def underlay_of(stage: Stage, on_ground: bool = False) -> Underlay:
    layout = stage.layout
    assert layout
    pressure, region = None, WHOLE_EARTH
    for each in [] if on_ground or stage.paper else stage.neighbours.surfaces():
        if each.aloft or not (each.pressure and each.footprint):
            continue
        if pressure is None or each.pressure < pressure:
            pressure, region = each.pressure, each.footprint.region
    ground = TRUE_GLOBE if type(layout) is GlobeLayout else layout.ground
    return Underlay(ground, region, height_of_level(layout, pressure))
