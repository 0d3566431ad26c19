"""The memory layout of WGSL's host-shareable types, as numpy dtypes.

The rules are those of "Memory Layout" in the WGSL specification. A member is indexed as in the
shader, so a matrix is on (column, row): assign the transpose of one that numpy multiplies.
In a matrix or an array, a vector of three takes the room of four and is given a fourth, unused
element: ``mat2x3f`` has the shape (2, 4), and ``array<vec3f, 5>`` the shape (5, 4).

wgpu's OpenGL back end departs from the rules twice. It ignores ``@align`` and ``@size``, so they
are refused. And in a uniform buffer it puts the columns of a ``matCx2`` 16 bytes apart: keep
matrices of two rows to storage buffers.
"""

import re
from dataclasses import dataclass

import numpy as np

_SCALARS = {"f32": "<f4", "i32": "<i4", "u32": "<u4", "f16": "<f2"}
_SCALAR_OF_SUFFIX = {"f": "f32", "i": "i32", "u": "u32", "h": "f16"}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_MEMBER = re.compile(r"(\w+)\s*:\s*([\w<>,\s]+)")
_ATOMIC = re.compile(r"atomic<([iu]32)>")
_VECTOR = re.compile(r"vec([234])(?:([fiuh])|<(\w+)>)")
_MATRIX = re.compile(r"mat([234])x([234])([fh]|<\w+>)")
_ARRAY = re.compile(r"array<(.+),(\w+)>")
_INTEGER = re.compile(r"(\d+|0x[\da-fA-F]+)[iu]?")


@dataclass(frozen=True)
class _Layout:
    dtype: np.dtype
    alignment: int  # bytes


def struct_dtype(code: str, name: str) -> np.dtype:
    """Return the layout of a struct that is declared in `code`.

    Raises ValueError if it has a member whose place or size cannot be told.
    """
    return _struct(_COMMENT.sub(" ", code), name).dtype


def _struct(code: str, name: str) -> _Layout:
    body = _declared(code, rf"\bstruct\s+{re.escape(name)}\s*\{{([^}}]*)\}}")
    if body is None:
        raise ValueError(f"{name} is neither a declared struct nor a shareable type of fixed size")
    names, formats, offsets = [], [], []
    end, widest = 0, 1
    for declaration in _members(body):
        try:
            member, layout = _member(code, declaration)
        except ValueError as error:
            raise ValueError(f"cannot lay out `{declaration}` of struct {name}: {error}") from None
        offset = _round_up(end, layout.alignment)
        names.append(member)
        formats.append(layout.dtype)
        offsets.append(offset)
        end = offset + layout.dtype.itemsize
        widest = max(widest, layout.alignment)
    size = _round_up(end, widest)
    dtype = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    return _Layout(dtype, widest)


def _members(body: str) -> list[str]:
    """Split a struct's body at the commas that are outside angle brackets."""
    members: list[str] = []
    for piece in body.strip().removesuffix(",").split(","):
        if members and members[-1].count("<") > members[-1].count(">"):
            members[-1] += "," + piece
        else:
            members.append(piece)
    return [member.strip() for member in members]


def _member(code: str, declaration: str) -> tuple[str, _Layout]:
    match = _MEMBER.fullmatch(declaration)
    if not match:
        raise ValueError("expected `name: type`, with no attribute and no #if")
    return match[1], _type(code, match[2])


def _type(code: str, name: str) -> _Layout:
    name = "".join(name.split())
    if name in _SCALARS:
        scalar = np.dtype(_SCALARS[name])
        return _Layout(scalar, scalar.itemsize)
    if match := _ATOMIC.fullmatch(name):
        return _type(code, match[1])
    if match := _VECTOR.fullmatch(name):
        length = int(match[1])
        scalar = _type(code, match[3] or _SCALAR_OF_SUFFIX[match[2]]).dtype
        return _Layout(np.dtype((scalar, (length,))), _round_up(length, 2) * scalar.itemsize)
    if match := _MATRIX.fullmatch(name):
        columns, rows, element = match.groups()
        return _array(_type(code, f"vec{rows}{element}"), int(columns))
    if match := _ARRAY.fullmatch(name):
        return _array(_type(code, match[1]), _integer(code, match[2]))
    if aliased := _declared(code, rf"\balias\s+{re.escape(name)}\s*=([^;]*);"):
        return _type(code, aliased)
    return _struct(code, name)


def _array(element: _Layout, count: int) -> _Layout:
    base, shape = element.dtype.base, element.dtype.shape
    if element.dtype.itemsize % element.alignment:  # only a vector of three ends short
        shape = (4,)
    return _Layout(np.dtype((base, (count, *shape))), element.alignment)


def _integer(code: str, text: str) -> int:
    """Return the value of an integer literal, or of a constant that is one."""
    if match := _INTEGER.fullmatch(text):
        return int(match[1], 0)
    if value := _declared(code, rf"\bconst\s+{re.escape(text)}\s*(?::\s*\w+\s*)?=([^;]*);"):
        return _integer(code, value.strip())
    raise ValueError(f"{text} is neither an integer literal nor a constant that is one")


def _declared(code: str, pattern: str) -> str | None:
    """Return what the one declaration that matches a pattern declares, if there is one."""
    matches = list(re.finditer(pattern, code))
    if len({match[1] for match in matches}) > 1:
        keyword, name, *_ = matches[0][0].split()
        raise ValueError(f"{keyword} {name} is declared in more than one way")
    return matches[0][1] if matches else None


def _round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple
