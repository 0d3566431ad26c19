"""Sorts a data set's fields by model, so that nothing derived from them mixes two."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from skyslice.base.errors import SkysliceError
from skyslice.base.recipes import ingredients
from skyslice.fields import quantities
from skyslice.fields.field import Field
from skyslice.fields.grid import coincide


def by_model(fields: Sequence[Field], producers: Mapping[str, str]) -> list[list[Field]]:
    """Return each model's fields, the model with the most levels first.

    Models differ in their grid, in their named producer, or in files with rival temperatures.
    A field that says nothing of which it belongs to, such as a file of orography, serves each.
    """
    models = []
    for on_grid in _by_grid(fields):
        for of_producer in _parted(on_grid, [producers.get(field.name, "") for field in on_grid]):
            rivals = _rival_origins(of_producer)
            origins = [field.origin if field.origin in rivals else "" for field in of_producer]
            models += _parted(of_producer, origins)
    if len(models) < 2:
        return [list(fields)]
    return sorted(models, key=lambda model: -max(map(_depth, model)))


def is_made_from(field: Field, model: Sequence[Field]) -> bool:
    """Tell whether a field is one of a model's, or leads back to one by its first inputs."""
    sources = {id(each.source) for each in model}
    first = next((part for part in ingredients(field) if isinstance(part, Field)), field)
    while inputs := getattr(first.source, "inputs", ()):
        if id(first.source) in sources:
            return True
        first = inputs[0]
    return id(first.source) in sources


def _depth(field: Field) -> int:
    """Return the number of levels. A field whose pressures are faulty costs only itself."""
    try:
        return len(field.levels)
    except SkysliceError:
        return 0


def _by_grid(fields: Sequence[Field]) -> list[list[Field]]:
    groups: list[list[Field]] = []
    by_identity: dict[int, list[Field]] = {}
    for field in fields:
        if id(field.grid) not in by_identity:
            group = next((each for each in groups if coincide(each[0].grid, field.grid)), None)
            if group is None:
                groups.append(group := [])
            by_identity[id(field.grid)] = group
        by_identity[id(field.grid)].append(field)
    return groups


def _parted(fields: list[Field], labels: list[str]) -> list[list[Field]]:
    """Return a group for each label. Fields with none are in all."""
    return [
        [field for field, own in zip(fields, labels, strict=True) if own in ("", label)]
        for label in dict.fromkeys(filter(None, labels))
    ] or [fields]


def _rival_origins(fields: list[Field]) -> set[str]:
    """Return the files that each hold a temperature on the same kind of levels."""
    origins: dict[bool, set[str]] = defaultdict(set)
    for field in fields:
        if quantities.sureness(field, quantities.TEMPERATURE) and _depth(field) > 1:
            origins[field.levels.isobaric_levels].add(field.origin)
    return {origin for rivals in origins.values() if len(rivals) > 1 for origin in rivals}
