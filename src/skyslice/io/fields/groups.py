"""Groups pieces by variable, grid and family of levels, and decides what numbered levels are."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.units import tidy
from skyslice.io.fields import half_levels, height_groups
from skyslice.io.fields.height_groups import FEWEST_LEVELS, constant
from skyslice.io.fields.pieces import SURFACE, Group, Piece, Unusable, Vertical, labels_of


def grouped(pieces: list[Piece]) -> list[Group]:
    """Return the groups with the most levels first, since those get the plain names."""
    groups: dict[object, Group] = defaultdict(list)
    for piece in pieces:
        words, vertical = piece.words, piece.vertical
        levels = vertical.kind, vertical.family, vertical.is_staggered, vertical.placed_by
        quantity = words.name, tidy(words.units), words.difference
        groups[quantity, id(piece.grid), levels].append(piece)
    return sorted(groups.values(), key=order_of)


def order_of(group: Group) -> tuple[bool, bool, bool, int, bool]:
    """Return a key that puts the most levels first, and then the surface.

    Pressures go before heights. A column that only repeats some maps comes last, and so leaves
    them their names.
    """
    vertical = group[0].vertical
    is_repeat = vertical.by_height and vertical.alone is not None
    kind = is_repeat, vertical.kind == "flat", vertical.by_height
    return *kind, -len(labels_of(group)), vertical.family != "surface"


def pressure_for(group: Group, candidates: list[Group]) -> Group | None:
    """Of the pressures on its grid and family of levels, return the one that has most of them."""
    family, labels = group[0].vertical.family, labels_of(group)
    kin = [other for other in _numbered_beside(group, candidates) if _family_of(other) == family]
    return max(kin, key=lambda other: np.isin(labels, labels_of(other)).sum(), default=None)


def is_ground(group: Group) -> bool:
    """Tell the geopotential of the ground, which ECMWF files under model level 1."""
    vertical, words = group[0].vertical, group[0].words
    if words.standard_name != "geopotential" and words.name != "z":
        return False
    on_top = vertical.family == "ml" and vertical.a.max() < 50 and not vertical.b.any()
    on_top |= vertical.model_levels and vertical.labels[0] == 1
    return bool(on_top) and len(labels_of(group)) == 1


def settled(
    groups: list[Group], coefficients: Floats | None
) -> tuple[list[Piece], list[tuple[str, str, str]]]:
    """Decide what numbered levels are, now that all files have been seen.

    Also return the name and family of each group whose pressures are unknown, with the reason.
    """
    pressures = [group for group in groups if group[0].role == "pressure"]
    pieces, unusable = [], []
    for group in groups:
        try:
            pieces += _settled(group, groups, pressures, coefficients)
        except Unusable as reason:
            unusable.append((group[0].words.name, _family_of(group), str(reason)))
    for column in grouped([piece for piece in pieces if piece.role == "pressure"]):
        if column[0].vertical.kind == "numbered":
            pieces += height_groups.coordinates_beside(column, groups)
    return pieces, unusable


def _settled(
    group: Group, every: list[Group], pressures: list[Group], coefficients: Floats | None
) -> Group:
    vertical = group[0].vertical
    if is_ground(group):
        return [replace(piece, vertical=SURFACE) for piece in group]
    if vertical.kind != "numbered":
        return group
    labels, column = labels_of(group), pressure_for(group, pressures)
    with_pressure = labels_of(column) if column else np.zeros(0)
    is_covered = bool(np.isin(labels, with_pressure).all())
    if vertical.alone:
        if is_covered and len(with_pressure) >= FEWEST_LEVELS:
            return group
        maps = [replace(piece, vertical=piece.vertical.alone or SURFACE) for piece in group]
        return maps + height_groups.as_column(group, every)
    if not is_covered:
        for layers in _numbered_beside(group, pressures):
            if half_levels.lie_round(
                vertical.family, labels, _family_of(layers), labels_of(layers)
            ):
                return constant(half_levels.on_layers(group, _family_of(layers)))
    can_be_hybrid = vertical.model_levels and coefficients is not None
    if column and (len(with_pressure) >= FEWEST_LEVELS or not can_be_hybrid):
        if is_covered and len(with_pressure) == 1:  # no column, so a map
            flat = Vertical("flat", vertical.family, surface=f"on model level {labels[0]:g}")
            return [replace(piece, vertical=flat) for piece in group]
        return constant(group)
    if coefficients is not None and vertical.model_levels:
        return [
            replace(p, vertical=Vertical.between(coefficients, p.vertical.labels)) for p in group
        ]
    if vertical.stored_in:
        return height_groups.as_maps(group)
    if placed := height_groups.by_height(group, every):
        return placed
    mend = "open a file with the 3-D pressure on those levels as well, or with their heights"
    if vertical.nature:
        raise Unusable(
            f"its levels along {vertical.family!r} are {vertical.nature}, and their pressures are "
            f"unknown; {mend}"
        )
    if vertical.model_levels:
        mend += ", or name the hybrid coefficients: coefficients='L137' (--coefficients L137)"
    elif not group[0].message:
        mend += ", or give that axis pressure units or formula_terms"
    raise Unusable(f"the pressures along its axis {vertical.family!r} are unknown; {mend}")


def _numbered_beside(group: Group, candidates: list[Group]) -> list[Group]:
    grid = group[0].grid
    return [c for c in candidates if c[0].grid is grid and c[0].vertical.kind == "numbered"]


def _family_of(group: Group) -> str:
    return group[0].vertical.family
