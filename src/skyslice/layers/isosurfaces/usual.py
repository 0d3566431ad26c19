"""The value at which a field's isosurface is first shown."""

from skyslice.layers.isosurfaces.layer import Isosurface
from skyslice.layers.isosurfaces.words import usual_display
from skyslice.scene.colors import round_step
from skyslice.scene.model import SceneModel
from skyslice.scene.styles import described

_TROPOPAUSE = 2  # PVU
_SHEET, _BODY = 0.5, 0.96  # the share of the values that lie under one


def usual_value(layer: Isosurface, scene: SceneModel | None = None) -> float:
    """Return a round value. This waits for the field to be read.

    A quantity that is layered, as temperature is, gives a sheet in its middle. Any other gives the
    bodies of its greatest values.
    """
    field, request = layer.field, layer.histogram(scene)
    display, histogram = usual_display(field), request and request.result()
    if not (histogram and histogram.extremes):
        return 0.0
    low, high = histogram.span
    if display.units == "PVU":
        return float(display.stored(_TROPOPAUSE if high > -low else -_TROPOPAUSE))
    words = described(field)
    is_layered = not field.difference and ("temperature" in words or "geopotential" in words)
    value = histogram.value_under(_SHEET if is_layered else _BODY)
    if not is_layered:  # where most values are zero, as for cloud
        value = max(value, low + 0.1 * (high - low))
    step = round_step(abs(display.factor) * (high - low) / 40)
    return float(f"{display.stored(step * round(display.shown(value) / step)):.12g}")
