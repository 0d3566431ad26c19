"""A vertical section as a cross-section: kilometres against hPa."""

from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, NullLocator

from skyslice.annotation.notices import Paper
from skyslice.base import standard_atmosphere, times
from skyslice.base.arrays import Floats
from skyslice.base.geodesy import format_latitude, format_longitude
from skyslice.base.units import FLIGHT_LEVEL
from skyslice.fields.field import Field
from skyslice.fields.grid import Stencil
from skyslice.fields.paths import Columns
from skyslice.fields.volume import Volume, interpolate
from skyslice.flat import maps, styles
from skyslice.flat.material import Material
from skyslice.flat.styles import PAPER, POINTS
from skyslice.io import natural_earth
from skyslice.layers.sections import curtains
from skyslice.layers.sections import seeds as section_tracks
from skyslice.layers.sections.walls import VerticalSection
from skyslice.layers.trajectories.drawing import TrackDrawing
from skyslice.layers.trajectories.heights import drawn_pressure
from skyslice.layers.trajectories.layer import Trajectories
from skyslice.scene.bounds import Footprint
from skyslice.scene.worlds import Map
from skyslice.tracks import curves
from skyslice.tracks.tracks import Tracks

_Box = tuple[float, float, float, float]  # left, bottom, width and height, in shares of the axes

_BOTTOM = 1040.0  # hPa
_LABEL_INCHES = 0.14  # the height that a pressure's label needs
_PRESSURES = (
    1000,
    925,
    850,
    700,
    600,
    500,
    400,
    300,
    250,
    200,
    150,
    100,
    70,
    50,
    30,
    20,
    10,
    5,
    2,
    1,
    0.1,
    0.01,
)


def draw(ax: Any, material: Material, wall: VerticalSection) -> Paper:
    """Draw a wall, with its own track and the places where the scene's tracks cross it."""
    columns = wall.columns
    _pressure_axes(ax, material.top, wall.flight_levels)
    _distance_axes(ax, columns, material.letters[wall])
    ax.set_facecolor("0.93")  # where values are missing
    styles.fill_and_contours(ax, material, wall, cache(partial(_mesh, material, columns)))
    for pressures in list(material.pressures.values())[:1]:
        ax.fill_between(
            columns.distance / 1000,
            pressures[-1],
            1100,
            color=PAPER.terrain,
            linewidth=0.8,
            zorder=5,
        )
    _glyphs(ax, material, wall)
    own = _own_track(ax, material, wall)
    crossing = _crossings(ax, material, wall)
    styles.color_bars(ax, material, wall, own)
    _locator(ax, wall, material.letters[wall], _free_corner(ax, own))
    return Paper(material.top, own + crossing)


def _pressure_axes(ax: Any, top: float, flight_levels: bool) -> None:
    ax.set(yscale="log", ylabel="Pressure (hPa)")
    shown = [
        p
        for p in _PRESSURES
        if p >= top and (top >= 50 or p in (1000, 700, 500, 300, 200, 100) or p <= 50)
    ]
    half = _LABEL_INCHES / 2 * np.log(_BOTTOM / top) / (ax.bbox.height / ax.figure.dpi)
    round_first = sorted(range(len(shown)), key=lambda index: (shown[index] % 100, -shown[index]))
    shown = [shown[k] for k in _with_room(np.log(shown), [half] * len(shown), round_first)]
    ax.set_yticks(shown, [f"{p:g}" for p in shown])
    ax.yaxis.set_minor_locator(NullLocator())
    ax.set_ylim(_BOTTOM, top)
    if flight_levels:
        highest = float(standard_atmosphere.height_at(top)) / FLIGHT_LEVEL
        levels = np.arange(0, highest, 10 if highest < 120 else 50 if highest < 700 else 200)
        right = ax.secondary_yaxis("right")
        right.set_yticks(
            np.exp(standard_atmosphere.log_pressure_at(levels * FLIGHT_LEVEL)),
            [f"FL{n:03.0f}" for n in levels],
        )
        right.yaxis.set_minor_locator(NullLocator())


