"""The axes round the editor's curtain: pressure, flight level, distance, time and names."""

import math
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from skyslice.annotation import axes
from skyslice.base import standard_atmosphere
from skyslice.base.arrays import Floats
from skyslice.base.units import FLIGHT_LEVEL
from skyslice.controls import look
from skyslice.controls.widgets import plain
from skyslice.fields.paths import Columns
from skyslice.scene.camera import View
from skyslice.scene.colors import Theme, multiples, round_step
from skyslice.scene.layouts import UnrolledLayout
from skyslice.scene.primitives import Labels

LEFT, ABOVE, RIGHT, BELOW = 48, 22, 60, 38  # logical pixels round the picture

_LINE = 16  # the height of a text
_APART = 90  # pixels between distances, at least
_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)  # of flight levels
_MORE_PRESSURES = (250, 600, 925, 70, 350, 450, 225, 275, 175, 125, 550, 650, 800, 900, 750, 950)


class Marks(NamedTuple):
    """The rows of the picture that are labelled, each with its text."""

    unit: str
    left: list[tuple[float, str]]
    right: list[tuple[float, str]]


def heights_of(layout: UnrolledLayout, view: View) -> Marks:
    """Flight levels are pressures, and so have no place on an axis of height."""

    def rows(heights: Floats) -> list[float]:
        return list(view.project(layout.along(0 * heights, heights))[:, 1].tolist())

    ends = view.eye[2] + np.array([-0.5, 0.5]) * view.size[1] / view.focal
    lowest, highest = layout.altitude_at(ends).tolist()
    if layout.by_height:
        step = round_step((highest - lowest) * 1.6 * _LINE / view.size[1])
        metres = np.array(multiples(step, lowest, highest))
        texts = [f"{each / 1000:g}" for each in metres]
        return Marks("km", _spaced(rows(layout.height_of_altitude(metres)), texts, view), [])
    pressures = np.array([*dict.fromkeys([*axes.ticks_of(layout), *_MORE_PRESSURES])], float)
    texts = [f"{each:g}" for each in pressures]
    left = _spaced(rows(layout.height_of_pressure(pressures)), texts, view)
    least = (highest - lowest) / FLIGHT_LEVEL * 1.25 * _LINE / view.size[1]
    step = next((each for each in _STEPS if each >= least), _STEPS[-1])
    levels = np.array(multiples(step, max(lowest / FLIGHT_LEVEL, 0), highest / FLIGHT_LEVEL))
    heights = layout.height_of_pressure(standard_atmosphere.pressure_at(levels * FLIGHT_LEVEL))
    return Marks("hPa", left, _spaced(rows(heights), [f"FL{n:03.0f}" for n in levels], view))


def draw(
    corner: Floats, view: View, columns: Columns, names: tuple[str, ...], marks: Marks, theme: Theme
) -> None:
    pen, (left, top) = imgui.get_background_draw_list(), corner.tolist()
    right, bottom = left + view.size[0], top + view.size[1]
    ink, faint = look.packed(theme.ink), look.packed(theme.ink, 0.16)
    pen.add_rect((left, top), (right, bottom), look.packed(theme.ink, 0.6))
    pen.add_text((left - LEFT + 6, top - _LINE - 4), ink, marks.unit)
    for row, text in marks.left:
        pen.add_line((left - 4, top + row), (left, top + row), ink)
        x = round(left - 7 - imgui.calc_text_size(text).x)
        pen.add_text((x, round(top + row - _LINE / 2)), ink, text)
    for row, text in marks.right:
        pen.add_line((left, top + row), (right + 4, top + row), faint)
        pen.add_text((right + 7, round(top + row - _LINE / 2)), ink, text)
    start = left + view.size[0] / 2 - float(view.eye[0]) * view.focal  # the pixel of distance 0
    _draw_distances(start, (left, right, bottom), view.focal, columns, ink)
    posts = (start + view.focal * columns.distance[columns.waypoints]).tolist()
    free = left - 8.0
    for x, name in zip(posts, names, strict=False):
        if left <= x <= right:
            pen.add_line((x, top - 3), (x, bottom), look.packed(theme.ink, 0.45))
            half = imgui.calc_text_size(name := plain(name)).x / 2
            if (begin := max(x - half, left - 8)) >= free:
                pen.add_text((round(begin), top - _LINE - 4), ink, name)
                free = begin + 2 * half + 6


def draw_notes(corner: Floats, view: View, notes: Labels) -> None:
    """Each stands in a box over its waypoint, or else under it, wherever there is room."""
    pen, (left, top) = imgui.get_background_draw_list(), corner.tolist()
    (width, height), taken = view.size, list[tuple[float, float, float]]()
    for text, (x, y) in zip(notes.texts, view.project(notes.anchors).tolist(), strict=True):
        length = imgui.calc_text_size(text).x + 8
        first = round(min(max(x - length / 2, 1), width - length - 1))
        for row in (round(y - 9 - _LINE), round(y + 9)) if 0 <= x <= width else ():
            met = [a < first + length and first < b and abs(r - row) <= _LINE for a, b, r in taken]
            if 0 <= row <= height - _LINE and True not in met:
                taken.append((first, first + length, row))
                near, far = (left + first, top + row), (left + first + length, top + row + _LINE)
                pen.add_rect_filled(near, far, look.packed(look.PAPER, 0.88), 3)
                pen.add_text((near[0] + 4, near[1]), look.packed(look.INK), text)
                break


def _draw_distances(
    start: float, edges: tuple[float, float, float], focal: float, columns: Columns, ink: int
) -> None:
    """Under each distance stands the time when it is passed."""
    pen, (left, right, bottom) = imgui.get_background_draw_list(), edges
    step = round_step(_APART / focal)
    first, last = max((left - start) / focal, 0), min((right - start) / focal, columns.distance[-1])
    metres = np.arange(math.ceil(first / step), math.floor(last / step) + 1) * step
    rows = [("km", [f"{each / 1000:,g}" for each in metres.tolist()])]
    if columns.seconds is not None:
        minutes = np.rint(np.interp(metres, columns.distance, columns.seconds) / 60).tolist()
        rows += [("UTC", [f"{each // 60 % 24:02.0f}:{each % 60:02.0f}" for each in minutes])]
    places = (start + focal * metres).tolist()
    for x in places:
        pen.add_line((x, bottom), (x, bottom + 4), ink)
    for row, (unit, texts) in enumerate(rows):
        y = bottom + 4 + row * _LINE
        pen.add_text((left - LEFT + 6, y), ink, unit)
        for x, text in zip(places, texts, strict=True):
            pen.add_text((round(x - imgui.calc_text_size(text).x / 2), y), ink, text)


def _spaced(rows: list[float], texts: list[str], view: View) -> list[tuple[float, str]]:
    """Return those that are in the picture, and clear of all before them."""
    kept: list[tuple[float, str]] = []
    for row, text in zip(rows, texts, strict=True):
        if 2 <= row <= view.size[1] and all([abs(row - other) > _LINE for other, _ in kept]):
            kept.append((row, text))
    return kept
