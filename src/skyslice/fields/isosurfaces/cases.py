"""The triangles in one prism, for each way in which its corners can lie above or below a value.

This is the table of marching cubes, for prisms with four sides and with three. It is worked out
from one rule for a face: each run of corners below the value is cut off by a segment. Both prisms
that share a face see the same segments, so the surface has no holes, even on ambiguous faces.

A prism's corners are numbered anticlockwise seen from above: from 0 on its upper level, and from 4
on its lower. Bit n of a case is set if corner n has the value or more. Edges 0 to 3 are upright.
Edge 4 + n leads from upper corner n to the next, and edge 8 + n lies under that.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

THREE_SIDED = 256  # is added to the case
ROW = 16  # numbers for each case
LEVELS_A_WORD = 31  # of the bits from which cases are read; see kernels.py

Face = list[tuple[int, int]]  # each corner, with the edge that leads from it to the next
Triangle = tuple[int, int, int]


@cache
def case_table() -> NDArray[np.uint32]:
    """Return a row for each case: the number of its triangles, and then the edges of each.

    Seen from the side of the lower values, a triangle's corners go round anticlockwise.
    """
    table = np.zeros((2 * THREE_SIDED, ROW), np.uint32)
    for first, sides in ((0, 4), (THREE_SIDED, 3)):
        faces = _faces_of(sides)
        edges_by_face = [{edge for _, edge in face} for face in faces]
        for case in range(THREE_SIDED):
            row = [0]
            for loop in _loops_of(case, faces):
                triangles = _filled(loop, edges_by_face)
                assert triangles
                row[0] += len(triangles)
                row += [edge for triangle in triangles for edge in triangle]
            table[first + case, : len(row)] = row
    return table


def _faces_of(sides: int) -> list[Face]:
    """Each goes round anticlockwise, seen from outside."""
    pairs = [(n, (n + 1) % sides) for n in range(sides)]
    top = [(n, 4 + n) for n, _ in pairs]
    bottom = [(4 + after, 8 + n) for n, after in reversed(pairs)]
    walls = [[(n, n), (4 + n, 8 + n), (4 + after, after), (after, 4 + n)] for n, after in pairs]
    return [top, bottom, *walls]


def _loops_of(case: int, faces: list[Face]) -> list[list[int]]:
    """Return the closed lines in which the surface meets the faces, by the edges that they pass."""
    following = {}
    for face in faces:
        is_above = [bool(case >> corner & 1) for corner, _ in face] * 3
        for start in range(len(face)):
            if is_above[start] and not is_above[start + 1]:
                end = is_above.index(True, start + 1) - 1
                following[face[end % len(face)][1]] = face[start][1]
    loops = []
    while following:
        loop = [min(following)]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        loops.append(loop)
    return loops


def _filled(loop: list[int], faces: list[set[int]]) -> list[Triangle] | None:
    """Fill a loop with triangles. No diagonal lies in a face, where a neighbour's might lie too."""
    if len(loop) == 3:
        return [(loop[0], loop[1], loop[2])]
    for tip in range(len(loop)):
        before, after = loop[tip - 1], loop[(tip + 1) % len(loop)]
        if any(before in face and after in face for face in faces):
            continue
        if rest := _filled(loop[:tip] + loop[tip + 1 :], faces):
            return [(before, loop[tip], after), *rest]
    return None
