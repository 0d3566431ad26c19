"""Reads a grid mapping, by CF's Appendix F, and brings its axes into the projection's metres.

pyproj's `from_cf` is not used for the attributes. It drops the origin of a Lambert cone with one
parallel, takes the equator as an Albers cone's second parallel, takes a false easting in metres,
and puts 0 for a longitude or latitude that is missing.
"""

import math
import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import xarray as xr

from skyslice.base.arrays import Floats
from skyslice.base.errors import ArgumentError
from skyslice.base.projection import Projection
from skyslice.base.units import metres_in
from skyslice.io.fields.cf_axes import attribute
from skyslice.io.fields.pieces import Unusable
from skyslice.io.missing_data import numbers_of

if TYPE_CHECKING:
    from pyproj.crs import Ellipsoid

Parameters: TypeAlias = dict[str, float | str]  # PROJ's

_WKT_ATTRIBUTES = ("crs_wkt", "spatial_ref", "esri_pe_string")
_PROJ_ATTRIBUTES = (
    *("proj4", "proj4_params", "proj_params", "proj4string", "proj4_string", "proj4text", "proj"),
    "epsg_code",
)
_CENTRAL_MERIDIAN = ("longitude_of_central_meridian", "longitude_of_projection_origin")
_ORIGIN_LONGITUDE = _CENTRAL_MERIDIAN[::-1]
_ORIGIN_LATITUDE = "latitude_of_projection_origin"
_SCALE = ("scale_factor_at_projection_origin", "scale_factor_at_central_meridian")
_AZIMUTHAL = {
    "azimuthal_equidistant": "aeqd",
    "lambert_azimuthal_equal_area": "laea",
    "orthographic": "ortho",
}
_CONIC = {"albers_conical_equal_area": "aea", "lambert_conformal_conic": "lcc"}
_CYLINDRICAL = {"lambert_cylindrical_equal_area": "cea", "mercator": "merc"}
_ROTATED = "rotated_latitude_longitude"
_USUAL_EARTH: Parameters = {"ellps": "WGS84"}
_PLAIN = ("", "latitude_longitude")
_SEMI_AXES = ("semi_major_axis", "semi_minor_axis")
_SURVEY_FOOT = 1200 / 3937  # m
_PYART_RADIUS = 6_370_997.0  # m
_LEAST_STEP_WITHOUT_UNITS = 100  # a grid in km has smaller numbers


@dataclass(frozen=True)
class GridMapping:
    """A projection, and what is needed to place a file's x and y on it."""

    projection: Projection
    false_origin: tuple[float, float] = (0, 0)  # in the axes' own units
    has_own_unit: bool = False  # as a whole CRS has, and CF's attributes have not

    def metres(self, axis: xr.DataArray, index: int) -> Floats:
        """Convert x, whose `index` is 0, or y."""
        values = axis.values.astype(np.float64)
        return (values - self.false_origin[index]) * self._unit_of(axis, values)

    def _unit_of(self, axis: xr.DataArray, values: Floats) -> float:
        units, projection = attribute(axis, "units"), self.projection
        degrees = degrees_in(units)
        if projection.angular:
            size = projection.metres * degrees if degrees else None
            if units in ("", "1"):
                size = projection.metres
        elif degrees and projection.satellite_height:  # the angles at which it scans
            size = math.radians(degrees) * projection.satellite_height
        elif re.fullmatch(r"us[ _-]?(survey[ _]?)?f(oo|ee)?t|foot_us|ftus", units.lower()):
            size = _SURVEY_FOOT
        elif not units and self.has_own_unit:
            coarse = np.abs(np.diff(values)).min(initial=np.inf) >= _LEAST_STEP_WITHOUT_UNITS
            size = projection.metres if coarse else None
        else:
            size = metres_in(re.sub(r"^(\d+)(?=k?m)", r"\1 ", units))
        if size:
            return size
        stated = f"is in {units!r:.30}" if units else "has no units"
        wanted = "'degrees'" if projection.angular else "a length, such as 'm' or 'km'"
        raise Unusable(
            f"its axis {axis.name!r} {stated}, so its place on the {projection.name} projection "
            f"is unknown; set its units to {wanted}"
        )


