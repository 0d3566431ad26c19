"""The camera, in float64, and the view of it that one picture is drawn with."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skyslice.base.arrays import Floats, as_floats, as_number
from skyslice.base.errors import ArgumentError
from skyslice.base.geodesy import cross
from skyslice.base.interrupts import uninterrupted
from skyslice.scene.settings import Live, Number, Setting, flag

FARTHEST = 1e18  # m, a hundred light years: products of coordinates stay within float32


class Margins(NamedTuple):
    """Pixels along each side of a picture that framing leaves free."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, eq=False)
class View:
    """How scene coordinates map to the pixels of one picture, counted from its top left corner."""

    eye: Floats
    axes: Floats  # rows: right, down and forward
    size: tuple[int, int]
    focal: float  # pixels a scene unit: at depth 1 in perspective, at any depth without it
    perspective: bool
    target_distance: float
    pixel_ratio: float = 1.0

    @property
    def key(self) -> tuple[object, ...]:
        """A value that is equal for views that give the same picture."""
        return (
            self.eye.tobytes(),
            self.axes.tobytes(),
            self.size,
            self.focal,
            self.perspective,
            self.target_distance,
            self.pixel_ratio,
        )

    @property
    def near(self) -> float:
        return min(1e-3, 1e-4 * self.target_distance)

    @property
    def pixel_at_target(self) -> float:
        """The scene units that one pixel spans at the target."""
        return (self.target_distance if self.perspective else 1.0) / self.focal

    def drift_from(self, other: "View") -> float:
        """Return about how far the picture has moved since another view, in its own heights."""
        if self.perspective != other.perspective:
            return math.inf
        pixel, before = self.pixel_at_target, other.pixel_at_target
        targets = [each.eye + each.target_distance * each.axes[2] for each in (self, other)]
        shift = math.dist(*targets) / (pixel * self.size[1])
        zoom = abs(math.log(pixel * self.pixel_ratio / (before * other.pixel_ratio)))
        widening = abs(self.size[0] / self.pixel_ratio / (other.size[0] / other.pixel_ratio) - 1)
        turn = math.dist(self.axes.flat, other.axes.flat) / 2**0.5  # radians
        return max(shift, zoom, widening, turn)

    def project(self, points: Floats) -> Floats:
        """Return pixel positions along the last axis; NaN behind the eye."""
        seen = (points - self.eye) @ self.axes.T
        depth = np.where(seen[..., 2:] > 0, seen[..., 2:], np.nan) if self.perspective else 1.0
        return seen[..., :2] * self.focal / depth + (self.size[0] / 2, self.size[1] / 2)

    def ray(self, x: float, y: float) -> tuple[Floats, Floats]:
        """Return the origin and the direction, one unit deep, of the ray through a pixel."""
        aside = (np.array([x, y]) - np.divide(self.size, 2)) / self.focal @ self.axes[:2]
        return (
            (self.eye, self.axes[2] + aside)
            if self.perspective
            else (self.eye + aside, self.axes[2])
        )


