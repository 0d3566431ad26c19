"""Poses: how moving axes stand and move within others, at each of n times."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from skyslice.base.arrays import Booleans, Floats, Integers

State: TypeAlias = tuple[Floats, Floats]  # positions and velocities, each (n, 3)

_STILL = np.zeros((1, 3))
_NUDGE = 0.25  # s, over which an acceleration is measured


class Pose(NamedTuple):
    """All are in the outer axes. A part that does not change may have one row in place of n."""

    axes: Floats  # (n, 3, 3), with an axis in each column
    spin: Floats = _STILL  # rad/s
    origin: Floats = _STILL
    velocity: Floats = _STILL  # of the origin

    def outward(self, xyz: Floats, velocity: Floats | None) -> tuple[Floats, Floats | None]:
        """Return inner positions in the outer axes, and velocities if there are any."""
        if velocity is None:
            return self.origin + self.turned(xyz), None
        return self.outward_state(xyz, velocity)

    def outward_state(self, xyz: Floats, velocity: Floats) -> State:
        arm = self.turned(xyz)
        return self.origin + arm, self.velocity + cross(self.spin, arm) + self.turned(velocity)

    def turned(self, vectors: Floats) -> Floats:
        """Return inner directions in the outer axes."""
        return np.einsum("...ij,...j->...i", self.axes, vectors)

    def shifted(self, xyz: Floats, velocity: Floats) -> "Pose":
        return Pose(self.axes, self.spin, self.origin + xyz, self.velocity + velocity)

    def carrying(self, inner: "Pose") -> "Pose":
        """Return the pose, in the outer axes, of something that has the pose `inner` in these."""
        origin, velocity = self.outward_state(inner.origin, inner.velocity)
        return Pose(self.axes @ inner.axes, self.spin + self.turned(inner.spin), origin, velocity)

    def inverse(self) -> "Pose":
        """Return how the outer axes stand in these."""
        back = Pose(self.axes.swapaxes(1, 2))
        drift = cross(self.spin, self.origin) - self.velocity
        return Pose(back.axes, *(back.turned(each) for each in (-self.spin, -self.origin, drift)))

    def at(self, index: Integers, is_unknown: Booleans) -> "Pose":
        """Return some of its rows, with NaN for those that are unknown."""
        axes, spin, origin, velocity = (part[index] if len(part) > 1 else part for part in self)
        return Pose(axes, spin, np.where(is_unknown[:, None], np.nan, origin), velocity)


def orbital_pose(state_at: Callable[[Floats], State], elapsed: Floats) -> Pose:
    """Return the axes with x along a position and z along its angular momentum.

    They spin about z at h / r². An acceleration out of the plane also turns them about x, at
    r (a · z) / h. At the end of a track it is measured on one side alone.
    """
    nudged = elapsed + np.array([[0], [-_NUDGE], [_NUDGE]])
    positions, velocities = (part.reshape(3, -1, 3) for part in state_at(nudged.ravel()))
    xyz, (velocity, before, after) = positions[0], velocities
    momentum = cross(xyz, velocity)
    radius, size = (np.linalg.norm(each, axis=1, keepdims=True) for each in (xyz, momentum))
    radius, size = np.where(radius > 0, radius, np.nan), np.where(size > 0, size, np.nan)
    x, z = xyz / radius, momentum / size
    earlier, later = (velocity - before) / _NUDGE, (after - velocity) / _NUDGE
    sides = np.where(np.isnan(earlier), later, earlier), np.where(np.isnan(later), earlier, later)
    across = np.nan_to_num(np.sum((sides[0] + sides[1]) / 2 * z, axis=1, keepdims=True))
    spin = z * size / radius**2 + x * radius * across / size
    return Pose(np.stack([x, cross(z, x), z], axis=2), spin)


def cross(first: Floats, second: Floats) -> Floats:
    """As `np.cross` on (n, 3), which takes four times as long for the one row of a frame."""
    ahead, behind = [1, 2, 0], [2, 0, 1]
    return first[:, ahead] * second[:, behind] - first[:, behind] * second[:, ahead]
