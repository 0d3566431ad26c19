"""`LineChain`: a growing set of points in double precision, as a layer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from skyslice.base.arrays import Floats, as_floats
from skyslice.base.errors import ArgumentError
from skyslice.scene.bounds import Axes, Bounds, Times
from skyslice.scene.caption_parts import CaptionPart
from skyslice.scene.colors import Color, ColorScale, as_color
from skyslice.scene.layer import CLOCK
from skyslice.scene.lines.chain import JOINED, MOST_POINTS, Chain
from skyslice.scene.lines.styled import LineStyled
from skyslice.scene.lines.styles import Highlight, Trail, Tubes, as_marker
from skyslice.scene.primitives import Lines, Primitive
from skyslice.scene.registry import register_layer
from skyslice.scene.settings import LOOK, Setting, optional
from skyslice.scene.space_frame import UnplacedError
from skyslice.scene.stage import Stage
from skyslice.scene.worlds import World
from skyslice.tracks.frames import Frame, as_frame


def _as_paint(name: str, value: Any) -> Color | ColorScale | None:
    return value if value is None or isinstance(value, ColorScale) else as_color(name, value)


def _as_range(name: str, value: Any) -> tuple[int, int]:
    ends = as_floats(name, value)
    if ends.shape != (2,) or not np.all(
        (ends >= 0) & (ends <= MOST_POINTS) & (ends == ends.round())
    ):
        raise ArgumentError(f"{name} must be (start, stop), two indices from 0; not {value!r:.60}.")
    return int(ends[0]), int(ends[1])


@register_layer
class LineChain(LineStyled, Chain):
    """Points in scene coordinates that can be appended and rewritten while they are shown.

    Parameters
    ----------
    kind
        "strip" joins the points, "segments" joins each pair, "markers" marks each point, and
        "ribbon" spans a surface from each pair to the next. NaN makes a gap.
    color
        One colour, or a `ColorScale` for the points' `values`. Points' own `colors` come first.
    width, opacity, dashes, highlight, trail, marker
        See `Dashes`, `Highlight`, `Trail` and `Marker`. A trail needs the points' `times`.
    lod
        Whether a strip may skip points that lie within half a pixel of the line drawn.
    xray
        Whether the chain shows faintly through sections that hide it.
    tubes
        A radius in scene units, or `Tubes`: the lines are then round and lit.
    shadow
        Whether its lines cast a shadow on the ground. By default, only tubes do.
    frame
        The `Frame` that it hangs in, and moves with as the scene's time runs. By default its
        points are in the scene's own coordinates.

    All but `kind` are live attributes, as is `draw_range`: (start, stop), or None for all.
    Any thread may write.

    Examples
    --------
    >>> chain = ss.LineChain("strip", color="white", width=2)
    >>> chain.append([[0, 0, 0], [3, 4, 0], [3, 4, 1]])
    >>> chain[2] = (3, 4, 12)
    >>> chain[2].tolist(), chain.distance(2)
    ([3.0, 4.0, 12.0], 17.0)
    """

    color = Setting(_as_paint, LOOK)
    marker = Setting(as_marker, LOOK)
    frame = Setting(optional(as_frame))
    draw_range = Setting(optional(_as_range), LOOK)

    def __init__(
        self,
        kind: str = "strip",
        color: Any = None,
        width: float = 1.5,
        *,
        opacity: float | None = None,
        dashes: Any = None,
        highlight: Highlight | None = None,
        trail: Trail | None = None,
        marker: Any = "circle",
        lod: bool = True,
        xray: bool = False,
        tubes: Tubes | float | None = None,
        shadow: bool | None = None,
        frame: Frame | str | None = None,
    ) -> None:
        Chain.__init__(self, kind)
        self._start(
            color=color,
            width=width,
            opacity=(0.4 if kind == "ribbon" else 1) if opacity is None else opacity,
            dashes=dashes,
            highlight=highlight,
            trail=trail,
            marker=marker,
            lod=lod,
            xray=xray,
            tubes=tubes,
            shadow=shadow,
            frame=frame,
            draw_range=None,
        )

    @property
    def earliest(self) -> float:
        """The first of the points' times, in seconds; ∞ if they have none."""
        return self.span[0]

    @property
    def latest(self) -> float:
        """The last of the points' times, in seconds; −∞ if they have none."""
        return self.span[1]

    @property
    def called(self) -> str:
        return "line chains"

    def color_at(self, key: int | slice) -> Floats:
        """Return points' RGBA from 0 to 1, as stored or as the scale gives it."""
        with self._lock:
            if self.carries == "colors":
                return np.asarray(self._read("paint", key))[..., None].view(np.uint8) / 255
            if self.carries == "values" and isinstance(self.color, ColorScale):
                return self.color.color_of(self._read("paint", key).view(np.float32)) / 255
            return np.zeros((*self[key].shape[:-1], 4)) + self._plain_color()

    def bounds(self) -> Bounds:
        axes = Axes(self.frame, "A line chain") if self.frame else None
        return Bounds(cartesian=True, axes=axes)

    def times(self) -> Times:
        return Times(span=self.span, moves=bool(self.trail))

    def primitives(self, stage: Stage) -> list[Lines]:
        style = self.line_style(self.color)._replace(marker=self.marker, draw_range=self.draw_range)
        now, transform = stage.moment.now, None
        if self.frame:
            if not stage.frame:
                raise UnplacedError("what hangs in a frame needs Space or a Globe, not a Map.")
            transform = stage.frame.transform_of(self.frame, now)
        return [Lines(self, style, now, transform=transform, casts_shadow=self.has_shadow)]

    def caption(self, stage: Stage, primitives: Sequence[Primitive]) -> CaptionPart:
        return CaptionPart(shows_clock=bool(self.trail))

    def follows(self) -> Sequence[str]:
        return (CLOCK,) if self.trail or self.frame else ()

    def check_in(self, world: World, member: int | None) -> None:
        """Its points are in scene coordinates, which every world has."""

    def summary(self) -> str:
        return f"{self.kind}, {len(self):,} points"

    def stored_data(self) -> dict[str, object]:
        return {"kind": self.kind, "points": self.arrays()}

    @classmethod
    def from_stored(cls, values: Mapping[str, Any]) -> Self:
        given = dict(values)
        points, draw_range = given.pop("points"), given.pop("draw_range", None)
        chain = cls(**given)
        chain.draw_range = draw_range
        chain.append(**points)
        return chain

    def _check(self) -> None:
        if self.tubes and self.kind not in JOINED:
            raise ArgumentError(f"A {self.kind} chain has no lines to draw as tubes.")
        if self.tubes and (self.tubes.radius is None or self.tubes.by):
            raise ArgumentError(
                "A chain's tubes need a radius, as in tubes=0.5, and no variable. To vary it, "
                "give the points sizes=."
            )

    def _note_write(self) -> None:
        timed = self._storage.has("times") or not len(self)
        self.invalidate(("times", "primitives") if timed else LOOK, "points were written")

    def _plain_color(self) -> Color:
        return self.color if isinstance(self.color, tuple) else super()._plain_color()
