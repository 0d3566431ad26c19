"""The triangles of isosurfaces: on the value, closed, and of the right size."""

import numpy as np
import pytest
from height_samples import hybrid_height, temperature_at
from isosurface_samples import (
    DEGREES_A_LOG,
    area_and_volume,
    ball,
    ball_on,
    open_edges,
    over_slope,
    sampled_on,
)
from mesh_samples import global_meshes
from numpy.testing import assert_allclose
from synthetic_data import hybrid, isobaric

import skyslice as ss
from skyslice.fields.isosurfaces import extraction

NEAR_EQUATOR = np.arange(-15.0, 16)


def padded(values):
    values = np.pad(values, 1)
    levels, lat, lon = np.geomspace(1000, 100, len(values)), *map(np.arange, values.shape[1:])
    return ss.open_fields(isobaric(values, levels, lon * 1.0, lat * 1.0))["t"]


def test_a_ball_has_its_area_and_volume_and_faces_outward():
    mesh = ss.Isosurface(ball((0, 0), NEAR_EQUATOR, NEAR_EQUATOR), 90).mesh()
    points = np.stack([mesh["lon"], mesh["lat"], -DEGREES_A_LOG * np.log(mesh["pressure"])], 1)
    area, volume = area_and_volume(points, mesh["triangles"].values)
    assert_allclose([area, volume], [4 * np.pi * 10**2, 4 / 3 * np.pi * 10**3], rtol=0.012)
    assert mesh["triangles"].dims == ("triangle", "corner") and mesh["lon"].dims == ("vertex",)


@pytest.mark.parametrize("centre", [(0, 10), (180, -20), (40, 90), (200, -86)])
def test_a_ball_is_closed_across_greenwich_the_date_line_and_the_poles(centre):
    field = ball(centre)
    mesh = ss.Isosurface(field, 88).mesh()
    assert not len(open_edges(mesh))
    assert mesh.sizes["vertex"] - mesh.sizes["triangle"] / 2 == 2  # Euler's number of a sphere
    assert_allclose(sampled_on(field, mesh), 88, atol=1e-5)


@pytest.mark.parametrize("value", [1, 1.5, 3])
def test_packed_noise_is_closed_also_with_the_value_on_its_nodes(value, random):
    field = padded(random.integers(0, 4, (70, 9, 10)))  # with more levels than two words hold
    mesh = ss.Isosurface(field, value).mesh()
    assert mesh.sizes["triangle"] > 10_000 and not len(open_edges(mesh))
    assert_allclose(sampled_on(field, mesh), value, atol=1e-4)


def test_vertices_lie_where_sample_gives_the_value_on_hybrid_levels(random):
    field = ss.open_fields(hybrid(random, 40)[0])["t"]
    mesh = ss.Isosurface(field, [240, 260], color=2 * field).mesh()
    assert set(mesh["value"].values) == {240, 260}
    assert_allclose(sampled_on(field, mesh), mesh["value"], atol=1e-3)
    assert_allclose(mesh[list(mesh)[-1]], 2 * mesh["value"], atol=2e-3)


def test_a_function_of_pressure_is_flat_over_sloping_ground():
    mesh = ss.Isosurface(over_slope(np.arange(40.0, 55)), 250).mesh()
    assert_allclose(mesh["pressure"], 500, rtol=1e-3)


def test_it_ends_at_missing_data_and_at_the_ground_with_no_wall():
    lon, lat = np.arange(0.0, 21), np.arange(40.0, 51)
    values = np.broadcast_to(np.array([3.0, 2, 1])[:, None, None], (3, 11, 21)).copy()
    values[:, 5, 3] = np.nan
    dataset = isobaric(values, (1000, 800, 500), lon, lat, surface=1e5 - 1000 * lon)
    mesh = ss.Isosurface(ss.open_fields(dataset)["t"], 2.5).mesh()
    assert_allclose(mesh["pressure"], np.sqrt(1000 * 800), rtol=1e-6)  # 894 hPa, at 10.6°E
    points = np.stack([mesh["lon"], mesh["lat"], 0 * mesh["lat"]], 1)
    assert area_and_volume(points, mesh["triangles"].values)[0] == pytest.approx(10 * 10 - 4)


