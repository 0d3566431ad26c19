"""Says in words which tracks a scene shows: whose, when, and how truly their heights are placed."""

import numpy as np

from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.scene import curtains
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.model import SceneModel
from skyslice.scene.notices import Paper
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection
from skyslice.scene.trajectories.heights import Atmospheres, Share
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tasks.remembering import remembered
from skyslice.tracks.growing import Piece
from skyslice.tracks.tracks import GROUND, IN_MEMORY, Tracks


def about_layers(model: SceneModel, paper: Paper | None) -> list[str]:
    """Describe each layer of tracks. Those from no file get only what could mislead if unsaid."""
    layers, frame = model.shown(Trajectories), model.space_frame()
    from_above = bool(paper and model.shown(HorizontalSection))
    texts = []
    drawings = paper.drawings if paper else model.drawings()
    for drawing in sorted(drawings, key=lambda each: each.layer.first.origin == IN_MEMORY):
        if (layer := drawing.layer) not in layers:
            continue
        parts = []
        is_timed = bool(model.shown(Section) and np.isfinite(layer.latest))
        if layer.first.origin != IN_MEMORY or is_timed:
            parts.append(_about_layer(layer, frame.axes_for(layer) if frame else None))
        placed = drawing.path.placed
        remark = _about_heights(layer.first, placed.atmospheres, placed.approximate)
        if remark and not from_above:
            parts.append(remark if parts else remark.capitalize())
        texts.append("; ".join(parts))
    return list(dict.fromkeys(filter(None, texts)))


def names_any(model: SceneModel) -> bool:
    """Tell whether any tracks that are drawn come from a file, and so can give a title."""
    return any(each.layer.first.origin != IN_MEMORY for each in model.drawings())


def time_of_lines(model: SceneModel) -> str | None:
    """Return the scene's time, if trails or markers show where something is at it."""
    moving = any(layer.trail or "now" in layer.markers for layer in model.shown(Trajectories))
    moving = moving or any(chain.trail for chain in model.shown(LineChain))
    return times.caption(model.time) if moving and model.time is not None else None


def about_curtain(model: SceneModel, wall: VerticalSection) -> str:
    """Name the track that a wall hangs along, its measurement, and its times if they differ."""
    if (track := wall.track) is None:
        return ""
    parts, columns = [], wall.columns
    if track is wall.path and track.origin != IN_MEMORY:
        parts.append(track.origin + _name_of(track))
    if columns.seconds is not None and columns.sampled_at is not columns.seconds:
        parts.append(f"passed {span_of(columns.seconds.min(), columns.seconds.max())}")
    text = ", ".join(parts)
    if curtains.shows_track(wall):
        measured = wall.measurement and f"coloured by its measured {wall.measurement}"
        atmospheres = model.atmospheres_for(track, wall)
        share = curtains.placed_track(wall, atmospheres).approximate
        remarks = text, measured, _about_heights(track, atmospheres, share)
        text = "; ".join(filter(None, remarks))
    return f"Track: {text}" if text else ""


def span_of(first: float, last: float) -> str:
    """Return a span of seconds since 1970 in words."""
    return times.span(times.from_seconds(first), times.from_seconds(last))


def _about_layer(layer: Trajectories, axes: str | None) -> str:
    count, tracks = layer.growing.count, layer.first
    text = f"1 track{_name_of(tracks)}" if count == 1 else f"{count:,} tracks"
    if tracks.origin != IN_MEMORY:
        text += f": {tracks.origin}"
    if "member" in tracks.variables and (members := _members_of(layer.growing.pieces)):
        text += f", {members}"
    if np.isfinite(layer.latest):
        text += f", {span_of(layer.growing.earliest, layer.latest)}"
    if tracks.centre:
        kilometres = float(f"{layer.growing.farthest / 1000:.3g}")
        frame = f"{tracks.frame}, shown in {axes}," if axes else tracks.frame
        text += f"; {frame} about {tracks.centre.title()}, radius ≤ {kilometres:,.12g} km"
    return text


def _name_of(tracks: Tracks) -> str:
    """Return a single track's own name in brackets, if it has one."""
    if tracks.names is None or not len(tracks.names) or tracks.names[0] in ("", tracks.origin):
        return ""
    return f" ({' '.join(tracks.names[0][:60].split())})"


def _members_of(pieces: list[Piece]) -> str:
    numbers = np.unique(np.concatenate([_members_in(piece.tracks) for piece in pieces]))
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) > 4:
        return f"{len(numbers)} members from {numbers[0]:g} to {numbers[-1]:g}"
    listed = ", ".join(f"{number:g}" for number in numbers)
    return f"members {listed}" if len(numbers) > 1 else listed and f"member {listed}"


@remembered(1)
def _members_in(tracks: Tracks) -> Floats:
    return np.unique(tracks.variables.get("member", np.empty(0)))


def _about_heights(tracks: Tracks, atmospheres: Atmospheres, approximate: Share) -> str:
    """Say so if any geometric heights stand at pressures that no model gave."""
    if not approximate.points:
        return ""
    what = "heights"
    if tracks.height_reference == GROUND:
        what = "heights above ground"
        if not any(each.ground for each in atmospheres):
            return f"{what} drawn over flat ground, at approximate pressures"
    if not any(each.heights for each in atmospheres):
        return f"{what} drawn at approximate pressures, with no model's geopotential"
    share = "all"
    if approximate.points < approximate.of:
        share = f"{min(max(approximate.points / approximate.of, 0.01), 0.99):.0%} of the"
    return f"{share} {what} drawn at approximate pressures, outside the model's domain or times"
