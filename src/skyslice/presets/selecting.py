"""Keeps the tracks that the command line's filters pass."""

import re

import numpy as np

from skyslice.errors import ArgumentError
from skyslice.fields.collection import Fields
from skyslice.presets.request import Request
from skyslice.tracks.tracks import Tracks


def selected(tracks: Tracks, request: Request, fields: Fields | None = None) -> Tracks:
    kept = np.ones(len(tracks), bool)
    if request.ascent:
        change, hours = request.ascent
        placed = tracks.with_pressure(fields) if tracks.geographic else tracks
        kept &= placed.ascent(hours) >= change if change >= 0 else placed.descent(hours) >= -change
    if request.through:
        kept &= tracks.passes(request.through)
    for text in request.where:
        kept &= _somewhere(tracks, text)
    if len(tracks) and not kept.any():
        raise ArgumentError(
            f"None of the {len(tracks):,} tracks of {tracks.origin} passes the filters."
        )
    return tracks if kept.all() else tracks[kept]


def _somewhere(tracks: Tracks, text: str) -> np.ndarray:
    try:
        name, sign, equal, number = re.split(r"([<>])(=?)", text.replace("−", "-"), maxsplit=1)
        limit = float(number)
    except ValueError:
        raise ArgumentError(
            f"--where takes a test like 'pressure<400', not {text!r:.60}."
        ) from None
    extreme = tracks.minimum(name.strip()) if sign == "<" else tracks.maximum(name.strip())
    return (extreme < limit if sign == "<" else extreme > limit) | (
        bool(equal) & (extreme == limit)
    )
