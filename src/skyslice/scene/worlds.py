"""Worlds map geography to scene coordinates, in metres and float64.

A world holds a user's choices. Fitted to a scene's content it gives a layout, in which a place
is a point on the ground plus a height along `up` there.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from skyslice import geodesy, standard_atmosphere
from skyslice.arrays import Floats, as_number
from skyslice.fields.grid import Region
from skyslice.geodesy import EARTH_RADIUS, METRES_PER_DEGREE
from skyslice.scene.camera import View
from skyslice.scene.layer import Footprint

FLOOR_PRESSURE = 1060.0  # hPa at a map's z = 0
WHOLE_EARTH = Region(-180, 180, -90, 90)

_SCALE_HEIGHT = 7000.0  # m that ln p spans, for stating a map's exaggeration
_FLOOR_ALTITUDE = float(standard_atmosphere.height_at(FLOOR_PRESSURE))
_TOPS = (700, 500, 400, 300, 200, 150, 100, 70, 50, 30, 20, 10, 5, 2, 1, 0.5, 0.1, 0.01, 0.001)


@dataclass(frozen=True)
class MapLayout:
    """An equirectangular map, true to shape at one latitude, with height linear in ln p."""

    extent: Region
    top: float  # hPa
    centre: float  # longitude at x = 0
    squeeze: float  # the cosine of the true latitude
    exaggeration: float

    # up = normalize(ground × up_scale + up_offset), which shaders can repeat
    up_scale = (0.0, 0.0, 0.0)
    up_offset = (0.0, 0.0, 1.0)

    def position(self, lon: ArrayLike, lat: ArrayLike, height: ArrayLike = 0.0) -> Floats:
        """Longitudes are taken as they come, so that a line can run past the map's edge."""
        x = np.subtract(lon, self.centre) * self.squeeze * METRES_PER_DEGREE
        return np.stack(
            np.broadcast_arrays(x, np.multiply(lat, METRES_PER_DEGREE), height), axis=-1
        )

    def height_of_pressure(self, pressure: ArrayLike) -> Floats:
        return self.exaggeration * _SCALE_HEIGHT * np.log(np.divide(FLOOR_PRESSURE, pressure))

    def height_of_altitude(self, altitude: ArrayLike) -> Floats:
        log_pressure = standard_atmosphere.log_pressure_at(altitude)
        return self.exaggeration * _SCALE_HEIGHT * (math.log(FLOOR_PRESSURE) - log_pressure)


@dataclass(frozen=True)
class GlobeLayout:
    """WGS84 in Earth-fixed axes. Pressures stand at their standard-atmosphere heights."""

    extent: Region  # of the content; the ground is whole
    top: float
    exaggeration: float

    up_scale = (1 / EARTH_RADIUS,) * 2 + (
        (geodesy.EQUATORIAL_RADIUS / geodesy.POLAR_RADIUS) ** 2 / EARTH_RADIUS,
    )
    up_offset = (0.0, 0.0, 0.0)

    def position(self, lon: ArrayLike, lat: ArrayLike, height: ArrayLike = 0.0) -> Floats:
        return geodesy.earth_fixed(lon, lat, height)

    def height_of_pressure(self, pressure: ArrayLike) -> Floats:
        return self.height_of_altitude(standard_atmosphere.height_at(pressure))

    def height_of_altitude(self, altitude: ArrayLike) -> Floats:
        """Stretch about the floor, so that a deep high is not buried by the exaggeration."""
        return self.exaggeration * (np.asarray(altitude) - _FLOOR_ALTITUDE) + _FLOOR_ALTITUDE


Layout: TypeAlias = MapLayout | GlobeLayout


@dataclass(frozen=True)
class _Earthly:
    exaggeration: float | None = None
    top: float | None = None
    basemap: bool = True

    def __post_init__(self) -> None:
        for name, limits in (("exaggeration", (1e-3, 1e5)), ("top", (1e-3, 1000))):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, as_number(name, getattr(self, name), *limits))

    def _top_for(self, footprints: Sequence[Footprint]) -> float:
        highest = min((footprint.top for footprint in footprints), default=100)
        return self.top or next((top for top in _TOPS if top <= highest), _TOPS[-1])


@dataclass(frozen=True)
class Map(_Earthly):
    """A flat lon/lat map that fits itself to its content, with height linear in ln p.

    Parameters
    ----------
    exaggeration
        How much heights are stretched. By default, as much as suits the map's size.
    top
        The pressure in hPa up to which vertical sections and the axis reach.
    basemap
        Whether land, coasts, borders and the graticule are drawn.

    Examples
    --------
    >>> scene = ss.Scene(ss.Map(top=200))
    """

    def fit(
        self, footprints: Sequence[Footprint], to_scale: bool, kept: Layout | None
    ) -> MapLayout:
        """Lay out the content. The scales of `kept` stay, so that nothing slides under a camera."""
        extent, top = _extent_of(footprints), self._top_for(footprints)
        centre = (extent.west + extent.east) / 2
        if isinstance(kept, MapLayout):
            turns = 360 * round((kept.centre - centre) / 360)
            moved = extent._replace(west=extent.west + turns, east=extent.east + turns)
            return replace(kept, extent=moved, top=top)
        squeeze = max(math.cos(math.radians((extent.south + extent.north) / 2)), 0.3)
        width, depth = (extent.east - extent.west) * squeeze, extent.north - extent.south
        height = min(0.72 * depth, 0.8 * width) * (1 - 0.5 * min(width / 360, 1))
        suited = height * METRES_PER_DEGREE / (_SCALE_HEIGHT * math.log(FLOOR_PRESSURE / top))
        return MapLayout(extent, top, centre, squeeze, self.exaggeration or suited)


