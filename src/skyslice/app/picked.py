"""The track or chain that was clicked: its highlight, its facts, and where its object is now."""

import numpy as np

from skyslice.app.look import PICKED
from skyslice.base import times
from skyslice.base.arrays import Floats
from skyslice.layers.chains.layer import LineChain
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.scene.bars import typeset_units
from skyslice.scene.model import SceneModel
from skyslice.scene.picking import Pick
from skyslice.scene.styles import display_of_variable
from skyslice.tasks.memo import Memo

_REACH = 250_000  # points to either side of the click, that are highlighted
_MOST_FACTS = 24


class Picked:
    def __init__(self, pick: Pick) -> None:
        self.pick, self.facts = pick, _facts(pick)
        self._chains: Memo[list[LineChain]] = Memo("highlighted a track")

    def chains(self, model: SceneModel) -> list[LineChain]:
        line, first, end = self._stretch(model)
        if first < end and self.pick.point > _REACH:
            first = min(first + self.pick.point - _REACH, end - 1)
        end = min(end, first + 2 * _REACH)

        def make() -> list[LineChain]:
            kind = "segments" if line.kind == "ribbon" else line.kind
            chain = LineChain(kind, PICKED, line.width + 3, trail=line.trail, xray=True)
            start, stop = (first - first % 2, end - end % 2) if kind == "segments" else (first, end)
            seconds = line.storage.read("times", start, stop) if line.storage.has("times") else None
            chain.append(line[start:stop], times=seconds)
            return [chain]

        with line.lock:
            return self._chains.get(make, line=(line, line.revision), stretch=(first, end))

    def position(self, model: SceneModel) -> Floats | None:
        """Return its place at the scene's time, or else its last point."""
        from skyslice.scene.lines import search

        line, first, end = self._stretch(model)
        with line.lock:
            timed = line.storage.has("times") and model.now is not None
            pages = line.storage.measured_pages() if timed else []
            places = np.concatenate(
                [np.empty(0), *(search.at_time(page, model.now or 0) for page in pages)]
            )
            places = places[(places >= first) & (places < end)]
            if len(places):
                return line.storage.interpolate("points", places[:1])[0]
            if first == end:
                return None
            ends = np.array([end - 1.0, first])
            apart = (
                np.abs(line.storage.interpolate("times", ends) - (model.now or 0)) if timed else [0]
            )
            point = line[int(ends[np.argmin(apart)])]
            return None if np.isnan(point).any() else point

    def _stretch(self, model: SceneModel) -> tuple[LineChain, int, int]:
        layer = self.pick.layer
        if isinstance(layer, LineChain):
            return layer, 0, len(layer)
        path = next((each.path for each in model.drawings() if each.layer == layer), None)
        if path is None:  # it no longer fits the scene's frame
            return LineChain(), 0, 0
        first, last = (
            path.ends[name][self.pick.track or 0 :][:1].sum() for name in ("start", "end")
        )
        return (path.chain, 0, 0) if np.isnan(first) else (path.chain, int(first), int(last) + 1)


def _facts(pick: Pick) -> list[tuple[str, str]]:
    if not isinstance(pick.layer, Trajectories):
        facts = [
            ("point", f"{pick.point:,}"),
            *((a, f"{v:,.3f}") for a, v in zip("xyz", pick.position, strict=True)),
        ]
        return facts + ([] if pick.time is None else [("time", times.caption(pick.time))])
    tracks = pick.layer.tracks
    point = tracks.offsets[pick.track or 0] + pick.point
    name = "" if tracks.names is None else f" ({tracks.names[pick.track or 0]})"
    facts = [("track", f"{pick.track}{name}, point {pick.point}")]
    if tracks.time is not None and not np.isnat(tracks.time[point]):
        facts.append(("time", times.caption(tracks.time[point])))
    if tracks.frame:  # the numbers are the track's own, whatever the scene's frame
        facts.append(("frame", tracks.frame))
    for name, values in tracks.variables.items():
        display = display_of_variable(tracks, name)
        units = "°" if name in ("lon", "lat") else " " + typeset_units(display.units)
        value = display.shown(values[point])
        facts.append((name, "missing" if np.isnan(value) else f"{value:.6g}{units}"))
    facts += [(name, str(texts[point])) for name, texts in tracks.texts.items() if texts[point]]
    return facts[:_MOST_FACTS]
