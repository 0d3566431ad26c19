"""The two loops of a flight, compiled: the air in each column, and the march through it in time."""

import math

from skyslice.base.arrays import Booleans, Floats, Integers
from skyslice.base.compiled import lean_kernel
from skyslice.fields import columns
from skyslice.fields.columns import Coordinate
from skyslice.fields.compiled_columns import Cells, Shares, column_kernel, of_place
from skyslice.fields.vertical import LOW, NEAR_GROUND
from skyslice.tracks.flying.rows import SOUND, TEMPERATURE, U, V

ARRIVED, NEEDS_STEP = -1, -2

_SLOWEST = 0.05  # m/s over the ground
_SAME_TIME = 1e-3  # s


@column_kernel
def sample_air(
    values: Floats, surface: Floats, coordinate: Coordinate, cells: Cells, weights: Shares,
    wanted: Floats, into: Floats,
) -> None:  # fmt: skip
    """Fill `into` with each place's value, the Pa of its ground, and 1 where no level reaches it.

    Between the lowest level and the ground, and under that, the lowest value holds, as for parcels.
    Levels that are missing up from the bottom count as ground.
    """
    guess, last = 0, len(coordinate.a) - 1
    for place in range(len(wanted)):
        into[0, place] = into[1, place] = into[2, place] = math.nan
        if cells[0][place] < 0:
            continue
        around, shares = of_place(cells, place), of_place(weights, place)
        column = columns.column_at(coordinate, surface, around, shares)
        ground, lowest = column.ground, last
        while lowest > 0 and math.isnan(columns.blend(values, lowest, around, shares)):
            lowest -= 1
        floor = columns.coordinate_on(column, lowest)
        if math.isnan(ground) and 0 < lowest < last:
            ground = columns.coordinate_on(column, lowest + 1)
        reaches_ground = lowest < last or floor >= LOW or ground - floor <= NEAR_GROUND
        pressure = min(wanted[place], floor) if reaches_ground else wanted[place]
        position = columns.position_near(column, pressure, guess)
        guess = int(position.upper)
        into[0, place] = columns.value_at(values, column, position)
        into[1, place] = ground
        into[2, place] = 1.0 if math.isnan(position.share) else 0.0


@lean_kernel
def march(
    table: Floats, steps: Floats, bridged: Booleans, has_more: bool, leg: Integers,
    metres: Floats, spirals: Floats, east: Floats, north: Floats, holds: Floats,
    climb_times: Floats, speeds: Floats, is_mach: bool, is_ground_speed: bool, standard: Floats,
    met: Floats, ground_speeds: Floats, airspeeds: Floats,
) -> int:  # fmt: skip
    """Fly stretch after stretch by the implicit midpoint rule, and fill the last three arrays.

    `table` is the air on (step, row, stretch), at the seconds `steps` since the departure; with no
    `steps` its one entry holds at all times. `met` gets the air as it is passed. Where that has no
    wind the air is still, and where it has no temperature the `standard` one holds.

    Returns ARRIVED, NEEDS_STEP, or the index of a stretch whose wind cannot be beaten.
    """
    now = left = 0.0
    step = 0
    for n in range(len(leg)):
        if n == 0 or leg[n] != leg[n - 1]:
            if n:
                now = max(now, left + climb_times[leg[n - 1]])
            now = left = now + holds[leg[n]]
        duration = spirals[n]
        for _ in range(20):
            middle, share = now + duration / 2, 0.0
            if len(steps):
                if has_more and middle > steps[-1] + _SAME_TIME:
                    return NEEDS_STEP
                while step > 0 and middle < steps[step]:
                    step -= 1
                while step < len(steps) - 1 and middle >= steps[step + 1]:
                    step += 1
                since = middle - steps[step]
                if abs(since) > _SAME_TIME:
                    is_between = since > 0 and step < len(steps) - 1 and bridged[step]
                    share = since / (steps[step + 1] - steps[step]) if is_between else math.nan
            for row in range(len(met)):
                value = table[step, row, n]
                if share > 0:
                    value += share * (table[step + 1, row, n] - value)
                met[row, n] = math.nan if math.isnan(share) else value
            tail = met[U, n] * east[n] + met[V, n] * north[n]
            across = met[V, n] * east[n] - met[U, n] * north[n]
            if math.isnan(tail):
                tail = across = 0.0
            speed = speeds[leg[n]]
            if is_mach:
                kelvin = met[TEMPERATURE, n]
                speed *= SOUND * math.sqrt(kelvin if kelvin > 0 else standard[n])
            if is_ground_speed:
                ground_speeds[n], airspeeds[n] = speed, math.hypot(speed - tail, across)
            else:
                along = math.sqrt(speed**2 - across**2) if abs(across) <= speed else math.nan
                ground_speeds[n], airspeeds[n] = along + tail, speed
            if not ground_speeds[n] >= _SLOWEST:
                return n
            guess, duration = duration, spirals[n] + metres[n] / ground_speeds[n]
            if abs(duration - guess) < 1e-3:
                break
        now += duration
    return ARRIVED
