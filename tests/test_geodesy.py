import numpy as np
import pytest

from skyslice.base import geodesy, standard_atmosphere

pyproj = pytest.importorskip("pyproj")


def test_earth_fixed_positions_are_those_of_wgs84(random):
    lon, lat, height = random.uniform((-180, -90, -100), (180, 90, 1e6), (200, 3)).T
    expected = pyproj.Transformer.from_crs(4979, 4978, always_xy=True).transform(lon, lat, height)
    np.testing.assert_allclose(geodesy.earth_fixed(lon, lat, height).T, expected, atol=1e-6)


def test_points_along_great_circles(random):
    sphere = pyproj.Geod(a=geodesy.EARTH_RADIUS, b=geodesy.EARTH_RADIUS)
    (lon, other_lon), (lat, other_lat) = (
        random.uniform(-180, 180, (2, 200)),
        random.uniform(-89, 89, (2, 200)),
    )
    fraction = random.random(200)
    bearing, _, length = sphere.inv(lon, lat, other_lon, other_lat)
    ends = geodesy.direction(lon, lat), geodesy.direction(other_lon, other_lat)
    expected = geodesy.direction(*sphere.fwd(lon, lat, bearing, fraction * length)[:2])
    np.testing.assert_allclose(geodesy.along_great_circle(*ends, fraction), expected, atol=1e-10)
    np.testing.assert_allclose(geodesy.angle_between(*ends) * geodesy.EARTH_RADIUS, length)


def test_the_standard_atmosphere_follows_its_formulas():
    height = np.array([-300, 0, 5000, 11_000])
    pressure = 1013.25 * (1 - 0.0065 * height / 288.15) ** (9.80665 / 287.05287 / 0.0065)
    np.testing.assert_allclose(standard_atmosphere.height_at(pressure), height, atol=0.02)
    at_20_km = pressure[-1] * np.exp(-9.80665 * 9000 / 287.05287 / 216.65)
    assert np.exp(standard_atmosphere.log_pressure_at(20_000)) == pytest.approx(at_20_km, rel=1e-6)
