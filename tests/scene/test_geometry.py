"""Paths, map extents, clipping and the placing of tracks."""

import numpy as np
import pytest

import skyslice as ss
from skyslice.base import geodesy
from skyslice.fields.grid import Region
from skyslice.layers.sections.paths import columns_along
from skyslice.layers.trajectories.placing import line_of
from skyslice.scene.bounds import Footprint
from skyslice.scene.layouts import WHOLE_EARTH
from skyslice.scene.outlines import clip


def test_columns_lie_on_great_circles_at_no_more_than_the_spacing(random):
    for _ in range(30):
        waypoints = tuple(map(tuple, random.uniform((-180, -85), (180, 85), (4, 2))))
        columns = columns_along(waypoints, True, 150e3, 1e5)
        ends, points = (
            geodesy.direction(*np.transpose(waypoints)),
            geodesy.direction(columns.lon, columns.lat),
        )
        np.testing.assert_allclose(points[columns.waypoints], ends, atol=1e-12)
        lengths = geodesy.EARTH_RADIUS * np.arccos(np.sum(ends[:-1] * ends[1:], axis=1))
        np.testing.assert_allclose(np.diff(columns.distance[columns.waypoints]), lengths, rtol=1e-9)
        assert np.diff(columns.distance).max() <= 150e3


def test_a_straight_path_takes_the_short_way():
    columns = columns_along(((170, 10), (-170, 30)), False, None, 1e5)
    np.testing.assert_allclose(columns.lon - 170, columns.lat - 10, atol=1e-9)


def test_a_map_spans_its_content_the_short_way():
    regions = Region(170, 185, 0, 10), Region(-172, -160, 5, 20)
    west, east, south, north = (
        ss.Map().fit([Footprint(r, 100) for r in regions], False, None).extent
    )
    assert 160 < west < 170 < 200 < east < 210
    assert south < 0 < 20 < north


def test_clipping_keeps_exactly_the_length_inside(random):
    line, box = random.uniform((-60, -60), (60, 60), (30, 2)), Region(330, 380, -10, 25)
    dense = np.linspace(line[:-1], line[1:], 20_000)
    inside = np.all((dense >= (-30, -10)) & (dense <= (20, 25)), axis=-1).mean(axis=0)
    length = np.nansum(np.hypot(*np.diff(clip(line, box), axis=0).T))
    assert length == pytest.approx(inside @ np.hypot(*np.diff(line, axis=0).T), rel=1e-3)


@pytest.mark.parametrize(
    ("lon", "degrees"), [([179, -179], 2), ([0, 100, 179, -100], 260), ([-170, 170, -170], 40)]
)
def test_tracks_take_the_short_way_and_leave_no_streak(lon, degrees):
    layout = ss.Map().fit([Footprint(WHOLE_EARTH, 100)], False, None)
    points = line_of(ss.Tracks.from_arrays(lon=lon, lat=0), layout).points
    steps = np.abs(np.diff(points[:, 0])) / geodesy.METRES_PER_DEGREE
    assert np.nansum(steps) == pytest.approx(degrees)
    assert np.nanmax(steps) <= 1.001


def test_two_far_points_follow_the_great_circle_above_the_ground():
    layout = ss.Globe(exaggeration=1).fit([], False, None)
    points = line_of(ss.Tracks.from_arrays(lon=[-40, 35], lat=[50, 55], height=100), layout).points
    middles = (points[1:] + points[:-1]) / 2
    assert np.linalg.norm(middles / geodesy.RADII, axis=1).min() > 1
    normal = np.cross(*geodesy.direction([-40, 35], [50, 55]))
    ups = points / geodesy.RADII**2
    assert np.abs(ups @ normal / np.linalg.norm(ups, axis=1)).max() < 1e-6
