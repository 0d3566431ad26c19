"""The gaze and the lattice that a sheet's glyphs or labels are placed for."""

import math

import numpy as np

from skyslice.base import geodesy
from skyslice.fields.paths import Columns
from skyslice.render.renderer import Outlook
from skyslice.scene import lattices
from skyslice.scene.camera import View
from skyslice.scene.gaze import Gaze
from skyslice.scene.lattices import Lattice
from skyslice.scene.layouts import Layout
from skyslice.scene.primitives import Sheet
from skyslice.scene.sheets import foot_and_up


class Placement:
    """It stays as it is during a `Gesture`. A wall's lattice is then that of earlier `columns`."""

    def __init__(self) -> None:
        self.gaze: Gaze
        self.columns: Columns | None = None
        self._layout: Layout | None = None
        self._view: View | None = None
        self._height = 0.0

    def follow(self, sheet: Sheet, height: float, outlook: Outlook) -> bool:
        """Tell whether it was renewed. `height` is the sheet's."""
        view, layout = outlook.view, outlook.layout
        assert layout
        if (
            self._view is None
            or layout is not self._layout
            or bool(sheet.columns) != bool(self.columns)
        ):
            drift = math.inf
        elif view is self._view and sheet.columns is self.columns and height == self._height:
            return False
        else:
            drift = self._drift(sheet.columns, height, view, layout)
        if not outlook.gesture.renews(drift):
            return False
        self.gaze = Gaze.of(view, layout, None if sheet.columns else height)
        self._view, self._layout, self.columns, self._height = view, layout, sheet.columns, height
        return True

    def lattice(self, pixels: float, distance: float | None = None) -> Lattice:
        assert self._layout
        if self.columns:
            return lattices.on_wall(self.columns, self._layout, self.gaze, pixels, distance)
        return lattices.on_level(self._layout, self.gaze, pixels, distance)

    def _drift(self, columns: Columns | None, height: float, view: View, layout: Layout) -> float:
        """Return how far the sheet has moved in the picture, in heights of that."""
        assert self._view
        drift = 0.0 if view is self._view else view.drift_from(self._view)
        moved = abs(height - self._height)
        if columns and self.columns and columns is not self.columns:
            now, before = foot_and_up(columns, layout)[0], foot_and_up(self.columns, layout)[0]
            shifts = now[[0, len(now) // 2, -1]] - before[[0, len(before) // 2, -1]]
            moved = float(np.fmax.reduce(geodesy.lengths(shifts), initial=0))
            drift = max(drift, abs(math.log(columns.distance[-1] / self.columns.distance[-1])))
        return max(drift, moved / (view.pixel_at_target * view.size[1]))
