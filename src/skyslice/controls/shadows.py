"""The controls of a scene's shadows."""

from collections.abc import Callable
from dataclasses import replace

from skyslice.controls.widgets import Widgets
from skyslice.scene.model import SceneModel
from skyslice.scene.shadows import LOWEST_LIGHT


def show(scene: SceneModel, widgets: Widgets) -> None:
    def change(name: str) -> Callable[[float], None]:
        return lambda value: setattr(scene, "shadows", replace(scene.shadows, **{name: value}))

    shadows = scene.shadows
    widgets.slider("Shadows", shadows.darkness, (0, 1), change("darkness"))
    widgets.slider(
        "Light at", shadows.elevation, (LOWEST_LIGHT, 90), change("elevation"), "%.0f° up"
    )
    if shadows.elevation < 90:
        widgets.slider("Light from", shadows.azimuth % 360, (0, 360), change("azimuth"), "%.0f°")
