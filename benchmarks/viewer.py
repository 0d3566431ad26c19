"""Drags in the viewer, demo scene, 1280×800: from the event to the whole frame, waited for."""

import numpy as np
from internals import HeadlessViewer
from timing import SIZE, frame_ms, on_gpu, row

import skyslice as ss

scene = ss.demo_scene()
scene.draw(SIZE)
viewer = HeadlessViewer(scene, SIZE)
level = next(layer for layer in scene.layers if isinstance(layer, ss.HorizontalSection))
wall = next(layer for layer in scene.layers if isinstance(layer, ss.VerticalSection))


def drag(name, start, dragged, most_on_gpu):
    """Time a drag from the pixel `start`, each step of which must change `dragged()`."""
    viewer.send("pointer_move", start)
    viewer.send("pointer_down", start)
    seen = []

    def move(index):
        viewer.send("pointer_move", np.add(start, (6 + 2 * (index % 15), -6 - 3 * (index % 15))))
        seen.append(np.array(dragged()))

    taken = frame_ms(move)
    assert not any(map(np.array_equal, seen, seen[1:])), f"{name}: a step changed nothing"
    row(f"Viewer, demo scene, {name}", taken, most=most_on_gpu if on_gpu() else 100)
    viewer.send("pointer_up", start)
    viewer.undo()


drag("level dragged", viewer.level_handle(), lambda: level.pressure, 6)
drag("waypoint dragged", viewer.waypoint_handle(2), lambda: wall.path, 6)
drag("orbiting", (200, 700), lambda: scene.camera.eye, 16.7)
assert not viewer.messages
