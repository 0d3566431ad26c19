"""Scenes of synthetic data with every kind of layer, and random changes to them."""

from collections import defaultdict
from contextlib import suppress
from functools import cache, partial

import numpy as np
import overlay_samples
import xarray as xr
from analytic import at, dataset

import skyslice as ss
from skyslice.scene.settings import restore, settings_of

PATHS = [[(-30, 30), (20, 60)], [(20, 60), (-30, 30)], [(-30, 30), (0, 50), (30, 40)]]
SIZES = [(420, 340), (320, 360), (90, 60)]
SCALE = ss.ColorScale(np.arange(220, 300, 10), "viridis")
PLACES = {"Map": 2e6, "Globe": 8e6, "Space": 8e6}  # metres, that a chain's points spread over


class Ring(ss.Layer):
    """A layer from outside the package, which turns with the clock."""

    radius = ss.Setting(ss.Number(0, 1e8))
    name = ss.Setting(lambda _, value: str(value), invalidates=["primitives", "caption"])

    def __init__(self):
        self.radius, self.name = 3e6, "ring"

    def bounds(self):
        return ss.Bounds(cartesian=True)

    def primitives(self, stage):
        angle, turn = np.linspace(0, 5, 30), (stage.moment.now or 0) / 20_000
        points = self.radius * np.c_[np.cos(angle), np.sin(angle), 0.1 * angle]
        cos, sin = np.cos(turn), np.sin(turn)
        turned = ss.Transform(np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))
        return [
            ss.Lines.through(points, color="green", width=3, transform=turned),
            ss.Polyline(0.9 * points, (1, 0, 1, 1), 2, transform=turned),
            ss.Labels((self.name,), points[:1], transform=turned),
        ]

    def caption(self, stage, primitives):
        return ss.CaptionPart(remark=self.name)


@cache
def model(step=4.0, west=-40):
    """Two members with waves that move, over a mountain."""

    def member(number):
        def wave(hours, pressure, lat, lon):
            return np.sin(lon / 9 + hours / 5 + number + pressure / 300) * np.cos(lat / 7)

        def ground(lat, lon):
            return 1010 - 250 * np.exp(-(((lon - 5) / 9) ** 2) - ((lat - 48) / 7) ** 2)

        return dataset(
            lon=np.arange(west, 41, step),
            lat=np.arange(20, 71, step),
            ps=ground,
            t=lambda h, p, lat, lon: 230 + p / 18 - lat / 4 + (6 + h) * wave(h, p, lat, lon),
            u=lambda h, p, lat, lon: 30 - p / 50 + 12 * wave(h, p, lat, lon),
            v=lambda *place: 15 * wave(*place),
            w=lambda *place: 0.4 * wave(*place),
            gh=lambda h, p, lat, lon: 7400 * np.log(1013 / p) + 90 * wave(h, p, lat, lon),
        ).expand_dims(number=[number])

    return ss.open_fields(xr.concat([member(0), member(1)], "number"))


def flights(count, hours=(0, 3, 6, 9), vertical="pressure", shift=0):
    share, each = np.divide(hours, 9), np.arange(count)[:, None]
    aloft = {"pressure": 900 - 500 * share - 20 * each, "height": 1000 + 6000 * share + 300 * each}
    lon, lat = -30 + 45 * share + 2 * each, 55 - 15 * share - 3 * each + shift
    more = {"probe": 240 + lat / 2 + 9 * share, "u": 0 * lon + 30, "v": lat}
    return ss.Tracks.from_arrays(at(hours), lon=lon, lat=lat, **{vertical: aloft[vertical]}, **more)


def orbit(frame, hours=tuple(range(10))):
    angle = np.multiply(hours, 0.4)
    place = {"x": 9e6 * np.cos(angle), "y": 9e6 * np.sin(angle), "z": 2e6 * angle}
    return ss.Tracks.from_arrays(at(hours), frame=frame, probe=angle, **place)


