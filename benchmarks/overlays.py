"""Times an overlay of 20,000 synthetic airspaces: opening it, and what it adds to a drag."""

import json
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from briefing_scene import SIZE, STEPS, WORLDS, briefing, frame
from calls import median_calls
from timing import row

import skyslice as ss

AREAS = 20_000
FRAMES = 5


def airspaces(count, corners=24, with_limits=True):
    """Return GeoJSON of ragged areas, up to 100 km across, over Europe and the Atlantic."""
    random = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    radii = random.uniform(0.05, 0.4, (count, 1)) * random.uniform(1, 1.3, (count, corners))
    middles = random.uniform((-60, 25), (40, 75), (count, 1, 2))
    rings = (middles + radii[..., None] * np.c_[np.cos(angles), np.sin(angles)]).round(5).tolist()
    features = []
    for index, ring in enumerate(rings):
        limits = {"floor": f"FL{index % 20 * 10}", "ceiling": f"FL{200 + index % 17 * 10}"}
        properties = {"name": f"R-{index}", **(limits if with_limits else {})}
        geometry = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
        features.append({"type": "Feature", "properties": properties, "geometry": geometry})
    return {"type": "FeatureCollection", "features": features}


def time_opening():
    scene = ss.Scene(WORLDS["map"]())
    scene.draw(SIZE)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "airspaces.geojson"
        path.write_text(json.dumps(airspaces(AREAS)))
        start = time.perf_counter()
        scene.add(ss.Overlay(path)).primitives(scene.stage())
    ready = time.perf_counter()
    scene.draw(SIZE)
    drawn = time.perf_counter()
    row(f"{AREAS:,} airspaces, read and made ready to draw", 1000 * (ready - start), most=2000)
    row("… their first picture", 1000 * (drawn - ready))


def new_frame(built, step, first, index):
    """Each scene gets its own waypoints, or the later ones would find their paths in caches."""
    return frame(built, step, first + index)


def calls_of_drags(overlay, first):
    """Return the Python calls of a frame of each drag, in the Briefing with an overlay."""
    built = briefing("map", resolution=2, levels=20, tracks=10)
    if overlay:
        built.scene.add(overlay)
    frame(built, STEPS["camera moved"], 0)  # else a new layer is drawn anew for 16 frames
    # A level comes last, since what lies on it is not kept for a while after it has moved.
    return {
        change: median_calls(partial(new_frame, built, STEPS[change], first), FRAMES).total()
        for change in ("waypoint dragged", "level dragged")
    }


def count_drags():
    alone = calls_of_drags(None, first=0)
    for turn, with_limits in enumerate((False, True), 1):
        overlay = ss.Overlay(airspaces(AREAS, with_limits=with_limits))
        kind = "with floors" if with_limits else "without floors"
        for change, calls in calls_of_drags(overlay, first=100 * turn).items():
            row(f"… {kind}, {change}", calls, "no overlay", alone[change], unit="calls")


if __name__ == "__main__":
    time_opening()
    count_drags()
