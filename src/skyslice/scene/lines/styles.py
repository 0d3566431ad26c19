"""Dashes, highlights, trails, markers and tubes. Changing one uploads no points."""

import datetime
import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from skyslice.base.arrays import Floats, as_floats, as_number
from skyslice.base.errors import ArgumentError
from skyslice.scene.colors import Color, ColorScale, as_color, to_bytes
from skyslice.scene.settings import as_text, one_of, set_fields

SOLID = 0xFFFF
SHAPES = (
    "circle",
    "ring",
    "square",
    "diamond",
    "triangle",
    "triangle_down",
    "plus",
    "cross",
    "star",
    "image",
)

_PATTERNS = {
    **dict.fromkeys(["-", "solid"], SOLID),
    **dict.fromkeys(["--", "dashed"], 0x03FF),
    **dict.fromkeys([":", "dotted"], 0x0303),
    **dict.fromkeys(["-.", "dashdot"], 0x18FF),
}
_SHAPE_SIGNS = dict(zip("osD^v+x*", SHAPES[:1] + SHAPES[2:-1], strict=True))
_LARGEST_IMAGE = 512


def as_pattern(name: str, value: Any) -> int:
    if isinstance(value, str):
        return _PATTERNS[one_of(_PATTERNS)(name, value)]
    if not isinstance(value, Real) or not 0 <= float(value) <= SOLID or value % 1:
        raise ArgumentError(f"{name} must be 16 bits, such as 0x00FF, or a name such as '--'.")
    return int(float(value))


@dataclass(frozen=True)
class Dashes:
    """A dash pattern, and how it is laid along the line.

    Parameters
    ----------
    pattern
        16 bits, lowest first, or one of matplotlib's "--", ":" and "-.".
    factor
        Pixels a bit. By default 1, or more for a wide line.
    mode
        "anchored": dashes keep their places on the line, and double or halve with the zoom.
        "screen": dashes keep their length in pixels, and slide along the line.
        "fixed": the pattern is `length` scene units long, or as long as in the first view.

    Examples
    --------
    >>> chain = ss.LineChain(dashes=ss.Dashes(0x0F0F, factor=2, mode="screen"))
    """

    pattern: Any = "--"
    factor: float | None = None
    mode: str = "anchored"
    length: float | None = None

    def __post_init__(self) -> None:
        set_fields(self, pattern=as_pattern("pattern", self.pattern))
        one_of(["anchored", "screen", "fixed"])("mode", self.mode)
        if self.factor is not None:
            set_fields(self, factor=as_number("factor", self.factor, 0.1, 1000))
        if self.length is not None:
            set_fields(self, length=as_number("length", self.length, 1e-9, 1e18), mode="fixed")

    def pixels(self, width: float) -> float:
        """Return the pattern's length in logical pixels on a line of this width."""
        return 16 * (self.factor or max(1, width / 2))


def as_dashes(name: str, value: Any) -> Dashes:
    if isinstance(value, Dashes):
        return value
    return Dashes(SOLID if value is None else as_pattern(name, value))


@dataclass(frozen=True)
class Highlight:
    """Draws the eye to a line: a pulse of `color`, and arrows that flow along a band.

    `spacing` and `band` are in logical pixels, `speed` in those a second, and `period` in
    seconds. Arrows point from the first point to the last, or back if `speed` is negative.

    Examples
    --------
    >>> chain = ss.LineChain(highlight=ss.Highlight(pulse=False, color="gold"))
    """

    pulse: bool = True
    arrows: bool = True
    color: Any = "white"
    spacing: float = 40
    speed: float = 50
    band: float = 12
    period: float = 1.5

    def __post_init__(self) -> None:
        set_fields(
            self,
            color=as_color("color", self.color),
            spacing=as_number("spacing", self.spacing, 1, 1e4),
            speed=as_number("speed", self.speed, -1e4, 1e4),
            band=as_number("band", self.band, 1, 200),
            period=as_number("period", self.period, 0.01, 1e4),
        )


@dataclass(frozen=True)
class TrailPart:
    """One side of a trail: `duration` in seconds or as a timedelta, and how it is drawn.

    Without a colour or dashes it has the line's. With `fade` it is clear at its far end.

    Examples
    --------
    >>> ss.TrailPart(np.timedelta64(2, "h"), color="grey", dashes=":").duration
    7200.0
    """

    duration: Any = math.inf
    color: Any = None
    dashes: Any = None
    fade: bool = False

    def __post_init__(self) -> None:
        seconds = self.duration
        if isinstance(seconds, datetime.timedelta | np.timedelta64):
            seconds = np.timedelta64(seconds) / np.timedelta64(1, "s")
        set_fields(
            self,
            duration=math.inf
            if isinstance(seconds, Real) and seconds == math.inf
            else as_number("duration", seconds, 0, 1e18, "s"),
            color=None if self.color is None else as_color("color", self.color),
            dashes=None if self.dashes is None else as_pattern("dashes", self.dashes),
        )


@dataclass(frozen=True)
class Trail:
    """Shows only what lies in windows before and after the scene's time.

    Each side is a `TrailPart` or just its duration. ``Trail()`` is trace mode: all of the past,
    ending at the position interpolated to the scene's time.

    Examples
    --------
    >>> trail = ss.Trail(past=ss.TrailPart(3600, fade=True), future=600)
    """

    past: Any = math.inf
    future: Any = 0

    def __post_init__(self) -> None:
        past, future = (
            p if isinstance(p, TrailPart) else TrailPart(p) for p in (self.past, self.future)
        )
        set_fields(self, past=past, future=future)

    @property
    def parts(self) -> tuple[TrailPart, TrailPart]:
        return self.past, self.future


