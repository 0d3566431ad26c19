"""Says why a part of a scene cannot be seen, and how to mend that."""

import math
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from skyslice.base import times
from skyslice.base.errors import SkysliceError
from skyslice.fields import between_times
from skyslice.fields.ensembles import Statistic
from skyslice.fields.field import Field
from skyslice.fields.grid import Window, whole
from skyslice.fields.paths import Columns
from skyslice.fields.source import Step, source_of
from skyslice.fields.vertical import ON_LEVEL
from skyslice.fields.wind import PathWind
from skyslice.scene.legend import Notice
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.model import SceneModel
from skyslice.scene.section_styles import Contours, Fill
from skyslice.scene.sections import Cut, LevelCut, Section
from skyslice.scene.trajectories.drawing import TrackDrawing
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tasks.remembering import remembered
from skyslice.tracks.parcels.endings import why_unmoved
from skyslice.tracks.tracks import IN_MEMORY

_MOST_EXAMINED = 128 * 2**20  # bytes of a field that are read to find out why it is blank
_MOST_NAMED = 3
_LOWEST_GROUND = 300  # hPa: no ground has less


class Paper(NamedTuple):
    """How a flat figure differs from the scene's picture. It draws whole tracks, with no trail."""

    top: float  # hPa
    drawings: list[TrackDrawing]
    off_map: Container[Trajectories] = ()


def notices_of(
    model: SceneModel, blank: Iterable[tuple[Section, Field]], paper: Paper | None
) -> list[Notice]:
    """Explain what cannot be seen. `blank` are the fields found to have no value on a section."""
    layout, layers = model.layout(), model.shown(Trajectories)
    top = layout.top if layout else 0.0
    top = paper.top if paper else top
    reasons = _about_sections(model, [*_out_of_time(model), *blank], top)
    if frame := model.space_frame():
        misfits = ((_name_of(layer), frame.misfit(layer)) for layer in layers)
        reasons += [f"Nothing is drawn of {name}: {misfit}." for name, misfit in misfits if misfit]
    for drawing in paper.drawings if paper else model.drawings():
        if drawing.layer in layers and (reason := _why_unseen(drawing, model.now, paper)):
            reasons.append(reason)
    if paper:
        left_out = [_name_of(layer) for layer in layers if not layer.first.geographic]
        left_out += ["line chains"] if model.shown(LineChain) else []
        if left_out:
            listed = ", ".join(dict.fromkeys(left_out))
            reasons.append(f"Not shown: {listed}. Lines in x, y and z need the 3-D picture.")
    return [Notice(reason) for reason in dict.fromkeys(reasons)]


def _out_of_time(model: SceneModel) -> Iterator[tuple[Section, Field]]:
    for section in model.shown(Section):
        for field, step in model.steps_of(section).items():
            if step is None or _misses_all_times(field, section.cut(field)):
                yield section, field


def _misses_all_times(field: Field, cut: Cut) -> bool:
    if not isinstance(cut, Columns) or cut.sampled_at is None or not between_times.varies(field):
        return False
    return bool(np.isnan(between_times.places_in_time(field, cut.sampled_at)).all())


def _about_sections(
    model: SceneModel, blank: Iterable[tuple[Section, Field]], top: float
) -> list[str]:
    names_by_reason: dict[str, dict[str, None]] = {}
    for section, field in blank:
        if section in model.layers:
            is_wind = any(field in (wind.u, wind.v, wind.omega) for wind in section.winds)
            styles: list[Fill | Contours] = [*section.fills, *section.contours]
            is_styled = any(field == style.field for style in styles)
            name = "the wind" if is_wind and not is_styled else field.formula or field.output_name
            names_by_reason.setdefault(why_blank(model, section, field, top), {})[name] = None
    notices = []
    for reason, names in names_by_reason.items():
        listed = [*names][:_MOST_NAMED] + (["others"] if len(names) > _MOST_NAMED else [])
        notices.append(f"No values of {' or '.join(listed)} {reason}")
    return notices


def why_blank(model: SceneModel, section: Section, field: Field, top: float) -> str:
    """Say where a field has no values, why, and what to do. It goes after "No values of t"."""
    field = field.wind.u if isinstance(field, PathWind) else field
    step, cut = model.steps_of(section)[field], section.cut(field)
    if step is None:
        return f"at this time: the data have {times.describe(field.times)}. Choose a time in those."
    if isinstance(cut, LevelCut):
        return _why_blank_on_level(field, step, cut)
    return _why_blank_on_wall(field, cut, top)


def _name_of(layer: Trajectories) -> str:
    """Return what a layer's tracks are called in the middle of a sentence."""
    origin = layer.first.origin
    return origin if origin == IN_MEMORY else f"the tracks of {origin}"


