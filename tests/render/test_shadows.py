"""A shadow lies where the light's rays, worked out in float64, are stopped by a known body."""

import numpy as np
import pytest
from pictures import SIZE, rgb
from solid_samples import Given, ball, rays, view_of

import skyslice as ss
from skyslice.base import geodesy

RADIUS = 500e3
DARKNESS = 0.5


class Area(ss.Layer):
    """Draws nothing, and has the world fitted to a region."""

    def __init__(self, west, east, south, north):
        self._corners = np.array([west, east, east, west]), np.array([south, south, north, north])

    def bounds(self):
        return ss.Bounds.round(*self._corners, top=200)

    def primitives(self, stage):
        return []


def over(world, lon=10, lat=50, radius=RADIUS, light=(0, 90), opacity=1.0):
    """Returns a scene with a ball above a place, the ball's layer, and its centre."""
    scene = ss.Scene(world, annotations=False, shadows=ss.Shadows(*light, DARKNESS))
    scene.add(Area(-20, 40, 30, 70))
    layer = scene.add(Given())
    foot = scene.position(lon, lat)
    is_round = isinstance(world, ss.Globe)
    up = geodesy.direction(lon, lat) if is_round else np.array([0, 0, 1.0])
    centre = foot + 2.5 * radius * up
    tilted = ss.Transform([[0, 0, 1], [1, 0, 0], [0, 1, 0]], centre)
    layer.shown = [ball(radius, "red", opacity, tilted, steps=24, shadow=True)]
    aside = unit(np.cross(up, [1, 0.1, 0]))
    scene.camera.look_at(foot + radius * (9 * up - 9 * aside), foot, up, fov=40)
    return scene, layer, centre


def shade_of(scene):
    """The share of the light that is kept from each pixel."""
    shadows, shaded = scene.shadows, rgb(scene).sum(axis=-1)
    scene.shadows = ss.Shadows(darkness=0)
    bare = rgb(scene).sum(axis=-1)
    scene.shadows = shadows
    return (1 - shaded / bare) / shadows.darkness


def misses(scene, centre):
    """By how far the light's ray to each pixel's ground, and the eye's, pass a point."""
    origin, sight = rays(view_of(scene))
    if isinstance(scene.world, ss.Globe):
        start, way = origin / geodesy.RADII, sight / geodesy.RADII
        a, b, c = (np.sum(u * v, -1) for u, v in ((way, way), (way, start), (start, start)))
        reach = b * b - a * (c - 1)
        depth = (-b - np.sqrt(np.where(reach > 0, reach, np.nan))) / a
        ground = origin + depth[..., None] * sight
        up = unit(ground / geodesy.RADII**2)
        east = unit(np.cross([0, 0, 1], up))
    else:
        ground = origin - (origin[..., 2] / sight[..., 2])[..., None] * sight
        up, east = np.array([0, 0, 1.0]), np.array([1.0, 0, 0])
    azimuth, elevation = np.radians([scene.shadows.azimuth, scene.shadows.elevation])
    level = np.sin(azimuth) * east + np.cos(azimuth) * np.cross(up, east)
    light = np.cos(elevation) * level + np.sin(elevation) * up
    return [
        np.linalg.norm(np.cross(centre - start, way), axis=-1)
        for start, way in ((ground, light), (origin, unit(sight)))
    ]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def assert_round_shadow(scene, centre, radius, shade=1.0, edge=0.25):
    found, (light, eye) = shade_of(scene), misses(scene, centre)
    inside = (light < (1 - edge) * radius) & (eye > 1.1 * radius)
    assert inside.sum() > 100
    assert np.abs(found[inside] - shade).max() < 0.04
    assert np.abs(found[light > (1 + edge) * radius]).max() < 0.02


def flat(**options):
    return ss.Map(basemap=False, **options)


@pytest.mark.parametrize("light", [(0, 90), (250, 50)])
@pytest.mark.parametrize("world", [flat(), flat(crs="EPSG:3995"), ss.Globe(basemap=False)])
def test_a_ball_stops_the_rays_that_meet_it(world, light):
    scene, _, centre = over(world, light=light)
    assert_round_shadow(scene, centre, RADIUS)


@pytest.mark.parametrize(("lon", "lat"), [(180, -5), (0, 90), (-70, -89)])
def test_a_globe_has_no_seam_or_pole(lon, lat):
    scene, _, centre = over(ss.Globe(basemap=False), lon, lat)
    assert_round_shadow(scene, centre, RADIUS, edge=0.3)


@pytest.mark.parametrize("world", [flat(), ss.Globe(basemap=False)])
def test_a_small_body_has_a_sharp_shadow_in_a_close_view(world):
    scene, _, centre = over(world, radius=2000)
    assert_round_shadow(scene, centre, 2000)


def test_light_passes_both_faces_of_a_translucent_ball():
    scene, _, centre = over(flat(), opacity=0.3)
    assert_round_shadow(scene, centre, RADIUS, 1 - 0.7**2)


def test_a_surface_chart_is_shaded_and_a_level_aloft_is_not():
    fields = ss.demo_fields(5, 4)
    scene, _, centre = over(flat())
    region = -20, 40, 30, 70
    scene.add(ss.Orography(fields.orography, region=region))
    assert_round_shadow(scene, centre, RADIUS)
    scene.add(ss.HorizontalSection(850, fill=fields["t"], region=region))
    assert np.abs(shade_of(scene)[misses(scene, centre)[0] < RADIUS / 2]).max() == 0