def choices(fixed):
    """Return values for each setting of each kind. `fixed` styles leave no scale open."""
    fields, other = model(), model(5.0, -20)
    t, wind = fields["t"], fields.wind
    levels = {"levels": np.arange(210, 300, 8)} if fixed else {}
    speeds = {"levels": np.arange(-40, 50, 10)} if fixed else {}
    steps, reference = ({"interval": 6}, {"reference": 20}) if fixed else ({}, {})
    ground = ss.Fill(fields["ps"], levels=[700, 900, 1000, 1050] if fixed else None)
    section = {
        "visible": [True, True, False],
        "fill": [
            None,
            ss.Fill(t, **levels),
            ss.Fill(t, SCALE),
            ss.Fill(t, "magma", continuous=True, relief=0.5, **levels),
            ss.Fill(t.mean(), **levels),
            ss.Fill(other["t"], **levels),
            ss.Fill(wind.u, opacity={0: 0.2, 30: 1}, **speeds),
        ],
        "contours": [
            None,
            ss.Contours(t, **steps),
            ss.Contours(t, [250, 260, 500], color=SCALE, width=2),
            ss.Contours(t, [900]),
            ss.Contours(t, smooth=1.5, extremes=True, **steps),
            ss.Contours(wind.v, color="red", negative="--", bold=2, extremes=True, **steps),
            [ss.Contours(other["t"], labels=False, **steps), ss.Contours(wind.u, **steps)],
        ],
        "barbs": [None, wind, ss.Barbs(wind, ss.Fill(t, **levels), size=18), ss.Barbs(other.wind)],
        "arrows": [None, ss.Arrows(wind, **reference), ss.Arrows(wind, "blue", **reference)],
        "opacity": [1, 1, 0.6],
    }
    level = section | {
        "fill": [*section["fill"], ground],
        "pressure": [300, 500, 520, 850, 950, 100],
        "on": [(t, 250), (t, 262.5), (wind.u, 10), None],
        "height": [2000, 5500, None],
        "crossing": ["highest", "lowest"],
        "top": [None, 450],
        "region": [None, (-20, 20, 30, 60), (-10, 30, 25, 50)],
        "streambarbs": [None, None, wind, ss.Streambarbs(wind, "green", feathers=False)],
        "shadow": [True, False],
        "relief": [False, True],
    }
    route = ss.Route(PATHS[2], 300, departure=at(1), speed=200)
    flown = ss.Route(
        PATHS[2], 300, departure=at(1), mach=0.8, wind=wind, climb_rate=5, drops="20min"
    )
    wall = section | {
        "fill": [*section["fill"], ss.Fill(wind.across_path, **speeds)],
        "path": [*PATHS, route, flown, flights(1), flights(1, vertical="height")],
        "frozen": [False, True, at(6)],
        "track_color": ["black", "red", "probe", None],
        "measurement": [None, "probe"],
        "names": [None, ["P", "Q"], ["X", "Y", "Z"]],
        "spacing": [None, 400e3],
        "great_circle": [True, False],
        "flight_levels": [True, False],
    }
    lines = {
        "visible": [True, True, False],
        "width": [1, 4],
        "opacity": [1, 1, 0.5],
        "dashes": [None, "--", ss.Dashes(":", mode="screen")],
        "highlight": [None, None, ss.Highlight(color="gold")],
        "trail": [None, ss.Trail(), ss.Trail(ss.TrailPart(10_000, fade=True), 5000)],
        "lod": [True, False],
        "xray": [False, True],
        "shadow": [None, False, True],
    }
    chain = lines | {
        "color": [None, "red", ss.ColorScale([0, 0.5, 1])],
        "marker": ["circle", ss.Marker("star", 14)],
        "draw_range": [None, (1, 4)],
        "tubes": [None, None, 8e4],
    }
    tracks = lines | {
        "color": [None, "blue", "probe", "pressure"],
        "cmap": [None, "viridis", SCALE],
        "limits": [None, (250, 270)],
        "markers": [(), ["start", "end"], ["now"], ["points"]],
        "ribbon": [None, "ground", "origin"],
        "vectors": [None, ["u", "v"], ["x", "y", "z"]],
        "vector_scale": [3600, 0.1],
        "tubes": [None, None, True, "probe", 5e4],
        "crossings": [False, True],
        "labels": [False, True, ["one", "two"]],
    }
    isosurface = {
        "visible": [True, True, False],
        "field": [t, other["t"], t.mean()],
        "value": [250, 255.5, [240, 260], 900],
        "color": [None, "pressure", ["red", "blue"], *section["fill"][1:3], section["fill"][5]],
        "opacity": [None, 1, 0.6],
        "region": level["region"],
        "top": [None, 450],
        "bottom": [None, 700],
        "cut": [None, "left", "right"],
        "wall": [0, 0, 1],
        "shadow": [True, True, False],
    }
    volume = {name: isosurface[name] for name in ("visible", "region", "top", "bottom")} | {
        "fill": [t, other["t"], ss.Fill(t, SCALE), ss.Fill(t.mean(), "Blues", units="°C")],
        "opacity": [None, 0.3, {250: 0, 260: 0.5}],
        "thickness": [1000, 4000],
        "shading": [0, 1],
        "shadow": [True, False],
    }
    return {
        ss.VolumeRendering: volume,
        ss.Isosurface: isosurface,
        ss.Overlay: {
            "visible": [True, False],
            "color": ["red", "navy"],
            "width": [1, 3],
            "opacity": [0, 0.2, 0.8],
            "label": [True, False, "top"],
            "where": [None, {"name": "Box"}],
            "floor": [None, "top"],
            "ceiling": [None, "top"],
            "altitude_units": [None, "FL"],
            "on_ground": [True, False],
        },
        ss.Pole: {
            "visible": [True, False],
            "place": [(0, 45), (30, 60)],
            "name": [None, "Site"],
            "color": [None, "red"],
        },
        ss.Sounding: {
            "visible": [True, False],
            "place": [(0, 45), (30, 60)],
            "name": [None, "Site"],
            "color": [None, "red"],
            "data": [model()],
            "observed": [None],
            "parcel": [None, "mixed"],
            "top": [100, 200],
            "run": [None],
        },
        ss.Night: {
            "visible": [True, False],
            "twilight": [True, False],
            "style": ["auto", "tint", "hatch"],
            "color": ["navy", "black"],
            "opacity": [0.2, 0.5],
        },
        ss.Sunlight: {
            "visible": [True, False],
            "flight": [None, route],
            "horizon": ["aircraft", "ground"],
            "graph": [True, False],
        },
        ss.Satellite: {
            "visible": [True, False],
            "orbit": [orbit("ITRF"), orbit("EME2000")],
            "name": [None],
            "swath": [None, 900e3],
            "offset": [0, 400e3],
            "half_angle": [None, 20],
            "tilt": [0, 10],
            "window": [None, (at(0), at(8))],
            "ticks": [None, 30],
            "flight": [None, route],
            "within": [500e3, 5e6],
            "color": ["green", "red"],
            "opacity": [0.1, 0.4],
        },
        ss.Comparison: {
            "visible": [True, False],
            "flight": [flights(1)],
            "measurement": ["probe"],
            "field": [t, other["t"]],
            "units": [None, "°C"],
        },
        ss.Evolution: {
            "visible": [True, False],
            "tracks": [ss.demo_tracks(3)],
            "variable": ["pressure", "lat"],
            "relative": [True, False],
        },
        ss.TimeSection: {
            "visible": [True, False],
            "place": [(0, 45), (30, 60)],
            "path": [None],
            "region": [None],
            "fill": [model()["t"], model()["gh"]],
            "contours": [None, model()["t"]],
            "barbs": [None],
            "pressure": [None, 500],
            "height": [None],
            "vertical": ["pressure", "height"],
            "top": [None, 200],
            "name": [None, "Site"],
        },
        ss.HorizontalSection: level,
        ss.Orography: level,
        ss.VerticalSection: wall,
        ss.LineChain: chain | {"frame": [None, None, ss.Frame.fixed("Earth"), "inertial"]},
        ss.Trajectories: tracks,
        ss.Parcels: tracks,
        ss.Earth: {"visible": [True, False], "frame": ["ITRF", "EME2000"]},
        ss.Body: {
            "visible": [True, False],
            "name": ["Earth", "Moon", "Sun"],
            "track": [None, orbit("EME2000")],
            "color": [None, "red"],
            "graticule": [True, False],
            "label": [True, False],
        },
        ss.Craft: {
            "visible": [True, False],
            "track": [orbit("EME2000"), orbit("ITRF")],
            "mesh": [None, (np.eye(3), [[0, 1, 2]])],
            "scale": [1, 3e5],
            "attitude": ["nadir", "Sun", (at((0, 9)), np.eye(4)[2:])],
            "attitude_frame": ["ICRF", "ITRF"],
            "axes": [False, True, 4e6],
            "sensor": [None, 20, ss.Sensor(60, (0, 1, 1), "red", 0)],
            "body": [None, "Moon"],
            "color": [None, "red"],
            "name": [None, "", "Probe"],
        },
        Ring: {"visible": [True, False], "radius": [3e6, 9e6], "name": ["ring", "halo"]},
        ss.Scene: {
            "world": [
                ss.Map(basemap=False),
                ss.Map(basemap=False, exaggeration=60, top=250),
                ss.Map("+proj=stere +lat_0=90", basemap=False),
                ss.Map(),
                ss.Globe(basemap=False),
                ss.Space(),
                ss.Space(frame=ss.Frame.rotating("Earth", "Moon")),
            ],
            "shadows": [ss.Shadows(), ss.Shadows(), ss.Shadows(200, 50), ss.Shadows(darkness=0)],
            "background": ["white", "black", "#fff8e0"],
            "title": [None, "", "", "Storm"],
            "annotations": [True, True, False],
            "plan": [False, True],
            "editor": [None, True, False],
            "box": [None, False, True],
            "member": [None, 0, 1],
            "animation_time": [0.0, 0.4],
            "beside": [[], [], [ss.Scene()]],
            "linked": [["camera", "time"], ["time"], []],
            "time": [None, at(0), at(4), at(6), at(12), at(40)],
        },
    }


