"""Synthetic fields on meshes, from formulas of hours, hPa, latitude and longitude."""

from functools import cache

import numpy as np
from analytic import WORDS, at
from mesh_samples import centres, cubed_sphere, octahedral, spiral

from skyslice.base import geodesy
from skyslice.base.times import as_time
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.meshes.healpix_grid import HealpixGrid
from skyslice.fields.meshes.scattered import ScatteredGrid
from skyslice.fields.source import Source
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume

KINDS = "icosahedral", "cubed", "healpix", "reduced", "holed"
HOLE = 20.0, 55.0, 6.0  # lon, lat and radius, in degrees
NAMES = WORDS | {"wz": ("upward_air_velocity", "m s-1")}


def icosahedral(parts):
    """Return the lon and lat of the corners, when each edge is cut into so many parts."""
    from scipy.spatial import ConvexHull

    ring = np.arange(10)
    lat = [90, -90, *np.degrees(np.arctan(0.5)) * (-1) ** ring]
    corners = geodesy.direction([0, 0, *36 * ring], lat)
    shares = [(i, j, parts - i - j) for i in range(parts + 1) for j in range(parts + 1 - i)]
    points = (np.array(shares) @ corners[ConvexHull(corners).simplices]).reshape(-1, 3)
    return geodesy.lonlat_of(np.unique(points.round(6) + 0.0, axis=0))


def from_hole(lon, lat):
    """Return the degrees from the middle of the hole."""
    ends = geodesy.direction(lon, lat), geodesy.direction(*HOLE[:2])
    return np.degrees(geodesy.angle_between(*ends))


@cache
def mesh_of(kind):
    """Return a mesh of about 2°. The holed one covers 30°W to 60°E and 25° to 75°N."""
    if kind == "holed":
        lon, lat = spiral(12_000)
        kept = ((lon + 30) % 360 < 90) & (np.abs(lat - 50) < 25) & (from_hole(lon, lat) > HOLE[2])
        return ScatteredGrid(lon[kept], lat[kept])
    if kind == "healpix":
        return HealpixGrid(32, True)
    if kind == "reduced":
        return octahedral(48)
    return ScatteredGrid(*(cubed_sphere(44) if kind == "cubed" else icosahedral(32)))


class Formula(Source):
    """It notes what is read of it. With members, the formula takes the member as well."""

    def __init__(self, mesh, formula, hours, levels, members=(), reads=None):
        self.grid, self._formula, self._hours, self._hectopascals = mesh, formula, hours, levels
        self.times, self.members = tuple(as_time(at(hour)) for hour in hours), members
        self.reads = [] if reads is None else reads

    @property
    def levels(self):
        return Levels.isobaric(100 * np.array(self._hectopascals))

    def of_levels(self, first, end):
        levels = self._hectopascals[first:end]
        return Formula(self.grid, self._formula, self._hours, levels, self.members, self.reads)

    def read(self, time_index, member_index, window):
        lon, lat = (window.take(axis[None]) for axis in centres(self.grid))
        pressure = np.array(self._hectopascals, float)[:, None, None]
        places = self._hours[time_index], pressure, lat, geodesy.wrap_longitude(lon)
        values = self._formula
        if callable(values):
            values = values(*places, *[member_index] * bool(self.members))
        self.reads.append((len(pressure), lon.size))
        return Volume(np.broadcast_to(values, (len(pressure), *lon.shape)).astype(np.float32))


def fields_on(mesh, hours=(0,), levels=(300, 500, 700), members=(), **formulas):
    fields = []
    for name, formula in formulas.items():
        (standard_name, units), source = NAMES[name], Formula(mesh, formula, hours, levels, members)
        title = standard_name.replace("_", " ").capitalize()
        fields.append(Field(name, title, units, source, "a synthetic mesh", standard_name))
    return Fields(fields, "a synthetic mesh")


def rotation(tilt, speed=40.0):
    """Return u and v of a solid-body rotation whose axis leans `tilt` degrees toward 180°E."""
    sine, cosine = speed * np.sin(np.radians(tilt)), speed * np.cos(np.radians(tilt))

    def u(hours, pressure, lat, lon, *member):
        lon, lat = np.radians(lon), np.radians(lat)
        return cosine * np.cos(lat) + sine * np.sin(lat) * np.cos(lon)

    return {"u": u, "v": lambda hours, pressure, lat, lon, *member: -sine * np.sin(np.radians(lon))}