def test_an_isosurface_shades_the_columns_that_pass_its_value():
    speed = ss.demo_fields(2.5, 12).wind.speed
    scene = ss.Scene(flat(), annotations=False)
    jet = scene.add(ss.Isosurface(speed, 35, region=(-60, 0, 20, 70), top=150))
    scene.camera.frame(0, -89)  # the ground is seen from below, and hides the body
    lon, lat = np.random.default_rng(1).uniform((-58, 22), (-2, 68), (400, 2)).T
    fastest = np.nanmax([speed.sample(lon, lat, p) for p in range(150, 700, 25)], axis=0)
    for jet.value in (35, 25):
        x, y = scene.project(scene.position(lon, lat), SIZE).astype(int).T
        shade = shade_of(scene)[y, x]
        assert shade[fastest > jet.value + 5].min() > 0.9
        assert shade[fastest < jet.value - 5].max() < 0.1
    jet.shadow = False
    assert not shade_of(scene).any()


def test_a_surface_that_is_smaller_than_the_map_shades_its_region():
    fields, (scene, ball_layer, _) = ss.demo_fields(5, 8), over(flat())
    ball_layer.shown = []
    on = fields["theta"], 320
    scene.add(ss.HorizontalSection(on=on, fill=fields["t"], region=(0, 20, 40, 60), opacity=0.6))
    scene.camera.frame(0, -89)
    x, y = scene.project(scene.position([10, -10], [50, 50]), SIZE).astype(int).T
    assert shade_of(scene)[y, x] == pytest.approx([0.6, 0], abs=0.02)


def test_a_line_has_its_shadow_on_top_of_the_relief():
    fields = ss.demo_fields(1, 4, 0, (0, 20, 40, 52))
    scene = ss.Scene(flat(exaggeration=100), annotations=False)
    scene.add(ss.Orography(fields.orography, relief=True))
    track = ss.Tracks.from_arrays(lon=[2, 18], lat=[46.5, 46.5], pressure=[300, 300])
    layer = scene.add(ss.Trajectories(track, width=8, shadow=True))
    ground = fields["t"].read(fields["t"].step_at(None, None)).surface_pressure.min() / 100
    assert ground < 900  # the Alps
    scene.camera.frame(0, 50)
    shaded, layer.shadow = rgb(scene).sum(axis=-1), False
    shade = 1 - shaded / rgb(scene).sum(axis=-1)
    x, y = scene.project(scene.position(10, 46.5, ground), SIZE).astype(int)
    assert shade[y - 2 : y + 3, x].max() > 0.25


def test_a_volume_on_the_globe_shades_the_ground_that_it_hides_from_the_light():
    """A camera that looks along the light sees the volume over its own shadow."""
    scene = ss.Scene(ss.Globe(basemap=False), annotations=False, shadows=ss.Shadows(180, 40, 0.5))
    cloud = ss.demo_fields(2, 12, 0, (-20, 20, 30, 60))["t"]
    layer = scene.add(ss.VolumeRendering(ss.Fill(cloud, ["black", "black"]), {0: 0.04}))
    foot, up, south = scene.position(0, 45), geodesy.direction(0, 45), geodesy.direction(0, -45)
    light = np.sin(np.radians(40)) * up + np.cos(np.radians(40)) * south
    scene.camera.look_at(foot + 8e6 * light, foot, up, fov=2)
    both, layer.shadow = rgb(scene)[80, 120].sum(), False
    dimmed, layer.visible = rgb(scene)[80, 120].sum(), False
    passed = dimmed / rgb(scene)[80, 120].sum()
    assert 0.1 < passed < 0.8
    assert both / dimmed == pytest.approx(1 - 0.5 * (1 - passed), abs=0.03)


def test_the_shadow_is_kept_while_only_the_camera_moves():
    scene, _, _ = over(flat())

    def draws_of_a_move():
        scene.draw(SIZE)
        scene.camera.orbit(5, 1)
        return scene.draw(SIZE).draw_calls

    shaded = draws_of_a_move()
    scene.shadows = ss.Shadows(darkness=0)
    assert shaded == draws_of_a_move()


def test_an_exact_picture_does_not_depend_on_earlier_ones():
    (moved, layer, _), (fresh, _, _) = (over(flat(), radius=50e3) for _ in range(2))
    (body,), layer.shown = layer.shown, [ball(1e6, shadow=True)]
    moved.draw((600, 400))
    moved.draw(SIZE)
    layer.shown = [body]
    for scene in (moved, fresh):
        for _ in range(3):
            scene.camera.zoom(1.25)
            scene.camera.pan((2e4, 0, 0))
            if scene is moved:
                scene.draw(SIZE)
    assert np.array_equal(rgb(moved), rgb(fresh))


def test_a_scene_file_keeps_the_light(tmp_path):
    scene = ss.Scene(shadows=ss.Shadows(200, 40, 0.6))
    scene.add(ss.Isosurface(ss.demo_fields(10, 6).wind.speed, 30, shadow=False))
    scene.save(tmp_path / "scene.json")
    loaded = ss.load_scene(tmp_path / "scene.json")
    assert (loaded.shadows, loaded.layers[0].shadow) == (scene.shadows, False)


@pytest.mark.parametrize("given", [{"elevation": 0}, {"darkness": 2}, {"azimuth": "west"}])
def test_a_bad_light_is_refused(given):
    with pytest.raises(ss.ArgumentError, match=next(iter(given))):
        ss.Shadows(**given)
