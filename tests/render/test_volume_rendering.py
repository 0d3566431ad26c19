"""Volumes in pictures, against Beer's law along each ray in float64."""

import time
from itertools import pairwise

import numpy as np
import pytest
from height_samples import hybrid_height
from numpy.testing import assert_allclose, assert_array_equal
from pictures import SIZE, from_above, pixel_of, rgb
from solid_samples import depth_of_plane, rays, view_of
from synthetic_data import LAT, LON, by_level, isobaric

import skyslice as ss
from skyslice.render.scene_graphics import graphics_of

RED, GREEN, BLUE = np.eye(3)
SCALE_HEIGHT = 7000
INNER = np.s_[60:100, 100:140]


def field_of(values, levels=(800, 400), **more):
    return ss.open_fields(isobaric(values, levels, **more))["t"]


def smoke(field, opacity=0.5, color="black", **options):
    """Unlit and of one colour, so that a picture gives the light that passes it."""
    curve = opacity if isinstance(opacity, dict) else {0: opacity}
    fill = ss.Fill(field, [color, color])
    return ss.VolumeRendering(fill, curve, **({"shading": 0, "shadow": False} | options))


def passing(scene, layer, size=SIZE):
    """The share of the light that gets through a black volume."""
    dimmed, opacity = rgb(scene, size), layer.opacity
    layer.opacity = 0
    clear = rgb(scene, size)
    layer.opacity = opacity
    return dimmed.sum(axis=-1) / clear.sum(axis=-1)


def oblique(*layers, world=None):
    scene = from_above(*layers, world=world)
    scene.camera.orthographic = False
    scene.camera.frame(25, 40)
    return scene


def way_in_box(view, low, high, near=-np.inf, far=np.inf):
    """The length of each ray within a box, between two depths."""
    origin, direction = rays(view)
    with np.errstate(divide="ignore"):
        faces = (np.array([low, high])[:, None, None] - origin) / direction
    near = np.maximum(near, 0) if view.perspective else near
    entry = np.maximum(faces.min(axis=0).max(axis=-1), near)
    leaving = np.minimum(faces.max(axis=0).min(axis=-1), far)
    return np.maximum(leaving - entry, 0) * np.linalg.norm(direction, axis=-1)


def box_of(scene, bottom=800, top=400):
    return scene.position(LON[0], LAT[0], bottom), scene.position(LON[-1], LAT[-1], top)


def thicknesses(scene, way, thickness=1000):
    return way / scene.layout().exaggeration / thickness


@pytest.mark.parametrize("levels", [3, 21])
@pytest.mark.parametrize(("top", "opacity"), [(400, 0.5), (200, 0.75)])
@pytest.mark.parametrize("exaggeration", [10, 300])
def test_opacity_follows_the_depth_alone(levels, top, opacity, exaggeration):
    field = field_of(1, np.geomspace(800, top, levels))
    layer = smoke(field, thickness=SCALE_HEIGHT * np.log(2))
    scene = from_above(layer, world=ss.Map(basemap=False, exaggeration=exaggeration))
    assert_allclose(passing(scene, layer)[INNER], 1 - opacity, atol=0.004)
    assert_allclose(passing(scene, layer, (31, 21))[10, 15], 1 - opacity, atol=0.004)


@pytest.mark.parametrize("is_inside", [False, True])
def test_a_box_of_smoke_follows_beers_law(is_inside):
    layer = smoke(field_of(1), 0.15)
    scene = oblique(layer)
    if is_inside:
        scene.camera.look_at(scene.position(4, 43, 600), scene.position(9, 47, 900), up=(0, 0, 1))
    way = way_in_box(view_of(scene), *box_of(scene))
    assert_allclose(passing(scene, layer), 0.85 ** thicknesses(scene, way), atol=0.008)


