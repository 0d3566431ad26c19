"""The line chains that draw a `Trajectories` layer in one world, kept in step as it grows."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.errors import ArgumentError
from skyslice.scene.colors import ColorScale, Theme, continuous_scale, widened
from skyslice.scene.labels import Labels
from skyslice.scene.layouts import Layout
from skyslice.scene.legend import Bar, bar_for
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.lines.styles import Marker
from skyslice.scene.section_styles import Display, display_of_variable
from skyslice.scene.trajectories import placing
from skyslice.scene.trajectories.heights import Atmospheres, PlacedPieces
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tasks.memo import Memo
from skyslice.tracks import curves
from skyslice.tracks.growing import Piece
from skyslice.tracks.tracks import HEIGHT_REFERENCES, SEA_LEVEL, WAYPOINT

MOST_LABELS = 200

_LONE = "lone"  # the marker of tracks that have one point
_GAP = np.full((1, 3), np.nan)


class Path:
    """The strip through all tracks, and what leads from its points back to theirs."""

    def __init__(
        self,
        layout: Layout | None,
        turn: placing.Turn | None,
        variable: str | None,
        placed: PlacedPieces,
    ) -> None:
        self.chain = LineChain("strip")
        self.layout, self.turn, self.variable = layout, turn, variable
        self.placed = placed
        self.pieces: list[Piece] = []
        self.firsts: list[int] = []  # the chain's index of each piece's line
        self.places: list[Floats] = []
        self.limits = np.inf, -np.inf  # of the variable
        self.has_position = False  # whether any point has one, on the map or off it
        self.has_point = self.has_line = False  # in the scene
        self.ends: dict[str, Floats] = {
            "start": np.empty(0),
            "end": np.empty(0),
        }  # chain indices by track

    def add(self, piece: Piece) -> None:
        tracks = piece.tracks
        points, places = placing.line_of(
            self.placed.piece(len(self.pieces)), self.layout, self.turn
        )
        if not self.has_line:
            shown = ~np.isnan(points.sum(axis=1))
            self.has_position = self.has_position or bool(tracks.valid.any())
            self.has_point = self.has_point or bool(shown.any())
            self.has_line = bool((shown[:-1] & shown[1:]).any())
        # The last track goes straight on, and leaves out the point that the piece repeats.
        goes_on = len(tracks) == 1 and piece.had[0] > 0
        if not goes_on and len(self.chain) and len(points):
            points, places = np.concatenate([_GAP, points]), np.append(np.nan, places)
        values = curves.linear(tracks[self.variable], places) if self.variable else None
        extras = {"values": values, "times": placing.seconds_at(tracks, places)}
        skip, first = int(goes_on), len(self.chain) - goes_on
        self.chain.append(
            points[skip:], **{k: v[skip:] for k, v in extras.items() if v is not None}
        )
        if values is not None:
            finite = values[np.isfinite(values) & ~np.isnan(points[:, 0] + points[:, 2])]
            self.limits = finite.min(initial=self.limits[0]), finite.max(initial=self.limits[1])
        self.pieces.append(piece)
        self.firsts.append(first)
        self.places.append(places)
        self._note_ends(piece, points, places, first)

    def track_and_point(self, place: float) -> tuple[int, int]:
        """Return the track, and its point, nearest to a place on the chain."""
        index = bisect_right(self.firsts, place) - 1
        on_tracks = curves.linear(self.places[index], np.array([place - self.firsts[index]]))[0]
        return self.pieces[index].track_and_point(round(on_tracks))

    def given_points(self) -> Iterator[tuple[Piece, Integers, Integers]]:
        """Yield each piece, its points that are shown, and their indices in the chain."""
        for piece, places, first in zip(self.pieces, self.places, self.firsts, strict=True):
            on_chain = np.flatnonzero(places % 1 == 0)
            points = places[on_chain].astype(int)
            shown = piece.tracks.valid[points]
            yield piece, points[shown], first + on_chain[shown]

    def extras(self, start: int, stop: int) -> dict[str, Any]:
        """Return the values and times of a stretch, as `LineChain.append` takes them."""
        storage, extras = self.chain.storage, {}
        if storage.has("paint"):
            extras["values"] = storage.read("paint", start, stop).view(np.float32)
        if storage.has("times"):
            extras["times"] = storage.read("times", start, stop)
        return extras

    def _note_ends(self, piece: Piece, points: Floats, places: Floats, first: int) -> None:
        shown = np.flatnonzero(~np.isnan(points.sum(axis=1)))
        bounds = np.searchsorted(places[shown], piece.tracks.offsets)
        any_shown = np.diff(bounds) > 0
        numbers = piece.numbers[any_shown]
        room = np.full(max(piece.numbers.max(initial=-1) + 1 - len(self.ends["end"]), 0), np.nan)
        start, end = (np.append(self.ends[name], room) for name in ("start", "end"))
        start[numbers] = np.fmin(start[numbers], first + shown[bounds[:-1][any_shown]])
        end[numbers] = first + shown[bounds[1:][any_shown] - 1]
        self.ends = {"start": start, "end": end}


class _Follower:
    """A chain that is made from a path, piece by piece."""

    def __init__(self, kind: str) -> None:
        self.chain, self.pieces_done, self.points_done = LineChain(kind), 0, 0


class TrackDrawing:
    """After `update`, `chains` draw the layer, and `bar` and `labels` go with them."""

    def __init__(self, layer: Trajectories) -> None:
        self.layer = layer
        self.chains: list[LineChain] = []
        self.scale: ColorScale | None = None  # in the variable's own units
        self.bar: Bar | None = None
        self.labels = Labels()
        self.path: Path
        self._placed: Memo[PlacedPieces] = Memo("placed heights")
        self._path: Memo[Path] = Memo("placed tracks")
        self._followers: dict[str, Memo[_Follower]] = {}
        self._markers: dict[str, Memo[LineChain]] = {}
        self._styled: Memo[None] = Memo("styled tracks")

    def update(
        self,
        layout: Layout | None,
        theme: Theme,
        now: float | None,
        axes: str | None = None,
        atmospheres: Atmospheres = (),
    ) -> None:
        """Follow the layer and the scene. In `Space`, the tracks are turned into `axes`."""
        layer, growing = self.layer, self.layer.growing
        placing.check_fits(layer.first, layout)
        turn = placing.turn_for(layer.first, layout, axes, now)
        placed = self._placed.get(
            lambda: PlacedPieces(growing, atmospheres), tracks=growing, models=atmospheres
        )
        self.path = path = self._path.get(
            lambda: Path(layout, turn, layer.variable, placed),
            turn=turn,
            tracks=placed,
            world=placing.placement_key(layout),
            variable=layer.variable,
        )
        for piece in growing.pieces[len(path.pieces) :]:
            path.add(piece)
        self._styled.get(
            lambda: self._compose(theme, now),
            path=path,
            pieces=len(path.pieces),
            settings=layer.revision,
            theme=theme,
            time=now if "now" in layer.markers else None,
        )

    def _compose(self, theme: Theme, now: float | None) -> None:
        layer, scale = self.layer, self._scale()
        color = scale or layer.color or theme.track
        for name in ("width", "opacity", "dashes", "highlight", "trail", "lod", "xray", "lift"):
            setattr(self.path.chain, name, getattr(layer, name))
        self.path.chain.color = color
        wanted = {"shadow": layer.shadow, "ribbon": layer.ribbon, "vectors": layer.vectors}
        self._followers = {
            n: self._followers.get(n) or Memo(f"made {n}") for n, on in wanted.items() if on
        }
        markers = layer.markers | self.dots()
        self._markers = {n: self._markers.get(n) or Memo(f"placed {n} markers") for n in markers}
        self.chains = [self.path.chain]
        if layer.shadow:
            grey = tuple(
                0.3 * sea + 0.7 * ink for sea, ink in zip(theme.sea, theme.faint_ink, strict=True)
            )
            self._show(
                self._shadow(), color=(*grey[:3], 1), width=0.7 * layer.width, trail=layer.trail
            )
        if layer.ribbon:
            self._show(self._ribbon(), color=color, opacity=0.28 * layer.opacity, trail=layer.trail)
        if layer.vectors:
            self._show(self._vectors(layer.vectors), color=theme.ink, width=1, trail=layer.trail)
        for name, marker in markers.items():
            self._show(self._marks(name, now), color=color, marker=marker)
        self.scale, self.bar = scale, self._bar(scale) if scale else None
        self.labels = self._labels() if layer.labels else Labels()

    def dots(self) -> dict[str, Marker]:
        """Return the marker for tracks of one point, which no line would show."""
        layer, ends = self.layer, self.path.ends
        marked = layer.trail or layer.markers.keys() & {"start", "end", "points"}
        if marked or not (ends["start"] == ends["end"]).any():
            return {}
        return {_LONE: Marker("circle", layer.width + 3)}

    def _show(self, chain: LineChain, **style: Any) -> None:
        for name, value in (
            {"opacity": self.layer.opacity, "lift": self.layer.lift} | style
        ).items():
            setattr(chain, name, value)
        self.chains.append(chain)

    def _scale(self) -> ColorScale | None:
        if not self.layer.variable:
            return None
        if isinstance(self.layer.cmap, ColorScale):
            return self.layer.cmap
        low, high = self.layer.limits or self.path.limits
        cmap = self.layer.cmap or ("plasma_r" if self.layer.variable == "pressure" else "plasma")
        low, high = widened(float(low), float(high)) if low <= high else (0, 1)
        scale = continuous_scale(low, high, cmap)
        if self.layer.cmap:
            return scale
        # A thin line in the map's last yellow is lost on white.
        return replace(scale, span=(0.13, 1.0) if cmap == "plasma_r" else (0.0, 0.87))

    def _bar(self, scale: ColorScale) -> Bar | None:
        """A scale that was given keeps the variable's units, so that layers can share its bar."""
        layer, (low, high) = self.layer, self.path.limits
        tracks, name = layer.first, layer.variable or ""
        if low > high and not (layer.limits or scale is layer.cmap):
            return None
        display = Display(tracks.units_of(name))
        if scale is not layer.cmap:
            usual = display_of_variable(tracks, name)
            with suppress(ArgumentError):  # values so large that they would overflow
                scale, display = replace(scale, levels=usual.shown(np.array(scale.levels))), usual
        if name == "height" and tracks.height_reference != SEA_LEVEL:
            name = HEIGHT_REFERENCES[tracks.height_reference]
        bar = bar_for(scale, name, display.units, [(display.shown(low), display.shown(high))])
        return bar._replace(falling=name in ("pressure", "depth"))

    def _news(self, name: str, kind: str, **key: Any) -> tuple[LineChain, Floats, dict[str, Any]]:
        """Return a follower's chain, and the path's points that it has not had yet."""
        follower = self._followers[name].get(lambda: _Follower(kind), path=self.path, **key)
        start, follower.points_done = follower.points_done, len(self.path.chain)
        return (
            follower.chain,
            self.path.chain[start:],
            self.path.extras(start, follower.points_done),
        )

    def _shadow(self) -> LineChain:
        chain, points, extras = self._news("shadow", "strip")
        chain.append(placing.ground_under(points, self.path.layout), times=extras.get("times"))
        return chain

    def _ribbon(self) -> LineChain:
        chain, points, extras = self._news("ribbon", "ribbon", foot=self.layer.ribbon)
        feet = (
            0 * points
            if self.layer.ribbon == "origin"
            else placing.ground_under(points, self.path.layout)
        )
        chain.append(_paired(points, feet), **{name: np.repeat(v, 2) for name, v in extras.items()})
        return chain

    def _vectors(self, names: tuple[str, ...]) -> LineChain:
        path, scale = self.path, self.layer.vector_scale
        follower = self._followers["vectors"].get(
            lambda: _Follower("segments"), path=path, names=names, scale=scale
        )
        for index in range(follower.pieces_done, len(path.pieces)):
            tracks, places, first = (
                path.pieces[index].tracks,
                path.places[index],
                path.firsts[index],
            )
            given = np.flatnonzero(places % 1 == 0)
            point = places[given].astype(int)
            tails, seconds = (
                path.chain[first : first + len(places)][given],
                placing.seconds_of(tracks),
            )
            heads = (
                tails
                + scale * placing.vectors_in_scene(tracks, names, path.layout, path.turn)[point]
            )
            heads[np.isinf(heads)] = np.nan
            follower.chain.append(
                _paired(tails, heads),
                times=None if seconds is None else np.repeat(seconds[point], 2),
            )
        follower.pieces_done = len(path.pieces)
        return follower.chain

    def _marks(self, name: str, now: float | None) -> LineChain:
        def make() -> LineChain:
            from skyslice.scene.lines import search

            storage = self.path.chain.storage
            if name == "points":
                places = np.concatenate([each for *_, each in self.path.given_points()]) * 1.0
            elif name == _LONE:
                ends = self.path.ends
                places = ends["end"][ends["start"] == ends["end"]]
            elif name != "now":
                places = self.path.ends[name][~np.isnan(self.path.ends[name])]
            else:
                pages = storage.measured_pages() if now is not None else []
                places = np.unique(
                    np.concatenate([np.empty(0), *(search.at_time(p, now or 0) for p in pages)])
                )
            chain = LineChain("markers")
            values = storage.interpolate("paint", places) if storage.has("paint") else None
            chain.append(storage.interpolate("points", places), values=values)
            return chain

        return self._markers[name].get(
            make, path=self.path, points=len(self.path.chain), time=name == "now" and now
        )

    def _labels(self) -> Labels:
        if self.layer.labels is True and WAYPOINT in self.layer.first.texts:
            return self._waypoint_labels()
        given, ends = self.layer.labels, self.path.ends["end"][:MOST_LABELS]
        names = given if isinstance(given, tuple) else self.layer.tracks.names
        texts = [str(number) for number in range(len(ends))] if names is None else names
        named = {
            end: _one_line(str(text))
            for text, end in zip(texts, ends, strict=False)
            if text and not np.isnan(end)
        }
        anchors = self.path.chain.storage.interpolate("points", np.array(list(named)))
        return Labels(tuple(named.values()), anchors, side=(0.8, -0.6))

    def _waypoint_labels(self) -> Labels:
        named = (
            (float(index), piece.tracks.texts[WAYPOINT][point])
            for piece, points, indices in self.path.given_points()
            if WAYPOINT in piece.tracks.texts
            for point, index in zip(points, indices, strict=True)
        )
        chosen = dict(islice((pair for pair in named if pair[1].strip()), MOST_LABELS))
        anchors = self.path.chain.storage.interpolate("points", np.array(list(chosen)))
        return Labels(tuple(map(_one_line, chosen.values())), anchors, side=(0.5, -0.9))


def _one_line(text: str) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())
    return line if len(line) <= 60 else line[:59] + "…"


def _paired(first: Floats, second: Floats) -> Floats:
    return np.stack([first, second], axis=1).reshape(-1, 3)
