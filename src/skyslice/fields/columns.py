"""Moves whole columns from one set of pressures to another."""

import numpy as np

from skyslice.base.arrays import Floats
from skyslice.base.compiled import kernel
from skyslice.fields.vertical import ON_LEVEL


@kernel
def relevel(values: Floats, pressures: Floats, targets: Floats) -> Floats:
    """Interpolate linearly in ln p along the first of two axes; NaN outside the column."""
    result = np.full(targets.shape, np.nan, dtype=np.float32)
    for column in range(values.shape[1]):
        upper = 0
        for level in range(len(targets)):
            target = targets[level, column]
            while upper + 2 < len(values) and pressures[upper + 1, column] <= target:
                upper += 1
            lower = min(upper + 1, len(values) - 1)
            from_upper = np.log(target / pressures[upper, column])
            from_lower = np.log(target / pressures[lower, column])
            above, below = values[upper, column], values[lower, column]
            if abs(from_upper) <= ON_LEVEL:
                result[level, column] = above
            elif abs(from_lower) <= ON_LEVEL:
                result[level, column] = below
            elif from_upper > 0 > from_lower:
                share = from_upper / (from_upper - from_lower)
                result[level, column] = above + (below - above) * share
    return result
