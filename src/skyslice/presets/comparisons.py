"""What --compare asks for."""

from typing import NamedTuple

from skyslice.base.errors import ArgumentError
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.layers.comparisons.layer import Comparison
from skyslice.layers.flight_followers import flights_for
from skyslice.live import Scene
from skyslice.presets.request import Request


class Asked(NamedTuple):
    measurement: str
    field: Field
    units: str | None


def asked_in(text: str, fields: Fields, request: Request) -> Asked:
    """Read MEASUREMENT[=FIELD][:UNITS]. With no --member, all members are compared."""
    names, _, units = text.partition(":")
    measurement, has_own, name = (each.strip() for each in names.partition("="))
    if not measurement or (has_own and not name):
        raise ArgumentError(f"--compare takes MEASUREMENT=FIELD[:UNITS], not {text!r:.60}.")
    field = fields[name or measurement]
    axes = {"member": field.members, "run": field.runs}
    pins = {n: pin for n in axes if axes[n] and (pin := getattr(request, n)) is not None}
    request.use(*pins)
    return Asked(measurement, field.sel(**pins) if pins else field, units.strip() or None)


def add_comparisons(scene: Scene, fields: Fields, request: Request) -> None:
    """They are of the curtain's flight, or else of each track file that holds one track."""
    from skyslice.tracks.comparison import in_words  # xarray is slow to import

    flights = flights_for(scene.layers[0], None) if scene.layers else []
    for text in request.comparisons:
        for flown in flights:
            layer = Comparison(flown.track, *asked_in(text, fields, request))
            if (diagram := scene.add(layer).diagram(scene.moment)).is_blank:
                raise ArgumentError(f"{layer.summary()} would be empty. {diagram.notices[0]}")
            request.say(f"{layer.summary()}. {in_words(layer.values())}.")
            request.use("comparisons")
