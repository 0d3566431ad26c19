"""Sends real signals into work at seeded moments, and checks what is left.

A moment is either a time, at which another process sends the signal, or the number of a call or
return, which are the places where Python handles signals.
"""

import gc
import itertools
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from synthetic_data import LAGRANTO, by_level, grib_message, isobaric

import skyslice as ss

SIZE = (240, 160)
_SENDER = """
import os, signal, sys, time
for line in sys.stdin:
    for delay in line.split():
        time.sleep(float(delay))
        os.kill(os.getppid(), signal.SIGINT)
    print(flush=True)
"""
armed = False


def _on_signal(number, frame):
    if armed:  # or a second signal would hit the checks
        raise KeyboardInterrupt


def stops(work, arm, seconds=60):
    """Tell whether work that is repeated ends with KeyboardInterrupt."""
    global armed
    signal.signal(signal.SIGINT, _on_signal)
    deadline = time.monotonic() + seconds
    try:
        armed = True
        arm()
        while time.monotonic() < deadline:
            work()
    except KeyboardInterrupt:
        armed = False
        return signal.getsignal(signal.SIGINT) is _on_signal
    finally:
        armed = False
        sys.setprofile(None)
    return False


def at_call(work, moment):
    """Interrupt at one call or return, and again at one of the next."""
    count = itertools.count()

    def profile(frame, event, argument):
        if event in ("call", "c_return") and next(count) in (moment, moment + 1 + moment % 40):
            signal.raise_signal(signal.SIGINT)

    assert stops(work, lambda: sys.setprofile(profile)), f"call {moment} did not stop it"


def at_calls(work, check, tries, seed=1):
    count = itertools.count()
    work()
    sys.setprofile(lambda frame, event, _: event in ("call", "c_return") and next(count))
    work()
    sys.setprofile(None)
    for moment in np.random.default_rng(seed).integers(next(count), size=tries).tolist():
        at_call(work, moment)
        assert check(), f"wrong after an interrupt at call {moment}"


def at_times(work, check, tries, seed=1):
    start, random = time.monotonic(), np.random.default_rng(seed)
    work()
    taken = time.monotonic() - start
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-S", "-c", _SENDER], **pipes) as sender:
        for attempt in range(tries):
            delays = [0.001 + random.uniform(0, taken), random.uniform(0, 0.003)][: 1 + attempt % 2]
            assert stops(work, lambda d=delays: print(*d, file=sender.stdin, flush=True)), delays
            sender.stdout.readline()
            time.sleep(0.03)  # for one that a finalizer dropped, and that comes again
            assert check(), f"wrong after an interrupt at {delays}"


def weather():
    """A scene with each kind of layer, whose colours do not depend on what it showed before."""
    fields, scene = ss.demo_fields(5, 6, region=(-50, 30, 30, 70)), ss.Scene()
    fill = ss.Fill(
        fields["t"], ss.ColorScale((220, 260, 300), ("blue", "white", "red"), continuous=True)
    )
    contours = ss.Contours(fields["t"], interval=5)
    scene.add(ss.HorizontalSection(500, fill=fill, contours=contours, streambarbs=fields.wind))
    scene.add(ss.VerticalSection([(-40, 60), (20, 50)], fill=fill, barbs=fields.wind))
    scene.add(ss.Trajectories(ss.demo_tracks(3), markers="now", trail=ss.Trail(36_000)))
    return scene, fields["t"].times


def drawing():
    """Each round reads, uploads and samples anew, since nothing is cached."""
    scene, times = weather()
    level, turns = scene.layers[0], itertools.cycle([0, 1])

    def pose(turn):
        scene.time, level.pressure = times[turn], (500, 700)[turn]
        scene.camera.frame(30 * turn, 40)

    def work():
        ss.set_memory_budget(0, 0)  # which lets go of what the last round has stopped using
        pose(next(turns))
        scene.draw(SIZE, wait=False)
        return scene.snapshot(SIZE), level.values()["t"].values, scene.draw(SIZE)

    clean = [work(), work(), work(), work()][2:]

    def check():
        """Mend only what was asked for and not yet done, so that what is stale stays so."""
        turn = int(scene.time == times[1])
        if level.pressure != (500, 700)[turn] or scene.camera.framing != (30 * turn, 40):
            pose(turn)
        picture, values, _ = clean[turn]
        np.testing.assert_array_equal(level.values()["t"].values, values)
        np.testing.assert_array_equal(scene.snapshot(SIZE), picture)
        return True

    return work, check


