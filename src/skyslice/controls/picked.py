"""The line that was clicked: its highlight, its facts, and where its object is now."""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.scene.composition import composition_of
from skyslice.scene.layer import checked_list
from skyslice.scene.lines.chain import Chain
from skyslice.scene.lines.curved import CurvedChain, points_at
from skyslice.scene.lines.styles import LineStyle
from skyslice.scene.model import SceneModel
from skyslice.scene.picking import Pick
from skyslice.scene.plain_lines import as_lines
from skyslice.scene.primitives import Lines
from skyslice.scene.transforms import Transform, in_scene, joined
from skyslice.tasks.memo import Memo

_COLOR = (0.0, 0.85, 0.35, 1)  # one that the usual scales for tracks lack
_REACH = 250_000  # points to either side of the click, that are highlighted
_MOST_FACTS = 24


class Picked:
    """The layer may be drawn anew, so the line is known by its place among the layer's own."""

    def __init__(self, pick: Pick, scene: SceneModel) -> None:
        self.pick, self._scene = pick, scene
        facts = checked_list(pick.layer, "facts", pick.layer.facts(pick.hit), tuple)
        self.facts: tuple[tuple[str, str], ...] = facts[:_MOST_FACTS]
        lines = self._lines()
        self._index = lines.index(pick.hit.primitive) if pick.hit.primitive in lines else None
        self._copy: Memo[Chain] = Memo("copied the picked line")
        self._highlight: Memo[list[Lines]] = Memo("highlighted the picked line")

    def highlight(self) -> list[Lines]:
        """Return what is drawn over it: the same list, for as long as nothing changes."""
        if not (found := self._stretch()):
            return []
        lines, stretch = found
        first = max(min(stretch.start + self.pick.point - _REACH, stretch.stop - 1), stretch.start)
        end, chain = min(stretch.stop, first + 2 * _REACH), lines.chain
        with chain.lock:
            copy = self._copy.get(
                lambda: _copy_of(chain, first, end),
                chain=(chain, chain.revision),
                stretch=(first, end),
            )
        own, transform = lines.style, self._transform_of(lines)
        style = LineStyle(
            _COLOR,
            own.width + 3,
            trail=own.trail,
            xray=True,
            lift=own.lift,
            clearance=lines.clearance,
        )
        return self._highlight.get(
            lambda: [Lines(copy, style, lines.now, principal=False, transform=transform)],
            copy=copy,
            lines=lines,
            earth=self._earth(),
        )

    def position(self) -> Floats | None:
        """Return its place at the scene's time, or else its last point."""
        if not (found := self._stretch()):
            return None
        lines, stretch = found
        with lines.chain.lock:
            point = _point_at(lines.chain, stretch, self._scene.now)
        return None if np.isnan(point).any() else in_scene(point, self._transform_of(lines))

    def _earth(self) -> Transform | None:
        """Return how the Earth stands in `Space`, if the line lies on it."""
        stage = composition_of(self._scene).stage
        return stage.of(self.pick.layer.bounds()).transform if stage and stage.earth else None

    def _transform_of(self, lines: Lines) -> Transform | None:
        return joined(self._earth(), lines.transform)

    def _lines(self) -> list[Lines]:
        depiction = composition_of(self._scene).depictions().get(self.pick.layer)
        primitives = as_lines(depiction.primitives) if depiction else ()
        return [each for each in primitives if isinstance(each, Lines) and each.principal]

    def _stretch(self) -> tuple[Lines, range] | None:
        every, stage = self._lines(), composition_of(self._scene).stage
        if stage is None or self._index is None or self._index >= len(every):
            return None
        lines = every[self._index]
        stretch = self.pick.layer.stretch(self.pick.hit, stage.of(self.pick.layer.bounds()), lines)
        return (lines, stretch) if stretch else None


def _copy_of(chain: Chain, start: int, stop: int) -> Chain:
    if isinstance(chain, CurvedChain) and chain.kind == "strip":
        return chain.part(start, stop)
    copy, storage = Chain("segments" if chain.kind == "ribbon" else chain.kind), chain.storage
    if copy.kind == "segments":
        start, stop = start - start % 2, stop - stop % 2
    seconds = storage.read("times", start, stop) if storage.has("times") else None
    copy.append(chain[start:stop], times=seconds)
    return copy


def _point_at(chain: Chain, stretch: range, now: float | None) -> Floats:
    """Outside the stretch's times, it is the end that is nearer in time."""
    storage = chain.storage
    if now is None or not storage.has("times"):
        return chain[stretch[-1]]
    places = storage.places_at(now)
    if len(places := places[(places >= stretch.start) & (places < stretch.stop)]):
        return points_at(chain, places[:1])[0]
    ends = np.array([stretch[-1], stretch[0]], float)
    return chain[int(ends[np.abs(storage.interpolate("times", ends) - now).argmin()])]
