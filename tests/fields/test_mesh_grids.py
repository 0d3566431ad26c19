"""Interpolation on meshes, against SciPy's triangulation and against formulas."""

import healpix
import numpy as np
import pytest
import xarray as xr
from mesh_samples import anywhere, centres, global_meshes, spiral
from scipy.spatial import ConvexHull

import skyslice as ss
from skyslice.base import geodesy
from skyslice.base.errors import ArgumentError
from skyslice.fields.grid import Region, whole, with_margin
from skyslice.fields.meshes import trees
from skyslice.fields.meshes.healpix_grid import HealpixGrid
from skyslice.fields.meshes.reduced import ReducedGrid
from skyslice.fields.meshes.scattered import ScatteredGrid
from skyslice.tasks import disk_cache

MESHES = global_meshes()
each_mesh = pytest.mark.parametrize("mesh", MESHES.values(), ids=MESHES)


def sampled(mesh, values, lon, lat):
    found = mesh.weights_at(*(np.ravel(each) * 1.0 for each in np.broadcast_arrays(lon, lat)))
    return np.where(found.inside, (values[found.cells] * found.weights).sum(axis=0), np.nan)


def noise(mesh):
    return np.random.default_rng(1).random(mesh.shape[1])


@each_mesh
def test_values_are_exact_at_the_centres(mesh):
    assert np.array_equal(sampled(mesh, noise(mesh), *centres(mesh)), noise(mesh))


@each_mesh
def test_a_smooth_field_is_right_everywhere(mesh):
    lon, lat = np.concatenate([anywhere(20_000), [[0, 77, 180, -180], [90, -90, 3, 3]]], axis=1)
    way = np.array([0.6, 0.0, 0.8])
    found = sampled(mesh, geodesy.direction(*centres(mesh)) @ way, lon, lat)
    assert np.abs(found - geodesy.direction(lon, lat) @ way).max() < 0.006


@each_mesh
def test_noise_is_continuous_over_the_poles_the_date_line_and_the_tiles(mesh):
    angle = np.linspace(0, 2 * np.pi, 60_000)[:, None]
    for start, toward in (((180, 0), (0, 90)), ((10, 0), (100, 33))):
        circle = np.cos(angle) * geodesy.direction(*start) + np.sin(angle) * geodesy.direction(
            *toward
        )
        order = np.random.default_rng(0).permutation(len(circle))  # so that no place helps the next
        values = np.empty(len(circle))
        values[order] = sampled(mesh, noise(mesh), *geodesy.lonlat_of(circle[order]))
        assert np.abs(np.diff(values)).max() < (0.3 if mesh is MESHES["random"] else 0.02)


@pytest.mark.parametrize("name", ["spiral", "random", "cubed", "ring", "nested"])
def test_triangles_are_the_convex_hull_s(name):
    mesh = MESHES[name]
    points = geodesy.direction(*centres(mesh))
    triangles = mesh.triangles(whole(mesh))
    assert len(triangles) == 2 * len(points) - 4
    assert np.linalg.det(points[triangles]).sum() / 6 == pytest.approx(
        ConvexHull(points).volume, 1e-9
    )


def test_weights_are_those_of_the_flat_triangle_under_a_place():
    mesh, (lon, lat) = MESHES["random"], anywhere(300)
    points, places = geodesy.direction(*centres(mesh)), geodesy.direction(lon, lat)
    hull = ConvexHull(points)
    corners = hull.simplices[
        (places @ (hull.equations[:, :3] / -hull.equations[:, 3:]).T).argmax(1)
    ]
    weights = np.linalg.solve(points[corners].transpose(0, 2, 1), places[..., None])[..., 0]
    expected = (noise(mesh)[corners] * weights).sum(axis=1) / weights.sum(axis=1)
    assert sampled(mesh, noise(mesh), lon, lat) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("size", [1, 1e-3])
def test_holes_and_bays_are_missing_and_their_rims_are_not(size):
    x, y = (each.ravel() for each in np.meshgrid(np.arange(-20, 21.0), np.arange(-20, 21.0)))
    kept = (np.hypot(x + 8, y) > 3) & ~((x > 5) & (np.abs(y) < 3))
    mesh = ScatteredGrid(180 + size * x[kept], size * y[kept])
    assert sampled(mesh, x[kept], *centres(mesh)) == pytest.approx(x[kept])
    outside = np.array([(-8, 0), (-7, 0.5), (12, 0), (19, 2), (21, 10), (100, 5), (np.nan, 0)]).T
    assert np.isnan(sampled(mesh, x[kept], 180 + size * outside[0], size * outside[1])).all()
    inside = np.array([(-8.3, 5.2), (0.5, 0.5), (20, 10.5), (12.5, 3.5)]).T
    found = sampled(mesh, x[kept], 180 + size * inside[0], size * inside[1])
    assert found == pytest.approx(inside[0], abs=0.01)
    assert mesh.box == pytest.approx(
        Region(180 - 20 * size, 180 + 20 * size, -20 * size, 20 * size)
    )


def test_cells_sizes_show_a_gap_of_one_cell():
    x, y = (each.ravel() for each in np.meshgrid([0, 1, 2, 4, 5, 6.0], np.arange(6.0)))
    mesh = ScatteredGrid(x, y, lambda: np.full(x.size, 0.71 * geodesy.METRES_PER_DEGREE))
    found = sampled(mesh, x, [1.5, 2, 2.3, 3, 4.5], 2.5)
    assert found == pytest.approx([1.5, 2, np.nan, np.nan, 4.5], abs=1e-3, nan_ok=True)


