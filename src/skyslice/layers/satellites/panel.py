"""A satellite's swath and window, and how the flight meets it."""

from functools import partial

from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.controls.widgets import Widgets, plain, remark, setter
from skyslice.layers.satellites.layer import Satellite
from skyslice.scene.registry import register_panel

_MOST_OFFERED, _MOST_TOLD = 60, 12


@register_panel(Satellite)
def show(satellite: Satellite, widgets: Widgets) -> None:
    names = satellite.orbit.names
    if names is not None and len(names) > _MOST_OFFERED:
        widgets.setting(satellite, "name")
    elif names is not None and len(names) > 1:
        offers = {str(name): str(name) for name in names}
        widgets.choice("Name", satellite.called, offers, setter(satellite, "name"))
    width = satellite.swath and satellite.swath / 1000
    widgets.number("Swath (km)", width, partial(_widen, satellite), "none")
    if satellite.swath:
        widgets.number("Offset (km)", satellite.offset / 1000, partial(_in_km, satellite, "offset"))
    widgets.number("Half angle (°)", satellite.half_angle, partial(_open, satellite), "none")
    if satellite.half_angle:
        widgets.number("Tilt (°)", satellite.tilt, setter(satellite, "tilt"))
    window = "/".join(times.iso(each)[:16] for each in satellite.window or ())
    widgets.text("Window", window, partial(_set_window, satellite), "FIRST/LAST, or automatic")
    widgets.number("Ticks (min)", satellite.ticks, setter(satellite, "ticks"), "automatic")
    widgets.number("Within (km)", satellite.within / 1000, partial(_in_km, satellite, "within"))
    widgets.color("Colour", satellite.color, setter(satellite, "color"))
    widgets.setting(satellite, "opacity")
    for line in satellite.report()[:_MOST_TOLD]:
        remark(plain(line))


def _in_km(satellite: Satellite, name: str, kilometres: float) -> None:
    setattr(satellite, name, 1000 * kilometres)


def _widen(satellite: Satellite, kilometres: float | None) -> None:
    """A width takes the place of a half angle."""
    if kilometres is None:
        satellite.offset, satellite.swath = 0, None
        return
    width = Satellite.swath.convert("The swath", 1000 * kilometres)
    satellite.tilt, satellite.half_angle, satellite.swath = 0, None, width


def _open(satellite: Satellite, degrees: float | None) -> None:
    if degrees is None:
        satellite.tilt, satellite.half_angle = 0, None
        return
    angle = Satellite.half_angle.convert("The half angle", degrees)
    satellite.offset, satellite.swath, satellite.half_angle = 0, None, angle


def _set_window(satellite: Satellite, text: str) -> None:
    if text.strip() and text.count("/") != 1:
        raise ArgumentError("The window is two times, as in 2024-05-01T09:00/2024-05-01T15:00.")
    satellite.window = [each.strip() for each in text.split("/")] if text.strip() else None
