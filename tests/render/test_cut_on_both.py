"""The CPU and the GPU cut a field alike."""

import pytest
from analytic import at, dataset
from cut_samples import KINDS, cut, noise
from numpy.testing import assert_allclose

import skyslice as ss
from skyslice.fields.grid import whole


def on_gpu(section, field):
    return section.values()[field.name]


def assert_same_wall(section, field):
    expected, found = on_gpu(section, field), cut(field, section.columns)
    assert expected.notnull().any() and expected.isnull().any()
    assert_allclose(found.above_ground(), expected, atol=2e-4)
    placed = expected["pressure"].notnull().values
    assert_allclose(found.pressures[placed] / 100, expected["pressure"].values[placed], rtol=1e-6)
    assert_allclose(found.surface_pressure / 100, expected["surface_pressure"], rtol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_levels(kind, random):
    field = noise(kind, random)[0]
    level = ss.HorizontalSection(500, field)
    for level.pressure in (10, 50, 1000, *random.uniform(20, 1030, 6)):
        found = cut(field, whole(field.grid), level.pressure)
        assert_allclose(found.values, on_gpu(level, field), atol=2e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_walls_that_leave_the_grid(kind, random):
    field = noise(kind, random)[0]
    path = [(-2, 41), *random.uniform((0, 40), (10, 48), (3, 2))]
    assert_same_wall(ss.VerticalSection(path, field, spacing=20_000), field)


def test_a_curtain_that_outlasts_the_data_and_the_wind_across_it(random):
    u, v = random.normal(0, 20, (2, 3, 6, 26, 41))
    wind = ss.open_fields(dataset(u=u, v=v, ps=lambda lat, lon: 950 + 2 * lon)).wind
    track = ss.Tracks.from_arrays(at([1, 7, 14]), lon=[-30, 0, 30], lat=[30, 60, 40], pressure=400)
    for field in (wind.u, wind.across_path):
        assert_same_wall(ss.VerticalSection(track, field), field)
