"""Moves the camera as the pointer asks."""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.scene.camera import Camera, View
from skyslice.scene.model import SceneModel
from skyslice.scene.probing import place_at

_DEGREES_A_PIXEL = 0.3
_NOTCHES_A_DOUBLING = 4


def orbit(camera: Camera, shift: Floats) -> None:
    camera.orbit(-shift[0] * _DEGREES_A_PIXEL, shift[1] * _DEGREES_A_PIXEL)


def pan(camera: Camera, view: View, shift: Floats) -> None:
    camera.pan(-view.pixel_at_target * (shift @ view.axes[:2]))


def zoom(
    camera: Camera, model: SceneModel, view: View, pixel: Floats | None, notches: float
) -> None:
    """Come toward what is at a pixel, or without one toward the target."""
    point = camera.target if pixel is None else _point_at(model, view, pixel)
    if point is not None:  # take the target to its depth, so that orbits and pans are on its scale
        camera.focus(float((point - view.eye) @ view.axes[2]))
    elif pixel is not None:
        origin, direction = view.ray(*pixel)
        point = origin + direction * view.target_distance
    camera.zoom(2 ** (np.clip(notches, -20, 20) / _NOTCHES_A_DOUBLING), toward=point)


def _point_at(model: SceneModel, view: View, pixel: Floats) -> Floats | None:
    from skyslice.scene.picking import point_at  # numba is slow to import

    place = place_at(model, view, *pixel)
    points = [place.position if place and place.section else None, point_at(model, view, *pixel)]
    return min(
        (p for p in points if p is not None), key=lambda p: float(p @ view.axes[2]), default=None
    )
