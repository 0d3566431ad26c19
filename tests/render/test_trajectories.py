import numpy as np
import pytest
from matplotlib import colormaps
from pictures import SIZE, at, chain, from_above, ink, pixel_of, rgb, space
from synthetic_data import plane

import skyslice as ss
from skyslice.base import geodesy
from skyslice.base.geodesy import direction

START = np.datetime64("2020-01-01T00:00")
TIMES = START + np.arange(3) * np.timedelta64(1, "h")


def rows(y, x=(-80, 0, 80), time=TIMES, **variables):
    return ss.Tracks.from_arrays(time, x=x, y=np.array(y, float)[:, None], z=0, **variables)


def test_draw_calls_do_not_grow_with_tracks_and_none_is_joined_to_the_next():
    scene = space(ss.Trajectories(rows(np.repeat([-30, 30], 50_000)), "white"))
    assert scene.draw(SIZE).draw_calls == 1
    assert np.flatnonzero(ink(scene).any(axis=1)).tolist() == [49, 50, 109, 110]


def test_colouring_by_a_variable_and_recolouring_without_points():
    layer = ss.Trajectories(rows(np.linspace(-50, 50, 2000), q=[0, 5, 10]), "q", cmap="viridis")
    scene = space(layer, annotations=False)
    np.testing.assert_allclose(
        at(rgb(scene), 40, 0) / 255, colormaps["viridis"](0.753)[:3], atol=0.02
    )
    layer.cmap, layer.limits = "magma", (0, 30)
    assert scene.draw(SIZE).uploaded_bytes < 4000
    np.testing.assert_allclose(
        at(rgb(scene), 40, 0) / 255, colormaps["magma"](0.251)[:3], atol=0.02
    )
    with pytest.raises(ss.SkysliceError, match="Did you mean 'q'"):
        layer.color = "Q1"