@dataclass(frozen=True, eq=False)
class Marker:
    """How the points of a "markers" chain look.

    Parameters
    ----------
    shape
        circle, ring, square, diamond, triangle, triangle_down, plus, cross or star, or
        matplotlib's sign for one.
    size
        In logical pixels.
    image
        A picture to draw instead of a shape: a file, or an array of RGB or RGBA.
    radius
        Farther than this from the eye, in scene units, a marker shrinks with distance. 0: never.

    Examples
    --------
    >>> chain = ss.LineChain("markers", marker=ss.Marker("star", size=14))
    """

    shape: str = "circle"
    size: float = 8
    image: Any = None
    radius: float = 0

    def __post_init__(self) -> None:
        shape = one_of([*SHAPES, *_SHAPE_SIGNS])("shape", self.shape)
        if shape == "image" and self.image is None:
            raise ArgumentError("The shape 'image' needs image=, a file or an array.")
        set_fields(
            self,
            shape=_SHAPE_SIGNS.get(shape, shape) if self.image is None else "image",
            size=as_number("size", self.size, 0.1, 1000),
            image=None if self.image is None else _as_image(self.image),
            radius=as_number("radius", self.radius, 0, 1e18),
        )


def as_marker(name: str, value: Any) -> Marker:
    return value if isinstance(value, Marker) else Marker(value)


@dataclass(frozen=True)
class Tubes:
    """Draws lines as round, lit tubes. They have no dashes, and of a highlight only the pulse.

    Parameters
    ----------
    radius
        In metres of the scene: along the ground, and not exaggerated. For tracks, None chooses
        one that suits the scene's size and their number.
    by
        The variable of the tracks with which the radius varies. A chain's varies with its `sizes`.
    limits
        The values, in the variable's own units, at which a tube is thinnest and has its full
        radius; the first may be the greater. By default its extremes, and for a chain (0, 1).
    thinnest
        The least radius, as a share of the full one. Missing values have it too.

    Examples
    --------
    >>> tubes = ss.Tubes(40_000, by="pressure", limits=(1000, 300))
    >>> layer = ss.Trajectories(ss.demo_tracks(5), tubes=tubes)
    """

    radius: float | None = None
    by: str | None = None
    limits: tuple[float, float] | None = None
    thinnest: float = 0.2

    def __post_init__(self) -> None:
        set_fields(self, thinnest=as_number("thinnest", self.thinnest, 0, 1))
        if self.radius is not None:
            set_fields(self, radius=as_number("radius", self.radius, 1e-9, 1e17, "m"))
        if self.by is not None:
            as_text("by", self.by)
        if self.limits is not None:
            ends = as_floats("limits", self.limits)
            if ends.shape != (2,) or not (np.abs(ends).max() < 1e37 and ends[0] != ends[1]):
                raise ArgumentError(
                    f"limits must be two different, finite values; not {self.limits!r:.60}."
                )
            set_fields(self, limits=tuple(ends.tolist()))

    def shares_at(self, sizes: Floats) -> Floats:
        """Return the shares of the full radius that values give, as tube_course.wgsl does."""
        thin, thick = self.limits or (0, 1)
        within = np.nan_to_num(np.clip((sizes - thin) / (thick - thin), 0, 1))
        return self.thinnest + (1 - self.thinnest) * within


def as_tubes(name: str, value: Any) -> Tubes | None:
    """Take `Tubes`, a radius, a variable's name, True for the usual ones, or False for none."""
    if value is None or isinstance(value, Tubes):
        return value
    if isinstance(value, bool | np.bool_):
        return Tubes() if value else None
    if isinstance(value, str):
        return Tubes(by=value)
    return Tubes(as_number(name, value, 1e-9, 1e17, "m"))


class LineStyle(NamedTuple):
    """How a chain's points are drawn. The names are those of `LineChain`'s attributes."""

    color: Color | ColorScale | None = None  # None is the theme's ink
    width: float = 1.5
    opacity: float = 1.0
    dashes: Dashes = Dashes(SOLID)
    highlight: Highlight | None = None
    trail: Trail | None = None
    marker: Marker = Marker()
    lod: bool = True
    xray: bool = False
    draw_range: tuple[int, int] | None = None
    lift: float = 0.0  # logical pixels toward the eye, for a line that lies in a wider one
    tubes: Tubes | None = None  # which has a radius
    clearance: float = 0.0  # scene units toward the eye, for what lies within a tube


def _as_image(value: Any) -> Image.Image:
    try:
        if isinstance(value, np.ndarray):
            value = Image.fromarray(
                to_bytes(np.clip(value, 0, 1)) if value.dtype.kind == "f" else value
            )
        image = (value if isinstance(value, Image.Image) else Image.open(value)).convert("RGBA")
    except (OSError, TypeError, ValueError, AttributeError, Image.DecompressionBombError) as error:
        raise ArgumentError(
            f"image must be a picture file, or uint8 or float RGB(A): {error}."
        ) from None
    image.thumbnail((_LARGEST_IMAGE, _LARGEST_IMAGE))
    return image
