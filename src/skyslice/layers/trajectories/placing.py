"""Turns tracks into one line in scene coordinates, with a gap between tracks."""

from typing import NamedTuple

import numpy as np

from skyslice.base import geodesy, times
from skyslice.base.arrays import Booleans, Floats
from skyslice.base.errors import ArgumentError
from skyslice.scene.layouts import GlobeLayout, Layout, MapLayout, ProjectedLayout, UnrolledLayout
from skyslice.scene.outlines import along, places_shown
from skyslice.scene.space_frame import SpaceFrame
from skyslice.tracks import curves, frames, leap_seconds
from skyslice.tracks.frames import EARTH_FIXED, Ephemerides, Frame
from skyslice.tracks.interpolation import curve_of
from skyslice.tracks.poses import Pose
from skyslice.tracks.tracks import GROUND, Tracks

_LONGEST_ARC = 1.0  # degrees
_LONGEST_TURN = np.radians(0.25)  # of the tracks' frame in the scene's
_MOST_FILLED = 4e6  # points added to orbits; a whole catalogue gets fewer to a revolution


class Line(NamedTuple):
    """Points, and the place on the tracks that each stands for. Both are NaN in a gap."""

    points: Floats
    places: Floats


class Turn(NamedTuple):
    """The frame into which each point of Cartesian tracks is brought, at its own time."""

    frame: Frame
    ephemerides: Ephemerides


def turn_for(tracks: Tracks, frame: SpaceFrame | None) -> Turn | None:
    """Return how tracks get into a scene's frame. None if they are there, or move into it whole."""
    if frame is None or tracks.geographic or not (tracks.frame and frame.shown.name):
        return None
    own = frames.frame_of(tracks)
    if frames.are_alike(own, frame.shown) or moves_whole(tracks, frame):
        return None
    return Turn(frame.shown, frame.ephemerides)


def moves_whole(tracks: Tracks, frame: SpaceFrame) -> bool:
    """Tell whether tracks have no times, and so stand where their frame is at the scene's."""
    return tracks.time is None and frames.needs_time(frames.frame_of(tracks), frame.shown)


def check_fits(tracks: Tracks, layout: Layout | None) -> None:
    """Raise unless the world can show these tracks."""
    if not tracks.geographic and layout is not None:
        if not isinstance(layout, GlobeLayout):
            raise ArgumentError(f"{tracks.origin}: x, y and z need a Globe or Space, not a Map.")
        own = frames.frame_of(tracks)
        if reason := frames.why_not(own, EARTH_FIXED):
            raise ArgumentError(
                f"{tracks.origin}: the globe cannot show {own.title}, since {reason}. "
                "Use Space (--world space)."
            )
        if tracks.time is None and not own.is_earth_fixed:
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
    """Fill in sparse tracks, and place them."""
    if not tracks.offsets[-1]:
        return Line(np.empty((0, 3)), np.empty(0))
    line = _geographic(tracks, layout) if layout and tracks.geographic else _cartesian(tracks, turn)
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
        if turn is None:
            return parts
        elapsed = _elapsed_at(tracks, np.arange(float(len(parts))))
        return _pose_in(turn, tracks, elapsed).turned(parts)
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
    height = np.maximum(heights_of(tracks, layout), 0)  # the ground would hide what lies under it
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


def heights_of(tracks: Tracks, layout: Layout) -> Floats:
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
    moving = tracks.variables.keys() >= {"vx", "vy", "vz"}
    if tracks.time is None or not (
        moving or (turn and frames.needs_time(frames.frame_of(tracks), turn.frame))
    ):
        places = np.arange(float(len(xyz)))
        return Line(_brought(xyz, tracks, places, turn), places)
    seconds = leap_seconds.elapsed_seconds(tracks.time)
    velocity = np.stack([tracks[f"v{axis}"] for axis in "xyz"], axis=1) if moving else xyz * np.nan
    steps = np.fmax(
        curves.orbit_steps(xyz, velocity, seconds),
        _steps_of_turn(tracks, seconds, turn) if turn else 0,
    )
    joined = tracks.joined
    steps = steps * min(1, _MOST_FILLED / (1 + np.nansum(steps[joined])))
    places = _with_leap_seconds(curves.places_for(steps, joined), seconds, joined)
    points = curve_of(tracks).states(places, propagate=False)[0]
    return Line(_brought(points, tracks, places, turn), places)


def _with_leap_seconds(places: Floats, elapsed: Floats, joined: Booleans) -> Floats:
    """Add a place at each end of a leap second, so that UTC runs evenly between any two."""
    edges = leap_seconds.edges_in_seconds()
    first, last = np.fmin.reduce(elapsed), np.fmax.reduce(elapsed)
    for edge in edges[(edges > first) & (edges < last)]:
        before = np.flatnonzero(joined & ((elapsed[:-1] - edge) * (elapsed[1:] - edge) < 0))
        fraction = (edge - elapsed[before]) / (elapsed[before + 1] - elapsed[before])
        places = np.union1d(places, before + fraction)
    return places


def _steps_of_turn(tracks: Tracks, elapsed: Floats, turn: Turn) -> Floats:
    """Return the steps between points that the motion of the tracks' own frame asks for."""
    pose = _pose_in(turn, tracks, elapsed)
    rate = np.broadcast_to(np.linalg.norm(pose.spin, axis=1), elapsed.shape)
    turned = np.fmax(rate[:-1], rate[1:]) * np.abs(np.diff(elapsed)) / _LONGEST_TURN
    drift = np.broadcast_to(pose.velocity, pose.origin.shape)
    return np.fmax(turned, curves.orbit_steps(pose.origin, drift, elapsed))


def _pose_in(turn: Turn, tracks: Tracks, elapsed: Floats) -> Pose:
    return frames.pose_within(frames.frame_of(tracks), turn.frame, elapsed, turn.ephemerides)


def _brought(xyz: Floats, tracks: Tracks, places: Floats, turn: Turn | None) -> Floats:
    if turn is None:
        return xyz
    own, elapsed = frames.frame_of(tracks), _elapsed_at(tracks, places)
    return frames.convert(own, turn.frame, elapsed, xyz, None, turn.ephemerides)[0]


def _elapsed_at(tracks: Tracks, places: Floats) -> Floats:
    """Tracks with no times are only turned where any time would do."""
    if tracks.time is None:
        return np.zeros(len(places))
    return curves.linear(leap_seconds.elapsed_seconds(tracks.time), places)