def test_limits_and_a_cut_leave_the_right_part():
    scene, field = ss.Scene(), ball((0, 0), NEAR_EQUATOR, NEAR_EQUATOR)
    scene.add(ss.VerticalSection([(-12, 0), (0, 0), (0, 12)], field))
    surface = scene.add(ss.Isosurface(field, 90, top=300, bottom=500, region=(-6, 15, -15, 15)))
    mesh = surface.mesh()
    assert 300 <= mesh["pressure"].min() < 310 and 480 < mesh["pressure"].max() <= 500
    assert mesh["lon"].min() == -6
    surface.cut = "right"  # of a path that turns left, which leaves the north-west
    mesh = surface.mesh()
    assert mesh["lon"].max() == 0 and mesh["lat"].min() > 0
    surface.cut = "left"
    mesh = surface.mesh()
    assert not ((mesh["lon"] < -0.01) & (mesh["lat"] > 0.01)).any() and mesh["lat"].min() < -9


def test_a_value_that_is_not_reached_gives_no_triangles():
    for options in ({"value": 101}, {"value": 90, "bottom": 100}):
        mesh = ss.Isosurface(ball((0, 0), NEAR_EQUATOR, NEAR_EQUATOR), **options).mesh()
        assert dict(mesh.sizes) == {"vertex": 0, "triangle": 0, "corner": 3}


def test_too_many_triangles_are_refused(monkeypatch, random):
    monkeypatch.setattr(extraction, "MOST_TRIANGLES", 100)
    with pytest.raises(ss.ArgumentError, match=r"where t is −272\.65 °C has too many triangles"):
        ss.Isosurface(padded(random.random((5, 5, 5))), 0.5).mesh()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"field": "t"}, "must be a field"),
        ({"field": ss.demo_fields(10, 4)["msl"]}, "two levels or more"),
        ({"value": np.nan}, "finite"),
        ({"value": []}, "list of up to 8"),
        ({"value": "high"}, "number"),
        ({"color": "temperature"}, "'pressure', a field or a Fill"),
        ({"opacity": [0.5, 2]}, "from 0 to 1"),
        ({"top": 500, "bottom": 300}, "lower pressure than bottom"),
        ({"cut": "north"}, "left, right"),
        ({"region": (1, 2, 3, 4)}, "fewer than 2×2"),
    ],
)
def test_bad_arguments_are_refused(options, words):
    with pytest.raises(ss.ArgumentError, match=words):
        ss.Isosurface(**{"field": ss.demo_fields(10, 4)["t"], "value": 250} | options)


@pytest.mark.parametrize(("name", "lat"), [("spiral", 80), ("octahedral", 60)])
def test_a_ball_on_a_mesh_is_closed_and_lies_on_its_value(name, lat):
    field = ball_on(global_meshes()[name], (175, lat))
    mesh = ss.Isosurface(field, 84).mesh()
    assert not len(open_edges(mesh)) and mesh.sizes["vertex"] - mesh.sizes["triangle"] / 2 == 2
    assert_allclose(sampled_on(field, mesh), 84, atol=2e-4)


def test_a_field_on_heights_gives_heights():
    t = ss.open_fields(hybrid_height())["t"]
    mesh = ss.Isosurface(t, temperature_at(2500)).mesh()
    assert mesh.sizes["triangle"] and "pressure" not in mesh
    assert_allclose(mesh["height"], 2500, atol=0.1)


def test_a_quantity_and_a_colour_from_another_grid():
    from metpy.units import units

    t, other = ss.demo_fields(10, 8)["t"], ss.demo_fields(15, 6)["u"]
    mesh = ss.Isosurface(t, units.Quantity(-20, "degC"), color=other).mesh()
    assert_allclose(mesh["value"], 253.15)
    assert_allclose(mesh["u"], sampled_on(other.on_grid(t), mesh), atol=1e-6)
