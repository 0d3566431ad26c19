"""RK4 for air parcels, compiled.

Each parcel takes all its steps of a span at once, so the few grid points round it stay in the
processor's cache. It moves in longitude and latitude, or near a pole on a stereographic chart.

A mesh finds its triangles for many places at once, outside this module. So a parcel has a few that
it has lately been in. If it comes to a place in none of them, it stops as `UNLOCATED`, and takes
that step again when it has been given the triangle. Likewise it stops as `UNREAD` where
it leaves the part of a grid or mesh that has been read.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import overload

from skyslice.base.arrays import Floats, Integers
from skyslice.base.compiled import kernel
from skyslice.base.geodesy import EARTH_RADIUS
from skyslice.fields.columns import (
    Column,
    Coordinate,
    column_at,
    coordinate_on,
    is_under,
    position_near,
)
from skyslice.fields.compiled_columns import column_kernel
from skyslice.fields.vertical import LOW, NEAR_GROUND

MOVING, FINISHED, LEFT_DOMAIN, LEFT_TIMES, LEFT_LEVELS, NO_DATA, UNDER_GROUND = range(7)
UNLOCATED, UNREAD = -1, -2

_POLAR = 75.0  # degrees
_EDGE = 2e-5  # degrees, or cells
_SAME_PLACE = 1e-9  # degrees
_RADIANS = math.pi / 180

# Without reference counts, which would cost more than the arithmetic.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_INLINED: Any = {"forceinline": True, **_OPTIONS}
_inline: Any = numba.njit(**_INLINED)
_called: Any = numba.njit(**_OPTIONS)


class Domain(NamedTuple):
    """A lon/lat grid by its axes, or any other by its `points` on the unit sphere."""

    lon: Floats  # of a periodic grid, with the first repeated at the end
    lat: Floats
    points: Floats
    x_axes: Floats  # at each of those points, the unit vector along which u blows
    a: Floats
    b: Floats


class MeshDomain(NamedTuple):
    """A mesh, and the patches of it that each of some parcels knows.

    A patch is a triangle, with its last corner twice; or on a reduced grid two points of each of
    two rows.
    """

    lon: Floats  # of each cell
    lat: Floats
    points: Floats  # (cell, xyz)
    has_rows: bool
    polar_latitude: float  # beyond which each corner's wind is turned before the blend
    a: Floats
    b: Floats
    corners: Integers  # (parcel, patch, 4); −1 outside the mesh
    places: Floats  # (parcel, patch, lon or lat): for which each was found; NaN if none was
    weights: Floats  # (parcel, patch, 4): at that place
    wanted: Floats  # (parcel, lon or lat): where one is unlocated


AnyDomain = Domain | MeshDomain


class Air(NamedTuple):
    """One time, with each column's winds in one piece. An array that a model lacks is empty."""

    winds: Floats  # (row, column, level, u v ω); on a curved grid u is along its x axis
    surface: Floats  # (row, column), Pa
    pressure: Floats  # (level, cell), Pa
    seconds: float
    first_row: int  # where these arrays start in the domain
    first_column: int
    domain_rows: int
    domain_columns: int
    slots: Integers  # of part of a mesh: where each cell is in these arrays, or −1


class Parcels(NamedTuple):
    lon: Floats
    lat: Floats
    pressure: Floats  # Pa
    ceiling: Floats  # of an isobaric parcel, the pressure that it returns to; else NaN
    column: Floats  # where the search on a curved grid sets out; on a mesh, the parcel's number
    row: Floats  # and there, its latest patch
    seconds: Floats  # how far each has come
    last: Floats  # and where it is to end
    ending: Integers


@column_kernel
def advance(
    parcels: Parcels, domain: AnyDomain, before: Air, after: Air, until: float,
    longest: float,
) -> None:  # fmt: skip
    """Take each moving parcel to the time `until`. `longest` is negative for going back."""
    for n in range(len(parcels.lon)):
        now = parcels.seconds[n]
        goal = min(until, parcels.last[n]) if longest > 0 else max(until, parcels.last[n])
        if parcels.ending[n] != MOVING or (goal - now) / longest <= 0:
            continue
        count = max(math.ceil((goal - now) / longest - 1e-9), 1)
        step, lon, lat, p = (
            (goal - now) / count,
            parcels.lon[n],
            parcels.lat[n],
            parcels.pressure[n],
        )
        hint = parcels.column[n], parcels.row[n], 0
        state, wind, floor, hint = _wind(domain, before, after, lon, lat, p, now, hint)
        for done in range(count if state == MOVING else 0):
            state, lon, lat, p, hint = _step(
                domain, before, after, lon, lat, min(p, floor), now, step, wind, hint
            )
            now = goal if done == count - 1 else now + step
            p = p if math.isnan(parcels.ceiling[n]) else parcels.ceiling[n]
            if state == MOVING:
                state, wind, floor, hint = _wind(domain, before, after, lon, lat, p, now, hint)
            if state != MOVING:
                break
            parcels.lon[n], parcels.lat[n], parcels.pressure[n], parcels.seconds[n] = (
                lon,
                lat,
                min(p, floor),
                now,
            )
        parcels.column[n], parcels.row[n] = hint[0], hint[1]
        parcels.ending[n] = FINISHED if state == MOVING and goal == parcels.last[n] else state


