"""The layers that the viewer can add, each placed where it will be seen."""

from collections.abc import Callable

import numpy as np

from skyslice.app import handles, waypoints
from skyslice.app.session import Session
from skyslice.errors import ArgumentError
from skyslice.fields import quantities
from skyslice.fields.field import Field
from skyslice.fields.wind import PathWind
from skyslice.live import HorizontalSection, Orography, VerticalSection
from skyslice.scene import sections
from skyslice.scene.layer import Layer
from skyslice.scene.section_styles import Contours, Fill


def add(session: Session, make: Callable[[Session], Layer]) -> None:
    session.selected = session.scene.add(make(session))


def usual_fill(session: Session, aloft: bool) -> Fill:
    """That of a section that is shown, or else temperature."""
    for section in [session.selected, *session.scene.layers]:
        fill = section.fill if isinstance(section, sections.Section) else None
        if fill and not (fill.field.levels.flat or isinstance(fill.field, PathWind)):
            return fill
    data = session.data[-1]
    fields = [*quantities.find_all(data.values(), quantities.TEMPERATURE), *data.values()]
    field = next((each for each in fields if not each.levels.flat), None)
    if aloft and not field:
        raise ArgumentError(f"{data.origin} has 2-D fields alone, so it cannot be cut upright.")
    return Fill(field or fields[0])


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


KINDS: dict[str, Callable[[Session], Layer]] = {
    "Horizontal section": _level,
    "Vertical section": _wall,
    "Orography": lambda session: Orography(session.data[-1].orography),
}
