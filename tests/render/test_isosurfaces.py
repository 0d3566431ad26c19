"""Isosurfaces in pictures, found on the CPU and on the GPU."""

import threading
import time

import numpy as np
import pytest
from height_samples import hybrid_height, temperature_at
from isosurface_samples import DEGREES_A_LOG, ball, ball_on, distance_from, over_slope
from mesh_samples import global_meshes
from numpy.testing import assert_allclose, assert_array_equal
from pictures import SIZE, from_above, pixel_of, rgb
from solid_samples import lit, view_of
from synthetic_data import hybrid, isobaric

import skyslice as ss
from skyslice.app import readout
from skyslice.fields.isosurfaces import extraction
from skyslice.gpu.context import gpu
from skyslice.layers.isosurfaces import layer as isosurfaces
from skyslice.render import shell_graphics, shells_on_gpu, sifting, volumes
from skyslice.render.depths import DepthPicture
from skyslice.render.scene_graphics import graphics_of
from skyslice.scene.probing import place_at

NEAR_EQUATOR = np.arange(-15.0, 16)
RED = np.array([1.0, 0, 0])


@pytest.fixture(params=["CPU", "GPU"])
def finder(request, monkeypatch):
    find_on(request.param, monkeypatch)
    return request.param


def find_on(where, monkeypatch):
    monkeypatch.setattr(shell_graphics, "finds_on_gpu", lambda: where == "GPU")
    monkeypatch.setattr(shells_on_gpu, "FEWEST_VERTICES", 256)  # so that buffers must grow


def small_ball():
    return ball((0, 0), NEAR_EQUATOR, NEAR_EQUATOR)


def is_red(picture):
    return picture[..., 0] > picture[..., 1] + 60


def found_in(scene, layer):
    return [each.found for each in graphics_of(scene).layers[layer].shells.triangles.values()]


def notices_of(scene):
    scene.draw(SIZE)
    return " ".join(graphics_of(scene).caption.lines)


@pytest.mark.parametrize("world", [ss.Map(top=10), ss.Globe(top=10)])
def test_the_cpu_and_the_gpu_find_the_same_across_slabs(world, random, monkeypatch):
    dataset, _ = hybrid(random, 40)
    dataset["t"].values[random.random(dataset["t"].shape) < 0.01] = np.nan
    field, colors = ss.open_fields(dataset)["t"], ss.open_fields(hybrid(random, 40)[0])["t"]
    monkeypatch.setattr(volumes, "LARGEST_BINDING", 4 * 41 * 7)  # less than a row in a slab
    results = []
    for where in ("CPU", "GPU"):
        find_on(where, monkeypatch)
        scene = ss.Scene(world, annotations=False)
        layer = scene.add(
            ss.Isosurface(field, 270, ss.Fill(2 * field, levels=[0, 539, 541, 600]), bottom=800)
        )
        picture, (found,) = rgb(scene), found_in(scene, layer)
        layer.color = ss.Fill(colors.at_level(3), continuous=True)
        results += [(found, np.hstack([picture, rgb(scene)]))]
    (on_cpu, expected), (on_gpu, picture) = results
    assert on_cpu.triangles == on_gpu.triangles > 3000
    assert_allclose([on_cpu.range, on_gpu.range], 540, atol=0.01)
    assert np.mean(np.abs(picture - expected).max(axis=-1) > 4) < 0.002


@pytest.mark.parametrize("lat", [np.arange(40.0, 55), np.arange(54.0, 39, -1)])
def test_a_function_of_pressure_is_lit_evenly_over_sloping_ground(lat, finder):
    scene = from_above(ss.Isosurface(over_slope(lat), 250, "red"))
    scene.camera.orthographic = False
    scene.camera.frame(30, 50)
    picture = rgb(scene)
    shades = picture[is_red(picture)]
    assert len(shades) > 3000
    assert np.abs(shades - 255 * lit(RED, view_of(scene).axes @ [0, 0, 1])).max() < 2


