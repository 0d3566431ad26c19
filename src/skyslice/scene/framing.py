"""Points the camera at a scene's content, from a side that shows it well."""

import itertools
import math

import numpy as np

from skyslice.base import geodesy
from skyslice.base.arrays import Floats
from skyslice.scene import captions, legend, projected
from skyslice.scene.camera import Camera, Margins
from skyslice.scene.earth import Earth
from skyslice.scene.layouts import GlobeLayout, Layout, MapLayout, ProjectedLayout, raised
from skyslice.scene.lines.chain import LineChain
from skyslice.scene.model import SceneModel
from skyslice.scene.plan import plan_of
from skyslice.scene.sections import HorizontalSection, Section, VerticalSection
from skyslice.scene.sheets import wall_foot
from skyslice.scene.trajectories.layer import Trajectories

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)), dtype=bool)
_SAMPLES = 4000  # of a chain's points


def frame_content(
    model: SceneModel, camera: Camera, size: tuple[int, int], pixel_ratio: float
) -> None:
    layout = model.layout()
    points = content_points(model, tight=True, side_on=(camera.framing or (0, 1))[1] == 0)
    up, north = np.array([0.0, 0.0, 1.0]), np.array([0.0, 1.0, 0.0])
    azimuth, elevation = _usual_angles(model, layout) if layout else (-25.0, 25.0)
    if isinstance(layout, GlobeLayout) and not _shows_orbits(model):
        lon, lat = _middle(layout)
        up, north = geodesy.direction(lon, lat), geodesy.direction(lon, lat + 90)
        if _is_wide(layout):
            azimuth, elevation = 0.0, 90.0
    elif not isinstance(layout, MapLayout | ProjectedLayout):
        azimuth, elevation = _over_arc(model) or _across_plane(points, azimuth, elevation)
    given_azimuth, given_elevation = camera.framing or (None, None)
    azimuth = math.radians(azimuth if given_azimuth is None else given_azimuth)
    elevation = math.radians(
        np.clip(elevation if given_elevation is None else given_elevation, -89.99, 89.99)
    )
    ahead = math.cos(azimuth) * north + math.sin(azimuth) * np.cross(north, up)
    forward = math.cos(elevation) * ahead - math.sin(elevation) * up
    if isinstance(layout, GlobeLayout) and _is_wide(layout) and abs(forward[2]) < 0.99:
        up = np.array([0.0, 0.0, 1.0])  # the whole globe turns about its own axis
    camera.fit(points, forward, up, size, _margins(model, camera, size, pixel_ratio))


def _margins(
    model: SceneModel, camera: Camera, size: tuple[int, int], pixel_ratio: float
) -> Margins:
    em = legend.text_size(size, pixel_ratio)
    if not model.annotations:
        return legend.margins_for(legend.Caption("", ()), False, False, size, em)
    bars = any(s.fills for s in model.shown(Section)) or any(d.bar for d in model.drawings())
    margins = legend.margins_for(
        captions.caption_of(model, {}), bars, model.layout() is not None, size, em
    )
    if camera.framing and camera.framing[1] == 0:  # for the foot's labels
        margins = margins._replace(bottom=margins.bottom + 2.5 * em)
    if any(wall.flight_levels for wall in model.shown(VerticalSection)):
        margins = margins._replace(right=margins.right + 1.5 * em * legend.has_room(size, em))
    plan = plan_of(model, size, pixel_ratio)
    return margins._replace(right=size[0] - plan.corner[0] + 0.5 * em) if plan else margins


def content_points(model: SceneModel, tight: bool = False, side_on: bool = False) -> Floats:
    """Return points whose hull holds the content. A `tight` hull may cut bends a little."""
    layout = model.layout()
    parts = [_chain_points(chain, tight) for chain in model.chains()]
    whole_earth = isinstance(layout, GlobeLayout) and (
        _is_wide(layout) or not tight or _shows_orbits(model)
    )
    if whole_earth or model.shown(Earth):
        lon, lat = np.meshgrid(np.arange(0, 360, 10), np.arange(-90, 91, 10))
        parts.append(geodesy.earth_fixed(lon, lat, 0).reshape(-1, 3))
    if layout and not _shows_orbits(model):
        top, walls = float(layout.height_of_pressure(layout.top)), model.shown(VerticalSection)
        parts += [wall_foot(wall.columns, layout, height) for wall in walls for height in (0, top)]
        if not (side_on and walls):
            ground = _ground_points(layout)
            parts += [
                ground,
                *(
                    raised(layout, ground, s.height_in(layout))
                    for s in model.shown(HorizontalSection)
                ),
            ]
            parts += [raised(layout, np.array([p]), top) for p in pole_places(model, layout)[:1]]
    points = np.concatenate([np.empty((0, 3)), *parts])
    points = points[~np.isnan(points).any(axis=1)]
    return points if len(points) else np.where(_CORNERS, 1.0, -1.0)


def _ground_points(layout: Layout) -> Floats:
    if isinstance(layout, ProjectedLayout):
        return projected.outline(layout.ground)
    if isinstance(layout, MapLayout):
        return layout.bounds.corners
    west, east, south, north = layout.extent
    return layout.position(
        *np.meshgrid(np.linspace(west, east, 19), np.linspace(south, north, 19))
    ).reshape(-1, 3)


