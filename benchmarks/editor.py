"""Drags in the editor, 1280×800, with the scene, the map, the curtain and the table shown.

The route is a round trip through the demo's forecast, flown by airspeed through its wind. Times are
from the event to the whole frame, waited for.
"""

import numpy as np
from internals import HeadlessViewer, fields_behind
from timing import SIZE, frame_ms, on_gpu, row

import skyslice as ss

WAYPOINTS = [(-8.9, 52.7), (-20, 58), (-32, 56), (-25, 47), (-8.9, 52.7)]
LEVELS = [0, 350, 390, 410, 0]


def planning(world):
    scene = ss.demo_scene(world)
    wall = next(layer for layer in scene.layers if isinstance(layer, ss.VerticalSection))
    fields = fields_behind(wall)
    wall.barbs = fields.wind
    wall.path = ss.Route(
        WAYPOINTS, LEVELS, departure=fields["t"].times[3], airspeed=230, wind=fields.wind,
        climb_rate=10,
    )  # fmt: skip
    scene.draw(SIZE)
    viewer = HeadlessViewer(scene, SIZE)
    viewer.select(wall)
    return viewer, wall


def drag(viewer, wall, name, start, way):
    """Time a drag from the pixel `start`, each step of which must change the route."""
    viewer.send("pointer_move", start)
    viewer.send("pointer_down", start)
    seen = []

    def move(index):
        viewer.send("pointer_move", np.add(start, np.multiply(way, 2 + index % 7)))
        seen.append((wall.path.waypoints, wall.path.flight_levels))

    taken = frame_ms(move)
    assert not any(map(tuple.__eq__, seen, seen[1:])), f"{name}: a step changed nothing"
    row(f"Editor, demo forecast, {name}", taken, most=16 if on_gpu() else 150)
    viewer.send("pointer_up", start)
    viewer.undo()
    assert not viewer.messages


if __name__ == "__main__":
    viewer, wall = planning("map")
    drag(viewer, wall, "waypoint dragged on the map", viewer.flat_handle("map", 1), (3, 3))
    drag(viewer, wall, "flight level dragged", viewer.flat_handle("curtain", 1), (0, 8))
    drag(viewer, wall, "waypoint slid in the curtain", viewer.flat_handle("curtain", 1), (-6, 0))
    drag(viewer, wall, "waypoint dragged in 3-D", viewer.waypoint_handle(1), (2, 2))
    viewer, wall = planning("globe")
    drag(viewer, wall, "on the map, beside a globe", viewer.flat_handle("map", 1), (3, 3))
