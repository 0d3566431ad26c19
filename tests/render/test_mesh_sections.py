"""Sections of synthetic meshes, in pictures and as values."""

import numpy as np
import pytest
from cut_samples import Held, field_of
from internals import gpu_values, graphics_of, picture_of
from matplotlib.figure import Figure
from mesh_samples import centres, octahedral, spiral
from pictures import from_above, pixel_of, rgb

import skyslice as ss
from skyslice.base import geodesy
from skyslice.fields.meshes.healpix_grid import HealpixGrid
from skyslice.fields.meshes.scattered import ScatteredGrid
from skyslice.fields.vertical import Levels
from skyslice.gpu.context import gpu
from skyslice.render import volumes

SIZE = 400, 300
LEVELS = Levels.isobaric(np.array([25_000.0, 100_000.0]))
COLORS = ["red", "lime", "blue", "yellow"]
RGB = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)])


def sloping(lon, lat):
    return 2 + 1.9 * geodesy.direction(lon, lat) @ (0.6, 0.64, 0.48)


def field_on(mesh, values=None):
    """At 500 hPa, halfway between its levels in ln p, it has the values."""
    values = sloping(*centres(mesh)) if values is None else values
    return field_of(mesh, LEVELS, np.array([[values - 1], [values + 1]]))


def level_of(field, **options):
    return ss.HorizontalSection(500, ss.Fill(field, COLORS, range(5)), shadow=False, **options)


def share_of_right_colors(scene, lon, lat, expected, margin=0.06):
    clear = np.abs(expected - np.rint(expected)) > margin
    colors = pixel_of(scene, rgb(scene, SIZE), lon[clear], lat[clear], 500)
    assert clear.sum() > 30
    return np.mean(np.abs(colors - RGB[expected[clear].astype(int)]).max(axis=1) < 40)


@pytest.mark.parametrize(
    "mesh, world, region",
    [
        (HealpixGrid(32, True), ss.Map(basemap=False), None),
        (ScatteredGrid(*spiral(3000)), ss.Map(basemap=False), (100, -100, 10, 85)),
        (octahedral(16), ss.Map("EPSG:3413", basemap=False), None),
        (ScatteredGrid(*spiral(3000)), ss.Globe(basemap=False), (90, 270, 15, 90)),
    ],
)
def test_a_level_has_the_colours_of_its_values(mesh, world, region, random):
    scene = from_above(level_of(field_on(mesh), region=region), world=world)
    lon, lat = (
        180 + random.uniform(4, 60, 200) * random.choice([-1, 1], 200),
        random.uniform(25, 75, 200),
    )
    assert share_of_right_colors(scene, lon, lat, sloping(lon, lat)) == 1


@pytest.mark.parametrize("world", [ss.Map(basemap=False), ss.Globe(basemap=False)])
def test_zooming_in_shows_single_cells_and_samples_nothing_again(world, random):
    x, y = (each.ravel() for each in np.mgrid[179.9:180.1:21j, 49.9:50.1:21j])
    lon, lat = np.concatenate([[x, y], spiral(500)], axis=1)
    values = random.integers(0, 2, len(lon)) * 3 + 0.5
    scene = from_above(level_of(field_on(ScatteredGrid(lon, lat), values)), world=world)
    scene.snapshot(SIZE)
    target = scene.position(180 - 0.05, 50, 500)
    up = scene.position(180 - 0.05, 50, 400) - target
    scene.camera.look_at(target + 3e4 * up / np.linalg.norm(up), target, up=(0, 0.6, 0.8))
    assert scene.draw(SIZE).sections_sampled == 0
    seen = (np.abs(lon - 179.95) < 0.035) & (np.abs(lat - 50) < 0.035)
    assert share_of_right_colors(scene, lon[seen], lat[seen], values[seen]) == 1


