"""The one rule for a column, run by NumPy and compiled, on any grid and any kind of level."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from cut_samples import KINDS, Triangles, columns_at, cut, field_of, noise
from numpy.testing import assert_allclose
from processes import run_python
from synthetic_data import cut_columns

import skyslice as ss
from skyslice.base import standard_atmosphere
from skyslice.fields import columns, volume
from skyslice.fields import field as fields
from skyslice.fields.columns import Column, Coordinate
from skyslice.fields.grid import LonLatGrid, Weights, whole
from skyslice.fields.relevelling import on_levels
from skyslice.fields.vertical import HEIGHT, Levels


@pytest.fixture(params=["numpy", "compiled"])
def either_way(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(volume, "_FEW", 0)
        monkeypatch.setattr(volume, "_AT_ONCE", 22)


@pytest.mark.parametrize("kind", KINDS)
def test_levels_and_samples_match_float64(kind, either_way, random):
    field, values, pressures, ground = noise(kind, random)
    for pressure in (5, 50, 1000, *random.uniform(20, 1030, 6)):
        expected = np.where(pressure > ground, np.nan, cut_columns(values, pressures, pressure))
        assert_allclose(cut(field, whole(field.grid), pressure).values, expected, atol=1e-3)
        sampled = field.sample(field.grid.lon, field.grid.lat[:, None], pressure)
        assert_allclose(sampled, expected, atol=1e-3)


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_a_level_is_met_within_rounding_although_its_neighbours_are_missing(count, either_way):
    grid = LonLatGrid(np.arange(2.0), np.arange(2.0))
    pascals = np.geomspace(7.7, 96_230, count)
    for level, own in enumerate(pascals / 100):
        values = np.full((count, 2, 2), np.nan)
        values[level] = 3
        field = field_of(grid, Levels.isobaric(pascals), values)
        for off, expected in ((0, 3), (2e-7, 3), (-2e-7, 3), (1e-6, np.nan), (-1e-6, np.nan)):
            assert_allclose(field.sample(0.5, 0.5, own * (1 + off)), expected)
            assert_allclose(cut(field, whole(grid), own * (1 + off)).values, expected)


@pytest.mark.parametrize("kind", KINDS)
def test_a_volume_is_brought_onto_other_levels_even_under_ground(kind, random):
    (field, values, pressures, _), (other, _, targets, _) = (
        noise(kind, random),
        noise("free", random),
    )
    volumes = [each.read(each.step_at(None, None)) for each in (field, other)]
    moved = on_levels(volumes[0], field.levels, volumes[1], other.levels)
    for j, i in np.ndindex(values.shape[1:]):
        logs = np.log(targets[:, j, i]), np.log(pressures[:, j, i])
        assert_allclose(
            moved[:, j, i], np.interp(*logs, values[:, j, i], np.nan, np.nan), atol=2e-3
        )


def test_any_field_can_place_a_position_whichever_way_it_runs():
    pascals, empty = np.array([1e4, 2e4, 4e4, 8e4]), np.empty((0, 1))
    model = Coordinate(pascals, 0 * pascals, empty, False, 1.0, True)
    folded = model._replace(aloft=np.array([[4.0], [1], [3], [0]]), logarithmic=False)
    place, upper = (np.zeros((1, 3), int), np.ones((1, 3)), np.nan), np.arange(3)
    crossings = columns.position_between(Column(folded, *place), 2.0, upper, upper + 1)
    found = columns.coordinate_at(Column(model, *place), crossings)
    assert_allclose(found, pascals[:3] * 2 ** np.array([2 / 3, 1 / 2, 1 / 3]))


def linear(lon, lat, pressure):
    return 2 * lon - 3 * lat + 20 * np.log(pressure)


@pytest.mark.parametrize("large", [1, 2**30])
def test_a_linear_field_is_exact_on_triangles(large, either_way, random, monkeypatch):
    monkeypatch.setattr(fields, "LARGE", large)
    mesh, levels = Triangles(), np.array([200.0, 500, 900])
    values = linear(mesh.lon, mesh.lat, levels[:, None, None])
    field = field_of(mesh, Levels.isobaric(100 * levels), values)
    lon, lat, pressure = random.uniform((0, 40, 200), (8, 48, 900), (50, 3)).T
    lon[0] = -1
    known = np.where(lon < 0, np.nan, lon)
    assert_allclose(field.sample(lon, lat, pressure), linear(known, lat, pressure), atol=1e-5)
    path = columns_at(lon, lat)
    assert_allclose(cut(field, path).values, linear(known, lat, levels[:, None]), atol=1e-5)
    assert_allclose(cut(field, path, 333).values[0], linear(known, lat, 333), atol=1e-5)


def test_a_missing_cell_does_not_spoil_the_edge_opposite(either_way):
    field = field_of(Triangles(), Levels.isobaric([5e4]), [[[np.nan, 2, 4, np.nan]]])
    assert_allclose(field.sample([4, 8, 3], [44, 40, 44], 500), [3, 2, np.nan])


@pytest.mark.parametrize("form", ["level", "hybrid", "free"])
def test_a_field_on_heights_is_linear_in_height(form, either_way, random):
    grid = LonLatGrid(np.arange(3.0), np.arange(2.0))
    a, b = np.array([9000.0, 4000, 1000, 0]), np.array([0, 0.3, 0.8, 1]) * (form != "level")
    ground = np.broadcast_to(-100 + 400 * grid.lon, (2, 3))
    heights = a[:, None, None] + b[:, None, None] * ground
    levels = Levels(a, b, np.arange(4.0), kind=HEIGHT)
    if form == "free":
        levels = replace(levels, b=0 * b, free=True)
    field = field_of(grid, levels, 300 - heights / 100, ground, heights if levels.free else None)
    lon, height = random.uniform((0, -200), (2, 9500), (300, 2)).T
    lon[:2], height[:2] = 1, (300, 299)
    floor = np.maximum(-100 + 400 * lon, 0 if form == "level" else -100)
    expected = np.where((height >= floor) & (height <= 9000), 300 - height / 100, np.nan)
    places, step = grid.weights_at(lon, 0 * lon + 0.5), field.step_at(None, None)
    assert_allclose(field.sample_step(step, places, height, HEIGHT), expected, rtol=1e-6)
    wall = cut(field, columns_at([1, 2], [0, 1]))
    assert_allclose(wall.at_columns(0.5, [2500, 499]), [275, np.nan], rtol=1e-6)
    assert wall.extremes(float(standard_atmosphere.pressure_at(6000))) == pytest.approx((240, 297))


def test_heights_get_no_pressure(either_way):
    grid = LonLatGrid(np.arange(2.0), np.arange(2.0))
    levels = Levels(np.array([350.0, 300]), np.zeros(2), np.arange(2.0), kind=HEIGHT)
    field = field_of(grid, levels, np.broadcast_to([[[10]], [[0]]], (2, 2, 2)))
    places = Weights.of_cells(np.array([0]))
    assert field.sample_step(field.step_at(None, None), places, 320, HEIGHT) == pytest.approx([4])
    assert levels != Levels.isobaric(levels.a)
    with pytest.raises(ss.ArgumentError, match="300 to 350 m, and their pressure is unknown"):
        field.sample(0, 0, 3.2)


def test_a_picture_of_a_level_and_a_few_samples_do_not_import_numba(tmp_path):
    code = """
        import sys
        import skyslice as ss
        t, scene = ss.demo_fields(10, 4)["t"], ss.Scene()
        scene.add(ss.HorizontalSection(500, t))
        assert scene.snapshot((64, 40)).std() > 0 and t.sample(0, 50, 500) > 0
        assert "numba" not in sys.modules
    """
    run_python(code, tmp_path)


def test_a_kernel_in_another_file_follows_a_change_of_the_rule(tmp_path):
    package = tmp_path / "skyslice"
    shutil.copytree(Path(ss.__file__).parent, package, ignore=shutil.ignore_patterns("*.nb?"))
    (tmp_path / "probe.py").write_text(
        "from skyslice.fields import columns, compiled_columns\n"
        "@compiled_columns.column_kernel\n"
        "def is_under(wanted):\n"
        "    return columns.is_under(wanted, 1.0, 1.0)\n"
    )
    run_python("import probe; assert probe.is_under(2.0)", tmp_path, PYTHONPATH=str(tmp_path))
    rule = package / "fields" / "columns.py"
    rule.write_text(rule.read_text() + "\ndef is_under(wanted, ground, sense):\n    return False\n")
    run_python("import probe; assert not probe.is_under(2.0)", tmp_path, PYTHONPATH=str(tmp_path))
