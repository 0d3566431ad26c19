"""The layers that mark events and spans on a line, and its ground track."""

from dataclasses import replace

import numpy as np

from skyslice.base import geodesy
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.scene.lines.styles import Marker
from skyslice.scene.worlds import Space, World
from skyslice.tracks.tracks import Tracks

_COLORS = {  # which show on a light and on a dark background
    "apsides": "#ff8c1a",
    "closest": "#ff4d6d",
    "eclipses": "#8f7bff",
    "passes": "#1fb866",
}
_GROUND_COLOR = "#e0531f"
_CLEARANCE = 2000.0  # m, so that a ground track's chords stay above the ground
_MOST_NAMED = 12  # more labels would hide the line


def marks_of(events: Tracks, kind: str) -> Trajectories:
    """Return a layer for the answer to a kind of question: a dot, or a broad stretch, for each."""
    are_points = events.offsets[-1] == len(events)
    return Trajectories(
        events,
        _COLORS[kind],
        width=5,
        markers={"start": Marker("circle", 9)} if are_points else (),
        labels=len(events) <= _MOST_NAMED,
        shadow=False,
    )


def beneath(under: Tracks, world: World) -> Trajectories:
    """Return a layer for a ground track. In space it has no times, and so turns with the Earth."""
    if isinstance(world, Space):
        xyz = geodesy.earth_fixed(under["lon"], under["lat"], np.array(_CLEARANCE))
        variables = dict(zip("xyz", xyz.T, strict=True))
        variables |= {name: under[name] for name in under.variables.keys() & {"segment"}}
        under = replace(under, variables=variables, time=None, frame="ITRF", centre="EARTH")
    return Trajectories(under, _GROUND_COLOR, width=1.5)
