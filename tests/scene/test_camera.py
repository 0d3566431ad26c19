import numpy as np
import pytest

import skyslice as ss
from skyslice.scene.camera import Margins
from skyslice.scene.layouts import smallest_pixel


@pytest.mark.parametrize("orthographic", [False, True])
def test_fitting_fills_the_margins_and_stays_inside(random, orthographic):
    for _ in range(30):
        camera, points = ss.Camera(), random.normal(0, 1, (40, 3)) * random.uniform(0.5, 5, 3) + 1e7
        camera.orthographic = orthographic
        camera.fit(
            points,
            random.normal(size=3),
            np.array([0, 0, 1.0]),
            (800, 500),
            Margins(50, 90, 200, 20),
        )
        pixels = camera.view((800, 500)).project(points)
        room = np.append(pixels.min(axis=0) - (50, 90), (600, 480) - pixels.max(axis=0))
        assert room.min() == pytest.approx(0, abs=1e-4)


def test_a_ray_leads_back_to_its_pixel_and_zooming_keeps_it(random):
    camera = ss.Camera()
    for camera.orthographic in (False, True) * 10:
        camera.look_at(random.normal(0, 10, 3), random.normal(0, 10, 3), fov=random.uniform(5, 100))
        pixel = random.uniform(0, 500, 2)
        origin, direction = camera.view((800, 500)).ray(*pixel)
        point = origin + 7 * direction
        camera.zoom(3, toward=point)
        np.testing.assert_allclose(camera.view((800, 500)).project(point), pixel, atol=1e-7)


def test_orbiting_keeps_the_distance_and_never_flips():
    camera = ss.Camera()
    camera.look_at((0, -5, 0), (0, 0, 0))
    camera.orbit(0, 30)
    np.testing.assert_allclose(camera.eye, (0, -5 * np.cos(np.pi / 6), 2.5), atol=1e-12)
    camera.orbit(0, 500)
    assert camera.eye[1] < 0
    assert camera.eye[2] == pytest.approx(5)


@pytest.mark.parametrize(
    "arguments",
    [
        ((1, 1, 1), (1, 1, 1)),
        ((0, 0, 1), (0, 0, 0), (0, 0, 1)),
        ((0, np.nan, 1), (0, 0, 0)),
        ((0, 1), (0, 0, 0)),
        ((0, 1, 1), (0, 0, 0), None, 180),
    ],
)
def test_an_impossible_pose_leaves_the_camera_as_it_was(arguments):
    camera = ss.Camera()
    camera.look_at((3, 0, 0), (0, 0, 0))
    with pytest.raises(ss.ArgumentError):
        camera.look_at(*arguments)
    assert (camera.eye.tolist(), camera.fov) == ([3, 0, 0], 45)


def test_no_pixel_on_a_map_is_smaller_than_its_coasts_are_chosen_for(random):
    layout, camera, height = ss.demo_scene().layout(), ss.Camera(), 2e5
    low, high = layout.bounds.corners[[0, -1]] + (0, 0, height)
    places = random.uniform(low, high, (5000, 3))
    for _ in range(40):
        target = random.uniform(low, high)
        camera.look_at(target + random.normal(size=3) * 10 ** random.uniform(5, 8), target)
        view = camera.view((800, 500))
        seen = np.all(np.abs(view.project(places) - (400, 250)) < (400, 250), axis=1)
        ranges = np.linalg.norm(places[seen] - view.eye, axis=1)
        assert np.all(smallest_pixel(layout, view, height) <= ranges / view.focal)
    camera.look_at((0, -1e9, 1e8), (low + high) / 2)
    view = camera.view((800, 500))
    assert smallest_pixel(layout, view, height) == pytest.approx(view.pixel_at_target, rel=0.01)
