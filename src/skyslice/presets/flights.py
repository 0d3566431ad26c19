"""Curtains and routes from the command line's options."""

from contextlib import suppress
from typing import Any

from skyslice.errors import ArgumentError
from skyslice.fields.collection import Fields
from skyslice.io.tracks.opening import open_tracks
from skyslice.presets.request import Request
from skyslice.tracks.routes import Route
from skyslice.tracks.tracks import Tracks


def paths_of(request: Request, fields: Fields | None, given: Tracks | None = None) -> list[Any]:
    """Return each wall's waypoints, route or track."""
    paths: list[Any] = [*request.paths] + ([] if given is None else [given])
    if request.along:
        paths.append(open_tracks(request.along, **request.track_options))
    paths = [_with_pressure(path, fields) if isinstance(path, Tracks) else path for path in paths]
    planned = request.departure, request.speed, request.flight_levels
    if any(each is not None for each in planned):
        if not (paths and request.departure and request.speed):
            raise ArgumentError(
                "A route needs --departure and --speed, with --along PLAN or with --path and "
                "--flight-levels."
            )
        return [
            Route(path, request.flight_levels, departure=request.departure, speed=request.speed)
            for path in paths
        ]
    return paths


def _with_pressure(track: Tracks, fields: Fields | None) -> Tracks:
    """Where the model cannot place a track's heights, the caption says how they are drawn."""
    with suppress(ArgumentError):
        if (
            track.vertical == ("height",)
            and (placed := track.with_pressure(fields)).valid.sum() > 0.9 * track.valid.sum()
        ):
            return placed
    return track
