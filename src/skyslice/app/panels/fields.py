"""Choosing among the fields that are open."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from skyslice.app.session import Session
from skyslice.app.widgets import Setter, Widgets
from skyslice.base.errors import SkysliceError, UnknownNameError
from skyslice.base.recipes import ingredients
from skyslice.base.units import tidy
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.wind import Wind
from skyslice.layers.sections.layer import Section
from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.bars import typeset_units

_OTHER_UNITS = {
    "K": ("K", "°C"),
    "m s-1": ("m s-1", "kt", "km h-1"),
    "Pa": ("hPa", "Pa"),
    "m2 s-2": ("dam", "m", "m2 s-2"),
    "m": ("m", "dam", "ft", "mm"),
    "kg kg-1": ("g kg-1", "kg kg-1"),
    "Pa s-1": ("Pa s-1", "hPa h-1"),
}


def choose(
    session: Session,
    widgets: Widgets,
    label: str,
    section: Section,
    shown: Field | None,
    change: Setter,
) -> None:
    """`change` gets a field, or None."""
    name = f"{shown.name}: {shown.long_name}" if shown else "none"
    widgets.choice(label, name, partial(_on_offer, session, section), lambda get: change(get()))


def units_for(field: Field) -> dict[str, str | None]:
    others = _OTHER_UNITS.get(tidy(field.units), ())
    return (
        {"automatic": None, **{typeset_units(units): units for units in others}} if others else {}
    )


def wind_for(session: Session, section: Section) -> Wind:
    if section.winds:
        return section.winds[0]
    own = [part for part in ingredients(section.fields[0]) if isinstance(part, Fields)]
    if not (data := own or session.data):
        raise UnknownNameError("No data set is open, so there is no wind to show.")
    return data[0].wind_beside(section.fields[0], all(f.levels.flat for f in section.fields))


def _on_offer(session: Session, section: Section) -> dict[str, Callable[[], Any]]:
    upright, several = isinstance(section, VerticalSection), len(session.data) > 1
    offers: dict[str, Callable[[], Any]] = {"none": lambda: None}
    for data in session.data:
        source = f" ({data.origin})" * several
        for name, field in data.items():
            if not (upright and field.levels.flat):
                offers[f"{name}: {field.long_name}{source}"] = partial(data.__getitem__, name)
        offers |= {name + source: partial(data.__getitem__, name) for name in data.derived}
        with suppress(SkysliceError):
            for name in ("along_path", "across_path") if upright else ():
                offers[name + source] = partial(getattr, data.wind, name)
    return offers
