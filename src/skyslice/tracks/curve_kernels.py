"""The compiled loops of interpolation: finding the step that a time lies in, and the state there.

A *step* leads from a point to the next, and is named by the first. A `clock` is elapsed µs, in
integers, since float64 seconds would misplace a satellite by 2 mm. States are six columns.
"""

import math

import numpy as np

from skyslice.base.arrays import Booleans, Floats, Integers
from skyslice.base.compiled import kernel, lean_kernel

Vector = tuple[float, float, float]
Columns = tuple[Floats, ...]

NO_TIME = np.iinfo(np.int64).min  # NaT
_SMALL_TURN = math.cos(math.radians(0.5))  # over which a plain cubic is 0.1 mm off a low orbit
_SERIES = tuple((1 / math.factorial(n + 1), 1 / math.factorial(n)) for n in range(12, -1, -2))
_MOST_CACHED = 16_384  # steps whose polynomials are kept during one call


@kernel
def monotone_runs(clock: Integers, offsets: Integers) -> Integers:
    """Return rows of (track, first point, last point) within which time does not turn back."""
    runs = []
    for track in range(len(offsets) - 1):
        first, sense, end = offsets[track], 0, offsets[track + 1]
        for point in range(offsets[track], end):
            if clock[point] == NO_TIME:
                first = point + 1
            elif point + 1 == end or clock[point + 1] == NO_TIME:
                runs.append((track, first, point))
                sense = 0
            elif clock[point + 1] != clock[point]:
                onward = 1 if clock[point + 1] > clock[point] else -1
                if onward == -sense:
                    runs.append((track, first, point))
                    first = point
                sense = onward
    table = np.empty((len(runs), 3), np.int64)
    for row, run in enumerate(runs):
        table[row, 0], table[row, 1], table[row, 2] = run
    return table


@lean_kernel
def _last_up_to(clock: Integers, first: int, last: int, sense: int, time: int) -> int:
    """Return the last point of a run that is not past `time`. Even steps are found at once."""
    if clock[last] == time:
        return last
    guess = first + int((time - clock[first]) / (clock[last] - clock[first]) * (last - first))
    guess = min(guess, last - 1)
    if sense * (clock[guess] - time) > 0:
        last = guess
    elif sense * (clock[guess + 1] - time) > 0:
        return guess
    else:
        first = guess + 1
    while last - first > 1:
        middle = (first + last) // 2
        ahead = sense * (clock[middle] - time) > 0
        first, last = (first, middle) if ahead else (middle, last)
    return first


@kernel
def locate(
    clock: Integers,
    runs: Integers,
    valid: Booleans,
    joined: Booleans,
    wanted: Integers,
    ascending: bool,
    steps: Integers,
    fractions: Floats,
) -> None:
    """Note the step and the fraction of each time in each track, where the track has a position.

    Where it has two, as at a manoeuvre, the later point's is taken.
    """
    for row in range(len(runs)):
        track, first, last = runs[row, 0], runs[row, 1], runs[row, 2]
        sense = 1 if clock[last] >= clock[first] else -1
        earliest, latest = min(clock[first], clock[last]), max(clock[first], clock[last])
        start, stop = 0, len(wanted)
        if ascending:
            start, stop = np.searchsorted(wanted, earliest), np.searchsorted(wanted, latest + 1)
        for index in range(start, stop):
            time = wanted[index]
            if not earliest <= time <= latest:
                continue
            step = _last_up_to(clock, first, last, sense, time)
            if clock[step] != time:
                if joined[step]:
                    steps[track, index] = step
                    fractions[track, index] = (time - clock[step]) / (clock[step + 1] - clock[step])
                continue
            while step > first and clock[step - 1] == time and not valid[step]:
                step -= 1
            if valid[step]:
                steps[track, index], fractions[track, index] = step, 0.0


@lean_kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@lean_kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@lean_kernel
def _times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@lean_kernel
def _plus(a: Vector, factor: float, b: Vector) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@lean_kernel
def _sine_and_cosine(angle: float) -> tuple[float, float]:
    """For a small angle their series are as exact as the library's, and much quicker."""
    if abs(angle) > 0.3:
        return math.sin(angle), math.cos(angle)
    square, sine, cosine = angle * angle, 0.0, 0.0
    for of_sine, of_cosine in _SERIES:
        sine, cosine = of_sine - square * sine, of_cosine - square * cosine
    return angle * sine, cosine


