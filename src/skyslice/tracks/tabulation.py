"""A curve that is slow to evaluate, at far more times than it has points.

Its steps are cut into pieces, and each piece is the quintic through six of the curve's own values.
A seventh, in the middle, tests it. Where that fails, as at a jump or a pole, the curve is asked.
"""

from collections.abc import Callable

import numpy as np

from skyslice.base.arrays import Booleans, Floats, Integers

Evaluation = Callable[[Integers, Floats], Floats]  # (columns, n) values at steps and fractions

_NODES = (1 - np.cos(np.linspace(0, np.pi, 6))) / 2  # Chebyshev's, with both ends
_FEWEST_TIMES, _FEWEST_IN_STEP = 100_000, 20  # from which a table pays
_FEWEST_PIECES = 1000


def is_worthwhile(points: int, times: int) -> bool:
    return points > 1 and times >= max(_FEWEST_TIMES, _FEWEST_IN_STEP * points)


def by_table(
    evaluate: Evaluation,
    clock: Integers,
    joined: Booleans,
    steps: Integers,
    fractions: Floats,
    tolerances: Floats,
) -> Floats:
    """Return what `evaluate` would, to within a tolerance for each column."""
    from skyslice.tracks import curve_kernels  # numba is slow to import

    parts = max(_FEWEST_PIECES // len(clock), 1)
    owners, part = np.divmod(np.arange(len(clock) * parts), parts)
    lengths = np.append(np.abs(np.diff(clock)), 1)[owners]  # µs, in which curves count
    with np.errstate(invalid="ignore", divide="ignore"):
        nodes = np.round((part + np.append(_NODES, 0.5)[:, None]) / parts * lengths) / lengths
        nodes[:, ~joined[owners]] = np.nan
        is_end = nodes == 1
        values = evaluate((owners + is_end).T.ravel(), (nodes - is_end).T.ravel())
        terms = values.reshape(len(values), len(owners), -1).transpose(2, 1, 0).copy()
        for order in range(1, len(nodes)):  # Newton's divided differences
            spans = nodes[order:] - nodes[:-order]
            terms[order:] = (terms[order:] - terms[order - 1 : -1]) / spans[..., None]
        misses = terms[-1] * np.prod(nodes[-1] - nodes[:-1], axis=0)[:, None]
    holds = (np.abs(misses) <= tolerances).all(axis=1)
    found, is_left = np.empty((len(values), len(steps))), np.zeros(len(steps), bool)
    table = nodes[:-2].T.copy(), terms[:-1].transpose(1, 2, 0).copy(), holds
    curve_kernels.quintics(*table, parts, steps, fractions, found, is_left)
    if len(left := np.flatnonzero(is_left)):
        found[:, left] = evaluate(steps[left], fractions[left])
    return found
