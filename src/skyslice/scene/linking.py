"""Puts one scene's camera where another's is, though they show the Earth in different ways."""

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.scene.camera import Camera
from skyslice.scene.layouts import GlobeLayout, Layout, place_on, up_at

_STEP = 0.01  # degrees, over which north is found


def follow(
    camera: Camera, layout: Layout | None, leader: Camera, its_layout: Layout | None
) -> None:
    """Look at the leader's place, from the same side of it, and see as much of the ground.

    Between `Space` and the Earth's surface there is no such place, and the camera stays.
    """
    if layout == its_layout:
        camera.become(leader)
        camera.hold()
        return
    if not (layout and its_layout):
        return
    lon, lat = _place_under(leader.target, its_layout)
    (origin, axes, length), (its_origin, its_axes, its_length) = (
        _frame_at(lon, lat, each) for each in (layout, its_layout)
    )
    turn = its_axes.T @ axes
    eye, target = (
        origin + (point - its_origin) @ turn * length / its_length
        for point in (leader.eye, leader.target)
    )
    if np.isfinite([eye, target]).all():
        camera.look_at(eye, target, leader.up @ turn, leader.fov)
        camera.orthographic = leader.orthographic


def _place_under(point: Floats, layout: Layout) -> tuple[float, float]:
    """Off the edge of a map, it is the middle of the map's content."""
    if isinstance(layout, GlobeLayout):
        lon, lat = geodesy.lonlat_of(point)
    else:
        lon, lat = layout.lonlat(point[:1], point[1:2])
    if not np.isfinite([lon, lat]).all():
        west, east, south, north = layout.extent
        return (west + east) / 2, (south + north) / 2
    return float(np.ravel(lon)[0]), float(np.clip(np.ravel(lat)[0], -89.9, 89.9))


def _frame_at(lon: float, lat: float, layout: Layout) -> tuple[Floats, Floats, float]:
    """Return a place on the ground, its east, north and up as rows, and a step's length there."""
    here, ahead = place_on(layout, np.array([lon, lon]), np.array([lat, lat + _STEP]), 0.0)
    up = up_at(layout, here)
    east = geodesy.cross(ahead - here, up)
    length = float(np.linalg.norm(east))
    return here, np.array([east / length, geodesy.cross(up, east / length), up]), length
