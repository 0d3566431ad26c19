"""The compiled steps of `extraction`. Importing this module imports numba, which is slow.

Each takes a run of nodes, edges or polygons, so that runs can go to different cores. The shaders
shell_*.wgsl do the same steps on the GPU.

Two words of bits stand for 32 levels of a node: `above` for those that have the value or more, and
`known` for those that are not missing. A word's last level is also the first of the next word, so
both levels of a prism are always in one. Edge n is the upright one at node n, and the tiling's
sides come after those. The vertices on an edge are numbered downward, from its `starts` on.
"""

import math

import numpy as np

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import kernel, lean_kernel
from skyslice.fields.isosurfaces.cases import LEVELS_A_WORD, THREE_SIDED

_OWN_LEVELS = 2**LEVELS_A_WORD - 1


@lean_kernel
def classify(
    values: Floats,
    cells: Integers,
    value: float,
    above: Integers,
    known: Integers,
    start: int,
    stop: int,
) -> None:
    """`values` are on (level, cell). Nodes whose cells follow each other are taken together."""
    first = start
    while first < stop:
        end, cell = first + 1, cells[first]
        while end < stop and cell >= 0 and cells[end] == cell + end - first:
            end += 1
        for word in range(len(above) if cell >= 0 else 0):
            is_above, is_known = above[word, first:end], known[word, first:end]
            top = word * LEVELS_A_WORD
            for level in range(top, min(top + LEVELS_A_WORD + 1, len(values))):
                row, bit = values[level, cell : cell + end - first], np.uint32(1 << level - top)
                for index in range(len(row)):
                    is_above[index] |= bit if row[index] >= value else np.uint32(0)
                    is_known[index] |= bit if abs(row[index]) < np.inf else np.uint32(0)
        first = end


@lean_kernel
def _bits_in(word: int) -> int:
    count = 0
    while word:
        word &= word - 1
        count += 1
    return count


@lean_kernel
def _crossed(above: Integers, known: Integers, word: int, first: int, second: int) -> int:
    """Return the levels on which the edge between two nodes has a vertex; or under which."""
    down = 1 if first == second else 0
    differs = np.int64(above[word, first]) ^ np.int64(above[word, second]) >> down
    both = np.int64(known[word, first]) & np.int64(known[word, second]) >> down
    return int(differs & both & _OWN_LEVELS)


@lean_kernel
def _nodes_of(edge: int, ends: Integers, nodes: int) -> tuple[int, int]:
    if edge < nodes:
        return edge, edge
    return int(ends[edge - nodes, 0]), int(ends[edge - nodes, 1])


@lean_kernel
def count_vertices(
    above: Integers, known: Integers, ends: Integers, counts: Integers, start: int, stop: int
) -> None:
    for edge in range(start, stop):
        first, second = _nodes_of(edge, ends, above.shape[1])
        count = 0
        if first != second or first == edge:
            for word in range(len(above)):
                count += _bits_in(_crossed(above, known, word, first, second))
        counts[edge] = count


@lean_kernel
def list_vertices(
    above: Integers,
    known: Integers,
    ends: Integers,
    starts: Integers,
    nodes: Integers,
    levels: Integers,
    start: int,
    stop: int,
) -> None:
    for edge in range(start, stop):
        vertex = starts[edge]
        if starts[edge + 1] == vertex:
            continue
        first, second = _nodes_of(edge, ends, above.shape[1])
        for word in range(len(above)):
            left = _crossed(above, known, word, first, second)
            while left:
                bit = _bits_in((left & -left) - 1)
                nodes[vertex, 0], nodes[vertex, 1] = first, second
                levels[vertex] = word * LEVELS_A_WORD + bit
                vertex += 1
                left &= left - 1


@lean_kernel
def weigh_vertices(
    values: Floats,
    cells: Integers,
    value: float,
    nodes: Integers,
    levels: Integers,
    shares: Floats,
    start: int,
    stop: int,
) -> None:
    for vertex in range(start, stop):
        first, second, level = nodes[vertex, 0], nodes[vertex, 1], levels[vertex]
        here = np.float64(values[level, cells[first]])
        there = np.float64(values[level + (first == second), cells[second]])
        shares[vertex] = (value - here) / (there - here)


