"""A frame that a function defines, as a scene file keeps it: as a table over the scene's times."""

import math

import numpy as np

from skyslice.base.arrays import as_number
from skyslice.scene.model import SceneModel
from skyslice.tracks import leap_seconds
from skyslice.tracks.frames import Frame, OwnFrame
from skyslice.tracks.pose_functions import PoseTable, tabulated
from skyslice.tracks.tracks import Tracks

# Seconds since the start, the rotation by rows, and the origin
_COLUMNS = ("seconds", *(f"r{row}{column}" for row in "123" for column in "123"), "x", "y", "z")


def span_of(scene: SceneModel) -> tuple[float, float]:
    """Return the first and last elapsed seconds at which a scene has anything, or its own time."""
    every = scene.times().values()
    steps = [t for each in every for series in each.steps for t in series[:1] + series[-1:]]
    seconds = [end for each in every for end in each.span if math.isfinite(end)]
    seconds += [
        t.astype("datetime64[us]").view(np.int64) / 1e6
        for t in steps
        if isinstance(t, np.datetime64)
    ]
    seconds += [] if scene.now is None else [scene.now]
    ends = np.array([min(seconds, default=0.0), max(seconds, default=0.0)])
    first, last = leap_seconds.elapsed_of_seconds(ends).tolist()
    return first, last


def arguments_for(frame: OwnFrame, span: tuple[float, float]) -> tuple[object, ...]:
    """Return what `tabulated_frame` makes the frame from again."""
    table = tabulated(frame.function, span, frame.title)
    rows = Tracks.from_arrays(frame="", **dict(zip(_COLUMNS, table.rows.T, strict=True)))
    return rows, table.start, frame.parent, frame.called


def tabulated_frame(rows: Tracks, start: float, parent: Frame, name: str) -> Frame:
    table = PoseTable(as_number("start", start), np.column_stack([rows[each] for each in _COLUMNS]))
    return Frame.from_function(table, parent, name)
