"""The names that release 0.1.0 gave to fields, which scene files of version 1 hold.

The rules here are that release's, and do not follow today's.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from skyslice.base.errors import FileError
from skyslice.io.fields.groups import (
    is_ground,
    order_of,
    pressure_for,
)
from skyslice.io.fields.height_groups import FEWEST_LEVELS
from skyslice.io.fields.naming import free_name
from skyslice.io.fields.pieces import SURFACE, Group, Piece, Vertical, labels_of
from skyslice.io.fields.staggering import centred

if TYPE_CHECKING:
    from skyslice.io.fields.grib_messages import Message

_VARIANT_KEYS = ("derivedForecast", "percentileValue", "probabilityNumber", "constituentType")


class _Former(NamedTuple):
    """What 0.1.0 made of a GRIB header."""

    name: str
    units: str
    level_kind: str
    flat_family: str
    variant: str


def former_names(
    pieces: list[Piece], holders: Mapping[str, Group], has_coefficients: bool
) -> dict[str, str]:
    """Return today's name for each former one.

    `pieces` are all that the readers found, each with a number of its own, and `holders` gives
    those of each of today's fields.
    """
    held_by: dict[int, list[str]] = defaultdict(list)
    for name, group in holders.items():
        for piece in group:
            held_by[piece.number].append(name)
    variants: dict[int, str] = {}
    groups = _grouped(centred(list(_as_then(pieces, variants))), variants)
    aloft = [g for g in groups if g[0].role == "pressure" and len(labels_of(g)) >= FEWEST_LEVELS]
    placed = [piece for group in groups for piece in _settled(group, aloft, has_coefficients)]
    names: dict[str, str] = {}
    for group in _grouped(placed, variants):
        counts = Counter(name for piece in group for name in held_by[piece.number])
        if counts:
            first = group[0]
            suffixes = [first.vertical.family, variants.get(first.number, "")]
            name = free_name(first.words.name, suffixes, names)
            names[name] = _heir(first.words.name, counts, holders)
    return names


def _heir(variable: str, counts: Counter[str], holders: Mapping[str, Group]) -> str:
    """Of today's fields that hold a former one's pieces, choose the one that its title promised."""
    plain = [name for name in counts if holders[name][0].words.name == variable] or list(counts)
    return max((name for name in holders if name in plain), key=counts.__getitem__)


def _as_then(pieces: list[Piece], variants: dict[int, str]) -> Iterator[Piece]:
    """Give GRIB's pieces their former words and flat levels, and note their `variants`."""
    known: dict[object, _Former] = {}
    for piece in pieces:
        if piece.message is None:
            yield piece
            continue
        vertical = piece.vertical
        is_alone = vertical.kind == "flat" or vertical.alone
        key = id(piece.moments), id(piece.traits), vertical if is_alone else None
        if key not in known:
            from skyslice.io.fields.grib_messages import decoded  # ecCodes loads slowly

            try:
                with decoded(piece.message.header(), partial=True) as message:
                    known[key] = _former_of(message)
            except FileError:  # 0.1.0 refused the whole file
                continue
        former = known[key]
        variants[piece.number] = former.variant
        if vertical.alone:
            vertical = replace(vertical, alone=Vertical("flat", former.flat_family))
        elif vertical.kind == "flat" and vertical is not SURFACE:
            vertical = Vertical("flat", former.flat_family)
        words = piece.words._replace(name=former.name, units=former.units)
        yield replace(piece, words=words, vertical=vertical)


def _former_of(message: "Message") -> _Former:
    name, units = (
        "" if (text := message.get(key)) in (None, "unknown", "~") else str(text)
        for key in ("shortName", "units")
    )
    numbers: tuple[str, ...] = ("discipline", "parameterCategory", "parameterNumber")
    if message["edition"] == 1:
        numbers = ("table2Version", "indicatorOfParameter")
    name = name or "param" + "_".join(str(message.number(key)) for key in numbers)
    kind, level = message["typeOfLevel"], _level(message, "First")
    span = f"{level:g}" if level and kind != "surface" else ""
    if "Layer" in kind and (other := _level(message, "Second")) != level:
        span = f"{level:g}-{other:g}"
    return _Former(name, units, kind, kind + span, _variant_of(message))


def _level(message: "Message", which: str) -> float:
    if message["edition"] == 1:
        return float(message.get("level" if which == "First" else "bottomLevel") or 0)
    value = message.get(f"scaledValueOf{which}FixedSurface") or 0
    scale = message.get(f"scaleFactorOf{which}FixedSurface") or 0
    if value in (2**31 - 1, 2**32 - 1):
        return 0.0
    return float(
        (2**31 - value if value > 2**31 else value) / 10.0 ** (scale if scale < 128 else 0)
    )


def _variant_of(message: "Message") -> str:
    if message["edition"] == 2 and message["productDefinitionTemplateNumber"] in (0, 1):
        return ""
    parts = [f"{key} {value}" for key in _VARIANT_KEYS if (value := message.get(key)) is not None]
    if (step := message.get("stepType")) not in (None, "instant"):
        start, end = message.number("startStep"), message.number("endStep")
        parts.append(f"{step} {end - start}h" if start else f"{step} from start")
    parts.append({"em": "mean", "es": "spread"}.get(message.get("marsType"), ""))
    return re.sub(" +", " ", " ".join(parts)).strip()


def _grouped(pieces: list[Piece], variants: Mapping[int, str]) -> list[Group]:
    groups: dict[object, Group] = defaultdict(list)
    for piece in pieces:
        vertical = piece.vertical
        key = piece.words.name, piece.words.units, id(piece.grid), vertical.kind, vertical.family
        groups[key].append(piece)
    parts = [part for group in groups.values() for part in _by_variant(group, variants)]
    return sorted(parts, key=order_of)


def _by_variant(group: Group, variants: Mapping[int, str]) -> list[Group]:
    """Variants were parted only if two met at one time, level and member."""
    if len({variants.get(piece.number, "") for piece in group}) == 1:
        return [group]
    met: dict[object, set[str]] = defaultdict(set)
    parts: dict[str, Group] = defaultdict(list)
    for piece in group:
        variant, moments = variants.get(piece.number, ""), tuple(m[:2] for m in piece.moments)
        met[moments, piece.members, piece.vertical.labels.tobytes()].add(variant)
        parts[variant].append(piece)
    return list(parts.values()) if any(len(each) > 1 for each in met.values()) else [group]


def _settled(group: Group, aloft: list[Group], has_coefficients: bool) -> Group:
    """Return no pieces for a group that was refused, since it took no name."""
    vertical = group[0].vertical
    if is_ground(group):
        return [replace(piece, vertical=SURFACE) for piece in group]
    if vertical.kind == "known":
        return group if (vertical.a + vertical.b > 0).all() else []
    if vertical.kind == "flat":
        return group
    column = pressure_for(group, aloft)
    if column and np.isin(labels_of(group), labels_of(column)).all():
        return group
    if vertical.alone:
        return [replace(piece, vertical=piece.vertical.alone or SURFACE) for piece in group]
    if not column and vertical.model_levels and has_coefficients:
        return [replace(p, vertical=Vertical("known", "ml", p.vertical.labels)) for p in group]
    return []