@dataclass(frozen=True)
class Globe(_Earthly):
    """The WGS84 ellipsoid, in Earth-fixed coordinates. It takes the parameters of `Map`.

    The exaggeration is 1 by default when orbits or other Cartesian lines are shown.

    Examples
    --------
    >>> scene = ss.Scene(ss.Globe(exaggeration=80))
    """

    def fit(
        self, footprints: Sequence[Footprint], to_scale: bool, kept: Layout | None
    ) -> GlobeLayout:
        extent, top = _extent_of(footprints), self._top_for(footprints)
        if self.exaggeration or to_scale:
            return GlobeLayout(extent, top, self.exaggeration or 1.0)
        if isinstance(kept, GlobeLayout):
            return GlobeLayout(extent, top, kept.exaggeration)
        depth = extent.north - extent.south
        height = (9 if depth > 100 else min(0.55 * depth, 24)) * METRES_PER_DEGREE
        return GlobeLayout(extent, top, max(1, height / float(standard_atmosphere.height_at(top))))


@dataclass(frozen=True)
class Space:
    """Plain Cartesian space, with nothing in it.

    Examples
    --------
    >>> scene = ss.Scene(ss.Space(), background="black")
    """


World: TypeAlias = Map | Globe | Space


def shift_into(layout: Layout, west: float, east: float) -> float:
    """Return the whole turns, in degrees, that bring a span of longitudes onto the layout."""
    return 360.0 * round((layout.extent.west + layout.extent.east - west - east) / 720)


def smallest_pixel(layout: Layout, view: View, height: float) -> float:
    """Return the least length that a logical pixel spans on the surface at `height`."""
    above = math.hypot(*view.eye) - EARTH_RADIUS if isinstance(layout, GlobeLayout) else view.eye[2]
    return float(abs(above - height) if view.perspective else 1) * view.pixel_ratio / view.focal


def place_on(layout: Layout, lon: Floats, lat: Floats, height: ArrayLike) -> Floats:
    """Return positions, taking each longitude at the turn that is on the layout."""
    west, east = layout.extent[:2]
    on_it = (lon >= west) & (lon <= east)
    return layout.position(
        np.where(on_it, lon, geodesy.wrap_longitude(lon, (west + east) / 2)), lat, height
    )


def _extent_of(footprints: Sequence[Footprint]) -> Region:
    if not footprints:
        return WHOLE_EARTH
    regions = [footprint.region for footprint in footprints]
    south, north = min(r.south for r in regions), max(r.north for r in regions)
    partial = [region for region in regions if region.east - region.west < 360]
    west, east = _longitudes_round(partial) if partial else (0.0, 0.0)
    if len(partial) < len(regions) or east - west >= 360:
        crosses_date_line = east > 180 and east - west < 360
        seam: float = 30 * round(((west + east) / 2 - 180) / 30) if crosses_date_line else -180
        for footprint in footprints:  # a map's edge is a column of its grid
            if footprint.grid and footprint.region not in partial:
                seam = _nearest_column(footprint, seam)
        return Region(seam, seam + 360, south, north)
    extent = Region(west, east, south, north)
    return extent if any(footprint.grid for footprint in footprints) else _padded(extent)


def _size(region: Region) -> tuple[float, float]:
    return region.east - region.west, region.north - region.south


def _longitudes_round(regions: Sequence[Region]) -> tuple[float, float]:
    """Return the shortest span that holds every region whole; it starts in [−180, 180)."""
    wests = geodesy.wrap_longitude([region.west for region in regions])
    widths = np.array([region.east - region.west for region in regions])
    spans = ((wests[None] - wests[:, None]) % 360 + widths).max(axis=1)
    return float(wests[spans.argmin()]), float(wests[spans.argmin()] + spans.min())


def _nearest_column(footprint: Footprint, lon: float) -> float:
    assert footprint.grid
    column, row = footprint.grid.locate(np.array(lon), np.array(footprint.region.south))
    return float(geodesy.wrap_longitude(footprint.grid.lonlat(np.round(column), row)[0], lon))


def _padded(extent: Region) -> Region:
    """Leave room round lines, and keep the map from being a thin strip."""
    squeeze = max(math.cos(math.radians((extent.south + extent.north) / 2)), 0.3)
    width, depth = np.multiply(_size(extent), (squeeze, 1))
    longest = max(width, depth, 0.05)
    across = (max(width, 0.7 * longest) - width + 0.16 * longest) / 2 / squeeze
    across = min(across, (360 - _size(extent)[0]) / 2)
    along = (max(depth, 0.4 * longest) - depth + 0.16 * longest) / 2
    return Region(
        float(extent.west - across),
        float(extent.east + across),
        float(max(extent.south - along, -90)),
        float(min(extent.north + along, 90)),
    )