@_inline
def _step(
    domain: AnyDomain, before: Air, after: Air, lon: float, lat: float, p: float, now: float,
    step: float, wind: Any, hint: Any,
) -> Any:  # fmt: skip
    pole = math.copysign(1.0, lat) if abs(lat) > _POLAR else 0.0
    x, y = lon, lat
    if pole:
        radius = 2 * math.tan((90 - abs(lat)) * _RADIANS / 2)
        x, y = radius * math.cos(lon * _RADIANS), radius * math.sin(lon * _RADIANS)
    sum_x = sum_y = sum_p = 0.0
    for stage in range(4):
        dx, dy = _on_chart(lon, lat, wind[0], wind[1], pole)
        weight = 1 / 3 if stage in (1, 2) else 1 / 6
        sum_x, sum_y, sum_p = sum_x + weight * dx, sum_y + weight * dy, sum_p + weight * wind[2]
        if stage < 3:
            ahead = step if stage == 2 else step / 2
            lon, lat = _off_chart(x + ahead * dx, y + ahead * dy, pole)
            state, wind, _, hint = _wind(
                domain, before, after, lon, lat, p + ahead * wind[2], now + ahead, hint
            )
            if state != MOVING:
                return state, lon, lat, p, hint
    lon, lat = _off_chart(x + step * sum_x, y + step * sum_y, pole)
    return MOVING, lon, lat, p + step * sum_p, hint


@_inline
def _on_chart(lon: float, lat: float, u: float, v: float, pole: float) -> tuple[float, float]:
    if not pole:
        return u / (EARTH_RADIUS * _RADIANS * math.cos(lat * _RADIANS)), v * (
            1 / (EARTH_RADIUS * _RADIANS)
        )
    scale = 2 / (1 + math.sin(pole * lat * _RADIANS)) / EARTH_RADIUS
    cosine, sine = math.cos(lon * _RADIANS), math.sin(lon * _RADIANS)
    return scale * (-u * sine - pole * v * cosine), scale * (u * cosine - pole * v * sine)


@_inline
def _off_chart(x: float, y: float, pole: float) -> tuple[float, float]:
    if not pole:
        return x, y
    return math.atan2(y, x) / _RADIANS, pole * (90 - 2 * math.atan(math.hypot(x, y) / 2) / _RADIANS)


@_inline
def _wind(
    domain: AnyDomain,
    before: Air,
    after: Air,
    lon: float,
    lat: float,
    p: float,
    now: float,
    hint: Any,
) -> Any:
    """Return the state, (u, v, ω), the highest pressure that a parcel can have, and a new hint."""
    state, at, cosine, sine, column, row = _locate(domain, before, lon, lat, hint)
    if state != MOVING:
        return state, (0.0, 0.0, 0.0), p, hint
    state, u, v, omega, floor, level = _in_column(domain, before, at, p, hint[2])
    if state == MOVING and after.seconds != before.seconds:
        share = (now - before.seconds) / (after.seconds - before.seconds)
        state, u2, v2, omega2, floor2, level = _in_column(domain, after, at, p, level)
        u, v, omega = u + share * (u2 - u), v + share * (v2 - v), omega + share * (omega2 - omega)
        floor += share * (floor2 - floor)
    return state, (u * cosine - v * sine, u * sine + v * cosine, omega), floor, (column, row, level)