def degrees_in(units: str) -> float | None:
    """Return the size of an angle, or None for other units."""
    if radians := re.fullmatch(r"(micro|u|µ|milli|m)?rad(ians?)?", units.lower()):
        share = {None: 1, "milli": 1e-3, "m": 1e-3}.get(radians[1], 1e-6)
        return math.degrees(share)
    return 1.0 if re.match(r"(decimal[ _])?deg|°", units.lower()) else None


def is_mapping(variable: xr.Variable) -> bool:
    return any(name in variable.attrs for name in ("grid_mapping_name", *_WKT_ATTRIBUTES))


def is_rotated(mapping: xr.DataArray) -> bool:
    return attribute(mapping, "grid_mapping_name") == _ROTATED


def mapping_name(variable: xr.DataArray, axes: set[Hashable]) -> str:
    """Return the name of the mapping that a variable gives for some coordinates, or ""."""
    text = attribute(variable, "grid_mapping")
    if ":" not in text:
        return text
    # The extended form is "first: x y second: lat lon".
    parts = re.split(r"(\S+?)\s*:", text)
    listed = zip(parts[1::2], parts[2::2], strict=True)
    return next(
        (name for name, names in listed if axes & {*names.split()} or not names.strip()), ""
    )


def prime_meridian(mapping: xr.DataArray) -> float:
    """Return the longitude, east of Greenwich, from which a mapping counts its own."""
    try:
        return _Attributes(mapping.attrs).prime_meridian()
    except Unusable as reason:
        raise Unusable(f"its grid_mapping {mapping.name!r} {reason}") from None


def read_mapping(mapping: xr.DataArray, dataset: xr.Dataset) -> GridMapping:
    given = dict(mapping.attrs)
    pyart = dataset.variables.get("projection")
    if pyart is not None and attribute(pyart, "proj") == "pyart_aeqd":
        # Py-ART computes on a sphere, and writes a flattening beside its radius.
        given |= {"semi_major_axis": pyart.attrs.get("R", _PYART_RADIUS), "inverse_flattening": 0}
    try:
        return _read(tuple((str(k), tuple(np.ravel(v).tolist())) for k, v in given.items()))
    except Unusable as reason:
        raise Unusable(f"its grid_mapping {mapping.name!r} {reason}") from None


@lru_cache(maxsize=16)
def _read(items: tuple[tuple[str, tuple[object, ...]], ...]) -> GridMapping:
    """WKT says the most, then CF's attributes if they give the Earth's shape, then PROJ's text."""
    given = _Attributes({name: values[0] if len(values) == 1 else values for name, values in items})
    if whole := given.whole_crs(_WKT_ATTRIBUTES):
        return whole
    try:
        parameters, earth = _parameters(given), given.earth()
    except Unusable:
        if whole := given.whole_crs(_PROJ_ATTRIBUTES):
            return whole
        raise
    if parameters["proj"] == "ob_tran":
        earth = {"R": earth.get("R", 6_371_229)}  # turning a pole takes no account of the shape
    elif not earth and (whole := given.whole_crs(_PROJ_ATTRIBUTES)):
        earth = _shape_of(whole.projection.crs.ellipsoid)
    for longitude in parameters.keys() & {"lon_0", "lonc"}:
        parameters[longitude] = float(parameters[longitude]) + given.prime_meridian()
    try:
        projection = Projection(parameters | (earth or _USUAL_EARTH))
    except ArgumentError:
        raise Unusable("has parameters that make no projection") from None
    easting = given.number("false_easting", default=0)
    return GridMapping(projection, (easting, given.number("false_northing", default=0)))


