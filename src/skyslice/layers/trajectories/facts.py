"""What the viewer tells of a track's point that was clicked."""

import numpy as np

from skyslice.base import times
from skyslice.scene.aiming import Hit
from skyslice.scene.bars import typeset_units
from skyslice.scene.styles import display_of_variable
from skyslice.tracks.tracks import Tracks


def facts_of(tracks: Tracks, hit: Hit) -> list[tuple[str, str]]:
    point = tracks.offsets[hit.track or 0] + hit.point
    name = "" if tracks.names is None else f" ({tracks.names[hit.track or 0]})"
    facts = [("track", f"{hit.track}{name}, point {hit.point}")]
    if tracks.time is not None and not np.isnat(tracks.time[point]):
        facts.append(("time", times.caption(tracks.time[point])))
    if tracks.frame:  # the numbers are the track's own, whatever the scene's frame
        facts.append(("frame", tracks.frame))
    for name, values in tracks.variables.items():
        display = display_of_variable(tracks, name)
        units = "°" if name in ("lon", "lat") else " " + typeset_units(display.units)
        value = display.shown(values[point])
        facts.append((name, "missing" if np.isnan(value) else f"{value:.6g}{units}"))
    facts += [(name, str(texts[point])) for name, texts in tracks.texts.items() if texts[point]]
    return facts
