"""Gives letters to the waypoints of all paths in a scene."""

from collections.abc import Mapping
from functools import lru_cache

from skyslice.scene.bounds import Places, Waypoints
from skyslice.tracks.waypoints import letter

MOST_NAMED_WAYPOINTS = 8


def letters_of(paths: Mapping[int, Waypoints]) -> dict[int, tuple[str, ...]]:
    """Return what each path's waypoints are called. Paths through the same places share that.

    Flights take the first letters, since their tables and plans count from A too.
    """
    letters: dict[int, tuple[str, ...]] = {}
    by_places: dict[Places, tuple[str, ...]] = {}
    used = 0
    flights = [key for key in paths if paths[key].is_flight]
    for key in flights + [key for key in paths if not paths[key].is_flight]:
        places, names = paths[key][:2]
        if places in by_places and not names:
            letters[key] = by_places[places]
            continue
        letters[key] = by_places[places] = names or _lettered(len(places), used)
        if not names or letter(used) in names:
            used += len(places)
    return {key: letters[key] for key in paths}


@lru_cache(maxsize=256)
def _lettered(count: int, first: int) -> tuple[str, ...]:
    """Name waypoints A, B, C and on from letter `first`; of a long route, only the two ends."""
    named = range(count) if count <= MOST_NAMED_WAYPOINTS else (0, count - 1)
    return tuple(letter(first + index) for index in named)
