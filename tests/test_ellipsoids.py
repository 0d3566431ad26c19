"""Cones on ellipsoids, against closed forms and against testing many places one by one."""

import numpy as np
import pytest
from matplotlib.path import Path

from skyslice.base import ellipsoids, geodesy

SPHERE, DOWN = np.ones(3), np.array([0, 0, -1.0])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("distance", [1 + 1e-7, 1.06, 6.6, 2e4])
@pytest.mark.parametrize("share", [0.01, 0.9, 1.5])
def test_a_cone_straight_down_makes_a_circle(distance, share):
    """Beyond the limb, it is the horizon."""
    half_angle = min(share * np.arcsin(1 / distance), 1.57)
    sine = min(distance * np.sin(half_angle), 1)
    expected = np.arcsin(sine) - min(half_angle, np.arcsin(1 / distance))
    points = ellipsoids.footprint(SPHERE, -distance * DOWN, DOWN, half_angle, 60)
    assert len(points) == 61
    assert np.arctan2(np.hypot(*points.T[:2]), points[:, 2]) == pytest.approx(expected, rel=1e-5)


def test_nothing_is_seen_past_the_body_behind_it_or_from_within():
    for apex, axis in (((0, 0, 3), (1, 0, 0)), ((0, 0, 3), (0, 0, 1)), ((0, 0, 0.5), DOWN)):
        assert not len(ellipsoids.footprint(SPHERE, np.array(apex), np.array(axis), 0.3, 60))


def test_a_sliver_past_the_limb_is_found():
    tilt = np.arcsin(1 / 3) + 0.5 - 1e-7
    axis = np.array([np.sin(tilt), 0, -np.cos(tilt)])
    points = ellipsoids.footprint(SPHERE, -3 * DOWN, axis, 0.5, 20)
    assert len(points) and np.abs(points - (8**0.5 / 3, 0, 1 / 3)).max() < 1e-3


def test_an_outline_holds_just_the_places_that_are_seen(random):
    radii, cut_by_limb = np.array([7.0, 7.0, 5.5]), 0
    for _ in range(60):
        apex = unit(random.normal(size=3)) * random.uniform(7.2, 30)
        axis = unit(-unit(apex) + 0.4 * random.normal(size=3))
        half_angle = random.uniform(0.05, 1.3)
        outline = ellipsoids.footprint(radii, apex, axis, half_angle, 180)
        places = radii * unit(random.normal(size=(3000, 3)))

        def margins(points, apex=apex, axis=axis, half_angle=half_angle):
            sight = unit(points - apex)
            facing = -np.sum(sight * unit(points / radii**2), axis=1)
            return np.array([half_angle - np.arccos(np.minimum(sight @ axis, 1)), facing])

        margin = margins(places).min(axis=0)
        if not len(outline):
            assert margin.max() < 0
            continue
        assert geodesy.lengths(outline / radii) == pytest.approx(1)
        assert abs(margins(outline).min(axis=0)).max() < 1e-6
        cut_by_limb += bool((abs(margins(outline)) < 1e-6).all(axis=0).any())
        toward = unit(apex / radii)
        plane, is_near = ellipsoids.across(toward).T, places / radii @ toward > 0
        inside = Path(outline / radii @ plane).contains_points(places / radii @ plane) & is_near
        assert (inside == (margin > 0))[abs(margin) > 2e-3].all()
    assert cut_by_limb > 10
