"""Scenes that a user really has open, beside release 0.1.0 in the same run.

Each part is measured in a process of its own for each version, through public names alone.
Briefing has the Forecast grid on a GPU, and 0.5° on a CPU. Calls are counted as in calls.py.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from functools import partial

import busy_scenes
import release
from briefing_scene import STEPS, WORLDS, briefing, frame
from calls import median_calls
from stored_forecast import forecast_fields, stored
from timing import frame_ms, median_ms, on_gpu, row

MOST_CALLS = dict(zip(STEPS, (100, 1000, 1500, 2000), strict=True))
MOST_GPU_MS = {"level dragged": 6, "waypoint dragged": 7}
ONE_OF_MANY = {
    "chains": busy_scenes.one_chain_of,
    "layers of tracks": busy_scenes.one_track_layer_of,
    "levels": busy_scenes.one_level_of,
}
AMONG_MANY = {"tracks": busy_scenes.camera_among_tracks, "chains": busy_scenes.camera_among_chains}
REGIONAL = {
    "A flight with a curtain and translucent tracks, route dragged": busy_scenes.route_dragged,
    "The same flight, camera moved": busy_scenes.camera_round_a_flight,
    "A chart, a wall and trails, time stepped": busy_scenes.time_stepped,
}


@dataclass(frozen=True)
class Sizes:
    resolution: float  # of Briefing, in degrees
    levels: int = 137
    tracks: int = 5000
    regional: tuple[float, int] = (0.5, 60)  # the same two, for the regional scenes
    layers: int = 100  # of which one changes
    crowds: tuple[int, int] = (150, 1500)  # the layers among which the camera moves
    is_tiny: bool = False

    def time(self, draw):
        return median_ms(draw, most=1, warm_up=0) if self.is_tiny else frame_ms(draw)


TINY = Sizes(10, 6, 10, (5, 6), 3, (2, 20), is_tiny=True)


def measure_briefing(sizes, world):
    fields = forecast_fields(sizes.resolution, sizes.levels)
    built = briefing(world, fields=fields, tracks=sizes.tracks)
    for name, step in STEPS.items():
        draw = partial(frame, built, step)
        yield name, {"calls": median_calls(draw).total(), "ms": sizes.time(draw)}


def report_briefing(sizes, ours, theirs, world):
    for name in STEPS:
        work = f"Briefing at {sizes.resolution:g}°, {world}, {name}"
        target = {}
        if name in MOST_GPU_MS:
            target = {"most": MOST_GPU_MS[name]} if on_gpu() else {"times": 2}
        row(work, ours[name]["ms"], release.NAME, theirs[name]["ms"], **target)
        calls, their_calls = ours[name]["calls"], theirs[name]["calls"]
        row("… its Python calls", calls, release.NAME, their_calls, "calls", MOST_CALLS[name])


def measure_layers(sizes):
    for kind, one_of in ONE_OF_MANY.items():
        alone, draw = median_calls(one_of(1)).total(), one_of(sizes.layers)
        yield kind, {"alone": alone, "calls": median_calls(draw).total(), "ms": sizes.time(draw)}


def report_layers(sizes, ours, theirs):
    for kind in ONE_OF_MANY:
        work = f"{sizes.layers} {kind}, of which one changes"
        row(work, ours[kind]["ms"], release.NAME, theirs[kind]["ms"])
        calls, alone = ours[kind]["calls"], ours[kind]["alone"]
        row("… its Python calls", calls, "that layer alone", alone, "calls", times=1 / 2)


def measure_camera(sizes):
    for kind, among in AMONG_MANY.items():
        yield kind, [sizes.time(among(count)) for count in sizes.crowds]


def report_camera(sizes, ours, theirs):
    for kind in AMONG_MANY:
        for count, our_ms, their_ms in zip(sizes.crowds, ours[kind], theirs[kind], strict=True):
            row(f"{count:,} {kind}, each a layer, camera moved", our_ms, release.NAME, their_ms)
        few_ms, many_ms = ours[kind]
        row("… beside the fewer", many_ms, f"{sizes.crowds[0]} {kind}", few_ms, times=1 / 12)


def measure_regional(sizes):
    for name, build in REGIONAL.items():
        yield name, sizes.time(build(*sizes.regional))


def report_regional(sizes, ours, theirs):
    for name in REGIONAL:
        row(name, ours[name], release.NAME, theirs[name])


PARTS = {
    **{w: (partial(measure_briefing, world=w), partial(report_briefing, world=w)) for w in WORLDS},
    "layers": (measure_layers, report_layers),
    "camera": (measure_camera, report_camera),
    "regional": (measure_regional, report_regional),
}


def measured(part, sizes, environment=None):
    """Return what a process of its own measures of a part."""
    size = ["--tiny"] if sizes.is_tiny else ["--resolution", str(sizes.resolution)]
    command = [sys.executable, __file__, part, "--alone", *size]
    return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default all")
    parser.add_argument("--resolution", type=float, help="of Briefing's grid, in degrees")
    parser.add_argument("--tiny", action="store_true", help="only see that it runs")
    parser.add_argument("--alone", action="store_true", help="measure with no peer, as JSON")
    options = parser.parse_args()
    parts = options.parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    sizes = TINY if options.tiny else Sizes(options.resolution or (0.25 if on_gpu() else 0.5))
    if options.alone:
        for part in parts:
            measure, _ = PARTS[part]
            print(json.dumps(dict(measure(sizes))), flush=True)
        return
    if set(parts) & set(WORLDS):
        stored(sizes.resolution, sizes.levels)
    with release.release_environment() as environment:
        for part in parts:
            _, report = PARTS[part]
            report(sizes, measured(part, sizes), measured(part, sizes, environment))


if __name__ == "__main__":
    main()
