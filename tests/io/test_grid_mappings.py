"""CF's grid mappings, against Snyder's formulas and rotation matrices. All data are synthetic."""

import numpy as np
import pyproj
import pytest
import xarray as xr
from numpy import cos, sin, tan

import skyslice as ss
from skyslice.fields.grid import whole
from skyslice.fields.metrics import heading

R = 6_371_229.0
LON, LAT = np.radians([12.0, 41.0])  # the place that every test looks for
LON0, LAT0 = np.radians([10.0, 40.0])
HEIGHT = 35_785_831.0
ORIGIN = {"longitude_of_projection_origin": 10.0, "latitude_of_projection_origin": 40.0}
CENTRAL = {"longitude_of_central_meridian": 10.0, "latitude_of_projection_origin": 40.0}


def lambert(first, second):
    first, second = np.radians([first, second])

    def stretch(lat):
        return tan(np.pi / 4 + lat / 2)

    n = sin(first)
    if first != second:
        n = np.log(cos(first) / cos(second)) / np.log(stretch(second) / stretch(first))
    rho, rho0 = (R * cos(first) / n * (stretch(first) / stretch(lat)) ** n for lat in (LAT, LAT0))
    return rho * sin(n * (LON - LON0)), rho0 - rho * cos(n * (LON - LON0))


def albers(first, second):
    first, second = np.radians([first, second])
    n = (sin(first) + sin(second)) / 2
    c = cos(first) ** 2 + 2 * n * sin(first)
    rho, rho0 = (R * np.sqrt(c - 2 * n * sin(lat)) / n for lat in (LAT, LAT0))
    return rho * sin(n * (LON - LON0)), rho0 - rho * cos(n * (LON - LON0))


def seen_from(lat0):
    """The place's unit vector: east, north and up at the origin."""
    return (
        cos(LAT) * sin(LON - LON0),
        cos(lat0) * sin(LAT) - sin(lat0) * cos(LAT) * cos(LON - LON0),
        sin(lat0) * sin(LAT) + cos(lat0) * cos(LAT) * cos(LON - LON0),
    )


def azimuthal(scale, lat0=LAT0):
    east, north, up = seen_from(lat0)
    return R * scale(up) * east, R * scale(up) * north


def oblique_mercator(azimuth, scale):
    (east, north, up), turn = seen_from(LAT0), np.radians(azimuth)
    ahead, right = east * sin(turn) + north * cos(turn), east * cos(turn) - north * sin(turn)
    u, v = R * scale * np.arctan2(ahead, up), R * scale * np.arctanh(right)
    return u * sin(turn) + v * cos(turn), u * cos(turn) - v * sin(turn)


def scan_angles(sweep):
    east, north, up = (R * part for part in seen_from(0))
    down = R + HEIGHT - up
    if sweep == "y":
        return np.arctan(east / down), np.arctan(north / np.hypot(east, down))
    return np.arctan(east / np.hypot(north, down)), np.arctan(north / down)


def rotated(pole_lon, pole_lat, true_pole_lon):
    def unit(lon, lat):
        return np.array([cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat)])

    z = unit(*np.radians([pole_lon, pole_lat]))
    x = np.array([0, 0, 1]) - z[2] * z  # toward the true pole
    x, place = x / np.linalg.norm(x), unit(LON, LAT)
    lon = np.degrees(np.arctan2(place @ np.cross(z, x), place @ x)) + true_pole_lon
    return lon, np.degrees(np.arcsin(place @ z))


