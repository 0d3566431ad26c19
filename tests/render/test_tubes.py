"""A tube is what a ball sweeps. Its picture is compared with many balls, met by rays in float64."""

import numpy as np
import pytest
from pictures import SIZE, at, chain, ink, rgb, space
from solid_samples import Given, ball, lit, rays, view_of

import skyslice as ss
from skyslice.render.depths import DepthPicture
from skyslice.render.scene_graphics import graphics_of

HOUR = 3600


def tube(points, radius, sizes=None, times=None, **style):
    line = ss.LineChain(color="white", tubes=ss.Tubes(radius, thinnest=0), **style)
    line.append(points, sizes=sizes, times=times)
    return line


def swept(view, points, radii, steps=400):
    """Returns each pixel's depth, its normal, and how many pixels it lies inside the outline."""
    origin, direction = (each[::4, ::4] for each in rays(view))
    length = np.linalg.norm(direction, axis=-1)
    sight = direction / length[..., None]
    depth, inside = np.full(length.shape, np.inf), np.full(length.shape, -np.inf)
    normal = np.zeros(sight.shape)
    places = np.linspace(0, len(points) - 1, steps * (len(points) - 1) + 1)
    columns = [np.interp(places, range(len(points)), each) for each in (*points.T, radii)]
    for *centre, radius in zip(*columns, strict=True):
        way = centre - origin
        along = np.sum(way * sight, -1)
        miss = np.sqrt(np.abs(np.sum(way * way, -1) - along**2))
        pixel = (along / length if view.perspective else 1) / view.focal
        inside = np.maximum(inside, np.where(pixel > 0, (radius - miss) / pixel, -9))
        entry = along - np.sqrt(np.where(miss < radius, radius**2 - miss**2, np.nan))
        is_nearer = entry / length < depth
        depth[is_nearer] = (entry / length)[is_nearer]
        normal[is_nearer] = (entry[..., None] * sight - way)[is_nearer] / radius
    return depth, normal @ view.axes.T, inside


@pytest.mark.parametrize(("seed", "orthographic"), [(0, False), (1, False), (2, True)])
def test_a_tube_has_the_outline_depth_and_light_of_swept_balls(seed, orthographic):
    random = np.random.default_rng(seed)
    points, sizes = random.uniform(-60, 60, (4, 3)), random.uniform(0.3, 1, 4)
    scene = space(tube(points, 16, sizes))
    scene.camera.orthographic = orthographic
    picture, view = ink(scene)[::4, ::4], view_of(scene)
    depth, normal, inside = swept(view, points, 16 * sizes)
    body = inside > 1.5
    assert body.sum() > 80 and not picture[inside < -0.8].any()
    assert np.percentile(np.abs(picture - lit(1, normal)[..., 0])[body], 95) < 0.015
    found = DepthPicture(graphics_of(scene)).distances(view)[::4, ::4]
    behind = (found - depth)[body]  # the smooth edge of a nearer part has its depth too
    assert behind.max() < 0.3 and np.percentile(behind, 4) > -0.3


@pytest.mark.parametrize("sizes", [(1, 1), (0.4, 1), (1, 0.4)])
def test_a_tube_seen_along_its_axis_shows_its_nearer_end(sizes):
    points = np.array([[0, 0, -50.0], [0, 0, 30]])
    scene = space(tube(points, 20, sizes))
    scene.camera.orthographic = True
    picture, view = ink(scene)[::4, ::4], view_of(scene)
    _, normal, inside = swept(view, points, 20 * np.array(sizes), 600)
    assert np.percentile(np.abs(picture - lit(1, normal)[..., 0])[inside > 1.5], 95) < 0.02


def test_a_tube_and_a_mesh_cut_each_other_where_they_meet():
    scene = space(tube([[-100, 0, 0], [100, 0, 0]], 18), Given(ball(30, "red")))
    scene.camera.orthographic = True
    picture = rgb(scene)
    assert at(picture, 22, 0)[1] < 40 and at(picture, 26, 0)[1] > 150  # √(30² − 18²) is 24


def test_a_translucent_tube_is_one_layer_also_at_its_joints():
    angles = np.linspace(0, 3, 25)
    points = 60 * np.stack([np.cos(angles), np.sin(angles) - 0.5, 0.3 * angles], axis=1)
    sizes = 0.8 + 0.2 * np.sin(4 * angles)
    whole, half = (ink(space(tube(points, 14, sizes, opacity=share))) for share in (1, 0.5))
    assert np.mean(np.abs(half - whole / 2)[whole > 0.4] > 0.03) < 0.01


def test_joints_leave_no_mark_on_a_straight_tube():
    ends = np.array([[-90, -30, -60], [80, 35, 50]])
    whole, joined = (ink(space(tube(np.linspace(*ends, n), 6, lod=False))) for n in (2, 23))
    assert np.abs(whole - joined).max() < 0.05


def test_a_tube_reaches_into_the_picture_from_outside_it():
    scene = space(tube([[-300, -100, 0], [300, -100, 0]], 30))
    scene.camera.orthographic = True
    assert (ink(scene)[:, 120] > 0.2).sum() == 10


def test_a_tube_passes_beside_the_eye():
    points = np.array([[8, 6, 600.0], [8, 6, -600]])
    scene = space(tube(points, 7))
    points[0, 2] = view_of(scene).eye[2] - 1  # what is behind the eye cannot be seen
    inside = swept(view_of(scene), points, [7, 7], 900)[2]
    picture = ink(scene)[::4, ::4]
    assert picture[inside > 1].min() > 0.3 and not picture[inside < -1].any()