def test_the_viewer_keeps_a_raster_until_the_next_has_come():
    level = level_of(field_on(HealpixGrid(32, False)))
    scene = from_above(level)
    scene.snapshot(SIZE)
    rasters, picture = graphics_of(scene).layers[level].rasters, picture_of(scene)
    (first,) = rasters.shown.values()
    scene.camera.zoom(20)
    view = scene.camera.view(SIZE)
    with gpu.lock:
        picture.texture(view, exact=False)
        assert [*rasters.shown.values()] == [first] and not picture.is_waiting
        picture.texture(view, exact=True)
        assert [*rasters.shown.values()] == [first] and picture.is_waiting
        finer = rasters.awaited[0].result()
        assert picture.has_news
        picture.texture(view, exact=True)
    assert [*rasters.shown.values()] == [finer] and not picture.is_waiting
    assert np.diff(finer.x).min() < np.diff(first.x).min() / 2


def test_a_hole_is_not_drawn_and_has_no_values():
    lon, lat = spiral(20_000)
    kept = (np.hypot(lon - 30, lat) < 25) & (np.hypot(lon - 30, lat) > 8)
    field = field_on(ScatteredGrid(lon[kept], lat[kept]))
    scene = from_above(level_of(field))
    hole, corner, ring = pixel_of(scene, rgb(scene, SIZE), [30, 51, 45], [0, 21, 0], 500)
    assert min(hole) > 200 and min(corner) > 200 and ring.tolist() == [255, 255, 0]
    wall = ss.VerticalSection([(10, 0), (50, 0)], field).values()
    is_missing = np.isnan(wall["f"].values[0])
    assert is_missing[abs(wall["lon"] - 30) < 7].all()
    assert not is_missing[abs(wall["lon"] - 30) > 10].any()


def test_the_gpu_finds_the_level_in_each_cell_of_a_mesh_in_slabs(monkeypatch, random):
    monkeypatch.setattr(volumes, "LARGEST_BINDING", 40_000)
    values = random.uniform(1, 3, 12 * 32**2)
    level = level_of(field := field_on(HealpixGrid(32, True), values))
    scene = from_above(level)
    scene.snapshot(SIZE)
    assert gpu_values(scene, level, field)[0] == pytest.approx(values, abs=1e-5)
    assert level.values()["f"].values == pytest.approx(values, abs=1e-5)
    level.on = field, 2
    assert level.values()["pressure"].values == pytest.approx(500 * 2 ** (2 - values), 1e-5)
    scene.snapshot(SIZE)
    assert gpu_values(scene, level, field) == pytest.approx(2, abs=1e-4)


def test_a_region_reads_and_gives_only_its_cells(monkeypatch):
    mesh, windows, read = HealpixGrid(32, True), [], Held.read
    monkeypatch.setattr(Held, "read", lambda *given: windows.append(given[-1]) or read(*given))
    level = level_of(field_on(mesh), region=(-20, 20, 30, 60))
    from_above(level).snapshot(SIZE)
    found, (lon, lat) = level.values()["f"], centres(mesh)
    inside = (np.abs(geodesy.wrap_longitude(lon)) <= 20) & (lat > 29.99) & (lat <= 60)
    assert np.array_equal(found["cell"], np.flatnonzero(inside))
    assert found.values == pytest.approx(sloping(lon[inside], lat[inside]), abs=1e-5)
    assert sum(window.columns for window in windows) < 2 * inside.sum()


def test_a_reduced_grid_s_values_have_full_rows():
    found = level_of(field_on(octahedral(16))).values()["f"]
    assert found.sizes == {"lat": 32, "lon": 80}
    assert found.values == pytest.approx(sloping(*np.meshgrid(found.lon, found.lat)), abs=0.01)


def test_a_flat_map_has_the_contours_and_the_high_of_a_mesh():
    field = field_on(HealpixGrid(8, True))
    contours = ss.Contours(field, levels=[3.0, 3.5], extremes=True)
    ax = ss.HorizontalSection(500, contours=contours).plot(Figure().subplots())
    (lines,) = [each for each in ax.collections if hasattr(each, "levels")]
    assert sloping(*lines.get_paths()[0].vertices.T) == pytest.approx(3, abs=0.02)
    (high,) = [text.xy for text in ax.texts if text.get_text() == "H"]
    assert high == pytest.approx((46.8, 28.7), abs=5)