@lean_kernel
def _turned(vector: Vector, axis: Vector, sine: float, cosine: float) -> Vector:
    across = _cross(axis, vector)
    return _plus(_plus(vector, sine, across), 1 - cosine, _cross(axis, across))


@lean_kernel
def _cubic(
    start: Vector, end: Vector, leaving: Vector, arriving: Vector
) -> tuple[Vector, Vector, Vector]:
    """Return the terms in t, t² and t³ of Hermite's cubic, for t from 0 to 1."""
    chord = _plus(end, -1.0, start)
    third = _plus(_plus(leaving, 1.0, arriving), -2.0, chord)
    return leaving, _plus(_plus(chord, -1.0, leaving), -1.0, third), third


@lean_kernel
def _step_curve(
    start: Vector, end: Vector, leaving: Vector, arriving: Vector
) -> tuple[tuple[Vector, Vector, Vector], Vector, float]:
    """Return a step's cubic, and the axis and the angle by which its axes turn meanwhile.

    A step of an orbit is taken in axes that turn with it, if the motion is much straighter
    there. A circle is then exact, where a plain cubic through three points a revolution would dip
    by 300 km. Points without velocities get the chord. So do points more than a revolution apart,
    whose velocities say nothing of the way between.
    """
    zero = (0.0, 0.0, 0.0)
    radii, ways = (
        (_dot(start, start), _dot(end, end)),
        (_dot(leaving, leaving), _dot(arriving, arriving)),
    )
    circuit = math.tau**2 * max(radii[0], radii[1])
    if math.isnan(ways[0] + ways[1]) or 0 < circuit < min(ways[0], ways[1]):
        return (_plus(end, -1.0, start), zero, zero), zero, 0.0
    plain = _cubic(start, end, leaving, arriving)
    if _dot(start, end) >= _SMALL_TURN * math.sqrt(radii[0] * radii[1]) and ways[0] <= radii[0]:
        return plain, zero, 0.0
    normal, momentum = _cross(start, end), _cross(start, leaving)
    sine = math.sqrt(_dot(normal, normal))
    angle = math.atan2(sine, _dot(start, end))
    if sine < 1e-9 * radii[0]:  # half a revolution, whose plane only the velocity tells
        normal = momentum
    if _dot(normal, momentum) < 0:
        angle -= math.tau
    axis = _times(normal, 1 / math.sqrt(_dot(normal, normal)))
    sine, cosine = math.sin(-angle), math.cos(angle)
    turning = _cubic(
        start,
        _turned(end, axis, sine, cosine),
        _plus(leaving, -angle, _cross(axis, start)),
        _turned(_plus(arriving, -angle, _cross(axis, end)), axis, sine, cosine),
    )
    bend, plain_bend = _plus(turning[1], 1.5, turning[2]), _plus(plain[1], 1.5, plain[2])
    straighter = _dot(bend, bend) < _dot(plain_bend, plain_bend) / 4
    if straighter and _dot(turning[2], turning[2]) < _dot(plain[2], plain[2]) / 4:
        return turning, axis, angle
    return plain, zero, 0.0


@lean_kernel
def hermite(
    clock: Integers, states: Columns, steps: Integers, fractions: Floats, found: Floats
) -> None:
    """Fill the (6, n) `found` from the cubic that meets each step's ends with their velocities."""
    x, y, z, vx, vy, vz = states
    zero, current, rate, angle = (0.0, 0.0, 0.0), -1, 0.0, 0.0
    start, first, second, third, axis = zero, zero, zero, zero, zero
    for index in range(len(steps)):
        step, t = steps[index], fractions[index]
        if math.isnan(t):
            position = velocity = (math.nan, math.nan, math.nan)
        elif t == 0:
            position, velocity = (x[step], y[step], z[step]), (vx[step], vy[step], vz[step])
        else:
            if step != current:
                current, after = step, step + 1
                seconds = (clock[after] - clock[step]) / 1e6
                if clock[step] == NO_TIME or clock[after] == NO_TIME or seconds == 0:
                    seconds = math.nan
                start, rate = (x[step], y[step], z[step]), 1 / seconds
                (first, second, third), axis, angle = _step_curve(
                    start,
                    (x[after], y[after], z[after]),
                    _times((vx[step], vy[step], vz[step]), seconds),
                    _times((vx[after], vy[after], vz[after]), seconds),
                )
            position = _plus(start, t, _plus(first, t, _plus(second, t, third)))
            velocity = _plus(first, 2 * t, _plus(second, 1.5 * t, third))
            if angle:
                sine, cosine = _sine_and_cosine(t * angle)
                velocity = _plus(velocity, angle, _cross(axis, position))
                velocity = _turned(velocity, axis, sine, cosine)
                position = _turned(position, axis, sine, cosine)
            velocity = _times(velocity, rate)
        found[0, index], found[1, index], found[2, index] = position
        found[3, index], found[4, index], found[5, index] = velocity


