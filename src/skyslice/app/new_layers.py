"""The layers that the viewer can add, each placed where it will be seen."""

from collections.abc import Callable
from typing import Any

import numpy as np

from skyslice.app import handles, waypoints
from skyslice.app.session import Session
from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.base.recipes import ingredients
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.wind import PathWind
from skyslice.layers.sections import layer as sections
from skyslice.layers.sections import seeds as section_tracks
from skyslice.layers.sections.levels import HorizontalSection, Orography
from skyslice.layers.sections.walls import VerticalSection
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.presets.models import usual_field
from skyslice.scene.layer import Layer
from skyslice.scene.probing import Place
from skyslice.scene.styles import Contours, Fill


def add(session: Session, make: Callable[[Session], Layer]) -> None:
    session.selected = session.scene.add(make(session))


def usual_fill(session: Session, aloft: bool) -> Fill:
    """That of a section that is shown, or else temperature."""
    for section in [session.selected, *session.scene.layers]:
        fill = section.fill if isinstance(section, sections.Section) else None
        if fill and not (fill.field.levels.flat or isinstance(fill.field, PathWind)):
            return fill
    data = session.data[-1]
    field = usual_field(data)
    if field is None or (aloft and field.levels.flat):
        raise ArgumentError(f"{data.origin} has 2-D fields alone, so it cannot be cut upright.")
    return Fill(field)


def path_across(session: Session, field: Field) -> list[waypoints.Point]:
    """Each new path lies beside the ones before."""
    rows, columns = field.grid.shape
    turn = len(session.scene.shown(sections.VerticalSection)) % 4
    across = np.array([0.02, 0.17] if field.grid.periodic else [0.15, 0.85]) * (columns - 1)
    along = np.array([0.8, 0.72] if field.grid.periodic else [0.7, 0.55]) - 0.1 * turn
    lon, lat = field.grid.lonlat(across, along * (rows - 1))
    return [waypoints.rounded(*point) for point in zip(lon, lat, strict=True)]


def _level(session: Session) -> Layer:
    fill = usual_fill(session, aloft=False)
    if fill.field.levels.flat:
        return HorizontalSection(fill=fill)
    level = HorizontalSection(500, fill, Contours(fill.field, units=fill.units))
    taken = {each.level for each in session.scene.shown(sections.HorizontalSection)}
    level.pressure = handles.settled(
        level, next((p for p in (500, 850, 300, 700) if p not in taken), 500), snap=True
    )
    return level


def _wall(session: Session) -> Layer:
    fill = usual_fill(session, aloft=True)
    return VerticalSection(
        path_across(session, fill.field), fill, Contours(fill.field, units=fill.units)
    )


def curtain_along(session: Session) -> Layer:
    """Of the selected layer, the track that was clicked, or else the first."""
    layer: Any = session.selected
    pick = session.picked.pick if session.picked else None
    track = layer.tracks[pick.track if pick and pick.layer == layer else 0]
    fill = usual_fill(session, aloft=True)
    return VerticalSection(track, fill, Contours(fill.field, units=fill.units))


def parcel_at(session: Session, place: Place) -> Layer:
    start = session.scene.time
    if (
        isinstance(wall := place.section, sections.VerticalSection)
        and wall.columns.sampled_at is not None
    ):
        start = times.from_seconds(wall.columns.sampled_at[round(place.column or 0)])
    return _parcels(
        session, place.section, lon=place.lon, lat=place.lat, pressure=place.pressure, start=start
    )


def parcels_on_selection(session: Session) -> Layer:
    layer, spacing = session.selected, session.parcels.spacing
    if isinstance(layer, sections.Section):
        seeds = section_tracks.seeds_of(layer, spacing and 1000 * spacing, None)
    elif isinstance(layer, Trajectories):
        seeds = layer.tracks
    else:
        raise ArgumentError("Select a section or tracks for the parcels to start from.")
    return _parcels(
        session, layer, seeds=seeds, start=session.scene.time if seeds.time is None else None
    )


def _parcels(session: Session, origin: Layer | None, **where: Any) -> Layer:
    from skyslice.layers.trajectories.parcels import Parcels  # numba is slow to import

    chosen, shown = session.parcels, origin.fields if isinstance(origin, sections.Section) else []
    data = next(
        (part for f in shown for part in ingredients(f) if isinstance(part, Fields)),
        session.data[-1],
    )
    member = "all" if chosen.all_members else session.scene.member if data.wind.u.members else None
    session.viewpoint.camera.hold()
    return Parcels(
        data,
        hours=chosen.hours,
        member=member,
        isobaric=chosen.isobaric,
        steady=chosen.steady,
        **where,
    )


def _route(session: Session) -> Layer:
    wall: Any = _wall(session)
    waypoints.fly(wall, session.scene.time)
    return wall


KINDS: dict[str, Callable[[Session], Layer]] = {
    "Horizontal section": _level,
    "Vertical section": _wall,
    "Flight route": _route,
    "Orography": lambda session: Orography(session.data[-1].orography),
}
