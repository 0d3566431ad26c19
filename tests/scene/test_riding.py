"""A camera that rides with a track, or looks at one or at a body."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import skyslice as ss
from skyslice.scene.timeline import timeline_of, timeline_of_film

START = np.datetime64("2026-04-06T12:00", "us")
SIZE = (160, 120)
RADIUS, RATE = 7e6, 1.078e-3


def at(seconds):
    return START + np.round(np.multiply(seconds, 1e6)).astype("m8[us]")


def on_circle(seconds, tilt, radius=RADIUS, rate=RATE):
    """Return the position, and the radial, along-track and cross-track axes."""
    x, y = np.array([1.0, 0, 0]), np.array([0, np.cos(tilt), np.sin(tilt)])
    angle = rate * np.asarray(seconds, float)[..., None]
    radial, along = np.cos(angle) * x + np.sin(angle) * y, np.cos(angle) * y - np.sin(angle) * x
    return radius * radial, radial, along, np.cross(x, y)


def circle(tilt=0.9, name="Scout", lead=0.0, radius=RADIUS, rate=RATE, centre="EARTH"):
    seconds = np.arange(0, 6001, 10.0)
    xyz, _, along, _ = on_circle(seconds + lead, tilt, radius, rate)
    states = dict(
        zip(["x", "y", "z", "vx", "vy", "vz"], [*xyz.T, *along.T * radius * rate], strict=True)
    )
    tracks = ss.Tracks.from_arrays(at(seconds), **states, frame="ICRF", names=[name])
    return replace(tracks, centre=centre)


def scene_with(*tracks, world=None, **style):
    scene = ss.Scene(world or ss.Space(), "black", annotations=False, time=START)
    for each in tracks:
        scene.add(ss.Trajectories(each, **style))
    return scene


def xyz_of(tracks):
    return np.array([tracks[axis][0] for axis in "xyz"])


def test_an_offset_is_radial_along_track_and_cross_track():
    random = np.random.default_rng(3)
    for tilt, seconds, offset in zip(
        random.uniform(0, np.pi, 5),
        random.uniform(0, 6000, 5),
        random.normal(0, 50, (5, 3)),
        strict=True,
    ):
        scene = scene_with(circle(tilt))
        camera = scene.camera
        camera.ride("scout", offset=offset)
        scene.time = at(seconds)
        xyz, *axes = on_circle(seconds, tilt)
        assert np.abs(camera.target - xyz).max() < 0.01
        assert camera.eye - camera.target == pytest.approx(offset @ axes, abs=1e-4)
        assert camera.up == pytest.approx(axes[0], abs=1e-6)


@pytest.mark.parametrize(
    "frame", [ss.Frame.fixed("Earth"), ss.Frame.rotating("Earth", "Moon"), ss.Frame.fixed("Moon")]
)
def test_it_is_at_the_track_in_the_scenes_frame_and_waits_at_its_ends(frame):
    track = circle()
    scene = scene_with(track, world=ss.Space(frame=frame))
    scene.camera.ride(track)
    for seconds, reached in ((1234.5, 1234.5), (-500, 0), (1e5, 6000)):
        scene.time = at(seconds)
        expected = xyz_of(track.at(at(reached)).in_frame(frame))
        assert np.abs(scene.camera.target - expected).max() < 0.005


def test_it_waits_before_a_gap():
    track = ss.Tracks.from_arrays(at([0, 10, 20, 30, 40]), x=[0, 10, np.nan, 30, 40], y=1, z=2)
    scene = scene_with(track)
    scene.camera.ride(track)
    scene.time = at(25)
    assert scene.camera.target.tolist() == [10, 1, 2]


@pytest.mark.parametrize("other", ["Moon", "Earth", "Tender"])
@pytest.mark.parametrize("tilt", [0.3, np.pi / 2])
def test_the_target_is_in_the_middle_and_up_is_steady(other, tilt):
    tender = circle(tilt, "Tender", lead=0.01)  # 75 m ahead
    scene = scene_with(circle(tilt), tender)
    scene.camera.ride("Scout", look_at=other, distance=30)
    downs = []
    for seconds in np.linspace(0, 6000, 41):
        scene.time = at(seconds)
        seen = tender.at(scene.time)
        if other != "Tender":
            seen = ss.Tracks.from_arrays(scene.time, x=0, y=0, z=0, frame="ICRF")
            seen = replace(seen, centre=other.upper())
        middle, craft = scene.project(
            [xyz_of(seen.in_frame(ss.Frame.inertial())), on_circle(seconds, tilt)[0]], (1000, 1000)
        )
        assert middle == pytest.approx((500, 500), abs=0.05)
        assert craft == pytest.approx((500, 700), abs=1)
        downs.append(scene.camera.view(SIZE).axes[1])
    assert np.linalg.norm(np.diff(downs, axis=0), axis=1).max() < 0.3  # a step is 0.16 radians


def test_orbit_zoom_and_pan_move_about_the_track_and_keep_riding():
    scene = scene_with(circle())
    camera = scene.camera
    camera.ride("Scout", offset=(0, -80, 0))
    camera.orbit(90, 0)
    camera.zoom(4)
    camera.pan(3 * on_circle(0, 0.9)[1])
    scene.time = at(2000)
    xyz, *axes = on_circle(2000, 0.9)
    assert axes @ (camera.eye - xyz) == pytest.approx([3, 0, -20], abs=1e-3)
    eye = camera.eye
    camera.release()
    scene.time = at(3000)
    assert camera.riding is None and (camera.eye == eye).all()


@pytest.mark.parametrize("frame", [ss.Frame.inertial(), ss.Frame.rotating("Earth", "Moon")])
def test_a_craft_at_the_moon_stands_still_from_a_metre(frame):
    track = circle(radius=2e6, rate=7.8e-4, centre="MOON")
    scene = scene_with(world=ss.Space(frame=frame))
    scene.camera.ride(scene.add(ss.Craft(track, scale=0.1, color="white")), distance=1)
    middles = []
    for seconds in 1000 + np.array([0.3, 0.316667, 7.123457, 555.5]):
        scene.time = at(seconds)
        rows, columns = np.nonzero(scene.snapshot(SIZE)[..., 0])
        middles.append((columns.mean(), rows.mean()))
    assert np.ptp(middles, axis=0).max() < 0.1 and middles[0] == pytest.approx((80, 60), abs=10)


@pytest.mark.parametrize("world", [ss.Map(), ss.Map("EPSG:3995"), ss.Globe(), ss.Space()])
def test_it_flies_behind_an_aircraft_across_the_date_line(world):
    flight = ss.Tracks.from_arrays(at([0, 7200]), lon=[180, -180], lat=[40, 60], pressure=250)
    scene = scene_with(flight, world=world)
    scene.camera.ride(flight, offset=(0, -1e4, 0))
    scene.time = at(3600)
    here, ahead, ground = scene.position(180, 50, 250), *scene.position(180, [50.01, 50])
    camera = scene.camera
    assert np.linalg.norm(camera.target - here) < 1
    for way, expected in ((camera.target - camera.eye, ahead - ground), (camera.up, here - ground)):
        assert way @ expected > 0.9999 * np.linalg.norm(way) * np.linalg.norm(expected)


def test_a_craft_on_a_flight_is_ridden_at_its_true_height_on_a_stretched_globe():
    flight = ss.Tracks.from_arrays(at([0, 600]), lon=[0, 1], lat=0, height=9000, names=["Halo"])
    scene = scene_with(flight, world=ss.Globe(exaggeration=50))
    scene.add(ss.Craft(flight))
    scene.camera.ride("Halo")
    assert scene.camera.target == pytest.approx([6378137 + 9000, 0, 0])


def test_it_follows_a_layer_as_that_grows():
    scene = scene_with(ss.Tracks.from_arrays(at([0, 10]), x=[0, 10], y=0, z=0))
    scene.time = None
    scene.camera.ride(scene.layers[0])
    scene.layers[0].extend(ss.Tracks.from_arrays(at([20]), x=25, y=5, z=0))
    assert scene.camera.target == pytest.approx([25, 5, 0])


def test_each_viewpoint_has_its_own_and_watching_moves_no_eye():
    scene = scene_with(circle())
    other = ss.Viewpoint(scene)
    scene.camera.ride("Scout")
    other.camera.look_at((0, -3e7, 0), (0, 0, 0))
    other.camera.watch("Scout")
    scene.time = at(900)
    assert other.camera.eye.tolist() == [0, -3e7, 0]
    assert (other.camera.target == scene.camera.target).all()
    assert timeline_of(scene).moments[-1] == at(6000)


def test_a_film_lasts_as_long_as_the_ridden_track():
    longer = ss.Tracks.from_arrays(at([-1e5, 1e5]), x=[1e7, 2e7], y=0, z=0, frame="ICRF")
    scene = scene_with(circle(), longer, markers="now")
    scene.camera.ride("Scout")
    assert timeline_of_film(scene, scene.camera).evenly(3) == tuple(at([0, 3000, 6000]))


def test_a_scene_file_keeps_the_ride(tmp_path):
    scene = scene_with(circle())
    scene.camera.ride("Scout", look_at=circle(name="Apart", lead=1), distance=7, fov=30)
    scene.camera.orbit(20, 10)
    scene.save(tmp_path / "ride.json")
    loaded = ss.load_scene(tmp_path / "ride.json")
    scene.time = loaded.time = at(4321)
    for name in ("eye", "target", "up", "fov"):
        assert getattr(loaded.camera, name) == pytest.approx(getattr(scene.camera, name), abs=1e-6)


def test_a_film_rides_through_the_tracks_times_also_in_other_processes(tmp_path, monkeypatch):
    from skyslice.tasks import cluster

    def elsewhere(task, items):
        task = pickle.loads(pickle.dumps(task))
        return (task(pickle.loads(pickle.dumps(item))) for item in items)

    scene = scene_with(circle())
    scene.add(ss.Earth())
    scene.camera.ride("Scout", distance=1e6)
    monkeypatch.setattr(cluster, "remote", elsewhere)
    scene.save(tmp_path / "{n}.png", SIZE, frames=3)
    scene.time = at(3000)
    assert (
        np.array(Image.open(tmp_path / "0001.png"))[..., :3] == scene.snapshot(SIZE)[..., :3]
    ).all()


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (["Skout"], {}, "Scout"),
        ([ss.demo_tracks(3)], {}, "must be one track"),
        ([ss.Tracks.from_arrays(x=[0, 1], y=0, z=0)], {}, "no positions with times"),
        ([7], {}, "must be a track, a body"),
        (["Scout", "scout"], {}, "are the same"),
        (["Scout"], {"offset": (1, 2, 3), "distance": 5}, "not both"),
        (["Scout"], {"distance": -1}, "distance"),
        (["Scout", circle(centre="EROS")], {}, "place of Eros is unknown"),
    ],
)
def test_what_cannot_be_ridden_is_refused_and_changes_nothing(arguments, options, words):
    scene = scene_with(circle())
    with pytest.raises(ss.SkysliceError, match=words):
        scene.camera.ride(*arguments, **options)
    assert scene.camera.riding is None and scene.camera.framing