@lean_kernel
def _newton_terms(
    seconds: Floats, states: Floats, first: int, with_slopes: bool, nodes: Floats, terms: Floats
) -> None:
    """Fill in the divided differences of the polynomial through the states from `first` on.

    `with_slopes`, each node counts twice, and the velocity is the slope between the two.
    """
    count = len(nodes)
    for row in range(count):
        point = first + (row // 2 if with_slopes else row)
        nodes[row] = seconds[point]
        for column in range(6):
            terms[row, column] = states[point, column]
    for order in range(1, count):
        for row in range(count - 1, order - 1, -1):
            rate = 1 / (nodes[row] - nodes[row - order])
            for column in range(3 if with_slopes else 6):
                if with_slopes and order == 1 and row % 2:
                    terms[row, column] = terms[row, column + 3]
                else:
                    terms[row, column] = (terms[row, column] - terms[row - 1, column]) * rate


@kernel
def polynomial(
    clock: Integers,
    seconds: Floats,
    states: Floats,
    count: int,
    with_slopes: bool,
    wanted: Integers,
    found: Floats,
) -> None:
    """Fill the (6, n) `found` from polynomials through the `count` states round each time.

    They are Hermite's `with_slopes`, or else Lagrange's of position and of velocity. `states` is
    (points, 6), `clock` ascends, and `seconds` is the same since the first point.
    """
    last, size = len(clock) - 1, count * (2 if with_slopes else 1)
    slots = min(last, len(wanted), _MOST_CACHED)
    held, nodes, terms = np.full(slots, -1), np.empty((slots, size)), np.empty((slots, size, 6))
    step, slot = -1, 0
    for index in range(len(wanted)):
        time = wanted[index]
        if step < 0 or not clock[step] <= time < clock[step + 1]:
            step = min(
                _last_up_to(clock, 0, last, 1, min(max(time, clock[0]), clock[last])), last - 1
            )
            slot = step % slots
            if held[slot] != step:
                held[slot] = step
                first = min(max(step - (count - 1) // 2, 0), last + 1 - count)
                _newton_terms(seconds, states, first, with_slopes, nodes[slot], terms[slot])
        now = (time - clock[0]) / 1e6
        position, velocity = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        for row in range(size - 1, -1, -1):
            since = now - nodes[slot, row]
            of_velocity = (terms[slot, row, 3], terms[slot, row, 4], terms[slot, row, 5])
            velocity = _plus(position if with_slopes else of_velocity, since, velocity)
            of_position = (terms[slot, row, 0], terms[slot, row, 1], terms[slot, row, 2])
            position = _plus(of_position, since, position)
        found[0, index], found[1, index], found[2, index] = position
        found[3, index], found[4, index], found[5, index] = velocity


@kernel
def motions_at(
    clock: Integers,
    followed: Integers,
    steps: Integers,
    fractions: Floats,
    codes: Integers,
    times: Integers,
) -> Integers:
    """Fill in the motion and the elapsed µs of places, and return those that follow none.

    `followed` has each step's motion, or a negative number. A place on a point follows none.
    """
    left = 0
    for index in range(len(steps)):
        step, fraction = steps[index], fractions[index]
        if fraction > 0 and followed[step] >= 0:
            codes[index] = followed[step]
            times[index] = clock[step] + round(fraction * (clock[step + 1] - clock[step]))
        else:
            codes[index], left = -1, left + 1
    unfollowed = np.empty(left, np.int64)
    for index in range(len(steps) - 1, -1, -1):
        if codes[index] < 0:
            left -= 1
            unfollowed[left] = index
    return unfollowed