def test_markers_at_start_end_and_now():
    markers = dict.fromkeys(["start", "end", "now"], ss.Marker("square", 12))
    tracks = ss.Tracks.from_arrays(TIMES, x=[[-80, 0, 80], [np.nan, 60, -60]], y=[[30], [-30]], z=0)
    scene = space(ss.Trajectories(tracks, "white", 1, markers=markers), time="2020-01-01T01:15")
    picture = ink(scene)
    for y, places in ((34, [-80, 20, 80]), (-26, [-60, 30, 60])):
        lit = np.flatnonzero(picture[SIZE[1] // 2 - y] > 0.5).reshape(-1, 12)
        assert (lit.mean(axis=1) + 0.5 - SIZE[0] / 2).tolist() == places


def test_vectors_and_a_ribbon_to_the_origin():
    layer = ss.Trajectories(
        rows([40], a=0, b=2, c=0),
        "white",
        vectors=["a", "b", "c"],
        vector_scale=10,
        ribbon="origin",
    )
    picture = ink(space(layer))
    assert picture[25, 119:121].sum() > 0.9
    assert at(picture, 0, 65) == at(picture, 60, 20) == 0
    assert at(picture, 10, 20) == pytest.approx(0.28, abs=0.01)


@pytest.mark.parametrize("world", [ss.Map(basemap=False), ss.Globe(basemap=False)])
def test_shadow_ribbon_and_label_stand_under_and_at_the_track(world):
    layer = ss.Trajectories(
        ss.Tracks.from_arrays(lon=[0, 10], lat=0, pressure=400, names=["Flight"]), "red", 5
    )
    scene = from_above(layer, world=world)
    scene.camera.frame(0, 30)
    scene.draw((500, 400))
    scene.camera.zoom(0.8)
    plain = rgb(scene, (500, 400))
    assert pixel_of(scene, plain, 5, 0, 400).tolist() == [255, 0, 0]
    for name, value, place in (("shadow", True, (5, 0, None)), ("ribbon", "ground", (5, 0, 700))):
        setattr(layer, name, value)
        assert pixel_of(scene, plain - rgb(scene, (500, 400)), *place)[2] > 40
    before, layer.labels = rgb(scene, (500, 400)), True
    y, x = np.nonzero(np.any(rgb(scene, (500, 400)) != before, axis=-1))
    assert np.hypot(*(scene.project(scene.position(10, 0, 400)) - (x.mean(), y.mean()))) < 30


def test_growing_uploads_only_the_news_and_looks_like_the_whole():
    style = {"color": "x", "markers": ["start", "end"], "ribbon": "origin", "limits": (-80, 80)}
    x, y = np.linspace(-80, 80, 4001), [[20.0], [-50.0]]
    layer = ss.Trajectories(ss.Tracks.from_arrays(x=x[:3900], y=y[0], z=0), **style)
    scene = space(layer, annotations=False)
    scene.draw(SIZE)
    layer.extend(ss.Tracks.from_arrays(x=x[3900:], y=y[0], z=0))
    assert scene.draw(SIZE).uploaded_bytes < 101 * 3 * 36 + 3000
    layer.append(ss.Tracks.from_arrays(x=x[:2000], y=y[1], z=0))
    layer.extend(ss.Tracks.from_arrays(x=[np.full(2001, 80), x[2000:]], y=y, z=0))
    whole = space(ss.Trajectories(ss.Tracks.from_arrays(x=x, y=y, z=0), **style), annotations=False)
    assert np.mean(np.abs(rgb(scene) - rgb(whole)) > 12) < 1e-3
    found = scene.pick(120 + 40, 80 + 50)
    assert (found.track, found.point) == (1, 3000)


def test_picking_gives_layer_track_point_time_and_position():
    layer, line = ss.Trajectories(rows([-30, 30])), chain([(0, -70, 50), (0, 70, 50)])
    scene = space(layer, line)
    scene.draw(SIZE)
    found = scene.pick(120 + 60, 80 - 32)
    assert (found.layer, found.track, found.point) == (layer, 1, 2)
    assert abs(found.time - (START + np.timedelta64(105, "m"))) < np.timedelta64(1, "ms")
    np.testing.assert_allclose(found.position, (60, 30, 0), atol=1e-9)
    assert scene.pick(120, 50).layer is line
    assert scene.pick(150, 80) is None
    layer.trail, scene.time = ss.Trail(), TIMES[1]
    assert scene.pick(180, 50) is None


def test_picking_agrees_with_projection_among_many_points(random):
    angle = np.linspace(0, 25, 300_000)
    points = np.c_[3 * angle * np.cos(angle), 3 * angle * np.sin(angle), angle] + 1e9
    scene = space(chain(points), origin=np.full(3, 1e9))
    for index in random.integers(30_000, 250_000, 10):
        assert abs(scene.pick(*scene.project(points[index], SIZE)).point - index) <= 1


@pytest.mark.parametrize(
    ("kind", "hit", "point", "miss"),
    [
        ("markers", (50, 22), 3, (0, 20)),
        ("segments", (50, -5), 2, (0, 0)),
        ("ribbon", (-30, 10), 1, (0, 40)),
    ],
)
def test_picking_other_kinds(kind, hit, point, miss):
    scene = space(chain([(-50, -20), (-50, 20), (50, -20), (50, 20)], kind))
    scene.draw(SIZE)
    assert scene.pick(120 + hit[0], 80 - hit[1]).point == point
    assert scene.pick(120 + miss[0], 80 - miss[1]) is None


def test_xray_shows_a_track_through_a_section_but_not_through_the_earth():
    track = ss.Trajectories(ss.Tracks.from_arrays(lon=5, lat=[41, 47], pressure=900), "red", 9)
    scene = from_above(
        ss.HorizontalSection(500, ss.Fill(plane(0.0), "gray", [1, 2, 3])), track, world=ss.Globe()
    )
    assert pixel_of(scene, rgb(scene), 5, 44, 900)[0] < 80
    track.xray = True
    assert pixel_of(scene, rgb(scene), 5, 44, 900)[0] > 100
    scene.camera.look_at(-3 * scene.position(5, 44), (0, 0, 0))
    for scene.camera.orthographic in (True, False):
        red, _, blue = rgb(scene)[80, 120]
        assert red <= blue


def test_the_earth_in_space_is_to_scale_and_turned_by_the_time():
    scene = ss.Scene(ss.Space(), "black", time="2026-03-20T12:00")
    scene.add(ss.Earth("EME2000"))
    scene.camera.look_at((4e7, 0, 0), (0, 0, 0), fov=30)
    picture = rgb(scene, (400, 400))
    radius = 200 / np.tan(np.radians(15)) * np.tan(np.arcsin(geodesy.EQUATORIAL_RADIUS / 4e7))
    assert picture[200].any(axis=1).sum() == pytest.approx(2 * radius, abs=2)
    # At noon on the equinox the x axis meets Greenwich: the Sahara is north of it, 12 hours on the
    # Pacific.
    sahara = (155, 225)
    assert picture[sahara][1] > picture[sahara][2]
    scene.time = "2026-03-21T00:00"
    assert rgb(scene, (400, 400))[sahara][1] < rgb(scene, (400, 400))[sahara][2]


def test_artemis_from_the_whole_flight_to_a_metre(corpus):
    tracks = ss.open_tracks(corpus / "tracks/oem/artemis2_20260404.oem")
    scene = ss.Scene(ss.Space(), "black", annotations=False)
    scene.add(ss.Earth(tracks.frame))
    scene.add(ss.Trajectories(tracks, "white", 2))
    xyz = np.stack([tracks[axis] for axis in "xyz"], axis=1)
    x, y = scene.project(xyz[::50], SIZE).astype(int).T
    assert ink(scene)[y, x].min() > 0.7
    place = scene.pick(*scene.project((xyz[1500] + xyz[1501]) / 2)).position
    along = xyz[1501] - xyz[1500]
    aside = np.cross(along, (0, 0, 1)) / np.linalg.norm(np.cross(along, (0, 0, 1)))
    for distance in 10.0 ** np.arange(6, -1, -1):
        scene.camera.look_at(place + distance * aside, place, up=along)
        np.testing.assert_allclose(ink(scene)[60:100, 119:121], 1, atol=0.03)


def test_on_a_projection_a_track_reaches_both_edges_and_shares_a_scale():
    scale = ss.ColorScale([0, 600, 1000], ["red", "blue"])
    tracks = ss.Tracks.from_arrays(lon=[100, 170.3, -100], lat=0.1, pressure=[400, 400, 400])
    scene = from_above(
        ss.Trajectories(tracks, "pressure", 4, cmap=scale),
        ss.Trajectories(ss.Tracks.from_arrays(lon=np.arange(-180, 181, 20), lat=[[80], [-80]])),
        world=ss.Map("+proj=robin", basemap=False),
    )
    lon = np.array([110, 150, 178.5, -178.5, -110, 0, 60])
    found = pixel_of(scene, rgb(scene, (900, 500)), lon, 0.1, 400)
    assert np.all(found == (255, 0, 0), axis=1).tolist() == [True] * 5 + [False] * 2


@pytest.mark.parametrize(("lon", "lat"), [(0, 0), (100, 50), (-140, -70)])
def test_a_short_arc_of_an_orbit_is_framed_from_its_own_side(lon, lat):
    xyz = 7e6 * direction(lon + np.arange(5.0), lat)
    time = np.datetime64("2020-01-01") + np.arange(5) * np.timedelta64(15, "s")
    arc = ss.open_tracks(dict(zip("xyz", xyz.T, strict=True), time=time), frame="ITRF")
    scene = ss.Scene(ss.Globe())
    scene.add(ss.Trajectories(arc))
    eye = scene.camera.eye
    assert eye @ xyz[2] > 0.9 * np.linalg.norm(eye) * 7e6
