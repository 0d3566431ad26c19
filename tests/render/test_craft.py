"""A craft on a circular orbit, whose attitude and footprint have closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from pictures import rgb

import skyslice as ss
from skyslice.base import geodesy
from skyslice.tracks import leap_seconds
from skyslice.tracks.solar_system import BODIES, state_of

START, SIZE = np.datetime64("2026-04-06T23:00", "us"), (160, 120)
MOON_RADIUS, RATE = BODIES["MOON"].polar_radius, 1e-3  # rad/s
SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [[0, 1, 2], [0, 2, 3]]


def after(seconds):
    return START + np.round(np.multiply(seconds, 1e6)).astype("timedelta64[us]")


def orbit(radius=7e6, centre="EARTH", frame="ICRF"):
    seconds = np.arange(0, 6400, 100.0)
    x, y = radius * np.cos(RATE * seconds), radius * np.sin(RATE * seconds)
    states = {"x": x, "y": y, "z": 0, "vx": -RATE * y, "vy": RATE * x, "vz": 0}
    return replace(ss.Tracks.from_arrays(after(seconds), ["Probe"], frame, **states), centre=centre)


def shown(craft, world=None, seconds=250):
    scene = ss.Scene(world or ss.Space(), "black", time=after(seconds), annotations=False)
    scene.add(craft)
    return scene


@pytest.mark.parametrize("attitude", ["nadir", "velocity"])
def test_on_a_circle_x_is_ahead_and_z_down(attitude):
    cosine, sine = np.cos(0.25), np.sin(0.25)
    axes = ss.Craft(orbit(), attitude=attitude).attitude_at(after([250, -1]))
    expected = [(-sine, cosine, 0), (0, 0, -1), (-cosine, -sine, 0)]
    assert pytest.approx(np.array(expected), abs=1e-7) == axes[0].T
    assert np.isnan(axes[1]).any()


def test_it_points_at_a_body_or_holds_still():
    moon = state_of("Moon", leap_seconds.elapsed_seconds(after([0])))[0][0] - (7e6, 0, 0)
    axes = ss.Craft(orbit(), attitude="moon").attitude_at(START)[0]
    assert axes[:, 2] == pytest.approx(moon / np.linalg.norm(moon))
    assert np.linalg.det(axes) == pytest.approx(1)
    assert ss.Craft(orbit(), attitude="inertial").attitude_at(START)[0] == pytest.approx(np.eye(3))


def test_an_aircraft_heads_along_its_way_over_the_ground():
    north = ss.Tracks.from_arrays(after([0, 1000]), lon=0, lat=[-1, 1], height=1e4)
    axes = ss.Craft(north, attitude="velocity").attitude_at(after(500), "ITRF")[0]
    assert pytest.approx(np.array([(0, 0, 1), (0, 1, 0), (-1, 0, 0)]), abs=1e-4) == axes.T


def test_quaternions_turn_steadily_the_short_way():
    quarter = -np.array([0, 0, 0.5**0.5, 0.5**0.5])
    craft = ss.Craft(orbit(), attitude=(after([0, 90]), [(0, 0, 0, 1), quarter]))
    within, beyond = craft.attitude_at(after([30, 91]))
    assert within[:, 0] == pytest.approx((3**0.5 / 2, 0.5, 0))
    assert np.isnan(beyond).all()
    craft.attitude_frame = "ITRF"
    assert craft.attitude_at(START, "ITRF")[0] == pytest.approx(np.eye(3))
    assert rgb(shown(craft), SIZE).max() > 200  # its dot, though its attitude has ended


@pytest.mark.parametrize("half_angle", [20, 80])
def test_a_footprint_on_the_moon_has_its_size(half_angle):
    ratio, angle = 2e6 / MOON_RADIUS, np.radians(half_angle)
    expected = np.arcsin(ratio * np.sin(angle)) - angle if half_angle < 60 else np.arccos(1 / ratio)
    track = orbit(2e6, "MOON", "IAU_MOON")
    outlines = ss.Craft(track, sensor=half_angle).footprint(after([300, 9000]))
    assert np.diff(outlines.offsets).tolist() == [181, 0]
    beneath = geodesy.direction(np.degrees(0.3), 0)
    places = geodesy.direction(outlines["lon"], outlines["lat"])
    assert geodesy.angle_between(places, beneath) == pytest.approx(expected)


@pytest.mark.parametrize("world", [ss.Globe(), ss.Map(), ss.Map("EPSG:3995"), ss.Space()])
def test_the_footprint_is_drawn_where_its_data_say(world):
    """It lies across the date line."""
    still = ss.Tracks.from_arrays(after([0, 500]), lon=179, lat=[70, 70.1], height=2e6)
    craft = ss.Craft(still, sensor=ss.Sensor(25, color="lime", opacity=0), name="")
    scene, outline = shown(craft, world), craft.footprint()
    points = scene.position(outline["lon"], outline["lat"]) if type(world) is not ss.Space else None
    if not isinstance(world, ss.Map):
        points = geodesy.earth_fixed(outline["lon"], outline["lat"], 0)
        scene.camera.look_at(1.6 * points.mean(axis=0), (0, 0, 0))
    picture = rgb(scene, (400, 300))
    is_lime = picture[..., 1] > picture[..., [0, 2]].max(axis=-1) + 90
    pixels = scene.project(points)
    assert is_lime[*pixels.astype(int).T[::-1]].mean() > 0.9
    drawn = np.argwhere(is_lime)[:, None, ::-1] + 0.5
    assert np.linalg.norm(drawn - pixels, axis=-1).min(axis=1).max() < 4


def test_it_does_not_jitter_from_a_metre_at_the_moons_distance():
    track = orbit(2e6, "MOON")
    craft = ss.Craft(track, SQUARE, "inertial", scale=0.2, color="white", name="")
    scene = shown(craft, ss.Space(frame=ss.Frame.inertial("Earth")))
    for seconds in (0.1, 1000.25, 3333.333):
        scene.time = after(seconds)
        state = track.at(scene.time).in_frame(ss.Frame.inertial("Earth"))
        place = np.array([state[axis][0] for axis in "xyz"])
        scene.camera.look_at(np.add(place, (0, 0, 1)), place, fov=np.degrees(2 * np.arctan(0.6)))
        rows, columns = np.nonzero(rgb(scene, SIZE)[..., 0])
        assert (rows.min(), rows.max(), columns.min(), columns.max()) == (40, 79, 60, 99)


def test_axes_are_red_green_and_blue_and_a_far_craft_is_a_dot():
    craft = ss.Craft(orbit(), attitude="inertial", axes=20, name="")
    scene, place = shown(craft, seconds=0), np.array([7e6, 0, 0])
    scene.camera.look_at(place + 40, place)
    picture = rgb(scene, SIZE)
    tips = scene.project(place + 15 * np.eye(3)).astype(int)
    assert [picture[y, x].argmax() for x, y in tips] == [0, 1, 2]
    scene.camera.look_at(place + 1e7, place)
    assert 30 < (rgb(scene, SIZE).min(axis=-1) > 100).sum() < 50
    assert dict(craft.facts(scene.pick(81, 60).hit))["from Earth's centre"] == "7,000.000 km"


def test_its_mesh_is_kept_with_the_scene_and_uploaded_once(tmp_path):
    angles = np.linspace(0, 6, 2000)
    vertices = "".join(f"v {np.cos(a)} {np.sin(a)} {a}\n" for a in angles)
    faces = "".join(f"f 1 {n} {n + 1}\n" for n in range(2, 2000))
    (file := tmp_path / "probe.obj").write_text(vertices + faces)
    attitude = after([0, 900]), [(0, 0, 0, 1), (0.6, 0, 0, 0.8)]
    scene = shown(ss.Craft(orbit(), file, attitude, True, ss.Sensor(10, (-1, 0, 0))))
    scene.camera.look_at(np.add(place := (7e6 * np.cos(0.25), 7e6 * np.sin(0.25), 0), 12), place)
    scene.save(tmp_path / "a.json")
    file.unlink()
    np.testing.assert_array_equal(rgb(ss.load_scene(tmp_path / "a.json"), SIZE), rgb(scene, SIZE))
    scene.layers[0].sensor = None
    for seconds in (251, 252):
        scene.time = after(seconds)
        stats = scene.draw(SIZE)
    assert stats.uploaded_bytes < 2000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"track": ss.Tracks.from_arrays(x=[1, 2], y=0, z=0)}, "no times"),
        ({"track": ss.Tracks.from_arrays(START, x=[[1], [2]], y=0, z=0)}, "one track"),
        ({"attitude": "nadr"}, "Did you mean 'nadir'"),
        ({"attitude": (after([0, 1]), np.zeros((2, 4)))}, "length 1"),
        ({"attitude": (after([1, 0]), np.eye(4)[:2])}, "must increase"),
        ({"sensor": 90}, "half_angle"),
        ({"mesh": 3}, "a mesh file"),
        ({"track": orbit(centre="BENNU"), "attitude": "Sun"}, "place of Bennu is unknown"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ss.SkysliceError, match=words):
        ss.Craft(**{"track": orbit(), **options})


def test_a_map_is_framed_and_printed_with_a_footprint_as_without(tmp_path):
    flight = ss.Tracks.from_arrays(
        after([0, 500]), ["Probe"], lon=[0, 20], lat=[40, 55], height=1e4
    )
    scene = shown(ss.Trajectories(flight), ss.Map())
    corner = scene.project(scene.position(0, 40))
    scene.add(ss.Craft(flight, sensor=ss.Sensor(85, color="#00ff01")))
    assert scene.project(scene.position(0, 40)) == pytest.approx(corner)
    scene.save(tmp_path / "a.svg")
    assert "stroke: #00ff01" in (tmp_path / "a.svg").read_text()
