"""FLEXPART's values are the means of layers, and its `height` gives only their tops."""

from dataclasses import replace

import numpy as np
import xarray as xr

from skyslice.base.arrays import Floats
from skyslice.fields.grid import Window
from skyslice.io.fields.pieces import Heights, Piece

_GAP = 0.1  # metres between a layer's top and the next one's bottom, which float32 can tell apart


def in_layers(pieces: list[Piece], dataset: xr.Dataset) -> list[Piece]:
    """Give each layer a level at its bottom and one at its top, so that its value fills it."""
    if not {"ldirect", "loutstep"} <= dataset.attrs.keys():
        return pieces
    return [_filling(piece) for piece in pieces]


def _filling(piece: Piece) -> Piece:
    vertical = piece.vertical
    if vertical.surface.startswith("at ") and vertical.surface.endswith(" m"):
        surface = "from the ground to" + vertical.surface.removeprefix("at")
        return replace(piece, vertical=replace(vertical, surface=surface))
    if not vertical.heights or np.any(np.diff(tops := vertical.heights.a, prepend=0) <= _GAP):
        return piece
    edges = np.column_stack([np.append(0, tops[:-1] + _GAP), tops]).ravel()

    def read(moment: int, member: int, window: Window, wanted: slice) -> Floats:
        layers = np.arange(len(edges))[wanted] // 2
        first, end = int(layers.min()), int(layers.max()) + 1
        return piece.read(moment, member, window, slice(first, end))[layers - first]

    heights = Heights(edges, np.repeat(vertical.heights.b, 2), vertical.heights.ground)
    return replace(piece, vertical=replace(vertical, labels=edges, heights=heights), read=read)