def _locate_on_grid(domain: Domain, air: Air, lon: float, lat: float, hint: Any) -> Any:
    """Return the state, the points round a place, the heading of u there, and a new hint."""
    cosine, sine = 1.0, 0.0
    if len(domain.points):
        column, row, cosine, sine = _on_patches(
            domain.points, domain.x_axes, lon, lat, hint[0], hint[1]
        )
    else:
        lon -= 360 * math.floor((lon - domain.lon[0] + _EDGE) * (1 / 360))
        column, row = _on_axis(domain.lon, lon), _on_axis(domain.lat, lat)
    if not column + row >= 0:
        return LEFT_DOMAIN, (0, 0, 0, 0, 0.0, 0.0), cosine, sine, column, row
    rows, columns = air.domain_rows, air.domain_columns
    i, j = int(column), int(row)
    s, t = column - i, row - j
    east = i + (s > 0)
    at = j, min(j + (t > 0), rows - 1), i if i < columns else 0, east if east < columns else 0, s, t
    return MOVING, at, cosine, sine, column, row


def _in_window_of_grid(domain: Domain, air: Air, at: Any) -> Any:
    """Return whether the points round a place have been read, and their indices in `air`."""
    j, north = at[0] - air.first_row, at[1] - air.first_row
    i, east = at[2] - air.first_column, at[3] - air.first_column
    i, east = i + air.domain_columns * (i < 0), east + air.domain_columns * (east < 0)
    rows, columns = air.winds.shape[:2]
    return j >= 0 and north < rows and max(i, east) < columns, (j, north, i, east, at[4], at[5])


def _in_window_of_mesh(domain: MeshDomain, air: Air, at: Any) -> Any:
    if not len(air.slots):
        return True, at
    cells, slots = at[0], air.slots
    own = slots[cells[0]], slots[cells[1]], slots[cells[2]], slots[cells[3]]
    return own[0] | own[1] | own[2] | own[3] >= 0, (own, at[1], at[2])


@_inline
def _on_axis(axis: Floats, value: float) -> float:
    last = len(axis) - 1
    if not axis[0] - _EDGE <= value <= axis[last] + _EDGE:
        return math.nan
    index = min(max(int((value - axis[0]) * (last / (axis[last] - axis[0]))), 0), last - 1)
    while index > 0 and value < axis[index]:
        index -= 1
    while index < last - 1 and value >= axis[index + 1]:
        index += 1
    return index + min(max((value - axis[index]) / (axis[index + 1] - axis[index]), 0.0), 1.0)


@_called
def _on_patches(
    points: Floats, x_axes: Floats, lon: float, lat: float, column: float, row: float
) -> Any:
    """Newton's method on the bilinear patches, as seen in the plane that touches the place.

    Returns the column and row, and the cosine and sine of the x axis' heading there.
    """
    lam, phi = lon * _RADIANS, lat * _RADIANS
    east = -math.sin(lam), math.cos(lam), 0.0
    north = -math.sin(phi) * east[1], math.sin(phi) * east[0], math.cos(phi)
    last_row, last_column = len(points) - 1, points.shape[1] - 1
    for _ in range(12):
        i, j = int(min(max(column, 0), last_column - 1)), int(min(max(row, 0), last_row - 1))
        x, x_i, x_j = _along_patch(points, i, j, column - i, row - j, east)
        y, y_i, y_j = _along_patch(points, i, j, column - i, row - j, north)
        area = x_i * y_j - x_j * y_i
        across, upward = (x * y_j - y * x_j) / area, (y * x_i - x * y_i) / area
        column, row = column - across, row - upward
        if not abs(across) + abs(upward) > 1e-5:
            break
    if not (-_EDGE <= column <= last_column + _EDGE and -_EDGE <= row <= last_row + _EDGE):
        return math.nan, math.nan, 1.0, 0.0
    eastward = _along_patch(x_axes, i, j, column - i, row - j, east)[0]
    northward = _along_patch(x_axes, i, j, column - i, row - j, north)[0]
    length = math.hypot(eastward, northward)
    return (
        min(max(column, 0.0), last_column),
        min(max(row, 0.0), last_row),
        eastward / length,
        northward / length,
    )


@_inline
def _along_patch(points: Floats, i: int, j: int, s: float, t: float, axis: Any) -> Any:
    a = b = c = d = 0.0
    for k in range(3):
        a, b = a + points[j, i, k] * axis[k], b + points[j, i + 1, k] * axis[k]
        c, d = c + points[j + 1, i, k] * axis[k], d + points[j + 1, i + 1, k] * axis[k]
    twist = a - b - c + d
    return a + s * (b - a) + t * (c - a + s * twist), b - a + t * twist, c - a + s * twist


@_inline
def _mixed(a: float, b: float, c: float, d: float, at: Any) -> float:
    south, north = a + (np.float64(b) - a) * at[4], c + (np.float64(d) - c) * at[4]
    return south + (north - south) * at[5]


