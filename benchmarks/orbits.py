"""The place at any time on a synthetic low orbit, against SciPy's CubicHermiteSpline."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from timing import median_ms, row

import skyslice as ss

RADIUS, RATE, TILT = 7e6, 1.078e-3, 0.9  # m, rad/s, rad
START = np.datetime64("2026-04-06", "us")
SECONDS = np.arange(0, 86_401.0, 60)


def dates(seconds):
    return START + np.round(seconds * 1e6).astype("timedelta64[us]")


def circle(seconds):
    """Return positions and velocities."""
    cosine, sine = np.cos(RATE * seconds)[:, None], np.sin(RATE * seconds)[:, None]
    first, second = RADIUS * np.array([[1, 0, 0], [0, np.cos(TILT), np.sin(TILT)]])
    return cosine * first + sine * second, RATE * (cosine * second - sine * first)


def ephemeris(folder, *keywords):
    lines = ["CCSDS_OEM_VERS = 2.0", "META_START", "CENTER_NAME = EARTH", "REF_FRAME = GCRF"]
    lines += ["TIME_SYSTEM = UTC", *keywords, "META_STOP"]
    for time, state in zip(dates(SECONDS), np.hstack(circle(SECONDS)) / 1000, strict=True):
        lines.append(f"{time} {' '.join(map(repr, state.tolist()))}")
    (path := Path(folder) / "orbit.oem").write_text("\n".join(lines) + "\n")
    return ss.open_tracks(path)


def against_scipy(work, track, seconds):
    """Both start anew each time. Ours also gives the velocities."""
    times, states = dates(seconds), circle(SECONDS)
    ours = median_ms(lambda _: replace(track).at(times), 2)
    theirs = median_ms(lambda _: CubicHermiteSpline(SECONDS, *states)(seconds), 2)
    row(work, ours, "SciPy", theirs, times=1)


def main():
    with tempfile.TemporaryDirectory() as folder:
        orbit = ephemeris(folder)
        named = ephemeris(folder, "INTERPOLATION = LAGRANGE", "INTERPOLATION_DEGREE = 7")
    seconds = np.linspace(0, SECONDS[-1], 1_000_000).round(6)
    against_scipy("An orbit's place at a million times", orbit, seconds)
    against_scipy("… in any order", orbit, np.random.default_rng(1).permutation(seconds))
    against_scipy("… by Lagrange's polynomial of degree 7", named, seconds)
    against_scipy("… in the ITRF", orbit.in_frame("ITRF"), seconds)
    found, true = orbit.at(dates(seconds)), circle(seconds)[0]
    ours = np.abs(np.stack([found[axis] for axis in "xyz"], axis=1) - true).max()
    theirs = np.abs(CubicHermiteSpline(SECONDS, *circle(SECONDS))(seconds) - true).max()
    row(f"… the cubic's largest error on a circle (SciPy's is {theirs:.2f} m)", ours, unit="m")
    many = orbit.at(dates(SECONDS[:60]))[np.zeros(30_000, int)]
    row("30,000 ephemerides at one time", median_ms(lambda _: many.at(dates(seconds[999:1000]))))
    row("A day's passes over a place", median_ms(lambda _: orbit.passes_over(11, 48)))
    row("A day's eclipses", median_ms(lambda _: orbit.eclipses()))


if __name__ == "__main__":
    main()
