"""Moves the camera as the pointer asks."""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.scene.camera import Camera, View
from skyslice.scene.picking import point_at
from skyslice.scene.probing import Place, place_on_stage
from skyslice.viewpoint import Viewpoint

_DEGREES_A_PIXEL = 0.3
_NOTCHES_A_DOUBLING = 4


def orbit(camera: Camera, shift: Floats) -> None:
    camera.orbit(-shift[0] * _DEGREES_A_PIXEL, shift[1] * _DEGREES_A_PIXEL)


def pan(camera: Camera, view: View, shift: Floats) -> None:
    camera.pan(-view.pixel_at_target * (shift @ view.axes[:2]))


def zoom(viewpoint: Viewpoint, view: View, pixel: Floats | None, notches: float) -> None:
    """Come toward what is at a pixel, or without one toward the target or the ridden track."""
    camera, factor = viewpoint.camera, zoom_factor(notches)
    if camera.riding:
        camera.zoom(factor)
        return
    point = camera.target if pixel is None else _point_at(viewpoint, view, pixel)
    if point is not None:  # take the target to its depth, so that orbits and pans are on its scale
        camera.focus(float((point - view.eye) @ view.axes[2]))
    elif pixel is not None:
        origin, direction = view.ray(*pixel)
        point = origin + direction * view.target_distance
    camera.zoom(factor, toward=point)


def zoom_factor(notches: float) -> float:
    return float(2 ** (np.clip(notches, -20, 20) / _NOTCHES_A_DOUBLING))


def place_under(viewpoint: Viewpoint, view: View, pixel: Floats) -> Place | None:
    """Return what the last frame shows at a pixel, on a sheet or on the ground."""
    graphics = viewpoint.graphics
    if graphics.version is None:  # nothing has been drawn yet
        return None
    return place_on_stage(graphics.stage, graphics.shown.values(), view, pixel[0], pixel[1])


def _point_at(viewpoint: Viewpoint, view: View, pixel: Floats) -> Floats | None:
    place = place_under(viewpoint, view, pixel)
    on_sheet = place.position if place and place.shown else None
    points = [on_sheet, point_at(viewpoint.scene, view, pixel[0], pixel[1])]
    return min(
        (p for p in points if p is not None), key=lambda p: float(p @ view.axes[2]), default=None
    )
