"""`Trajectories`: one layer for any number of tracks."""

from collections.abc import Sequence
from typing import Any

from skyslice.base.arrays import as_floats
from skyslice.base.errors import ArgumentError, unknown_name
from skyslice.base.interrupts import uninterrupted
from skyslice.scene.colors import Color, ColorScale, as_color, as_palette
from skyslice.scene.layer import Footprint
from skyslice.scene.lines.chain import LineStyled
from skyslice.scene.lines.styles import Highlight, Marker, Trail, as_marker
from skyslice.scene.settings import Setting, flag, instance_of, number, one_of, optional
from skyslice.scene.trajectories.reach import Reach
from skyslice.tasks.requests import Request
from skyslice.tracks.growing import GrowingTracks, Piece
from skyslice.tracks.tracks import Tracks, check_alike

_MARKERS = {
    "start": Marker("circle", 8),
    "end": Marker("square", 7),
    "now": Marker("diamond", 13),
    "points": Marker("circle", 6),
}


def _as_limits(name: str, value: Any) -> tuple[float, float]:
    limits = as_floats(name, value)
    if limits.shape != (2,) or not -1e37 < limits[0] < limits[1] < 1e37:
        raise ArgumentError(f"{name} must be (low, high), finite and rising; not {value!r:.60}.")
    return float(limits[0]), float(limits[1])


def _as_markers(name: str, value: Any) -> dict[str, Marker]:
    if not isinstance(value, dict):
        places = value if isinstance(value, list | tuple | set) else [value] if value else []
        value = {place: _MARKERS[one_of(_MARKERS)(name, place)] for place in places}
    return {
        one_of(_MARKERS)(name, place): as_marker(name, marker) for place, marker in value.items()
    }