def finished_parcels():
    layer = ss.Parcels(model(), lon=-20, lat=[40, 50], pressure=500, hours=6)
    layer.result()
    return layer


class Changes:
    """Changes a `scene` at random, and can build another that has always been as it is now."""

    def __init__(self, seed, fixed, world):
        self.random, self.choices = np.random.default_rng(seed), choices(fixed)
        self.scene = ss.Scene(world, title="")
        self.scene.animation_time = 0
        self.views = [self.scene._viewpoint, ss.Viewpoint(self.scene)]
        self.picture, self.log = (SIZES[0], 1), []
        self._makers, self._writes, self._removed = {}, defaultdict(list), []
        self._last = self.set_scene

    def pick_from(self, values):
        return values[self.random.integers(len(values))]

    def change(self):
        """Half of the changes are of the kind before, as in a drag."""
        kinds = [self.set_scene, self.add, self.remove, self.move, self.write, self.look]
        if self.random.random() < 0.5:
            self._last = self.pick_from([*kinds, *[self._setter() for _ in kinds]])
        with suppress(ss.SkysliceError):  # a refused change must leave no trace either
            self._last()

    def set_scene(self):
        self._set(self.scene, self.pick_from([*self.choices[ss.Scene], "time"]))

    def add(self, make=None):
        if self._removed and self.random.random() < 0.4:
            self.log.append("add again")
            self.scene.add(self._removed.pop())
        elif len(self.scene.layers) < 6:
            make = make or self.pick_from(self.makers())
            layer = make()
            self._makers[layer] = make
            self.log.append(f"add {type(layer).__name__}")
            for _ in range(4):
                with suppress(ss.SkysliceError):
                    self._set(layer, self.pick_from([*self.choices[type(layer)]][1:]))
            self.scene.add(layer)

    def makers(self):
        fill = self.choices[ss.HorizontalSection]["fill"][1]
        in_space = [
            partial(ss.LineChain, self.pick_from(["strip", "segments", "markers", "ribbon"])),
            Ring,
        ]
        if isinstance(self.scene.world, ss.Space):
            orbits = [partial(ss.Trajectories, orbit(frame)) for frame in ("EME2000", "ITRF")]
            solids = [partial(ss.Body, "Moon"), partial(ss.Craft, orbit("EME2000"))]
            return [ss.Earth, *orbits, *in_space, *solids]
        return [
            partial(ss.HorizontalSection, 500, fill),
            partial(ss.VerticalSection, PATHS[0], fill),
            partial(ss.Trajectories, flights(3)),
            self.pick_from(in_space),
            partial(ss.HorizontalSection, 700, fill),
            partial(ss.VerticalSection, flights(1), fill),
            partial(ss.Trajectories, flights(2, vertical="height")),
            self.pick_from(
                [partial(ss.Isosurface, fill.field, 250), partial(ss.VolumeRendering, fill)]
            ),
            self.pick_from([partial(ss.Orography, model()["gh"].at_level(5)), finished_parcels]),
            self.pick_from(
                [
                    partial(ss.Pole, (0, 45)),
                    ss.Night,
                    ss.Sunlight,
                    partial(ss.Satellite, orbit("ITRF")),
                    partial(ss.Overlay, overlay_samples.BOX_AND_SITE),
                    partial(ss.Orography, model()["gh"].at_level(5), relief=True),
                ]
            ),
        ]

    def remove(self):
        if len(self.scene.layers) > 2:
            layer = self.pick_from(self.scene.layers)
            self.log.append(f"remove {layer.serial}")
            self.scene.remove(layer)
            self._removed.append(layer)

    def move(self):
        layer, index = self.pick_from(self.scene.layers), int(self.random.integers(4))
        self.log.append(f"move {layer.serial} to {index}")
        self.scene.move(layer, index)

    def write(self):
        layers = [x for x in self.scene.layers if isinstance(x, ss.LineChain | ss.Trajectories)]
        if layers:
            layer = self.pick_from(layers)
            name, *arguments = write = self.pick_from(self._writes_for(layer))
            self.log.append(f"{name} on {layer.serial}")
            getattr(layer, name)(*arguments)
            self._writes[layer].append(write)

    def look(self):
        view = self.pick_from(self.views)
        sections = [each for each in self.scene.layers if hasattr(each, "fill")]
        moves = {
            "creep": lambda: view.camera.orbit(1, 0),
            "orbit": lambda: view.camera.orbit(40, -10),
            "zoom": lambda: view.camera.zoom(self.pick_from([0.7, 1.4])),
            "frame": lambda: view.reset(),
            "project": lambda: setattr(view.camera, "orthographic", not view.camera.orthographic),
            "fov": lambda: setattr(view.camera, "fov", self.pick_from([30, 45])),
            "face": lambda: sections and view.face(self.pick_from(sections)),
            "size": lambda: self._resize(self.pick_from(SIZES), self.pick_from([1, 1, 1.1, 0.5])),
        }
        self.log.append(name := self.pick_from([*moves]))
        moves[name]()

    def fresh(self, view):
        """Return a view like this one, of a new scene with new layers."""
        scene = ss.Scene(self.scene.world, time=self.scene._time)
        for layer in self.scene.layers:
            twin = self._makers[layer]()
            for name, *arguments in self._writes[layer]:
                getattr(twin, name)(*arguments)
            restore(twin, settings_of(layer))
            scene._restore(twin)
        restore(scene, settings_of(self.scene))
        scene._viewpoint.take_camera(self.views[0]._camera)
        if self.views[0]._camera.framing is None and (layout := self.scene.layout()):
            scene.keep_layout(layout)
        other = ss.Viewpoint(scene)
        other.take_camera(view._camera)
        return other

    def _resize(self, size, ratio):
        self.picture = size, ratio

    def _setter(self):
        layer = self.pick_from(self.scene.layers)
        return partial(self._set, layer, self.pick_from([*self.choices[type(layer)]]))

    def _set(self, holder, name):
        values = self.choices[type(holder)][name]
        index = self.random.integers(len(values))
        self.log.append(f"{type(holder).__name__} {getattr(holder, 'serial', '')}.{name} #{index}")
        setattr(holder, name, values[index])

    def _writes_for(self, layer):
        count = len(self._writes[layer])
        hours = (10 + count, 10.5 + count)
        if isinstance(layer, ss.LineChain):
            points = PLACES[type(self.scene.world).__name__] * self.random.uniform(-1, 1, (4, 3))
            added = "append", points, None, self.random.random(4), at(count + np.arange(4) / 4)
            return [added, added, added, ("__setitem__", 0, points[0]), ("clear",)]
        if not layer.first.geographic:
            later = orbit(layer.first.frame, hours)
            return [("extend", later), ("append", later), ("__setattr__", "tracks", later)]
        vertical = "height" if "height" in layer.first.variables else "pressure"
        return [
            ("extend", flights(len(layer.tracks), hours, vertical)),
            ("append", flights(1, vertical=vertical, shift=count)),
            ("__setattr__", "tracks", flights(2, vertical=vertical, shift=-count)),
        ]
