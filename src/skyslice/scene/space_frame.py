"""The frame into which `Space` brings its tracks and the Earth.

It is the first frame, of the Earth's and then the tracks', that does not turn with the Earth; and
with no such frame, the Earth-fixed one. Line chains have no frame of their own, and lie in this.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from skyslice.scene.earth import Earth
from skyslice.scene.layer import Layer
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.tracks import frames
from skyslice.tracks.tracks import Tracks


@dataclass(frozen=True)
class SpaceFrame:
    """Axes by their `name`, about a `centre`. Tracks with no times are placed as they are `now`."""

    name: str
    centre: str
    now: float | None
    first: Tracks | None  # of the first layer that takes up room

    def misfit(self, layer: Trajectories) -> str | None:
        """Return why a layer's tracks cannot be brought into this frame, or None if they can."""
        tracks = layer.first
        if self.first is None or _marks_the_origin(layer):
            return None
        if bool(tracks.frame) != bool(self.first.frame):
            bare, named = sorted((tracks, self.first), key=lambda each: each.frame)
            return (
                f"{bare.origin}: x, y and z are in no named frame, so they cannot be shown with "
                f"{named.frame}. Name it with frame= (--frame)"
            )
        if not tracks.frame:
            return None
        if tracks.centre != self.centre:
            other = f"{self.first.origin} is about {self.centre}"
            if self.first.centre != self.centre:
                other = "the scene has the Earth at its origin"
            return f"{other}, but {tracks.origin} is about {tracks.centre}. Show them apart"
        return self._misfit_of_axes(tracks)

    def _misfit_of_axes(self, tracks: Tracks) -> str | None:
        pair = tracks.frame, self.name
        if frames.have_same_axes(*pair):
            return None
        cause = f"{tracks.origin}: {tracks.frame} cannot be turned into the scene's {self.name}"
        if unknown := [frame for frame in pair if not frames.is_known(frame)]:
            return f"{cause}, since the axes of {unknown[0]} are unknown. Show them apart"
        if self.centre != "EARTH" and any(map(frames.is_earth_fixed, pair)):
            return f"{cause}, since the centre is {self.centre}. Show them apart"
        if tracks.time is None and self.now is None and not all(map(frames.is_inertial, pair)):
            return f"{cause} without a time. Give the tracks times, or the scene one"
        return None

    def axes_for(self, layer: Trajectories) -> str | None:
        """Return the frame into which a layer is turned, or None if it is drawn as it is."""
        frame = layer.first.frame
        if not frame or _marks_the_origin(layer) or frames.have_same_axes(frame, self.name):
            return None
        return self.name


def frame_of(layers: Sequence[Layer], now: float | None) -> SpaceFrame:
    """Choose the frame. Hidden layers count, so that hiding one moves no other."""
    earths = [layer.frame for layer in layers if isinstance(layer, Earth)]
    tracks = [
        layer.first
        for layer in layers
        if isinstance(layer, Trajectories) and not _marks_the_origin(layer)
    ]
    first = tracks[0] if tracks else None
    centre = "EARTH" if earths or first is None else first.centre
    names = [each.frame for each in tracks if each.frame and each.centre == centre]
    if earths:
        names = [name for name in names if frames.is_known(name)]
        # With no time the Earth stands unturned, as do tracks that turn with it.
        unturned = now is None and names and not frames.is_inertial(names[0])
        names = names if unturned else [*earths, *names]
    still = [name for name in names if not frames.is_earth_fixed(name)]
    return SpaceFrame([*still, *names, ""][0], centre, now, first)


def _marks_the_origin(layer: Trajectories) -> bool:
    """Such a point is the same in every frame."""
    tracks = layer.first
    return tracks.time is None and tracks.offsets[-1] == 1 and layer.growing.farthest == 0
