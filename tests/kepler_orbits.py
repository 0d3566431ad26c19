"""Synthetic orbits in closed form, as tracks and as OEM text."""

import numpy as np

import skyslice as ss

GM = 3.986004418e14
START = np.datetime64("2024-03-20T03:06", "us")  # an equinox, so the Sun is near the x axis
STATE = ("x", "y", "z", "vx", "vy", "vz")


def dates(seconds, start=START):
    return start + np.round(np.asarray(seconds) * 1e6).astype("timedelta64[us]")


def seconds_of(time):
    return (time - START) / np.timedelta64(1, "s")


def period(axis=7e6):
    return 2 * np.pi * np.sqrt(axis**3 / GM)


def kepler(seconds, eccentricity=0.0, axis=7e6, inclination=0.0):
    """Return (n, 6) states, `seconds` after the perigee on the x axis."""
    rate = 2 * np.pi / period(axis)
    anomaly = mean = rate * np.asarray(seconds, dtype=float)
    for _ in range(30):
        misfit = anomaly - eccentricity * np.sin(anomaly) - mean
        anomaly = anomaly - misfit / (1 - eccentricity * np.cos(anomaly))
    cosine, sine = np.cos(anomaly)[:, None], np.sin(anomaly)[:, None]
    along = np.array([1, 0, 0])
    across = np.sqrt(1 - eccentricity**2) * np.array([0, np.cos(inclination), np.sin(inclination)])
    velocity = (cosine * across - sine * along) * rate / (1 - eccentricity * cosine)
    return axis * np.hstack([(cosine - eccentricity) * along + sine * across, velocity])


def track_of(seconds, states, frame="ICRF", **others):
    columns = dict(zip(STATE, np.moveaxis(states, -1, 0), strict=False))
    return ss.Tracks.from_arrays(dates(seconds), frame=frame, **columns, **others)


def states_of(tracks):
    return np.stack([tracks[name] for name in STATE if name in tracks.variables], axis=1)


def oem_of(*segments):
    """Each segment is its seconds, its states and its further keywords."""
    lines = ["CCSDS_OEM_VERS = 2.0"]
    for seconds, states, keywords in segments:
        stated = {"OBJECT_NAME": "PROBE", "CENTER_NAME": "EARTH", "REF_FRAME": "EME2000"}
        stated |= {"TIME_SYSTEM": "UTC"} | keywords
        lines += ["META_START", *(f"{key} = {value}" for key, value in stated.items()), "META_STOP"]
        for time, state in zip(dates(seconds), states / 1000, strict=True):
            lines.append(f"{time} {' '.join(map(repr, state.tolist()))}")
    return "\n".join(lines) + "\n"
