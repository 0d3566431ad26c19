"""On a real GPU, the surfaces are submitted before the rest is ready. No picture may show it."""

import numpy as np
from briefing_scene import briefing, drag_level, drag_waypoint, move_camera

from skyslice.gpu.context import gpu

SIZE = (480, 300)


def pictures_of_a_session():
    built = briefing(resolution=5, levels=10, tracks=50)
    steps = [drag_level] * 3 + [drag_waypoint] * 3 + [move_camera, drag_level, drag_level]
    pictures = []
    for index, step in enumerate(steps):
        step(built, index)
        pictures.append(built.scene.snapshot(SIZE, wait=False))
    return [*pictures, built.scene.snapshot(SIZE)], built.scene


def test_pictures_are_the_same_with_the_surfaces_sent_early(monkeypatch):
    found = {}
    for is_software in (True, False):
        monkeypatch.setattr(gpu.device, "is_software", is_software)
        pictures, scene = pictures_of_a_session()
        scene.camera.orbit(1, 0)
        found[is_software] = np.array(pictures), scene.draw(SIZE).submissions
    assert (found[True][1], found[False][1]) == (1, 2)
    assert np.array_equal(found[True][0], found[False][0])
