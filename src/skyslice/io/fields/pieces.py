"""What a reader reports: pieces, each a GRIB message or a NetCDF variable."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from skyslice.arrays import Floats
from skyslice.fields.grid import Grid, Window, coincide
from skyslice.fields.periods import Period
from skyslice.io.files import InputFile
from skyslice.times import Time


class Unusable(Exception):
    """A reader's reason why one variable is no field; the file's others may be."""


class Words(NamedTuple):
    name: str
    long_name: str
    units: str
    standard_name: str
    difference: bool = False  # as of a `Field`


class Moment(NamedTuple):
    """A valid time, the start of the forecast that gave it, and the period that it sums up."""

    time: Time | None = None
    run: Time | None = None
    period: Period | None = None


@dataclass(frozen=True, eq=False)
class Vertical:
    """A piece's levels, in the file's order.

    "known" levels lie at ``a + b × surface pressure``. "numbered" ones await a pressure field on
    the same `family` of levels. Pieces of one name and family make one field.
    """

    kind: Literal["known", "numbered", "flat"]
    family: str  # also sets a name apart from another family's
    labels: Floats = field(default_factory=lambda: np.zeros(1))
    a: Floats = field(default_factory=lambda: np.zeros(1))
    b: Floats = field(default_factory=lambda: np.zeros(1))
    surface: str = ""  # where a flat piece lies, in words
    alone: "Vertical | None" = None  # what a numbered level is, should no pressure come
    model_levels: bool = False  # whether numbered levels may be hybrid ones
    surface_pressure: str = ""  # the variable that the file names for it

    @classmethod
    def isobaric(cls, pascals: Floats) -> "Vertical":
        return cls("known", "pl", pascals / 100, pascals, np.zeros(len(pascals)))

    @classmethod
    def between(cls, half_levels: Floats, numbers: Floats) -> "Vertical":
        """Return ECMWF's full levels: each the mean of the two half levels, a and b, round it."""
        index = numbers.astype(int)
        if np.any(index != numbers) or index.min() < 1 or index.max() >= half_levels.shape[1]:
            raise Unusable(f"its {half_levels.shape[1]} half levels do not fit its level numbers")
        a, b = (half_levels[:, index - 1] + half_levels[:, index]) / 2
        return cls("known", "ml", numbers.astype(np.float64), a, b)


SURFACE = Vertical("flat", "surface", surface="at the surface")


@dataclass(frozen=True, eq=False)
class Piece:
    words: Words
    grid: Grid
    vertical: Vertical
    moments: tuple[Moment, ...]
    members: tuple[int, ...]
    read: Callable[[int, int, Window, slice], Floats]  # a moment's and a member's index; levels
    check: Callable[[], None]  # raises if the file has changed
    role: Literal["", "pressure", "surface pressure"] = ""
    variant: str = ""  # tells pieces apart that would otherwise overwrite each other
    file: InputFile | None = None  # None for data in memory


@dataclass
class Inventory:
    """What the readers have found so far."""

    pieces: list[Piece] = field(default_factory=list)
    unusable: list[tuple[str, str, str]] = field(default_factory=list)  # name, family, reason
    _grids: list[Grid] = field(default_factory=list)

    def share(self, grid: Grid) -> Grid:
        """Return the first grid that has these points, so that files can be joined."""
        found = next((known for known in self._grids if coincide(known, grid)), None)
        if found is None:
            self._grids.append(grid)
        return found or grid
