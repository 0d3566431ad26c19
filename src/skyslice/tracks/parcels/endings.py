"""Says why parcels did not move."""

import numpy as np

from skyslice.base import times
from skyslice.tracks.tracks import ENDING, Tracks

_CAUSES = {  # and the mend of each
    "finished": ("had no time to run", "Give hours other than 0"),
    "left the domain": (
        "started at or beyond the edge of the wind's domain",
        "Start them further inside",
    ),
    "left the time range": (
        "started at or past the end of the wind's times",
        "Start them at another time, reverse the sign of the hours, or keep the wind steady",
    ),
    "left the levels": (
        "started outside the wind's levels",
        "Start them at a pressure within those",
    ),
    "missing data": ("started where the wind is missing", "Start them elsewhere"),
    "under ground": ("started under the ground", "Start them at a lower pressure"),
}


def why_unmoved(tracks: Tracks) -> str | None:
    """Return the cause and its mend, if these are computed parcels of which none has moved."""
    if ENDING not in tracks.variables or not len(tracks) or np.diff(tracks.offsets).max() > 1:
        return None
    endings, counts = np.unique(tracks.endings, return_counts=True)
    if not set(endings) <= _CAUSES.keys():  # they are still being computed
        return None
    causes = [
        (f"{count:,} {_CAUSES[ending][0]}", _CAUSES[ending][1])
        for count, ending in sorted(zip(counts.tolist(), endings.tolist(), strict=True))[::-1]
    ]
    start = "" if tracks.time is None else f" from {times.caption(tracks.time.min())}"
    return f"No parcel moved{start}: {', '.join(cause for cause, _ in causes)}. {causes[0][1]}."
