"""Brings variables from the faces of grid cells to their middles, where the pressure is known.

COSMO and the Unified Model describe each set of faces as a grid of its own.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from skyslice.arrays import Floats
from skyslice.fields import quantities
from skyslice.fields.grid import Grid, Window, stencil_at
from skyslice.fields.volume import on_level
from skyslice.io.fields.pieces import Piece

_WINDS = [*quantities.U.standard_names.split(), *quantities.V.standard_names.split()]


def centred(pieces: list[Piece]) -> list[Piece]:
    """Move the winds whose levels need a pressure that only a grid half a cell away has."""
    middles = list(dict.fromkeys(piece.grid for piece in pieces if piece.role))

    @cache
    def middle_of(grid: Grid) -> Grid | None:
        return None if grid in middles else next((m for m in middles if _beside(grid, m)), None)

    def placed(piece: Piece) -> Piece:
        needy = piece.vertical.kind == "numbered" or piece.vertical.b.any()
        middle = middle_of(piece.grid) if needy and piece.words.standard_name in _WINDS else None
        return _moved(piece, middle) if middle else piece

    return [placed(piece) for piece in pieces]


def _beside(faces: Grid, middles: Grid) -> bool:
    """Tell whether the points of one grid lie halfway between those of the other."""
    if np.abs(np.subtract(faces.shape, middles.shape)).max() > 1 or min(middles.shape) < 4:
        return False
    rows, columns = (np.array([1.0, count - 3.0]) for count in middles.shape)
    found = np.array(faces.locate(*middles.lonlat(columns, rows)))
    halves = 2 * (found - [columns, rows])
    return bool(np.all(np.abs(halves - np.clip(halves[:, :1].round(), -1, 1)) < 0.05))


def _moved(piece: Piece, grid: Grid) -> Piece:
    def read(moment: int, member: int, window: Window, levels: slice) -> Floats:
        rows, columns = window.indices(grid)
        lon, lat = grid.lonlat(columns * 1.0, rows[:, None] * 1.0)
        stencil = stencil_at(piece.grid, lon.ravel(), lat.ravel())
        around = stencil.window(piece.grid)
        stored, within = (
            piece.read(moment, member, around, levels),
            stencil.within(around, piece.grid),
        )
        moved = [on_level(level[None], np.zeros(1, int), within).astype("f4") for level in stored]
        return np.reshape(moved, (-1, window.rows, window.columns))

    return replace(piece, grid=grid, read=read)