ISOMETRIC, ACROSS = np.arctanh(sin(LAT)), LON - LON0
COS30, SIN60 = cos(np.radians(30)), sin(np.radians(60))
GEOSTATIONARY = {"longitude_of_projection_origin": 10.0, "perspective_point_height": HEIGHT}
MAPPINGS = [
    ("lambert_conformal_conic", CENTRAL | {"standard_parallel": 25.0}, lambert(25, 25)),
    ("lambert_conformal_conic", CENTRAL | {"standard_parallel": [60.0, 30]}, lambert(30, 60)),
    ("lambert_conformal_conic", ORIGIN | {"standard_parallel": "30 60"}, lambert(30, 60)),
    ("albers_conical_equal_area", CENTRAL | {"standard_parallel": 25.0}, albers(25, 25)),
    ("albers_conical_equal_area", CENTRAL | {"standard_parallel": [45.0, 20]}, albers(20, 45)),
    ("azimuthal_equidistant", ORIGIN, azimuthal(lambda c: np.arccos(c) / np.sqrt(1 - c * c))),
    ("lambert_azimuthal_equal_area", ORIGIN, azimuthal(lambda c: np.sqrt(2 / (1 + c)))),
    ("orthographic", ORIGIN, azimuthal(lambda c: 1)),
    (
        "stereographic",
        ORIGIN | {"scale_factor_at_projection_origin": 0.9},
        azimuthal(lambda c: 1.8 / (1 + c)),
    ),
    (
        "vertical_perspective",
        ORIGIN | {"perspective_point_height": R},
        azimuthal(lambda c: 1 / (2 - c)),
    ),
    (
        "polar_stereographic",
        ORIGIN | {"latitude_of_projection_origin": 90.0, "standard_parallel": 60.0},
        azimuthal(lambda c: (1 + SIN60) / (1 + c), np.pi / 2),
    ),
    (
        "polar_stereographic",
        ORIGIN | {"latitude_of_projection_origin": -90.0, "standard_parallel": 60.0},
        azimuthal(lambda c: (1 + SIN60) / (1 + c), -np.pi / 2),
    ),
    (
        "polar_stereographic",
        {
            "straight_vertical_longitude_from_pole": 10.0,
            "latitude_of_projection_origin": 90.0,
            "scale_factor_at_projection_origin": 0.9,
        },
        azimuthal(lambda c: 1.8 / (1 + c), np.pi / 2),
    ),
    (
        "mercator",
        {"longitude_of_projection_origin": 10.0, "standard_parallel": 30.0},
        (R * COS30 * ACROSS, R * COS30 * ISOMETRIC),
    ),
    (
        "mercator",
        {"longitude_of_projection_origin": 10.0, "scale_factor_at_projection_origin": 0.9},
        (R * 0.9 * ACROSS, R * 0.9 * ISOMETRIC),
    ),
    (
        "lambert_cylindrical_equal_area",
        {"longitude_of_central_meridian": 10.0, "standard_parallel": 30.0},
        (R * COS30 * ACROSS, R * sin(LAT) / COS30),
    ),
    (
        "lambert_cylindrical_equal_area",
        {"longitude_of_central_meridian": 10.0, "scale_factor_at_projection_origin": 0.9},
        (R * 0.9 * ACROSS, R * sin(LAT) / 0.9),
    ),
    ("sinusoidal", {"longitude_of_projection_origin": 10.0}, (R * ACROSS * cos(LAT), R * LAT)),
    ("sinusoidal", {"longitude_of_central_meridian": 10.0}, (R * ACROSS * cos(LAT), R * LAT)),
    (
        "transverse_mercator",
        CENTRAL | {"scale_factor_at_central_meridian": 0.9},
        oblique_mercator(0, 0.9),
    ),
    (
        "oblique_mercator",
        ORIGIN | {"azimuth_of_central_line": 35.0, "scale_factor_at_projection_origin": 0.9},
        oblique_mercator(35, 0.9),
    ),
]
LAMBERT = {"grid_mapping_name": MAPPINGS[0][0], "earth_radius": R} | MAPPINGS[0][1]


def around(x, y, step, units, mapping):
    """A grid of 3×3 with (x, y) in its middle, where the field is 4."""
    steps = step * np.array([-1.0, 0, 1])
    stated = {"units": units} if units else {}
    values = ("y", "x"), np.arange(9.0).reshape(3, 3), {"grid_mapping": "crs"}
    axes = {"x": ("x", x + steps, stated), "y": ("y", y + steps, stated)}
    return xr.Dataset({"t": values, "crs": ((), 0, mapping)}, axes)


def assert_placed(dataset):
    t = ss.open_fields(dataset)["t"]
    middle = t.grid.lonlat(np.array(1.0), np.array(1.0))
    np.testing.assert_allclose(middle, [12, 41], atol=2e-6, rtol=0)
    assert t.sample(12, 41) == pytest.approx(4, abs=1e-3)