@_inline
def _value(winds: Floats, at: Any, level: int, part: int) -> float:
    # Unsigned, which spares numba's tests for negative indices.
    j, north, i, east = np.uint64(at[0]), np.uint64(at[1]), np.uint64(at[2]), np.uint64(at[3])
    k = np.uint64(level)
    return _mixed(
        winds[j, i, k, part],
        winds[j, east, k, part],
        winds[north, i, k, part],
        winds[north, east, k, part],
        at,
    )


def _on_level_of_grid(domain: Domain, air: Air, at: Any, level: int) -> tuple[float, float, float]:
    return (
        _value(air.winds, at, level, 0),
        _value(air.winds, at, level, 1),
        _value(air.winds, at, level, 2),
    )


def _column_of_grid(domain: Domain, air: Air, at: Any) -> Column:
    j, north, i, east, s, t = at
    ground, width = math.nan, air.winds.shape[1]
    if len(air.surface):
        surface = air.surface
        ground = _mixed(
            surface[j, i], surface[j, east], surface[north, i], surface[north, east], at
        )
    cells = j * width + i, j * width + east, north * width + i, north * width + east
    weights = (1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t
    pressure = Coordinate(domain.a, domain.b, air.pressure, True, 1.0, True)
    return Column(pressure, cells, weights, ground)


def _locate_on_mesh(domain: MeshDomain, air: Air, lon: float, lat: float, hint: Any) -> Any:
    parcel, count = int(hint[0]), domain.corners.shape[1]
    lam, phi = lon * _RADIANS, lat * _RADIANS
    up = math.cos(phi) * math.cos(lam), math.cos(phi) * math.sin(lam), math.sin(phi)
    state, patch, cells, weights = UNLOCATED, 0, (0, 0, 0, 0), (0.0, 0.0, 0.0, 0.0)
    for offset in range(count):
        patch = (int(hint[1]) + offset) % count
        cells, place = _four(domain.corners[parcel, patch]), domain.places[parcel, patch]
        if abs(lon - place[0]) + abs(lat - place[1]) < _SAME_PLACE:
            weights = _four(domain.weights[parcel, patch])
            state = MOVING if cells[0] >= 0 else LEFT_DOMAIN
            break
        if cells[0] >= 0:
            if domain.has_rows:
                weights = _between_rows(domain, cells, lon, lat)
            else:
                weights = _in_triangle(domain.points, cells, up)
            if weights[0] > 0 and weights[1] > 0 and weights[2] > 0 and weights[3] > 0:
                state = MOVING
                break
    if state == UNLOCATED:
        domain.wanted[parcel, 0], domain.wanted[parcel, 1] = lon, lat
    turned = complex(weights[0]), complex(weights[1]), complex(weights[2]), complex(weights[3])
    if state == MOVING and abs(lat) > domain.polar_latitude:
        turned = (
            weights[0] * _turn(domain.lon[cells[0]] - lon, lat),
            weights[1] * _turn(domain.lon[cells[1]] - lon, lat),
            weights[2] * _turn(domain.lon[cells[2]] - lon, lat),
            weights[3] * _turn(domain.lon[cells[3]] - lon, lat),
        )
    return state, (cells, weights, turned), 1.0, 0.0, float(parcel), float(patch)


@_inline
def _four(row: Any) -> Any:
    return row[0], row[1], row[2], row[3]


@_inline
def _turn(degrees: float, lat: float) -> complex:
    angle = math.copysign(_RADIANS, lat) * degrees
    return complex(math.cos(angle), math.sin(angle))


@_inline
def _in_triangle(points: Floats, cells: Any, up: Any) -> Any:
    """Return the corners' weights, which are all positive only inside it."""
    a = _from(up, points[cells[0]])
    b = _from(up, points[cells[1]])
    c = _from(up, points[cells[2]])
    first, second, third = _volume(up, b, c), _volume(up, c, a), _volume(up, a, b)
    is_near = a[0] ** 2 + a[1] ** 2 + a[2] ** 2 < 2
    scale = is_near / (first + second + third)
    return first * scale, second * scale, third * scale / 2, third * scale / 2


@_inline
def _from(start: Any, end: Floats) -> Any:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


@_inline
def _volume(a: Any, b: Any, c: Any) -> float:
    x, y, z = b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]
    return a[0] * x + a[1] * y + a[2] * z


