"""Opens a command's files, and records which of its reading options bore on them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from skyslice.fields import components, l137
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.grid import LonLatGrid
from skyslice.io.fields.opening import open_fields
from skyslice.io.files import PathLike, find_files
from skyslice.io.tracks import formats
from skyslice.io.tracks.opening import open_tracks
from skyslice.io.tracks.options import needs_noted
from skyslice.presets.request import Request
from skyslice.tracks import frames
from skyslice.tracks.tracks import Tracks

Options: TypeAlias = Mapping[str, Any]

_NONE: Options = MappingProxyType({})


def fields_in(paths: Sequence[Path], request: Request, saved: Options = _NONE) -> Fields:
    """Open model files. The request's options go before those of a saved scene."""
    fields = open_fields(paths, **{**saved, **request.field_options})
    if request.coefficients and any(map(_is_on_l137, fields.values())):
        request.use("coefficients")
    if request.winds and any(map(_could_be_turned, fields.values())):
        request.use("winds")
    return fields


def tracks_in(paths: PathLike | Sequence[Path], request: Request, saved: Options = _NONE) -> Tracks:
    """Open track files. The request's options go before those of a saved scene."""
    given = {name: value for name, value in request.track_options.items() if value is not None}
    with needs_noted() as needed:
        tracks = open_tracks(paths, **{**saved, **given})
    request.use(*needed)
    if "frame" in given and frames.usual_name(given["frame"]) == tracks.frame:
        request.use("frame")
    if "hours" in given and any(formats.identify(f).holds_elements for f in find_files(paths)):
        request.use("hours")
    return tracks


def _is_on_l137(field: Field) -> bool:
    full_levels = (l137.HALF_LEVELS[0, 1:] + l137.HALF_LEVELS[0, :-1]) / 2
    nearest = np.abs(field.levels.a[:, None] - full_levels).min(axis=1)
    return not (field.levels.flat or field.levels.free) and bool(nearest.max() < 0.01)


def _could_be_turned(field: Field) -> bool:
    return not isinstance(field.grid, LonLatGrid) and components.component_of(field) is not None
