"""A compiled scanner for plain rows of numbers. It leaves every other line to its caller.

A number of up to 15 digits and a power of ten up to 22 are both exact in float64, so one
multiplication or division rounds as `float` does.
"""

import numba
import numpy as np

_POWERS = np.array([float(10**power) for power in range(23)])
_NEWLINE, _SPACE, _TAB, _PLUS, _MINUS, _POINT, _ZERO, _SMALL_E = b"\n \t+-.0e"


@numba.njit(cache=True, nogil=True)
def scan(text: np.ndarray, table: np.ndarray, lines: np.ndarray, row: int) -> tuple[int, list]:
    """Fill the columns of `table` from `row` on, and `lines` with each row's line, from zero.

    `text` ends in a newline. Returns the next free row, and (line, start, end) of each line that
    is neither blank nor a whole row.
    """
    width, at, line = table.shape[0], 0, 0
    others = [(0, 0, 0)][:0]
    while at < len(text):
        start, count = at, 0
        while count >= 0:
            while text[at] == _SPACE or text[at] == _TAB:
                at += 1
            if text[at] == _NEWLINE:
                break
            value, at = _number(text, at)
            if np.isnan(value) or count == width:
                count = -1
            else:
                table[count, row] = value
                count += 1
        while text[at] != _NEWLINE:
            at += 1
        if count == width:
            lines[row] = line
            row += 1
        elif count:
            others.append((line, start, at))
        at, line = at + 1, line + 1
    return row, others


@numba.njit(cache=True, nogil=True, inline="always")
def _number(text: np.ndarray, at: int) -> tuple[float, int]:
    """Return the number at `at`, or NaN if it is not a plain one, and where it ends."""
    sign = 1.0 - 2.0 * (text[at] == _MINUS)
    first = at + (text[at] == _MINUS or text[at] == _PLUS)
    whole, at = _digits(text, first, 0)
    digits, power = at - first, 0
    if text[at] == _POINT:
        whole, end = _digits(text, at + 1, whole)
        power, at = at + 1 - end, end
        digits -= power
    if text[at] | 32 == _SMALL_E:
        first = at + 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        exponent, end = _digits(text, first, 0)
        power += -exponent if text[at + 1] == _MINUS else exponent
        digits, at = digits if 0 < end - first < 4 else 0, end
    parted = text[at] <= _SPACE or (text[at] == _MINUS and text[at - 1] != _POINT)
    if not (parted and 0 < digits <= 15 and abs(power) <= 22):
        return np.nan, at
    return sign * (whole * _POWERS[power] if power > 0 else whole / _POWERS[-power]), at


@numba.njit(cache=True, nogil=True, inline="always")
def _digits(text: np.ndarray, at: int, whole: int) -> tuple[int, int]:
    while _ZERO <= text[at] <= _ZERO + 9:
        whole = 10 * whole + (text[at] - _ZERO)
        at += 1
    return whole, at
