"""Scenes whose pixels can be predicted, and measurements of pictures."""

import numpy as np

import skyslice as ss

SIZE = (240, 160)
FOCAL = SIZE[1] / 2 / np.tan(np.radians(45 / 2))
ABOVE = np.array([0, 0, FOCAL])  # from here, one unit in the plane z = 0 is one pixel


def space(*layers, origin=(0, 0, 0), scale=1.0, **options):
    scene = ss.Scene(ss.Space(), background="black", **options)
    for layer in layers:
        scene.add(layer)
    scene.camera.look_at(np.add(origin, scale * ABOVE), origin, up=(0, 1, 0), fov=45)
    return scene


def chain(points, kind="strip", colors=None, values=None, times=None, **style):
    line = ss.LineChain(kind, **({"color": "white", "width": 3} | style))
    points = np.array(points, float)
    line.append(np.pad(points, ((0, 0), (0, 3 - points.shape[1]))), colors, values, times)
    return line


def rgb(scene, size=SIZE):
    return scene.snapshot(size)[..., :3].astype(int)


def ink(scene, size=SIZE):
    """The coverage of white on black."""
    return rgb(scene, size)[..., 1] / 255


def at(picture, x, y):
    """The pixel at a point of the plane z = 0, seen from `ABOVE`."""
    return picture[int(SIZE[1] / 2 - y), int(SIZE[0] / 2 + x)]


def distance_field(points):
    """Each pixel's distance from a line in the plane z = 0."""
    rows, columns = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    pixels = (columns - SIZE[0] / 2 + 1j * (SIZE[1] / 2 - rows))[..., None]
    line = np.array(points, float)[:, :2] @ [1, 1j]
    start, along = line[:-1], np.diff(line)
    share = np.clip(((pixels - start) / np.where(along == 0, 1, along)).real, 0, 1)
    return np.abs(pixels - start - share * along).min(axis=-1)


def from_above(*layers, world=None, **options):
    """A map with nothing on it but the layers."""
    scene = ss.Scene(world or ss.Map(basemap=False), annotations=False, **options)
    for layer in layers:
        scene.add(layer)
    scene.camera.orthographic = True
    scene.camera.frame(0, 90)
    return scene


def pixel_of(scene, picture, lon, lat, pressure):
    size = picture.shape[1::-1]
    x, y = np.moveaxis(scene.project(scene.position(lon, lat, pressure), size), -1, 0).astype(int)
    return picture[y, x]