def test_points_in_rows_have_no_holes_at_the_poles():
    rows = ScatteredGrid(*(each.ravel() for each in np.mgrid[0:360:5, -87.5:90:5]))
    assert rows.weights_at(*anywhere(30_000)).inside.all()
    nodes = ScatteredGrid(*(each.ravel() for each in np.mgrid[0:360:1.5, -90:91:5]))
    assert sampled(nodes, nodes.lat, 10, [90, -90, 89]) == pytest.approx([90, -90, 89], abs=0.01)
    mesh = MESHES["octahedral"]
    assert len(mesh.triangles(whole(mesh))) == 2 * mesh.shape[1] - 4


def test_a_refined_mesh_has_no_holes():
    (lon, lat), (fine_lon, fine_lat) = spiral(2000), spiral(32_000)
    kept, refined = lat < 40, fine_lat > 41
    mesh = ScatteredGrid(np.r_[lon[kept], fine_lon[refined]], np.r_[lat[kept], fine_lat[refined]])
    assert mesh.weights_at(*anywhere(30_000)).inside.all()


@pytest.mark.parametrize("nested", [False, True])
def test_healpix_centres_are_the_library_s(nested):
    expected = healpix.pix2ang(8, np.arange(768), nest=nested, lonlat=True)
    found = geodesy.direction(*centres(HealpixGrid(8, nested)))
    assert found == pytest.approx(geodesy.direction(*expected))


def test_a_part_of_healpix_ends_at_its_own_cells():
    mesh = HealpixGrid(8, True, np.arange(192)[::-1])
    assert np.ravel(mesh.centres(np.array([91]))) == pytest.approx([123.75, 35.685], abs=1e-3)
    lon, lat = np.round(centres(mesh), 6)
    assert sampled(mesh, noise(mesh), lon, lat) == pytest.approx(noise(mesh), abs=1e-5)
    assert np.isnan(sampled(mesh, noise(mesh), [0, 315], [-30, 60])).all()


def test_a_thinned_octant_is_exact_and_ends_at_its_edges():
    counts = np.array([9, 8, 7, 5, 2])
    mesh = ReducedGrid(np.linspace(0, 90, 5), counts, np.tile([240.0, 330.0], (5, 1)))
    lon, lat = centres(mesh)
    found = sampled(mesh, lon + lat, [-120, -30, -75, -121, -29, -75], [0, 50, 80, 10, 10, -1])
    assert found == pytest.approx([240, 380, 365] + [np.nan] * 3, nan_ok=True)


@each_mesh
def test_a_region_s_cells_fill_it_and_are_few(mesh):
    window = mesh.window(Region(170, 200, 30, 50))
    lon, lat = (each.ravel() for each in np.mgrid[170:200:40j, 30:50:40j])
    within = mesh.weights_at(lon, lat).within(window, mesh)
    assert within.inside.all() and window.columns < mesh.shape[1] / 15
    blended = (window.take(noise(mesh))[within.cells] * within.weights).sum(axis=0)
    assert blended == pytest.approx(sampled(mesh, noise(mesh), lon, lat))
    wider, inner = with_margin(window, mesh, 1)
    assert np.array_equal(inner.take(wider.take(noise(mesh))), window.take(noise(mesh)))


@each_mesh
def test_neighbours_are_near_and_on_all_sides(mesh):
    cells, points = np.arange(mesh.shape[1]), geodesy.direction(*centres(mesh))
    near = mesh.neighbours(cells)
    offsets = np.where(near[..., None] < 0, 0, points[near] - points)
    assert (near >= 0).sum(axis=0).min() >= 8 and not (near == cells).any()
    assert geodesy.lengths(offsets).max() < 0.25
    spreads = np.linalg.svd(offsets.transpose(1, 0, 2), compute_uv=False)
    assert (spreads[:, 1] > 0.1 * spreads[:, 0]).all()


def test_a_region_elsewhere_is_refused():
    with pytest.raises(ArgumentError, match="outside the grid"):
        HealpixGrid(8, True, np.arange(64)).window(Region(200, 220, -40, -20))


def test_a_tree_is_kept_and_damage_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("SKYSLICE_CACHE", str(tmp_path))
    monkeypatch.setattr(trees, "_FEWEST_KEPT", 100)
    built, build = [], trees._build
    monkeypatch.setattr(trees, "_build", lambda *places: built.append(1) or build(*places))

    def values(count=300):
        return sampled(ScatteredGrid(*spiral(count)), np.arange(count), *anywhere(500))

    expected = values()
    (file,) = tmp_path.glob("*/*")
    assert np.array_equal(values(), expected) and len(built) == 1
    sound = file.read_bytes()
    flipped = sound[:5000] + bytes([sound[5000] ^ 1]) + sound[5001:]
    for count, damaged in enumerate([b"", sound[:9000], flipped], 2):
        file.write_bytes(damaged)
        assert np.array_equal(values(), expected) and len(built) == count
    monkeypatch.setattr(disk_cache, "MOST_BYTES", 1.5 * len(sound))
    values(301)
    assert len(list(tmp_path.glob("*/*"))) == 1


def test_a_regular_grid_as_a_list_of_cells_has_no_holes_round_the_poles():
    lon, lat = (each.ravel() for each in np.meshgrid(np.arange(0, 360, 2), np.arange(-89, 90, 2)))
    data = xr.Dataset({"t": ("cell", 1.0 * lat)}, {"lon": ("cell", lon), "lat": ("cell", lat)})
    wanted = np.linspace(-89, 89, 300)
    assert np.allclose(ss.open_fields(data)["t"].sample(7 * wanted, wanted), wanted, atol=0.01)