class Camera(Live):
    """Where a scene is seen from. It frames the content by itself until it is placed or moved.

    Examples
    --------
    >>> scene = ss.Scene(ss.Space())
    >>> scene.camera.look_at((0, 0, 10), (0, 0, 0), up=(0, 1, 0), fov=45)
    >>> scene.camera.orbit(90, 0)
    >>> scene.camera.eye.round(9).tolist()
    [10.0, 0.0, 0.0]
    """

    fov = Setting(Number(1e-6, 170, "degree"))  # vertical, in degrees
    orthographic = Setting(flag)  # shows at every depth what perspective shows at the target

    def __init__(self) -> None:
        self._eye: Floats = np.array([0.0, -1.0, 0.0])
        self._target: Floats = np.zeros(3)
        self._up: Floats = np.array([0.0, 0.0, 1.0])
        self._framing: tuple[float | None, float | None] | None = (None, None)
        self._viewed: tuple[object, View] | None = None
        self._start(fov=22, orthographic=False)

    @property
    def eye(self) -> Floats:
        return self._eye.copy()

    @property
    def target(self) -> Floats:
        return self._target.copy()

    @property
    def up(self) -> Floats:
        return self._up.copy()

    @property
    def framing(self) -> tuple[float | None, float | None] | None:
        """The azimuth and elevation given to `frame`, or None once the camera was moved."""
        return self._framing

    @uninterrupted
    def look_at(
        self, eye: ArrayLike, target: ArrayLike, up: ArrayLike | None = None, fov: float = 45
    ) -> None:
        """Stand at `eye` and face `target`, in scene coordinates.

        `up` is +z by default, or +y when looking along z.
        """
        eye, target = _as_vector("eye", eye), _as_vector("target", target)
        if math.dist(target, eye) < 1e-12:
            raise ArgumentError("eye and target are the same point. Move one of them.")
        forward = _unit(target - eye)
        if up is None:
            up = (0, 1, 0) if abs(forward[2]) > 1 - 1e-9 else (0, 0, 1)
        up = _as_vector("up", up)
        if math.hypot(*cross(forward, up)) <= 1e-9 * math.hypot(*up):
            raise ArgumentError("up lies along the line of sight. Give a direction across it.")
        self.fov = fov
        self._move(eye, target, _unit(up))

    @uninterrupted
    def frame(self, azimuth: float | None = None, elevation: float | None = None) -> None:
        """Frame the content again, now and as it changes.

        The camera faces `azimuth` degrees east of north, and looks down by `elevation` degrees.
        Straight down it is orthographic, so that a level lies over its own coasts.
        """
        self._framing = (
            None if azimuth is None else as_number("azimuth", azimuth, unit="degree"),
            None if elevation is None else as_number("elevation", elevation, -90, 90, "degree"),
        )
        self.orthographic |= self._framing[1] == 90

    def hold(self) -> None:
        """Stay here, and stop framing the content."""
        if self._framing is not None:
            self._move(self._eye, self._target, self._up)

    def orbit(self, right: float, up: float) -> None:
        """Move round the target by degrees, stopping short of straight above and below it."""
        offset: Floats = self._eye - self._target
        tilt = math.degrees(math.acos(min(max(float(_unit(offset) @ self._up), -1), 1)))
        rise = tilt - min(max(tilt - as_number("up", up, unit="degree"), 0.01), 179.99)
        offset = _rotated(offset, _unit(cross(self._up, offset)), -rise)
        offset = _rotated(offset, self._up, as_number("right", right, unit="degree"))
        self._move(self._target + offset, self._target, self._up)

    def pan(self, shift: ArrayLike) -> None:
        """Move the eye and the target together, by a vector in scene coordinates."""
        shift = _as_vector("shift", shift)
        self._move(self._eye + shift, self._target + shift, self._up)

    def zoom(self, factor: float, toward: ArrayLike | None = None) -> None:
        """Come `factor` times closer to a point, by default the target. It keeps its pixel."""
        centre = self._target if toward is None else _as_vector("toward", toward)
        factor = as_number("factor", factor, 1e-15, 1e15)
        eye, target = (centre + (point - centre) / factor for point in (self._eye, self._target))
        resolvable = 1e-9 + 1e-13 * np.abs(target).max()
        if resolvable < np.linalg.norm(eye - target) and np.abs(eye).max() < FARTHEST:
            self._move(eye, target, self._up)

    def focus(self, distance: float) -> None:
        """Slide the target along the line of sight, unless it sets an orthographic scale."""
        if not self.orthographic and distance > 1e-13 * np.abs(self._eye).max() + 1e-9:
            self._move(self._eye, self._eye + distance * self._axes()[2], self._up)

    def view(self, size: tuple[int, int], pixel_ratio: float = 1.0) -> View:
        """Return the view for a picture: the same object, for as long as nothing changes."""
        key = self.revision, size, pixel_ratio
        if (viewed := self._viewed) and viewed[0] == key and viewed[1].eye is self._eye:
            return viewed[1]
        distance = math.dist(self._target.tolist(), self._eye.tolist())
        focal = self._focal(size) / (distance if self.orthographic else 1)
        view = View(
            self._eye, self._axes(), size, focal, not self.orthographic, distance, pixel_ratio
        )
        self._viewed = key, view
        return view

    def become(self, other: "Camera") -> None:
        """Take another camera's place and settings."""
        vars(self).update(vars(other), _viewed=None)
        self.invalidate()

    @uninterrupted
    def fit(
        self, points: Floats, forward: Floats, up: Floats, size: tuple[int, int], margins: Margins
    ) -> None:
        """Look along `forward` from as near as keeps `points` inside the margins."""
        axes = _axes_of(forward, up)
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        seen = (points - middle) @ axes.T
        radius = max(float(np.linalg.norm(seen, axis=1).max()), 1e-9 * np.abs(middle).max()) or 1.0
        half = np.divide(size, 2)
        # Slopes of the four planes through the eye and the margins' edges.
        low = (np.array([margins.left, margins.top]) - half) / self._focal(size)
        high = (half - np.array([margins.right, margins.bottom])) / self._focal(size)
        depth = 0.0 if self.orthographic else seen[:, 2:]
        least, most = (
            (seen[:, :2] - low * depth).min(axis=0),
            (seen[:, :2] - high * depth).max(axis=0),
        )
        distance = max(((most - least) / (high - low)).max(), 0.1 * radius - seen[:, 2].min())
        aside = (least + most - (low + high) * distance) / 2
        self._target = middle + aside @ axes[:2]
        self._eye, self._up = self._target - distance * axes[2], up

    def _focal(self, size: tuple[int, int]) -> float:
        return size[1] / 2 / math.tan(math.radians(self.fov) / 2)

    def _axes(self) -> Floats:
        return _axes_of(self._target - self._eye, self._up)

    @uninterrupted
    def _move(self, eye: Floats, target: Floats, up: Floats) -> None:
        self._eye, self._target, self._up, self._framing = eye, target, up, None
        self.invalidate()


def _as_vector(name: str, value: Any) -> Floats:
    vector = np.array(as_floats(name, value))
    if vector.shape != (3,) or not all(abs(each) <= FARTHEST for each in vector.tolist()):
        raise ArgumentError(f"{name} must be three finite numbers (x, y, z), not {value!r:.60}.")
    return vector


def _unit(vector: Floats) -> Floats:
    return vector / math.hypot(*vector.tolist())


def _axes_of(forward: Floats, up: Floats) -> Floats:
    forward = _unit(forward)
    right = _unit(cross(forward, up))
    return np.array([right, cross(forward, right), forward])


def _rotated(vector: Floats, axis: Floats, degrees: float) -> Floats:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return vector * cosine + cross(axis, vector) * sine + axis * (axis @ vector) * (1 - cosine)