class _Attributes:
    def __init__(self, given: Mapping[Hashable, object]) -> None:
        self._given = given

    def text(self, name: str) -> str:
        text = str(self._given.get(name, "")).strip()
        return "" if text.lower() in ("unknown", "undefined") else text

    def numbers(self, name: str) -> list[float]:
        numbers = numbers_of(self._given.get(name))
        if self.text(name) and not (len(numbers) and np.isfinite(numbers).all()):
            raise Unusable(f"has no number in {name}")
        return [float(number) for number in numbers]

    def number(self, *names: str, default: float | None = None) -> float:
        """Return the first of these attributes that is there."""
        for name in names:
            if numbers := self.numbers(name):
                return numbers[0]
        if default is None:
            raise Unusable(f"lacks {names[0]}")
        return default

    def whole_crs(self, names: tuple[str, ...]) -> GridMapping | None:
        for text in filter(None, map(self.text, names)):
            with suppress(ArgumentError):
                projection = Projection(text)
                if projection.name != "lon/lat" or self.text("grid_mapping_name") in _PLAIN:
                    return GridMapping(projection, has_own_unit=True)
        return None

    def earth(self) -> Parameters:
        """Return the Earth's shape, or nothing if it is not given. Numbers go before names."""
        radius, major, minor = map(self._length, ("earth_radius", *_SEMI_AXES))
        inverse_flattening = self.number("inverse_flattening", default=0)
        if major and inverse_flattening > 1:
            return {"a": major, "rf": inverse_flattening}
        if major and minor and major != minor:
            return {"a": major, "b": minor}
        if minor and inverse_flattening > 1:
            return {"a": minor / (1 - 1 / inverse_flattening), "b": minor}
        if inverse_flattening and not radius:
            raise Unusable("has an inverse_flattening that gives no shape of the Earth")
        if radius or major:
            return {"R": radius or major}
        return self._named_earth()

    def _length(self, name: str) -> float:
        length = self.number(name, default=0)
        if 6300 < length < 6400:  # no planet's radius in metres, and the Earth's in km
            return 1000 * length
        if length and length < 1e5:
            raise Unusable(f"has a {name} of {length:g} m")
        return length

    def _named_earth(self) -> Parameters:
        import pyproj

        names = ("reference_ellipsoid_name", "horizontal_datum_name", "geographic_crs_name")
        readers = (
            pyproj.crs.Ellipsoid.from_name,
            lambda name: pyproj.crs.Datum.from_name(name).ellipsoid,
            lambda name: pyproj.CRS(name).ellipsoid,
        )
        for name, read in zip(map(self.text, names), readers, strict=True):
            with suppress(pyproj.exceptions.CRSError):
                if name and (ellipsoid := read(name)):
                    return _shape_of(ellipsoid)
        if unknown := self.text(names[0]):
            raise Unusable(f"names the unknown ellipsoid {unknown!r:.40}; give semi_major_axis")
        return {}

    def prime_meridian(self) -> float:
        name = self.text("prime_meridian_name")
        if self.numbers("longitude_of_prime_meridian") or name.lower() in ("", "greenwich"):
            return self.number("longitude_of_prime_meridian", default=0)
        import pyproj

        try:
            meridian = pyproj.crs.PrimeMeridian.from_name(name)
        except pyproj.exceptions.CRSError:
            raise Unusable(f"names the unknown prime meridian {name!r:.40}") from None
        return math.degrees(meridian.longitude * float(meridian.unit_conversion_factor))


def _shape_of(ellipsoid: "Ellipsoid | None") -> Parameters:
    if ellipsoid is None:
        return {}
    return {"a": ellipsoid.semi_major_metre, "b": ellipsoid.semi_minor_metre}