def test_a_thin_tube_far_from_the_origin_looks_as_it_does_there():
    points, far = np.array([[-1e9, -4e8, 0], [1e9, 4e8, 0]]), np.array([3.8e8, -1e8, 2e7])
    near = ink(space(tube(1e-7 * points, 0.1), scale=0.01))
    assert np.abs(ink(space(tube(points + far, 0.1), origin=far, scale=0.01)) - near).max() < 0.15
    assert near.sum() > 2000


def test_a_trail_ends_in_a_cap_at_the_scenes_time():
    line = tube([[-80, 0, 0], [80, 0, 0]], 10, times=[0, 16 * HOUR], trail=ss.Trail(5 * HOUR))
    trailed = space(line, time=np.datetime64("1970-01-01T11"), annotations=False)
    assert np.abs(rgb(trailed) - rgb(space(tube([[-20, 0, 0], [30, 0, 0]], 10)))).max() <= 2


def test_a_growing_tube_uploads_only_its_new_points():
    points = np.stack([np.linspace(-90, 90, 500), 30 * np.sin(np.arange(500) / 50)] * 2, 1)[:, :3]
    sizes = np.linspace(0.2, 1, 500)
    scene = space(line := tube(points[:490], 8, sizes[:490]))
    line.reserve(500)
    scene.draw(SIZE)
    line.append(points[490:], sizes=sizes[490:])
    assert scene.draw(SIZE).uploaded_bytes < 2000
    assert np.abs(rgb(scene) - rgb(space(tube(points, 8, sizes)))).mean() < 0.05


def test_a_tube_is_picked_as_far_as_it_reaches():
    scene = space(line := tube([[-100, 0, 0], [100, 0, 0]], 40, [0, 1]))
    scene.camera.orthographic = True
    rgb(scene)
    assert scene.pick(200, 80 - 34).layer is line
    assert scene.pick(40, 80 - 34) is None


def eastward(lat, **variables):
    lon = np.linspace(0, 20, 11)
    return ss.Tracks.from_arrays(lon=lon, lat=lat + 0 * lon, pressure=500 + 0 * lon, **variables)


@pytest.mark.parametrize("exaggeration", [20, 200])
def test_tracks_are_round_at_any_exaggeration_and_widen_with_a_variable(exaggeration):
    scene = ss.Scene(ss.Map(basemap=False, exaggeration=exaggeration), annotations=False)
    tubes = ss.Tubes(100e3, by="ozone", thinnest=0.5)
    scene.add(ss.Trajectories(eastward(0, ozone=np.linspace(40, 60, 11)), "red", tubes=tubes))
    scene.camera.orthographic = True
    for way in ((0, -1, 0), (0, -0.01, 1)):
        for lon, radius in ((2, 55e3), (18, 95e3)):
            middle = scene.position(lon, 0, 500)
            scene.camera.look_at(middle + 4e5 * np.array(way), middle, (0, 0.01, 1), 45)
            column = rgb(scene)[:, 120]
            width = (column[:, 0] > column[:, 1] + 50).sum() / view_of(scene).focal
            assert width == pytest.approx(2 * radius, rel=0.04)


def test_the_caption_says_what_the_radius_stands_for():
    scene = ss.Scene()
    scene.add(ss.Trajectories(eastward(0, ozone=np.linspace(40, 60, 11)), tubes="ozone"))
    rgb(scene)
    assert "Tubes widen with ozone, from 40 to 60" in graphics_of(scene).caption.lines


@pytest.mark.parametrize("style", [{"tubes": 60e3}, {"shadow": True, "width": 6}])
def test_tracks_cast_their_shadow_away_from_the_light(style):
    world = ss.Map(basemap=False, exaggeration=100)
    scene = ss.Scene(world, annotations=False, shadows=ss.Shadows(180, 45, 0.5))
    layer = scene.add(ss.Trajectories(eastward(0), "red", **style))
    scene.add(ss.Trajectories(eastward(12), opacity=0))
    scene.camera.frame(0, 90)
    shaded, layer.shadow = rgb(scene)[:, 120, 2], False
    shade = 1 - shaded / np.maximum(rgb(scene)[:, 120, 2], 1)
    shade[shaded < 60] = 0  # the track itself
    x, _, height = scene.position(10, 0, 500)
    row = scene.project([x, height, 0], SIZE)[1]
    assert np.average(np.arange(160) + 0.5, weights=shade) == pytest.approx(row, abs=0.5)
    if "tubes" in style:  # a round body's shadow is longer by 1 / sin(elevation)
        assert shade.sum() / 0.5 / view_of(scene).focal == pytest.approx(120e3 * 2**0.5, rel=0.1)


def test_a_scene_file_keeps_tubes(tmp_path):
    scene = ss.Scene()
    scene.add(ss.Trajectories(ss.demo_tracks(2), tubes=ss.Tubes(by="pressure", limits=(900, 400))))
    scene.add(tube([[0, 5e6, 1e5], [1e6, 6e6, 1e6]], 1e5, [0.5, 1]))
    scene.save(tmp_path / "scene.json")
    assert np.array_equal(rgb(ss.load_scene(tmp_path / "scene.json")), rgb(scene))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ss.Trajectories(eastward(0), tubes="ozone"), "ozone"),
        (lambda: ss.Trajectories(eastward(0), tubes=-1), "tubes"),
        (lambda: ss.Tubes(limits=(1, 1)), "different"),
        (lambda: chain([[0, 0]], tubes=True), "need a radius"),
        (lambda: chain([[0, 0]], "markers", tubes=1), "no lines"),
    ],
)
def test_bad_tubes_are_refused(make, words):
    with pytest.raises(ss.SkysliceError, match=words):
        make()
