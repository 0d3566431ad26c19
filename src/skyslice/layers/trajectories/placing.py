"""Turns tracks into one line in scene coordinates, with a gap between tracks."""

from typing import NamedTuple

import numpy as np

from skyslice.base import geodesy, times
from skyslice.base.arrays import Booleans, Floats
from skyslice.base.errors import ArgumentError
from skyslice.scene.layouts import GlobeLayout, Layout, MapLayout, ProjectedLayout, UnrolledLayout
from skyslice.scene.outlines import along, places_shown
from skyslice.tracks import curves, leap_seconds, named_axes
from skyslice.tracks.interpolation import curve_of
from skyslice.tracks.tracks import GROUND, Tracks

_LONGEST_ARC = 1.0  # degrees
_LONGEST_TURN = 60.0  # seconds of the Earth's rotation under an inertial track: a quarter degree
_MOST_FILLED = 4e6  # points added to orbits; a whole catalogue gets fewer to a revolution


class Line(NamedTuple):
    """Points, and the place on the tracks that each stands for. Both are NaN in a gap."""

    points: Floats
    places: Floats


class Turn(NamedTuple):
    """The frame into which Cartesian tracks are turned, and the time for tracks that have none."""

    frame: str
    seconds: float | None = None


def turn_for(
    tracks: Tracks, layout: Layout | None, axes: str | None, now: float | None
) -> Turn | None:
    """Return how tracks get onto a globe, or into `Space`'s `axes`; None if they are there."""
    if layout is not None:
        return None if named_axes.is_earth_fixed(tracks.frame) else Turn("ITRF")
    if axes is None:
        return None
    steady = named_axes.is_inertial(tracks.frame) and named_axes.is_inertial(axes)
    return Turn(axes, None if steady or tracks.time is not None else now)


def check_fits(tracks: Tracks, layout: Layout | None) -> None:
    """Raise unless the world can show these tracks."""
    if tracks.geographic and layout is None:
        raise ArgumentError(f"{tracks.origin}: lon and lat need a Map or a Globe, not Space.")
    if not tracks.geographic and layout is not None:
        if not isinstance(layout, GlobeLayout):
            raise ArgumentError(f"{tracks.origin}: x, y and z need a Globe or Space, not a Map.")
        if tracks.centre not in ("EARTH", ""):
            raise ArgumentError(
                f"{tracks.origin}: the centre is {tracks.centre}, not the Earth, so the globe "
                "cannot show it. Use Space (--world space)."
            )
        if (
            not named_axes.is_earth_fixed(named_axes.check_frame(tracks.frame))
            and tracks.time is None
        ):
            raise ArgumentError(
                f"{tracks.origin}: without times, {tracks.frame} cannot be put on a Globe."
            )


def placement_key(layout: Layout | None) -> object:
    """Return what of a layout decides where tracks lie; a map's growing extent does not."""
    if isinstance(layout, MapLayout):
        return layout.centre, layout.squeeze, layout.exaggeration, _map_centre(layout)
    if isinstance(layout, ProjectedLayout):
        return layout.projection, layout.bounds, layout.exaggeration
    if type(layout) is UnrolledLayout:
        return layout
    return layout and layout.exaggeration


def seconds_of(tracks: Tracks) -> Floats | None:
    return None if tracks.time is None else times.as_seconds("time", tracks.time)


def seconds_at(tracks: Tracks, places: Floats) -> Floats | None:
    """Return the times of places on the tracks, in UTC seconds since 1970."""
    if tracks.time is None:
        return None
    if tracks.geographic:
        return curves.linear(times.as_seconds("time", tracks.time), places)
    return leap_seconds.utc_seconds(
        curves.linear(leap_seconds.elapsed_seconds(tracks.time), places)
    )


def line_of(tracks: Tracks, layout: Layout | None, turn: Turn | None = None) -> Line:
    """Fill in sparse tracks, and place them. On a globe, the `turn` goes without saying."""
    if not tracks.offsets[-1]:
        return Line(np.empty((0, 3)), np.empty(0))
    line = (
        _geographic(tracks, layout)
        if layout and tracks.geographic
        else _cartesian(tracks, turn or turn_for(tracks, layout, None, None))
    )
    known = np.flatnonzero(~np.isnan(line.places))
    gaps = known[np.searchsorted(line.places[known], np.flatnonzero(tracks.breaks) + 1)]
    return Line(np.insert(line.points, gaps, np.nan, axis=0), np.insert(line.places, gaps, np.nan))


