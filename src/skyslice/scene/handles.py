"""Handles: the points by which the pointer drags a layer. All is in a picture's logical pixels."""

from typing import Protocol

from skyslice.base.arrays import Floats
from skyslice.scene.camera import View
from skyslice.scene.layouts import Layout


class Handle(Protocol):
    pixel: Floats

    def drag(self, layout: Layout, view: View, shift: Floats, snap: bool) -> None:
        """Change the layer for a pointer that has come `shift` from where it took hold."""
