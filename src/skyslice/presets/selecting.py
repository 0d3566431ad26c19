"""Keeps the tracks that the command line's filters pass."""

import numpy as np

from skyslice.base.errors import ArgumentError
from skyslice.fields.collection import Fields
from skyslice.layers.trajectories.selecting import Filters, passing
from skyslice.presets.request import Request
from skyslice.tracks.tracks import Tracks


def selected(tracks: Tracks, request: Request, fields: Fields | None = None) -> Tracks:
    """Return the tracks that pass every filter. If none does, the error gives their ranges."""
    request.use("where", "ascent", "through")
    return passing(tracks, Filters(request.where, request.ascent, request.through), fields)


def of_member(tracks: Tracks, request: Request) -> Tracks:
    """Of tracks that were computed for several members, return the one that was asked for."""
    if request.member is None or "member" not in tracks.variables:
        return tracks
    members = tracks.maximum("member")
    if request.member not in members:
        present = ", ".join(f"{each:g}" for each in np.unique(members)[:60])
        raise ArgumentError(
            f"{tracks.origin} has no member {request.member}. Its members: {present}."
        )
    request.use("member")
    kept = members == request.member
    return tracks if kept.all() else tracks[kept]
