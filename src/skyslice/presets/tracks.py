"""Chooses a world and styles for track files."""

from skyslice.errors import ArgumentError
from skyslice.live import Scene
from skyslice.presets.request import Request
from skyslice.scene.earth import Earth
from skyslice.scene.trajectories.layer import Trajectories
from skyslice.scene.worlds import Space
from skyslice.tracks.tracks import Tracks

_MOST_MARKED = 60  # tracks; more would hide under their markers and shadows


def usual_world(tracks: list[Tracks], with_fields: bool) -> str:
    orbits = [each for each in tracks if not each.geographic]
    return "map" if not orbits else "globe" if with_fields or len(orbits) < len(tracks) else "space"


def add_tracks(scene: Scene, tracks: list[Tracks], request: Request) -> None:
    """Add a layer for each file's tracks, after any sections."""
    orbits = [each for each in tracks if not each.geographic]
    alone = len(tracks) == 1 and not scene.layers
    if orbits:
        scene.background = "#05070d"
    if isinstance(scene.world, Space) and orbits and orbits[0].centre == "EARTH":
        scene.add(Earth(orbits[0].frame))
    if isinstance(scene.world, Space) and len({(each.frame, each.centre) for each in orbits}) > 1:
        raise ArgumentError(
            "These tracks differ in frame or centre. Show them with --world globe, or apart."
        )
    for each in tracks:
        scene.add(_trajectories(each, request, alone))


def _trajectories(tracks: Tracks, request: Request, alone: bool) -> Trajectories:
    few = len(tracks) <= _MOST_MARKED
    color = request.color or (
        tracks.vertical[0] if tracks.vertical and (alone or len(tracks) > 1) else None
    )
    return Trajectories(
        tracks,
        color=color,
        width=3 if len(tracks) == 1 and tracks.geographic else 1.8 if few else 1,
        markers=["start"] if few else [],
        shadow=few and bool(tracks.vertical),
        ribbon="ground" if alone and len(tracks) == 1 and tracks.vertical else None,
        xray=few,
    )
