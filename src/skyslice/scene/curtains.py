"""The track that is drawn in a curtain."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from skyslice.base import units
from skyslice.base.errors import ArgumentError, unknown_name
from skyslice.scene.colors import ColorScale, as_color
from skyslice.scene.section_styles import Display, Fill
from skyslice.scene.trajectories import heights
from skyslice.scene.trajectories.heights import Atmospheres, Placed
from skyslice.scene.trajectories.layer import Trajectories, variable_of
from skyslice.tasks.remembering import remembered
from skyslice.tracks.tracks import IN_MEMORY, Tracks

if TYPE_CHECKING:
    from skyslice.scene.model import SceneModel
    from skyslice.scene.sections import VerticalSection


def check(wall: "VerticalSection") -> None:
    track = wall.track
    if wall.measurement is not None:
        if track is None or not wall.fill:
            raise ArgumentError(
                "measurement= needs a track for a path, and a fill to share its scale."
            )
        if not track.name_of(wall.measurement):
            raise unknown_name("variable", wall.measurement, track.variables, track.origin)
        _in_units_of(track, wall.measurement, wall.fill.display, wall.fill.field.difference)
    if wall.track_color is not None and (track is None or not variable_of(track, wall.track_color)):
        as_color("track_color", wall.track_color)


def measured_range(wall: Any, fill: Fill) -> list[tuple[float, float]]:
    """Return what the fill's scale must hold for the track: all but stray values."""
    if fill is not wall.fill or not getattr(wall, "measurement", None):
        return []
    track = _in_units_of(wall.track, wall.measurement, fill.display, fill.field.difference)
    values = track[wall.measurement]
    known = values[np.isfinite(values)]
    return [tuple(np.percentile(known, (1, 99)).tolist())] if len(known) else []


def shows_track(wall: "VerticalSection") -> bool:
    """Tell whether a track is drawn in a wall."""
    is_wanted = wall.track_color is not None or wall.measurement is not None
    return is_wanted and wall.track is not None and bool(wall.track.vertical)


def placed_track(wall: "VerticalSection", atmospheres: Atmospheres) -> Placed:
    """Return a curtain's track, with the pressures at which models put its geometric heights."""
    assert wall.track is not None
    return _placed(wall, wall.track, atmospheres)


def lines_of(
    wall: "VerticalSection", scale: ColorScale | None, scene: "SceneModel"
) -> list[Trajectories]:
    """Return a casing, and the line in it. `scale` is the fill's."""
    if wall.track is None or not shows_track(wall):
        return []
    track = placed_track(wall, scene.atmospheres_for(wall.track, wall)).tracks
    if wall.measurement and (fill := wall.fill) and scale:
        track = _in_units_of(track, wall.measurement, fill.display, fill.field.difference)
        return _lines(track, wall.measurement, scale)
    return _lines(track, wall.track_color or "black", None)


@remembered(4)
def _placed(wall: "VerticalSection", track: Tracks, atmospheres: Atmospheres) -> Placed:
    found = heights.placed(track, atmospheres)
    if not atmospheres:
        return found
    variables = {**track.variables, "pressure": heights.drawn_pressure(found.tracks)}
    return found._replace(tracks=replace(track, variables=variables))


@remembered(4)
def _lines(track: Tracks, color: Any, scale: ColorScale | None) -> list[Trajectories]:
    colored, track = bool(variable_of(track, color)), replace(track, origin=IN_MEMORY)
    casing = Trajectories(track, "black" if colored else "white", 7.5 if colored else 4.5)
    line = Trajectories(track, color, 5 if colored else 2.2, cmap=scale)
    casing.lift, line.lift = 8, 20
    return [casing, line]


@remembered(4)
def _in_units_of(track: Tracks, name: str, display: Display, difference: bool) -> Tracks:
    """A measurement that names no units is taken to have the field's."""
    name = track.name_of(name) or name
    own, shown = track.units_of(name), display
    if own and display.units:
        difference = difference or name in track.differences
        shown = Display(display.units, *units.conversion(own, display.units, difference))
    variables = {**track.variables, name: shown.shown(track[name])}
    return replace(track, variables=variables, units={**track.units, name: display.units})
