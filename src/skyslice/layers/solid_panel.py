"""The controls that the panels of isosurfaces and volumes share."""

from collections.abc import Callable
from functools import partial

from skyslice.base.errors import ArgumentError
from skyslice.controls.widgets import Widgets, setter
from skyslice.fields.ensembles import Statistic
from skyslice.fields.field import Field
from skyslice.layers.solid_layer import SolidLayer

_STATISTICS = {"one member": None, **{x: x for x in ("mean", "spread", "minimum", "maximum")}}
_ALIKE = {None, "mean", "minimum", "maximum"}


def statistic(widgets: Widgets, shown: Field, change: Callable[[Field, bool], None]) -> None:
    """`change` is also told whether the values are alike: not if just one is a spread."""
    field, kind = (shown.field, shown.rule.kind) if isinstance(shown, Statistic) else (shown, None)

    def choose(new: str | None) -> None:
        change(getattr(field, new)() if new else field, new == kind or {new, kind} <= _ALIKE)

    if len(field.members) > 1 and field.pinned_member is None:
        widgets.pick("Ensemble", kind, _STATISTICS, choose)


def limits(widgets: Widgets, layer: SolidLayer) -> None:
    widgets.number("Top (hPa)", layer.top, setter(layer, "top"), "that of the axis")
    widgets.number("Bottom (hPa)", layer.bottom, setter(layer, "bottom"), "the ground")
    box = ", ".join(f"{side:g}" for side in layer.region or ())
    widgets.text("Region", box, partial(_limit, layer), "west, east, south, north")


def _limit(layer: SolidLayer, text: str) -> None:
    try:
        layer.region = [float(x) for x in text.replace("−", "-").replace(",", " ").split()] or None
    except ValueError:
        raise ArgumentError(
            "Region takes west, east, south and north in degrees, round 2×2 grid points or more."
        ) from None
