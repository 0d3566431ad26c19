"""A body's settings, in the viewer."""

from functools import partial
from pathlib import Path

from skyslice.controls.track_choice import single_tracks
from skyslice.controls.widgets import Widgets, setter
from skyslice.io.tracks.opening import open_tracks
from skyslice.layers.bodies.layer import Body
from skyslice.scene.registry import register_panel
from skyslice.tracks.solar_system import BODIES


@register_panel(Body)
def show(body: Body, widgets: Widgets) -> None:
    def take_track(path: Path) -> None:
        body.track = open_tracks(path)

    ask = partial(widgets.session.ask_to_read, "Open its track", "Horizons or an OEM", take_track)
    titles = {facts.title: facts.title for facts in BODIES.values()}
    widgets.pick("Body", body.name, titles, setter(body, "name"))
    source = "pyerfa" if body.track is None else body.track.origin
    widgets.choice(
        "Placed by",
        source,
        lambda: {"pyerfa": None, **single_tracks(widgets.session.scene)},
        setter(body, "track"),
    )
    widgets.button("Open its track", ask)
    widgets.color("Colour", body.shown_color, setter(body, "color"))
    if body.name != "Earth":
        widgets.setting(body, "graticule")
    widgets.setting(body, "label")
