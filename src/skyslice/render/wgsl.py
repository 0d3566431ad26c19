"""Loads shaders, and reads their structs and bindings so that each is declared once, in WGSL.

``#include name`` inserts a file once. ``#if A B`` … ``#else`` … ``#endif`` keeps its first part
if any of the flags is set, and ``!A`` if that one is not.
"""

import re
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np

_BINDING = re.compile(r"@group\((\d)\) @binding\((\d+)\) var(?:<([^>]*)>)? (\w+): (\w+)")
_MEMBER = re.compile(r"^\s*(\w+): (?:vec(\d)([fui])|([fui])32),", re.MULTILINE)


class Binding(NamedTuple):
    group: int
    number: int
    name: str
    kind: str  # the address space of a buffer, or else the type


@cache
def _text(name: str) -> str:
    return (resources.files(__package__) / "shaders" / f"{name}.wgsl").read_text(encoding="utf-8")


def source(name: str, flags: frozenset[str], included: set[str] | None = None) -> str:
    included = set() if included is None else included
    included.add(name)
    lines: list[str] = []
    keeping: list[bool] = []
    for line in _text(name).splitlines():
        word, *rest = line.split() or [""]
        if word == "#if":
            keeping.append(
                any((flag.lstrip("!") in flags) != flag.startswith("!") for flag in rest)
            )
        elif word == "#else":
            keeping[-1] = not keeping[-1]
        elif word == "#endif":
            keeping.pop()
        elif all(keeping) and word != "#include":
            lines.append(line)
        elif all(keeping) and rest[0] not in included:
            lines.append(source(rest[0], flags, included))
    return "\n".join(lines)


def bindings(code: str) -> list[Binding]:
    return [
        Binding(int(group), int(number), name, space or kind)
        for group, number, space, name, kind in _BINDING.findall(code)
    ]


@cache
def struct_dtype(shader: str, name: str) -> np.dtype:
    """Return the memory layout of a struct of 32-bit scalars and vectors."""
    body = _text(shader).split(f"struct {name} {{")[1].split("}")[0]
    names, formats, offsets, end, widest = [], [], [], 0, 4
    for member, length, vector_kind, scalar_kind in _MEMBER.findall(body):
        count = int(length or 1)
        alignment = {1: 4, 2: 8}.get(count, 16)
        names.append(member)
        formats.append((f"<{vector_kind}4", count) if length else f"<{scalar_kind}4")
        offsets.append(-(-end // alignment) * alignment)
        end, widest = offsets[-1] + 4 * count, max(widest, alignment)
    size = -(-end // widest) * widest
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
