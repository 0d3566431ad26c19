"""Keeps the Sun and satellites with a flight that is planned anew."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from skyslice.layers.satellites.layer import Satellite
from skyslice.layers.sections.flights import WallPath
from skyslice.layers.sections.walls import VerticalSection
from skyslice.layers.sunlight.layer import Sunlight
from skyslice.scene.layer import Layer
from skyslice.tracks.routes import Route

Paths: TypeAlias = Sequence[tuple[VerticalSection, WallPath]]


def paths_in(layers: Iterable[Layer]) -> Paths:
    """Return each wall with its path as it is now."""
    return [(each, each.path) for each in layers if isinstance(each, VerticalSection)]


def follow_routes(layers: Iterable[Layer], before: Paths) -> None:
    """Give each layer that had a wall's former route that wall's new one."""
    for layer in layers:
        if isinstance(layer, Satellite | Sunlight) and isinstance(own := layer.flight, Route):
            routes = [wall.path for wall, old in before if type(old) is Route and old == own]
            if routes and isinstance(routes[0], Route):
                layer.flight = routes[0]


def postpone_windows(
    layers: Iterable[Layer], delay: np.timedelta64, moves: Callable[[np.datetime64], bool]
) -> list[np.datetime64]:
    """Move the satellites' windows whose start `moves`, and return the starts that they had."""
    starts = []
    for layer in layers:
        if isinstance(layer, Satellite) and layer.window and moves(layer.window[0]):
            first, last = layer.window
            layer.window = first + delay, last + delay
            starts.append(first)
    return starts
