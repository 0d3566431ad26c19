"""What a scene or a set of tracks holds, as plain data that any version can be held to."""

import dataclasses

import numpy as np
from PIL import Image

import skyslice as ss

PLACES = [-20.0, -3.5, 1.5], [50.0, 44.5, 41.0]  # lon, lat

_SECTION = "visible fill contours barbs arrows opacity"
_LINE = "visible color width opacity dashes highlight trail lod xray"
_ATTRIBUTES = {
    "HorizontalSection": f"{_SECTION} pressure region streambarbs shadow",
    "VerticalSection": f"{_SECTION} path frozen track_color measurement names spacing "
    "great_circle flight_levels",
    "Trajectories": f"{_LINE} tracks cmap limits markers ribbon vectors vector_scale shadow "
    "crossings labels",
    "LineChain": f"{_LINE} kind marker draw_range",
    "Earth": "visible frame",
}


def of_scene(scene):
    settings = ("world", "time", "member", "title", "background", "annotations", "plan")
    view = ["fov", "orthographic", "framing"]
    if scene.camera.framing is None:
        view += ["eye", "target", "up"]
    return {
        **{name: plain(getattr(scene, name)) for name in settings},
        "camera": {name: plain(getattr(scene.camera, name)) for name in view},
        "layers": [_of_layer(layer) for layer in scene.layers],
    }


def _of_layer(layer):
    kind = next(name for name in _ATTRIBUTES if isinstance(layer, getattr(ss, name)))
    contents = {name: plain(getattr(layer, name)) for name in _ATTRIBUTES[kind].split()}
    if kind == "LineChain":
        contents["arrays"] = plain(layer.arrays())
    return {"type": kind, **contents}


def _of_field(field):
    """Its numbers at each time. A wind along a path has them in its components."""
    if hasattr(field, "wind"):
        return {"name": field.name, "wind": plain(field.wind)}
    if field.pinned_time is not None or not field.times:
        return {"values": plain(field.sample(*PLACES, 600))}
    steps = {str(time): field.sel(time=time) for time in field.times}
    return {"values": {time: plain(step.sample(*PLACES, 600)) for time, step in steps.items()}}


def _of_tracks(tracks):
    parts = ("offsets", "time", "names", "frame", "centre", "height_reference")
    return {
        **{name: plain(getattr(tracks, name)) for name in parts},
        "variables": {name: plain(tracks[name]) for name in [*tracks.variables, *tracks.texts]},
        "units": {name: tracks.units_of(name) for name in tracks.variables},
    }


def plain(value):
    if isinstance(value, ss.Field):
        return _of_field(value)
    if isinstance(value, ss.Tracks):
        return _of_tracks(value)
    if isinstance(value, Image.Image):
        return plain(np.asarray(value))
    if isinstance(value, np.ndarray | np.generic):
        return plain((value.astype(str) if value.dtype.kind == "M" else value).tolist())
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {"type": type(value).__name__} | {n: plain(getattr(value, n)) for n in names}
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    return value
