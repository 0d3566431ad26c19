"""Gives each mesh one grid, and finds the positions of data whose file has none."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats, Integers
from skyslice.base.errors import FileError
from skyslice.fields.grid import Cells, Grid, Window
from skyslice.io.fields import placements
from skyslice.io.fields.pieces import Inventory, Piece, Unusable

Places: TypeAlias = tuple[Floats, Floats]  # longitudes and latitudes, in degrees

CUBED_SPHERE = "cubed sphere"

_COMPARED = 4096  # cells at the start, the middle and the end of two meshes
_SAME_DEGREES = 1e-4


class MeshName(NamedTuple):
    """All that may tell one list of cells from another, short of their positions."""

    size: int
    holder: str  # the file, for messages
    uuid: str = ""  # hexadecimal digits alone
    location: str = ""  # "face", "edge" or "node", where that is known
    topology: str = ""  # UGRID's name for the mesh


@dataclass(frozen=True, eq=False)
class CellPositions:
    """The positions of a list of cells, which a file holds."""

    name: MeshName
    read: Callable[[list[slice]], Places]  # the stretches, end to end
    radii: Callable[[], Floats] | None = None
    is_rounded: bool = False  # as GRIB's packing does
    may_be_rows: bool = False  # of a reduced grid
    kind: str = ""  # in words, if more is known than that it is unstructured


@dataclass(frozen=True, eq=False)
class AwaitedMesh:
    """Stands for the grid of pieces until all files have been seen."""

    name: MeshName
    needs: str  # the file with the positions, in words

    @property
    def shape(self) -> tuple[int, int]:
        return 1, self.name.size

    def as_grid(self) -> Grid:
        return cast(Grid, self)


def uuid_of(text: str) -> str:
    """Return a UUID's digits, or nothing for one that was never set."""
    digits = text.strip().lower().replace("-", "")
    return digits if digits.strip("0") else ""


def picked(places: Places, stretches: list[slice]) -> Places:
    """Return stretches of positions that could only be read whole."""
    lon, lat = (np.concatenate([each[stretch] for stretch in stretches]) for each in places)
    return lon, lat


