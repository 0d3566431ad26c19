"""`on_grid`, and arithmetic across grids. All data are synthetic."""

import pickle

import numpy as np
import pyproj
import pytest
import xarray as xr
from analytic import at, dataset, plane
from mesh_fields import fields_on, mesh_of, rotation
from synthetic_data import hybrid, isobaric

import skyslice as ss
from skyslice.fields.grid import LonLatGrid, Window, whole
from skyslice.fields.metrics import places_of
from skyslice.fields.source import Step

BLENDING = 0.04  # m/s. Twelve cells from the pole, plain blending is short by 30 / (8 × 12²)
POLAR = {
    "grid_mapping_name": "polar_stereographic",
    "straight_vertical_longitude_from_pole": -30.0,
    "latitude_of_projection_origin": 90.0,
    "standard_parallel": 60.0,
    "earth_radius": 6_371_000.0,
}


def across_the_pole(lon, lat):
    """East and north components of a solid-body rotation about the axis through 0°E 0°N."""
    lon, lat = np.radians(lon), np.radians(lat)
    return -30 * np.sin(lat) * np.cos(lon), 30 * np.sin(lon) + 0 * lat


def polar_model(names=("x_wind", "y_wind"), **options):
    """That rotation along the axes of a polar stereographic grid."""
    axis = np.arange(-20, 21) * 100e3 + 30e3
    crs = pyproj.CRS.from_cf(POLAR)
    lon, lat = pyproj.Proj(crs)(*np.meshgrid(axis, axis), inverse=True)
    east, north = across_the_pole(lon, lat)
    along = (east + 1j * north) * np.exp(1j * np.radians(lon + 30))
    data = xr.Dataset(coords={"level": ("level", [300.0, 700.0], {"units": "hPa"})})
    for name in "xy":
        data[name] = name, axis, {"standard_name": f"projection_{name}_coordinate", "units": "m"}
    data["crs"] = (), 0, POLAR
    for name, standard_name, values in zip("uv", names, (along.real, along.imag), strict=True):
        words = {"units": "m s-1", "grid_mapping": "crs"}
        words |= {"standard_name": standard_name} if standard_name else {}
        data[name] = ("level", "y", "x"), np.stack([values, values]), words
    return ss.open_fields(data, **options)


@pytest.fixture(scope="module")
def arctic():
    parts = {
        "uv"[k]: lambda hours, p, lat, lon, k=k: across_the_pole(lon, lat)[k] for k in range(2)
    }
    axes = {"lat": np.arange(65.0, 90.1, 0.5), "lon": np.arange(0.0, 360, 2)}
    return ss.open_fields(dataset((0,), (300, 700), **axes, **parts))


def points_of(field):
    return places_of(field.grid, whole(field.grid))


def test_a_field_on_another_grid_is_its_sample_at_those_points(random):
    b = ss.open_fields(hybrid(random)[0])["t"]
    a = ss.open_fields(isobaric(0, lon=np.arange(-3, 9, 0.7), lat=np.arange(42, 52, 0.6)))["t"]
    moved, (lon, lat) = b.on_grid(a), points_of(a)
    assert (moved.grid, moved.levels, moved.name) == (a.grid, b.levels, "t")
    for pressure in (300, 850):
        expected = b.sample(lon, lat, pressure)
        assert np.isnan(expected).any() and np.isfinite(expected).any()
        np.testing.assert_allclose(moved.sample(lon, lat, pressure), expected, atol=2e-3)


def test_many_places_are_blended_as_few_are(random):
    b = ss.open_fields(hybrid(random)[0])["t"]
    a = ss.open_fields(isobaric(0, lon=np.linspace(-1, 9, 300), lat=np.linspace(41, 47, 200)))["t"]
    lon, lat = (axis[::17, ::13] for axis in points_of(a))
    expected = b.sample(lon, lat, 500)
    np.testing.assert_allclose(b.on_grid(a).sample(lon, lat, 500), expected, atol=2e-3)


def test_a_difference_has_the_first_grid_and_the_shared_times():
    a = ss.open_fields(dataset(t=plane))["t"]
    axes = {"lat": np.arange(30.0, 80, 3), "lon": np.arange(-21.0, 60, 3)}
    warmer = dataset((6, 12, 18), (250, 600, 925), **axes, t=lambda *at: plane(*at) + 2)
    difference = a - ss.open_fields(warmer)["t"].to("°C")
    assert (difference.grid, difference.units, difference.difference) == (a.grid, "K", True)
    assert difference.times == a.times[1:]
    values = difference.sel(time=at(12)).sample([0.3, -30, 0], [50.1, 50, 25], 500)
    np.testing.assert_allclose(values, [-2, np.nan, np.nan], atol=1e-4)


def test_a_difference_is_missing_under_either_ground(random):
    a, pressures = hybrid(random)
    a["t"][:] = 20 * np.log(pressures)
    a = ss.open_fields(a)["t"]
    levels, axes = (200, 500, 700, 1050), {"lon": np.arange(-1, 12, 0.5)}
    values = 20 * np.log(levels)[:, None, None] - 1
    b = ss.open_fields(isobaric(values, levels, surface=60_000.0, **axes))["t"]
    for difference, expected in ((a - b, 1), (b - a, -1)):
        np.testing.assert_allclose(difference.sample(5, 44, 450), expected, atol=1e-4)
        assert np.isnan(difference.sample(5, 44, 650))


