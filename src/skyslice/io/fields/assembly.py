"""Sorts what the readers find into named fields, and gives each field its pressures."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace

import numpy as np

from skyslice.arrays import Floats
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.io.fields.joined import JoinedSource
from skyslice.io.fields.pieces import SURFACE, Inventory, Piece, Unusable, Vertical
from skyslice.io.fields.staggering import centred

Group = list[Piece]

_FEWEST_LEVELS = 3  # of heights and the like, for them to be a column and not separate maps


def assemble(
    inventory: Inventory, origin: str, half_levels: Floats | None, winds: str | None
) -> Fields:
    """Build the fields of an inventory. `half_levels` serve model levels that came with none."""
    unusable = list(inventory.unusable)
    groups = _grouped(centred(inventory.pieces))
    aloft = [g for g in groups if g[0].role == "pressure" and _count(g) >= _FEWEST_LEVELS]
    settled: list[Piece] = []
    for group in groups:
        try:
            settled += _settled(group, aloft, half_levels)
        except Unusable as reason:
            unusable.append((group[0].words.name, group[0].vertical.family, str(reason)))

    builder = _Builder(_grouped(settled), origin)
    fields: dict[str, Field] = {}
    for group in builder.groups:
        words, family = group[0].words, group[0].vertical.family
        try:
            source = builder.source_of(group)
        except Unusable as reason:
            unusable.append((words.name, family, str(reason)))
            continue
        name = _free_name(words.name, [family, group[0].variant], fields)
        fields[name] = Field(
            name, *words[1:3], source, origin, words.standard_name, difference=words.difference
        )
    reasons: dict[str, str] = {}
    for name, family, text in dict.fromkeys(unusable):
        reasons[_free_name(name, [family], {*fields, *reasons})] = text
    return Fields(fields.values(), origin, reasons, winds)


class _Builder:
    def __init__(self, groups: list[Group], origin: str) -> None:
        self.groups, self._origin = groups, origin
        self._sources: dict[Piece, JoinedSource] = {}

    def source_of(self, group: Group) -> JoinedSource:
        if group[0] not in self._sources:
            self._sources[group[0]] = self._make(group)
        return self._sources[group[0]]

    def _make(self, group: Group) -> JoinedSource:
        first, label = group[0], f"{group[0].words.name} in {self._origin}"
        if first.vertical.kind == "flat":
            return JoinedSource(group, label)
        candidates = [g for g in self.groups if g[0].role == "surface pressure"]
        candidates.sort(key=lambda g: g[0].words.name != first.vertical.surface_pressure)
        surfaces = [self.source_of(g) for g in candidates if g[0].grid is first.grid]
        if first.vertical.kind == "known":
            source = JoinedSource(group, label, surfaces)
            if source.levels.follows_terrain and not surfaces:
                raise Unusable(
                    "its levels need the surface pressure (sp, ps or lnsp) on the same grid; "
                    "open the file that holds it together with this one"
                )
            return source
        aloft = _pressure_for(group, [g for g in self.groups if g[0].role == "pressure"])
        assert aloft
        source = JoinedSource(
            group, label, surfaces, None if aloft is group else self.source_of(aloft)
        )
        if lacking := set(source.labels) - set(_labels(aloft)):
            raise Unusable(
                f"the pressure {aloft[0].words.name} lacks its level {min(lacking):g}; "
                "open a file with the 3-D pressure on its own levels as well"
            )
        return source


def _grouped(pieces: list[Piece]) -> list[Group]:
    """Return the groups with the most levels first, since those get the plain names."""
    groups: dict[object, Group] = defaultdict(list)
    for piece in pieces:
        vertical = piece.vertical
        key = piece.words.name, piece.words.units, id(piece.grid), vertical.kind, vertical.family
        groups[key].append(piece)
    parted = [part for group in groups.values() for part in _by_variant(group)]
    return sorted(
        parted,
        key=lambda g: (g[0].vertical.kind == "flat", -_count(g), g[0].vertical.family != "surface"),
    )


def _by_variant(group: Group) -> Iterator[Group]:
    """Part a mean from a spread, or totals over two periods, if they meet at one time."""
    seen: dict[object, str] = {}
    places = ((p.moments, p.members, p.vertical.labels.tobytes()) for p in group)
    if all(
        seen.setdefault(at, p.variant) == p.variant for at, p in zip(places, group, strict=True)
    ):
        yield group
        return
    for variant in dict.fromkeys(piece.variant for piece in group):
        yield [
            replace(p, words=p.words._replace(long_name=f"{p.words.long_name} {variant}".strip()))
            for p in group
            if p.variant == variant
        ]


def _labels(group: Group) -> Floats:
    return np.unique(np.concatenate([piece.vertical.labels for piece in group]))


def _count(group: Group) -> int:
    return len(_labels(group))


def _pressure_for(group: Group, candidates: list[Group]) -> Group | None:
    """Of the pressures on its grid and family of levels, return the one that has most of them."""
    first = group[0]
    kin = [
        other
        for other in candidates
        if other[0].grid is first.grid
        and (other[0].vertical.kind, other[0].vertical.family)
        == ("numbered", first.vertical.family)
    ]
    return max(kin, key=lambda other: np.isin(_labels(group), _labels(other)).sum(), default=None)


def _settled(group: Group, aloft: list[Group], half_levels: Floats | None) -> Group:
    """Decide what numbered levels are, now that all files have been seen."""
    vertical, words = group[0].vertical, group[0].words
    is_geopotential = words.standard_name == "geopotential" or words.name == "z"
    on_top = vertical.family == "ml" and vertical.a.max() < 50 and not vertical.b.any()
    on_top |= vertical.model_levels and vertical.labels[0] == 1
    if is_geopotential and on_top and _count(group) == 1:  # ECMWF keeps the ground's on level 1
        return [replace(piece, vertical=SURFACE) for piece in group]
    if vertical.kind != "numbered":
        return group
    column = _pressure_for(group, aloft)
    if column and (not vertical.alone or np.isin(_labels(group), _labels(column)).all()):
        return group
    if vertical.alone:
        return [replace(piece, vertical=piece.vertical.alone or SURFACE) for piece in group]
    if vertical.model_levels and half_levels is not None:
        return [
            replace(p, vertical=Vertical.between(half_levels, p.vertical.labels)) for p in group
        ]
    mend = "open a file with the 3-D pressure on those levels as well"
    if vertical.model_levels:
        mend += ", or name the hybrid coefficients: coefficients='L137' (--coefficients L137)"
    else:
        mend += ", or give that axis pressure units or formula_terms"
    raise Unusable(f"the pressures along its axis {vertical.family!r} are unknown; {mend}")


def _free_name(name: str, suffixes: list[str], taken: Container[str]) -> str:
    for suffix in filter(None, suffixes):
        if name in taken:
            name += "_" + re.sub(r"[^\w.-]+", "_", suffix).strip("_")
    while name in taken:
        name += "_"
    return name
