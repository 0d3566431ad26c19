"""Synthetic orbits in closed form, and a synthetic catalogue of element sets."""

import numpy as np

import skyslice as ss

EPOCH = np.datetime64("2024-03-01T00:00:00.123457")
RADIUS = 6.8e6
RATE = np.sqrt(3.986004418e14 / RADIUS**3)


def dates(seconds):
    return EPOCH + np.round(np.multiply(seconds, 1e6)).astype("timedelta64[us]")


def circle(seconds, tilt=0.9, lead=0.0):
    """Return the positions and velocities on a circular orbit, `lead` radians ahead."""
    angle = RATE * np.asarray(seconds, float)[..., None] + lead
    node, top = np.array([1.0, 0, 0]), np.array([0, np.cos(tilt), np.sin(tilt)])
    outward = np.cos(angle) * node + np.sin(angle) * top
    return RADIUS * outward, RADIUS * RATE * (np.cos(angle) * top - np.sin(angle) * node)


def orbit(seconds, frame="GCRF", variables=None, **shape):
    xyz, velocity = circle(seconds, **shape)
    states = np.moveaxis(np.concatenate([xyz, velocity], axis=-1), -1, 0)
    named = dict(zip(["x", "y", "z", "vx", "vy", "vz"], states, strict=True))
    return ss.Tracks.from_arrays(dates(seconds), frame=frame, **named, **variables or {})


def write_catalogue(path, count, seed=0):
    """Mostly low orbits; some are half-day, eccentric or geostationary."""
    random, lines = np.random.default_rng(seed), []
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
    path.write_text("\n".join(lines) + "\n")
    return path
