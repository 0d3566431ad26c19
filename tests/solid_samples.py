"""Layers of given primitives, simple meshes, and the rays through a picture's pixels."""

import numpy as np
from pictures import SIZE

import skyslice as ss


class Given(ss.Layer):
    shown = ss.Setting(lambda name, value: value)

    def __init__(self, *primitives):
        self.shown = primitives

    def bounds(self):
        return ss.Bounds(cartesian=True)

    def primitives(self, stage):
        return self.shown


def ball(radius, *arguments, steps=48, **options):
    lon, lat = np.meshgrid(np.linspace(0, 2 * np.pi, 2 * steps), np.linspace(0, np.pi, steps))
    points = np.stack([np.sin(lat) * np.cos(lon), np.sin(lat) * np.sin(lon), np.cos(lat)], -1)
    index = np.arange(lon.size).reshape(lon.shape)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    triangles = np.stack([a, b, c, c, b, d], -1).reshape(-1, 3)
    return ss.Mesh(radius * points.reshape(-1, 3), triangles, *arguments, **options)


def pane(z, color, opacity=1.0, half=70):
    """An unlit square across the z axis."""
    corners = [(x, y, z) for x in (-half, half) for y in (-half, half)]
    return ss.Lines.through(corners, "ribbon", color, opacity=opacity)


def rays(view):
    """The origin and the direction, one unit deep, for each pixel."""
    x, y = np.meshgrid(*(np.arange(side) + 0.5 - side / 2 for side in view.size))
    aside = np.stack([x, y], -1) / view.focal @ view.axes[:2]
    if view.perspective:
        return np.broadcast_arrays(view.eye, view.axes[2] + aside)
    return np.broadcast_arrays(view.eye + aside, view.axes[2])


def view_of(scene):
    return ss.Viewpoint(scene, scene.camera).view_at(SIZE, 1)


def through_ball(view, radius, centre=0):
    """The depths at which rays enter and leave a sphere, and the cosine there; NaN for a miss."""
    origin, direction = rays(view)
    origin, length = origin - centre, np.linalg.norm(direction, axis=-1)
    nearest = -np.sum(origin * direction, -1) / length**2
    miss = np.linalg.norm(origin + nearest[..., None] * direction, axis=-1)
    cosine = np.sqrt(np.where(miss < radius, 1 - (miss / radius) ** 2, np.nan))
    return nearest - cosine * radius / length, nearest + cosine * radius / length, cosine


def lit(color, normal):
    """By the formula of lighting.wgsl. `normal` faces the eye: (right, down, forward) last."""
    to_light = np.array([-0.45, -0.42, -0.788])
    halfway = (to_light - [0, 0, 1]) / np.linalg.norm(to_light - [0, 0, 1])
    light = 0.42 + 0.46 * np.maximum(normal @ to_light, 0) + 0.22 * np.abs(normal[..., 2])
    sheen = 0.1 * np.maximum(normal @ halfway, 0)[..., None] ** 32
    return np.minimum(light, 1)[..., None] * color * (1 - sheen) + sheen


def lit_ball(view, radius, color):
    """The depth and the colour where rays enter a sphere round the origin, and where they leave."""
    origin, direction = rays(view)
    for side, depth in zip((1, -1), through_ball(view, radius), strict=False):
        normal = side * (origin + depth[..., None] * direction) / radius
        yield depth, lit(color, normal @ view.axes.T)


def depth_of_plane(view, z):
    origin, direction = rays(view)
    return (z - origin[..., 2]) / direction[..., 2]
