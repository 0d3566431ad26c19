"""Streambarbs through a synthetic 1440×721 wind beside streamplot, and their cost to frames.

Both draw lines about 34 pixels apart across 1280×800. skyslice's time includes cutting the level
out of the hybrid volumes; matplotlib is handed the cut, and is timed before it draws.
"""

import itertools
import time

import numpy as np
from internals import streamline_tracer
from matplotlib.figure import Figure
from stored_forecast import forecast_fields
from timing import SIZE, median_ms, row

import skyslice as ss


def frames_beside_tracing(scene, level):
    """Return frame times in ms with nothing else to do, and while a worker traces."""
    idle, busy, counter = [], [], itertools.count()
    scene.camera.hold()

    def frame():
        scene.title = f"Frame {next(counter) % 10}"  # a change that needs no new tracing
        return scene.draw(SIZE, wait=False)

    for index in range(40):
        level.pressure = 300 + index
        scene.draw(SIZE, wait=False)
        for _ in range(1000):
            start = time.perf_counter()
            pending = frame().pending
            if not pending:
                break
            busy.append(1000 * (time.perf_counter() - start))
        streams, level.streambarbs = level.streambarbs, None
        scene.draw(SIZE, wait=False)
        idle += [median_ms(lambda _: frame(), most=1, least=1, warm_up=0) for _ in range(5)]
        level.streambarbs = streams
    return idle, busy


def main(resolution=0.25):
    wind = forecast_fields(resolution).wind
    scene = ss.Scene()
    level = scene.add(ss.HorizontalSection(300, wind.u, streambarbs=wind))
    scene.face(level)
    scene.draw(SIZE)
    held = [field.read(field.step_at(None, None)) for field in wind]
    tracer, traced = streamline_tracer(scene, level, SIZE), []

    def trace(index):
        level.pressure = 300 + 0.01 * index
        traced.append(tracer())

    ours, values = median_ms(trace), level.values()
    length = np.nansum(np.linalg.norm(np.diff(traced[-1], axis=0), axis=1))
    lon, lat = values.lon.values, values.lat.values[1:-1]
    u, v = (values[name].values[1:-1] for name in "uv")
    plots = []

    def streamplot(index):
        plots.append(
            Figure()
            .add_subplot()
            .streamplot(lon, lat, u / np.cos(np.radians(lat))[:, None], v, (1.25, 0.65))
        )

    theirs = median_ms(streamplot, warm_up=1)
    their_length = sum(
        np.hypot(*np.diff(s, axis=0).T).sum() for s in plots[-1].lines.get_segments()
    )
    idle, busy = frames_beside_tracing(scene, level)
    row("Streambarbs, 1440×721", ours, "streamplot", theirs, times=10)
    row("… their length", length, "streamplot", their_length / 360, unit="map widths")
    if busy:  # a slow frame outlasts the tracing
        row("… a frame while they are traced, at the longest", max(busy), "one at rest", max(idle))
    del held


if __name__ == "__main__":
    main()