@lean_kernel
def _cut_prisms(above: Integers, known: Integers, word: int, corners: Integers) -> int:
    """Return the levels under which the surface passes through a polygon's prism."""
    some, every, whole = np.int64(0), np.int64(-1), np.int64(-1)
    for corner in range(4):
        bits = np.int64(above[word, corners[corner]])
        some, every = some | bits, every & bits
        whole &= np.int64(known[word, corners[corner]])
    return int((some | some >> 1) & ~(every & every >> 1) & whole & whole >> 1)


@lean_kernel
def _case_of(above: Integers, word: int, bit: int, corners: Integers) -> int:
    case = np.int64(THREE_SIDED if corners[2] == corners[3] else 0)
    for corner in range(4):
        bits = np.int64(above[word, corners[corner]]) >> bit
        case |= (bits & 1) << corner | (bits & 2) << corner + 3
    return int(case)


@lean_kernel
def count_triangles(
    above: Integers,
    known: Integers,
    corners: Integers,
    table: Integers,
    counts: Integers,
    start: int,
    stop: int,
) -> None:
    for polygon in range(start, stop):
        count = 0
        for word in range(len(above)):
            left = _cut_prisms(above, known, word, corners[polygon])
            while left:
                bit = _bits_in((left & -left) - 1)
                count += table[_case_of(above, word, bit, corners[polygon]), 0]
                left &= left - 1
        counts[polygon] = count


@kernel
def list_triangles(
    above: Integers,
    known: Integers,
    corners: Integers,
    sides: Integers,
    table: Integers,
    starts: Integers,
    firsts: Integers,
    triangles: Integers,
    start: int,
    stop: int,
) -> None:
    """`firsts` are the polygons' first triangles, and `triangles` is flat."""
    crossed, before = np.empty(8, np.int64), np.empty(8, np.int64)  # upright edges, then sides
    for polygon in range(start, stop):
        written = 3 * firsts[polygon]
        if firsts[polygon + 1] == firsts[polygon]:
            continue
        own = corners[polygon]
        for n in range(4):
            before[n], before[4 + n] = starts[own[n]], starts[above.shape[1] + sides[polygon, n]]
        for word in range(len(above)):
            for n in range(4):
                after = own[(n + 1) & 3] if own[(n + 1) & 3] != own[n] else own[0]
                crossed[n] = _crossed(above, known, word, own[n], own[n])
                crossed[4 + n] = _crossed(above, known, word, own[n], after)
            left = _cut_prisms(above, known, word, own)
            while left:
                bit = _bits_in((left & -left) - 1)
                case = _case_of(above, word, bit, own)
                for index in range(3 * table[case, 0]):
                    edge = np.int64(table[case, 1 + index])
                    slot, level = (edge, bit) if edge < 8 else (edge - 4, bit + 1)
                    triangles[written] = before[slot] + _bits_in(crossed[slot] & (1 << level) - 1)
                    written += 1
                left &= left - 1
            for n in range(8):
                before[n] += _bits_in(crossed[n])


@lean_kernel
def place_vertices(
    formula: Floats,
    aloft: Floats,
    surface: Floats,
    logarithmic: bool,
    cells: Integers,
    nodes: Integers,
    levels: Integers,
    shares: Floats,
    coordinates: Floats,
    grounds: Floats,
    start: int,
    stop: int,
) -> None:
    """The levels lie at `aloft`, or if that is empty at ``a + b × surface`` by `formula`."""
    for vertex in range(start, stop):
        first, second = cells[nodes[vertex, 0]], cells[nodes[vertex, 1]]
        is_upright, share = nodes[vertex, 0] == nodes[vertex, 1], shares[vertex]
        upper, lower = levels[vertex], levels[vertex] + is_upright
        ground = np.nan
        if len(surface):
            ground = surface[first] + share * (np.float64(surface[second]) - surface[first])
        if len(aloft):
            here, there = np.float64(aloft[upper, first]), np.float64(aloft[lower, second])
        else:
            here = formula[upper, 0] + (formula[upper, 1] * ground if formula[upper, 1] else 0.0)
            there = formula[lower, 0] + (formula[lower, 1] * ground if formula[lower, 1] else 0.0)
        if is_upright and logarithmic:
            coordinates[vertex] = here * math.exp(share * math.log(there / here))
        else:
            coordinates[vertex] = here + share * (there - here)
        grounds[vertex] = ground