def ground_under(points: Floats, layout: Layout | None) -> Floats:
    """Return the points straight below: on the ellipsoid, or else in the plane z = 0."""
    if not isinstance(layout, GlobeLayout):
        return points * (1, 1, 0)
    import erfa

    known = ~np.isnan(points).any(axis=1, keepdims=True)
    lon, lat, _ = erfa.gc2gd(erfa.WGS84, np.where(known, points, geodesy.EARTH_RADIUS))
    return np.where(known, geodesy.earth_fixed(np.degrees(lon), np.degrees(lat), 0), np.nan)


def vectors_in_scene(
    tracks: Tracks, names: tuple[str, ...], layout: Layout | None, turn: Turn | None = None
) -> Floats:
    """Return a vector at each point of the tracks, in scene units."""
    parts = np.stack([tracks[name] for name in names], axis=1)
    if not tracks.geographic:
        return _turned(parts, tracks, np.arange(float(len(parts))), turn)
    lon, lat = tracks["lon"], tracks["lat"]
    if layout and not isinstance(layout, GlobeLayout):  # along the path on the map, at full length
        length = np.hypot(*parts.T)[:, None]
        east, north = (1e-4 * parts / np.maximum(length, 1e-300)).T
        east /= np.maximum(np.cos(np.radians(lat)), 1e-3)
        way = layout.position(lon + east, lat + north) - layout.position(lon, lat)
        return way * length / np.maximum(np.linalg.norm(way, axis=1, keepdims=True), 1e-300)
    return parts[:, :1] * geodesy.direction(lon + 90, 0) + parts[:, 1:] * geodesy.direction(
        lon, lat + 90
    )


def _geographic(tracks: Tracks, layout: Layout) -> Line:
    lon, lat = tracks["lon"], tracks["lat"]
    height = np.maximum(_heights(tracks, layout), 0)  # the ground would hide what lies under it
    if type(layout) is UnrolledLayout:  # along these very tracks
        points = layout.along(curves.distance_along(lon, lat), height)
        return Line(points, np.arange(float(len(lon))))
    longest = np.array(_LONGEST_ARC)
    if isinstance(layout, GlobeLayout):  # a chord may sag by half its height, or by a metre
        sag = np.maximum(np.minimum(height[:-1], height[1:]) / 2, 1)
        longest = np.minimum(longest, np.degrees(np.sqrt(8 * sag / geodesy.EARTH_RADIUS)))
    places = curves.places_for(curves.great_circle_steps(lon, lat, longest), tracks.joined)
    lon, lat = curves.great_circle(lon, lat, places)
    if isinstance(layout, MapLayout):
        lon, lat, places = _cut_at_edge(lon, lat, places, tracks.joined, _map_centre(layout))
    elif isinstance(layout, ProjectedLayout):
        lon, lat, places = _cut_to_map(lon, lat, places, tracks.joined, layout)
    return Line(layout.position(lon, lat, curves.linear(height, places)), places)


def _heights(tracks: Tracks, layout: Layout) -> Floats:
    """Layouts use the standard atmosphere, which is exact for a pressure altitude."""
    if tracks.vertical == ("pressure",):
        return layout.height_of_pressure(tracks["pressure"])
    if not tracks.vertical:
        return np.zeros(tracks.offsets[-1])
    height = layout.height_of_altitude(tracks["height"])
    return height - layout.height_of_altitude(0) if tracks.height_reference == GROUND else height


def _map_centre(layout: MapLayout) -> float:
    """Return the longitude opposite the map's edge."""
    west, east = layout.extent[:2]
    return (
        layout.centre
        if layout.centre - 180 < west and east < layout.centre + 180
        else (west + east) / 2
    )


