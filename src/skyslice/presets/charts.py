"""The chart that a forecaster expects at a level, from what the files hold."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from skyslice.base.errors import ArgumentError, SkysliceError
from skyslice.base.interrupts import interruptible
from skyslice.fields import quantities
from skyslice.fields.collection import Fields
from skyslice.fields.cutting import has_values
from skyslice.fields.field import Field
from skyslice.fields.smoothing import MOST_STEPS
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.sections.named_levels import Level, OtherLevel
from skyslice.presets.models import height_beside, kin_of, rivals_of
from skyslice.presets.request import Request
from skyslice.scene.charts.lookup import convention_of
from skyslice.scene.stage import Moment
from skyslice.scene.styles import Contours, Fill, described
from skyslice.scene.wind_styles import Barbs

_JET, _MOIST = (125, 425), (575, 775)  # hPa, between which these are filled
_NOISY_UNDER, _SMOOTHED_OVER = 35_000, 30_000  # metres, of a grid's step and of the smoothing
_FEWEST_SMOOTHED = 48  # smoothing lengths across a map
_MOST_OFF_SCALE = 0.2  # of a map of rain
_BARB_INK = "#33383f"
_PART_OF_RAIN = re.compile(
    r"convective|cumulus|large.scale|stratiform|grid.scale|snow|frozen|freezing|type|fraction"
)


def complete_chart(
    section: HorizontalSection, fields: Fields, request: Request, moment: Moment
) -> None:
    """Give a section of the usual field its level's own fill, height lines, and the wind.

    Whatever the files lack at that level and time is left as it was.
    """
    lead = section.fields[0]
    if pressure := section.pressure:
        if _offer(section, "fill", lambda: _fill_at(pressure, fields, lead, request), moment):
            section.contours = [each for each in section.contours if each.field != lead]
        _offer(section, "contours", lambda: _heights(fields, lead, request), moment)
    _offer(section, "barbs", lambda: _barbs(fields, lead, request), moment)


def surface_chart(fields: Fields, request: Request, moment: Moment) -> HorizontalSection | None:
    """Return isobars, rain and the 10 m wind, or as much of them as the files hold.

    With no rain, the temperature near the ground is filled, or else the wind's speed.
    """
    isobars = _flat(fields, "Sea-level pressure")
    if not (leading := isobars or _flat(fields, "Precipitation") or _near_ground(fields)):
        return None
    lead = leading[0].sel(run=request.run)
    section = HorizontalSection(contours=lead, region=request.region)
    own = [field for field in fields.values() if field.grid == lead.grid]
    rain = _rain(own)
    rain = rain if rain and _makes_a_chart(rain) else None
    for fill in (rain, *_near_ground(fields)[:1], _surface_speed(fields, lead)):
        if fill and _offer(section, "fill", lambda f=fill: Fill(f.sel(run=request.run)), moment):
            break
    section.contours = [_synoptic(lead)] if isobars or not section.fill else []
    _offer(section, "barbs", lambda: _barbs(fields, lead, request), moment)
    return section


def is_at_jet(level: Level) -> bool:
    return not isinstance(level, OtherLevel) and _JET[0] <= level <= _JET[1]


def has_isobars(fields: Fields) -> bool:
    return bool(_flat(fields, "Sea-level pressure"))


def _offer(
    section: HorizontalSection, setting: str, make: Callable[..., object], moment: Moment
) -> bool:
    """Set something if it can be made, and has values there. Tell whether that was so."""
    before, known = getattr(section, setting), section.fields
    with suppress(SkysliceError):
        if (value := make()) is None:
            return False
        setattr(section, setting, value)
        added = [each for each in section.needs(moment) if each.field not in known]
        if all(each.step and interruptible(has_values)(each) for each in added):
            return True
    setattr(section, setting, before)
    return False


def _fill_at(pressure: float, fields: Fields, lead: Field, request: Request) -> Fill | None:
    if is_at_jet(pressure):
        field = fields.beside(lead, "wind_speed")
    elif _MOIST[0] <= pressure <= _MOIST[1]:
        stored = quantities.find_aloft(kin_of(fields, lead)[0], quantities.RELATIVE_HUMIDITY, lead)
        field = stored or fields.beside(lead, "relative_humidity")
    else:
        return None
    return Fill(field.sel(run=request.run)) if _belongs(field, lead, fields) else None


def _heights(fields: Fields, lead: Field, request: Request) -> Contours | None:
    height = height_beside(fields, lead) or fields.beside(lead, "geopotential_height")
    return _synoptic(height.sel(run=request.run)) if _belongs(height, lead, fields) else None


def _barbs(fields: Fields, lead: Field, request: Request) -> Barbs | None:
    wind = fields.wind_beside(lead, lead.levels.flat).sel(run=request.run)
    is_elsewhere = lead.levels.flat and not _is_near_ground(wind.u)
    return None if is_elsewhere or not _belongs(wind.u, lead, fields) else Barbs(wind, _BARB_INK)


def _belongs(field: Field, lead: Field, fields: Fields) -> bool:
    """Tell whether a field is of the same model as the first, and as deep."""
    if field.grid != lead.grid or field.levels.flat != lead.levels.flat:
        return False
    is_rival = field.origin != lead.origin and rivals_of(list(fields.values()), lead)
    return not is_rival or lead.origin in field.origin


def _synoptic(field: Field) -> Contours:
    """Return the lines of heights or of pressure, with highs and lows."""
    return replace(even_lines(field), extremes=True)


def even_lines(field: Field) -> Contours:
    """Return a field's contours, smoothed where the grid resolves noise."""
    lines, grid = Contours(field), field.grid
    if grid.is_mesh or grid.spacing >= _NOISY_UNDER:
        return lines
    steps = min(_SMOOTHED_OVER / grid.spacing, max(grid.shape) / _FEWEST_SMOOTHED, MOST_STEPS)
    return replace(lines, smooth=round(steps))


