"""Drags in the viewer, demo scene, 1280×800: from the event to the whole frame, waited for."""

import numpy as np
from timing import SIZE, median_ms, on_gpu, row

import skyslice as ss
from skyslice.app.handles import LevelHandle
from skyslice.app.viewer import Viewer
from skyslice.render import gpu
from skyslice.render.phases import COLOR_FORMAT

scene = ss.demo_scene()
scene.draw(SIZE)
viewer = Viewer(scene._viewpoint)
viewer.resize(SIZE, 1)
target = gpu.get().texture(SIZE, COLOR_FORMAT, "RENDER_ATTACHMENT")


def send(kind, place):
    x, y = (viewer.stage.corner + place).tolist()
    viewer.handle({"event_type": kind, "x": x, "y": y, "button": 1, "modifiers": ()})
    viewer.draw(target, COLOR_FORMAT)
    gpu.get().flush()


def drag(name, start):
    send("pointer_move", start)
    send("pointer_down", start)

    def move(index):
        before = scene.state
        send("pointer_move", np.add(start, (6 + 2 * (index % 15), -6 - 3 * (index % 15))))
        assert scene.state != before

    row(f"Viewer, demo scene, {name}", median_ms(move, warm_up=8), most=16.7 if on_gpu() else 100)
    send("pointer_up", start)
    viewer.session.history.undo()
    viewer.picture()


viewer.picture()
drag("level dragged", next(h.pixel for h in viewer.stage.handles if isinstance(h, LevelHandle)))
drag(
    "waypoint dragged",
    next(h.pixel for h in viewer.stage.handles if getattr(h, "indices", ()) == (2,)),
)
drag("orbiting", (200, 700))
assert not viewer.session.messages
