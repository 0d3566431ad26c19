"""The track that is drawn in a curtain."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from skyslice import units
from skyslice.errors import ArgumentError, unknown_name
from skyslice.pipeline.remembering import remembered
from skyslice.scene.colors import ColorScale, as_color
from skyslice.scene.section_styles import Display, Fill
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tracks.tracks import IN_MEMORY, Tracks

if TYPE_CHECKING:
    from skyslice.scene.sections import VerticalSection


def check(wall: "VerticalSection") -> None:
    track = wall.track
    if wall.measurement is not None:
        if track is None or not wall.fill:
            raise ArgumentError(
                "measurement= needs a track for a path, and a fill to share its scale."
            )
        if wall.measurement not in track.variables:
            raise unknown_name("variable", wall.measurement, track.variables, track.origin)
        _in_units_of(track, wall.measurement, wall.fill.display)
    if wall.track_color is not None and (track is None or wall.track_color not in track.variables):
        as_color("track_color", wall.track_color)


def measured_range(wall: Any, fill: Fill) -> list[tuple[float, float]]:
    """Return what the fill's scale must hold for the track: all but stray values."""
    if fill is not wall.fill or not getattr(wall, "measurement", None):
        return []
    values = _in_units_of(wall.track, wall.measurement, fill.display)[wall.measurement]
    known = values[np.isfinite(values)]
    return [tuple(np.percentile(known, (1, 99)).tolist())] if len(known) else []


def lines_of(wall: "VerticalSection", scale: ColorScale | None) -> list[Trajectories]:
    """Return a casing, and the line in it. `scale` is the fill's."""
    track = wall.track
    if (
        track is None
        or not track.vertical
        or (wall.track_color is None and wall.measurement is None)
    ):
        return []
    if wall.measurement and wall.fill and scale:
        return _lines(
            _in_units_of(track, wall.measurement, wall.fill.display), wall.measurement, scale
        )
    return _lines(track, wall.track_color or "black", None)


@remembered(4)
def _lines(track: Tracks, color: Any, scale: ColorScale | None) -> list[Trajectories]:
    colored, track = color in track.variables, replace(track, origin=IN_MEMORY)
    casing = Trajectories(track, "black" if colored else "white", 7.5 if colored else 4.5)
    line = Trajectories(track, color, 5 if colored else 2.2, cmap=scale)
    casing.lift, line.lift = 8, 20
    return [casing, line]


@remembered(4)
def _in_units_of(track: Tracks, name: str, display: Display) -> Tracks:
    """A measurement that names no units is taken to have the field's."""
    own = track.units_of(name)
    factor, offset = units.conversion(own, display.units) if own and display.units else display[1:]
    variables = {**track.variables, name: track[name] * factor + offset}
    return replace(track, variables=variables, units={**track.units, name: display.units})
