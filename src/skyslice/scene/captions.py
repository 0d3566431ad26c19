"""Says in words what a scene shows: the quantities, where they are cut, and when."""

import re
from collections.abc import Collection, Container, Mapping
from functools import lru_cache

import numpy as np

from skyslice.base import times
from skyslice.base.geodesy import format_latitude, format_longitude
from skyslice.base.times import Time
from skyslice.fields import between_times
from skyslice.fields.field import Field
from skyslice.fields.paths import Columns
from skyslice.fields.periods import duration_in_words, summary
from skyslice.fields.source import Step, source_of
from skyslice.fields.wind import PathWind, omega_words
from skyslice.scene import track_captions
from skyslice.scene.axes import waypoint_names
from skyslice.scene.legend import Caption
from skyslice.scene.model import SceneModel
from skyslice.scene.notices import Paper, notices_of
from skyslice.scene.section_styles import Contours
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection
from skyslice.scene.text import typeset_units
from skyslice.tasks.remembering import remembered
from skyslice.tracks.routes import Route
from skyslice.tracks.tracks import Tracks
from skyslice.tracks.waypoints import letter

ContourLevels = Mapping[tuple[Section, Contours], tuple[float, ...]]


def caption_of(
    model: SceneModel,
    levels: ContourLevels,
    letters: Mapping[VerticalSection, tuple[str, ...]] | None = None,
    lineless: Collection[tuple[Section, Contours]] = (),
    blank: Collection[tuple[Section, Field]] = (),
    paper: Paper | None = None,
) -> Caption:
    """Return the title and the lines under it. An empty title leaves only the notices.

    `lineless` are the contours whose field reaches none of their levels, and `blank` the fields
    with no value on their sections. `paper` is given for a flat figure.
    """
    notices = tuple(notices_of(model, blank, paper))
    if model.title == "":
        return Caption("", notices)
    sections, letters = model.shown(Section), letters or waypoint_letters(model)
    tracks = track_captions.about_layers(model, paper)
    clock = None if paper else track_captions.time_of_lines(model)
    if not sections:
        lines = [*tracks, f"At {clock}"] if clock else tracks
        if model.title or not (lines and track_captions.names_any(model)):
            return Caption(model.title or "", (*lines, *notices))
        return Caption(lines[0], (*lines[1:], *notices))

    places = {section: _place(section, letters) for section in sections}
    by_quantity: dict[str, list[str]] = {}
    for section in [s for s in sections if not (s.fill and s.fill.relief)] or sections:
        by_quantity.setdefault(_quantity(section), []).append(places[section])
    title = "; ".join(
        f"{quantity} {' and '.join(where)}".strip() for quantity, where in by_quantity.items()
    )
    facts = _validity(model, sections)
    if clock and not (facts and all(fact.startswith(f"Valid {clock}") for fact in facts)):
        facts.append(f"Tracks at {clock}")
    facts += dict.fromkeys(field.origin for section in sections for field in section.fields)
    walls = [wall for wall in letters if wall in sections]
    unreached = {(s, style) for s, style in lineless if (s, style.field) not in blank}
    details = [_about_contours(sections, places, levels, unreached), *_about_winds(sections)]
    details += [_about_path(wall, letters[wall]) for wall in walls]
    tracks = [*(track_captions.about_curtain(model, wall) for wall in walls), *tracks]
    parts = [title, *facts] if model.title else facts, details, tracks
    lines = [" · ".join(filter(None, part)) for part in parts]
    return Caption(model.title or title, (*filter(None, lines), *notices))


def waypoint_letters(model: SceneModel) -> dict[VerticalSection, tuple[str, ...]]:
    """Return what each wall's waypoints are called.

    Flights take the first letters, since their tables and plans count from A too.
    """
    walls, letters, used = model.shown(VerticalSection), {}, 0
    for wall in sorted(walls, key=lambda each: not isinstance(each.path, Route | Tracks)):
        named = wall.waypoint_names
        letters[wall] = named or waypoint_names(len(wall.waypoints), used)
        if not named or letter(used) in named:
            used += len(wall.waypoints)
    return {wall: letters[wall] for wall in walls}


def _quantity(section: Section) -> str:
    style = section.fill or next(iter(section.contours), None)
    if style is None:
        return "Wind"
    name, units = style.field.long_name, typeset_units(style.display.units)
    return name[:1].upper() + name[1:] + f" ({units})" * bool(units)


def _in_sentence(name: str) -> str:
    return name if name[:2].isupper() else name[:1].lower() + name[1:]


def _place(section: Section, letters: Mapping[VerticalSection, tuple[str, ...]]) -> str:
    if isinstance(section, VerticalSection):
        names = letters[section]
        return "along " + "–".join(names if len(names) <= 8 else (names[0], "…", names[-1]))
    return _level_of(section, section.fields[0])


def _level_of(section: Section, field: Field) -> str:
    if isinstance(section, HorizontalSection) and not field.levels.flat:
        return f"at {section.pressure:.5g} hPa"
    named_already = re.search(r"(?i)surface|sea.level|\b\d+ m(etre)?\b", field.long_name)
    return "" if named_already else field.levels.surface or ""


def _other_level(section: Section, field: Field) -> str:
    """Return a field's level, unless the title states it for the section's first field."""
    level = _level_of(section, field)
    return "" if level == _level_of(section, section.fields[0]) else level


