"""Where the ray through a pixel first meets an isosurface.

It looks for the value along the ray, in the field itself, and so needs no triangles.
"""

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.scene.camera import View
from skyslice.scene.layouts import GlobeLayout, Layout
from skyslice.scene.rays import Spot, pressures_at
from skyslice.scene.shells import Shell

_SCOUTS = 600  # points that find the stretch of the ray in which the surface may lie
_FEWEST, _MOST = 300, 4000  # points that then look for it


def on_shell(shell: Shell, view: View, x: float, y: float) -> tuple[Spot, float] | None:
    """Return the spot under a pixel, and its hPa on the axis."""
    if not (shell.sampling.block and shell.opacity):
        return None
    origin, direction = view.ray(x, y)
    direction = direction / geodesy.lengths(direction)

    def points_at(ways: Floats) -> Floats:
        return origin + ways[:, None] * direction

    if (ways := _stretch_of(shell, origin, direction, view.perspective)) is None:
        return None
    for _ in range(2):  # the second time, between the two points round the crossing
        excess = _excess_at(shell, points_at(ways))
        changes = np.flatnonzero((excess[:-1] * excess[1:] <= 0) & (excess[:-1] != excess[1:]))
        if not changes.size:
            return None
        pair = np.s_[changes[0] : changes[0] + 2]
        (near, far), (before, after) = ways[pair], excess[pair]
        ways = np.linspace(near, far, 33)
    point = points_at(np.array([near + (far - near) * before / (before - after)]))
    (lon,), (lat,), heights = _places_of(shell.layout, point)
    spot = Spot(point[0], float(geodesy.wrap_longitude(lon)), float(lat))
    return spot, float(pressures_at(shell.layout, heights)[0])


def _stretch_of(shell: Shell, origin: Floats, direction: Floats, ahead: bool) -> Floats | None:
    """Return how far along the ray to look: closely enough to meet each cell and each level."""
    layout, grid = shell.layout, shell.sampling.field.grid
    bottom, top, _ = shell.limits.heights_in(layout)
    if isinstance(layout, GlobeLayout):
        middle = -float(origin @ direction)
        inside = (geodesy.EQUATORIAL_RADIUS + top) ** 2 - float(origin @ origin) + middle**2
        near, far = middle + np.sqrt(max(inside, 0)) * np.array([-1, 1])
    else:
        left, right, south, north = layout.bounds
        box = np.array([(left, south, bottom), (right, north, top)])
        sides = np.sort((box - origin) / np.where(direction == 0, 1e-30, direction), axis=0)
        near, far = sides[0].max(), sides[1].min()
    near = max(near, 0) if ahead else near
    if not near < far:
        return None
    ways = np.linspace(near, far, _SCOUTS)
    heights = _places_of(layout, origin + ways[:, None] * direction)[2]
    if (buried := np.flatnonzero(heights[1:] < min(bottom, 0))).size:
        far = ways[buried[0] + 1]
    return np.linspace(near, far, int(np.clip(2 * (far - near) / grid.spacing, _FEWEST, _MOST)))


def _excess_at(shell: Shell, points: Floats) -> Floats:
    """Return by how much the field passes the value; NaN outside the shell's limits."""
    layout, limits = shell.layout, shell.limits
    lon, lat, heights = _places_of(layout, points)
    bottom, top, slack = limits.heights_in(layout)
    is_inside = (heights >= bottom - slack) & (heights <= top + slack) & np.isfinite(lon)
    if limits.opening:
        from skyslice.scene.openings import room_beside  # numba is slow to import

        is_inside &= room_beside(limits.opening, geodesy.direction(lon, lat)) >= 0
    pressures = pressures_at(layout, heights[is_inside])
    excess = np.full(len(points), np.nan)
    excess[is_inside] = shell.sampling.on_axis(lon[is_inside], lat[is_inside], pressures)
    return excess - shell.value


def _places_of(layout: Layout, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the longitudes, latitudes and heights of points of the scene."""
    if not isinstance(layout, GlobeLayout):
        return *layout.lonlat(points[:, 0], points[:, 1]), points[:, 2]
    heights = geodesy.lengths(points) * (1 - 1 / geodesy.lengths(points / geodesy.RADII))
    radii = geodesy.RADII + heights[:, None]
    return *geodesy.lonlat_of(points / radii**2), heights
