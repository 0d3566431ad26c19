"""Brings global grids that differ only in their first longitude onto one."""

from dataclasses import replace

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.grid import Grid, LonLatGrid, Window, coincide
from skyslice.io.fields.pieces import Piece, Trait, Weight

_ROLLED = Trait("first longitude", "", Weight.INCIDENTAL, rank=1)


def on_shared_grids(pieces: list[Piece]) -> list[Piece]:
    """Move each piece to the first grid that has its points, from whichever meridian."""
    grids = {id(piece.grid): piece.grid for piece in pieces}
    homes: list[LonLatGrid] = []
    moves: dict[int, tuple[Grid, int]] = {}
    for key, grid in grids.items():
        if not isinstance(grid, LonLatGrid) or not grid.periodic:
            continue
        shifts = ((home, _shift(grid, home)) for home in homes)
        if move := next(((home, shift) for home, shift in shifts if shift), None):
            moves[key] = move
        else:
            homes.append(grid)
    # Two models may have one grid too, and the trait keeps them apart where their values differ.
    marked = {id(piece.traits): (*piece.traits, _ROLLED) for piece in pieces} if moves else {}
    return [
        _rolled(piece, *moves[id(piece.grid)], marked[id(piece.traits)])
        if id(piece.grid) in moves
        else piece
        for piece in pieces
    ]


def _shift(grid: LonLatGrid, home: LonLatGrid) -> int:
    """Return the column of `grid` that is the first of `home`, or 0 if their points differ."""
    if grid.shape != home.shape:
        return 0
    first = int(np.abs((grid.lon - home.lon[0] + 180) % 360 - 180).argmin())
    rolled = LonLatGrid(np.concatenate([grid.lon[first:], grid.lon[:first] + 360]), grid.lat)
    return first if coincide(rolled, home) else 0


def _rolled(piece: Piece, home: Grid, shift: int, traits: tuple[Trait, ...]) -> Piece:
    def read(moment: int, member: int, window: Window, levels: slice) -> Floats:
        first = (window.first_column + shift) % home.shape[1]
        return piece.read(moment, member, window._replace(first_column=first), levels)

    return replace(piece, grid=home, read=read, traits=traits)
