"""The synthetic scenes of the line benchmarks, in metres."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

DISTANCE, FOV, WIDTH = 25e6, 45, 2

_AT_ONCE = 2**18


def orbit(points, revolutions):
    """A precessing, inclined ellipse of about 7,000 km."""
    xyz = np.empty((points, 3))

    def fill(start):
        turns = np.arange(start, min(start + _AT_ONCE, points)) * (revolutions / points)
        anomaly, node = 2 * np.pi * turns, 0.02 * turns
        radius = 7e6 * (1 - 0.1**2) / (1 + 0.1 * np.cos(anomaly))
        in_plane = radius * np.exp(1j * (anomaly + 0.013 * turns))
        level = (in_plane.real + 1j * in_plane.imag * np.cos(0.9)) * np.exp(1j * node)
        xyz[start : start + len(turns)] = np.c_[level.real, level.imag, in_plane.imag * np.sin(0.9)]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, range(0, points, _AT_ONCE)))
    return xyz


def bundle(seed, tracks=215_332, points=17):
    """Short, curving and rising tracks that fill the view; and a value at each point."""
    random = np.random.default_rng(seed)
    start = random.uniform(-1, 1, (tracks, 1, 3)) * (9e6, 9e6, 1e6)
    heading = np.sin(start[..., 1] / 3e6) + np.linspace(0, 1, points) * random.normal(
        0, 0.8, (tracks, 1)
    )
    rise = np.broadcast_to(random.normal(0, 0.25, (tracks, 1)), heading.shape)
    xyz = start + 1.5e5 * np.cumsum(
        np.stack([np.cos(heading), np.sin(heading), rise], axis=-1), axis=1
    )
    return xyz, xyz[..., 2]


def eye_at(index):
    angle = 0.01 * index
    return DISTANCE * np.array([np.cos(angle) * 0.8, np.sin(angle) * 0.8, 0.6])
