"""The flights that walls hang along."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from skyslice.layers.sections.walls import VerticalSection
from skyslice.scene.layer import Layer
from skyslice.tracks.routes import Route
from skyslice.tracks.tracks import Tracks

WallPath: TypeAlias = Sequence[tuple[float, float]] | Route | Tracks
Span: TypeAlias = tuple[np.datetime64, np.datetime64]


def span_of(path: WallPath) -> Span | None:
    """Return the first and last time of a route or a track, if it has any."""
    if isinstance(path, Route):
        return path.departure, path.arrival
    if not isinstance(path, Tracks) or path.time is None:
        return None
    known = path.time[~np.isnat(path.time)]
    return (known.min(), known.max()) if known.size else None


def flights_in(layers: Iterable[Layer]) -> list[Span]:
    """Return when each of the walls that hang along a flight is flown."""
    spans = (
        span_of(each.route or each.path) for each in layers if isinstance(each, VerticalSection)
    )
    return [span for span in spans if span]


def freeze_flights(layers: Iterable[Layer]) -> None:
    """Have curtains shown at the scene's time, as other walls always are."""
    for layer in layers:
        if isinstance(layer, VerticalSection) and span_of(layer.path):
            layer.frozen = True


def postpone_routes(layers: Iterable[Layer], delay: np.timedelta64) -> list[np.datetime64]:
    """Have all routes flown later, and return the departures that they had."""
    departures = []
    for layer in layers:
        if isinstance(layer, VerticalSection) and isinstance(route := layer.path, Route):
            departures.append(route.departure)
            layer.path = replace(route, departure=route.departure + delay)
    return departures
