"""What a command's options change in a saved scene. Its layers keep their fields and styles."""

from dataclasses import replace

from skyslice.base.errors import ArgumentError
from skyslice.base.recipes import ingredients
from skyslice.fields.collection import Fields
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.sections.walls import VerticalSection
from skyslice.live import Scene
from skyslice.presets.flights import WallPath, paths_of, route_along, span_of
from skyslice.presets.request import WORLDS, Request
from skyslice.presets.sections import freeze
from skyslice.presets.setting import look, shaped
from skyslice.tracks.routes import Route


def apply_to_saved(scene: Scene, request: Request) -> None:
    """Move the scene's sections, and change what is round them."""
    levels = [each for each in scene.shown(HorizontalSection) if each.level is not None]
    _check_count("--level", len(request.levels), len(levels))
    for level, pressure in zip(levels, request.levels, strict=False):
        level.pressure = pressure
        request.use("levels")
    _move_walls(scene.shown(VerticalSection), request)
    for wall in scene.shown(VerticalSection):
        freeze(wall, request)
    for name in ("time", "member", "title"):
        if getattr(request, name) is not None:
            setattr(scene, name, getattr(request, name))
    world = scene.world
    if request.world and not isinstance(world, WORLDS[request.world]):
        world = WORLDS[request.world]()
    if request.world or request.crs or request.top is not None:
        scene.world = shaped(world, request)
        scene.camera.frame()
    look(scene, request.view, request)


def _check_count(option: str, wanted: int, present: int) -> None:
    if wanted > present:
        raise ArgumentError(f"{option} moves a section, and the saved scene has {present} such.")


def _move_walls(walls: list[VerticalSection], request: Request) -> None:
    """One new path, or a new departure, goes to the first route if the scene has one."""
    count = len(request.paths) + bool(request.along)
    if not (count or request.plans_a_flight):
        return
    _check_count("--along" if request.along else "--path", max(count, 1), len(walls))
    flown = next((wall for wall in walls if isinstance(wall.path, Route)), None)
    made_from = ingredients((flown or walls[0]).inputs[0])
    fields = next((part for part in made_from if isinstance(part, Fields)), None)
    if flown and count < 2:
        walls, paths = [flown], [_replanned(flown.path, request, fields)]
    else:
        paths = paths_of(request, fields, None if count else walls[0].path)
    for wall, path in zip(walls, paths, strict=False):
        wall.path = path
        if count:
            wall.names = None


def _replanned(route: Route, request: Request, fields: Fields | None) -> WallPath:
    """What the options leave open stays as it was planned. A timed track replaces the plan."""
    departure = route.departure if request.departure is None else request.departure
    speed = route.speed if request.speed is None else request.speed
    levels = request.flight_levels
    unplanned = replace(request, departure=None, speed=None, flight_levels=None)
    if not (paths := paths_of(unplanned, fields)):
        levels = levels or route.flight_levels
        return replace(route, departure=departure, speed=speed, flight_levels=levels)
    if span_of(path := paths[0]) and not request.plans_a_flight:
        return path
    if request.paths and levels is None:
        level_flight = len(set(route.flight_levels)) == 1
        levels = route.flight_levels[:1] if level_flight else route.flight_levels
    flown = route_along(path, levels, departure, speed, fields)
    return replace(flown, title=flown.title or route.title)
