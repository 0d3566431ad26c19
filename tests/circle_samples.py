"""Synthetic circular orbits, whose states are known at any time."""

import erfa
import numpy as np

import skyslice as ss

START = np.datetime64("2026-04-06T00:00", "us")
SECONDS = np.arange(0, 6001, 60.0)
GM, RADIUS = 3.986004418e14, 7e6
RATE = np.sqrt(GM / RADIUS**3)


def dates(seconds):
    return START + np.round(np.asarray(seconds) * 1e6).astype("timedelta64[us]")


def states_of(tracks):
    return np.stack([tracks[name] for name in ("x", "y", "z", "vx", "vy", "vz")], axis=1)


def circle(radius=RADIUS, rate=RATE, lead=0.0, tilt=0.9, seconds=SECONDS, frame="ICRF", name="A"):
    angle = rate * seconds + lead
    plane = np.array([[1, 0, 0], [0, np.cos(tilt), np.sin(tilt)]])
    x, y, z = (radius * np.stack([np.cos(angle), np.sin(angle)], axis=1) @ plane).T
    vx, vy, vz = (radius * rate * np.stack([-np.sin(angle), np.cos(angle)], axis=1) @ plane).T
    return ss.Tracks.from_arrays(dates(seconds), [name], frame, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)


def spinning(times):
    """It turns about z at the circle's rate, and drifts along x at 3 m/s."""
    seconds = (times - START) / np.timedelta64(1, "s")
    return erfa.rz(-RATE * seconds, np.eye(3)), np.outer(seconds, [3, 0, 0])