def _validity(model: SceneModel, sections: list[Section]) -> list[str]:
    """State the time and member that each field is shown at, which may not be the scene's."""
    names_by_state: dict[str, dict[str, None]] = {}
    for section in sections:
        steps = model.steps_of(section)
        for field in section.fields:
            step, cut = (
                steps[field.wind.u if isinstance(field, PathWind) else field],
                section.cut(field),
            )
            if step is None:
                assert model.time is not None
                state = f"No data at {times.caption(model.time)}"
            elif (
                isinstance(cut, Columns)
                and cut.sampled_at is not None
                and between_times.varies(field)
            ):
                state = _state_of_curtain(field, cut, step)
            else:
                state = _state_of(step)
            names_by_state.setdefault(state, {})[field.formula or field.output_name] = None
    several = len({frozenset(names) for names in names_by_state.values()}) > 1
    return [
        state + f" ({', '.join(names)})" * several
        for state, names in names_by_state.items()
        if state
    ]


@remembered(4, source_of)
def _state_of_curtain(field: Field, columns: Columns, step: Step) -> str:
    assert columns.sampled_at is not None
    seconds = columns.sampled_at
    span = track_captions.span_of(round(seconds.min()), round(seconds.max()))
    parts = [f"Section as passed, {span}" if " to " in span else f"Section valid {span}"]
    if outside := np.isnan(between_times.places_in_time(field, columns.sampled_at)).mean():
        share = "all" if outside == 1 else f"{min(max(outside, 0.01), 0.99):.0%}"
        parts.append(f"{share} of it outside the forecast's times")
    runs = between_times.runs_at(field, seconds, step.member_index)
    if len(runs) == 1 and len(field.times) > 1:
        parts.append(f"run {times.caption(runs[0])}")
    elif len(runs) > 1 and len(field.runs) < len(field.times):  # each analysis is its own run
        parts.append(f"runs {times.span(runs[0], runs[-1])}")
    if step.period:
        parts.append(summary(field.source.periods, field.runs, most=4))
    return ", ".join(parts + [f"member {step.member}"] * (step.member is not None))


@remembered(16, source_of)
def _state_of(step: Step) -> str:
    time, run, period, parts = step.time, step.run, step.period, []
    if time is not None:
        parts.append(f"Valid {times.caption(time)}")
    if period and period.seconds and (period.start, period.end) == (run, time):
        length = duration_in_words(period.seconds)
        since = f"since the run of {times.caption(period.start)}"
        parts.append(f"{period.process} over the {length} {since}".strip())
    else:
        if period and period.seconds:
            parts.append(period.words(time))
        if time is not None and run is not None:
            parts += _about_run(run, time, step.source.several_runs)
    if step.member is not None:
        parts.append(f"member {step.member}")
    return ", ".join(parts)


def _about_run(run: Time, time: Time, has_choice: bool) -> list[str]:
    seconds = times.seconds_between(run, time)
    if not seconds and not has_choice:
        return []
    lead = f"{seconds / 3600:+.0f} h"
    if seconds % 3600:
        lead = ("+" if seconds > 0 else "") + duration_in_words(seconds)
    return [f"run {times.caption(run)} {lead}"]


def _about_winds(sections: list[Section]) -> list[str]:
    texts = []
    for section in sections:
        streams = getattr(section, "streambarbs", None)
        flow = "wind"
        if section.arrows and isinstance(section, VerticalSection):
            flow = f"along-path wind and {omega_words(section.arrows.wind)}"
        where = [_other_level(section, wind.u) for wind in section.winds]
        texts += [f"Wind {place}" for place in where if place]
        texts += ["Barbs: wind in kt"] * bool(section.barbs) + [f"Arrows: {flow}"] * bool(
            section.arrows
        )
        texts += (
            ["Streambarbs: wind in kt" if streams.feathers else "Streamlines"] if streams else []
        )
    return list(dict.fromkeys(texts))


def _about_contours(
    sections: list[Section],
    places: Mapping[Section, str],
    levels: ContourLevels,
    lineless: Container[tuple[Section, Contours]],
) -> str:
    by_field: dict[str, dict[str, list[str]]] = {}
    drawn = set()
    for section in sections:
        for contours in section.contours:
            spacing = _spacing(
                levels.get((section, contours), ()), typeset_units(contours.display.units)
            )
            name = _in_sentence(contours.field.long_name)
            name += f" {_other_level(section, contours.field)}".rstrip()
            by_field.setdefault(name, {}).setdefault(spacing, []).append(places[section])
            if (section, contours) not in lineless:
                drawn.add(name)
    texts = []
    for name, spacings in by_field.items():
        each = (
            f"{s} {' and '.join(where)}" if len(spacings) > 1 else s
            for s, where in spacings.items()
            if s
        )
        texts.append(f"{name} {', '.join(each)}".strip() + " (not reached)" * (name not in drawn))
    return "Lines: " + "; ".join(texts) if texts else ""


@lru_cache(maxsize=16)
def _spacing(levels: tuple[float, ...], units: str) -> str:
    steps = np.diff(levels)
    if len(levels) > 2 and np.ptp(steps) <= 1e-5 * steps[0]:
        return f"every {steps[0]:.6g} {units}".strip()
    return (
        f"at {', '.join(f'{level:g}' for level in levels)} {units}".strip()
        if 0 < len(levels) <= 8
        else ""
    )


def _about_path(wall: VerticalSection, names: tuple[str, ...]) -> str:
    if len(names) > 8:
        names = names[0], names[-1]
    points = wall.waypoints if len(names) > 2 else (wall.waypoints[0], wall.waypoints[-1])
    places = (
        f"{name} {format_latitude(round(lat, 2))} {format_longitude(round(lon, 2))}"
        for name, (lon, lat) in zip(names, points, strict=True)
    )
    return ", ".join(dict.fromkeys(places))
