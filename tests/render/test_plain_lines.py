"""`PlainLines` look like the chains that they stand for, and a route's line is still picked."""

import numpy as np
import pytest

import skyslice as ss
from skyslice.controls.picked import Picked
from skyslice.scene.plain_lines import PlainLines, as_lines

SIZE = (480, 320)


def planned(world, **options):
    t = ss.demo_fields(5, 8)["t"]
    route = ss.Route(
        [(-30, 45), (-10, 55), (10, 48)], [100, 350, 300], departure=t.times[1], speed=200,
        drops="500km",
    )  # fmt: skip
    scene = ss.Scene(world)
    return scene, scene.add(ss.VerticalSection(route, fill=t, **options))


@pytest.mark.parametrize("world", [ss.Map, ss.Globe])
def test_a_route_and_its_drops_look_as_chains_do(world, monkeypatch):
    scene, wall = planned(world(), track_color="red")
    kinds = [each.kind for each in wall.primitives(scene.stage()) if type(each) is PlainLines]
    assert kinds == ["strip", "strip", "markers"]
    plain = scene.snapshot(SIZE).astype(int)
    own = ss.VerticalSection.primitives
    monkeypatch.setattr(ss.VerticalSection, "primitives", lambda *given: as_lines(own(*given)))
    chained = planned(world(), track_color="red")[0].snapshot(SIZE).astype(int)
    assert (plain[..., :3] == (255, 0, 0)).all(axis=2).sum() > 50
    assert (np.abs(plain - chained).max(axis=2) > 40).sum() < 10


def test_a_translucent_route_is_a_chain():
    scene, wall = planned(ss.Map(), track_color=(1, 0, 0, 0.5))
    (line,) = [each for each in wall.primitives(scene.stage()) if type(each) is ss.Lines]
    assert line.translucent and line.principal


def test_a_route_is_picked_with_its_time_and_highlighted():
    scene, wall = planned(ss.Map())
    scene.snapshot(SIZE)
    (line,) = [x for x in wall.primitives(scene.stage()) if type(x) is PlainLines and x.principal]
    found = scene.pick(*scene.project(line.points[120]))
    assert found.layer is wall and found.point == 120
    assert abs(found.time - wall.track.time[120]) < np.timedelta64(10, "s")
    (highlight,) = Picked(found, scene).highlight()
    assert np.array_equal(highlight.chain[:], line.points)
