"""Cuts on the CPU, against float64 calculations."""

import cProfile

import numpy as np
import pytest
import xarray as xr
from analytic import at, dataset, plane
from cut_samples import KINDS, columns_at, cut, noise, sampling_of, scattered
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RegularGridInterpolator
from synthetic_data import LAT, LON, by_level, cut_columns, hybrid, isobaric

import skyslice as ss
from skyslice.fields import field as fields
from skyslice.fields import parts
from skyslice.fields.blocks import blocks_of
from skyslice.fields.cutting import cut_values
from skyslice.fields.grid import Window, whole

WINDOW, IN_WINDOW = Window(2, 1, 6, 5), np.s_[..., 1:6, 2:8]


def bilinear(stack, columns):
    between = RegularGridInterpolator((LAT, LON), np.moveaxis(stack, (-2, -1), (0, 1)))
    return between((columns.lat, columns.lon)).T


def seconds(hours):
    return at(hours).astype("datetime64[s]").astype(float)


@pytest.mark.parametrize("kind", KINDS)
def test_a_level_is_found_in_each_column(kind, random):
    field, values, pressures, ground = noise(kind, random)
    for pressure in (5, *random.uniform(20, 1030, 8)):
        expected = np.where(pressure > ground, np.nan, cut_columns(values, pressures, pressure))
        found = cut(field, WINDOW, pressure).values
        assert found.dtype == np.float32
        assert_allclose(found, expected[IN_WINDOW], atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_window_on_every_level_is_the_volume(kind, random):
    field, values, pressures, ground = noise(kind, random)
    found = cut(field, WINDOW)
    assert_allclose(found.values, values[IN_WINDOW], rtol=1e-6)
    assert_allclose(found.pressures, 100 * pressures[IN_WINDOW], rtol=1e-6)
    assert_allclose(found.surface_pressure, 100 * ground[IN_WINDOW], rtol=1e-6)
    expected = cut_columns(values, pressures, 432)[3, 4]
    assert_allclose(found.at_places([4, 9], 43, 432), [expected, np.nan], atol=1e-3)


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("kind", KINDS)
def test_columns_are_interpolated_along_each_level_first(kind, count, random):
    field, *arrays = noise(kind, random)
    columns = scattered(random, count)
    values, pressures, ground = (bilinear(array, columns) for array in arrays)
    wall = cut(field, columns)
    assert wall.values.dtype == wall.pressures.dtype == wall.surface_pressure.dtype == np.float32
    assert_allclose(wall.values, values, rtol=1e-6)
    assert_allclose(wall.pressures, 100 * pressures, rtol=1e-6)
    assert_allclose(wall.surface_pressure, 100 * ground, rtol=1e-6)
    assert_allclose(wall.above_ground(), np.where(pressures > ground, np.nan, values), rtol=1e-6)
    for pressure in (333, 880):
        expected = cut_columns(values[:, None], pressures[:, None], pressure)
        expected[:, pressure > ground] = np.nan
        assert_allclose(cut(field, columns, pressure).values, expected, atol=1e-3)
        assert_allclose(wall.at_columns(np.arange(count), pressure), expected[0], atol=1e-3)


def test_a_cut_is_read_between_its_points_and_not_beyond_them():
    t = ss.open_fields(dataset(t=plane))["t"]
    level = cut(t, Window(20, 10, 5, 5), 600)
    assert_allclose(level.at_places([3.3, 9], 44.4), [plane(0, 600, 44.4, 3.3), np.nan], rtol=1e-6)
    wall = cut(t, columns_at([0, 10, 99], [40, 50, 50]))
    expected = [plane(0, 600, 42.5, 2.5), plane(0, 600, 50, 10), *[np.nan] * 4]
    assert_allclose(wall.at_columns([0.25, 1, 1.5, -1, 3, np.nan], 600), expected, rtol=1e-6)
    with pytest.raises(ss.ArgumentError, match="Give a pressure"):
        wall.at_columns(0)


def test_a_window_goes_round_the_seam_of_a_global_grid():
    lon = np.arange(0.0, 360, 10)
    t = ss.open_fields(isobaric(lon, lon=lon))["t"]
    for field, pressure in ((t, 700), (t.at_level(0), None)):
        found = cut(field, Window(34, 0, 4, 2), pressure)
        assert found.values.tolist() == [[340, 350, 0, 10]] * 2


def test_the_extremes_of_a_wall_are_at_its_top_and_on_the_ground():
    levels = 1000, 700, 400, 100
    t = ss.open_fields(isobaric(by_level(*np.log(levels)), levels, surface=90_000.0))["t"]
    wall = cut(t, columns_at([1, 2, 50], [44, 44, 44]))
    assert wall.extremes(250) == pytest.approx(np.log([250, 900]))
    assert wall.extremes(50) == pytest.approx(np.log([100, 900]))
    assert wall.extremes(950) is None
    assert cut(t, WINDOW, 500).extremes(600) == pytest.approx(np.log([500, 500]))
    assert cut(t, WINDOW, 950).extremes(100) is None


def test_a_curtain_is_blended_in_time_and_missing_outside_it():
    t = ss.open_fields(dataset(t=plane, ps=lambda lat, lon: 1010 + 0 * lat))["t"]
    hours, lon = np.array([-1, 0, 2.5, 6, 11, 13]), np.linspace(-9, 9, 6)
    columns = columns_at(lon, 45 + lon, seconds(hours))
    known = np.where((hours < 0) | (hours > 12), np.nan, hours)
    curtain = cut(t, columns)
    assert_allclose(curtain.values, plane(known, t.levels.labels[:, None], 45 + lon, lon), 1e-6)
    assert_allclose(curtain.surface_pressure, 101_000 + 0 * known)
    assert_array_equal(curtain.pressures[:, 0], t.levels.a)
    assert_allclose(cut(t, columns, 600).values[0], plane(known, 600, 45 + lon, lon), 1e-6)
    assert cut(t, columns_at([0, 1], [45, 45], seconds([20, 21]))) is None
    assert cut_values(sampling_of(t, columns)._replace(step=None)) is None


def test_the_wind_along_and_across_a_path():
    wind = ss.open_fields(dataset(u=3.0, v=4.0)).wind
    northward = columns_at([5, 5, 5], [40, 41, 42])
    assert_allclose(cut(wind.along_path, northward).values, 4, atol=1e-5)
    assert_allclose(cut(wind.across_path, northward, 600).values, [[-3] * 3], atol=1e-5)
    with pytest.raises(ss.ArgumentError, match="needs a path"):
        cut(wind.along_path, columns_at([5], [40]))


def test_members_are_cut_before_they_are_combined(random):
    members = [hybrid(random) for _ in range(3)]
    joined = xr.concat([data for data, _ in members], "member", data_vars=["t", "ps"])
    spread = ss.open_fields(joined.assign_coords(member=[0, 1, 2]))["t"].spread()
    levels = [cut_columns(data["t"].values, pressures, 500) for data, pressures in members]
    expected = np.std(levels, axis=0, ddof=1)
    assert_allclose(cut(spread, WINDOW, 500).values, expected[IN_WINDOW], atol=1e-3)
    on_points = columns_at(LON, np.full(len(LON), LAT[2]))
    assert_allclose(cut(spread, on_points, 500).values[0], expected[2], atol=1e-3)


@pytest.mark.parametrize("large", [1, 2**30])
def test_a_field_that_is_read_in_parts_gives_the_same(large, random, monkeypatch):
    data, columns = hybrid(random)[0], scattered(random, 9)
    cuts = (WINDOW, 640), (columns, None), (columns, 640)
    expected = [cut(ss.open_fields(data)["t"], *each).values for each in cuts]
    monkeypatch.setattr(parts, "WORTH_PARTING", 1)
    monkeypatch.setattr(fields, "LARGE", large)
    for each, values in zip(cuts, expected, strict=True):
        assert_allclose(cut(ss.open_fields(data)["t"], *each).values, values, atol=1e-3)


def test_a_first_level_reads_a_few_levels_and_one_that_moves_reads_all(random, monkeypatch):
    monkeypatch.setattr(parts, "WORTH_PARTING", 1)
    t = ss.open_fields(hybrid(random)[0])["t"]
    (first,) = blocks_of(sampling_of(t, WINDOW, 300))
    assert len(first.field.levels) < len(t.levels)
    assert first.rest.key == (t.step_at(None, None), whole(t.grid))
    assert blocks_of(sampling_of(t, WINDOW, 310)) == [first.rest]
    assert blocks_of(sampling_of(t, WINDOW, 300)) == [first]
    assert blocks_of(sampling_of(t, WINDOW, 300), lambda key: True) == [first.rest]


@pytest.mark.parametrize("places", [(WINDOW, 400), (columns_at([0, 1], [44, 45]), None)])
def test_the_blocks_of_a_whole_field_take_few_calls(places, monkeypatch):
    monkeypatch.setattr(parts, "WORTH_PARTING", 1)
    t = ss.open_fields(dataset(t=plane))["t"]
    blocks_of(sampling_of(t, WINDOW, 500))
    sampling, profile = sampling_of(t, *places), cProfile.Profile()
    profile.runcall(blocks_of, sampling)
    calls = sum(entry.callcount for entry in profile.getstats()) - 1  # less the profiler's own
    assert calls <= 10