@pytest.mark.parametrize("is_inside", [False, True])
def test_a_shell_of_smoke_round_the_globe(is_inside):
    lon, lat = np.arange(0, 360, 30.0), np.linspace(-90, 90, 7)
    layer = smoke(field_of(1, lon=lon, lat=lat), 0.05)
    scene = oblique(layer, world=ss.Globe(basemap=False, exaggeration=100))
    if is_inside:  # across the seam, and under the shell into its far part
        eye = scene.position(170, 50, 600)
        scene.camera.look_at(eye, scene.position(210, 60, 900), up=eye)
    origin, direction = rays(view_of(scene))
    direction = direction / np.linalg.norm(direction, axis=-1, keepdims=True)

    def ends(pressure):
        radii = np.array(
            [*scene.position(0, 0, pressure)[[0, 0]], scene.position(0, 90, pressure)[2]]
        )
        start, along = origin / radii, direction / radii
        a, b, c = (along**2).sum(-1), (start * along).sum(-1), (start**2).sum(-1) - 1
        return (-b + np.array([-1, 1])[:, None, None] * np.sqrt(np.maximum(b * b - a * c, 0))) / a

    ground = ends(None)
    last = np.where((ground[0] < ground[1]) & (ground[0] > 0), ground[0], np.inf)
    outer, inner = (np.diff(np.clip(ends(each), 0, last), axis=0)[0] for each in (400, 800))
    errors = np.abs(passing(scene, layer) - 0.95 ** thicknesses(scene, outer - inner))
    assert np.quantile(errors, 0.99) < 0.008  # the rest are on the Earth's smoothed edge


def test_a_narrow_peak_of_opacity_shows_evenly_from_any_side():
    """It is a hundredth of the depth: a third of a row."""
    layer = smoke(field_of(by_level(0, 100)), {39.99: 0, 40: 0.9, 41: 0.9, 41.01: 0}, thickness=200)
    scene = oblique(layer)
    pressures = 800 * 0.5 ** np.array([0.40, 0.41])
    way = way_in_box(view_of(scene), *box_of(scene, *pressures))
    expected = 0.1 ** thicknesses(scene, way, 200)
    assert expected[INNER].max() < 0.6
    assert_allclose(passing(scene, layer)[INNER], expected[INNER], atol=0.015)


def test_a_layer_that_is_thinner_than_a_row_keeps_its_opacity():
    levels = 1000, 700.2, 700, 699.8, 100
    layer = smoke(field_of(by_level(0, 0, 1, 0, 0), levels), {0: 0, 1: 0.01}, thickness=0.03)
    scene = from_above(layer)
    expected = np.exp(-0.01 * SCALE_HEIGHT * np.log(700.2 / 699.8) / 2 / 0.03)
    assert_allclose(passing(scene, layer)[INNER], expected, atol=0.01)


def test_it_ends_at_the_ground_at_missing_data_and_at_its_limits():
    values = np.ones((3, len(LAT), len(LON)))
    values[0, :, 7:], surface = np.nan, np.where(LON < 3, 70_000, 100_000)
    layer = smoke(field_of(values, (900, 600, 300), surface=surface), 0.1)
    scene = from_above(layer)

    def depths():
        found = pixel_of(scene, passing(scene, layer), np.array([1, 4.5, 8.5]), 44, 500)
        return np.log(found) / np.log(0.9) * 1000 / SCALE_HEIGHT

    assert_allclose(depths(), np.log(np.array([700, 900, 600]) / 300), atol=0.015)
    layer.top, layer.bottom, layer.region = 400, 800, (0, 6, 40, 48)
    assert_allclose(depths()[:2], np.log(np.array([700, 800]) / 400), atol=0.015)


def blended(behind, *parts):
    """Each part is a colour and an opacity, the nearest first."""
    picture = behind / 255
    for color, opacity in parts[::-1]:
        picture = picture + np.asarray(opacity)[..., None] * (color - picture)
    return picture


