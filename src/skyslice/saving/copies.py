"""A scene with the settings and layers of another."""

from typing import TypeVar, cast

from skyslice.saving.stored_layers import StoredLayer
from skyslice.scene.model import SceneModel, settings_shown

AnyScene = TypeVar("AnyScene", bound=SceneModel)


def copy_of(scene: AnyScene) -> AnyScene:
    """Return a scene that can be changed apart from this one. They share their data."""
    copy = cast(AnyScene, type(scene.original)())
    for name, value in settings_shown(scene).items():
        if name != "beside":
            setattr(copy, name, value)
    for layer in scene.layers:
        copy._restore(StoredLayer.of(layer).make())
    copy.time = scene._time
    copy._camera.become(scene._camera)
    if scene._camera.framing is None and (layout := scene.layout()):
        copy.keep_layout(layout)
    return copy
