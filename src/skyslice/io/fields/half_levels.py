"""Brings variables from the half levels of ICON, COSMO and the like to the layers between them.

Such models give w and the levels' heights on half levels, and the pressure on the layers alone.
"""

import re
from dataclasses import replace

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.fields.grid import Window
from skyslice.io.fields.joined import Case, JoinedSource
from skyslice.io.fields.pieces import Piece

_LAYERS_OF = {"generalVertical": "generalVerticalLayer", "hybrid": "hybridLayer"}  # in GRIB
# ICON numbers its axes as it meets them, so each may have either name. CDO does the same. The
# others are CAM's, COSMO's, MPAS's and GEOS's.
_HALF_LEVEL_AXES = re.compile(
    r"(height|lev)(_\d+)?|ilev|level1|.*_w|.*(half|interface|edge|p1).*", re.IGNORECASE
)


def lie_round(family: str, numbers: Floats, layer_family: str, layers: Floats) -> bool:
    """Tell whether ascending levels bound layers, each of which has the number of its top."""
    if _LAYERS_OF.get(family) == layer_family:
        return bool(np.isin(_between(numbers), layers).any())
    is_one_more = np.array_equal(numbers, np.append(layers, layers[-1] + 1))
    return is_one_more and bool(
        np.all(np.diff(numbers) == 1) and _HALF_LEVEL_AXES.fullmatch(family)
    )


def on_layers(pieces: list[Piece], layer_family: str) -> list[Piece]:
    """Mark pieces as lying round the layers of a family."""
    verticals = {
        vertical: replace(vertical, family=layer_family, is_staggered=True)
        for vertical in {piece.vertical for piece in pieces}
    }
    return [replace(piece, vertical=verticals[piece.vertical]) for piece in pieces]


class LayerMeans(JoinedSource):
    """A source whose layers are the means of the half levels above and below them."""

    @property
    def labels(self) -> Floats:
        return _between(super().labels)

    def _values(self, case: Case, window: Window, labels: Floats) -> Floats:
        numbers = np.union1d(labels, labels + 1)
        halves = super()._values(case, window, numbers)
        means = halves[np.searchsorted(numbers, labels)]
        for layer, below in zip(means, np.searchsorted(numbers, labels + 1), strict=True):
            layer += halves[below]
        return np.divide(means, 2, out=means)


def _between(numbers: Floats) -> Floats:
    return numbers[np.isin(numbers + 1, numbers)]
