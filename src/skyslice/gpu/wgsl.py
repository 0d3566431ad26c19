"""Loads shaders, and reads their structs and bindings so that each is declared once, in WGSL.

``#include name`` inserts a file once. ``#if A B`` … ``#else`` … ``#endif`` keeps its first part
if any of the flags is set, and ``!A`` if that one is not.
"""

import re
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from skyslice.gpu import wgsl_layout

_SHADERS = resources.files("skyslice") / "render" / "shaders"
_BINDING = re.compile(r"@group\((\d)\) @binding\((\d+)\) var(?:<([^>]*)>)? (\w+): (\w+)")
_INCLUDE = re.compile(r"^\s*#include (\S+)", re.MULTILINE)


class Binding(NamedTuple):
    group: int
    number: int
    name: str
    kind: str  # the address space of a buffer, or else the type


@cache
def _text(name: str) -> str:
    return (_SHADERS / f"{name}.wgsl").read_text(encoding="utf-8")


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
    """Return the memory layout of a struct of a shader, or of a file that it includes.

    The layout holds under all flags, so one that depends on an ``#if`` is refused.
    `wgsl_layout` says how matrices and arrays are indexed.
    """
    files = [shader]
    for file in files:  # which grows
        files += [each for each in _INCLUDE.findall(_text(file)) if each not in files]
    return wgsl_layout.struct_dtype("\n".join(map(_text, files)), name)