def _flat(fields: Fields, title: str) -> list[Field]:
    return [each for each in fields.values() if each.levels.flat and _is(each, title)]


def _is(field: Field, title: str) -> bool:
    _, _, style, is_plain = convention_of(field)
    return bool(style and is_plain and style.title == title)


def _is_near_ground(field: Field) -> bool:
    return bool(re.search(r"^$|surface|\b(10|2|1\.5) m\b", field.levels.surface or ""))


def _near_ground(fields: Fields) -> list[Field]:
    """Return the air's temperatures near the ground, those at 2 m first."""
    found = _flat(fields, "2 m temperature") + _flat(fields, "Temperature")
    found = [each for each in found if _is_near_ground(each)]
    return sorted(found, key=lambda each: not re.search(r"\b2 m\b", each.levels.surface or "2 m"))


def _surface_speed(fields: Fields, lead: Field) -> Field | None:
    with suppress(SkysliceError):
        wind = fields.wind_beside(lead, True)
        return wind.speed if _is_near_ground(wind.u) else None
    return None


def _makes_a_chart(rain: Field) -> bool:
    """A single dry step, like a forecast's start, has none to show. A long sum is off the scale."""
    fill, step = Fill(rain), rain.step_at(None, None)
    levels = fill.convention.style and fill.convention.style.levels_at(None)
    if not (step and levels):
        return False
    values = fill.display.shown(rain.read(step).values)
    is_dry = len(rain.times) < 2 and not np.any(values >= levels[0])
    return not is_dry and bool(np.mean(values > levels[-1]) < _MOST_OFF_SCALE)


def _rain(own: list[Field]) -> Field | None:
    """Return all the precipitation: as it is stored, or as the sum of its two kinds."""
    for title in ("Precipitation", "Precipitation rate"):
        found = [each for each in own if each.levels.flat and _is(each, title)]
        if whole := [each for each in found if not _PART_OF_RAIN.search(described(each))]:
            return whole[0]
        showers = [each for each in found if re.search("convective|cumulus", described(each))]
        steady = [each for each in found if re.search("scale|stratiform", described(each))]
        if showers and steady:
            with suppress(ArgumentError):
                return (showers[0] + steady[0]).renamed("precipitation", f"Total {title.lower()}")
    return None
