"""A craft's settings, in the viewer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from skyslice.controls.track_choice import single_tracks
from skyslice.controls.widgets import Widgets, setter
from skyslice.io.attitude_files import read_attitudes
from skyslice.io.triangle_files import SUFFIXES
from skyslice.layers.craft.attitudes import WORDS
from skyslice.layers.craft.layer import Craft
from skyslice.scene.registry import register_panel
from skyslice.scene.sensors import Sensor
from skyslice.tracks.frames import title_of
from skyslice.tracks.solar_system import BODIES


@register_panel(Craft)
def show(craft: Craft, widgets: Widgets) -> None:
    session = widgets.session

    def take_mesh(path: Path) -> None:
        craft.mesh = path

    def take_attitude(path: Path) -> None:
        craft.attitude = read_attitudes(path)

    def reader(label: str, kinds: str, take: Callable[[Path], None]) -> None:
        widgets.button(label, partial(session.ask_to_read, label, kinds, take))

    tracks = partial(single_tracks, session.scene)
    widgets.choice("Track", title_of(craft.track), tracks, setter(craft, "track"))
    widgets.text("Name", craft.called if craft.name is None else craft.name, setter(craft, "name"))
    reader("Open a mesh", ", ".join(SUFFIXES), take_mesh)
    if craft.mesh:
        widgets.button("Plain shape", lambda: setattr(craft, "mesh", None))
    widgets.number("Scale (m)", craft.scale, setter(craft, "scale"))
    widgets.color("Colour", craft.color or (0.75, 0.75, 0.75), setter(craft, "color"))
    attitude = craft.attitude if isinstance(craft.attitude, str) else "quaternions"
    widgets.choice("Attitude", attitude, {word: word for word in WORDS}, setter(craft, "attitude"))
    reader("Open quaternions", "a CSV file of time, qx, qy, qz and qw", take_attitude)
    bodies = {"usual": None} | {facts.title: facts.title for facts in BODIES.values()}
    widgets.pick("Over", craft.body, bodies, setter(craft, "body"))
    widgets.flag("Axes", bool(craft.axes), setter(craft, "axes"))
    _sensor(craft, widgets)


def _sensor(craft: Craft, widgets: Widgets) -> None:
    sensor = craft.sensor

    def widen(degrees: float | None) -> None:
        craft.sensor = None if degrees is None else replace(sensor or Sensor(1), half_angle=degrees)

    def aim(text: str) -> None:
        craft.sensor = replace(sensor or Sensor(1), direction=text.replace(",", " ").split())

    widgets.number("Sensor (°)", sensor.half_angle if sensor else None, widen, "none")
    if sensor:
        widgets.text("Along", ", ".join(f"{part:.4g}" for part in sensor.axis), aim, "x, y, z")
        widgets.color(
            "Sensor colour",
            sensor.color,
            lambda c: setattr(craft, "sensor", replace(sensor, color=c)),
        )
