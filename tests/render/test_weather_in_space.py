"""Layers that lie on the Earth turn with it in `Space`, and look as they do on a `Globe`."""

import numpy as np
import pytest
from internals import bars_of, caption_of, graphics_of, picture_of, texts_of

import skyslice as ss
from skyslice.scene.probing import place_on_stage

SIZE = (320, 240)
WHEN = np.datetime64("2024-01-01T00:00")
FRAMES = {
    "inertial": ss.Frame.inertial("Earth"),
    "about the Moon": ss.Frame.rotating("Moon", "Earth"),
}


@pytest.fixture(scope="module")
def fields():
    return ss.demo_fields(5, 8, region=(-50, 30, 30, 70))


def in_frame(points, frame, time):
    x, y, z = np.atleast_2d(points).T
    fixed = ss.Tracks.from_arrays([time] * len(x), x=x, y=y, z=z, frame="ITRF")
    return np.stack([fixed.in_frame(frame)[axis] for axis in "xyz"], axis=1)


def look_from_above(scene, frame=None):
    """Stand over the Atlantic, at a place that is fixed to the Earth."""
    points = np.array([(7e6, -2e6, 1e7), (4e6, -7e5, 4.8e6), (7e6, -2e6, 2e7)])
    eye, target, over = points if frame is None else in_frame(points, frame, scene.time)
    scene.camera.look_at(eye, target, over - eye)


def sections(fields):
    return [
        ss.HorizontalSection(700, fill=fields["t"], contours=fields["z"], barbs=fields.wind),
        ss.VerticalSection([(-40, 65), (20, 50)], fill=fields["u"]),
        ss.Trajectories(ss.demo_tracks(3), "black"),
    ]


def solids(fields):
    jet = ss.Isosurface(fields.wind.speed, 45, "blue")
    return [jet, ss.VolumeRendering(ss.Fill(fields["clwc"], "Reds"))]


@pytest.mark.parametrize(("layers", "name"), [(sections, "about the Moon"), (solids, "inertial")])
def test_the_picture_is_that_of_a_globe_from_the_same_place(fields, layers, name):
    pictures, options = [], {"annotations": False, "shadows": ss.Shadows(darkness=0)}
    for frame in (None, FRAMES[name]):
        world = ss.Space(frame=frame, exaggeration=60) if frame else ss.Globe(exaggeration=60)
        scene = ss.Scene(world, time=fields["t"].times[3], **options)
        for layer in layers(fields):
            scene.add(layer)
        look_from_above(scene, frame)
        pictures.append(scene.snapshot(SIZE).astype(int))
    assert len(np.unique(pictures[0][..., 0])) > 50
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 8).mean() < 0.002


def test_nothing_is_sampled_or_uploaded_as_the_earth_turns_within_a_step(fields):
    scene = ss.Scene(ss.Space(frame=FRAMES["inertial"]), time=fields["t"].times[1])
    scene.add(ss.HorizontalSection(500, fill=fields["t"], contours=fields["z"]))
    scene.add(ss.Trajectories(ss.demo_tracks(50)))
    scene.add(ss.Isosurface(fields.wind.speed, 45))
    look_from_above(scene, FRAMES["inertial"])
    before = scene.snapshot(SIZE)
    for _ in range(3):
        scene.time += np.timedelta64(1, "m")
        stats = scene.draw(SIZE)
        assert stats.sections_sampled == 0 and stats.uploaded_bytes < 8000  # uniforms and texts
    assert (scene.snapshot(SIZE) != before).any(axis=2).mean() > 0.05


