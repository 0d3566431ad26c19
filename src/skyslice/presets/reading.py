"""Opens a command's files, and records which of its reading options bore on them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from skyslice.fields import components, l137
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.grid import LonLatGrid
from skyslice.io.fields.opening import open_fields
from skyslice.io.files import PathLike, find_files
from skyslice.io.tracks import formats
from skyslice.io.tracks.opening import open_tracks
from skyslice.presets.request import Request
from skyslice.recipes import recipe_of
from skyslice.tracks import frames
from skyslice.tracks.tracks import Tracks

_TABLES = {"csv_tracks", "parquet"}  # the readers' modules


def fields_in(paths: Sequence[Path], request: Request) -> Fields:
    fields = open_fields(paths, **request.field_options)
    note_reading(fields, request)
    return fields


def tracks_in(paths: PathLike | Sequence[Path], request: Request) -> Tracks:
    tracks = open_tracks(paths, **request.track_options)
    note_reading(tracks, request)
    return tracks


def note_reading(data: Fields | Tracks, request: Request) -> None:
    """Record the options that say something about data which were opened with them."""
    if isinstance(data, Fields):
        if request.coefficients and any(map(_is_on_l137, data.values())):
            request.use("coefficients")
        if request.winds and any(map(_could_be_turned, data.values())):
            request.use("winds")
    elif request.track_options and (recipe := recipe_of(data)):
        kinds = [formats.identify(file) for file in find_files(recipe.arguments[0])]
        readers = {kind.module for kind in kinds}
        frame = request.track_options.get("frame")
        bears = {
            "altitude_units": "height" in data.variables
            and bool(readers & {*_TABLES, "icartt", "netcdf"}),
            "day_first": data.time is not None and bool(readers & {*_TABLES, "omm"}),
            "frame": bool(frame) and frames.usual_name(str(frame)) == data.frame,
            "hours": any(kind.holds_elements for kind in kinds),
            "full_rate": "netcdf" in readers,
        }
        request.use(*(name for name, does in bears.items() if does))


def _is_on_l137(field: Field) -> bool:
    full_levels = (l137.HALF_LEVELS[0, 1:] + l137.HALF_LEVELS[0, :-1]) / 2
    nearest = np.abs(field.levels.a[:, None] - full_levels).min(axis=1)
    return not (field.levels.flat or field.levels.free) and bool(nearest.max() < 0.01)


def _could_be_turned(field: Field) -> bool:
    return not isinstance(field.grid, LonLatGrid) and components.component_of(field) is not None
