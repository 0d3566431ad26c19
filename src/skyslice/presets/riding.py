"""--ride and --look-at: a camera that moves with a track, and faces another or a body."""

from skyslice.base.errors import ArgumentError
from skyslice.layers.bodies.layer import Body
from skyslice.layers.trajectories.time_marks import mark_now
from skyslice.live import Scene
from skyslice.presets.request import Request, Seen
from skyslice.scene.model import SceneModel
from skyslice.scene.movers import body_of
from skyslice.scene.rides import OfLayer, Ride
from skyslice.scene.timeline import spans_of
from skyslice.tracks.solar_system import BODIES


def mount_camera(scene: Scene, request: Request) -> None:
    """Each track that the camera follows gets a marker at the scene's time."""
    camera = scene.camera
    if request.ride is not None:
        if request.view:
            raise ArgumentError("--view has no effect with --ride, which places the camera.")
        fov = 45 if request.fov is None else request.fov
        camera.ride(request.ride, request.look_at, distance=request.distance, fov=fov)
        request.use("ride", "look_at", "distance", on=Seen.IN_3D)
    elif request.look_at is not None:
        camera.watch(request.look_at)
        request.use("look_at", on=Seen.IN_3D)
    if request.fov is not None:
        camera.fov = request.fov
        request.use("fov", on=Seen.IN_3D)
    if not (ride := camera.riding):
        return
    request.use("time", on=Seen.IN_3D)
    if ride.track is not None and (now := scene.now) is not None:
        for first, last in spans_of(ride, scene):
            if not first - 1e-3 <= now <= last + 1e-3:
                end = "start" if now < first else "end"
                request.say(
                    f"The time lies outside the ridden track's: the camera waits at its {end}."
                )
    if request.ride or request.look_at:
        show_followed_bodies(scene, ride)
        followed = [each.layer for each in (ride.track, ride.look_at) if isinstance(each, OfLayer)]
        mark_now(scene, followed)


def show_followed_bodies(scene: SceneModel, ride: Ride) -> None:
    """Show the bodies that the camera follows, if no layer does."""
    shown = [body_of(layer) for layer in scene.layers]
    shown += ["EARTH"] if any(each.footprint for each in scene.bounds().values()) else []
    for mover in (ride.track, ride.look_at):
        if isinstance(mover, str) and mover in BODIES and mover not in shown:
            scene.add(Body(mover))
