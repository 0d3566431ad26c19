"""A scene that can be drawn."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skyslice.base.arrays import Floats, as_number
from skyslice.base.errors import ArgumentError, SkysliceError
from skyslice.gpu.context import gpu as context
from skyslice.gpu.device import Stats
from skyslice.scene.camera import Camera
from skyslice.scene.layer import Layer
from skyslice.scene.model import SceneModel
from skyslice.scene.picking import Pick
from skyslice.scene.settings import Setting, one_of
from skyslice.scene.turning_earth import stage_with_earth
from skyslice.tasks import requests
from skyslice.viewpoint import DEFAULT_SIZE, Viewpoint

LINKS, MOST_VIEWS = ("camera", "time"), 9


def _as_scenes(name: str, value: object) -> tuple["Scene", ...]:
    given = tuple(value) if isinstance(value, list | tuple) else (value,)
    if len(given) >= MOST_VIEWS or not all(isinstance(each, Scene) for each in given):
        raise ArgumentError(
            f"{name} must be a list of up to {MOST_VIEWS - 1} other scenes, not {value!r:.60}."
        )
    return given


def _as_links(name: str, value: object) -> tuple[str, ...]:
    given = tuple(value) if isinstance(value, list | tuple | set) else (value,)
    chosen = [one_of(LINKS)(name, each) for each in given]
    return tuple([each for each in LINKS if each in chosen])


class Scene(SceneModel):
    """A scene that can be drawn. The one in api.py also shows and saves itself."""

    beside = Setting(_as_scenes, invalidates=())
    linked = Setting(_as_links, invalidates=())

    _viewpoint_kind = Viewpoint

    def _start(self, **settings: object) -> None:
        super()._start(beside=(), linked=LINKS, **settings)

    def _check(self) -> None:
        super()._check()
        if len({self, *self.beside}) <= len(self.beside):
            raise ArgumentError("A scene can be shown only once. Put other scenes beside it.")
        if any(each.beside for each in self.beside):
            raise ArgumentError("A scene that has others beside it cannot stand beside another.")

    @cached_property
    def _viewpoint(self) -> Viewpoint:
        return self._viewpoint_kind(self, self._camera)

    @property
    def camera(self) -> Camera:
        """The camera. Until it is moved, it frames the content."""
        return self._viewpoint.camera

    @property
    def errors(self) -> list[SkysliceError]:
        """What failed in the background, and so was missing from the last frame."""
        return self._viewpoint.errors

    def draw(
        self, size: tuple[int, int] = DEFAULT_SIZE, pixel_ratio: float = 1, *, wait: bool = True
    ) -> Stats:
        """Draw one frame offscreen and wait for the GPU. Returns the work done since the last.

        With ``wait=False`` it is drawn as in a window: while fields are being read or computed it
        shows the last whole state, and the result's `pending` counts what is to come.
        If nothing has changed, nothing is drawn.
        """
        return self._viewpoint.draw(size, pixel_ratio, wait=wait)

    def snapshot(
        self, size: tuple[int, int] = DEFAULT_SIZE, pixel_ratio: float = 1, *, wait: bool = True
    ) -> NDArray[np.uint8]:
        """Return a picture of `size` = (width, height) pixels, as RGBA on (row, column).

        `pixel_ratio` is the pixels to a logical pixel, in which line widths are given.
        """
        return self._viewpoint.snapshot(size, pixel_ratio, wait=wait)

    def face(self, section: Layer) -> None:
        """Look at a level from above, or a wall from its side, without perspective."""
        self._viewpoint.face(section)

    def pick(self, x: float, y: float, radius: float = 4) -> Pick | None:
        """Return the line or marker within `radius` of a pixel of the last picture, if any."""
        return self._viewpoint.pick(x, y, radius)

    def position(self, lon: ArrayLike, lat: ArrayLike, pressure: ArrayLike | None = None) -> Floats:
        """Return the scene coordinates of places, at a pressure or on the ground."""
        return stage_with_earth(self).position(lon, lat, pressure)

    def project(self, points: ArrayLike, size: tuple[int, int] | None = None) -> Floats:
        """Return the pixels (x, y) of scene coordinates in a picture of `size`, or in the last."""
        return self._viewpoint.project(points, size)


def set_memory_budget(host: float | None = None, gpu: float | None = None) -> None:
    """Set the bytes of fields that are kept in memory and on the GPU: 2 GiB each at first.

    What a scene shows is kept even beyond that.

    Examples
    --------
    >>> ss.set_memory_budget(host=2 * 2**30)
    """
    for cache, name, budget in ((requests.cache, "host", host), (context.volumes, "gpu", gpu)):
        if budget is not None:
            cache.budget = round(as_number(name, budget, 0))
            cache.make_room(0)