def _as_names(name: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise ArgumentError(f"{name} must be a list of strings, not {value!r:.60}.")
    return tuple(value)


def variable_of(tracks: Tracks, color: object) -> str | None:
    """Return the variable that is named in place of a colour, if one is."""
    return tracks.name_of(color) if isinstance(color, str) else None


class Trajectories(LineStyled):
    """Tracks drawn as lines, whether one or hundreds of thousands.

    Parameters
    ----------
    color
        A colour, or the name of a variable to colour by, with `cmap` over `limits`.
        Those are in the variable's own units, and its bar is in a chart's, such as PVU.
        A `ColorScale` as `cmap` has its own limits, and can be shared with sections.
    width, opacity, dashes, highlight, trail, lod, xray
        As for `LineChain`.
    markers
        Any of "start", "end", "now" and "points", or a dict from those to a `Marker`.
    ribbon
        "ground" or "origin": a translucent curtain down to it.
    vectors, vector_scale
        The variables of a vector at each point, (east, north) or (x, y, z), and the metres drawn
        for each of its units.
    shadow
        Whether each track is repeated on the ground.
    crossings
        Whether the places are marked where tracks pass through the scene's sections.
    labels
        True for the tracks' names, or a text for each track. They stand at the tracks' ends.
        A route with a text "waypoint" has those names at its points instead.

    All are live attributes.

    Examples
    --------
    >>> layer = ss.Trajectories(ss.demo_tracks(5), color="pressure", markers=["start"])
    >>> layer.append(ss.demo_tracks(3))
    >>> len(layer.tracks)
    8
    """

    color = Setting[Color | str | None](
        lambda name, v: v if v is None or isinstance(v, str) else as_color(name, v)
    )
    cmap = Setting(
        optional(lambda name, v: v if isinstance(v, ColorScale) else as_palette(name, v))
    )
    limits = Setting(optional(_as_limits))
    markers = Setting(_as_markers)
    ribbon = Setting(optional(one_of(["ground", "origin"])))
    vectors = Setting(optional(_as_names))
    vector_scale = Setting(number(-1e18, 1e18))
    shadow = Setting(flag)
    crossings = Setting(flag)
    labels = Setting[bool | tuple[str, ...]](
        lambda name, v: v if isinstance(v, bool) else _as_names(name, v)
    )

    def __init__(
        self,
        tracks: Tracks,
        color: Any = None,
        width: float = 2.0,
        *,
        cmap: Any = None,
        limits: tuple[float, float] | None = None,
        opacity: float = 1.0,
        dashes: Any = None,
        highlight: Highlight | None = None,
        trail: Trail | None = None,
        markers: Any = (),
        ribbon: str | None = None,
        vectors: Sequence[str] | None = None,
        vector_scale: float = 3600.0,
        shadow: bool = False,
        labels: bool | Sequence[str] = False,
        crossings: bool = False,
        lod: bool = True,
        xray: bool = False,
    ) -> None:
        super().__init__()
        self.tracks = tracks
        self._start(
            color=color, width=width, cmap=cmap, limits=limits, opacity=opacity, dashes=dashes,
            highlight=highlight, trail=trail, markers=markers, ribbon=ribbon, vectors=vectors,
            vector_scale=vector_scale, shadow=shadow, labels=labels, lod=lod, xray=xray,
            crossings=crossings,
        )  # fmt: skip

    @property
    def tracks(self) -> Tracks:
        """All that was given, appended and extended. It can be set."""
        return self._growing.whole()

    @tracks.setter
    def tracks(self, tracks: Tracks) -> None:
        instance_of(Tracks)("tracks", tracks)
        if self._complete:
            self._check_against(tracks)
        self._reach = Reach.of(tracks) if tracks.geographic else None
        self._growing = GrowingTracks(tracks)
        self.revision += 1

    @property
    def growing(self) -> GrowingTracks:
        """The tracks in the pieces in which they were added."""
        return self._growing

    @property
    def first(self) -> Tracks:
        """The first tracks given. All others share their kind of coordinates."""
        return self._growing.pieces[0].tracks

    @property
    def latest(self) -> float:
        """The last of the points' times, in seconds; −∞ if they have none."""
        return self._growing.latest

    @property
    def variable(self) -> str | None:
        """The variable that colours the lines, if one does."""
        return variable_of(self.first, self.color)

    @uninterrupted
    def append(self, tracks: Tracks) -> None:
        """Add further tracks. Only these are uploaded."""
        self._check_addition(tracks)
        self._grown(self._growing.append(tracks))

    @uninterrupted
    def extend(self, tracks: Tracks) -> None:
        """Continue each track with the points of its counterpart in `tracks`."""
        self._check_addition(tracks)
        self._grown(self._growing.extend(tracks))

    @property
    def request(self) -> Request[Any] | None:
        """The work that the tracks are still growing from, if any."""
        return None

    def footprint(self) -> Footprint | None:
        return self._reach.footprint if self._reach else None

    def _grown(self, piece: Piece) -> None:
        if self._reach:
            self._reach |= Reach.of(piece.tracks)
        self.revision += 1

    def _check(self) -> None:
        self._check_against(self.first)

    def _check_addition(self, tracks: Tracks) -> None:
        check_alike(
            [self.first, instance_of(Tracks)("tracks", tracks)], "this layer and the new ones"
        )
        for name in [self.variable or "", *(self.vectors or ())]:
            if name and not tracks.name_of(name):
                raise unknown_name("variable", name, tracks.variables, "the new tracks")

    def _check_against(self, tracks: Tracks) -> None:
        if isinstance(self.color, str) and not tracks.name_of(self.color):
            try:
                as_color("color", self.color)
            except ArgumentError:
                raise unknown_name(
                    "colour or variable", self.color, tracks.variables, tracks.origin
                ) from None
        if self.vectors is not None:
            if len(self.vectors) != (2 if tracks.geographic else 3):
                raise ArgumentError(
                    "vectors names (east, north) for geographic tracks, and else (x, y, z)."
                )
            for name in self.vectors:
                if not tracks.name_of(name):
                    raise unknown_name("variable", name, tracks.variables, tracks.origin)
        if tracks.time is None and (self.trail or "now" in self.markers):
            raise ArgumentError(
                f"A trail or a 'now' marker needs times, and {tracks.origin} have none."
            )
