"""A scene for any mix of files."""

from dataclasses import replace

import numpy as np

from skyslice.errors import ArgumentError
from skyslice.fields.collection import Fields
from skyslice.io.fields.opening import open_fields
from skyslice.io.files import InputFile
from skyslice.io.tracks.opening import belonging_together, holds_tracks, open_tracks
from skyslice.live import HorizontalSection, Scene, VerticalSection
from skyslice.presets.flights import paths_of
from skyslice.presets.request import WORLDS, Request
from skyslice.presets.sections import add_sections, check_has_times
from skyslice.presets.selecting import selected
from skyslice.presets.tracks import add_tracks, usual_world
from skyslice.scene.sections import Section
from skyslice.scene.worlds import Map, Space
from skyslice.times import Time
from skyslice.tracks.routes import Route
from skyslice.tracks.tracks import Tracks


def scene_of(files: list[InputFile], request: Request, scene: Scene | None = None) -> Scene:
    """Fill an empty scene, or a new one."""
    track_files = [file for file in files if holds_tracks(file)]
    model_files = [file.path for file in files if file not in track_files]
    fields = open_fields(model_files, **request.field_options) if model_files else None
    tracks = [
        selected(open_tracks([f.path for f in group], **request.track_options), request, fields)
        for group in belonging_together(track_files, **request.track_options)
    ]
    if not model_files and (
        request.levels
        or request.paths
        or request.along
        or request.fill
        or request.contours
        or request.barbs
    ):
        raise ArgumentError("Sections need model fields, and these files hold tracks alone.")
    if request.crs and request.world not in (None, "map"):
        raise ArgumentError(f"--crs is for a map, and not for --world {request.world}.")
    usual = WORLDS[request.world or usual_world(tracks, bool(model_files))]
    world = Map(request.crs) if request.crs else usual()
    if request.top is not None and not isinstance(world, Space):
        world = replace(world, top=request.top)
    scene = scene or Scene()
    scene.world, scene.title, scene.time, scene.member = (
        world,
        request.title,
        request.time or _time_for(fields, tracks),
        request.member,
    )
    scene.plan = bool(request.levels and (request.paths or request.along) and not request.view)
    if fields is not None:
        add_sections(scene, fields, request)
    add_tracks(scene, tracks, request)
    chart = (
        not (request.view or tracks or request.world) and len(scene.layers) == 1 + request.orography
    )
    _look(
        scene, "top" if chart and not scene.shown(VerticalSection) else request.view
    )  # one map is a chart
    return scene


def _time_for(fields: Fields | None, tracks: list[Tracks]) -> Time | None:
    """Return the step nearest the tracks' start, if the fields reach that far."""
    axis = max((field.times for field in (fields or {}).values()), key=len, default=())
    starts = [t for each in tracks if each.time is not None for t in each.time[each.valid][:1]]
    if not (axis and starts and isinstance(axis[0], np.datetime64)):
        return None
    return min(axis, key=lambda t: abs(t - starts[0])) if axis[0] <= starts[0] <= axis[-1] else None


def apply_to_saved(scene: Scene, request: Request) -> None:
    """A saved scene has its layers. Options can move them, and change what is round them."""
    moves = (
        "levels",
        "paths",
        "time",
        "member",
        "title",
        "view",
        "world",
        "track_options",
        "along",
        "departure",
        "speed",
        "flight_levels",
    )
    routes = [wall for wall in scene.shown(VerticalSection) if isinstance(wall.path, Route)]
    if routes and not request.along and len(request.paths) < 2:
        routes[0].path = _replanned(routes[0].path, request)
        request = replace(request, paths=(), departure=None, speed=None, flight_levels=None)
    if given := [n for n, v in vars(request).items() if v and n not in moves]:
        raise ArgumentError(
            f"--{given[0]} does not apply to a saved scene. Change it in the viewer."
        )
    for option, name, kind, values in (
        ("--level", "pressure", HorizontalSection, request.levels),
        ("--path", "path", VerticalSection, paths_of(request, None)),
    ):
        if len(values) > len(sections := scene.shown(kind)):
            raise ArgumentError(
                f"{option} moves a section, and the saved scene has {len(sections)} such."
            )
        for section, value in zip(sections, values, strict=False):
            setattr(section, name, value)
    for name in ("time", "member", "title"):
        if getattr(request, name) is not None:
            setattr(scene, name, getattr(request, name))
    if request.world:
        scene.world = WORLDS[request.world]()
        scene.camera.frame()
    _look(scene, request.view)
    for each in scene.shown(Section):
        check_has_times(each, scene)


def _replanned(route: Route, request: Request) -> Route:
    plan = {n: v for n in ("departure", "speed", "flight_levels") if (v := getattr(request, n))}
    for waypoints in request.paths:
        if len(waypoints) != len(route.waypoints) and len(set(route.flight_levels)) == 1:
            plan.setdefault("flight_levels", route.flight_levels[0])
        plan |= {"waypoints": waypoints, "names": None, "comments": None}
    return replace(route, **plan)


def _look(scene: Scene, view: tuple[float, float] | str | None) -> None:
    if view == "side":
        if not (walls := scene.shown(VerticalSection)):
            raise ArgumentError("--view side faces a cross-section. Give one with --path.")
        scene.face(walls[0])
    elif view:
        scene.camera.orthographic = view == "top"
        scene.camera.frame(*view if isinstance(view, tuple) else (0, 90))
