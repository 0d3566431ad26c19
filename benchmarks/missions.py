"""Orbits as time runs: in frames that move, from close by, and a catalogue of 30,000 satellites.

All orbits are synthetic. `missions.py COUNT` takes another number of satellites.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import SIZE, frame_ms, on_gpu, row

import skyslice as ss

START = np.datetime64("2024-03-01T00:00:00", "us")
SECOND = np.timedelta64(1_000_000, "us")
SIXTY_A_SECOND = 1000 / 60  # ms
DOT = {"now": ss.Marker("circle", 3)}


def element_sets(count):
    """Return tracks of a day. Most are low; a tenth are half-day, eccentric or geostationary."""
    random, lines = np.random.default_rng(0), []
    for number in range(1, count + 1):
        motion, eccentricity = random.uniform(13, 15.6), random.uniform(0, 0.01)
        if number % 10 == 0:
            motion, eccentricity = [(2.006, 0.72), (2.005, 0.01), (1.003, 0.0003)][number // 10 % 3]
        tilt, (node, perigee, anomaly) = random.uniform(0, 100), random.uniform(0, 360, 3)
        day = random.uniform(60, 61)
        lines += [
            f"1 {number:05}U 24001A   24{day:012.8f}  .00000000  00000-0  10000-4 0  999",
            f"2 {number:05} {tilt:8.4f} {node:8.4f} {round(eccentricity * 1e7):07} "
            f"{perigee:8.4f} {anomaly:8.4f} {motion:11.8f}    1",
        ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "synthetic.tle"
        path.write_text("\n".join(lines) + "\n")
        started = time.perf_counter()
        return ss.open_tracks(path, start=START, hours=24), 1000 * (time.perf_counter() - started)


def scene_of(layer, frame):
    scene = ss.Scene(ss.Space(frame=frame), background="black", annotations=False)
    scene.add(layer)
    return scene


def playing(scene, step, eye=None):
    """Return a frame's work: the time goes on by `step` seconds, and the camera to `eye(index)`."""

    def frame(index):
        scene.time = START + (20_000 + index * step) * SECOND
        if eye:
            scene.camera.look_at(*eye(index))
        return scene.draw(SIZE)

    return frame


def bytes_a_frame(frame):
    frame(0)
    return int(np.median([frame(index).uploaded_bytes for index in range(1, 8)]))


def in_turns(works, rounds=3):
    """Return the median ms of each frame's work. They take turns, to see the same machine."""
    spent = {name: [] for name in works}
    for index in range(200 * rounds):
        for name, work in works.items():
            started = time.perf_counter()
            work(index % 200)
            spent[name].append(1000 * (time.perf_counter() - started))
    return {name: float(np.median(each[200:])) for name, each in spent.items()}


def circling(index):
    return (2.7e7 * np.cos(index / 50), 2.7e7 * np.sin(index / 50), 1e7), (0, 0, 0)


def beside(track, frame, step):
    """Return the camera's places 20 m from a track, looking along it."""
    found = track.at(START + (20_000 + np.arange(200) * step) * SECOND).in_frame(frame)
    xyz, velocity = (np.stack([found[p + axis] for axis in "xyz"], axis=1) for p in ("", "v"))
    up, along = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (xyz, velocity))
    eyes = xyz + 12 * up - 16 * along
    return lambda index: (eyes[index], xyz[index], up[index])


def frames_that_move():
    tracks, _ = element_sets(9)
    frames = {
        "at rest": ss.Frame.named("TEME"),
        "Earth-fixed": ss.Frame.fixed("Earth"),
        "Earth–Moon": ss.Frame.rotating("Earth", "Moon"),
        "following one": ss.Frame.following(tracks[0]),
    }
    works = {}
    for name, frame in frames.items():
        scene = scene_of(ss.Trajectories(tracks, trail=ss.Trail(3000), markers="now"), frame)
        scene.camera.look_at((3e7, 2e7, 1e7), (0, 0, 0))
        works[name] = playing(scene, 30)
    spent = in_turns(works)
    for name, work in works.items():
        most = round(1.2 * spent["at rest"], 2)
        row(f"Nine orbits with trails, time running: {name}", spent[name], most=most)
        row("… its uploads", bytes_a_frame(work), unit="bytes")
    for name in ("at rest", "Earth-fixed"):
        layer = ss.Trajectories(tracks, trail=ss.Trail(3000, 3000), markers="now")
        work = playing(scene_of(layer, frames[name]), 1, beside(tracks[0], frames[name], 1))
        row(f"Riding 20 m beside one of them: {name}", frame_ms(work))


def catalogue(count):
    tracks, opening_ms = element_sets(count)
    row(f"{count:,} element sets, opened for a day", opening_ms)
    most = SIXTY_A_SECOND if on_gpu() else None
    for name, frame in {"inertial": "TEME", "Earth-fixed": "ITRF"}.items():
        layer = ss.Trajectories(tracks, width=1, trail=ss.Trail(0), markers=DOT)
        scene, started = scene_of(layer, frame), time.perf_counter()
        scene.camera.look_at((2e7, 1.5e7, 1e7), (0, 0, 0))
        work = playing(scene, 30)
        work(0)
        row(f"Their first frame, {name}", 1000 * (time.perf_counter() - started))
        row(f"Their markers, playing, {name}", frame_ms(work), most=most)
        row("… its uploads", bytes_a_frame(work), unit="bytes")
        layer.trail = ss.Trail(300)
        row("… with trails of five minutes", frame_ms(work), most=most)
        row("… with those, the camera circling", frame_ms(playing(scene, 30, circling)), most=most)
        riding = playing(scene, 1, beside(tracks[0], frame, 1))
        row("… with those, riding 20 m beside one", frame_ms(riding), most=most)
        if on_gpu():  # a software adapter takes minutes to draw these once
            layer.trail = None
            scene.camera.look_at((2e7, 1.5e7, 1e7), (0, 0, 0))
            row("… with all their lines", frame_ms(work), most=most)
        scene.remove(layer)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    row("The most memory held for them", peak, unit="MB")


if __name__ == "__main__":
    frames_that_move()
    catalogue(int(sys.argv[1]) if sys.argv[1:] else 30_000)