def test_components_along_a_grid_are_turned_before_they_are_compared(arctic):
    polar = polar_model()
    assert polar["u"].along_grid
    for name in "uv":
        one, other = arctic[name], polar[name]
        for difference in (
            one - other,
            one - polar.wind.u if name == "u" else one - polar["v_true"],
            one - other.to("kt").sel(),
            one - other.on_grid(one),
        ):
            values = difference.sample(*points_of(one), 500)
            assert np.isfinite(values[-1]).all() and np.nanmax(np.abs(values)) < BLENDING
        for difference in (other - one, other - one.on_grid(other), abs(other) - abs(one)):
            assert not difference.along_grid
            assert np.nanmax(np.abs(difference.sample(*points_of(other), 500))) < 0.3


def test_a_wind_on_another_grid_is_right_at_the_pole(arctic):
    polar, places = polar_model(), points_of(arctic["u"])
    wind = ss.Wind(polar["u"], polar["v"]).on_grid(arctic.wind)
    found = np.array(wind.sample(*places, 500))
    np.testing.assert_allclose(found, polar.wind.sample(*places, 500), atol=1e-4)
    assert np.isfinite(found[:, -1]).all()
    assert np.nanmax(np.abs(found - across_the_pole(*places))) < BLENDING


def test_a_wind_of_unknown_direction_is_not_compared(arctic):
    with pytest.raises(ss.UnknownNameError, match="winds="):
        arctic["u"] - polar_model(names=("", ""))["u"]
    with pytest.raises(ss.ArgumentError, match="takes a field"):
        arctic["u"].on_grid(arctic)


def test_only_what_is_needed_is_read_and_weights_are_found_once(monkeypatch):
    axes = {"lat": np.arange(-80.0, 80.1, 0.5), "lon": np.arange(0.0, 360, 0.5)}
    b = ss.open_fields(dataset((0, 6), (300, 700), **axes, t=250, gh=5000))
    a = ss.open_fields(dataset((0, 6), t=250, lat=np.arange(40.0, 50), lon=np.arange(-5.0, 5)))["t"]
    windows, searches = [], []
    read, weights_at = type(b["t"].source).read, LonLatGrid.weights_at
    monkeypatch.setattr(
        type(b["t"].source), "read", lambda *given: windows.append(given[-1]) or read(*given)
    )
    monkeypatch.setattr(
        LonLatGrid, "weights_at", lambda *given: searches.append(1) or weights_at(*given)
    )
    moved = [b[name].on_grid(a) for name in ("t", "gh")]
    assert not windows and not searches
    for field in moved:
        for time in range(2):
            field.read(Step(field.source, time, 0))
    assert len(searches) == 1 and len(windows) == 4
    assert all(window.rows * window.columns <= 128 * 128 for window in windows)
    part = moved[0].source.of_levels(1, 2).read(0, 0, Window(2, 3, 4, 5))
    np.testing.assert_array_equal(part.values, np.full((1, 5, 4), 250))


def test_members_are_brought_over_before_they_are_combined():
    members = [dataset(t=lambda *at, k=k: plane(*at) + k * at[3]) for k in range(3)]
    b = ss.open_fields(xr.concat(members, xr.DataArray(range(3), dims="number", name="number")))
    a = ss.open_fields(dataset(t=0, lon=np.arange(-1.0, 8, 0.5)))["t"]
    np.testing.assert_allclose(b["t"].spread().on_grid(a).sample(0.5, 50, 500), 0.5, atol=1e-4)
    assert (a - b["t"]).members == (0, 1, 2)


def test_scene_files_and_pickles_keep_it(tmp_path):
    a, b = ss.demo_fields(5, 6), ss.demo_fields(4, 8)
    section = ss.HorizontalSection(
        500, a["t"] - b["t"], b["t"].on_grid(like=a["t"]), b.wind.on_grid(a["t"])
    )
    scene = ss.Scene()
    scene.add(section)
    scene.save(tmp_path / "scene.json")
    assert ss.load_scene(tmp_path / "scene.json").layers[0].values().equals(section.values())
    for field in section.fields:
        again = pickle.loads(pickle.dumps(field))
        assert again.sample(3, 50, 500) == field.sample(3, 50, 500)


def test_a_wind_is_sampled_at_times_round_a_pole():
    wind = fields_on(mesh_of("healpix"), (0, 6), **rotation(90)).wind
    lon = np.arange(0.0, 360, 40)
    found = wind.sample(lon, 89.8, 500, time=at([[1], [5]]))
    exact = [40 * np.cos(np.radians(lon)), -40 * np.sin(np.radians(lon))]
    np.testing.assert_allclose(found, np.stack([exact, exact], axis=1), atol=0.05)


def test_a_long_sum_across_grids(arctic):
    own, other = polar_model()["u"], arctic["u"]
    total = own
    for _ in range(200):
        total = total + own - other
    np.testing.assert_allclose(total.sample(0, 80, 500), other.sample(0, 80, 500), atol=3)


def test_single_levels_are_compared(arctic):
    difference = arctic["v"].at_level(0) - polar_model()["v"].at_level(-1)
    assert difference.levels.flat and np.abs(difference.sample([0, 77], [90, 80])).max() < BLENDING
