"""Keeps a picture to one model, where the files hold several."""

from contextlib import suppress

from skyslice.errors import UnknownNameError
from skyslice.fields import quantities
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.wind import Wind, pair_in


def kin_of(fields: Fields, like: Field) -> list[list[Field]]:
    """Return where to look for another field of one's model: in its files, then on its grid."""
    on_grid = [fields[name] for name, field in fields.items() if field.grid == like.grid]
    return [[field for field in on_grid if field.origin == like.origin], on_grid]


def wind_beside(fields: Fields, like: Field | None, flat: bool) -> Wind:
    """Return the wind of a field's own model; or if that has none, the usual one."""
    with suppress(UnknownNameError):
        usual = fields.surface_wind if flat else fields.wind
        if like is None or (usual.u.origin, usual.u.grid) == (like.origin, like.grid):
            return usual
    for kin in kin_of(fields, like) if like else ():
        try:
            u, v = pair_in(kin, fields.origin, flat)
        except UnknownNameError:
            continue
        if u.levels.flat and not flat:
            continue
        if (u, v) == pair_in(list(fields.values()), fields.origin, flat):
            break
        omega = None if flat else quantities.find_aloft(kin, quantities.OMEGA, u)
        return Wind(fields[f"{u.name}_true"], fields[f"{v.name}_true"], omega)
    return fields.surface_wind if flat else fields.wind


def height_beside(fields: Fields, like: Field) -> Field | None:
    """Return the geopotential height, or else the geopotential, of a field's own model."""
    own, on_grid = kin_of(fields, like)
    for kin in (own,) if rivals_of(on_grid, like) else (own, on_grid):
        for quantity in (quantities.HEIGHT, quantities.GEOPOTENTIAL):
            if found := quantities.find_aloft(kin, quantity, like):
                return found
    return None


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


def usual_field(fields: Fields) -> Field | None:
    """Return what to show unasked: a temperature or a speed if there is one, on the most levels."""
    deepest = max(fields.values(), key=lambda field: len(field.levels), default=None)
    if deepest is None:
        return None
    for quantity in (quantities.TEMPERATURE, quantities.THETA):
        for field in quantities.find_all(fields.values(), quantity)[:1]:
            if field.levels.flat == deepest.levels.flat:
                return fields[field.name]
    derived = (fields[name] for name in ("temperature", "wind_speed") if name in fields.derived)
    return next((f for f in derived if f.levels.flat == deepest.levels.flat), fields[deepest.name])
