"""The layers that mark events and spans on a line, and its ground track."""

from dataclasses import replace

from skyslice.layers.trajectories.layer import Trajectories
from skyslice.scene.lines.styles import Marker
from skyslice.tracks.tracks import Tracks

_COLORS = {  # which show on a light and on a dark background
    "apsides": "#ff8c1a",
    "closest": "#ff4d6d",
    "eclipses": "#8f7bff",
    "passes": "#1fb866",
}
_GROUND_COLOR = "#e0531f"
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


def beneath(under: Tracks) -> Trajectories:
    """Return a layer for the ground tracks of orbits that are shown too, and have the names."""
    return Trajectories(replace(under, names=None), _GROUND_COLOR, width=1.5)