@pytest.mark.parametrize("lower", [1.0, 0.4])
def test_sections_lie_within_it(lower):
    field, clear = field_of(1), ss.ColorScale((0, 2), [(0, 1, 0, 0.3)] * 2)
    upper = ss.HorizontalSection(500, ss.Fill(field, clear))
    under = ss.HorizontalSection(650, ss.Fill(field, [(0, 0, 1, lower)] * 2))
    layer = smoke(field, 0.2, "red")
    scene = oblique(upper, layer, under)
    view, picture = view_of(scene), rgb(scene) / 255
    ends = [
        -np.inf,
        *[depth_of_plane(view, scene.position(5, 44, p)[2]) for p in (500, 650)],
        np.inf,
    ]
    first, second, third = (
        (RED, 1 - 0.8 ** thicknesses(scene, way_in_box(view, *box_of(scene), near, far)))
        for near, far in pairwise(ends)
    )
    scene.camera.hold()
    upper.fill, under.fill = [ss.Fill(field, ["none"] * 2)] * 2
    layer.opacity = 0
    expected = blended(rgb(scene), first, (GREEN, 0.3), second, (BLUE, lower), third)
    middle = np.s_[70:85, 110:130]
    assert_allclose(picture[middle], expected[middle], atol=0.012)


def test_volumes_in_the_same_air_hide_each_other_and_mix():
    levels = 800, 600, 599, 400
    low, high = (field_of(by_level(*each), levels) for each in ((1, 1, 0, 0), (0, 0, 1, 1)))
    layers = [smoke(low, {0: 0, 1: 0.5}, "red"), smoke(high, {0: 0, 1: 0.3}, "blue")]
    layers += [smoke(field_of(1, (600, 400)), 0.3, "lime")]
    scene = from_above(*layers)
    picture = rgb(scene) / 255
    for layer in layers:
        layer.opacity = 0
    above = (BLUE + GREEN) / 2, 1 - 0.49 ** (7 * np.log(600 / 400))
    expected = blended(rgb(scene), above, (RED, 1 - 0.5 ** (7 * np.log(800 / 600))))
    assert_allclose(picture[INNER], expected[INNER], atol=0.012)


@pytest.mark.parametrize(
    "world", [ss.Map(basemap=False), ss.Map("+proj=stere +lat_0=90"), ss.Globe(exaggeration=30)]
)
def test_puffs_are_where_the_field_has_them(world, random):
    """Rays skip the clear air between them, also at the date line and at Greenwich."""
    lon, lat = np.arange(0, 360, 4.0), np.arange(20.0, 89, 4)
    values = np.zeros((5, len(lat), len(lon)))
    columns, rows = np.array([0, 45, 20, 70, 88]), random.integers(6, 14, 5)
    values[2, rows, columns] = 1
    field = field_of(values, (900, 700, 500, 350, 250), lon=lon, lat=lat)
    layer = smoke(field, {0: 0, 1: 0.01}, thickness=30)
    scene = from_above(layer, world=world)
    for x, y in zip(lon[columns] + 1, lat[rows], strict=True):
        eye, target = scene.position(x, y, [10, 1000])
        scene.camera.orthographic = False
        scene.camera.look_at(eye, target, up=(0.1, 1, 0.3), fov=1)
        heights = np.linalg.norm(np.diff(scene.position(x, y, [700, 350]), axis=0))
        expected = np.exp(-0.01 * 0.75 * thicknesses(scene, heights / 2, 30))
        assert passing(scene, layer, (9, 9))[4, 4] == pytest.approx(expected, abs=0.04)


def test_a_field_on_heights_has_its_depth_in_metres():
    field = ss.open_fields(hybrid_height())["t"]
    layer = smoke(field, 0.1)
    scene = from_above(layer)
    heights = np.linspace(0, 30_000, 3001)
    west, east, south, north = scene.layout().extent
    lon, lat = (west + east) / 2, (south + north) / 2
    top = scene.layout().altitude_at(scene.layout().height_of_pressure(scene.layout().top))
    depth = 10 * np.isfinite(field.sample(lon, lat, height=heights[heights < top])).sum()
    assert passing(scene, layer)[80, 120] == pytest.approx(0.9 ** (depth / 1000), abs=0.008)


def test_one_layer_fills_the_air_under_its_height(corpus):
    plume = ss.open_fields(corpus / "grids/flexpart_plume_europe.nc")["spec001_mr"]
    layer = smoke(plume, 0.5, thickness=250)
    assert_allclose(passing(from_above(layer), layer)[INNER], 0.25, atol=0.015)


