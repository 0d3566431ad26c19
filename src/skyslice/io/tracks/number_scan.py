"""A compiled scanner for plain rows of numbers. It leaves every other line to its caller.

A number of up to 15 digits and a power of ten up to 22 are both exact in float64, so one
multiplication or division rounds as `float` does. The scanner is one function, because numba
counts references at each call that takes an array, which costs more than the scanning.
"""

import numpy as np

from skyslice.base.compiled import kernel

_POWERS = tuple(float(10**power) for power in range(23))
_NEWLINE, _SPACE, _TAB, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _SMALL_E = b"\n \t+-.09e"
_ONE = np.uint64(1)  # an unsigned index needs no test for counting from the end


@kernel
def scan(text: np.ndarray, table: np.ndarray, lines: np.ndarray, row: int) -> tuple[int, list]:
    """Fill the columns of `table` from `row` on, and `lines` with each row's line, from zero.

    `text` ends in a newline. Returns the next free row, and (line, start, end) of each line that
    is neither blank nor a whole row.
    """
    width, at, line, powers = table.shape[0], np.uint64(0), 0, np.array(_POWERS)
    others = [(line, at, at)][:0]
    while at < len(text):
        start, count = at, 0
        while count >= 0:
            while text[at] == _SPACE or text[at] == _TAB:
                at += _ONE
            if text[at] == _NEWLINE:
                break

            negative = text[at] == _MINUS
            at += np.uint64(negative | (text[at] == _PLUS))
            whole = digits = power = 0
            while _ZERO <= text[at] <= _NINE:
                whole, digits, at = 10 * whole + (text[at] - _ZERO), digits + 1, at + _ONE
            if text[at] == _POINT:
                at += _ONE
                while _ZERO <= text[at] <= _NINE:
                    whole, power, at = 10 * whole + (text[at] - _ZERO), power - 1, at + _ONE
                digits -= power
            if text[at] | 32 == _SMALL_E:
                down = text[at + _ONE] == _MINUS
                at += _ONE + np.uint64(down | (text[at + _ONE] == _PLUS))
                exponent, first = 0, at
                while _ZERO <= text[at] <= _NINE and exponent < 100:
                    exponent, at = 10 * exponent + (text[at] - _ZERO), at + _ONE
                power += (-exponent if down else exponent) if at > first else 100

            parted = text[at] <= _SPACE or (text[at] == _MINUS and text[at - _ONE] != _POINT)
            if parted and 0 < digits <= 15 and abs(power) <= 22 and count < width:
                size = whole * powers[power] if power > 0 else whole / powers[-power]
                table[count, row] = size * (1 - 2 * negative)
                count += 1
            else:
                count = -1
        while text[at] != _NEWLINE:
            at += _ONE
        if count == width:
            lines[row] = line
            row += 1
        elif count:
            others.append((line, start, at))
        at, line = at + _ONE, line + 1
    return row, others