def saving():
    scene, times = weather()
    scene.remove(scene.layers[1])
    clean, folder = scene.snapshot(SIZE), Path("saved")
    folder.mkdir()

    def work():
        scene.save(folder / "a.png", SIZE)
        scene.save(folder / "a.mp4", (64, 40), times=times[:2])
        scene.save(folder / "a.json")
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    whole = work()

    def check():
        left = {path.name: path.read_bytes() for path in folder.iterdir()}
        return left == whole and np.array_equal(scene.snapshot(SIZE), clean)

    return work, check


def _in_space(layer):
    scene = ss.Scene(ss.Space(), annotations=False)
    scene.camera.look_at((0, -5, 0), (0, 0, 0))
    return scene, scene.add(layer)


def writing_a_chain():
    random = np.random.default_rng(2)
    scene, chain = _in_space(ss.LineChain(width=3))

    def work():
        if len(chain) > 300:
            chain.clear()
        chain.append(random.uniform(-1, 1, (50, 3)), random.random((50, 3)), times=np.arange(50))
        chain[3] = random.uniform(-1, 1, 3)
        chain.width = random.uniform(1, 5)
        chain.distance(-1)

    def check():
        other, copy = _in_space(ss.LineChain(width=chain.width))
        copy.append(**chain.arrays())
        same = not len(chain) or np.isclose(chain.distance(-1), copy.distance(-1))
        differing = (scene.snapshot(SIZE) != other.snapshot(SIZE)).any(axis=-1).sum()
        return same and not len(chain) % 50 and differing <= 3  # equal chains can differ by one

    return work, check


def reading():
    ss.set_memory_budget(0, 0)
    isobaric(by_level(280, 250)).to_netcdf("t.nc")
    Path("t.grib").write_bytes(grib_message(np.full((3, 4), 250.0), level=500))
    Path("parcels").write_text(LAGRANTO)

    def work():
        ss.save_tracks(ss.open_tracks("parcels"), "tracks.nc")
        read = [ss.open_fields(name)["t"].sample(1, 41, 500) for name in ("t.nc", "t.grib")]
        gc.collect(1)
        return np.allclose(read, 250) and len(ss.open_tracks("tracks.nc")) == 2

    def check():
        """On another thread, which a lock that this one had kept would stop."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor().submit(work).result(60)

    return work, check


def computing_parcels():
    ss.set_memory_budget(0, 0)
    fields, options = ss.demo_fields(5, 6), {"lon": [0, 5], "lat": 50, "pressure": 500, "hours": 6}
    clean, layers = ss.compute_parcels(fields, **options)["lon"], []

    def work():
        ss.compute_parcels(fields, **options)
        layers[:] = [ss.Parcels(fields, **options)]
        layers[0].result()

    def check():
        while not layers[0].request.done:  # with nobody waiting for it
            time.sleep(0.005)
        results = ss.compute_parcels(fields, **options), layers[0].tracks
        return all(np.array_equal(tracks["lon"], clean) for tracks in results)

    return work, check


def dropping_scenes():
    """The GPU's objects are freed by finalizers, outside any call of ours."""
    scene, chain = _in_space(ss.LineChain())
    chain.append([[0, 0, 0], [1, 1, 1]])
    clean = scene.snapshot(SIZE)

    def work():
        ss.Viewpoint(scene).picture  # noqa: B018
        gc.collect(0)

    return work, lambda: np.array_equal(scene.snapshot(SIZE), clean)


def viewing():
    from driving import Driver

    scene, times = weather()
    user, turns = Driver(scene, (600, 400)), itertools.cycle(times[:2])

    def work():
        scene.time = next(turns)
        user.frame()

    def picture():
        scene.time = times[0]
        user.settle()
        return user.picture

    work(), work(), user.settle()
    clean = picture()
    return work, lambda: np.array_equal(picture(), clean) and not user.errors
