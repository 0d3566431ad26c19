"""Shows a command's --time on tracks, in a scene with no field that would show it."""

from collections.abc import Sequence

from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.scene.model import SceneModel
from skyslice.tracks.questions.events import are_events


def mark_time(scene: SceneModel) -> bool:
    """Mark each track at the scene's time, unless trails end there. Tells whether any has times."""
    layers = [each for each in scene.shown(Trajectories) if each.first.time is not None]
    layers = [each for each in layers if not are_events(each.first)] or layers
    if not layers:
        return False
    now = float(times.as_seconds("--time", scene.time))
    first, last = min(each.growing.earliest for each in layers), max(e.latest for e in layers)
    trails = any(layer.trail for layer in layers)
    if now < first or (now > last and not trails):
        start, end = (times.caption(times.from_seconds(each)) for each in (first, last))
        raise ArgumentError(f"--time lies outside the tracks' times, from {start} to {end}.")
    mark_now(scene, [] if trails else layers)
    return True


def mark_now(scene: SceneModel, layers: Sequence[object]) -> None:
    """Give those of some layers that draw tracks a marker at the scene's time too."""
    for layer in [each for each in scene.shown(Trajectories) if each in layers]:
        own, layer.markers = layer.markers, "now"
        layer.markers = layer.markers | own
