"""What the camera rides with and looks at: the controls in the View panel, and a track's menu."""

from collections.abc import Callable
from functools import partial

from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets
from skyslice.presets.riding import show_followed_bodies
from skyslice.scene import movers
from skyslice.scene.camera import Camera
from skyslice.scene.picking import Pick
from skyslice.scene.rides import Mover, OfLayer, Ride
from skyslice.scene.worlds import Map

_NOTHING, _NO_RIDE = "nothing", Ride(None)
_IN_THE_SKY: dict[str, Mover] = {"Earth": "EARTH", "Moon": "MOON", "Sun": "SUN"}


def show(session: Session, widgets: Widgets) -> None:
    """There are none unless the camera rides, or some layer runs through times."""
    scene, camera = session.scene, session.viewpoint._camera
    if not (camera._ride or [x for x in scene.times().values() if x.span[0] <= x.span[1]]):
        return
    ride = camera._ride or _NO_RIDE
    for label, mover, change in (
        ("Ride with", ride.track, partial(ride_with, session)),
        ("Look at", ride.look_at, partial(look_at, session)),
    ):
        shown = _NOTHING if mover is None else movers.title_of(mover)
        widgets.choice(label, shown, partial(_offers, session), change)
    if ride.track is not None and ride.look_at is None:
        widgets.flag("Turn with it", ride.turns, partial(_turn, camera))


def menu(session: Session, picked: Pick | None) -> dict[str, Callable[[], object]]:
    """Return what a right click offers: on a track, and during a ride."""
    ride, offers = session.viewpoint.camera.riding or _NO_RIDE, {}
    if picked and (mover := _mover_of(picked)) is not None and mover != ride.track:
        offers["Ride with this"] = partial(ride_with, session, mover)
        offers["Look at this"] = partial(look_at, session, mover)
    if ride is _NO_RIDE:
        return {**offers}
    label = "Stop looking at it" if ride.track is None else "Stop riding"
    return {**offers, label: session.viewpoint.camera.release}


def ride_with(session: Session, track: Mover | None) -> None:
    camera = session.viewpoint.camera
    ride, session.following = camera.riding or _NO_RIDE, False
    if track is not None:
        camera.ride(track, None if ride.look_at == track else ride.look_at, turns=ride.turns)
    elif ride.look_at is not None:
        camera.watch(ride.look_at)
    else:
        camera.release()
    show_followed_bodies(session.scene, camera.riding or _NO_RIDE)


def look_at(session: Session, target: Mover | None) -> None:
    camera = session.viewpoint.camera
    ride, session.following = camera.riding or _NO_RIDE, False
    if ride.track is not None:
        _ride_again(camera, Ride(ride.track, None if target == ride.track else target, ride.turns))
    elif target is not None:
        camera.watch(target)
    else:
        camera.release()
    show_followed_bodies(session.scene, camera.riding or _NO_RIDE)


def _turn(camera: Camera, turns: bool) -> None:
    assert camera.riding
    _ride_again(camera, Ride(camera.riding.track, None, turns))


def _ride_again(camera: Camera, ride: Ride) -> None:
    """Keep the distance that the wheel has set."""
    distance = camera.view((1, 1)).target_distance
    camera.ride(ride.track, ride.look_at, distance=distance, turns=ride.turns, fov=camera.fov)


def _offers(session: Session) -> dict[str, Mover | None]:
    bodies = {} if isinstance(session.scene.world, Map) else _IN_THE_SKY
    return {_NOTHING: None, **movers.offered_in(session.scene), **bodies}


def _mover_of(picked: Pick) -> Mover | None:
    if body := movers.body_of(picked.layer):
        return body
    tracks = picked.layer.tracks_to_ride()
    has_times = tracks is not None and tracks.time is not None
    return OfLayer(picked.layer, picked.track or 0) if has_times else None