def _distance_axes(ax: Any, columns: Columns, names: tuple[str, ...]) -> None:
    """Under each distance stand its place, and on a curtain the time when it is passed."""
    kilometres, inches = columns.distance / 1000, ax.bbox.width / ax.figure.dpi
    ticks = [
        t
        for t in MaxNLocator(int(np.clip(inches, 2, 8)), steps=[1, 2, 5, 10]).tick_values(
            0, kilometres[-1]
        )
        if 0 <= t <= kilometres[-1]
    ]
    places, digits = (
        np.interp(ticks, kilometres, np.arange(len(kilometres))),
        1 if kilometres[-1] > 200 else 3,
    )
    lon, lat = (
        axis.round(digits) for axis in curves.great_circle(columns.lon, columns.lat, places)
    )
    rows = [
        [f"{t:g}" for t in ticks],
        [f"{format_latitude(y)} {format_longitude(x)}" for x, y in zip(lon, lat, strict=True)],
    ]
    title = "Distance (km) and place"
    if columns.seconds is not None:
        passed = [
            times.caption(times.from_seconds(60 * round(s / 60)))
            for s in curves.linear(columns.seconds, places)
        ]
        rows.append([each[11 if np.ptp(columns.seconds) < 86_400 else 5 : 16] for each in passed])
        title = f"Distance (km), place and time (UTC, from {passed[0][:10]})"
    ax.set_xticks(ticks, ["\n".join(texts) for texts in zip(*rows, strict=True)], fontsize=7.5)
    ax.set(xlim=(0, kilometres[-1]), xlabel=title)
    posts = kilometres[
        columns.waypoints[slice(None) if len(names) == len(columns.waypoints) else [0, -1]]
    ]
    size = 9 if len(names) < 10 else 6
    halves = [0.5 * size / 72 * len(name) / inches * kilometres[-1] for name in names]
    apart = _with_room(posts, halves, [0, len(names) - 1, *range(1, len(names) - 1)])
    ax.secondary_xaxis("top").set_xticks(
        posts[apart],
        np.array(names)[apart],
        fontweight="bold",
        fontsize=size,
    )
    for post in posts[1:-1]:
        ax.axvline(post, color="0.15", linewidth=0.6, zorder=4)


def _with_room(places: Floats, halves: list[float], order: list[int]) -> list[int]:
    """Return the labels along an axis that overlap none before them in `order`."""
    kept: list[int] = []
    for index in order:
        if all(abs(places[index] - places[k]) > halves[index] + halves[k] for k in kept):
            kept.append(index)
    return sorted(kept)


def _mesh(material: Material, columns: Columns, field: Field) -> tuple[Floats, Floats, Floats]:
    """Levels far above the top are left out, so that labels land where they are seen."""
    levels, pressure = field.levels, material.pressures[field][:-1]
    pressure = np.where(pressure > 0, pressure, (levels.a + levels.b * 1e5)[:, None] / 100)
    first = max(np.count_nonzero(pressure.max(axis=1) < material.top) - 1, 0)
    return (
        np.broadcast_to(columns.distance / 1000, pressure.shape)[first:],
        pressure[first:],
        material.values[field][first:],
    )


def _glyphs(ax: Any, material: Material, wall: VerticalSection) -> None:
    columns, points = wall.columns, ax.bbox.size / ax.figure.dpi * 72
    for style in (wall.barbs, wall.arrows):
        if not style or not all(field in material.values for field in style.wind):
            continue
        across, upward = np.maximum(points / (POINTS * (style.spacing or 1)), 2).astype(int)
        column, pressure = np.meshgrid(
            np.searchsorted(
                columns.distance, (np.arange(across) + 0.5) / across * columns.distance[-1]
            ),
            _BOTTOM * (material.top / _BOTTOM) ** ((np.arange(upward) + 0.5) / upward),
        )
        column, pressure = column.ravel(), pressure.ravel()
        sample = partial(_at, material, column, pressure)
        places, colors = (
            (columns.distance[column] / 1000, pressure),
            styles.glyph_colors(material, style, sample),
        )
        u, v = map(sample, style.wind)
        if style is wall.barbs:
            styles.barbs(ax, places, u + 1j * v, columns.lat[column] < 0, colors, style)
        elif style.wind.omega:  # the slope on the page is the air's
            along = u * np.sin(columns.bearing[column]) + v * np.cos(columns.bearing[column])
            stretch = points[1] / np.log(_BOTTOM / material.top) * columns.distance[-1] / points[0]
            flow = along - 1j * stretch * sample(style.wind.omega) / (100 * pressure)
            styles.arrows(ax, places, flow, colors, style.size, material.scales.references[wall])


