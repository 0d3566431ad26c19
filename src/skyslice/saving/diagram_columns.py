"""The column of diagrams at the right of a 3-D picture or a film, as the viewer has it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from skyslice.base.times import Time
from skyslice.scene.model import SceneModel
from skyslice.scene.stage import Moment

_SHARE = 0.42  # of the width
_SMALLEST = 240, 200  # pixels of one diagram, under which its letters could not be read


class DiagramColumn:
    """It takes a part of a picture's `size`. Scenes without annotations have no diagrams in it."""

    def __init__(self, scenes: Sequence[SceneModel], size: tuple[int, int]) -> None:
        self._scenes = [scene for scene in scenes if scene.annotations]
        count = sum(layer.has_diagram for scene in self._scenes for layer in scene.visible_layers)
        width = round(_SHARE * size[0])
        has_room = count and width >= _SMALLEST[0] and size[1] >= count * _SMALLEST[1]
        self.size = width if has_room else 0, size[1]
        self.rest = size[0] - self.size[0], size[1]  # for the views
        self._last: tuple[Sequence[Time | None], NDArray[np.uint8]] | None = None

    def beside(self, picture: NDArray[np.uint8], time: Time | None = None) -> NDArray[np.uint8]:
        """Return a picture of the size `rest` with the diagrams at a time, or the scenes' own."""
        if not self.size[0]:
            return picture
        from skyslice.flat import diagrams  # matplotlib is slow to import

        if self._last is None or self._last[0] != [time]:
            found = [
                layer.diagram(scene.moment if time is None else Moment.of(time, scene.member))
                for scene in self._scenes
                for layer in scene.visible_layers
                if layer.has_diagram
            ]
            self._last = [time], diagrams.bitmap(found, self.size)
        return np.hstack([picture, self._last[1][..., : picture.shape[2]]])
