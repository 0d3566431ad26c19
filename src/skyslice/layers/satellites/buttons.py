"""The viewer's ways of adding a satellite's ground track."""

from functools import partial
from pathlib import Path

from skyslice.controls.jobs import Job, Steps, in_background
from skyslice.controls.session import Session
from skyslice.controls.widgets import Widgets
from skyslice.io.tracks.opening import open_tracks
from skyslice.layers.satellites.layer import Satellite
from skyslice.tracks.tracks import Tracks

_LABEL = "Add a satellite"


def from_file(widgets: Widgets) -> None:
    session = widgets.session

    def steps(path: Path) -> Steps:
        orbit = yield from in_background(partial(open_tracks, path))
        add(session, orbit)

    def take(path: Path) -> None:
        session.start(Job(f"Opening {path.name}", steps(path)))

    widgets.button(_LABEL, partial(session.ask_to_read, _LABEL, "element sets or an OEM", take))


def add(session: Session, orbit: Tracks) -> None:
    """Of several satellites it shows the first, and its panel offers the others."""
    name = str(orbit.names[0]) if len(orbit) > 1 and orbit.names is not None else None
    session.add(lambda _: Satellite(orbit, name))