def _at(material: Material, column: Any, pressure: Floats, field: Field) -> Floats:
    if field not in material.values:
        return pressure * np.nan
    pascals = 100 * material.pressures[field][:, None]
    volume = Volume(
        material.values[field][:, None],
        pascals[-1],
        np.where(pascals[:-1] > 0, pascals[:-1], np.nan),
    )
    stencil = Stencil(
        np.tile(column, (2, 1)), np.zeros((2, len(column)), int), *np.zeros((2, len(column)))
    )
    return interpolate(volume, field.levels, stencil, 100 * pressure)


def _drawing_of(layer: Trajectories, material: Material, wall: VerticalSection) -> TrackDrawing:
    layout, drawing = Map().fit([wall.footprint()], False, None), TrackDrawing(layer)
    drawing.update(layout, PAPER, None, None, material.model.atmospheres_for(layer.first, wall))
    return drawing


def _on_page(track: Tracks) -> Floats:
    kilometres = curves.distance_along(track["lon"], track["lat"]) / 1000
    return np.stack([kilometres, drawn_pressure(track)], axis=1)


def _own_track(ax: Any, material: Material, wall: VerticalSection) -> list[TrackDrawing]:
    scale = material.scales.fills.get(wall.fill) if wall.fill else None
    lines = curtains.lines_of(wall, scale, material.model)
    drawings = [_drawing_of(line, material, wall) for line in lines]
    for drawing, line in zip(drawings, lines, strict=True):
        values = line.tracks[line.variable] if line.variable else None
        styles.track(ax, drawing, _on_page(line.tracks), values)
    return drawings


def _crossings(ax: Any, material: Material, wall: VerticalSection) -> list[TrackDrawing]:
    """Mark where tracks pass through, and return the drawings of those that do."""
    crossing = []
    for layer in (each for each in material.tracks if each.first.vertical):
        drawing = _drawing_of(layer, material, wall)
        if len(found := section_tracks.crossings_of(wall, drawing.path.placed.whole())):
            crossing.append(drawing)
            many = len(found) > 2000
            ax.scatter(
                found["distance"] / 1000,
                drawn_pressure(found),
                3 if many else 14,
                "white",
                edgecolors="black",
                linewidths=0.3 if many else 0.8,
                zorder=6,
            )
    return crossing


def _free_corner(ax: Any, own: list[TrackDrawing]) -> _Box:
    """Return a box that covers least of the wall's own track."""
    boxes = [(x, y, 0.2, 0.265) for y in (0.72, 0.1) for x in (0.79, 0.01, 0.4)]
    if not own:
        return boxes[0]
    kilometres, pressure = _on_page(own[0].layer.tracks).T
    across = kilometres / ax.get_xlim()[1]
    upward = np.log(_BOTTOM / pressure) / np.log(_BOTTOM / ax.get_ylim()[1])
    return min(
        boxes,
        key=lambda b: np.sum(
            (abs(across - b[0] - 0.1) < 0.11) & (abs(upward - b[1] - 0.13) < 0.15)
        ),
    )


def _locator(ax: Any, wall: VerticalSection, names: tuple[str, ...], place: _Box) -> None:
    region = wall.columns.extent
    more = max(0.12 * (region.east - region.west), 0.12 * (region.north - region.south), 2)
    wider = region._replace(
        west=region.west - more,
        east=min(region.east + more, region.west - more + 359),
        south=max(region.south - more, -90),
        north=min(region.north + more, 90),
    )
    layout = Map("lonlat").fit([Footprint(wider, 100)], False, None)
    inset = ax.inset_axes(place, zorder=9, xticks=[], yticks=[], facecolor=PAPER.sea)
    land, box = natural_earth.land(layout.extent)
    inset.imshow(
        np.dstack([np.broadcast_to(PAPER.land[:3], (*land.shape, 3)), land / 255]).astype(
            np.float32
        ),
        extent=box,
        origin="lower",
    )
    maps.frame(inset, layout)
    maps.path_of(
        inset, layout, wall.columns, names if len(names) <= 8 else (names[0], names[-1]), 6.5
    )
