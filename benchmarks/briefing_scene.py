"""The Briefing scene, which is what a user really has open, and the changes that they make to it.

A global level with fill, labelled contours and barbs; two walls with fill and contours, one with
barbs; and 5,000 coloured tracks of 49 points. All data are synthetic, and all names public.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

import skyslice as ss

SIZE = (1280, 800)
WORLDS = {"map": ss.Map, "globe": ss.Globe, "polar": lambda: ss.Map("EPSG:3995")}


@dataclass(frozen=True)
class Briefing:
    """A scene, and the level and the wall that are dragged in it."""

    scene: ss.Scene
    level: ss.HorizontalSection
    wall: ss.VerticalSection


@cache
def forecast(resolution, levels):
    return ss.demo_fields(resolution, levels, days=0)


def rising_tracks(count, points=49, seed=0):
    """Make tracks that rise toward the north-east over the North Atlantic, a point an hour."""
    random = np.random.default_rng(seed)
    progress = np.linspace(0, 1, points)

    def between(low, high):
        return random.uniform(low, high, (count, 1))

    return ss.Tracks.from_arrays(
        np.datetime64("2024-01-15") + np.arange(points).astype("timedelta64[h]"),
        lon=between(-60, -30) + between(30, 50) * progress,
        lat=between(30, 45) + between(10, 25) * np.sin(2 * progress),
        pressure=between(850, 950) - between(300, 600) * progress**2 * (3 - 2 * progress),
    )


def briefing(world="map", resolution=0.25, levels=137, fields=None, tracks=5000):
    """Build the scene in one of WORLDS, draw it once, and hold the camera that frames it.

    `fields`, with t, z and a wind, takes the place of a forecast of that resolution and levels.
    """
    if fields is None:
        fields = forecast(resolution, levels)
    t, z, wind = fields["t"], fields["z"], fields.wind
    scene = ss.Scene(WORLDS[world]())
    level = scene.add(ss.HorizontalSection(500, fill=t, contours=z, barbs=wind))
    wall = scene.add(ss.VerticalSection(path_at(0), fill=t, contours=t, barbs=wind))
    scene.add(ss.VerticalSection([(-40, 70), (-10, 30)], fill=wind.u, contours=t))
    scene.add(ss.Trajectories(rising_tracks(tracks), color="pressure"))
    scene.camera.frame()
    scene.draw(SIZE)
    scene.camera.hold()
    return Briefing(scene, level, wall)


def pressure_at(index):
    return 500 + 90 * np.sin(0.7 * index)


def path_at(index):
    return [(-80, 40), (-15 + 3 * np.sin(0.7 * index), 62 + 0.01 * index), (50, 40)]


def change_nothing(briefing, index):
    pass


def move_camera(briefing, index):
    briefing.scene.camera.orbit(0.2 if index % 20 < 10 else -0.2, 0)


def drag_level(briefing, index):
    briefing.level.pressure = pressure_at(index + 1)


def drag_waypoint(briefing, index):
    briefing.wall.path = path_at(index + 1)


STEPS = {
    "nothing changed": change_nothing,
    "camera moved": move_camera,
    "level dragged": drag_level,
    "waypoint dragged": drag_waypoint,
}


def frame(briefing, step, index):
    """Make the change of one of STEPS, which differs with `index`, and draw it."""
    step(briefing, index)
    return briefing.scene.draw(SIZE)
