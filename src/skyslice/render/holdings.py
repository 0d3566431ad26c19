"""`Holding`: what a layer's graphics keep beside samples, and may still be working on."""

from collections.abc import Sequence
from typing import Any

from skyslice.fields.cuts import Sampling
from skyslice.scene.colors import Range
from skyslice.scene.scales import Scales
from skyslice.tasks.requests import Request


class Holding:
    """The rasters of a layer's meshes, the triangles of its shells, or the voxels of its media."""

    awaited: Sequence[Request[Any]] = ()  # work in the background that it lacks
    follows_view = False  # whether an exact frame makes it anew for its own view
    sampled: type[Sampling] | None = None  # the kind of sampling whose range it knows

    @property
    def is_unsure(self) -> bool:
        """Whether it can be drawn, but has yet to `count` what it holds."""
        return False

    def count(self) -> None:
        """Wait for the counts that are still to come."""

    def is_behind(self, refocuses: bool) -> bool:
        """Tell whether its layer must be sampled again, though that has not changed."""
        return refocuses if self.follows_view else bool(self.awaited)

    def range_of(self, sampling: Sampling) -> Range | None:
        """Return the extremes of a sampling of its kind, where that is shown."""
        return None

    def notices(self, scales: Scales) -> list[str]:
        """Say why any of it cannot be seen."""
        return []