def test_light_gives_a_body_form_and_leaves_even_smoke_as_it_is():
    hill = np.exp(-((LON - 5) ** 2 + (LAT[:, None] - 44) ** 2) / 8)
    layer = smoke(field_of(by_level(1, 0) * hill), {0.2: 0, 0.25: 1}, "white", shading=1)
    scene = from_above(layer, world=ss.Map(basemap=False, exaggeration=100))
    lit, shaded = pixel_of(scene, rgb(scene)[..., 0], np.array([3.7, 6.3]), np.array([45, 43]), 600)
    assert lit > shaded + 40
    layer.fill, layer.opacity = ss.Fill(field_of(1), ["white"] * 2), {0: 1}
    assert rgb(scene)[INNER].min() >= 254


@pytest.mark.parametrize("world", [ss.Map, ss.Globe])
def test_its_shadow_is_the_light_that_it_takes(world):
    layer = smoke(field_of(1, (300, 200)), 0.3, shadow=True)
    scene = oblique(layer, world=world(basemap=False, exaggeration=200))
    shaded = rgb(scene)
    layer.shadow = False
    share = pixel_of(scene, shaded / rgb(scene), 5, 42, None)
    depth = np.linalg.norm(np.diff(scene.position(5, 42, [300, 200]), axis=0))
    taken = 1 - 0.7 ** thicknesses(scene, depth)
    assert_allclose(share, 1 - scene.shadows.darkness * taken, atol=0.015)


def test_it_follows_the_clock_without_waiting_and_shares_its_scale():
    fields = ss.demo_fields(4, 8, 1, (-60, 0, 30, 70))
    scene = ss.Scene(ss.Map(basemap=False))
    layer = scene.add(ss.VolumeRendering(fields["clwc"]))
    scene.add(ss.VerticalSection([(-50, 40), (-20, 60)], fields["clwc"]))
    first = rgb(scene)
    assert len(graphics_of(scene).bars) == 1
    scene.time = fields["clwc"].times[3]
    deadline = time.monotonic() + 60
    while scene.draw(SIZE, wait=False).pending and time.monotonic() < deadline:
        time.sleep(0.01)
    later = scene.snapshot(SIZE, wait=False)[..., :3]
    assert_array_equal(later, rgb(scene))
    assert (later != first).any()
    layer.opacity, scene.world = 0.5, ss.Map(basemap=False, exaggeration=50)
    voxels = [each.voxels for each in graphics_of(scene).layers[layer].media.fillings.values()]
    scene.draw(SIZE)
    assert voxels == [x.voxels for x in graphics_of(scene).layers[layer].media.fillings.values()]


def test_a_frame_without_its_voxels_leaves_no_trace_in_the_scale():
    def levels(waits):
        field, scene = field_of(by_level(0, 93) + 10 * LON), ss.Scene(ss.Map(basemap=False))
        scene.add(ss.HorizontalSection(600, field))
        layer = scene.add(ss.VolumeRendering(field, shadow=False, top=500))
        scene.draw((40, 30))
        layer.top = 700
        for wait in waits:
            scene.draw((40, 30), wait=wait)
        return graphics_of(scene).chooser.scale_of(layer.fill).levels

    assert levels([False, True]) == levels([True])


def test_it_says_why_it_cannot_be_seen():
    scene = ss.Scene(ss.Map(basemap=False))
    layer = scene.add(ss.VolumeRendering(field_of(by_level(1, 2)), {5: 0, 6: 1}))
    scene.draw(SIZE)
    assert "is clear: all its values, from -272" in " ".join(graphics_of(scene).caption.lines)
    layer.fill = field_of(np.nan)
    scene.draw(SIZE)
    assert "has no values within its limits" in " ".join(graphics_of(scene).caption.lines)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fill": "clwc"}, "must be a field or a Fill"),
        ({"fill": field_of(1).at_level(0)}, "needs two levels or more"),
        ({"opacity": 2}, "opacity"),
        ({"opacity": {1: 3}}, "must map values to opacities"),
        ({"thickness": 0}, "thickness"),
        ({"top": 700, "bottom": 300}, "top must be a lower pressure"),
    ],
)
def test_bad_arguments_are_refused(options, words):
    with pytest.raises(ss.SkysliceError, match=words):
        ss.VolumeRendering(**({"fill": field_of(1)} | options))
