"""Keeps a picture to one model where the files hold several, or compares two."""

from skyslice.base import times
from skyslice.base.errors import ArgumentError
from skyslice.fields import quantities
from skyslice.fields.collection import Fields
from skyslice.fields.counterparts import counterparts_of
from skyslice.fields.field import Field
from skyslice.io.fields.opening import open_fields
from skyslice.presets.request import Request


def kin_of(fields: Fields, like: Field) -> list[list[Field]]:
    """Return where to look for another field of one's model: in its files, then on its grid."""
    on_grid = [fields[name] for name, field in fields.items() if field.grid == like.grid]
    return [[field for field in on_grid if field.origin == like.origin], on_grid]


def height_beside(fields: Fields, like: Field) -> Field | None:
    """Return the geopotential height, or else the geopotential, of a field's own model."""
    own, on_grid = kin_of(fields, like)
    for kin in (own,) if rivals_of(on_grid, like) else (own, on_grid):
        for quantity in (quantities.HEIGHT, quantities.GEOPOTENTIAL):
            if found := quantities.find_aloft(kin, quantity, like):
                return found
    return None


def subtrahend_of(field: Field, fields: Fields, request: Request) -> Field:
    """Return what --minus names: a variable of the files, or the same quantity in other files."""
    assert request.minus
    if request.minus in fields:
        return fields[request.minus]
    other = open_fields(request.minus, **request.field_options)
    if not (found := counterparts_of(field, other)):
        raise ArgumentError(
            f"--minus: {other.origin} has nothing like {field.name} ({field.long_name}). Open it "
            "with the other files, and give --minus the name of one of its variables."
        )
    if field.times and found[0].times and not set(field.times) & set(found[0].times):
        raise ArgumentError(
            f"--minus: {other.origin} has {times.describe(found[0].times)}, and {field.origin} "
            f"{times.describe(field.times)}. Give a file with one of those times."
        )
    return found[0]


def rivals_of(fields: list[Field], shown: Field) -> list[Field]:
    """Return the other files' fields that would have had a field's name."""
    return [
        field
        for field in fields
        if field.name.startswith(f"{shown.name}_")
        and field.origin != shown.origin
        and (field.standard_name, field.levels.flat) == (shown.standard_name, shown.levels.flat)
        and (field.standard_name or field.long_name.startswith(shown.long_name.split(",")[0]))
    ]
