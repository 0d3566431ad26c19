"""What is round a scene's layers: its world, its view, its time and its member."""

from dataclasses import replace

from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.fields.ensembles import Statistic
from skyslice.layers.chains.layer import LineChain
from skyslice.layers.earth.layer import Earth
from skyslice.layers.sections.layer import Section
from skyslice.layers.sections.walls import VerticalSection
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.live import Scene
from skyslice.presets.flights import timed_by_scene
from skyslice.presets.request import Request, Seen
from skyslice.scene.worlds import Map, Space, World


def shaped(world: World, request: Request) -> World:
    """Return a world with the projection and the top that were asked for."""
    request.use("world", on=Seen.ANYWHERE if request.world == "map" else Seen.IN_3D)
    if request.crs:
        if request.world not in (None, "map"):
            raise ArgumentError(f"--crs is for a map, and not for --world {request.world}.")
        world = replace(world, crs=request.crs) if isinstance(world, Map) else Map(request.crs)
        request.use("crs", on=Seen.IN_3D | Seen.ON_MAP)
    if request.top is not None and not isinstance(world, Space):
        world = replace(world, top=request.top)
        request.use("top", on=Seen.OBLIQUELY | Seen.ON_WALL)
    return world


def look(scene: Scene, view: tuple[float, float] | str | None, request: Request) -> None:
    if view == "side":
        if not (walls := scene.shown(VerticalSection)):
            raise ArgumentError("--view side faces a cross-section. Give one with --path.")
        scene.face(walls[0])
    elif view:
        scene.camera.orthographic = view == "top"
        scene.camera.frame(*view if isinstance(view, tuple) else (0, 90))
    request.use("view", on=Seen.IN_3D)
    if view in ("top", "side"):  # as flat figures are seen
        request.use("view", on=Seen.ON_MAP if view == "top" else Seen.ON_WALL)


def finish(scene: Scene, request: Request) -> None:
    """Settle the options that bear on a scene as a whole, once it has its layers."""
    sections = scene.shown(Section)
    fields = [field for section in sections for field in section.inputs]
    request.use("title")
    if any(field.members and field.pinned_member is None for field in fields):
        request.use("member")
    if any(isinstance(field, Statistic) for field in fields):
        request.use("scheduler")
    if timed_by_scene(sections):
        request.use("time")
    elif request.time:
        _show_time_on_tracks(scene, request)


def _show_time_on_tracks(scene: Scene, request: Request) -> None:
    """With no field to show it, the time is where trails end, or else a mark on each track."""
    layers = [each for each in scene.shown(Trajectories) if each.first.time is not None]
    if scene.shown(Earth) or any(each.trail for each in scene.shown(LineChain)):
        request.use("time", on=Seen.IN_3D)
    if not layers:
        return
    now = float(times.as_seconds("--time", scene.time))
    first, last = min(each.growing.earliest for each in layers), max(e.latest for e in layers)
    trails = any(layer.trail for layer in layers)
    if now < first or (now > last and not trails):
        start, end = (times.caption(times.from_seconds(each)) for each in (first, last))
        raise ArgumentError(f"--time lies outside the tracks' times, from {start} to {end}.")
    for layer in () if trails else layers:
        own, layer.markers = layer.markers, "now"
        layer.markers = layer.markers | own
    request.use("time", on=Seen.IN_3D)