@pytest.mark.parametrize("name", FRAMES)
def test_places_are_picked_and_read_where_the_earth_has_turned_them(fields, name):
    time, frame = fields["t"].times[2], FRAMES[name]
    scene = ss.Scene(ss.Space(frame=frame), time=time)
    scene.add(ss.HorizontalSection(500, fill=fields["t"]))
    flight = scene.add(ss.Trajectories(ss.Tracks.from_arrays(lon=[-20, 0], lat=55, pressure=200)))
    look_from_above(scene, frame)
    scene.snapshot((640, 480))
    true_scale = ss.Scene(ss.Globe(exaggeration=1))
    on_level, start = in_frame(true_scale.position([-10, -20], [45, 55], [500, 200]), frame, time)
    assert np.abs(scene.position(-10, 45, 500) - on_level).max() < 1e-3

    found = scene.pick(*scene.project(start))
    assert found.layer is flight and np.linalg.norm(found.position - start) < 10
    graphics, view = graphics_of(scene), scene.camera.view((640, 480))
    place = place_on_stage(graphics.stage, graphics.shown.values(), view, *scene.project(on_level))
    assert (place.lon, place.lat, place.pressure) == pytest.approx((-10, 45, 500), abs=0.01)
    expected = fields["t"].sample(-10, 45, 500, time=time)
    assert graphics.values_at(place)[fields["t"]] == pytest.approx(expected, abs=0.05)
    assert "500 hPa" in str(caption_of(scene)) and len(bars_of(scene)) == 1

    eye, centre = scene.camera.eye, in_frame([0, 0, 0], frame, time)[0]
    scene.camera.look_at(2 * centre - eye, start)
    assert scene.pick(*scene.project(start)) is None  # through the Earth


class Beacon(ss.Layer):
    def bounds(self):
        return ss.Bounds.round(-10, 45)

    def primitives(self, stage):
        points = stage.position([-10, -10], [45, 48], 300)
        return [ss.Lines.through(points, color="red", width=5), ss.Labels(("Here",), points[:1])]


def test_a_layer_of_ones_own_turns_with_the_earth_which_is_drawn_and_hides_it():
    frame = FRAMES["about the Moon"]
    scene = ss.Scene(ss.Space(frame=frame), "black", time=WHEN)
    scene.add(Beacon())
    look_from_above(scene, frame)
    picture = scene.snapshot((640, 480))
    x, y = scene.project(scene.position(-10, 47.6, 300)).astype(int)
    assert picture[y, x, :3].tolist() == [255, 0, 0] and picture[y, x + 40, :3].any()
    assert "Here" in [each.text for each in picture_of(scene).texts()]
    scene.time = WHEN + np.timedelta64(12, "h")
    scene.camera.look_at(
        scene.position(170, -45) * 2 - scene.position(0, 90), scene.position(0, 90)
    )
    assert not (scene.snapshot((640, 480))[..., :3] == (255, 0, 0)).all(axis=2).any()
    assert "Here" not in [each.text for each in picture_of(scene).texts()]


def test_a_distant_earth_is_not_buried_under_its_contours(fields):
    scene = ss.Scene(ss.Space(), annotations=False)
    level = scene.add(ss.HorizontalSection(500, fill=fields["t"]))
    scene.camera.look_at(scene.position(0, 50) * 30, (0, 0, 0))
    plain = scene.snapshot(SIZE)
    level.contours = fields["z"]
    assert (scene.snapshot(SIZE) == plain).all() and (plain[120, 160] != plain[0, 0]).any()


def test_a_riding_camera_waits_with_the_time_that_is_shown(fields):
    times = fields["t"].times
    flight = ss.Tracks.from_arrays([times[0], times[4]], lon=[0, 20], lat=0, pressure=200)
    scene = ss.Scene(ss.Space(frame=FRAMES["inertial"]))
    scene.add(ss.HorizontalSection(500, fill=fields["t"] + 1))  # whose steps are yet to be read
    scene.camera.ride(flight)
    scene.draw(SIZE)
    scene.time = times[4]
    for wait in (False, True):
        scene.draw(SIZE, wait=wait)
        shown = graphics_of(scene).stage
        lon = 5 * times.index(shown.moment.time)
        assert scene.camera.target == pytest.approx(shown.position(lon, 0, 200), abs=0.01)
    assert lon == 20


def test_the_weather_is_left_out_while_the_scenes_frame_is_unknown(fields):
    time = fields["t"].times[0] + np.array([0, 60], "m8[s]")
    craft = ss.Tracks.from_arrays(time, x=7e6, y=[0, 4.5e5], z=0, frame="ICRF")
    scene = ss.Scene(ss.Space(frame=ss.Frame.following(craft)), time=time[0])
    scene.add(ss.HorizontalSection(500, fill=fields["t"]))
    before = scene.snapshot((640, 400))
    scene.time = fields["t"].times[1]
    scene.snapshot((640, 400))
    assert not bars_of(scene) and "is not known at" in " ".join(texts_of(scene))
    scene.time = time[0]
    assert (scene.snapshot((640, 400)) == before).all()