@pytest.mark.parametrize("exaggeration", [100, 400])
def test_normals_follow_the_exaggeration(exaggeration, finder):
    world = ss.Map(exaggeration=exaggeration, basemap=False)
    scene = from_above(ss.Isosurface(small_ball(), 90, "red"), world=world)
    picture = rgb(scene)
    lon, lat = np.array([(5, 0), (-6, 3), (0, -7), (2, 2)]).T
    rise = np.sqrt(100 - lon**2 - lat**2)
    stretch = 7000 * exaggeration / DEGREES_A_LOG / 111_195
    normals = np.stack([lon, lat, rise / stretch], axis=1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    expected = 255 * lit(RED, normals @ view_of(scene).axes.T)
    assert np.abs(pixel_of(scene, picture, lon, lat, 400) - expected).max() < 7


@pytest.mark.parametrize(
    ("world", "centre"),
    [
        (ss.Map(basemap=False), (0, 0)),
        (ss.Map(basemap=False), (180, 0)),
        (ss.Map("+proj=robin", basemap=False), (180, 20)),
        (ss.Map("EPSG:3413", basemap=False), (0, 90)),
    ],
)
def test_there_are_no_cracks_and_no_streaks_at_seams_and_poles(world, centre, finder):
    scene = from_above(ss.Isosurface(ball(centre), 84, "red"), world=world)
    size = 480, 320
    picture, view = rgb(scene, size), ss.Viewpoint(scene, scene.camera).view_at(size, 1)
    x, y = np.meshgrid(*(np.arange(side) + 0.5 - side / 2 for side in size))
    ground = view.eye + np.stack([x, y], -1) / view.focal @ view.axes[:2]
    distance = distance_from(centre, *scene.layout().lonlat(ground[..., 0], ground[..., 1]), 400)
    is_inside = np.abs(np.abs(scene.layout().lonlat(ground[..., 0], ground[..., 1])[0]) - 180) > 0.3
    assert np.sum(distance < 15) > 500 and is_red(picture)[(distance < 15) & is_inside].all()
    assert not is_red(picture)[distance > 17].any()


def test_it_ends_at_the_ground_its_limits_and_a_wall_that_moves(finder):
    surface = 1e5 - 6000 * np.clip(NEAR_EQUATOR + 5, 0, 11)  # 400 hPa at 5°E
    values = np.array([3.0, 1])[:, None, None]
    dataset = isobaric(values, (800, 200), NEAR_EQUATOR, NEAR_EQUATOR, surface)
    field = ss.open_fields(dataset)["t"]
    scene = from_above(sheet := ss.Isosurface(field, 2, "red"))

    def shown(lon, lat):
        return is_red(pixel_of(scene, rgb(scene), lon, lat, 400)).tolist()

    assert shown([4.7, 5.3], [0, 0]) == [True, False]
    sheet.cut = "left"
    assert "no vertical section" in notices_of(scene)
    wall = scene.add(ss.VerticalSection([(-12, 0), (12, 0)], contours=field))
    assert shown([-14, -14], [-0.5, 0.5]) == [True, False]
    wall.path = [(-5.5, -12), (-5.5, 12)]
    assert shown([-6, -5], [3, 3]) == [False, True]
    sheet.bottom = 390
    assert (
        "no surface where t is −271.15 °C between 390 and" in notices_of(scene)
        and not is_red(rgb(scene)).any()
    )


def test_nested_values_blend_in_order_with_a_level_between(finder):
    field = small_ball()
    nested = ss.Isosurface(field, [96, 90], ["blue", "red"], [1, 0.5])
    green = ss.Fill(field, ["lime"], [0, 200])
    scene = from_above(nested, ss.HorizontalSection(300, green, opacity=0.5))
    on_top = [lit(color, np.array([0, 0, -1])) for color in np.eye(3)]
    expected = on_top[0] / 2 + np.array([0, 1, 0]) / 4 + on_top[2] / 4
    assert_allclose(pixel_of(scene, rgb(scene), 0, 0, 400) / 255, expected, atol=0.03)


def test_it_shares_a_scale_with_a_section_and_can_show_its_pressure(finder):
    field = small_ball()
    east = ss.open_fields(isobaric(NEAR_EQUATOR, (1000, 100), NEAR_EQUATOR, NEAR_EQUATOR))["t"]
    east = ss.Fill(east, units="K")
    layer = ss.Isosurface(field, 90, color=east)
    scene = from_above(layer, ss.HorizontalSection(900, east, region=(5, 15, -15, 15)))
    picture, (bar,) = rgb(scene), graphics_of(scene).bars
    assert bar.scale.edges[0] == -10 and bar.scale.edges[-1] == 15
    color = lit(bar.scale.color_of(0.25)[:3] / 255, np.array([0, 0, -1]))
    assert_allclose(pixel_of(scene, picture, 0.25, 0, 400) / 255, color, atol=0.03)
    layer.color = "pressure"
    picture, (_, bar) = rgb(scene), graphics_of(scene).bars
    color = lit(bar.scale.color_of(400 * np.exp(-0.5))[:3] / 255, np.array([0, 0, -1]))
    assert_allclose(pixel_of(scene, picture, 0, 0, 400) / 255, color, atol=0.03)


def test_too_many_triangles_get_a_notice_and_the_scene_goes_on(finder, monkeypatch):
    monkeypatch.setattr(extraction, "MOST_TRIANGLES", 1000)
    scene = from_above(layer := ss.Isosurface(small_ball(), 90, "red"))
    assert "where t is −183.15 °C has too many triangles" in notices_of(scene)
    layer.value = 97
    assert "too many" not in notices_of(scene) and is_red(rgb(scene)).any()


def test_a_gesture_waits_for_no_counts_and_an_overflow_is_mended(monkeypatch):
    find_on("GPU", monkeypatch)
    scene = from_above(layer := ss.Isosurface(small_ball(), 97, "red"))
    viewpoint = ss.Viewpoint(scene, scene.camera)
    picture, view = viewpoint.picture, viewpoint.view_at(SIZE, 1)
    scene.draw(SIZE)
    for value, fits in ((96.8, True), (88, False)):
        layer.value = value
        with gpu.lock:
            assert picture.draw(view, wait=False).waits <= 2  # both at its end
            assert found_in(scene, layer) == [None] and picture.has_news
            early = gpu.device.read_texture(picture._targets.color, np.uint32)
            later = picture.snapshot(view, wait=False)
        assert not picture.has_news and is_red(later.astype(int)).any()
        assert np.array_equal(early, later.view(np.uint32)[..., 0]) == fits
    assert_array_equal(later, scene.snapshot(SIZE))


def test_triangles_are_kept_while_the_camera_or_the_look_changes(finder):
    scene = from_above(layer := ss.Isosurface(small_ball(), 90))
    scene.draw(SIZE)
    (found,) = found_in(scene, layer)
    scene.camera.orbit(10, 10)
    layer.color, layer.opacity = "pressure", 0.5
    assert scene.draw(SIZE).uploaded_bytes < 20_000 and found_in(scene, layer)[0] is found


def test_a_frame_that_does_not_wait_reads_on_a_worker(finder):
    fields = ss.demo_fields(10, 8)
    scene = from_above(ss.Isosurface(fields["u"], 20, color=fields["t"]))
    for moment in fields["u"].times[:2]:
        scene.time = moment
        assert scene.draw(SIZE, wait=False).pending or moment != fields["u"].times[0]
        while scene.draw(SIZE, wait=False).pending:
            time.sleep(0.002)
        assert_array_equal(scene.snapshot(SIZE, wait=False), scene.snapshot(SIZE))


@pytest.mark.parametrize("world", [ss.Map(), ss.Globe()])
def test_hovering_and_the_depth_picture_find_the_surface(world):
    field, scene = small_ball(), ss.Scene(world)
    scene.add(ss.Isosurface(field, 90, color=field.renamed("double", "Double") * 2))
    scene.draw(SIZE)
    view, graphics = view_of(scene), graphics_of(scene)
    x, y = scene.project(scene.position(2, -3, 380), SIZE).astype(int)
    place = place_at(scene.layout(), graphics.shown.values(), view, x + 0.5, y + 0.5)
    assert distance_from((0, 0), *place[1:4]) == pytest.approx(10, abs=0.1)
    lines = readout.lines_at(place, graphics.values_at(place))
    assert "hPa" in lines[0] and lines[1].endswith(": −183.2 °C") and ": 180" in lines[2]
    with gpu.lock:
        depth = DepthPicture(graphics).distances(view)[y, x]
    assert depth == pytest.approx((place.position - view.eye) @ view.axes[2], abs=1e4)


def test_a_scene_file_keeps_it(tmp_path):
    fields, scene = ss.demo_fields(10, 8), ss.Scene()
    options = {"region": (-90, 60, 0, 80), "top": 200, "bottom": 700, "cut": "left"}
    scene.add(ss.Isosurface(fields.wind.speed, [20, 30], ["red", "blue"], [0.4, 1], **options))
    scene.add(ss.Isosurface(fields["t"], 250, color=ss.Fill(fields["u"], "viridis")))
    scene.save(tmp_path / "a.json")
    assert_array_equal(rgb(ss.load_scene(tmp_path / "a.json")), rgb(scene))


def test_a_ball_on_a_mesh_lies_at_both_edges_of_a_map(finder):
    scene = from_above(ss.Isosurface(ball_on(global_meshes()["spiral"], (180, 0)), 84, "red"))
    lon, lat = np.array([(-179, 0), (179, 3), (-170, -5), (160, 0), (0, 0)]).T
    shown = is_red(pixel_of(scene, rgb(scene, (720, 400)), lon, lat, 400))
    assert shown.tolist() == [True, True, True, False, False]


def test_on_an_axis_of_height_it_is_coloured_and_read_by_height(finder):
    t = ss.open_fields(hybrid_height())["t"]
    scene = from_above(layer := ss.Isosurface(t, temperature_at(2600), "pressure"))
    scene.draw(SIZE)
    graphics, middle = graphics_of(scene), np.divide(SIZE, 2)
    assert_allclose(found_in(scene, layer)[0].range, 2.6, atol=1e-3)
    place = place_at(scene.layout(), graphics.shown.values(), view_of(scene), *middle)
    assert graphics.bars[0].units == "km" and "2,600 m" in readout.lines_at(place, {})[0]


def test_a_frame_does_not_wait_for_a_large_mesh_to_be_tiled(monkeypatch):
    may_go_on, tiling_of = threading.Event(), isosurfaces.tiling_of
    monkeypatch.setattr(isosurfaces, "_MANY_CELLS", 100)
    monkeypatch.setattr(isosurfaces, "tiling_of", lambda *x: may_go_on.wait(30) and tiling_of(*x))
    scene = from_above(ss.Isosurface(ball_on(global_meshes()["nested"], (0, 0)), 84, "red"))
    assert scene.draw(SIZE, wait=False).pending
    assert not is_red(scene.snapshot(SIZE, wait=False).astype(int))[40:].any()
    may_go_on.set()
    assert is_red(rgb(scene)).any() and not scene.draw(SIZE).pending


def test_it_is_grey_outside_the_times_of_its_colours():
    fields, early = ss.demo_fields(10, 8), ss.demo_fields(10, 8, days=0.25)
    scene = from_above(layer := ss.Isosurface(fields["t"], 270, early["u"]))
    scene.time = fields["t"].times[4]
    assert "No values of u" in notices_of(scene) and "no surface" not in notices_of(scene)
    shown, layer.color = rgb(scene), (0.62, 0.62, 0.62)
    assert_array_equal(shown[60:], rgb(scene)[60:])


@pytest.mark.parametrize("world", [ss.Map(top=10), ss.Globe(top=10)])
def test_sifting_small_triangles_leaves_the_picture_as_it_is(world, random, monkeypatch):
    field, pictures = ss.open_fields(hybrid(random, 40)[0])["t"], []
    for fewest in (0, 1e9):
        monkeypatch.setattr(sifting, "FEWEST_TRIANGLES", fewest)
        scene = ss.Scene(world, annotations=False)
        scene.add(ss.Isosurface(field, [270, 280], bottom=800))
        far = rgb(scene, (64, 48))
        scene.camera.zoom(9)  # into it
        pictures += [np.hstack([far, rgb(scene, (64, 48))])]
    assert np.mean(np.abs(pictures[0] - pictures[1]).max(axis=-1) > 2) < 0.001
    assert len(np.unique(pictures[0].reshape(-1, 3), axis=0)) > 200
