"""A scene for any mix of files."""

from dataclasses import replace

from skyslice.errors import ArgumentError
from skyslice.io.fields.opening import open_fields
from skyslice.io.files import InputFile
from skyslice.io.tracks.opening import holds_tracks, open_tracks
from skyslice.live import HorizontalSection, Scene, VerticalSection
from skyslice.presets.flights import paths_of
from skyslice.presets.request import WORLDS, Request
from skyslice.presets.sections import add_sections, check_has_times
from skyslice.presets.selecting import selected
from skyslice.presets.tracks import add_tracks, usual_world
from skyslice.scene.sections import Section
from skyslice.scene.worlds import Map
from skyslice.tracks.routes import Route


def scene_of(files: list[InputFile], request: Request, scene: Scene | None = None) -> Scene:
    """Fill an empty scene, or a new one."""
    track_files = [file for file in files if holds_tracks(file)]
    model_files = [file.path for file in files if file not in track_files]
    tracks = [
        selected(open_tracks(file.path, **request.track_options), request) for file in track_files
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
    scene = scene or Scene()
    scene.world, scene.title, scene.time, scene.member = (
        world,
        request.title,
        request.time,
        request.member,
    )
    scene.plan = bool(request.levels and (request.paths or request.along) and not request.view)
    if model_files:
        add_sections(scene, open_fields(model_files, coefficients=request.coefficients), request)
    add_tracks(scene, tracks, request)
    chart = (
        not (request.view or tracks or request.world) and len(scene.layers) == 1 + request.orography
    )
    _look(
        scene, "top" if chart and not scene.shown(VerticalSection) else request.view
    )  # one map is a chart
    return scene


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
    if routes and not (request.paths or request.along):
        plan = {n: v for n in ("departure", "speed", "flight_levels") if (v := getattr(request, n))}
        routes[0].path = replace(routes[0].path, **plan)
        request = replace(request, departure=None, speed=None, flight_levels=None)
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


def _look(scene: Scene, view: tuple[float, float] | str | None) -> None:
    if view == "side":
        if not (walls := scene.shown(VerticalSection)):
            raise ArgumentError("--view side faces a cross-section. Give one with --path.")
        scene.face(walls[0])
    elif view:
        scene.camera.orthographic = view == "top"
        scene.camera.frame(*view if isinstance(view, tuple) else (0, 90))