def pole_places(
    model: SceneModel, layout: Layout, side_on: bool = False
) -> list[tuple[float, ...]]:
    """Return where the pressure axis may stand: a wall's ends or the corners, the usual first."""
    walls, levels = (
        model.shown(VerticalSection),
        [s for s in model.shown(HorizontalSection) if s.level],
    )
    if not (walls or levels or any(layer.first.vertical for layer in model.shown(Trajectories))):
        return []
    on_globe = isinstance(layout, GlobeLayout)
    if (walls and (on_globe or side_on or not levels)) or (on_globe and _is_wide(layout)):
        places = np.concatenate(
            [np.empty((0, 3)), *(wall_foot(w.columns, layout)[[0, -1]] for w in walls)]
        )
    else:
        west, east, south, north = layout.extent
        places = (
            layout.position([west, west, east, east], [south, north] * 2)
            if isinstance(layout, GlobeLayout)
            else layout.bounds.corners
        )
        places = places if _usual_angles(model, layout)[0] <= 0 else places[[1, 0, 2, 3]]
    return [tuple(place) for place in places.tolist() if not math.isnan(place[0])]


def facing(wall: VerticalSection, layout: Layout) -> float:
    """Return the azimuth from which a wall is seen running from left to right."""
    lon, lat = wall.columns.lon, wall.columns.lat
    east, north = (lon[-1] - lon[0]) * math.cos(math.radians(lat.mean())), lat[-1] - lat[0]
    if not isinstance(layout, GlobeLayout):
        east, north, _ = np.nan_to_num(np.diff(wall_foot(wall.columns, layout)[[0, -1]], axis=0)[0])
    return math.degrees(math.atan2(-north, east))


def _chain_points(chain: LineChain, tight: bool) -> Floats:
    from skyslice.scene.lines.bounds import HIGH, LOW

    with chain.lock:
        pages = chain.storage.measured_pages()
        if tight and len(chain) <= 100 * _SAMPLES:
            return chain[:]
        rows = np.concatenate(
            [np.empty((0, HIGH + 3)), *(page.chunk_bounds[:, : HIGH + 3] for page in pages)]
        )
    rows = rows[rows[:, LOW] <= rows[:, HIGH], None]
    return np.where(_CORNERS, rows[..., HIGH:], rows[..., :HIGH]).reshape(-1, 3)


def _shows_orbits(model: SceneModel) -> bool:
    return any(not layer.first.geographic for layer in model.shown(Trajectories))


def _is_wide(layout: Layout) -> bool:
    west, east, south, north = layout.extent
    return (east - west) * math.cos(math.radians((south + north) / 2)) > 120 or north - south > 100


def _middle(layout: GlobeLayout) -> tuple[float, float]:
    west, east, south, north = layout.extent
    return (west + east) / 2, 30 if north - south > 150 else (south + north) / 2


def _usual_angles(model: SceneModel, layout: Layout) -> tuple[float, float]:
    """Turn toward the first vertical section, and look under a level if anything is there."""
    walls, levels = model.shown(VerticalSection), model.shown(HorizontalSection)
    if not walls:
        tracks = model.shown(Trajectories)
        if tracks and any(layer.first.vertical for layer in tracks):
            return -10, 28 if levels else 35
        return 0, (52 if any(level.level for level in levels) else 90) if levels else 65
    turn = (facing(walls[0], layout) + 90) % 180 - 90
    roof = float(
        max((s.height_in(layout) for s in levels), default=0)
        / layout.height_of_pressure(layout.top)
    )
    # A wall that runs north and south needs the most turning.
    return math.copysign(max(abs(turn) - 28, 22), turn), 29 - 15 * min(roof, 0.7)


def _over_arc(model: SceneModel) -> tuple[float, float] | None:
    """Return the side from which the Earth does not hide a short stretch of a low orbit."""
    chains = model.chains() if model.round_earth else []
    points = np.concatenate([np.empty((0, 3)), *(_chain_points(chain, True) for chain in chains)])
    if not len(points := points[~np.isnan(points).any(axis=1)]):
        return None
    middle, radius = points.mean(axis=0), geodesy.lengths(points).max()
    if not (0.6 * radius < math.hypot(*middle) and radius < 2 * geodesy.EARTH_RADIUS):
        return None
    lon, lat = geodesy.lonlat_of(middle)
    return -75 - float(lon), float(np.clip(lat + 10, -80, 80))  # a little aside, to show its height


def _across_plane(points: Floats, azimuth: float, elevation: float) -> tuple[float, float]:
    """Face content that is nearly flat, such as an orbit, and lay its long side across the view."""
    sample = points[:: len(points) // _SAMPLES + 1]
    spreads, axes = np.linalg.eigh(np.cov(np.vstack([sample, sample]).T))
    if spreads[2] < 2 * spreads[1] and spreads[0] > 0.1 * spreads[1]:
        return azimuth, elevation
    forward = axes[:, 0] * (-1 if axes[2, 0] > 0 else 1)
    if abs(forward[2]) > 0.6:  # a plane that lies rather level is seen from its long side
        side = math.degrees(math.atan2(-axes[1, 2], axes[0, 2]))
        return (side + 90) % 180 - 90, 55
    return math.degrees(math.atan2(forward[0], forward[1])), max(
        math.degrees(math.asin(-forward[2])), 10
    )
