"""Where sheets lie that the world was not fitted to: wavy ones, and those with a transform."""

import math

import numpy as np

from skyslice.base import geodesy, standard_atmosphere
from skyslice.base.arrays import Floats
from skyslice.fields.cutting import CutValues, cut_values
from skyslice.fields.grid import Grid, Window
from skyslice.fields.meshes.mesh_grid import as_rows
from skyslice.fields.paths import Columns
from skyslice.fields.vertical import HEIGHT, PRESSURE
from skyslice.scene.bounds import Footprint
from skyslice.scene.camera import View
from skyslice.scene.layouts import GlobeLayout, Layout, height_of_level, place_on, raised, up_at
from skyslice.scene.primitives import Sheet
from skyslice.scene.rays import Spot
from skyslice.scene.sheets import foot_and_up
from skyslice.tasks.remembering import remembered

_STEPS, _FINER_STEPS = 2000, 50  # along a ray: through all of a sheet, and then through one step


def own_hull(sheet: Sheet, layout: Layout) -> Floats:
    """Return points in a sheet's own axes, whose hull holds it as far up as the world's top."""
    field, (places, *_), *_ = sheet.sampling
    if isinstance(places, Columns):
        ground = foot_and_up(places, layout)[0]
    else:
        ground = _ground_under(*as_rows(field.grid, places), layout)
    heights = [sheet.height_in(layout)]
    if sheet.columns or sheet.pressures:
        heights += [height_of_level(layout, layout.top)]
    return np.concatenate([raised(layout, ground, height) for height in heights])


def on_wavy_sheet(
    sheet: Sheet, layout: Layout, view: View, x: float, y: float
) -> tuple[Spot, float] | None:
    """Return where a pixel's ray first meets a wavy sheet, in its own axes, and the hPa there."""
    pascals, hull = _pressures_of(sheet), own_hull(sheet, layout)
    if not (pascals and len(hull)):
        return None
    origin, direction = view.ray(x, y)
    depths = (hull - origin) @ view.axes[2]
    margin = 0.25 * float(np.ptp(depths))  # for what bulges out of the hull
    near = max(depths.min() - margin, 0 if view.perspective else -math.inf)
    far = max(depths.max() + margin, near)
    for steps in (_STEPS, _FINER_STEPS):
        ways = np.linspace(near, far, steps)
        lon, lat, height = places_of(origin + ways[:, None] * direction, layout)
        above = height - heights_over(pascals, layout, lon, lat)
        crossings = np.flatnonzero(above[:-1] * above[1:] <= 0)
        if not crossings.size:
            return None
        near, far = ways[crossings[0] : crossings[0] + 2]
    first = crossings[0]
    lon_there = float(geodesy.wrap_longitude(lon[first]))
    pressure = axis_pressures(pascals, lon[first], lat[first])
    return Spot(origin + near * direction, lon_there, float(lat[first])), float(pressure)


def raised_onto(pascals: CutValues, layout: Layout, ground: Floats) -> Floats:
    """Return the points of a wavy sheet over points on the ground; NaN where it has none."""
    lon, lat, _ = places_of(ground, layout)
    return raised(layout, ground, heights_over(pascals, layout, lon, lat))


def heights_over(pascals: CutValues, layout: Layout, lon: Floats, lat: Floats) -> Floats:
    """Return the heights in the scene of a wavy sheet, whose values are in Pa or in metres."""
    kind = HEIGHT if pascals.field.units == "m" else PRESSURE
    return layout.height_of(pascals.at_places(lon, lat), kind)


def axis_pressures(pascals: CutValues, lon: Floats, lat: Floats) -> Floats:
    """Return the hPa at which a wavy sheet stands on a scene's axis."""
    found = pascals.at_places(lon, lat)
    return standard_atmosphere.pressure_at(found) if pascals.field.units == "m" else found / 100


@remembered(1)
def _pressures_of(sheet: Sheet) -> CutValues | None:
    return cut_values(sheet.pressures) if sheet.pressures else None


@remembered(2)
def _ground_under(grid: Grid, window: Window, layout: Layout) -> Floats:
    lon, lat = Footprint(grid.extent(window), 0, grid, window).points()
    side = math.isqrt(lon.size)
    lon, lat = (each.reshape(side, side)[::6, ::6].ravel() for each in (lon, lat))
    points = place_on(layout, lon, lat, 0.0)
    return points[~np.isnan(points[:, 0])]


def places_of(points: Floats, layout: Layout) -> tuple[Floats, Floats, Floats]:
    """Return the longitudes, latitudes and heights of points in the scene."""
    if not isinstance(layout, GlobeLayout):
        return *layout.lonlat(points[:, 0], points[:, 1]), points[:, 2]
    height = geodesy.lengths(points) - geodesy.EARTH_RADIUS
    for _ in range(2):
        lon, lat = geodesy.lonlat_of(points / (geodesy.RADII + height[:, None]) ** 2)
        ground = layout.position(lon, lat)
        height = np.sum((points - ground) * up_at(layout, ground), axis=1)
    return lon, lat, height
