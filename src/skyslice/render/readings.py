"""The numbers that a section shows at one place, from its cached samples."""

import numpy as np

from skyslice.fields.field import Field
from skyslice.fields.grid import Stencil, stencil_at
from skyslice.fields.vertical import Levels
from skyslice.fields.volume import Volume, interpolate
from skyslice.render import sampling
from skyslice.render.sampling import Samples
from skyslice.scene.model import SceneModel
from skyslice.scene.probing import Place
from skyslice.scene.sections import LevelCut


def values_at(model: SceneModel, place: Place) -> dict[Field, float]:
    """`model` is as the last frame showed it, so that nothing has to be read."""
    if not (section := place.section):
        return {}
    held = sampling.sample(section, model.steps_of(section))
    return {
        field: _value(field, held[field], place) if field in held else np.nan
        for field in section.fields
    }


def _value(field: Field, samples: Samples, place: Place) -> float:
    assert place.section
    values, cut = samples.read("samples"), place.section.cut(field)
    if isinstance(cut, LevelCut):
        stencil = stencil_at(field.grid, np.array([place.lon]), np.array([place.lat]))
        stencil = stencil.limited_to(cut.window, field.grid).within(cut.window, field.grid)
        return float(interpolate(Volume(values[None]), Levels.single(""), stencil, np.ones(1))[0])
    column, pressures = np.array([place.column or 0]), samples.read("pressures")[:, None]
    columns = np.stack([np.floor(column), np.ceil(column)]).astype(int)
    stencil = Stencil(columns, 0 * columns, column % 1, np.zeros(1))
    volume = Volume(
        values[:, None], pressures[-1], np.where(pressures[:-1] > 0, pressures[:-1], np.nan)
    )
    return float(
        interpolate(volume, field.levels, stencil, np.array([100 * (place.pressure or 0)]))[0]
    )