@pytest.mark.parametrize(("units", "metres"), [("m", 1), ("km", 1000), ("ft", 0.3048)])
@pytest.mark.parametrize(("name", "parameters", "place"), MAPPINGS)
def test_each_mapping_with_a_false_origin_in_the_axes_unit(name, parameters, place, units, metres):
    mapping = {"grid_mapping_name": name, "earth_radius": R} | parameters
    mapping |= {"false_easting": 400.0, "false_northing": -70.0}
    x, y = np.array(place) / metres + [400, -70]
    assert_placed(around(x, y, 5000 / metres, units, mapping))


@pytest.mark.parametrize(("units", "size"), [("rad", 1), ("microradian", 1e-6), ("m", 1 / HEIGHT)])
@pytest.mark.parametrize(
    ("axis", "sweep"), [({"sweep_angle_axis": "X"}, "x"), ({"fixed_angle_axis": "x"}, "y")]
)
def test_geostationary(axis, sweep, units, size):
    mapping = {"grid_mapping_name": "geostationary", "earth_radius": R} | GEOSTATIONARY | axis
    assert_placed(around(*np.array(scan_angles(sweep)) / size, 1e-4 / size, units, mapping))


@pytest.mark.parametrize(("units", "size"), [("degrees", 1), ("", 1), ("radians", 180 / np.pi)])
@pytest.mark.parametrize("pole", [(-170, 40, 0), (177.5, 37.5, 25), (30, -20, 180)])
def test_rotated_pole(pole, units, size):
    names = "grid_north_pole_longitude", "grid_north_pole_latitude", "north_pole_grid_longitude"
    mapping = {"grid_mapping_name": "rotated_latitude_longitude"} | dict(
        zip(names, pole, strict=True)
    )
    dataset = around(*np.array(rotated(*pole)) / size, 0.1 / size, units, mapping)
    assert_placed(dataset)
    if units == "degrees":  # whatever its axes are called
        assert_placed(dataset.rename(x="lon", y="lat"))


CLARKE = 6_378_206.4, 6_356_583.8
CLARKE_FLATTENING = CLARKE[0] / (CLARKE[0] - CLARKE[1])


@pytest.mark.parametrize(
    ("earth", "axes"),
    [
        ({"semi_major_axis": CLARKE[0], "semi_minor_axis": CLARKE[1]}, CLARKE),
        ({"semi_major_axis": CLARKE[0], "inverse_flattening": CLARKE_FLATTENING}, CLARKE),
        ({"semi_minor_axis": CLARKE[1], "inverse_flattening": CLARKE_FLATTENING}, CLARKE),
        ({"reference_ellipsoid_name": "Clarke 1866"}, CLARKE),
        ({"horizontal_datum_name": "North American Datum 1927"}, CLARKE),
        ({"proj4": "+proj=merc +lon_0=10 +ellps=clrk66"}, CLARKE),
        ({"semi_major_axis": R}, (R, R)),
        ({"semi_major_axis": R, "inverse_flattening": 0.0}, (R, R)),
        ({"earth_radius": R / 1000}, (R, R)),
        ({"earth_radius": R, "horizontal_datum_name": "WGS84"}, (R, R)),
        ({}, (6_378_137, 6_356_752.314245)),
    ],
)
def test_the_earths_shape(earth, axes):
    major, minor = axes
    e = np.sqrt(1 - (minor / major) ** 2)
    mapping = {"grid_mapping_name": "mercator", "longitude_of_projection_origin": 10.0} | earth
    y = major * (ISOMETRIC - e * np.arctanh(e * sin(LAT)))
    assert_placed(around(major * ACROSS, y, 5000, "m", mapping))


@pytest.mark.parametrize(
    "meridian", [{"longitude_of_prime_meridian": 2.33722917}, {"prime_meridian_name": "Paris"}]
)
def test_another_prime_meridian(meridian):
    mapping = LAMBERT | meridian | {"longitude_of_central_meridian": 10 - 2.33722917}
    assert_placed(around(*lambert(25, 25), 5000, "m", mapping))
    plain = around(
        12 - 2.33722917, 41, 1, "", {"grid_mapping_name": "latitude_longitude"} | meridian
    )
    assert_placed(plain)
    assert_placed(plain.rename(x="lon", y="lat"))


