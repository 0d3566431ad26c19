"""What a flat figure is made from: the GPU's samples, and the scales that a picture would have."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace

from skyslice.annotation.captions import waypoint_letters
from skyslice.base.arrays import Floats
from skyslice.fields.field import Field
from skyslice.gpu.context import gpu
from skyslice.layers.sections.layer import Section
from skyslice.layers.sections.walls import VerticalSection
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.render import sampling
from skyslice.scene.model import SceneModel
from skyslice.scene.scales import Chooser, Range, Scales, open_to_choice
from skyslice.scene.worlds import Space

Ranges = Mapping[tuple[Section, Field], Range | None]


@dataclass(frozen=True)
class Material:
    """`model` has the one section, and the lines. A wall's `pressures` end with the surface's."""

    model: SceneModel
    scales: Scales
    top: float
    values: dict[Field, Floats]
    pressures: dict[Field, Floats]
    tracks: list[Trajectories]
    letters: dict[VerticalSection, tuple[str, ...]]


def gather(scene: SceneModel, section: Section, wider: Ranges | None = None) -> Material:
    """Sample a section as a scene shows it. The scales are chosen for `wider` ranges, if given."""
    section = copy.copy(section)
    vars(section)["visible"] = True
    tracks = [layer for layer in scene.shown(Trajectories) if layer.first.geographic]
    for request in filter(None, (layer.request for layer in tracks)):
        request.result()
    sections = list(dict.fromkeys([*scene.shown(Section), section]))
    with gpu.lock:
        ranges = ranges_in(scene, sections)
        scales = Chooser().choose(sections, lambda s, field: (wider or ranges)[s, field])
        held = sampling.sample(section, scene.steps_of(section))
        values = {field: samples.read("samples") for field, samples in held.items()}
        upright = held if isinstance(section, VerticalSection) else {}
        pressures: dict[Field, Floats] = {
            field: samples.read("pressures") / 100 for field, samples in upright.items()
        }
    lines = [layer for layer in scene.layers if not isinstance(layer, Section)]
    model = scene.as_shown([section, *lines], scene.time, scene.member)
    letters = waypoint_letters(scene.as_shown(sections, None, None))
    scales = replace(scales, ranges=dict(ranges))
    return Material(model, scales, _top_of(scene, sections), values, pressures, tracks, letters)


def ranges_in(scene: SceneModel, sections: list[Section]) -> Ranges:
    """Return the extremes of the sections' fields at the scene's time."""
    top, ranges = _top_of(scene, sections), {}
    with gpu.lock:
        for section in sections:
            held = sampling.sample(section, scene.steps_of(section))
            for field in open_to_choice(section):
                ranges[section, field] = held[field].range(top) if field in held else None
    return ranges


def united(every: list[Ranges]) -> Ranges:
    """Return the ranges that hold all of these."""
    result: dict[tuple[Section, Field], Range | None] = {}
    for key in every[0]:
        ends = [end for ranges in every for end in ranges[key] or ()]
        result[key] = (min(ends), max(ends)) if ends else None
    return result


def _top_of(scene: SceneModel, sections: list[Section]) -> float:
    assert not isinstance(scene.world, Space)
    return scene.world.top_for([each.footprint() for each in sections])