@dataclass
class Meshes:
    """The positions that have been met, and their grids."""

    offered: list[CellPositions] = field(default_factory=list)
    _grids: dict[CellPositions, Grid] = field(default_factory=dict)
    _samples: dict[int, dict[Grid, Floats]] = field(default_factory=dict)  # by the list's size
    _with_places: dict[Grid, Integers] = field(default_factory=dict)  # if some cells have none

    def grid_of(self, positions: CellPositions, inventory: Inventory) -> Grid:
        """Read positions whole only if no mesh that is known has them."""
        if positions not in self._grids:
            self._grids[positions] = self._known_or_new(positions, inventory)
        return self._grids[positions]

    def _known_or_new(self, positions: CellPositions, inventory: Inventory) -> Grid:
        size = positions.name.size
        alike = self._samples.setdefault(size, {})
        if alike:
            sample = geodesy.direction(*positions.read(_stretches(size)))
            for grid, known in alike.items():
                if np.allclose(known, sample, 0, np.radians(_SAME_DEGREES), equal_nan=True):
                    return grid
        lon, lat = positions.read([slice(0, size)])
        rows = placements.even_rows(lon, lat) if positions.may_be_rows else None
        grid = inventory.share(rows) if rows else self._scattered(lon, lat, positions)
        alike[grid] = geodesy.direction(*picked((lon, lat), _stretches(size)))
        return grid

    def _scattered(self, lon: Floats, lat: Floats, positions: CellPositions) -> Grid:
        """Leave out the cells that have no position, as the rim of a regional model may not."""
        radii, is_missing = positions.radii, np.isnan(lon) | np.isnan(lat)
        if is_missing.any():
            kept = np.flatnonzero(~is_missing)
            grid = placements.scattered(lon[kept], lat[kept], radii and (lambda: radii()[kept]))
            self._with_places[grid] = kept
        else:
            grid = placements.scattered(lon, lat, radii)
        grid.kind = positions.kind or grid.kind
        return grid

    def without_unplaced_cells(self, piece: Piece) -> Piece:
        """Have a piece read just those of its file's cells that its grid has."""
        if (kept := self._with_places.get(piece.grid)) is None:
            return piece

        def read(moment: int, member: int, window: Window, levels: slice) -> Floats:
            return piece.read(moment, member, Cells(kept[window.indices(piece.grid)[1]]), levels)

        return replace(piece, read=read)

    def place_awaited(self, inventory: Inventory) -> None:
        """Give the waiting pieces their grids. Without positions, they are unusable.

        It is an error if a file of positions was given for them, and does not fit.
        """
        waiting: dict[object, MeshName] = {}
        for piece in inventory.pieces:
            grid: object = piece.grid
            if isinstance(grid, AwaitedMesh) and grid not in waiting:
                waiting[grid] = grid.name._replace(holder=grid.name.holder or str(piece.file))
        found = {mesh: self._grid_for(name, inventory) for mesh, name in waiting.items()}
        grids = {mesh: grid for mesh, grid in found.items() if grid and not isinstance(grid, str)}
        reasons = {mesh: fault for mesh, fault in found.items() if isinstance(fault, str)}
        # A file that serves another or has weather of its own need not be meant as a grid file.
        used = {*grids.values(), *(p.grid for p in inventory.pieces if _is_dated(p))}
        serving = {each.name.holder for each, grid in self._grids.items() if grid in used}
        for mesh in (mesh for mesh in waiting if found[mesh] is None):
            is_partly_placed = any(waiting[other].holder == waiting[mesh].holder for other in grids)
            needs = cast(AwaitedMesh, mesh).needs
            reasons[mesh] = self._why_unplaced(waiting[mesh], needs, serving, is_partly_placed)
        lost = [piece for piece in inventory.pieces if piece.grid in reasons]
        lost.sort(key=lambda piece: -len(piece.vertical.labels))
        inventory.unusable[:0] = [(piece.words.name, "", reasons[piece.grid]) for piece in lost]
        # The weather comes before a grid file's areas and lengths.
        inventory.pieces = [
            *(replace(p, grid=grids[p.grid]) for p in inventory.pieces if p.grid in grids),
            *(piece for piece in inventory.pieces if not is_awaited_mesh(piece.grid)),
        ]

    def _grid_for(self, wanted: MeshName, inventory: Inventory) -> Grid | str | None:
        """Return None if no positions fit, and the reason if those that do cannot be used."""
        fitting = [each for each in self.offered if _fits(wanted, each.name)]
        if not fitting:
            return None

        def doubt(positions: CellPositions) -> tuple[bool, ...]:
            name = positions.name
            return (
                bool(wanted.uuid) and name.uuid != wanted.uuid,
                bool(wanted.topology) and name.topology != wanted.topology,
                positions.is_rounded,
                name.holder != wanted.holder,
            )

        least = min(map(doubt, fitting))
        best = [each for each in fitting if doubt(each) == least]
        if wanted.uuid and best[0].name.uuid:
            best = best[:1]
        try:
            grids = {self.grid_of(each, inventory): each.name.holder for each in best}
        except Unusable as reason:
            return f"with the positions of {best[0].name.holder}, {reason}"
        if len(grids) > 1:
            first, second, *_ = grids.values()
            raise FileError(
                f"{wanted.holder} has no positions, and both {first} and {second} have a mesh of "
                f"its {wanted.size:,} cells, which differ. Open it with only its own."
            )
        return next(iter(grids))

    def _why_unplaced(
        self, wanted: MeshName, needs: str, serving: set[str], is_partly_placed: bool
    ) -> str:
        """Name the likeliest of the other files' meshes. One that `serving` lacks is an error.

        A file with positions for some of its variables lacks no grid file, only part of one.
        """
        reason = (
            f"it lies on an unstructured mesh of {wanted.size:,} cells, whose positions are in "
            f"another file; open it together with {needs}"
        )
        others = [each.name for each in self.offered if each.name.holder != wanted.holder]
        if not others or is_partly_placed or len(others) < len(self.offered):
            return reason
        given = min(
            others, key=lambda n: (n.holder in serving, n.size != wanted.size, n.location != "face")
        )
        if wanted.uuid and given.uuid and wanted.uuid != given.uuid:
            fault = f"is the grid with the UUID {given.uuid}"
        elif given.size != wanted.size:
            fault = f"has {given.size:,} cells"
        else:
            fault = f"has as many {given.location}s, but not {wanted.location}s"
        if given.holder in serving:
            return f"{reason} ({given.holder} does not match: it {fault})"
        raise FileError(
            f"{given.holder} does not match {wanted.holder}: it {fault}. The data lie on "
            f"{wanted.size:,} cells, and need {needs}."
        )


def is_awaited_mesh(grid: object) -> bool:
    return isinstance(grid, AwaitedMesh)


def _is_dated(piece: Piece) -> bool:
    return piece.moments[0].time is not None


def _fits(wanted: MeshName, given: MeshName) -> bool:
    stated = (wanted.uuid, given.uuid), (wanted.location, given.location)
    return wanted.size == given.size and all(a == b for a, b in stated if a and b)


def _stretches(size: int) -> list[slice]:
    if size <= 3 * _COMPARED:
        return [slice(0, size)]
    starts = 0, (size - _COMPARED) // 2, size - _COMPARED
    return [slice(start, start + _COMPARED) for start in starts]
