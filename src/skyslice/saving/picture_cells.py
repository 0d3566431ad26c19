"""A 3-D picture as a panel of a page: a bitmap under real text."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.axes import Axes

from skyslice.annotation import framing
from skyslice.annotation.legend import Caption
from skyslice.annotation.text import Print
from skyslice.flat import prints
from skyslice.flat.cells import Cell
from skyslice.flat.panels import Ranges
from skyslice.flat.shared_scales import Colored, SharedScales, colored_in
from skyslice.gpu.context import gpu
from skyslice.render.scene_graphics import SceneGraphics
from skyslice.scene.bars import Bar, merged
from skyslice.scene.scales import Chooser
from skyslice.scene.stage import Moment
from skyslice.viewpoint import Viewpoint

_THUMBNAIL = (64, 40)
_PIXEL_RATIO = 2.5  # which gives letters of 5.6 points
_LEAST_ROOM = (285, 205)  # logical pixels, in which a picture still has labels


class _Unlettered(SceneGraphics):
    """It keeps its caption and its bars out of the picture."""

    legend: tuple[Caption, list[Bar]]

    def _sum_up(self) -> None:
        super()._sum_up()
        self.legend = self.caption, merged(self.bars)
        self.caption, self.bars = Caption("", ()), []


class PictureCell(Cell):
    """Each step draws with graphics of its own, so a page holds only one panel's on the GPU."""

    aspect = 0.72

    def __init__(self, viewpoint: Viewpoint, moment: Moment) -> None:
        self._scene, self._camera, self._moment = viewpoint.scene, viewpoint._camera, moment
        self._shared: SharedScales = {}
        self._colored = self._survey()

    def colored(self, wider: Ranges) -> list[Colored]:
        return self._colored

    def settle(self, wider: Ranges, shared: SharedScales) -> None:
        if any(shared.get(fill.legend_key, own) != own for fill, own, _ in self._colored):
            self._shared = shared
            self._survey()

    def draw(self, ax: Axes, labelled: tuple[bool, bool]) -> None:
        width, height = (round(side * prints.DPI / ax.figure.dpi) for side in ax.bbox.size)
        ratio = min(_PIXEL_RATIO, width / _LEAST_ROOM[0], height / _LEAST_ROOM[1])
        with self._viewed() as (viewpoint, _):
            if viewpoint._camera.framing is not None:
                framing.frame_content(self._scene, viewpoint._camera, (width, height), ratio, False)
                viewpoint._camera.hold()
            picture = viewpoint.snapshot((width, height), ratio)
            prints.draw(ax, Print(picture, viewpoint.picture.texts(), self._scene.background))

    def _survey(self) -> list[Colored]:
        with self._viewed() as (viewpoint, graphics):
            viewpoint.snapshot(_THUMBNAIL)
        self.caption, self.bars = graphics.legend
        return colored_in(graphics.chooser.scales.values())

    @contextmanager
    def _viewed(self) -> Iterator[tuple[Viewpoint, _Unlettered]]:
        """The scene's clock is put back at once: a viewer may draw it between two panels."""
        scene = self._scene
        viewpoint, graphics = Viewpoint(scene, copy.copy(self._camera)), _Unlettered(scene)
        viewpoint.graphics, graphics.chooser = graphics, Chooser(imposed=self._shared)
        viewpoint.picture.lettering.is_apart = True
        viewpoint.wait_for_layers()
        with gpu.lock:
            time, member, is_other = scene._time, scene.member, self._moment != scene.moment
            try:
                if is_other:
                    scene.time, scene.member = self._moment.time, self._moment.member
                yield viewpoint, graphics
            finally:
                if is_other:
                    scene.time, scene.member = time, member
