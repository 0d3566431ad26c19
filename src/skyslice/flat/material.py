"""What a flat figure is made from: the GPU's samples, and the scales that a picture would have."""

import copy
from dataclasses import dataclass

from skyslice.arrays import Floats
from skyslice.fields.field import Field
from skyslice.render import gpu, sampling
from skyslice.scene.captions import waypoint_letters
from skyslice.scene.model import SceneModel
from skyslice.scene.scales import Chooser, Scales
from skyslice.scene.sections import Section, VerticalSection
from skyslice.scene.trajectories.layer import Trajectories


@dataclass(frozen=True)
class Material:
    """`model` has the one section, and tracks. A wall's `pressures` end with the surface's."""

    model: SceneModel
    scales: Scales
    top: float
    values: dict[Field, Floats]
    pressures: dict[Field, Floats]
    tracks: list[Trajectories]
    letters: dict[VerticalSection, tuple[str, ...]]


def gather(section: Section) -> Material:
    scene: SceneModel = section._scene or SceneModel()
    section = copy.copy(section)
    vars(section)["visible"] = True
    tracks = [layer for layer in scene.shown(Trajectories) if layer.first.geographic]
    for request in filter(None, (layer.request for layer in tracks)):
        request.result()
    sections = list(dict.fromkeys([*scene.shown(Section), section]))
    top = getattr(scene.world, "top_for")([each.footprint() for each in sections])  # noqa: B009
    with gpu.lock:
        held = {each: sampling.sample(each, scene.steps_of(each)) for each in sections}
        scales = Chooser().choose(
            sections, lambda s, f: held[s][f].range(top) if f in held[s] else None
        )
        values = {field: samples.read("samples") for field, samples in held[section].items()}
        upright = held[section] if isinstance(section, VerticalSection) else {}
        pressures: dict[Field, Floats] = {
            field: samples.read("pressures") / 100 for field, samples in upright.items()
        }
    model = scene.as_shown([section, *tracks], scene.time, scene.member)
    letters = waypoint_letters(scene.as_shown(sections, None, None))
    return Material(model, scales, top, values, pressures, tracks, letters)