@_inline
def _between_rows(domain: MeshDomain, cells: Any, lon: float, lat: float) -> Any:
    """Do as `_in_triangle`. A patch that was found on a row or a point holds no other place."""
    south, north, x = domain.lat[cells[0]], domain.lat[cells[2]], domain.lon
    upward = (lat - south) / (north - south)
    lower = ((lon - x[cells[0]]) % 360) / ((x[cells[1]] - x[cells[0]]) % 360)
    upper = ((lon - x[cells[2]]) % 360) / ((x[cells[3]] - x[cells[2]]) % 360)
    if domain.lat[cells[1]] != south or domain.lat[cells[3]] != north:
        upward = math.nan
    return (1 - upward) * (1 - lower), (1 - upward) * lower, upward * (1 - upper), upward * upper


def _on_level_of_mesh(
    domain: MeshDomain, air: Air, at: Any, level: int
) -> tuple[float, float, float]:
    (cells, weights, turned), wind, omega = at, 0j, 0.0
    for corner in range(4):
        own = air.winds[0, np.uint64(cells[corner]), np.uint64(level)]
        wind += turned[corner] * complex(own[0], own[1])
        omega += weights[corner] * own[2]
    return wind.real, wind.imag, omega


def _column_of_mesh(domain: MeshDomain, air: Air, at: Any) -> Column:
    pressure = Coordinate(domain.a, domain.b, air.pressure, True, 1.0, True)
    return column_at(pressure, air.surface, at[0], at[1])


def _by_kind(of_grid: Any, of_mesh: Any) -> Any:
    """Make a function that is one or the other, chosen while its caller is compiled.

    So rows and columns pay nothing for meshes. It takes a domain first.
    """

    def either(*arguments: Any) -> Any:
        raise NotImplementedError

    @overload(either, jit_options=_INLINED, strict=False)
    def choose(*types: Any) -> Any:
        return of_mesh if types[0].instance_class is MeshDomain else of_grid

    return either


_locate = _by_kind(_locate_on_grid, _locate_on_mesh)
_in_window = _by_kind(_in_window_of_grid, _in_window_of_mesh)
_column = _by_kind(_column_of_grid, _column_of_mesh)
_on_level = _by_kind(_on_level_of_grid, _on_level_of_mesh)


@_inline
def _in_column(domain: AnyDomain, air: Air, at: Any, p: float, level: int) -> Any:
    """Return the state, u, v and ω, the floor, and the level above the parcel, guessed by `level`.

    A parcel under a lowest level that is near the ground takes that level's wind.
    """
    is_read, at = _in_window(domain, air, at)
    if not is_read:
        return UNREAD, 0.0, 0.0, 0.0, p, level
    column, lowest = _column(domain, air, at), len(domain.a) - 1
    ground, floor = float(column.ground), float(coordinate_on(column, lowest))
    grounded = floor >= (LOW if math.isnan(ground) else ground - NEAR_GROUND) or (
        len(air.pressure) > 0 and domain.a[lowest] > 0.9 * LOW
    )
    if is_under(p, floor, 1.0) and not grounded:
        return LEFT_LEVELS, 0.0, 0.0, 0.0, p, level
    floor = ground if ground < floor else floor
    p = min(p, floor)
    position = position_near(column, p, level)
    level, lower, share = int(position.upper), int(position.lower), float(position.share)
    if math.isnan(share) and p < coordinate_on(column, level):
        return LEFT_LEVELS, 0.0, 0.0, 0.0, p, level
    u, v, omega = _on_level(domain, air, at, level)
    if share != 0:
        u2, v2, omega2 = _on_level(domain, air, at, lower)
        u, v, omega = u + share * (u2 - u), v + share * (v2 - v), omega + share * (omega2 - omega)
    if not math.isfinite(u + v + omega):  # values that are missing from here down mark the ground
        above = lowest
        while above > 0 and not math.isfinite(sum(_on_level(domain, air, at, above))):
            above -= 1
        (u, v, omega), floor = (
            _on_level(domain, air, at, above),
            float(coordinate_on(column, above)),
        )
        if not (grounded and above <= level and floor > 0.4 * LOW and math.isfinite(u + v + omega)):
            return NO_DATA, 0.0, 0.0, 0.0, p, level
    return MOVING, u, v, omega, floor, level


@kernel
def interleave(values: Floats, into: Floats) -> None:
    """Copy (level, row, column) to (row, column, level), in blocks that fit the cache."""
    levels, rows, columns = values.shape
    for row in range(rows):
        for first in range(0, columns, 32):
            for level in range(levels):
                for column in range(first, min(first + 32, columns)):
                    into[row, column, level] = values[level, row, column]