def _why_blank_on_wall(field: Field, columns: Columns, top: float) -> str:
    if _misses_all_times(field, columns):
        return (
            f"at the section's times: the forecast has {times.describe(field.times)}. Depart "
            "within those, or freeze the section at one of them."
        )
    if columns.sampled_at is not None and between_times.varies(field):
        inside = ~np.isnan(between_times.places_in_time(field, columns.sampled_at))
        if not (inside & ~np.isnan(field.grid.locate(columns.lon, columns.lat)[0])).any():
            return (
                "along the path: it is in the forecast's domain only outside its times, "
                f"{times.describe(field.times)}. Depart at another time, or freeze the section."
            )
    if field.levels.pressure_range[1] < top:
        return (
            f"under the top of the axis, {top:g} hPa: the data have {field.levels}. Give the "
            "world a higher top."
        )
    return "along the path: all are missing there. Try another path, time or member."


def _why_blank_on_level(field: Field, step: Step, cut: LevelCut) -> str:
    missing = "all are missing. Try another time, member or region."
    if cut.pressure is None:
        return f"here: {missing}"
    where, levels = f"at {cut.pressure:.5g} hPa", field.levels
    top, bottom = levels.pressure_range
    outside = f"{where}. It has {levels}. Choose a pressure within those."
    within = top * (1 - ON_LEVEL) <= cut.pressure <= bottom * (1 + ON_LEVEL)
    if not within and (levels.isobaric_levels or cut.pressure < min(top, _LOWEST_GROUND)):
        return outside
    with suppress(SkysliceError):
        if reason := _from_the_columns(field, step, cut.window, cut.pressure):
            return f"{where}: {reason}"
    return f"{where}: all are missing or under the ground. Try another pressure, time or member."


def _from_the_columns(field: Field, step: Step, window: Window, pressure: float) -> str | None:
    """Look at the numbers, which mostly are still in memory, unless they are too many."""
    if isinstance(field, Statistic):
        field = field.field
        step = Step(field.source, step.time_index, 0)
    if field.nbytes(whole(field.grid)) > _MOST_EXAMINED:
        return None
    ground, least, most = _extent_of(field, step, window)
    if ground < pressure:
        return (
            f"that is under the ground, which has {ground:.0f} hPa at most. Choose a lower "
            "pressure."
        )
    if least > most:
        return "all are missing, on every level. Try another time, member or region."
    if not least <= pressure <= most:
        return f"they reach only from {most:.4g} to {least:.4g} hPa. Choose a pressure in those."
    return "all are missing on the levels round it. Try another pressure, time or member."


@remembered(4, source_of)
def _extent_of(field: Field, step: Step, window: Window) -> tuple[float, float, float]:
    """Return the hPa of the lowest ground, or NaN; and the least and the most that have values."""
    volume, block = field.read(step), np.ix_(*window.indices(field.grid))
    ground, least, most = math.nan, math.inf, -math.inf
    if volume.surface_pressure is not None:
        ground = np.fmax.reduce(volume.surface_pressure[block], axis=None) / 100
    for level, values in enumerate(volume.values):
        pascals = np.broadcast_to(volume.pressure_on(field.levels, level), values.shape)[block]
        known = pascals[np.isfinite(values[block] + pascals)] / 100
        least, most = known.min(initial=least), known.max(initial=most)
    return ground, least, most


def _why_unseen(drawing: TrackDrawing, now: float | None, paper: Paper | None) -> str | None:
    layer, path = drawing.layer, drawing.path
    growing, name = layer.growing, _name_of(layer)
    if not growing.count:
        return f"Nothing is drawn of {name}: there are none. Widen any filter that chose them."
    if not path.has_position:
        return f"Nothing is drawn of {name}: no point has a whole position."
    if paper and layer in paper.off_map:
        region = footprint.region if (footprint := layer.footprint()) else "none of it"
        return f"Nothing is drawn of {name}: they lie off this map, in {region}. Widen its region."
    if not path.has_point:
        return f"Nothing is drawn of {name}: they lie off this map. Choose another projection."
    if not path.has_line:
        if reason := why_unmoved(layer.tracks):
            return reason
        if not (paper or layer.markers or layer.vectors or drawing.dots()):
            return f"Nothing is drawn of {name}: they are single points. Mark their points."
    start, end = path.chain.time_window(None if paper else now)
    if growing.earliest <= growing.latest and (end < growing.earliest or start > growing.latest):
        span = times.span(times.from_seconds(growing.earliest), times.from_seconds(growing.latest))
        return f"No trail of {name} at this time: they run from {span}. Choose a time in that."
    if layer.variable and path.limits[0] > path.limits[1]:
        return (
            f"No values of {layer.variable} on {name}: all are missing, as samples are outside "
            "their field's domain, levels and times."
        )
    return None