def _cut_at_edge(
    lon: Floats, lat: Floats, places: Floats, joined: Booleans, centre: float
) -> tuple[Floats, Floats, Floats]:
    """Lead a line off one side of a map and on at the other, with a gap between."""
    lon = geodesy.wrap_longitude(lon, centre)
    jump = np.diff(lon)
    before = np.flatnonzero(np.abs(jump) > 180)
    before = before[joined[places[before].astype(int)]]
    sense = -np.sign(jump[before])
    fraction = (centre + 180 * sense - lon[before]) / (jump[before] + 360 * sense)
    at_edge = before + np.clip(
        fraction, 1e-4, 1 - 1e-4
    )  # strictly between, so that places keep rising
    gap, where = np.array([1, np.nan, 1]), np.repeat(before + 1, 3)
    return (
        np.insert(lon, where, (centre + np.outer(sense, [180, np.nan, -180])).ravel()),
        np.insert(lat, where, np.outer(curves.linear(lat, at_edge), gap).ravel()),
        np.insert(places, where, np.outer(curves.linear(places, at_edge), gap).ravel()),
    )


def _cut_to_map(
    lon: Floats, lat: Floats, places: Floats, joined: Booleans, layout: ProjectedLayout
) -> tuple[Floats, Floats, Floats]:
    """Lead lines up to a projection's edges. Points off the map stay, and will have no position."""
    on_line = places_shown(lon, lat, layout.position, max(layout.bounds.size) / 50)
    follows = np.append(joined, False)[places.astype(int)]
    added = on_line[(on_line % 1 > 0) & follows[np.nan_to_num(on_line).astype(int)]]
    at_seam = np.isnan(on_line[1:-1]) & (on_line[2:] - on_line[:-2] <= 1)
    gaps = on_line[:-2][at_seam] + 1e-6
    gaps = gaps[follows[gaps.astype(int)]]
    order = np.sort(np.concatenate([np.arange(len(lon)), added, gaps]))
    gap = np.where(np.isin(order, gaps), np.nan, 0)
    lon, lat = along(lon, lat, order)
    return lon + gap, lat, curves.linear(places, order)


def _cartesian(tracks: Tracks, turn: Turn | None) -> Line:
    """The curve is found in the tracks' own frame, in which their velocities hold."""
    xyz = np.stack([tracks[axis] for axis in "xyz"], axis=1)
    spinning = turn is not None and (
        named_axes.is_earth_fixed(tracks.frame) != named_axes.is_earth_fixed(turn.frame)
    )
    moving = tracks.variables.keys() >= {"vx", "vy", "vz"}
    if tracks.time is None or not (spinning or moving):
        places = np.arange(float(len(xyz)))
        return Line(_turned(xyz, tracks, places, turn), places)
    seconds = leap_seconds.elapsed_seconds(tracks.time)
    velocity = np.stack([tracks[f"v{axis}"] for axis in "xyz"], axis=1) if moving else xyz * np.nan
    steps = np.fmax(
        curves.orbit_steps(xyz, velocity, seconds),
        spinning * np.abs(np.diff(seconds)) / _LONGEST_TURN,
    )
    joined = tracks.joined
    steps = steps * min(1, _MOST_FILLED / (1 + np.nansum(steps[joined])))
    places = _with_leap_seconds(curves.places_for(steps, joined), seconds, joined)
    points = curve_of(tracks).states(places, propagate=False)[0]
    return Line(_turned(points, tracks, places, turn), places)


def _with_leap_seconds(places: Floats, elapsed: Floats, joined: Booleans) -> Floats:
    """Add a place at each end of a leap second, so that UTC runs evenly between any two."""
    edges = leap_seconds.edges_in_seconds()
    first, last = np.fmin.reduce(elapsed), np.fmax.reduce(elapsed)
    for edge in edges[(edges > first) & (edges < last)]:
        before = np.flatnonzero(joined & ((elapsed[:-1] - edge) * (elapsed[1:] - edge) < 0))
        fraction = (edge - elapsed[before]) / (elapsed[before + 1] - elapsed[before])
        places = np.union1d(places, before + fraction)
    return places


def _turned(vectors: Floats, tracks: Tracks, places: Floats, turn: Turn | None) -> Floats:
    if turn is None:
        return vectors
    seconds = seconds_at(tracks, places)
    if seconds is None:
        seconds = np.full(len(places), turn.seconds or 0.0)
    return named_axes.rotate(tracks.frame, turn.frame, seconds, vectors)