def test_wkt_with_its_own_units_and_meridian():
    cone = f"+proj=lcc +lat_1=25 +lat_2=25 +lat_0=40 +R={R} +x_0=400000 +units=us-ft"
    wkt = pyproj.CRS(f"{cone} +lon_0={10 - 2.33722917} +pm=paris").to_wkt()
    x, y = np.array(lambert(25, 25)) + np.array([400_000, 0])
    assert_placed(around(x / 1000, y / 1000, 5, "km", {"crs_wkt": wkt}))
    feet = 3937 / 1200
    for units in ("US_survey_foot", ""):
        assert_placed(around(x * feet, y * feet, 5000, units, {"crs_wkt": wkt}))


def test_wkt_in_grads():
    """The origin of France's Lambert II is at 52 grads on the meridian of Paris."""
    mapping = {"crs_wkt": pyproj.CRS("EPSG:27572").to_wkt()}
    t = ss.open_fields(around(600_000, 2_200_000, 5000, "m", mapping))["t"]
    assert t.sample(2.33722917, 46.8) == pytest.approx(4, abs=1e-3)


def test_attributes_stand_in_for_broken_wkt():
    assert_placed(around(*lambert(25, 25), 5000, "m", LAMBERT | {"crs_wkt": "PROJCS[oops"}))


@pytest.mark.parametrize("text", ["wgs: lat lon crs: x y", "crs: y x wgs: lat lon"])
def test_the_extended_form(text):
    dataset = around(*lambert(25, 25), 5000, "m", LAMBERT)
    dataset["wgs"] = (), 0, {"grid_mapping_name": "latitude_longitude"}
    dataset["t"].attrs["grid_mapping"] = text
    assert_placed(dataset)


def without(name):
    return {key: value for key, value in LAMBERT.items() if key != name}


@pytest.mark.parametrize(
    ("units", "mapping", "cause"),
    [
        ("", LAMBERT, "'x' has no units"),
        ("furlong", LAMBERT, "'x' is in 'furlong'"),
        ("rad", LAMBERT, "'x' is in 'rad'"),
        ("", {"crs_wkt": pyproj.CRS("EPSG:3413").to_wkt()}, "'x' has no units"),
        ("km", without("longitude_of_central_meridian"), "lacks longitude_of_central_meridian"),
        ("km", without("standard_parallel"), "lacks standard_parallel"),
        ("km", LAMBERT | {"false_easting": "unknown east"}, "no number in false_easting"),
        ("km", LAMBERT | {"standard_parallel": [30.0, -30]}, "make no projection"),
        ("km", LAMBERT | {"grid_mapping_name": "armadillo"}, "no known projection"),
        ("km", LAMBERT | {"grid_mapping_name": "polar_stereographic"}, "no pole"),
    ],
)
def test_an_unknown_place_is_refused_with_the_cause(units, mapping, cause):
    assert cause in ss.open_fields(around(100, 100, 5, units, mapping)).unusable["t"]


def test_py_arts_grid_lies_on_a_sphere():
    mapping = {"grid_mapping_name": "azimuthal_equidistant", "inverse_flattening": 298.25}
    place = np.array(MAPPINGS[5][2]) * 6_370_997 / R
    dataset = around(*place, 1000, "m", mapping | ORIGIN | {"semi_major_axis": 6_370_997.0})
    assert_placed(dataset.assign(projection=((), 1, {"proj": "pyart_aeqd"})))


@pytest.mark.parametrize("earth", [{"earth_radius": R}, {"reference_ellipsoid_name": "WGS 84"}])
def test_the_heading_of_a_coarse_cone_is_exact_up_to_its_edges(earth):
    grid = ss.open_fields(around(2e6, 1e6, 8e5, "m", without("earth_radius") | earth))["t"].grid
    lon = grid.lonlat(np.arange(3.0), np.arange(3.0)[:, None])[0]
    cosine, sine = heading(grid, whole(grid))
    expected = -sin(np.radians(25)) * (lon - 10)
    np.testing.assert_allclose(np.degrees(np.arctan2(sine, cosine)), expected, atol=1e-4)
