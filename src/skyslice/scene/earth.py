"""`Earth`: the globe to scale, for scenes in `Space`."""

from dataclasses import replace

import numpy as np

from skyslice.scene.camera import View
from skyslice.scene.layer import Layer
from skyslice.scene.layouts import WHOLE_EARTH, GlobeLayout
from skyslice.scene.settings import Setting
from skyslice.tracks import frames

TRUE_GLOBE = GlobeLayout(WHOLE_EARTH, top=100, exaggeration=1)


class Earth(Layer):
    """The Earth at the origin of `Space`, turned as it stands at the scene's time.

    A `frame` that does not turn with the Earth becomes the scene's, and all tracks are brought
    into it. Otherwise the tracks give the frame.

    Examples
    --------
    >>> scene = ss.Scene(ss.Space(), background="black", time="2026-04-06T12:00")
    >>> earth = scene.add(ss.Earth("EME2000"))
    """

    frame = Setting(lambda name, value: frames.check_frame(str(value).upper()))

    def __init__(self, frame: str = "ITRF") -> None:
        super().__init__()
        self._start(frame=frame)

    def view_from_ground(self, view: View, frame: str, seconds: float | None) -> View:
        """Return a view of `frame` in Earth-fixed axes. With no time, the Earth is not spun."""
        vectors = np.vstack([view.eye, view.axes])
        if seconds is not None:
            turned = frames.to_earth_fixed(frame, np.full(4, seconds), vectors)
        elif frames.is_inertial(frame):  # its axis has its tilt at any time
            turned = frames.rotate(frame, "GCRF", np.empty(0), vectors)
        else:
            return view
        return replace(view, eye=turned[0], axes=turned[1:])
