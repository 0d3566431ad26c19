"""Synthetic scenes beside Briefing: of many layers, of a flight, and of a forecast in motion.

Each function returns `frame(index)`, which changes its scene and draws it.
"""

from functools import cache

import numpy as np
from briefing_scene import SIZE, pressure_at, rising_tracks

import skyslice as ss

REGION = (-70, 40, 25, 75)


def framed(layers, world=None):
    """Return a scene of the layers that has been drawn once, with its camera held."""
    scene = ss.Scene(world or ss.Map())
    for layer in layers:
        scene.add(layer)
    scene.draw(SIZE)
    scene.camera.hold()
    return scene


def frames(scene, change):
    def frame(index):
        change(index)
        return scene.draw(SIZE)

    return frame


def turning(scene):
    return frames(scene, lambda index: scene.camera.orbit(0.2 if index % 20 < 10 else -0.2, 0))


def random_chains(count, points=100):
    random = np.random.default_rng(0)
    chains = [ss.LineChain(color=f"C{index % 10}") for index in range(count)]
    for chain in chains:
        chain.append(random.uniform(-50, 50, 3) + np.cumsum(random.normal(size=(points, 3)), 0))
    return chains


def camera_among_chains(count):
    return turning(framed(random_chains(count), ss.Space()))


def camera_among_tracks(count):
    tracks = [rising_tracks(1, seed=seed) for seed in range(count)]
    return turning(framed([ss.Trajectories(each, f"C{n % 10}") for n, each in enumerate(tracks)]))


def one_chain_of(count):
    """A point of the first chain is moved."""
    chains = random_chains(count)
    point = np.array(chains[0][50])

    def change(index):
        chains[0][50] = point + np.sin(index + 1)

    return frames(framed(chains, ss.Space()), change)


def one_track_layer_of(count):
    """The first layer's lines change their width."""
    layers = [ss.Trajectories(rising_tracks(10, seed=seed), "pressure") for seed in range(count)]

    def change(index):
        layers[0].width = 3 + np.sin(index)

    return frames(framed(layers), change)


def one_level_of(count):
    """The first of some levels, which lie side by side, is dragged."""
    t = ss.demo_fields(1, 20, days=0, region=REGION)["t"]
    corners = [(-70 + 11 * (index % 10), 25 + 5 * (index // 10 % 10)) for index in range(count)]
    levels = [ss.HorizontalSection(500, t, region=(x, x + 10, y, y + 4)) for x, y in corners]

    def change(index):
        levels[0].pressure = pressure_at(index + 1)

    return frames(framed(levels), change)


@cache
def regional_forecast(resolution, levels):
    return ss.demo_fields(resolution, levels, days=0.75, region=REGION)


def route_at(index):
    waypoints = [(-42, 66), (-19 + 2 * np.sin(0.7 * index), 62), (-8, 52), (8.7, 45.6)]
    return ss.Route(waypoints, [120, 300, 390, 200], departure="2024-01-15T06:30", speed=220)


def flight_plan(resolution, levels):
    """Orography, a level, a curtain, and 500 translucent tracks with their crossings."""
    fields = regional_forecast(resolution, levels)
    curtain = ss.VerticalSection(route_at(0), fields.wind.speed, fields["theta"], fields.wind)
    layers = [
        ss.Orography(fields.orography),
        ss.HorizontalSection(850, fields["t"], fields["z"]),
        curtain,
        ss.Trajectories(rising_tracks(500), "pressure", opacity=0.4, crossings=True),
    ]
    return framed(layers), curtain


def route_dragged(resolution, levels):
    scene, curtain = flight_plan(resolution, levels)

    def change(index):
        curtain.path = route_at(index + 1)

    return frames(scene, change)


def camera_round_a_flight(resolution, levels):
    return turning(flight_plan(resolution, levels)[0])


def time_stepped(resolution, levels):
    """A chart, a wall and 1,000 trails go round four times, all of which have been read."""
    fields = regional_forecast(resolution, levels)
    t = fields["t"]
    isobars = ss.Contours(fields["msl"], interval=4, extremes=True)
    layers = [
        ss.HorizontalSection(850, t, isobars, fields.wind),
        ss.VerticalSection([(-45, 68), (-10, 40)], t, fields["theta"]),
        ss.Trajectories(rising_tracks(1000), "pressure", trail=ss.Trail(43_200), markers=["now"]),
    ]
    scene = framed(layers)

    def change(index):
        scene.time = t.times[(index + 1) % len(t.times)]

    frame = frames(scene, change)
    for index in range(len(t.times)):
        frame(index)
    return frame
