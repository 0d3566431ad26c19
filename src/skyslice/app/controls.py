"""Moves the camera with the pointer and keys. Events are rendercanvas' dicts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skyslice.arrays import Floats
from skyslice.scene.camera import Camera, View

HELP = "drag: orbit · right or shift drag: pan · wheel: zoom · T: top · R: reset · Esc: close"
EVENTS = ("pointer_down", "pointer_up", "pointer_move", "wheel", "key_down")

_DEGREES_A_PIXEL = 0.3
_DOUBLINGS_A_WHEEL_UNIT = 0.0025


class Controls:
    """`view` gives the view in the events' pixels, and `point_at` what is drawn at one."""

    def __init__(
        self,
        camera: Camera,
        view: Callable[[], View],
        point_at: Callable[[float, float], Floats | None],
    ) -> None:
        self._camera, self._view, self._point_at = camera, view, point_at
        self._pointer: tuple[float, float] | None = None

    def handle(self, event: dict[str, Any]) -> None:
        kind = event["event_type"]
        if kind == "pointer_down":
            self._pointer = event["x"], event["y"]
        elif kind == "pointer_up":
            self._pointer = None
        elif kind == "pointer_move" and self._pointer and event["buttons"]:
            self._drag(event["x"] - self._pointer[0], event["y"] - self._pointer[1], event)
            self._pointer = event["x"], event["y"]
        elif kind == "wheel":
            self._zoom(event["x"], event["y"], float(np.clip(-event["dy"], -2000, 2000)))
        elif kind == "key_down" and event["key"].lower() == "r":
            self._camera.frame()
        elif kind == "key_down" and event["key"].lower() == "t":
            self._camera.frame(azimuth=0, elevation=90)

    def _drag(self, right: float, down: float, event: dict[str, Any]) -> None:
        view = self._view()
        if tuple(event["buttons"]) == (1,) and "Shift" not in event["modifiers"]:
            self._camera.orbit(-right * _DEGREES_A_PIXEL, down * _DEGREES_A_PIXEL)
        else:
            self._camera.pan(-view.pixel_at_target * (np.array([right, down]) @ view.axes[:2]))

    def _zoom(self, x: float, y: float, amount: float) -> None:
        view, point = self._view(), self._point_at(x, y)
        if point is None:
            origin, direction = view.ray(x, y)
            point = origin + direction * view.target_distance
        else:  # take the target to its depth, so that later orbits and pans are on its scale
            self._camera.focus(float((point - view.eye) @ view.axes[2]))
        self._camera.zoom(2 ** (amount * _DOUBLINGS_A_WHEEL_UNIT), toward=point)