def _parameters(given: _Attributes) -> Parameters:
    """Return the projection without its false origin and the Earth's shape."""
    name = given.text("grid_mapping_name").lower()
    if name in _CONIC:
        return _conic(given, _CONIC[name])
    if name in _CYLINDRICAL:
        meridian = given.number(*_CENTRAL_MERIDIAN)
        return {"proj": _CYLINDRICAL[name], "lon_0": meridian, **_scale(given)}
    if name in _AZIMUTHAL:
        return {"proj": _AZIMUTHAL[name], **_origin(given)}
    match name:
        case "stereographic":
            return {"proj": "stere", **_origin(given), "k_0": given.number(*_SCALE, default=1)}
        case "polar_stereographic":
            return _polar(given)
        case "transverse_mercator":
            scale = given.number(*_SCALE[::-1], default=1)
            return {"proj": "tmerc", **_origin(given, _CENTRAL_MERIDIAN), "k_0": scale}
        case "oblique_mercator":  # as in PROJ, y points north at the origin
            azimuth = given.number("azimuth_of_central_line")
            return {
                "proj": "omerc",
                "lonc": given.number(*_ORIGIN_LONGITUDE),
                "lat_0": given.number(_ORIGIN_LATITUDE),
                "alpha": azimuth,
                "gamma": given.number("rectified_grid_angle", default=azimuth),
                "k_0": given.number(*_SCALE, default=1),
            }
        case "sinusoidal":
            return {"proj": "sinu", "lon_0": given.number(*_ORIGIN_LONGITUDE)}
        case "geostationary":
            return _geostationary(given)
        case "vertical_perspective":
            return {
                "proj": "nsper",
                **_origin(given),
                "h": given.number("perspective_point_height"),
            }
        case "rotated_latitude_longitude":
            return {
                "proj": "ob_tran",
                "o_proj": "longlat",
                "o_lat_p": given.number("grid_north_pole_latitude"),
                "o_lon_p": given.number("north_pole_grid_longitude", default=0),
                "lon_0": given.number("grid_north_pole_longitude") + 180,
            }
        case "latitude_longitude":
            return {"proj": "longlat"}
    raise Unusable("describes no known projection")


def _origin(given: _Attributes, longitudes: tuple[str, ...] = _ORIGIN_LONGITUDE) -> Parameters:
    return {"lon_0": given.number(*longitudes), "lat_0": given.number(_ORIGIN_LATITUDE)}


def _scale(given: _Attributes) -> Parameters:
    if parallel := given.number("standard_parallel", default=0):
        return {"lat_ts": abs(parallel)}
    return {"k_0": given.number(*_SCALE, default=1)}


def _conic(given: _Attributes, kind: str) -> Parameters:
    first, second = given.number("standard_parallel"), given.numbers("standard_parallel")[-1]
    parameters: Parameters = {
        "proj": kind,
        "lon_0": given.number(*_CENTRAL_MERIDIAN),
        "lat_0": given.number(_ORIGIN_LATITUDE, default=first if first == second else None),
        "lat_1": first,
        "lat_2": second,
    }
    if kind == "lcc" and (scale := given.number(*_SCALE, default=1)) != 1:
        parameters["k_0"] = scale
    return parameters


def _polar(given: _Attributes) -> Parameters:
    parallel = given.number("standard_parallel", default=0)
    latitude = given.number(_ORIGIN_LATITUDE, default=parallel or None)
    if abs(latitude) != 90 and not (parallel and latitude == parallel):
        raise Unusable(f"has a {_ORIGIN_LATITUDE} of {latitude:g}, which is no pole")
    longitude = given.number("straight_vertical_longitude_from_pole", *_ORIGIN_LONGITUDE)
    origin: Parameters = {"proj": "stere", "lon_0": longitude, "lat_0": math.copysign(90, latitude)}
    if parallel:
        return origin | {"lat_ts": math.copysign(parallel, latitude)}
    if not given.numbers(_SCALE[0]):
        raise Unusable(f"lacks standard_parallel or {_SCALE[0]}")
    return origin | {"k_0": given.number(_SCALE[0])}


def _geostationary(given: _Attributes) -> Parameters:
    other = {"x": "y", "y": "x"}
    sweep = given.text("sweep_angle_axis").lower() or other.get(
        given.text("fixed_angle_axis").lower()
    )
    if sweep is None or sweep not in other:
        raise Unusable("lacks a sweep_angle_axis of 'x' or 'y'")
    if given.number(_ORIGIN_LATITUDE, default=0):
        raise Unusable("puts a geostationary satellite off the equator")
    return {
        "proj": "geos",
        "lon_0": given.number(*_ORIGIN_LONGITUDE),
        "h": given.number("perspective_point_height"),
        "sweep": sweep,
    }
