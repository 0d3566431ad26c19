"""Times an overlay of 20,000 synthetic airspaces: opening it, and what it adds to a drag."""

import argparse
import json
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from briefing_scene import SIZE, STEPS, WORLDS, briefing, frame
from calls import median_calls

import skyslice as ss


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


def timed(work):
    """Return a result, and the seconds that it took on the clock and on the CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, f"{time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"


def time_opening(count, world):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "airspaces.geojson"
        path.write_text(json.dumps(airspaces(count)))
        overlay, took = timed(lambda: ss.Overlay(path))
        print(f"read {path.stat().st_size / 1e6:.0f} MB: {took}")
    scene = ss.Scene(WORLDS[world]())
    scene.draw(SIZE)
    print("made ready to draw:", timed(lambda: scene.add(overlay).primitives(scene.stage()))[1])
    print("first picture:", timed(lambda: scene.draw(SIZE))[1])


def new_frame(built, step, first, index):
    """Each scene gets its own waypoints, or the later ones would find their paths in caches."""
    return frame(built, step, first + index)


def time_drags(count, world, frames):
    overlays = {
        "no overlay": None,
        "no floors": ss.Overlay(airspaces(count, with_limits=False)),
        "with floors": ss.Overlay(airspaces(count)),
    }
    for turn, (name, overlay) in enumerate(overlays.items()):
        built = briefing(world, resolution=2, levels=20, tracks=10)
        if overlay:
            built.scene.add(overlay)
        frame(built, STEPS["camera moved"], 0)  # else a new layer is drawn anew for 16 frames
        # A level comes late, since what lies on it is not kept for a while after it has moved.
        for change in ("waypoint dragged", "level dragged", "camera moved"):
            draw = partial(new_frame, built, STEPS[change], 100 * turn)
            calls, seconds = median_calls(draw, frames).total(), []
            for index in range(frames):
                start = time.perf_counter()
                draw(frames + 3 + index)
                seconds.append(time.perf_counter() - start)
            print(f"{name:12} {change:17} {calls:6,} calls {1000 * np.median(seconds):8.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--areas", type=int, default=20_000)
    parser.add_argument("--world", choices=WORLDS, default="map")
    parser.add_argument("--frames", type=int, default=5, help="of each drag; 0 leaves them out")
    options = parser.parse_args()
    time_opening(options.areas, options.world)
    if options.frames:
        time_drags(options.areas, options.world, options.frames)
