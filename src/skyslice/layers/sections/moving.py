"""Moves the levels and walls of a saved scene, as a command's options ask."""

from collections.abc import Callable, Sequence

from skyslice.base.errors import ArgumentError
from skyslice.base.recipes import ingredients
from skyslice.fields.collection import Fields
from skyslice.layers.sections.flights import WallPath
from skyslice.layers.sections.levels import HorizontalSection
from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.model import SceneModel
from skyslice.tracks.routes import Route


def move_levels(scene: SceneModel, pressures: Sequence[float]) -> None:
    """Give the first levels these pressures."""
    levels = [each for each in scene.shown(HorizontalSection) if each.level is not None]
    _check_count("--level", len(pressures), len(levels))
    for level, pressure in zip(levels, pressures, strict=False):
        level.pressure = pressure


def move_walls(
    scene: SceneModel,
    option: str,
    count: int,
    replan: Callable[[Route, Fields | None], WallPath],
    plan: Callable[[Fields | None, WallPath | None], Sequence[WallPath]],
) -> None:
    """Give the first walls `count` new paths, or with none a new flight along the first's own.

    One new path, or a new flight, goes to the first route if the scene has one: `replan` changes
    that. Otherwise `plan` gives the paths. Both are told the model that the wall shows.
    """
    walls = scene.shown(VerticalSection)
    _check_count(option, max(count, 1), len(walls))
    first = next((wall for wall in walls if isinstance(wall.path, Route)), walls[0])
    fields = next((part for part in ingredients(first.inputs[0]) if isinstance(part, Fields)), None)
    paths: Sequence[WallPath]
    if isinstance(first.path, Route) and count < 2:
        walls, paths = [first], [replan(first.path, fields)]
    else:
        paths = plan(fields, None if count else walls[0].path)
    for wall, path in zip(walls, paths, strict=False):
        wall.path = path
        if count:
            wall.names = None


def _check_count(option: str, wanted: int, present: int) -> None:
    if wanted > present:
        raise ArgumentError(f"{option} moves a section, and the saved scene has {present} such.")
