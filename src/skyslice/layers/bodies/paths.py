"""A body's path by a track, which pyerfa continues where that has none."""

from dataclasses import dataclass

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.tracks import frames
from skyslice.tracks.frames import PYERFA_ALONE, Frame
from skyslice.tracks.poses import State
from skyslice.tracks.tracks import Tracks


@dataclass(frozen=True)
class BodyPath:
    """It is to frames what the track is, but in the ICRF's axes, and with a state at every time.

    An ephemeris that ends a minute before a flight would otherwise leave the scene with no frame.
    """

    body: str
    track: Tracks

    frame, geographic, names, time = "ICRF", False, None, None

    @property
    def reference(self) -> Frame:
        return Frame.named(self.frame, frames.frame_of(self.track).centre)

    @property
    def centre(self) -> str:
        return self.reference.centre_name

    @property
    def origin(self) -> str:
        return self.track.origin

    def __len__(self) -> int:
        return 1

    def states_at(self, elapsed: Floats) -> State:
        own = frames.frame_of(self.track)
        pose = own.own_pose(elapsed, PYERFA_ALONE)
        xyz, velocity = pose.outward_state(*self.track.states_at(elapsed))
        if (lacking := np.isnan(xyz[:, 0])).any():
            usual = frames.relative_state(self.body, own.centre, elapsed[lacking])
            xyz[lacking], velocity[lacking] = usual
        return xyz, velocity
