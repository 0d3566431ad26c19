"""Where sections meet tracks: crossings, and seeds for parcels."""

import weakref
from dataclasses import replace
from typing import Any

import numpy as np

from skyslice.base import geodesy, times
from skyslice.base.arrays import Floats, as_number
from skyslice.base.errors import ArgumentError
from skyslice.fields.grid import stencil_at
from skyslice.fields.vertical import as_pressures
from skyslice.scene.lines.styles import Marker
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection
from skyslice.scene.trajectories import heights
from skyslice.scene.trajectories.drawing import TrackDrawing
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tasks.memo import Memo
from skyslice.tracks import curves
from skyslice.tracks.tracks import IN_MEMORY, Tracks

_SEED_PRESSURES = np.arange(950, 199, -50)


def crossings_of(section: Section, tracks: Tracks) -> Tracks:
    from skyslice.tracks import crossings  # numba is slow to import

    if not (isinstance(tracks, Tracks) and tracks.geographic):
        raise ArgumentError(f"Crossings are of tracks in lon and lat, not of {tracks!r:.60}.")
    if isinstance(section, VerticalSection):
        columns = section.columns
        straight = section.great_circle and not isinstance(section.path, Tracks)
        corners = columns.waypoints if straight else slice(None)
        places, distance = crossings.over_path(tracks, columns.lon[corners], columns.lat[corners])
        found = crossings.points_at(tracks, places)
        return replace(
            found,
            variables={**found.variables, "distance": distance},
            units={**found.units, "distance": "m"},
        )
    assert isinstance(section, HorizontalSection)
    places = np.empty(0)
    if section.level and tracks.vertical:
        pressure = heights.drawn_pressure(
            heights.placed(tracks, _atmospheres(section, tracks)).tracks
        )
        places = crossings.through_level(tracks, pressure, section.level)
    found = crossings.points_at(tracks, places)
    return found[_covers(section, found["lon"], found["lat"])]


def marks_of(drawing: TrackDrawing, section: Section) -> list[Trajectories]:
    """Return the dots where a layer's tracks, as they are drawn, pass through a section."""
    layer, pieces = drawing.layer, drawing.path.placed

    def make() -> list[Trajectories]:
        if not (layer.first.geographic and len(found := crossings_of(section, pieces.whole()))):
            return []
        found = replace(found, origin=IN_MEMORY, time=None)
        sizes = (9, 5.5) if len(found) < 2000 else (4.5, 2.5)
        rim, dot = (
            Trajectories(found, c, markers={"points": Marker("circle", s)})
            for c, s in zip(("black", "white"), sizes, strict=True)
        )
        rim.lift, dot.lift = 4, 9
        return [rim, dot]

    by_layer = section.results.setdefault("crossings", weakref.WeakKeyDictionary())
    memo: Memo[list[Trajectories]] = by_layer.setdefault(layer, Memo("found crossings"))
    return memo.get(
        make,
        tracks=(layer.growing, len(layer.growing.pieces)),
        models=pieces.atmospheres,
        cut=section.cut(section.fields[0]),
    )


def seeds_of(section: Section, spacing: float | None, pressure: Any) -> Tracks:
    from skyslice.tracks.parcels import seeds

    if isinstance(section, HorizontalSection):
        if pressure is None and not section.level:
            raise ArgumentError("This section lies on the ground. Give the seeds a pressure.")
        west, east, south, north = region = section.footprint().region
        usual = geodesy.METRES_PER_DEGREE * np.sqrt((east - west) * (north - south)) / 25
        found = seeds.box_seeds(
            region, section.level if pressure is None else pressure, spacing or usual
        )
        return found[_covers(section, found["lon"], found["lat"])]
    assert isinstance(section, VerticalSection)
    columns, pressure = (
        section.columns,
        as_pressures("pressure", _SEED_PRESSURES if pressure is None else pressure),
    )
    count = (
        30 if spacing is None else columns.distance[-1] / as_number("spacing", spacing, 1, unit="m")
    )
    seeds.check_count(count * pressure.size)
    places = np.interp(
        np.linspace(0, columns.distance[-1], round(count) + 1),
        columns.distance,
        np.arange(len(columns.lon)),
    )
    time = (
        None
        if columns.sampled_at is None
        else times.dates_of(curves.linear(columns.sampled_at, places))
    )
    return seeds.points(
        *curves.great_circle(columns.lon, columns.lat, places), pressure.reshape(-1, 1), time
    )


def _atmospheres(section: Section, tracks: Tracks) -> heights.Atmospheres:
    if scene := section._scene:
        return scene.atmospheres_for(tracks, section)
    return heights.suited_to(tracks, [section], None, None)


def _covers(level: HorizontalSection, lon: Floats, lat: Floats) -> Any:
    field = level.fields[0]
    return (
        stencil_at(field.grid, lon, lat).limited_to(level.cut(field).window, field.grid).columns[0]
        >= 0
    )
