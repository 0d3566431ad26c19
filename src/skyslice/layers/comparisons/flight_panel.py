"""What the viewer offers for a flight that was flown: a comparison, and back trajectories."""

from skyslice.controls.widgets import Widgets
from skyslice.layers.comparisons.panel import comparison_of, measurements_of
from skyslice.layers.trajectories.starting import parcels_from
from skyslice.scene.layer import Layer
from skyslice.tracks.tracks import Tracks

_INTERVALS = {f"every {minutes} min": minutes for minutes in (1, 2, 5, 10, 15, 30, 60)}


def show(widgets: Widgets, layer: Layer, flight: Tracks) -> None:
    session = widgets.session
    if not (session.data and len(flight) == 1 and flight.geographic and flight.time is not None):
        return
    hours = -abs(session.parcels.hours)

    def compare(name: str) -> None:
        session.add(lambda _: comparison_of(flight, name, session))

    def trace_back(minutes: int) -> None:
        options = {"seeds": flight, "every_minutes": minutes, "hours": hours}
        session.add(lambda _: parcels_from(session, layer, **options))

    if names := measurements_of(flight):
        widgets.choice("Compare", "a measurement …", names, compare)
    widgets.choice("Trace back", f"{-hours:g} h, starting …", _INTERVALS, trace_back)
