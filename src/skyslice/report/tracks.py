"""Describes a track file."""

from typing import Any

import numpy as np

from skyslice import times
from skyslice.io.files import InputFile
from skyslice.io.tracks.opening import format_of, open_tracks


def about_tracks(file: InputFile, altitude_units: str | None) -> dict[str, Any]:
    tracks = open_tracks(file.path, altitude_units=altitude_units)
    dates = () if tracks.time is None else np.unique(tracks.time[tracks.valid])
    return {
        "files": [str(file)],
        "format": format_of(file),
        "tracks": len(tracks),
        "points": int(tracks.valid.sum()),
        "period": times.describe(list(dates)),
        "variables": list(tracks.variables),
        "frame": tracks.frame or None,
    }


def lines_about_tracks(entry: dict[str, Any]) -> list[str]:
    return [
        f"{entry['tracks']:,} tracks, {entry['points']:,} points, {entry['period']}",
        f"variables: {', '.join(entry['variables'])}",
    ]
