"""The views of a scene that has others beside it: where each stands, and how they are linked."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from skyslice.live import Scene
from skyslice.scene.linking import follow
from skyslice.scene.model import SceneModel
from skyslice.scene.worlds import Space
from skyslice.tracks.frames import Frame
from skyslice.viewpoint import Viewpoint

Tile = tuple[int, int, int, int]  # left, top, width and height

_GAP = 2  # pixels
_GAP_COLOR = (150, 150, 155, 255)
_BEST_SHAPE = 1.2  # a view's width, for its height


def views_of(first: Viewpoint) -> list[Viewpoint]:
    """Return a viewpoint, and then those of the scenes beside its own."""
    beside = first.scene.beside if isinstance(first.scene, Scene) else ()
    return [first, *[each._viewpoint for each in beside]]


def is_linked(scene: SceneModel, what: str) -> bool:
    return isinstance(scene, Scene) and what in scene.linked


def columns_for(count: int, size: tuple[int, int]) -> int:
    """Two views are always side by side, unless the picture is upright."""
    if count == 2:
        return 2 if 1.2 * size[0] >= size[1] else 1

    def room(columns: int) -> float:
        return min(size[0] / columns / _BEST_SHAPE, size[1] / -(-count // columns))

    return max(range(1, count + 1), key=room)


def tiles_for(count: int, size: tuple[int, int]) -> list[Tile]:
    """Return a part of a picture for each view. All have one size, so one camera suits them."""
    if count == 1:
        return [(0, 0, *size)]
    columns = columns_for(count, size)
    rows = -(-count // columns)
    across, down = (size[0] + _GAP) // columns, (size[1] + _GAP) // rows
    width, height = max(across - _GAP, 1), max(down - _GAP, 1)
    return [(k % columns * across, k // columns * down, width, height) for k in range(count)]


def tiled(pictures: Sequence[NDArray[np.uint8]], size: tuple[int, int]) -> NDArray[np.uint8]:
    """Return the pictures of all views as one."""
    if len(pictures) == 1:
        return pictures[0]
    bands = pictures[0].shape[2]
    whole = np.full((size[1], size[0], bands), _GAP_COLOR[:bands], np.uint8)
    for picture, (left, top, width, height) in zip(
        pictures, tiles_for(len(pictures), size), strict=True
    ):
        part = whole[top : top + height, left : left + width]
        part[:] = picture[: len(part), : part.shape[1]]
    return whole


def follow_time(views: Sequence[Viewpoint], leader: Viewpoint) -> None:
    moment = leader.scene.moment
    for view in views:
        if view is not leader and view.scene.moment[:2] != moment[:2]:
            view.scene.time = moment.time


def follow_camera(views: Sequence[Viewpoint], leader: Viewpoint) -> None:
    for view in views:
        if view is not leader and _frame_of(view) == _frame_of(leader):
            view._camera.hold()  # which settles its layout
            follow(view._camera, view.scene.layout(), leader._camera, leader.scene.layout())


def aligned(first: Viewpoint, picture: tuple[tuple[int, int], float] | None) -> list[Viewpoint]:
    """Return all views, with what is linked as the first has it.

    `picture` is the size and the pixel ratio of all together. A page has none: there, cameras that
    frame their content do so for their panels.
    """
    views = views_of(first)
    if views[1:] and is_linked(first.scene, "time"):
        follow_time(views, first)
    if not (views[1:] and is_linked(first.scene, "camera")):
        return views
    if picture:
        first.view_at(tiles_for(len(views), picture[0])[0][2:], picture[1])
    if picture or first._camera.framing is None:
        follow_camera(views, first)
    else:
        for view in views[1:]:
            view.take_camera(first._camera)
    return views


def _frame_of(view: Viewpoint) -> Frame | None:
    """A camera's place in one frame of `Space` means nothing in another."""
    world = view.scene.world
    return world.frame if isinstance(world, Space) else None
