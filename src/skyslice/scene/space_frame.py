"""The frame into which `Space` brings its layers.

It is the first frame, of the Earth's and then the others', that does not turn with the Earth; and
with no such frame, the Earth-fixed one. Layers that name no axes lie in this.
"""

from collections.abc import Sequence
from typing import NamedTuple

from skyslice.scene.bounds import Axes
from skyslice.tracks import named_axes


class SpaceFrame(NamedTuple):
    """Axes by their `name`, about a `centre`. Points with no times are placed at the scene's."""

    name: str
    centre: str
    has_time: bool  # whether the scene has one
    first: Axes | None  # of the first layer that takes up room

    def misfit(self, axes: Axes) -> str | None:
        """Return why points in some axes cannot be brought into this frame, or None if they can."""
        if self.first is None or axes.at_origin or axes.is_earth:
            return None
        if bool(axes.frame) != bool(self.first.frame):
            bare, named = sorted((axes, self.first), key=lambda each: each.frame)
            return (
                f"{bare.origin}: x, y and z are in no named frame, so they cannot be shown with "
                f"{named.frame}. Name it with frame= (--frame)"
            )
        if not axes.frame:
            return None
        if axes.centre != self.centre:
            other = f"{self.first.origin} is about {self.centre}"
            if self.first.centre != self.centre:
                other = "the scene has the Earth at its origin"
            return f"{other}, but {axes.origin} is about {axes.centre}. Show them apart"
        return self._misfit_of_turn(axes)

    def _misfit_of_turn(self, axes: Axes) -> str | None:
        pair = axes.frame, self.name
        if named_axes.have_same_axes(*pair):
            return None
        cause = f"{axes.origin}: {axes.frame} cannot be turned into the scene's {self.name}"
        if unknown := [frame for frame in pair if not named_axes.is_known(frame)]:
            return f"{cause}, since the axes of {unknown[0]} are unknown. Show them apart"
        if self.centre != "EARTH" and any(map(named_axes.is_earth_fixed, pair)):
            return f"{cause}, since the centre is {self.centre}. Show them apart"
        if not (axes.timed or self.has_time or all(map(named_axes.is_inertial, pair))):
            return f"{cause} without a time. Give the tracks times, or the scene one"
        return None

    def turn_for(self, axes: Axes) -> str | None:
        """Return the frame into which points are turned, or None if they are drawn as they are."""
        if not axes.frame or axes.at_origin or named_axes.have_same_axes(axes.frame, self.name):
            return None
        return self.name


def frame_of(every: Sequence[Axes], has_time: bool) -> SpaceFrame:
    """Choose the frame. Hidden layers count, so that hiding one moves no other."""
    earths = [axes.frame for axes in every if axes.is_earth]
    others = [axes for axes in every if not (axes.is_earth or axes.at_origin)]
    first = others[0] if others else None
    centre = "EARTH" if earths or first is None else first.centre
    names = list(dict.fromkeys([a.frame for a in others if a.frame and a.centre == centre]))
    if earths:
        names = [name for name in names if named_axes.is_known(name)]
        # With no time the Earth stands unturned, as do tracks that turn with it.
        unturned = not has_time and names and not named_axes.is_inertial(names[0])
        names = names if unturned else [*earths, *names]
    still = [name for name in names if not named_axes.is_earth_fixed(name)]
    return SpaceFrame([*still, *names, ""][0], centre, has_time, first)
