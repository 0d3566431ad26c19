"""An inventory, with what the files say of grids that no one of them describes whole."""

from dataclasses import dataclass, field

from skyslice.io.fields.mesh_matching import Meshes
from skyslice.io.fields.nests import Movements, join_positions
from skyslice.io.fields.pieces import Inventory


@dataclass
class Findings(Inventory):
    """What the readers have found so far, of variables and of positions."""

    meshes: Meshes = field(default_factory=Meshes)
    movements: Movements = field(default_factory=Movements)
    _datasets: int = 0

    def count_dataset(self) -> int:
        """Number a data set in memory, which has no name for messages."""
        self._datasets += 1
        return self._datasets

    def settle_grids(self) -> None:
        """Give each piece its final grid, once all files have been seen."""
        self.meshes.place_awaited(self)
        self.pieces = list(map(self.meshes.without_unplaced_cells, self.pieces))
        join_positions(self, self.movements)
